/* What a model's lowtide.json says of its training, read for the terminal and for the page. It borrows from
 * that JSON. A figure that it lacks is NAN. */
#pragma once

#include "output/writer.h"
#include "train/scores.h"

typedef struct {
    lt_json *json;
    const char *recipe, *base; /* the latter may be NULL */
    double n_train, n_validation, n_test, best_epoch;
    const char *seed; /* as it is written */
    GPtrArray *warnings;
    GPtrArray *settings; /* lt_cells */
    size_t n_points, n_epochs;
    double *point_epochs, *losses; /* [n_points] */
    double *validation_losses;     /* [n_epochs] */
    const lt_scores *scores;
} lt_training_record;

/* Both are from lt_recipe_run. */
lt_training_record lt_training_record_read(lt_json *json, const lt_scores *scores);
void lt_training_record_clear(lt_training_record *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_training_record, lt_training_record_clear)

/* The result of `lowtide train`. It flushes. */
bool lt_training_record_write(lt_writer *writer, const lt_training_record *record, GError **error);
