/* How well a symptom model's findings agree with labelled rows, each read as one sentence. */
#pragma once

#include "jobs/utterance/symptoms.h"
#include "nn/model.h"
#include "train/dataset.h"
#include "train/scores.h"

/* Owned: the findings for each row. */
lt_findings *lt_symptom_model_findings(const lt_model *model, const lt_dataset *dataset, lt_pool *pool);

/* NAN where the rows cannot tell. */
typedef struct {
    double macro_f1, intensity_rmse;
    double recall, false_alarms; /* of suicidal language */
    double urgent_recall;
    double calibration_error; /* the mean gap between probability and frequency, from a probability of 0.1 */
} lt_symptom_scores;

lt_symptom_scores lt_symptom_scores_measure(const lt_dataset *dataset, const lt_findings *findings,
                                            const lt_thresholds *thresholds);
/* With one threshold for every symptom. */
double lt_symptom_macro_f1(const lt_dataset *dataset, const lt_findings *findings, double threshold);

/* Adds them to `all` under this name, and stores those in the record. */
void lt_symptom_scores_write(const lt_symptom_scores *scores, const char *name, lt_scores *all,
                             lt_json *record);
