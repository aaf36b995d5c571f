/* Says plainly when training has made a model of no use. Each message is a warning, and is added to the
 * `warnings` of the recipe's record. */
#pragma once

#include "train/metrics.h"
#include "train/recipe.h"

/* `fitted` has the one value that the finished model gives for each of its own training rows. */
void lt_warn_if_constant(const lt_train_request *request, lt_json *record, const lt_predictions *fitted);

/* For each output of the cross-validation, or of the last set that was scored, that is no better than the
 * constant. */
void lt_warn_if_no_better(const lt_train_request *request, lt_json *record);
