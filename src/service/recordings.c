#include "service/recordings.h"

void lt_options_add_transcribe(GArray *table, lt_transcribe_choices *choices)
{
    lt_options_add_speech(table, &choices->options.language, &choices->options.n_speakers);
    const lt_option rows[] = {
        {"speaker", LT_OPTION_COUNT, &choices->options.participant, "N",
         "The participant: 1 speaks first, 2 second (default: who asks less)", .least = 1},
        {"channel", LT_OPTION_TEXT, &choices->channel, "N",
         "The participant's channel, from 1, or `mix` (default: found by itself)"},
        {"words", LT_OPTION_FLAG, &choices->with_words, NULL, "The time of each word"},
        {0},
    };
    lt_option_table_add(table, rows);
}

bool lt_transcribe_choices_settle(lt_transcribe_choices *choices, GError **error)
{
    if (!lt_channel_parse(choices->channel, &choices->options.channel))
        return lt_fail(error, LT_ERROR_USAGE, "--channel takes a number from 1, or mix");
    return choices->options.participant <= 1 || choices->options.n_speakers != 1 ||
           lt_fail(error, LT_ERROR_USAGE, "with --speakers 1 there is no other --speaker");
}

struct lt_speech_engine {
    lt_speech_engine_setup setup;
    GAsyncQueue *idle; /* holds the pool while nobody has it. Who has it may open the model */
    lt_whisper *model;
};

lt_speech_engine *lt_speech_engine_new(const lt_speech_engine_setup *setup)
{
    lt_speech_engine *engine = g_new(lt_speech_engine, 1);
    *engine =
        (lt_speech_engine){.setup = *setup, .idle = g_async_queue_new_full((GDestroyNotify)lt_pool_free)};
    g_async_queue_push(engine->idle, lt_pool_new(setup->n_threads));
    return engine;
}

void lt_speech_engine_free(lt_speech_engine *engine)
{
    g_clear_pointer(&engine->model, lt_whisper_free);
    g_async_queue_unref(engine->idle);
    g_free(engine);
}

static lt_transcription *transcribe(lt_speech_engine *engine, GBytes *sound, const char *name,
                                    const lt_transcribe_options *options, GError **error)
{
    g_autoptr(lt_audio) audio =
        lt_transcribe_open_upload(sound, name, engine->setup.max_minutes, options, error);
    if (audio && !engine->model)
        engine->model = lt_whisper_open(engine->setup.model, LT_INT8, NULL, error);
    lt_transcription *result =
        audio && engine->model ? lt_transcribe(engine->model, audio, options, error) : NULL;
    if (result)
        lt_transcription_warn(result, name, options->observer);
    return result;
}

lt_transcription *lt_speech_engine_run(lt_speech_engine *engine, GBytes *sound, const char *name,
                                       const lt_transcribe_options *options, lt_pause caller, GError **error)
{
    if (g_strcmp0(engine->setup.model, LT_NO_SPEECH_MODEL) == 0) {
        lt_fail(error, LT_ERROR_INPUT, "this server takes no recordings; send a transcript");
        return NULL;
    }
    lt_transcribe_options own = *options;
    own.pool = g_async_queue_timeout_pop(engine->idle, (guint64)(engine->setup.max_wait_s * G_USEC_PER_SEC));
    if (!own.pool) {
        g_set_error_literal(error, LT_SERVICE_ERROR, LT_SERVICE_BUSY,
                            "the server is transcribing another recording; try again");
        return NULL;
    }
    lt_pool_set_pause(own.pool, caller);
    g_autoptr(lt_transcription) result = transcribe(engine, sound, name, &own, error);
    bool is_wanted = lt_pool_go_on(own.pool);
    g_async_queue_push(engine->idle, own.pool);
    if (is_wanted)
        return g_steal_pointer(&result);
    g_clear_error(error);
    lt_fail_abandoned(error);
    return NULL;
}
