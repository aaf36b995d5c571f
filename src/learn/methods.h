/* Between learner.c and the methods in its table. A method sees checked examples: features are finite,
 * weights are positive with a mean of 1, and there are two or more classes (or none), each with rows. */
#pragma once

#include "learn/learner.h"

typedef struct {
    lt_examples examples;
    lt_learner_settings settings;
    uint64_t seed;
    lt_pool *pool;
} lt_fit_job;

/* Every method keeps what it learns in these three arrays, so that one piece of code stores them all. */
typedef struct {
    size_t n_features, n_classes;
    float *parameters;
    size_t n_parameters;
    int32_t *links;
    size_t n_links;
    lt_matrix *rows; /* training rows; may be NULL */
} lt_fitted;

/* One way to read those arrays. Several methods may share it. */
typedef struct {
    /* Fills zeroed outputs [n_rows, lt_fitted_n_outputs]. */
    void (*predict)(const lt_fitted *model, const lt_matrix *features, float *outputs, lt_pool *pool);
    /* Whether loaded arrays are safe to predict with. */
    bool (*is_sound)(const lt_fitted *model);
} lt_fitted_kind;

static inline size_t lt_fitted_n_outputs(const lt_fitted *model)
{
    return MAX(model->n_classes, 1);
}

/* Two classes need only one score, which is the second's. */
static inline size_t lt_fitted_n_scores(const lt_fitted *model)
{
    return model->n_classes > 2 ? model->n_classes : 1;
}

static inline size_t lt_fitted_scored_class(const lt_fitted *model, size_t score)
{
    return model->n_classes == 2 ? 1 : score;
}

static inline float *lt_fitted_allocate(lt_fitted *model, size_t n_parameters)
{
    model->n_parameters = n_parameters;
    return model->parameters = g_new0(float, n_parameters);
}

/* linear.c. Parameters: [n_scores, n_features + 1], the last column being the bias. */
extern const lt_fitted_kind lt_softmax_predictor, lt_one_against_rest_predictor;
bool lt_fit_ridge(lt_fitted *model, const lt_fit_job *job, GError **error);
bool lt_fit_naive_bayes(lt_fitted *model, const lt_fit_job *job, GError **error);
/* Turns a row's scores, as each class's own log-odds, into its outputs. */
void lt_scores_one_against_rest(const lt_fitted *model, const double *scores, float *outputs);

/* logistic.c */
bool lt_fit_logistic(lt_fitted *model, const lt_fit_job *job, GError **error);
bool lt_fit_logistic_l1(lt_fitted *model, const lt_fit_job *job, GError **error);

/* neighbours.c */
extern const lt_fitted_kind lt_knn_predictor, lt_constant_predictor;
bool lt_fit_knn(lt_fitted *model, const lt_fit_job *job, GError **error);
bool lt_fit_constant(lt_fitted *model, const lt_fit_job *job, GError **error);

/* svm.c */
extern const lt_fitted_kind lt_svm_predictor;
bool lt_fit_svm(lt_fitted *model, const lt_fit_job *job, GError **error);
bool lt_fit_linear_svm(lt_fitted *model, const lt_fit_job *job, GError **error);
/* The RBF kernel's `gamma` as set, or else 1 / the sum of the features' variances. */
double lt_fit_job_gamma(const lt_fit_job *job);

/* gaussian_process.c */
extern const lt_fitted_kind lt_gaussian_process_predictor;
bool lt_fit_gaussian_process(lt_fitted *model, const lt_fit_job *job, GError **error);

/* forest.c */
extern const lt_fitted_kind lt_forest_predictor;
bool lt_fit_random_forest(lt_fitted *model, const lt_fit_job *job, GError **error);
bool lt_fit_extra_trees(lt_fitted *model, const lt_fit_job *job, GError **error);
