#include "server/api_recordings.h"

#include "base/array.h"
#include "jobs/transcribe/subtitles.h"
#include "output/transcription.h"
#include "service/json_options.h"

static lt_transcription *transcribe(lt_http_request *http, lt_speech_engine *speech,
                                    const lt_transcribe_options *options, GError **error)
{
    const char *given = lt_http_query(http, "file");
    g_autofree char *name = g_utf8_make_valid(*given ? given : "the recording", -1);
    g_autoptr(GBytes) sound = g_bytes_new_static(http->body->str, http->body->len);
    return lt_speech_engine_run(speech, sound, name, options, lt_http_client(http), error);
}

/* The web page asks for "page": subtitles, and the warnings with them. */
static void reply(lt_http_request *http, const lt_transcription *result, const char *format, bool with_words,
                  GPtrArray *warnings)
{
    bool is_srt = g_str_equal(format, "srt");
    if (is_srt || g_str_equal(format, "vtt")) {
        char *text = lt_subtitles_write(result, is_srt ? LT_SUBTITLES_SRT : LT_SUBTITLES_VTT, NULL);
        lt_http_reply(http, MHD_HTTP_OK, is_srt ? "application/x-subrip" : "text/vtt; charset=utf-8", text);
        return;
    }
    g_autoptr(lt_json) json = json_object_new_object();
    if (g_str_equal(format, "page")) {
        g_autofree char *text = lt_subtitles_write(result, LT_SUBTITLES_VTT_ASKING, NULL);
        lt_json_set_string(json, "transcript", result->n_voices > 0 ? text : NULL);
    } else {
        lt_json *rows = lt_json_set_array(json, "rows");
        LT_FOR_EACH (const lt_segment, segment, result->segments)
            json_object_array_add(rows, lt_segment_to_json(result, segment, NULL, with_words));
    }
    lt_json_set(json, "warnings", lt_json_new_texts(warnings));
    lt_http_reply_json(http, MHD_HTTP_OK, json);
}

bool lt_api_transcribe(lt_http_request *http, lt_speech_engine *speech, lt_json *options, GError **error)
{
    const char *format = lt_json_get_string(options, "format", "json");
    if (!g_strv_contains((const char *[]){"json", "vtt", "srt", "page", NULL}, format))
        return lt_fail(error, LT_ERROR_USAGE, "`format` must be json, vtt or srt");
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    lt_observer observer = lt_request_observer(warnings);
    lt_transcribe_choices choices = {.options.observer = &observer};
    g_autoptr(GArray) table = lt_option_table_new();
    g_autoptr(GPtrArray) strings = lt_option_strings_new();
    lt_options_add_transcribe(table, &choices);
    if (!lt_options_read_json(table, options, (const char *[]){"format", NULL}, strings, error) ||
        !lt_transcribe_choices_settle(&choices, error))
        return false;
    g_autoptr(lt_transcription) result = transcribe(http, speech, &choices.options, error);
    if (!result)
        return false;
    reply(http, result, format, choices.with_words, warnings);
    lt_http_add_warnings(http, warnings);
    return true;
}

bool lt_api_read_recording(lt_http_request *http, lt_speech_engine *speech, lt_request *request,
                           GError **error)
{
    g_autoptr(lt_transcription) result =
        transcribe(http, speech, &(lt_transcribe_options){.observer = &request->observer}, error);
    if (!result)
        return false;
    if (result->n_voices == 0)
        return lt_fail(error, LT_ERROR_INPUT, "no speech was recognised");
    lt_observer_warn(&request->observer, "the words were recognised by machine, and may be wrong");
    char *text = lt_subtitles_write(result, LT_SUBTITLES_VTT_ASKING, NULL);
    g_autoptr(GBytes) transcript = g_bytes_new_take(text, strlen(text));
    return lt_request_read_file(request, transcript, "transcript.vtt", error);
}
