#include "jobs/interview/estimator.h"

#include "jobs/utterance/mentions.h"

#include <math.h>

struct lt_interview_estimator {
    lt_interview_setup setup;
    lt_trained_interview *trained;
    lt_interview_encoder *encoder;
    lt_history_estimator *history;
    GHashTable *known; /* of the interview in hand: see lt_detector */
};

lt_interview_estimator *lt_interview_estimator_new(const lt_interview_setup *setup, GError **error)
{
    g_autoptr(lt_interview_estimator) estimator = g_memdup2(
        &(lt_interview_estimator){*setup, .known = lt_known_findings_new()}, sizeof(lt_interview_estimator));
    if (setup->trained_model && !(estimator->trained = lt_trained_interview_open(
                                      setup->trained_model, setup->pool, setup->observer, error)))
        return NULL;
    return g_steal_pointer(&estimator);
}

void lt_interview_estimator_free(lt_interview_estimator *estimator)
{
    g_clear_pointer(&estimator->history, lt_history_estimator_free);
    g_clear_pointer(&estimator->encoder, lt_interview_encoder_free);
    g_clear_pointer(&estimator->trained, lt_trained_interview_free);
    g_hash_table_unref(estimator->known);
    g_free(estimator);
}

bool lt_interview_estimator_settle(const lt_interview_estimator *estimator, lt_interview_options *options,
                                   GError **error)
{
    if (!estimator->trained)
        return true;
    const lt_interview_needs *needs = &estimator->trained->needs;
    lt_interview_needs_speech(needs, &options->speech);
    if (needs->sound == LT_SOUND_NONE || needs->sound == LT_SOUND_ANY)
        return true;
    if (options->sound == LT_SOUND_ANY)
        options->sound = needs->sound;
    return options->sound == needs->sound || options->sound == LT_SOUND_NONE ||
           lt_fail(error, LT_ERROR_USAGE,
                   "the model learnt from --sound %s, and the two kinds of features differ",
                   lt_sound_names[needs->sound]);
}

/* The estimate, the responses and a trained model each need the findings, and most often of one model. */
static void share_findings(lt_interview_estimator *estimator)
{
    const lt_interview_encoder *own = estimator->encoder,
                               *trained = estimator->trained ? estimator->trained->encoder : NULL;
    lt_detector *estimating = lt_history_estimator_detector(estimator->history);
    if (!estimator->setup.with_responses && !trained)
        return;
    own->detector->known = estimator->known;
    if (estimating->model == own->model)
        estimating->known = estimator->known;
    if (trained && estimator->setup.precision == LT_INT8 &&
        g_str_equal(lt_predictor_checksum(trained->model), lt_predictor_checksum(own->model)))
        trained->detector->known = estimator->known;
}

/* A history model brings its own scale, and the timeline is then read by the default symptom model. */
static bool open_symptom_model(lt_interview_estimator *estimator, GError **error)
{
    const lt_interview_setup *setup = &estimator->setup;
    if (estimator->history)
        return true;
    const char *name = setup->estimate_model;
    g_autoptr(lt_json) config = name && lt_folder_exists(name) ? lt_folder_read_config(name, NULL) : NULL;
    bool is_history_model = json_object_object_get(config, "spread");
    if (!estimator->encoder &&
        !(estimator->encoder = lt_interview_encoder_open(is_history_model ? NULL : name, setup->precision,
                                                         setup->pool, setup->observer, error)))
        return false;
    const char *scale = setup->scale || json_object_object_get(config, "scale") ? setup->scale : "phq8";
    lt_history_setup history = {.model = is_history_model ? name : NULL,
                                .scale = scale,
                                .symptom_model = estimator->encoder->model,
                                .precision = setup->precision,
                                .pool = setup->pool};
    estimator->history = lt_history_estimator_new(&history, error);
    if (!estimator->history)
        return false;
    share_findings(estimator);
    return lt_detector_choose(estimator->encoder->detector, &setup->detection, error) &&
           lt_detector_choose(lt_history_estimator_detector(estimator->history), &setup->detection, error);
}

lt_questionnaire *lt_interview_questionnaire(lt_interview_estimator *estimator, const lt_interview *interview,
                                             GError **error)
{
    if (!open_symptom_model(estimator, error))
        return NULL;
    g_hash_table_remove_all(estimator->known);
    lt_questionnaire *questionnaire =
        lt_history_estimate_person(estimator->history, lt_interview_participant(interview));
    questionnaire->suicide.some_unread |= interview->unrecognised_s > 0;
    /* A few greetings that can be read must not make a total. */
    if (lt_interview_find_foreign(interview, lt_history_estimator_detector(estimator->history)).is_most)
        lt_questionnaire_withhold(questionnaire, "most of the words are in an " LT_UNSUPPORTED_LANGUAGE);
    return questionnaire;
}

static GPtrArray *analyze_responses(lt_detector *detector, const lt_interview *interview,
                                    lt_response_utterances *utterances)
{
    lt_detector_run(detector, utterances->items, utterances->count, 0);
    GPtrArray *analyses = lt_analysis_list_new();
    for (size_t i = 0; i < utterances->count; i++) {
        const lt_utterance *utterance = &utterances->items[i];
        const lt_response *response = lt_response_at(interview, i);
        lt_analysis *analysis = lt_analysis_new(&(lt_record){.text = response->text});
        if (utterance->language || utterance->n_sentences == 0)
            analysis->skipped = utterance->language
                                    ? g_strdup_printf(LT_UNSUPPORTED_LANGUAGE " (%s)", utterance->language)
                                    : g_strdup(lt_utterance_why_empty(utterance));
        lt_analysis_add_findings(analysis, detector, utterance, false);
        g_ptr_array_add(analyses, analysis);
    }
    return analyses;
}

static void note_languages(const lt_interview_estimator *estimator, const lt_interview_result *result)
{
    lt_interview *interview = result->interview;
    size_t n_foreign =
        lt_interview_find_foreign(interview, lt_history_estimator_detector(estimator->history)).count;
    if (n_foreign > 0)
        g_ptr_array_add(interview->notes,
                        g_strdup_printf("%zu of the %u responses are in an " LT_UNSUPPORTED_LANGUAGE
                                        ", so no symptoms are read from them",
                                        n_foreign, interview->responses->len));
    if (result->questionnaire->note)
        g_ptr_array_add(interview->notes, g_strdup(result->questionnaire->note));
}

static bool add_words(lt_interview_estimator *estimator, lt_interview_result *result, GError **error)
{
    result->questionnaire = lt_interview_questionnaire(estimator, result->interview, error);
    if (!result->questionnaire)
        return false;
    g_autoptr(lt_response_utterances) utterances =
        lt_response_utterances_new(result->interview, estimator->encoder->detector, estimator->setup.pool);
    note_languages(estimator, result);
    result->questions = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < utterances->count; i++)
        g_ptr_array_add(result->questions, g_strdup(utterances->items[i].question));
    if (estimator->setup.with_responses)
        result->analyses = analyze_responses(estimator->encoder->detector, result->interview, utterances);
    return true;
}

/* Takes the interview, even on failure. */
static lt_interview_result *estimate(lt_interview_estimator *estimator, lt_interview *interview,
                                     GError **error)
{
    g_autoptr(lt_interview_result) result = lt_interview_result_new(interview->id);
    result->interview = interview;
    if (interview->has_words && !add_words(estimator, result, error))
        return NULL;
    if (estimator->setup.with_clips && !lt_interview_add_clips(result, error))
        return NULL;
    const lt_trained_interview *trained = estimator->trained;
    if (trained) {
        g_autoptr(lt_case) one = lt_design_prepare(trained->needs.design, interview, trained->encoder);
        result->prediction = lt_interview_prediction_new(trained, one, estimator->setup.pool);
        one->interview = NULL; /* it stays the result's */
    }
    return g_steal_pointer(&result);
}

typedef struct {
    lt_interview_estimator *estimator;
    const GPtrArray *file_sets;
    lt_interview_result_sink sink;
    void *data;
    size_t *n_skipped;
} run;

static bool take(void *data, size_t index, lt_interview *interview, const GError *fault, GError **error)
{
    const run *r = data;
    const lt_observer *observer = r->estimator->setup.observer;
    if (interview) {
        g_autoptr(lt_interview_result) result = estimate(r->estimator, interview, error);
        if (result)
            lt_interview_warn(result->interview, observer);
        return result && r->sink(r->data, result, error);
    }
    if (r->file_sets->len == 1)
        return lt_pass_on(error, fault);
    ++*r->n_skipped;
    lt_observer_warn_of(observer, fault);
    g_autoptr(lt_interview_result) result =
        lt_interview_result_new(((const lt_interview_files *)r->file_sets->pdata[index])->id);
    result->skipped = g_utf8_make_valid(fault->message, -1);
    return r->sink(r->data, result, error);
}

bool lt_interview_run(lt_interview_estimator *estimator, const GPtrArray *file_sets,
                      const lt_interview_options *options, lt_interview_result_sink sink, void *data,
                      size_t *n_skipped, GError **error)
{
    *n_skipped = 0;
    lt_interview_options as_trained = *options;
    as_trained.legacy_voice = estimator->trained && estimator->trained->needs.legacy_voice;
    return lt_interviews_load(file_sets, &as_trained, estimator->setup.pool, estimator->setup.observer, take,
                              &(run){.estimator = estimator,
                                     .file_sets = file_sets,
                                     .sink = sink,
                                     .data = data,
                                     .n_skipped = n_skipped},
                              error);
}
