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
    const size_t *rows;   /* optional: the only ones to learn from, ascending */
    size_t n_rows;        /* of those */
} lt_examples;

/* Start from lt_learner_defaults. */
typedef struct {
    const char *name;
    double standardize, balanced;
    double alpha, c, epsilon, gamma, amplitude;
    double neighbours, by_distance;
    double trees, max_depth, min_leaf, feature_share;
} lt_learner_settings;

typedef struct lt_learner lt_learner;

/* Whether there is such a learner for this task: ask before preparing data. A fit checks this too. */
bool lt_learner_check(const char *name, bool classifies, GError **error);
lt_learner_settings lt_learner_defaults(const char *name);
/* Changes a setting that the user has named, if the learner has it and the value is in its range. */
bool lt_learner_set(lt_learner_settings *settings, const char *setting, double value, GError **error);

/* For lt_tune: each trial gives the learner's main setting another value that is worth trying. */
const char *lt_learner_tuned_setting(const char *name); /* NULL for none */
size_t lt_learner_count_trials(const char *name);
lt_learner_settings lt_learner_trial(lt_learner_settings settings, size_t trial);
/* {"setting": value}, for a model's config. */
lt_json *lt_learner_describe_trial(const char *name, size_t trial);

lt_learner *lt_learner_fit(lt_learner_settings settings, const lt_examples *examples, uint64_t seed,
                           lt_pool *pool, GError **error);
void lt_learner_free(lt_learner *learner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_learner, lt_learner_free)

size_t lt_learner_n_features(const lt_learner *learner);
size_t lt_learner_n_classes(const lt_learner *learner);

/* Owned: [n_rows, n_classes] probabilities, or [n_rows] values. The features must be as wide as in training
 * (after a load, check lt_learner_n_features), and finite unless the learner standardizes. */
float *lt_learner_predict(const lt_learner *learner, const lt_matrix *features, lt_pool *pool);

/* Owned: the weight of each feature (as standardized) towards the second of a linear learner's two classes.
 */
float *lt_learner_coefficients(const lt_learner *learner);

/* As for lt_matrix_save and lt_matrix_load. */
lt_json *lt_learner_save(const lt_learner *learner, lt_tensors *tensors, const char *prefix);
lt_learner *lt_learner_load(const lt_json *saved, const lt_tensors *tensors, const char *prefix,
                            GError **error);
