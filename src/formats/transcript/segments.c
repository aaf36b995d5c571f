/* The JSON of speech recognisers: a list of segments, under the names that each has chosen. */
#include "formats/transcript/cues.h"

#include <math.h>

/* Those with speakers come first, since some files have two lists. In turn: insanely-fast-whisper, AssemblyAI
 * and Deepgram, Amazon, Whisper and Podcast Index, whisper.cpp, and Hugging Face's pipeline. Deepgram may
 * have only its channels. */
static const char *const list_keys[] = {
    "speakers", "utterances", "audio_segments", "segments", "transcription", "chunks", NULL};
static const char *const text_keys[] = {"text", "body", "transcript", "punctuated_word", "word", NULL};
static const char *const speaker_keys[] = {"speaker", "speaker_label", "speaker_name", "speaker_id", NULL};
static const char *const start_keys[] = {"start", "startTime", "start_time", NULL};
static const char *const end_keys[] = {"end", "endTime", "end_time", NULL};

static lt_json *first_alternative(const lt_json *channel)
{
    const lt_json *alternatives = json_object_object_get(channel, "alternatives");
    return lt_json_length(alternatives) ? json_object_array_get_idx(alternatives, 0) : NULL;
}

/* Other lists have these names too, but then no times. */
const lt_json *lt_segments_find(const lt_json *json)
{
    static const char *const time_keys[] = {"start", "startTime", "start_time", "offsets", "timestamp", NULL};
    const lt_json *results = lt_json_get(json, "results", json_type_object);
    for (const char *const *key = list_keys; *key; key++) {
        const lt_json *list = lt_json_get(results ? results : json, *key, json_type_array);
        for (size_t i = 0; i < lt_json_length(list); i++) {
            const lt_json *segment = json_object_array_get_idx(list, i);
            const lt_json *time = lt_row_first_member(segment, time_keys);
            bool is_timed =
                time && (time != json_object_object_get(segment, "timestamp") || lt_json_length(time));
            if (lt_row_first_member(segment, text_keys) && (is_timed || g_str_equal(*key, "segments")))
                return list;
        }
    }
    const lt_json *channels = lt_json_get(results, "channels", json_type_array);
    return lt_json_length(channels) && first_alternative(json_object_array_get_idx(channels, 0)) ? channels
                                                                                                 : NULL;
}

/* A number, or a text that holds a time. */
static double read_time(lt_json *member)
{
    if (json_object_is_type(member, json_type_string))
        return lt_clock_read(json_object_get_string(member));
    bool numeric =
        json_object_is_type(member, json_type_int) || json_object_is_type(member, json_type_double);
    return numeric ? json_object_get_double(member) : NAN;
}

static lt_speech_cue read_times(const lt_json *segment)
{
    const lt_json *offsets = lt_json_get(segment, "offsets", json_type_object),
                  *pair = lt_json_get(segment, "timestamp", json_type_array);
    if (offsets)
        return (lt_speech_cue){lt_json_get_number(offsets, "from", NAN) / 1000,
                               lt_json_get_number(offsets, "to", NAN) / 1000};
    if (pair)
        return (lt_speech_cue){read_time(json_object_array_get_idx(pair, 0)),
                               read_time(json_object_array_get_idx(pair, 1))};
    return (lt_speech_cue){read_time(lt_row_first_member(segment, start_keys)),
                           read_time(lt_row_first_member(segment, end_keys))};
}

/* WhisperX leaves out the times of what it could not align. That was said after the segment before it. */
static void fill_times(GArray *cues)
{
    lt_speech_cue *cue = (lt_speech_cue *)cues->data;
    bool any_timed = false;
    for (guint i = 0; i < cues->len; i++)
        any_timed |= !isnan(cue[i].start_s + cue[i].end_s);
    for (guint i = 0; i < cues->len; i++) {
        if (!isnan(cue[i].start_s + cue[i].end_s))
            continue;
        double known_s = fmin(cue[i].start_s, cue[i].end_s);
        cue[i].start_s = cue[i].end_s = !any_timed        ? NAN
                                        : !isnan(known_s) ? known_s
                                        : i > 0           ? cue[i - 1].end_s
                                                          : 0;
    }
}

/* Speakers are numbered anew in each channel. `channel` is from 0, or -1 where there is only one. */
static void add_segment(GArray *cues, const lt_json *segment, int64_t channel)
{
    g_autofree char *text = lt_member_text(lt_row_first_member(segment, text_keys)),
                    *speaker = lt_member_text(lt_row_first_member(segment, speaker_keys));
    bool is_first_speaker = !*speaker || g_str_equal(speaker, "0");
    g_autofree char *in_channel =
        channel < 0 ? NULL
                    : g_strdup_printf("channel %d%s%s", (int)channel + 1, is_first_speaker ? "" : " speaker ",
                                      is_first_speaker ? "" : speaker);
    lt_speech_cue cue = read_times(segment);
    cue.speaker = in_channel ? in_channel : speaker;
    cue.text = text;
    lt_speech_cues_append(cues, cue);
}

bool lt_segments_read(lt_collector *collector, const lt_json *segments, GError **error)
{
    g_autoptr(GArray) given = lt_speech_cues_new(), cues = lt_speech_cues_new();
    size_t count = lt_json_length(segments);
    bool has_channels = false;
    for (size_t i = 0; i < count; i++)
        has_channels |= lt_json_get_int(json_object_array_get_idx(segments, i), "channel", 0) > 0;
    for (size_t i = 0; i < count; i++) {
        const lt_json *segment = json_object_array_get_idx(segments, i),
                      *words = json_object_object_get(first_alternative(segment), "words");
        for (size_t k = 0; k < lt_json_length(words); k++)
            add_segment(given, json_object_array_get_idx(words, k), count > 1 ? (int64_t)i : -1);
        if (lt_json_length(words) == 0)
            add_segment(given, first_alternative(segment) ? first_alternative(segment) : segment,
                        has_channels ? CLAMP(lt_json_get_int(segment, "channel", 0), 0, 999) : -1);
    }
    if (!lt_speech_cues_add_in_seconds(cues, given, NULL, collector->file, error))
        return false;
    fill_times(cues);
    return lt_speech_cues_put(collector, cues, error);
}
