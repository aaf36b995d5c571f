#include "service/interview.h"

static bool sort_models(char *const *models, lt_interview_setup *setup, GError **error)
{
    for (; models && *models; models++) {
        const char **slot = lt_is_interview_model(*models) ? &setup->trained_model : &setup->estimate_model;
        if (*slot)
            return lt_fail(error, LT_ERROR_USAGE,
                           "--model takes one interview model, and one symptom or history model");
        *slot = *models;
    }
    return true;
}

lt_interview_estimator *lt_interview_prepare(char *const *models, lt_interview_setup *setup,
                                             lt_job_options *options, GError **error)
{
    setup->scale = options->scale;
    setup->detection = options->interview_detection;
    setup->with_responses |= options->by_response;
    g_autoptr(lt_interview_estimator) estimator =
        sort_models(models, setup, error) ? lt_interview_estimator_new(setup, error) : NULL;
    return estimator && lt_interview_estimator_settle(estimator, &options->interview, error)
               ? g_steal_pointer(&estimator)
               : NULL;
}
