/* lowtide analyze: scores records in chunks, and writes their analyses. */
#include "cli/chunks.h"
#include "cli/commands.h"
#include "cli/resume.h"
#include "output/analysis_columns.h"
#include "output/analysis_footer.h"
#include "output/analysis_page.h"
#include "output/queue.h"

#include <stdio.h>

typedef struct {
    const cli_call *call;
    lt_analyze_options options;
    GPtrArray *models;
    lt_analyzer *analyzer;
    lt_analysis_layout layout;
    const char *format;
    lt_writer *writer;
    /* Each of these may be NULL. */
    lt_journal *journal;
    lt_queue *queue;   /* for --by */
    lt_digest *digest; /* for a report */
    lt_footer *footer; /* for a table */
    bool speaker_found;
} job;

static void clear_job(job *j)
{
    g_clear_pointer(&j->queue, lt_queue_free);
    g_clear_pointer(&j->footer, lt_footer_free);
    g_clear_pointer(&j->digest, lt_digest_free);
    g_clear_pointer(&j->writer, lt_writer_free);
    g_clear_pointer(&j->journal, lt_journal_free);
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
    j->analyzer = lt_analyzer_new(models_of(j), j->models->len, call->pool, error);
    if (!j->analyzer || !lt_analyzer_check(j->analyzer, &j->options, error))
        return false;
    return lt_analyzer_finds_symptoms(j->analyzer) || !(call->report || call->job->queue_by) ||
           lt_fail(error, LT_ERROR_USAGE, "--report and --by need a symptom model, such as the default");
}

static bool open_results(job *j, cli_resume_setup resume, GError **error)
{
    const cli_call *call = j->call;
    if (call->report)
        j->digest = lt_digest_new(false);
    if (call->job->queue_by) {
        j->queue = lt_queue_new(call->job->queue_by);
        return (j->writer = cli_open_writer(call, error)) != NULL;
    }
    if (lt_analyzer_finds_symptoms(j->analyzer) && g_str_equal(j->format, "table") && !call->output)
        j->footer = lt_footer_new();
    g_autoptr(GString) models = g_string_new(NULL);
    for (size_t i = 0; j->call->output && i < j->models->len; i++)
        cli_describe_model(models, models_of(j)[i]->config, models_of(j)[i]->encoder);
    resume.models = models->str;
    resume.note_size = sizeof(lt_verdict);
    return cli_resume_open(j->call, &resume, &j->journal, error);
}

static bool write_rows(job *j, const GPtrArray *rows, GError **error)
{
    if (!j->writer) {
        j->layout = (lt_analysis_layout){.models = j->models,
                                         .several_files = j->call->n_arguments > 1,
                                         .attention = j->options.attention};
        j->writer = cli_open_writer(j->call, error);
    }
    cli_progress_clear();
    return j->writer && lt_analyses_write(j->writer, &j->layout, rows, error);
}

static void note_row(job *j, const lt_record *record, lt_analysis *row)
{
    j->speaker_found |= lt_record_is_by(record, j->options.speaker);
    if (j->call->n_arguments > 1)
        row->file = g_strdup(record->file);
    if (j->queue)
        lt_queue_add(j->queue, record, row);
    if (j->digest)
        lt_digest_add(j->digest, record, row);
    if (j->footer)
        lt_footer_add(j->footer, record, row);
}

static GPtrArray *score(job *j, lt_record *const *records, size_t count)
{
    GPtrArray *rows = lt_analyzer_run(j->analyzer, records, count, &j->options);
    for (size_t i = 0; i < count; i++)
        note_row(j, records[i], rows->pdata[i]);
    return rows;
}

static bool analyze_chunk(void *data, lt_record *const *records, size_t count, GError **error)
{
    job *j = data;
    g_autoptr(GPtrArray) rows = score(j, records, count);
    if (j->queue)
        return true;
    if (!write_rows(j, rows, error))
        return false;
    g_autofree lt_verdict *verdicts = g_new0(lt_verdict, count);
    for (size_t i = 0; i < count; i++) {
        verdicts[i] = lt_analysis_verdict(rows->pdata[i]);
#if __has_builtin(__builtin_clear_padding)
        __builtin_clear_padding(&verdicts[i]); /* or stray bytes of the stack would reach the journal */
#endif
    }
    if (j->journal)
        lt_journal_add(j->journal, records, count, verdicts);
    return true;
}

/* The journal holds no text, so the few rows that a report highlights are scored again. */
static void recall_chunk(void *data, lt_record *const *records, size_t count, const void *notes)
{
    job *j = data;
    const lt_verdict *verdicts = notes;
    for (size_t i = 0, n_shown; i < count; i += MAX(n_shown, 1)) {
        n_shown = j->digest ? MIN(count - i, lt_digest_n_wanted(j->digest, &verdicts[i])) : 0;
        if (n_shown > 0) {
            g_ptr_array_unref(score(j, records + i, n_shown));
            continue;
        }
        g_autoptr(lt_analysis) row = lt_analyzer_recall(j->analyzer, records[i], &j->options, &verdicts[i]);
        note_row(j, records[i], row);
    }
}

static bool write_queue(job *j, GError **error)
{
    g_autoptr(GPtrArray) entries = lt_queue_finish(j->queue);
    cli_progress_clear();
    if (!lt_queue_write(j->writer, entries, error))
        return false;
    const lt_queue_entry *first = entries->len > 0 ? entries->pdata[0] : NULL;
    if (first && first->suicide.found)
        cli_show_help_text(j->call, j->writer);
    return true;
}

static bool sum_up(job *j, GError **error)
{
    if (j->queue && !write_queue(j, error))
        return false;
    g_autofree char *footer = j->footer ? lt_footer_text(j->footer, j->call->help) : NULL;
    if (footer)
        fputs(footer, stdout);
    if (!j->digest)
        return true;
    g_autoptr(lt_page) page = lt_analysis_page(j->digest, j->call->help, error);
    return page && lt_page_save(page, j->call->report, error);
}

static bool check_queue(const cli_call *call, bool resume, GError **error)
{
    if (call->job->queue_by && resume)
        return lt_fail(error, LT_ERROR_USAGE,
                       "--by writes its rows at the end, so --resume cannot go with it");
    if (call->shard.count > 0 && g_strcmp0(call->job->queue_by, lt_queue_unit_names[LT_QUEUE_BY_PERSON]) == 0)
        return lt_fail(error, LT_ERROR_USAGE,
                       "--shard may part a person's conversations; use --by conversation");
    return true;
}

static bool analyze(job *j, char **texts, bool resume, GError **error)
{
    const cli_call *call = j->call;
    j->format = lt_write_format(&(lt_write_options){call->output, call->format}, error);
    cli_resume_setup setup = {resume, j->format};
    if (!j->format || !cli_resume_check(call, &setup, error) || !open_models(j, error) ||
        !open_results(j, setup, error) ||
        !cli_run_chunks(call, texts,
                        &(cli_chunk_job){.task = "analyzing",
                                         .handle = analyze_chunk,
                                         .data = j,
                                         .journal = j->journal,
                                         .recall = recall_chunk},
                        error))
        return false;
    /* A shard may have no rows. Its file is still written, to show that it ran. */
    if (!j->writer && !write_rows(j, &(GPtrArray){0}, error))
        return false;
    if (j->options.speaker && !j->speaker_found && call->shard.count == 0) {
        cli_offer_resume(call->output, false);
        return lt_fail(error, LT_ERROR_INPUT,
                       "no turn is by the person that --speaker names, so nothing was scored");
    }
    return sum_up(j, error) && (!j->journal || lt_journal_commit(j->journal, resume, error));
}

bool cli_analyze(cli_call *call, GError **error)
{
    char **texts = NULL;
    bool resume = false;
    lt_job_options options = {LT_JOB_ANALYZE};
    call->job = &options;
    const lt_option entries[] = {CLI_TEXT_OPTION(&texts), CLI_RESUME_OPTION(&resume), {0}};
    if (!cli_parse(call, CLI_MODELS | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS | CLI_SHARD, entries,
                   "Give --model more than once to run several models on the same rows.", error) ||
        !check_queue(call, resume, error) || !cli_check_input(call, texts, error))
        return false;
    g_auto(job) j = {call, options.analyze};
    return analyze(&j, texts, resume, error);
}
