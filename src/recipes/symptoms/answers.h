/* What the models, or a run file, say about each row of a symptom evaluation. A row that was not scored
 * counts as one in which nothing was found. */
#pragma once

#include "jobs/utterance/suicide.h"
#include "train/evaluation.h"

typedef struct {
    float probabilities[LT_N_SYMPTOMS], intensity;
    unsigned labels;
    lt_suicide suicide;
    bool skipped;
} lt_symptom_answer;

typedef struct {
    lt_symptom_answer *rows;
    /* What they tell. */
    bool has_labels, has_intensity, has_flags, has_scores, has_kinds, has_urgency;
} lt_symptom_answers;

/* Each fills zeroed `answers`. */

/* `run` holds lt_record. */
bool lt_symptom_answers_read(lt_symptom_answers *answers, const GPtrArray *run, GError **error);
/* Runs the request's models as `analyze` does, and notes their speed in `scores`. */
bool lt_symptom_answers_ask(lt_symptom_answers *answers, const lt_evaluation_request *request,
                            const GPtrArray *records, lt_scores *scores, GError **error);

void lt_symptom_answers_clear(lt_symptom_answers *answers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_symptom_answers, lt_symptom_answers_clear)
