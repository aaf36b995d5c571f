/* Cross-validation and tuning. The method is a callback that sees which rows it may learn from, so that
 * scaling, selection and embeddings are all fitted inside the fold. */
#pragma once

#include "base/observer.h"
#include "learn/learner.h"
#include "train/groups.h"
#include "train/metrics.h"

typedef struct {
    size_t index;
    const size_t *train, *test; /* row numbers, ascending */
    size_t n_train, n_test;
    size_t trial; /* of lt_tune, from 0 */
} lt_fold;

/* Learns from the training rows and fills outputs [n_test, n_outputs]. Folds run one after another, so the
 * callback may use a pool, or tune on its training rows. */
typedef bool (*lt_fold_method)(void *data, const lt_fold *fold, float *outputs, GError **error);

typedef struct {
    lt_fold_plan plan;
    lt_fold_method method;
    void *data;
    size_t n_outputs; /* 0: plan.n_classes, or 1 for regression */
    /* For tuning: `score` of the held-out outputs, higher being better, or where it is NULL, `metric`. */
    lt_metric metric;
    double (*score)(void *data, const float *outputs);
    const lt_observer *observer;
} lt_validation;

/* Owned: [n_rows, n_outputs], each row's from the fold that held it out. */
float *lt_cross_validate(const lt_validation *validation, GError **error);

/* Tries each of a method's `n_trials` ways, on the same folds of `count` of the plan's rows: those listed, or
 * with NULL the first. Gives the score of each, owned. The first wins a tie for `best`. */
double *lt_tune(const lt_validation *validation, const size_t *rows, size_t count, size_t n_trials,
                size_t *best, GError **error);

/* For a method that is a learner: fits it on the fold's training rows, and predicts its test rows. */
bool lt_learner_run_fold(lt_learner_settings settings, lt_examples examples, uint64_t seed, lt_pool *pool,
                         const lt_fold *fold, float *outputs, GError **error);
