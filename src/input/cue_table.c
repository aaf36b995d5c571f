/* Transcripts that the general reader knows: tables such as DAIC-WOZ's, E-DAIC's and Whisper's, and chats. */
#include "input/transcript.h"

#include <math.h>

/* Nobody speaks so slowly. Whisper's TSV has whole milliseconds under the names that others give seconds. */
static const double SECONDS_PER_BYTE_OF_MILLISECONDS = 10;

typedef struct {
    const char *key;
    double unit_s;
} time_column;

static time_column find_column(const lt_record *record, const char *words)
{
    g_autofree char *pattern =
        g_strdup_printf("^(%s)[ _.-]*(time)?[ _.(\\[-]*(s|secs?|seconds|ms|msec)?[)\\]]?$", words);
    json_object_object_foreach (record->fields, key, value) {
        (void)value;
        if (g_regex_match_simple(pattern, key, 0, 0))
            return (time_column){key, strstr(key, "ms") ? 1e-3 : 1};
    }
    return (time_column){0};
}

static bool read_time(const lt_record *record, time_column column, double *time_s, GError **error)
{
    const char *text = lt_record_field(record, column.key);
    if (text && strchr(text, ':'))
        *time_s = lt_clock_read(text);
    else if (lt_record_number(record, column.key, time_s, error))
        *time_s *= column.unit_s;
    else
        return false;
    return !isnan(*time_s) || lt_fail_at(error, record->file, record->line,
                                         "column `%s` needs a time, such as 62.5 or 1:02.5", column.key);
}

static bool is_milliseconds(const GPtrArray *records, time_column start, time_column end)
{
    double duration = 0, n_bytes = 0;
    for (guint i = 0; i < records->len; i++) {
        const lt_record *record = records->pdata[i];
        double from = NAN, to = NAN;
        if (record->skipped)
            continue;
        if (!read_time(record, start, &from, NULL) || !read_time(record, end, &to, NULL) ||
            from != floor(from) || to != floor(to))
            return false;
        duration += to - from;
        n_bytes += (double)strlen(record->text);
    }
    return duration > SECONDS_PER_BYTE_OF_MILLISECONDS * n_bytes;
}

/* A column of people that only repeats the speaker says nothing more. */
static bool is_same_interview(const lt_record *first, const lt_record *record)
{
    bool both_named =
        record->speaker && record->person && first->person && !g_str_equal(record->speaker, record->person);
    return g_strcmp0(first->conversation, record->conversation) == 0 &&
           (!both_named || g_str_equal(first->person, record->person));
}

static bool add_records(GArray *cues, const GPtrArray *records, GError **error)
{
    const lt_record *first = records->pdata[0];
    time_column start = {0}, end = {0};
    if (first->fields) {
        start = find_column(first, "start|begin|onset|tmin|xmin");
        end = find_column(first, "end|stop|offset|tmax|xmax");
    }
    if (!start.key != !end.key)
        return lt_fail_at(error, first->file, 0,
                          "has `%s` but no column for the other end; name them `start` and `end`",
                          start.key ? start.key : end.key);
    if (start.key && is_milliseconds(records, start, end))
        start.unit_s = end.unit_s = 1e-3;
    for (guint i = 0; i < records->len; i++) {
        const lt_record *record = records->pdata[i];
        if (record->skipped)
            continue;
        if (!is_same_interview(first, record))
            return lt_fail_at(error, record->file, record->line,
                              "a second interview starts here; give each its own file");
        lt_speech_cue cue = {NAN, NAN, record->speaker ? record->speaker : record->person, record->text};
        if (start.key &&
            !(read_time(record, start, &cue.start_s, error) && read_time(record, end, &cue.end_s, error)))
            return false;
        if (!lt_speech_cues_add(cues, cue, record->file, record->line, error))
            return false;
    }
    return true;
}

bool lt_cue_table_parse(GArray *cues, GBytes *bytes, const char *file, const lt_read_options *options,
                        GError **error)
{
    lt_read_options table = {.format = options->format,
                             .text_column = options->text_column,
                             .keep_fields = true,
                             .observer = options->observer};
    g_autoptr(lt_reader) reader = lt_reader_open_bytes(bytes, file, &table, error);
    g_autoptr(GPtrArray) records = reader ? lt_reader_rest(reader, error) : NULL;
    return records && add_records(cues, records, error);
}
