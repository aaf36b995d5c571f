/* Interviews with their outcomes, to learn from or to score. */
#pragma once

#include "jobs/interview/trained/model.h"
#include "recipes/alhanai/outcomes.h"
#include "train/recipe.h"
#include "train/validation.h"

typedef struct {
    GPtrArray *cases; /* lt_case; a part of a study borrows them */
    bool is_binary;
    float *targets;
    size_t *people;
    float *weights; /* 1 on average; each person weighs the same, and so does each class */
} lt_study;

/* Takes `cases`. */
lt_study *lt_study_new(GPtrArray *cases, bool is_binary);
lt_study *lt_study_part(const lt_study *study, const size_t *indices, size_t count);
void lt_study_free(lt_study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_study, lt_study_free)

static inline lt_case *lt_case_at(const lt_study *study, size_t index)
{
    return study->cases->pdata[index];
}

/* Folds that keep each person whole. */
lt_fold_plan lt_study_plan(const lt_study *study, size_t n_folds, uint64_t seed);

/* Logistic regression for a binary outcome, which gives the positive class's probability; else ridge.
 * `penalty` is 1 / c or alpha. Features may be missing only with `standardize`. */
typedef struct {
    double penalty;
    bool sparse; /* L1, where the outcome is binary */
    bool standardize;
} lt_linear_options;

lt_learner *lt_linear_fit(const lt_examples *examples, lt_linear_options options, lt_pool *pool,
                          GError **error);

/* Adds an output, from a value for each case: a score, or the probability of the positive class. */
lt_summary *lt_study_score(const lt_study *study, const float *values, lt_output_path path, uint64_t seed,
                           lt_pool *pool, lt_scores *scores);
