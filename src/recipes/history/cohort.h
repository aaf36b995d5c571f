/* Labelled people, for the recipes of history models. */
#pragma once

#include "jobs/history/evidence.h"
#include "recipes/history/sheets.h"
#include "train/recipe.h"
#include "train/validation.h"

/* --scale, --truth, --window, --speaker and those of LT_SHEET_SETTINGS. */
extern const lt_setting lt_cohort_settings[];
/* --symptom-model. */
extern const lt_setting lt_symptom_model_settings[];

typedef struct {
    const lt_sheet *truth;
    lt_window *window; /* has LT_LEAST_WORDS or more */
} lt_member;

typedef struct {
    lt_scale *scale;
    lt_sheets *sheets;
    GPtrArray *timelines; /* which the windows point into */
    lt_member *members; /* each person and wave with both writings and a total; a warning counts the others */
    size_t count, n_people;
    size_t *groups; /* [count]: whose they are */
    bool has_items; /* every member's truth has */
    float *totals;  /* [count]: their true totals */
} lt_cohort;

/* Reads the request's data, and its --truth or else the labels in the data's own rows. Without
 * `symptom_model`, which is borrowed, the writings have no mentions, signs or embeddings. Fails with fewer
 * than 8 people. */
lt_cohort *lt_cohort_load(const lt_train_request *request, const lt_predictor *symptom_model, GError **error);
void lt_cohort_free(lt_cohort *cohort);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_cohort, lt_cohort_free)

/* Folds that keep each person whole. */
lt_fold_plan lt_cohort_plan(const lt_cohort *cohort, size_t n_folds, uint64_t seed);

/* An lt_evidence for each member. */
GPtrArray *lt_evidence_gather_all(const lt_cohort *cohort, const lt_evidence_constants *constants);

/* Learns from the fold's training members, and answers for its test members: [n_test, n_items]. */
typedef bool (*lt_cohort_fold)(void *data, const lt_fold *fold, lt_answer *answers, GError **error);

/* Cross-validates a method, and adds `scale`, `window`, `spread`, `data` and `scores` to a recipe's record.
 */
bool lt_cohort_describe(const lt_cohort *cohort, lt_cohort_fold method, void *data, size_t n_folds,
                        const lt_train_request *request, lt_json *record, GError **error);

/* Opens the model that --symptom-model names, or the default, and names it in the record. */
lt_predictor *lt_cohort_open_symptom_model(const lt_train_request *request, lt_json *record, GError **error);
