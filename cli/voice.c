/* lowtide voice: acoustic features by file, response, frame or glottal closure. */
#include "cli/commands.h"

#include "cli/participant.h"
#include "interview/voice_choices.h"
#include "voice/columns.h"

#include <math.h>

typedef struct {
    bool frames, responses, closures;
} choices;

typedef struct {
    const cli_call *call;
    const lt_voice_job *job;
    lt_writer *writer;
} output;

/* A terminal has room for what clinicians read. Those that the job's rows hold are shown. */
#define ROUNDED(key, decimals)                                                          \
    static char *show_##key(const lt_json *row)                                         \
    {                                                                                   \
        double value = lt_json_get_number(row, #key, NAN);                              \
        return isnan(value) ? g_strdup("-") : g_strdup_printf("%.*f", decimals, value); \
    }
ROUNDED(speech_s, 1)
ROUNDED(start_s, 2)
ROUNDED(latency_s, 2)
ROUNDED(f0_hz_median, 0)
ROUNDED(f0_sd_semitones, 1)
ROUNDED(speaking_rate, 1)
ROUNDED(jitter_percent_mean, 2)
ROUNDED(shimmer_percent_mean, 1)
ROUNDED(hnr_db_mean, 1)

static const lt_column table_choices[] = {
    {"file", NULL, 0},
    {"channel", "ch", 2},
    {"start_s", "start s", 7, show_start_s},
    {"latency_s", "wait s", 6, show_latency_s},
    {"time_s", "time s", 10},
    {"f0_hz", "F0 Hz", 7},
    {"f1_hz", "F1 Hz", 6},
    {"f2_hz", "F2 Hz", 6},
    {"loudness_db", "dB", 7},
    {"hnr_db", "HNR dB", 6},
    {"naq", "NAQ", 6},
    {"speech_s", "talk s", 6, show_speech_s},
    {"speaking_rate", "syl/s", 5, show_speaking_rate},
    {"pauses", NULL, 6},
    {"f0_hz_median", "F0 Hz", 5, show_f0_hz_median},
    {"f0_sd_semitones", "SD st", 5, show_f0_sd_semitones},
    {"jitter_percent_mean", "jit %", 5, show_jitter_percent_mean},
    {"shimmer_percent_mean", "shim %", 6, show_shimmer_percent_mean},
    {"hnr_db_mean", "HNR", 4, show_hnr_db_mean},
};

static bool choose(lt_voice_job *job, const choices *c, GError **error)
{
    if (c->frames + c->responses + c->closures > 1)
        return lt_fail(error, LT_ERROR_USAGE, "choose one of --frames, --responses and --closures");
    job->unit = c->frames      ? LT_VOICE_BY_FRAME
                : c->responses ? LT_VOICE_BY_RESPONSE
                : c->closures  ? LT_VOICE_BY_CLOSURE
                               : LT_VOICE_BY_FILE;
    return true;
}

static GArray *list_table_columns(lt_json *blank, const lt_voice_job *job, size_t n_files)
{
    GArray *columns = g_array_new(TRUE, FALSE, sizeof(lt_column));
    bool by_file = job->unit == LT_VOICE_BY_FILE;
    for (size_t i = 0; i < G_N_ELEMENTS(table_choices); i++) {
        const char *key = table_choices[i].key;
        bool wastes_room = by_file ? g_str_equal(key, "latency_s") : n_files == 1 && g_str_equal(key, "file");
        if (!wastes_room && json_object_object_get_ex(blank, key, NULL))
            g_array_append_val(columns, table_choices[i]);
    }
    return columns;
}

/* By file, all columns after the first are numbers, ready for a classifier. */
static GArray *list_csv_columns(lt_json *blank, lt_voice_unit unit)
{
    GArray *columns = g_array_new(TRUE, FALSE, sizeof(lt_column));
    json_object_object_foreach (blank, key, value) {
        bool reasons = json_object_is_type(value, json_type_object);
        lt_column column = {.key = key, .text = reasons ? lt_voice_missing_text : NULL};
        if (!reasons || unit != LT_VOICE_BY_FILE)
            g_array_append_val(columns, column);
    }
    return columns;
}

static bool put_row(void *data, lt_json *row, GError **error)
{
    output *out = data;
    cli_progress_clear();
    if (out->job->unit > LT_VOICE_BY_RESPONSE)
        return lt_writer_put(out->writer, row, error);
    if (!lt_writer_put(out->writer, row, error) || !lt_writer_flush(out->writer, error))
        return false;
    lt_json *missing = lt_json_get(row, "missing", json_type_object);
    if (out->job->unit == LT_VOICE_BY_FILE && g_str_equal(lt_writer_format(out->writer), "csv") && missing &&
        json_object_object_length(missing) > 0) {
        g_autofree char *reasons = lt_voice_missing_text(row);
        lt_observer_warn(out->call->observer, "%s has empty cells (%s)", lt_json_get_string(row, "file", ""),
                         reasons);
    }
    return true;
}

static bool write_rows(const cli_call *call, lt_voice_job *job, GError **error)
{
    g_autoptr(lt_json) blank = lt_voice_blank_row(job);
    g_autoptr(GArray) table = list_table_columns(blank, job, call->n_arguments);
    g_autoptr(GArray) csv = list_csv_columns(blank, job->unit);
    g_autoptr(lt_writer) writer =
        cli_open_writer(call, (lt_column *)table->data, (lt_column *)csv->data, error);
    if (!writer)
        return false;
    output out = {call, job, writer};
    job->put = put_row;
    job->data = &out;
    bool done = lt_voice_run(job, (const char *const *)call->arguments, call->n_arguments, error);
    return lt_writer_flush(writer, done ? error : NULL) && done;
}

static bool run(cli_call *call, GError **error)
{
    choices c = {0};
    lt_voice_choices words = {0};
    lt_voice_job job = {.min_pause_s = LT_VOICE_MIN_PAUSE_S};
    const cli_option entries[] = {
        {"frames", CLI_FLAG, &c.frames, NULL, "A row for each 10 ms"},
        {"responses", CLI_FLAG, &c.responses, NULL, "A row for each response"},
        {"closures", CLI_FLAG, &c.closures, NULL, "A row for each glottal closure"},
        {"all-statistics", CLI_FLAG, &job.all_statistics, NULL, "All seven statistics for a whole file too"},
        {"channel", CLI_TEXT, &words.channel, "N", "The channel, from 1, or `each` or `mix`"},
        {"transcript", CLI_SOURCE, &words.transcript, "FILE", "Take the participant's responses from this"},
        CLI_PARTICIPANT_OPTIONS(words.participant),
        {"features", CLI_TEXT, &words.features, "FAMILY,...", "The families to measure (default: all)"},
        {"min-pause", CLI_NUMBER, &job.min_pause_s, "SECONDS", "The pause that ends a response (default: 1)"},
        {"f0-min", CLI_NUMBER, &job.options.f0_min_hz, "HZ", "The lowest pitch (default: 50)"},
        {"f0-max", CLI_NUMBER, &job.options.f0_max_hz, "HZ", "The highest pitch (default: 600)"},
        {"formant-max", CLI_NUMBER, &job.options.formant_max_hz, "HZ",
         "The ceiling for five formants; 5000 suits men (default: 5500)"},
        {0},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_THREADS, entries,
                   "Families: pitch, glottal, creak, cepstrum, phase, formants, clinical.\n"
                   "A table shows a few measures; csv and jsonl hold them all.",
                   error) ||
        !cli_expect_files(call, 1, SIZE_MAX, error) || !choose(&job, &c, error))
        return false;
    job.options.pool = call->pool;
    job.options.observer = call->observer;
    g_autoptr(GArray) turns = NULL;
    words.participant.read = call->read;
    return lt_voice_choices_apply(&words, &job, (const char *const *)call->arguments, call->n_arguments,
                                  &turns, error) &&
           write_rows(call, &job, error);
}

const cli_command cli_voice = {"voice", "AUDIO...",
                               "Measure acoustic features, by frame, response or recording", run};
