/* Sets the limits of a symptom model's early exits, so that only sentences that plainly hold nothing leave,
 * and those of its student.
 */
#pragma once

#include "jobs/utterance/symptoms.h"
#include "nn/model.h"
#include "train/dataset.h"

typedef struct {
    const lt_dataset *dataset;
    const lt_findings *findings; /* the whole network's, for each row */
    const lt_thresholds *thresholds;
} lt_validation_rows;

void lt_symptom_exits_calibrate(lt_model *model, const lt_validation_rows *rows, lt_pool *pool);

/* Whether there are enough rows to set a student's limits. */
bool lt_symptom_rows_suffice(const lt_validation_rows *rows, GError **error);
/* For a student without limits: sets those of its exits, and when its last classifier is sure. */
void lt_symptom_student_calibrate(lt_model *model, const lt_validation_rows *rows, lt_pool *pool);
