/* The classical learners, behind one fit, predict, save and load. A fitted learner is read-only.
 *
 *   name           classes values  settings
 *   constant          x      x
 *   ridge                    x     alpha
 *   logistic          x            c
 *   logistic_l1       x            c
 *   naive_bayes       x            alpha
 *   knn               x      x     neighbours, by_distance
 *   svm               x      x     c, gamma, epsilon        (RBF kernel; for values this is SVR)
 *   linear_svm        x      x     c, epsilon
 *   gaussian_process  x            gamma, amplitude
 *   random_forest     x      x     trees, max_depth, min_leaf, feature_share
 *   extra_trees       x      x     the same
 *
 * All take `standardize` (1: an lt_scaler is fitted and kept) and `balanced` (1: classes weigh the same). */
#pragma once

#include "base/pool.h"
#include "learn/matrix.h"

typedef struct {
    const lt_matrix *features;
    const float *targets; /* for each row a value, or the index of its class */
    size_t n_classes;     /* 0 for regression; a class that no row has gets probability 0 */
    const float *weights; /* for each row; may be NULL */
} lt_examples;

typedef struct lt_learner lt_learner;

/* The names in turn; NULL past the last. */
const char *lt_learner_name_at(size_t index);
/* Whether there is such a learner for this task, with such settings: ask before preparing data. */
bool lt_learner_check(const char *name, bool classifies, const lt_json *settings, GError **error);
/* The same, and whether the examples can be learnt from. A fit checks this too. */
bool lt_learner_check_examples(const char *name, const lt_json *settings, const lt_examples *examples,
                               GError **error);
/* Values worth trying, as {"setting": [values]}, for lt_tune. Owned; NULL for an unknown name. */
lt_json *lt_learner_grid(const char *name);

/* `settings` is an object of numbers, or NULL for the defaults. */
lt_learner *lt_learner_fit(const char *name, const lt_json *settings, const lt_examples *examples,
                           uint64_t seed, lt_pool *pool, GError **error);
void lt_learner_free(lt_learner *learner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_learner, lt_learner_free)

size_t lt_learner_n_features(const lt_learner *learner);
size_t lt_learner_n_classes(const lt_learner *learner);

/* Owned: [n_rows, n_classes] probabilities, or [n_rows] values. The features must be as wide as in training
 * (after a load, check lt_learner_n_features), and finite unless the learner standardizes. */
float *lt_learner_predict(const lt_learner *learner, const lt_matrix *features, lt_pool *pool);

/* Owned: a linear learner's weight on each feature (as standardized) towards a class, 0 for regression.
 * NULL for other learners. */
float *lt_learner_coefficients(const lt_learner *learner, size_t class_index);

/* As for lt_matrix_save and lt_matrix_load. */
lt_json *lt_learner_save(const lt_learner *learner, lt_tensors *tensors, const char *prefix);
lt_learner *lt_learner_load(const lt_json *saved, const lt_tensors *tensors, const char *prefix,
                            GError **error);
