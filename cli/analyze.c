#include "cli/chunks.h"
#include "cli/commands.h"
#include "report/analysis_columns.h"
#include "report/analysis_page.h"
#include "report/cells.h"
#include "utterance/analyzer.h"
#include "utterance/attention.h"

#include <stdio.h>

typedef struct {
    const cli_call *call;
    lt_analyze_options options;
    GPtrArray *models;
    lt_analyzer *analyzer;
    GArray *table_columns, *csv_columns;
    lt_writer *writer;
    lt_digest *digest; /* for a report, or for the summary under a table */
    bool speaker_found;
} job;

static void clear_job(job *j)
{
    g_clear_pointer(&j->digest, lt_digest_free);
    g_clear_pointer(&j->writer, lt_writer_free);
    g_clear_pointer(&j->table_columns, g_array_unref);
    g_clear_pointer(&j->csv_columns, g_array_unref);
    g_clear_pointer(&j->analyzer, lt_analyzer_free);
    g_clear_pointer(&j->models, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, clear_job)

static const lt_predictor *const *models_of(const job *j)
{
    return (const lt_predictor *const *)j->models->pdata;
}

static bool open_models(job *j, GError **error)
{
    const cli_call *call = j->call;
    j->models = lt_predictors_open(call->models, call->precision, call->observer, error);
    if (!j->models)
        return false;
    for (size_t i = 0; j->options.attention && i < j->models->len; i++)
        if (!lt_attention_check(j->models->pdata[i], error))
            return false;
    j->analyzer = lt_analyzer_new(models_of(j), j->models->len, call->pool, error);
    if (j->analyzer && (j->options.explain || call->report) && !lt_analyzer_finds_symptoms(j->analyzer))
        return lt_fail(error, LT_ERROR_USAGE,
                       "--explain and --report need a symptom model, such as the default");
    return j->analyzer != NULL;
}

static bool shows_table(const job *j)
{
    return g_str_equal(lt_writer_format(j->writer), "table") && !j->call->output;
}

static bool open_writer(job *j, const lt_json *first, GError **error)
{
    j->table_columns = lt_analysis_table_columns(models_of(j), j->models->len, first);
    j->csv_columns = lt_analysis_csv_columns(models_of(j), j->models->len, j->call->n_arguments > 1);
    if (j->options.attention)
        lt_analysis_add_attention_columns(j->table_columns, j->csv_columns);
    j->writer = cli_open_writer(j->call, (lt_column *)j->table_columns->data,
                                (lt_column *)j->csv_columns->data, error);
    if (j->writer && lt_analyzer_finds_symptoms(j->analyzer) && (j->call->report || shows_table(j)))
        j->digest = lt_digest_new();
    return j->writer != NULL;
}

static bool analyze_chunk(void *data, lt_record *const *records, size_t count, GError **error)
{
    job *j = data;
    g_autoptr(lt_json) rows = lt_analyzer_run(j->analyzer, records, count, &j->options);
    for (size_t i = 0; j->call->n_arguments > 1 && i < count; i++)
        lt_json_set_string(json_object_array_get_idx(rows, i), "file", records[i]->file);
    if (!j->writer && !open_writer(j, json_object_array_get_idx(rows, 0), error))
        return false;
    cli_progress_clear();
    for (size_t i = 0; i < count; i++) {
        lt_json *row = json_object_array_get_idx(rows, i);
        j->speaker_found |= lt_record_is_by(records[i], j->options.speaker);
        if (j->digest)
            lt_digest_add(j->digest, row);
        if (!lt_writer_put(j->writer, row, error))
            return false;
    }
    return lt_writer_flush(j->writer, error);
}

/* Under the table of a single conversation. */
static void print_summaries(const lt_digest *digest)
{
    g_autoptr(lt_json) conversations = lt_digest_conversations(digest);
    if (lt_json_length(conversations) != 1 || digest->n_rows > LT_DIGEST_MAX_ROWS)
        return;
    g_autoptr(lt_json) summaries = lt_last_summaries(digest->rows);
    json_object_object_foreach (summaries, speaker, summary) {
        g_autofree char *name = lt_terminal_text(speaker), *text = lt_summary_text(name, summary);
        printf("\n%s\n", text);
    }
}

static bool sum_up(const job *j, GError **error)
{
    const char *help = g_getenv("LOWTIDE_HELP");
    if (shows_table(j))
        print_summaries(j->digest);
    if (shows_table(j) && help && j->digest->n_suicidal > 0)
        printf("\n%s\n", help);
    g_autoptr(lt_page) page = j->call->report ? lt_analysis_page(j->digest, help) : NULL;
    return !page || lt_page_save(page, j->call->report, error);
}

static bool run(cli_call *call, GError **error)
{
    char **texts = NULL;
    const char *speaker = NULL;
    bool explain = false, attention = false;
    const cli_option entries[] = {
        CLI_TEXT_OPTION(&texts),
        {"speaker", CLI_TEXT, &speaker, "NAME", "Only this speaker's turns"},
        {"explain", CLI_FLAG, &explain, NULL, "Add the words behind each finding"},
        {"attention", CLI_FLAG, &attention, NULL, "Add the words that the model attends to most"},
        {0},
    };
    if (!cli_parse(call,
                   CLI_MODELS | CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS | CLI_SHARD,
                   entries, "Give --model more than once to run several models on the same rows.", error) ||
        !cli_check_input(call, texts, error))
        return false;
    g_auto(job) j = {call, {speaker, explain, attention}};
    if (!open_models(&j, error) || !cli_read_chunks(call, texts, "analyzing", analyze_chunk, &j, error))
        return false;
    /* A shard may have no rows. Its file is still written, to show that it ran. */
    if (!j.writer && !(open_writer(&j, NULL, error) && lt_writer_flush(j.writer, error)))
        return false;
    if (speaker && !j.speaker_found && call->shard.count == 0)
        return lt_fail(error, LT_ERROR_INPUT,
                       "no turn is by the person that --speaker names, so nothing was scored");
    return !j.digest || sum_up(&j, error);
}

const cli_command cli_analyze = {"analyze", "FILE...",
                                 "Find symptoms, intensity and evidence in each utterance", run};
