/* The rows that a symptom model or its student learns from, as a request's settings ask for them. */
#pragma once

#include "nn/model.h"
#include "train/dataset.h"
#include "train/recipe.h"

/* validation, public, frames, framed, joined, everyday and everyday-rows. */
extern const lt_setting lt_symptom_rows_settings[];

typedef struct {
    GHashTable *public_texts;
    lt_dataset *train, *validation; /* the second may be empty */
} lt_symptom_rows;

/* The labelled rows. Clear them after a failure too. */
bool lt_symptom_rows_load(lt_symptom_rows *rows, const lt_train_request *request, GError **error);
/* Adds framed, joined and everyday rows to `train`. */
bool lt_symptom_rows_add_derived(const lt_symptom_rows *rows, const lt_train_request *request,
                                 GError **error);
void lt_symptom_rows_clear(lt_symptom_rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_symptom_rows, lt_symptom_rows_clear)

/* The model that a setting names. Its whole network gives every answer. */
lt_model *lt_symptom_model_open(const lt_train_request *request, const char *setting, lt_precision precision,
                                GError **error);

/* A model that is passed on should not tell of its maker's folders, so the settings say only whether each
 * file, and a teacher, was given. */
void lt_symptom_settings_hide_paths(const lt_train_request *request);
