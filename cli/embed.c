/* lowtide embed: an embedding for each record. */
#include "cli/chunks.h"
#include "cli/commands.h"
#include "cli/resume.h"
#include "jobs/utterance/embedder.h"
#include "output/embedding_rows.h"
#include "output/npy.h"
#include "record/record.h"

typedef struct {
    const cli_call *call;
    const char *format; /* NULL for a matrix */
    lt_model *model;
    lt_runner *runner;
    size_t size;
    lt_writer *writer;
    lt_journal *journal;
    lt_npy *matrix;
    size_t n_skipped;
} job;

static void clear_job(job *j)
{
    g_clear_pointer(&j->matrix, lt_npy_free);
    g_clear_pointer(&j->journal, lt_journal_free);
    g_clear_pointer(&j->writer, lt_writer_free);
    g_clear_pointer(&j->runner, lt_runner_free);
    g_clear_pointer(&j->model, lt_model_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, clear_job)

/* Late, since a file that is resumed has its header already. */
static bool open_writer(job *j, GError **error)
{
    if (j->writer)
        return true;
    j->writer = cli_open_writer_at((lt_write_options){j->call->output, j->format}, error);
    if (j->writer)
        lt_embedding_write_header(j->writer, j->size, j->call->n_arguments > 1);
    return j->writer != NULL;
}

static bool embed_chunk(void *data, lt_record *const *records, size_t count, GError **error)
{
    job *j = data;
    if (j->format && !open_writer(j, error))
        return false;
    g_autofree float *embeddings = g_new(float, count * j->size);
    g_autofree const char **skipped = g_new(const char *, count);
    lt_embed_records(j->runner, j->size, records, count, embeddings, skipped);
    cli_progress_clear();
    for (size_t i = 0; i < count; i++) {
        j->n_skipped += skipped[i] != NULL;
        lt_embedding_row row = {
            .record = records[i], .values = embeddings + i * j->size, .size = j->size, .skipped = skipped[i]};
        if (j->matrix ? !lt_npy_put(j->matrix, row.values, error)
                      : !lt_embedding_write(j->writer, &row, j->call->n_arguments > 1, error))
            return false;
    }
    if (j->writer && !lt_writer_flush(j->writer, error))
        return false;
    if (j->journal)
        lt_journal_add(j->journal, records, count, NULL);
    return true;
}

/* A terminal too gets JSON Lines, since hundreds of numbers make no table. */
static bool choose_format(job *j, GError **error)
{
    const cli_call *call = j->call;
    if (!call->format && call->output && g_str_has_suffix(call->output, ".npy"))
        return true;
    const char *format = lt_write_format(&(lt_write_options){call->output, call->format}, error);
    j->format = g_strcmp0(format, "table") == 0 ? "jsonl" : format;
    return format != NULL;
}

static bool open_output(job *j, cli_resume_setup resume, GError **error)
{
    if (!j->format)
        return (j->matrix = lt_npy_open(j->call->output, j->size, error));
    g_autoptr(GString) models = g_string_new(NULL);
    if (j->call->output)
        cli_describe_model(models, j->model->folder ? j->model->folder->config : NULL, j->model);
    resume.models = models->str;
    return cli_resume_open(j->call, &resume, &j->journal, error);
}

bool cli_embed(cli_call *call, GError **error)
{
    bool resume = false;
    char **texts = NULL;
    const lt_option entries[] = {
        CLI_TEXT_OPTION(&texts),
        {"format", .help = "The result's form (default: jsonl)", LT_OPTION_CHOICES("jsonl", "csv")},
        CLI_RESUME_OPTION(&resume),
        {0},
    };
    if (!cli_parse(call, CLI_MODEL | CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_THREADS, entries,
                   "--output FILE.npy writes a float32 matrix with a row for each text.", error) ||
        !cli_check_input(call, texts, error))
        return false;
    g_auto(job) j = {call};
    if (!choose_format(&j, error))
        return false;
    cli_resume_setup setup = {resume, j.format};
    if (!cli_resume_check(call, &setup, error) ||
        !(j.model = lt_model_open(call->model, call->precision, call->observer, error)))
        return false;
    j.size = j.model->network->encoder.shape.hidden;
    j.runner = lt_runner_new(j.model, call->pool);
    if (!open_output(&j, setup, error))
        return false;
    cli_chunk_job chunks = {.task = "embedding", .handle = embed_chunk, .data = &j, .journal = j.journal};
    if (!cli_run_chunks(call, texts, &chunks, error))
        return false;
    if (!j.matrix)
        return !j.journal || lt_journal_commit(j.journal, resume, error);
    if (j.n_skipped > 0)
        lt_observer_warn(call->observer, "%zu rows have no text of the writer's, and are NaN", j.n_skipped);
    return lt_npy_commit(j.matrix, error);
}
