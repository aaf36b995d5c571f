/* From labelled tables to the sets that a text model trains on and is scored on. A text recipe is:
 * lt_splits_load, then its own training and saving, then lt_splits_score. */
#pragma once

#include "train/targets.h"

/* validation, test, validation-share, test-share, max-rows and lower-case. */
extern const lt_setting lt_split_settings[];

/* With the same heads. The last two may be NULL. */
typedef struct {
    lt_dataset *train, *validation, *test;
} lt_splits;

void lt_splits_free(lt_splits *splits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_splits, lt_splits_free)

/* For a recipe that knows its own labels. Either member may be NULL. */
typedef struct {
    /* Given the training records, adds to or changes the targets that the settings name. */
    bool (*choose)(lt_targets *targets, const GPtrArray *records, GError **error);
    const size_t *most_rows; /* for each class of the first head: down-samples before any split; 0 for all */
} lt_split_plan;

/* Reads the request's data by lt_target_settings and lt_split_settings, and refuses what cannot be learnt.
 * `plan` may be NULL. Adds `targets`, `lower_case` and `data` to the record. */
lt_splits *lt_splits_load(const lt_train_request *request, const lt_split_plan *plan, lt_json *record,
                          GError **error);

/* Opens the model that the recipe has saved, as any user of it would, scores it on the validation set and
 * then the test set, and stores that in the record and in its folder. */
bool lt_splits_score(const lt_splits *splits, const lt_train_request *request, lt_json *record,
                     GError **error);
