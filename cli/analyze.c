#include "cli/chunks.h"
#include "cli/commands.h"
#include "report/analysis_columns.h"
#include "utterance/analyzer.h"

typedef struct {
    const cli_call *call;
    lt_analyze_options options;
    GPtrArray *models;
    lt_analyzer *analyzer;
    GArray *table_columns, *csv_columns;
    lt_writer *writer;
    bool speaker_found;
} job;

static void clear_job(job *j)
{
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
    lt_precision precision;
    if (!lt_precision_parse(call->precision, &precision, error))
        return false;
    j->models = g_ptr_array_new_with_free_func((GDestroyNotify)lt_predictor_free);
    for (char **name = call->models ? call->models : (char *[]){"default", NULL}; *name; name++) {
        lt_predictor *model = lt_predictor_open(*name, precision, call->observer, error);
        if (!model)
            return false;
        g_ptr_array_add(j->models, model);
    }
    j->analyzer = lt_analyzer_new(models_of(j), j->models->len, call->pool, error);
    if (j->analyzer && (j->options.explain || call->report) && !lt_analyzer_finds_symptoms(j->analyzer))
        return lt_fail(error, LT_ERROR_USAGE, "--explain and --report need a symptom model, such as the default");
    return j->analyzer != NULL;
}

static bool open_writer(job *j, const lt_json *first, GError **error)
{
    j->table_columns = lt_analysis_table_columns(models_of(j), j->models->len, first);
    j->csv_columns = lt_analysis_csv_columns(models_of(j), j->models->len);
    j->writer = cli_open_writer(j->call, (lt_column *)j->table_columns->data, (lt_column *)j->csv_columns->data, error);
    return j->writer != NULL;
}

static bool analyze_chunk(void *data, lt_record *const *records, size_t count, GError **error)
{
    job *j = data;
    g_autoptr(lt_json) rows = lt_analyzer_run(j->analyzer, records, count, &j->options);
    if (!j->writer && !open_writer(j, json_object_array_get_idx(rows, 0), error))
        return false;
    cli_progress_clear();
    for (size_t i = 0; i < count; i++) {
        lt_json *row = json_object_array_get_idx(rows, i);
        j->speaker_found |= lt_record_is_by(records[i], j->options.speaker);
        if (!lt_writer_put(j->writer, row, error))
            return false;
    }
    return lt_writer_flush(j->writer, error);
}

static bool run(cli_call *call, GError **error)
{
    g_auto(GStrv) texts = NULL;
    g_autofree char *speaker = NULL;
    gboolean explain = FALSE;
    const GOptionEntry entries[] = {
        CLI_TEXT_OPTION(&texts),
        {"speaker", 0, 0, G_OPTION_ARG_STRING, &speaker, "Score only this speaker's turns", "NAME"},
        {"explain", 0, 0, G_OPTION_ARG_NONE, &explain, "Add the words behind each finding", NULL},
        {0},
    };
    if (!cli_parse(call, CLI_MODEL | CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS, entries,
                   "Give --model more than once to run several models on the same rows.", error) ||
        !cli_check_input(call, texts, error))
        return false;
    g_auto(job) j = {call, {speaker, explain}};
    if (!open_models(&j, error) || !cli_read_chunks(call, texts, "analyzing", analyze_chunk, &j, error))
        return false;
    if (speaker && !j.speaker_found)
        return lt_fail(error, LT_ERROR_INPUT, "no turn is by the person that --speaker names, so nothing was scored");
    return true;
}

const cli_command cli_analyze = {"analyze", "FILE...", "Symptoms, intensity and evidence for each utterance", run};
