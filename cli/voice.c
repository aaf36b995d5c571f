/* lowtide voice: acoustic features by file, response, frame or glottal closure. */
#include "cli/commands.h"

#include "output/voice_rows.h"

#include <math.h>

typedef struct {
    bool frames, responses, closures;
} choices;

typedef struct {
    const cli_call *call;
    const lt_voice_job *job;
    lt_writer *writer;
    bool has_several; /* recordings */
} output;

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

static bool put_row(void *data, const lt_voice_row *row, GError **error)
{
    output *out = data;
    bool by_file = out->job->unit == LT_VOICE_BY_FILE;
    cli_progress_clear();
    if (!lt_voice_row_write(out->writer, out->job, row, by_file || out->has_several, error))
        return false;
    if (out->job->unit <= LT_VOICE_BY_RESPONSE && !lt_writer_flush(out->writer, error))
        return false;
    if (by_file && lt_writer_is(out->writer, "csv")) {
        g_autofree char *reasons = lt_voice_missing_text(out->job, row);
        if (*reasons)
            lt_observer_warn(out->call->observer, "%s has empty cells (%s)", row->path, reasons);
    }
    return true;
}

static bool write_rows(const cli_call *call, lt_voice_job *job, char **paths, GError **error)
{
    size_t n_paths = g_strv_length(paths);
    g_autoptr(lt_writer) writer = cli_open_writer(call, error);
    if (!writer)
        return false;
    output out = {.call = call, .job = job, .writer = writer, .has_several = n_paths > 1};
    job->put = put_row;
    job->data = &out;
    size_t n_skipped;
    return lt_voice_run(job, paths, &n_skipped, error) && lt_voice_rows_end(writer, job, error) &&
           cli_outputs_end_batch(n_skipped, n_paths, "recordings could not be analysed", error);
}

bool cli_voice(cli_call *call, GError **error)
{
    choices c = {0};
    g_auto(lt_voice_job) job = {.min_pause_s = NAN};
    const lt_option entries[] = {
        {"frames", LT_OPTION_FLAG, &c.frames, NULL, "A row for each 10 ms"},
        {"responses", LT_OPTION_FLAG, &c.responses, NULL, "A row for each response"},
        {"closures", LT_OPTION_FLAG, &c.closures, NULL, "A row for each glottal closure"},
        {"all-statistics", LT_OPTION_FLAG, &job.all_statistics, NULL,
         "All seven statistics for a whole file too"},
        {"channel", LT_OPTION_TEXT, &job.channel, "N", "The channel, from 1, or `each` or `mix`"},
        {"transcript", LT_OPTION_SOURCE, &job.transcript, "FILE",
         "Take the participant's responses from this"},
        {"features", LT_OPTION_TEXT, &job.features, "FAMILY,...",
         "The families to measure (default: all but embedding)"},
        {"min-pause", LT_OPTION_NUMBER, &job.min_pause_s, "SECONDS",
         "The pause that ends a response (default: 1)"},
        {"f0-min", LT_OPTION_NUMBER, &job.options.f0_min_hz, "HZ", "The lowest pitch (default: 50)"},
        {"f0-max", LT_OPTION_NUMBER, &job.options.f0_max_hz, "HZ", "The highest pitch (default: 600)"},
        {"formant-max", LT_OPTION_NUMBER, &job.options.formant_max_hz, "HZ",
         "The ceiling for five formants; 5000 suits men (default: 5500)"},
        {0},
    };
    g_autoptr(GArray) table = lt_option_table_new();
    lt_option_table_add(table, entries);
    lt_options_add_participant(table, &job.participant);
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_THREADS, (lt_option *)table->data,
                   "Families: pitch, glottal, creak, cepstrum, phase, formants, clinical,\n"
                   "and embedding, which is Whisper's. With --responses, a talk between two\n"
                   "is transcribed, and only the participant is measured.\n"
                   "A table shows a few measures; csv and jsonl hold them all.",
                   error) ||
        !cli_expect_batch(call, error) || !choose(&job, &c, error))
        return false;
    job.options.pool = call->pool;
    job.options.observer = call->observer;
    job.participant.read = call->read;
    g_auto(GStrv) paths = lt_recording_paths(call->arguments, error);
    return paths && cli_protect_inputs(call, paths, error) &&
           lt_voice_job_prepare(&job, call->arguments, paths, error) && write_rows(call, &job, paths, error);
}
