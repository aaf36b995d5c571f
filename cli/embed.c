#include "cli/chunks.h"
#include "cli/commands.h"
#include "report/npy.h"
#include "utterance/analyzer.h"
#include "utterance/embedder.h"

typedef struct {
    lt_runner *runner;
    size_t size;
    lt_writer *writer; /* or */
    lt_npy *matrix;
    size_t n_skipped;
} job;

static bool write_row(const job *j, const lt_record *record, const float *embedding, const char *skipped,
                      GError **error)
{
    g_autoptr(lt_json) row = json_object_new_object();
    lt_row_add_record(row, record);
    lt_json_set(row, "embedding", skipped ? NULL : lt_json_new_floats(embedding, j->size, 6));
    if (skipped)
        lt_json_set_string(row, "skipped", skipped);
    return lt_writer_put(j->writer, row, error);
}

static bool embed_chunk(void *data, lt_record *const *records, size_t count, GError **error)
{
    job *j = data;
    g_autofree float *embeddings = g_new(float, count * j->size);
    g_autofree const char **skipped = g_new(const char *, count);
    lt_embed_records(j->runner, j->size, records, count, embeddings, skipped);
    cli_progress_clear();
    for (size_t i = 0; i < count; i++) {
        j->n_skipped += skipped[i] != NULL;
        if (j->matrix)
            lt_npy_put(j->matrix, embeddings + i * j->size);
        else if (!write_row(j, records[i], embeddings + i * j->size, skipped[i], error))
            return false;
    }
    return j->matrix || lt_writer_flush(j->writer, error);
}

static bool run(cli_call *call, GError **error)
{
    g_auto(GStrv) texts = NULL;
    const GOptionEntry entries[] = {CLI_TEXT_OPTION(&texts), {0}};
    lt_precision precision;
    if (!cli_parse(
            call, CLI_MODEL | CLI_INPUT | CLI_OUTPUT | CLI_THREADS, entries,
            "The result is JSON Lines or, with --output FILE.npy, a float32 matrix with a row for each text.",
            error) ||
        !cli_check_input(call, texts, error) || !lt_precision_parse(call->precision, &precision, error))
        return false;
    g_autoptr(lt_model) model = lt_model_open(call->model, precision, call->observer, error);
    if (!model)
        return false;
    size_t size = model->network->encoder.shape.hidden;
    bool as_matrix = call->output && g_str_has_suffix(call->output, ".npy");
    g_autoptr(lt_npy) matrix = as_matrix ? lt_npy_open(call->output, size, error) : NULL;
    g_autoptr(lt_writer) writer =
        as_matrix ? NULL : lt_writer_open(&(lt_write_options){call->output, "jsonl"}, error);
    g_autoptr(lt_runner) runner = lt_runner_new(model, call->pool);
    job j = {runner, size, writer, matrix};
    if ((!matrix && !writer) || !cli_read_chunks(call, texts, "embedding", embed_chunk, &j, error))
        return false;
    if (matrix && j.n_skipped > 0)
        lt_observer_warn(call->observer, "%zu rows have no text of the writer's, and are NaN", j.n_skipped);
    return !matrix || lt_npy_commit(matrix, error);
}

const cli_command cli_embed = {"embed", "FILE...", "A sentence embedding for each text", run};
