/* How well suicidal language is flagged: at the model's threshold and at others, by kind, and where urgent.
 */
#pragma once

#include "recipes/symptoms/answers.h"

/* What a row's labels say. */
typedef struct {
    bool mentioned;  /* in any stance */
    lt_flag present; /* the writer's own, now; unknown where the labels give no stance */
    lt_flag urgent;
    unsigned kinds;
} lt_flag_truth;

/* Adds summaries to `scores`. The truth and the answers have a row for each of the resampling's. */
void lt_score_flags(lt_scores *scores, const lt_flag_truth *truth, const lt_symptom_answers *answers,
                    const lt_resampling *resampling);
