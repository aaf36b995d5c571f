/* Fits a UniOR system to a cohort, choosing its size, learner and settings by cross-validation. */
#pragma once

#include "jobs/history/unior/model.h"
#include "recipes/history/cohort.h"

typedef struct {
    const lt_train_request *request;
    const lt_unior_system *system;
    const lt_cohort *cohort;          /* has items */
    const lt_self_text *const *texts; /* of each member */
    char **learners;                  /* to try; ends with NULL */
    const GArray *sizes; /* size_t: the numbers of topics or clusters to try; one 0 where there are none */
    size_t n_folds;
} lt_unior_job;

/* Fills a zeroed model from every member. Adds its `tuning` to the record, and what lt_cohort_describe adds:
 * there, each member's answers come from a model that was both tuned and fitted without them. */
bool lt_unior_fit(const lt_unior_job *job, lt_unior_model *model, lt_json *record, GError **error);
