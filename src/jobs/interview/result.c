#include "jobs/interview/result.h"

#include "base/array.h"
#include "learn/order.h"

#include <math.h>

static void find_drivers(lt_interview_prediction *prediction, size_t n_responses)
{
    g_autofree float *keys = g_new(float, n_responses);
    for (size_t i = 0; i < n_responses; i++)
        keys[i] = -fabsf(prediction->attribution.effects[i]);
    g_autofree uint32_t *order = lt_order(keys, n_responses);
    prediction->n_drivers = MIN(n_responses, LT_MOST_DRIVERS);
    for (size_t i = 0; i < prediction->n_drivers; i++)
        prediction->drivers[i] = order[i];
}

static const char *missing_half(const lt_interview_needs *needs, const lt_interview *interview)
{
    if (lt_design_has_view(needs->design, LT_VIEW_WORDS) && !interview->has_words)
        return "transcript";
    if (needs->sound == LT_SOUND_NONE || interview->voices)
        return NULL;
    return needs->sound == LT_SOUND_FILES ? "COVAREP file" : "audio";
}

lt_interview_prediction *lt_interview_prediction_new(const lt_trained_interview *trained, const lt_case *one,
                                                     lt_pool *pool)
{
    lt_interview_prediction *p = g_new(lt_interview_prediction, 1);
    *p = (lt_interview_prediction){
        .recipe = trained->recipe,
        .outcome = trained->outcome,
        .skipped = lt_interview_lacks(&trained->needs, one->interview, trained->encoder),
        .value = NAN,
        .low = NAN,
        .high = NAN,
    };
    if (p->skipped)
        return p;
    p->without = missing_half(&trained->needs, one->interview);
    p->is_binary = trained->model->is_binary;
    p->seen_in_training = lt_trained_interview_has_seen(trained, one->interview);
    p->attribution = lt_interview_model_explain(trained->model, one, pool);
    p->value = lt_trained_interview_bound(trained, p->attribution.value);
    if (!p->is_binary) {
        p->low = lt_trained_interview_bound(trained, p->value + trained->margin_below);
        p->high = p->value + trained->margin_above;
    }
    find_drivers(p, one->interview->responses->len);
    return p;
}

lt_interview_result *lt_interview_result_new(const char *id)
{
    lt_interview_result *result = g_rc_box_new0(lt_interview_result);
    result->id = g_strdup(id);
    return result;
}

lt_interview_result *lt_interview_result_ref(lt_interview_result *result)
{
    return g_rc_box_acquire(result);
}

static void clear_result(void *data)
{
    lt_interview_result *result = data;
    g_free(result->id);
    g_free(result->skipped);
    g_clear_pointer(&result->interview, lt_interview_free);
    g_clear_pointer(&result->questionnaire, lt_questionnaire_unref);
    g_clear_pointer(&result->questions, g_ptr_array_unref);
    g_clear_pointer(&result->analyses, g_ptr_array_unref);
    g_clear_pointer(&result->clips, g_array_unref);
    if (result->prediction)
        lt_attribution_clear(&result->prediction->attribution);
    g_free(result->prediction);
}

void lt_interview_result_unref(lt_interview_result *result)
{
    g_rc_box_release_full(result, clear_result);
}

const lt_questionnaire *lt_interview_result_estimate(const lt_interview_result *result)
{
    static const lt_questionnaire none = {0}, wordless = {.reason = "no transcript"};
    return result->questionnaire ? result->questionnaire : result->skipped ? &none : &wordless;
}

/* Only a response's opening is read with the question. */
const char *lt_interview_result_question(const lt_interview_result *result, const lt_quote *quote)
{
    bool opens = g_str_has_prefix(lt_response_at(result->interview, quote->writing)->text, quote->text);
    return opens ? result->questions->pdata[quote->writing] : NULL;
}

const lt_clip *lt_interview_result_clip(const lt_interview_result *result, const lt_quote *quote)
{
    LT_FOR_EACH (const lt_clip, clip, result->clips)
        if (clip->quote->writing == quote->writing && g_str_equal(clip->quote->text, quote->text))
            return clip;
    return NULL;
}

float lt_interview_result_effect(const lt_interview_result *result, size_t response)
{
    const float *effects = result->prediction ? result->prediction->attribution.effects : NULL;
    return effects ? effects[response] : NAN;
}

double lt_interview_result_duration_s(const lt_interview_result *result)
{
    return result->interview && result->interview->is_timed ? result->interview->duration_s : NAN;
}

const lt_voice_description *lt_interview_result_voice(const lt_interview_result *result)
{
    return result->interview ? lt_response_voice(result->interview, result->interview->responses->len) : NULL;
}
