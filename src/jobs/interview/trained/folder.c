#include "jobs/interview/trained/folder.h"

#include "learn/storage.h"

#include <math.h>
#include <xxhash.h>

const char *lt_interview_lacks(const lt_interview_needs *needs, const lt_interview *interview,
                               const lt_interview_encoder *encoder)
{
    if (needs->needs_words && !interview->has_words)
        return "the model needs a transcript";
    if (needs->needs_words && encoder && needs->design &&
        lt_design_has_view(needs->design, LT_VIEW_EVIDENCE) &&
        lt_interview_find_foreign(interview, encoder->detector).is_most)
        return "the model needs symptoms, and most of the words are in an " LT_UNSUPPORTED_LANGUAGE;
    bool needs_voice = !needs->needs_words && needs->design &&
                       !(lt_design_has_view(needs->design, LT_VIEW_WORDS) && interview->has_words);
    if (!needs_voice || interview->voices)
        return NULL;
    return needs->sound == LT_SOUND_FILES ? "the model needs a COVAREP file, as in its training"
                                          : "the model needs the audio, as in its training";
}

void lt_interview_needs_speech(const lt_interview_needs *needs, lt_speech_options *options)
{
    options->embedding_model = needs->embedding_model;
    if (needs->hears_whole && !options->model)
        options->model = LT_NO_SPEECH_MODEL;
}

guint64 lt_interview_fingerprint(const lt_interview *interview)
{
    guint64 hash = XXH3_64bits(interview->id, strlen(interview->id));
    for (guint i = 0; i < interview->responses->len; i++) {
        const lt_response *response = lt_response_at(interview, i);
        hash = response->text ? XXH3_64bits_withSeed(response->text, strlen(response->text), hash)
                              : XXH3_64bits_withSeed(&response->time.end_s, sizeof(double), hash);
    }
    return hash;
}

bool lt_is_interview_model(const char *path)
{
    g_autoptr(lt_json) config = path && lt_folder_exists(path) ? lt_folder_read_config(path, NULL) : NULL;
    return g_str_equal(lt_json_get_string(config, "kind", ""), LT_INTERVIEW_KIND);
}

static bool read_needs(lt_trained_interview *trained, GError **error)
{
    const lt_json *config = trained->folder->config;
    trained->needs.design = lt_interview_design_find(trained->recipe);
    trained->needs.needs_words = lt_json_get_bool(config, "needs_words", false);
    trained->needs.legacy_voice =
        g_str_equal(lt_json_get_string(config, "sound", ""), lt_sound_names[LT_SOUND_AUDIO]) &&
        lt_json_get_int(config, LT_VOICE_VERSION_KEY, 1) < LT_VOICE_VERSION;
    trained->needs.hears_whole = lt_json_get_bool(config, "hears_whole", !trained->needs.needs_words);
    trained->needs.embedding_model = lt_json_get_string(config, "embedding_model", NULL);
    return (trained->needs.design &&
            lt_sound_source_parse(lt_json_get_string(config, "sound", ""), &trained->needs.sound, NULL)) ||
           lt_stored_damaged(error, "recipe");
}

static bool read_parts(lt_trained_interview *t, GError **error)
{
    const lt_json *config = t->folder->config;
    const lt_tensors *tensors = t->folder->weights;
    t->recipe = lt_json_get_string(config, "recipe", NULL);
    t->outcome = lt_json_get_string(t->settings, "outcome", NULL);
    t->margin_below = lt_json_get_number(config, "margin_below", NAN);
    t->margin_above = lt_json_get_number(config, "margin_above", NAN);
    t->never_negative = lt_json_get_bool(config, "never_negative", false);
    return read_needs(t, error) &&
           (t->model = lt_interview_model_load(t->needs.design, json_object_object_get(config, "model"),
                                               tensors, error)) &&
           lt_stored_size(json_object_object_get(config, "data"), "interviews", &t->n_fingerprints, error) &&
           (t->fingerprints =
                lt_stored_copy(tensors, "data", "fingerprints", LT_I64, t->n_fingerprints, error));
}

static bool open_encoder(lt_trained_interview *t, lt_pool *pool, const lt_observer *observer, GError **error)
{
    const char *checksum = lt_json_get_string(t->folder->config, "encoder_checksum", NULL);
    if (!checksum)
        return !t->model->questions || lt_stored_damaged(error, "encoder");
    const char *name = lt_json_get_string(t->settings, "encoder", "default");
    g_autofree char *kept = lt_folder_find_dependency(t->folder, checksum);
    t->encoder = lt_interview_encoder_open(kept ? kept : name, LT_INT8, pool, observer, error);
    if (!t->encoder)
        return false;
    if (!g_str_equal(checksum, lt_predictor_checksum(t->encoder->model)))
        return lt_fail(error, LT_ERROR_MODEL,
                       "its symptom model, %s, has changed since the training; train it again", name);
    return !t->model->questions ||
           t->model->questions->n_columns == lt_predictor_embedding_size(t->encoder->model) + 1 ||
           lt_stored_damaged(error, "questions");
}

lt_trained_interview *lt_trained_interview_open(const char *path, lt_pool *pool, const lt_observer *observer,
                                                GError **error)
{
    g_autoptr(lt_trained_interview) trained = g_new0(lt_trained_interview, 1);
    trained->folder = lt_folder_open(path, LT_INTERVIEW_KIND, error);
    if (!trained->folder)
        return NULL;
    trained->settings = lt_json_get(trained->folder->config, "settings", json_type_object);
    if (read_parts(trained, error) && open_encoder(trained, pool, observer, error))
        return g_steal_pointer(&trained);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

void lt_trained_interview_free(lt_trained_interview *trained)
{
    g_clear_pointer(&trained->model, lt_interview_model_free);
    g_clear_pointer(&trained->encoder, lt_interview_encoder_free);
    g_clear_pointer(&trained->folder, lt_folder_free);
    g_free(trained->fingerprints);
    g_free(trained);
}

bool lt_trained_interview_has_seen(const lt_trained_interview *trained, const lt_interview *interview)
{
    guint64 fingerprint = lt_interview_fingerprint(interview);
    for (size_t i = 0; i < trained->n_fingerprints; i++)
        if (trained->fingerprints[i] == fingerprint)
            return true;
    return false;
}

float lt_trained_interview_bound(const lt_trained_interview *trained, double value)
{
    return (float)(value < 0 && trained->never_negative ? 0 : value);
}
