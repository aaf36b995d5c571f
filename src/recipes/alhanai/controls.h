/* Two models that never hear the participant: one reads only the interviewer's words, whose follow-up
 * questions give the outcome away, and one knows only the gender. A result means little unless it beats both.
 */
#pragma once

#include "learn/vectorizer.h"
#include "recipes/alhanai/study.h"

/* Each is NULL where the study lacks what it needs. */
typedef struct {
    lt_vectorizer *words;
    lt_learner *interviewer, *gender;
} lt_controls;

lt_controls *lt_controls_fit(const lt_study *study);
void lt_controls_free(lt_controls *controls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_controls, lt_controls_free)

lt_json *lt_controls_save(const lt_controls *controls, lt_tensors *tensors);
lt_controls *lt_controls_load(const lt_json *saved, const lt_tensors *tensors, GError **error);

/* Adds "interviewer_only" and "gender_only" to `scores`, or warns of one that cannot be had. Without
 * `controls` they are cross-validated on the study, in the folds of `plan`. */
void lt_controls_score(const lt_controls *controls, const lt_study *study, const lt_fold_plan *plan,
                       lt_pool *pool, const lt_observer *observer, lt_scores *scores);
