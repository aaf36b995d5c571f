/* Tells a transcript's format by its content, and reads the one that is JSON. */
#include "input/transcript.h"

#include "input/intake.h"

#include <math.h>

enum { MAX_MIB = 64, MAX_CUES = 500000, MAX_HOURS = 100, HEAD_BYTES = 4096 };

static void clear_cue(void *data)
{
    lt_speech_cue *cue = data;
    g_free(cue->speaker);
    g_free(cue->text);
}

GArray *lt_speech_cues_new(void)
{
    GArray *cues = g_array_new(FALSE, FALSE, sizeof(lt_speech_cue));
    g_array_set_clear_func(cues, clear_cue);
    return cues;
}

bool lt_speech_cues_add(GArray *cues, lt_speech_cue cue, const char *file, size_t line, GError **error)
{
    if (lt_text_is_blank(cue.text))
        return true;
    if (cue.start_s < 0 || cue.end_s < cue.start_s)
        return lt_fail_at(error, file, line, "speech from %g s to %g s cannot be; mend the times",
                          cue.start_s, cue.end_s);
    if (cue.end_s > MAX_HOURS * 3600)
        return lt_fail_at(error, file, line,
                          "a time is past %d hours; give seconds from the recording's start", MAX_HOURS);
    if (cues->len == MAX_CUES)
        return lt_fail_at(error, file, line, "there are over %d pieces of speech; split the transcript",
                          MAX_CUES);
    g_autofree char *speaker = cue.speaker ? g_utf8_normalize(cue.speaker, -1, G_NORMALIZE_NFKC) : NULL;
    cue.speaker = speaker && !lt_text_is_blank(speaker) ? lt_text_trim(speaker) : NULL;
    cue.text = lt_text_trim(cue.text);
    g_array_append_val(cues, cue);
    return true;
}

double lt_clock_read(const char *text)
{
    double seconds = 0;
    for (int part = 0; part < 3 && g_ascii_isdigit(*text); part++) {
        double count = 0;
        while (g_ascii_isdigit(*text))
            count = 10 * count + (*text++ - '0');
        seconds = 60 * seconds + count;
        if (*text == ':') {
            text++;
            continue;
        }
        double fraction = 0, scale = 1;
        if (*text == '.' || *text == ',')
            for (text++; g_ascii_isdigit(*text); text++) {
                fraction = 10 * fraction + (*text - '0');
                scale *= 10;
            }
        return *text ? NAN : seconds + fraction / scale;
    }
    return NAN;
}

/* A number, or a text that holds a time. */
static double member_time(const lt_json *segment, const char *key, const char *other_key)
{
    key = json_object_object_get(segment, key) ? key : other_key;
    const char *text = lt_json_get_string(segment, key, NULL);
    return text ? lt_clock_read(text) : lt_json_get_number(segment, key, NAN);
}

/* Whisper and WhisperX, Podcast Index (startTime, body), and whisper.cpp (offsets in milliseconds). */
static bool add_segment(GArray *cues, const lt_json *segment, const char *file, GError **error)
{
    const lt_json *offsets = lt_json_get(segment, "offsets", json_type_object);
    g_autofree char *text =
        g_utf8_make_valid(lt_json_get_string(segment, "text", lt_json_get_string(segment, "body", "")), -1);
    lt_speech_cue cue = {offsets ? lt_json_get_number(offsets, "from", NAN) / 1000
                                 : member_time(segment, "start", "startTime"),
                         offsets ? lt_json_get_number(offsets, "to", NAN) / 1000
                                 : member_time(segment, "end", "endTime"),
                         (char *)json_object_get_string(json_object_object_get(segment, "speaker")), text};
    return lt_speech_cues_add(cues, cue, file, 0, error);
}

/* WhisperX leaves out the times of what it could not align. That was said after the segment before it. */
static void fill_times(GArray *cues)
{
    lt_speech_cue *cue = (lt_speech_cue *)cues->data;
    bool any_timed = false;
    for (guint i = 0; i < cues->len; i++)
        any_timed |= !isnan(cue[i].start_s + cue[i].end_s);
    for (guint i = 0; i < cues->len; i++)
        if (isnan(cue[i].start_s + cue[i].end_s))
            cue[i].start_s = cue[i].end_s = !any_timed ? NAN : i > 0 ? cue[i - 1].end_s : 0;
}

static const lt_json *find_segments(const lt_json *json)
{
    const lt_json *segments = lt_json_get(json, "segments", json_type_array);
    return segments ? segments : lt_json_get(json, "transcription", json_type_array);
}

static bool add_segments(GArray *cues, const lt_json *segments, const char *file, GError **error)
{
    for (size_t i = 0; i < lt_json_length(segments); i++) {
        const lt_json *segment = json_object_array_get_idx(segments, i);
        if (json_object_is_type(segment, json_type_object) && !add_segment(cues, segment, file, error))
            return false;
    }
    fill_times(cues);
    return true;
}

static bool starts_like(const char *text, const char *pattern)
{
    g_autofree char *head = g_strndup(text, HEAD_BYTES);
    return g_regex_match_simple(pattern, head, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* whisper-timestamped writes its CSV without a header. */
static const char HEADERLESS[] = "^.*,\\d+\\.\\d+,\\d+\\.\\d+\\n";

static const char TEXTGRID[] = "^\\s*File type = \"ooTextFile";
static const char SUBTITLES[] = "^\\s*WEBVTT|(?m:^[ \\t]*\\d[\\d:.,]* *-->)";

bool lt_transcript_is_timed(const lt_file_ref *file, const char *encoding)
{
    g_autoptr(lt_stream) stream = lt_file_ref_stream(file, encoding, NULL);
    const char *head = stream ? lt_stream_head(stream, NULL) : NULL;
    if (head && (starts_like(head, TEXTGRID) || starts_like(head, SUBTITLES)))
        return true;
    if (!head || !lt_transcript_recognise(head))
        return false;
    g_autoptr(GArray) cues = lt_transcript_read(file, &(lt_read_options){.encoding = encoding}, NULL);
    return cues && !isnan(g_array_index(cues, lt_speech_cue, 0).start_s);
}

bool lt_transcript_recognise(const char *head)
{
    return starts_like(head, HEADERLESS) ||
           starts_like(head, "^\\s*\\{\\s*\"(text|segments|version|systeminfo)\"") ||
           starts_like(
               head,
               "(?m)^(?=.*\\b(start|begin|speaker))(?=.*\\b(text|value|utterance|transcript)\\b).*[,;\\t]") ||
           starts_like(head, "^\\s*([\\w ]{1,30}): .*\\n+([\\w ]{1,30}): .*\\n+(\\1|\\2): ");
}

static bool parse_text(GArray *cues, const char *text, const char *file, const lt_read_options *options,
                       GError **error)
{
    if (starts_like(text, TEXTGRID))
        return lt_textgrid_parse(cues, text, file, error);
    if (starts_like(text, SUBTITLES) || g_regex_match_simple("\\.(vtt|srt)$", file, G_REGEX_CASELESS, 0))
        return lt_subtitles_parse(cues, text, file, options->observer, error);
    g_autoptr(lt_json) json = starts_like(text, "^\\s*\\{") ? lt_json_parse(text, strlen(text), NULL) : NULL;
    if (find_segments(json))
        return add_segments(cues, find_segments(json), file, error);
    char *table = g_strconcat(starts_like(text, HEADERLESS) ? "text,start,end\n" : "", text, NULL);
    g_autoptr(GBytes) bytes = g_bytes_new_take(table, strlen(table));
    return lt_cue_table_parse(cues, bytes, file, options, error);
}

static bool parse(GArray *cues, const lt_file_ref *file, const lt_read_options *options, GError **error)
{
    if (g_regex_match_simple("\\.xls[xm]$", file->name, G_REGEX_CASELESS, 0)) {
        g_autoptr(GBytes) bytes = lt_file_ref_load(file, MAX_MIB, error);
        return bytes && lt_cue_table_parse(cues, bytes, file->name, options, error);
    }
    g_autoptr(lt_stream) stream = lt_file_ref_stream(file, options->encoding, error);
    g_autofree char *text =
        stream && lt_stream_head(stream, error) ? lt_stream_rest(stream, MAX_MIB, error) : NULL;
    return text && parse_text(cues, text, file->name, options, error);
}

static int compare_starts(const void *a, const void *b)
{
    double first = ((const lt_speech_cue *)a)->start_s, second = ((const lt_speech_cue *)b)->start_s;
    return (first > second) - (first < second);
}

void lt_speech_cues_sort(GArray *cues)
{
    g_array_sort(cues, compare_starts);
}

GArray *lt_transcript_read(const lt_file_ref *file, const lt_read_options *options, GError **error)
{
    g_autoptr(GArray) cues = lt_speech_cues_new();
    if (!parse(cues, file, options, error))
        return NULL;
    if (cues->len == 0) {
        lt_fail_at(error, file->name, 0, "holds no speech: no cue or row has text");
        return NULL;
    }
    lt_speech_cues_sort(cues);
    return g_steal_pointer(&cues);
}
