/* Fits a trained symptom model's few constants on validation data, and scores it there. */
#pragma once

#include "nn/model.h"
#include "train/dataset.h"
#include "train/scores.h"

/* Folds a temperature into the stance heads, and adds `thresholds`, `temperature` and `scores` to the record.
 */
void lt_symptom_model_calibrate(lt_model *model, const lt_dataset *validation, float suicidal_threshold,
                                lt_scores *all, lt_json *record, lt_pool *pool);
