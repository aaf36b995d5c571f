/* The job of `lowtide interview`: an interview in, its result out. One caller at a time. */
#pragma once

#include "jobs/history/estimator.h"
#include "jobs/interview/result.h"

/* The pointers are borrowed for the estimator's life. */
typedef struct {
    /* Each may be NULL. The first is a symptom or history model, as for lt_history_setup. */
    const char *estimate_model, *trained_model;
    const char *scale; /* NULL: phq8 */
    lt_precision precision;
    lt_detector_choices detection; /* for the estimate and the responses, not for a trained model */
    bool with_responses;           /* results have `analyses`, which a report needs */
    bool with_clips;               /* and `clips`, likewise */
    lt_pool *pool;
    const lt_observer *observer;
} lt_interview_setup;

typedef struct lt_interview_estimator lt_interview_estimator;

/* Opens a trained model now, and the encoder when the first words come. */
lt_interview_estimator *lt_interview_estimator_new(const lt_interview_setup *setup, GError **error);
void lt_interview_estimator_free(lt_interview_estimator *estimator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_interview_estimator, lt_interview_estimator_free)

/* Completes and checks the options by what the trained model needs of sound and speech. */
bool lt_interview_estimator_settle(const lt_interview_estimator *estimator, lt_interview_options *options,
                                   GError **error);

/* The questionnaire alone, from the participant's words. */
lt_questionnaire *lt_interview_questionnaire(lt_interview_estimator *estimator, const lt_interview *interview,
                                             GError **error);

/* Is given each result, borrowed. */
typedef bool (*lt_interview_result_sink)(void *data, lt_interview_result *result, GError **error);
/* Among several interviews, one that cannot be read gives a warning and a result that is `skipped`. The rest
 * are still estimated, and `n_skipped` counts them. */
bool lt_interview_run(lt_interview_estimator *estimator, const GPtrArray *file_sets,
                      const lt_interview_options *options, lt_interview_result_sink sink, void *data,
                      size_t *n_skipped, GError **error);
