#include "cli/chunks.h"
#include "cli/commands.h"
#include "report/cells.h"
#include "report/npy.h"
#include "utterance/analyzer.h"
#include "utterance/embedder.h"

enum { DECIMALS = 6 };

typedef struct {
    lt_runner *runner;
    size_t size;
    lt_writer *writer; /* or */
    lt_npy *matrix;
    size_t n_skipped;
    bool several_files;
} job;

static void add_cells(lt_json *row, const float *embedding, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        char name[LT_NUMBER_SIZE];
        g_snprintf(name, sizeof name, "e%zu", i);
        lt_json_set_number(row, name, embedding ? embedding[i] : NAN, DECIMALS);
    }
}

/* What says whose text it is, then e0, e1 and so on. */
static GArray *csv_columns(size_t size, bool several_files)
{
    g_autoptr(lt_json) row = json_object_new_object();
    const char *names[] = {"file", "id", "person", "conversation", "speaker", "text", "skipped"};
    for (size_t i = several_files ? 0 : 1; i < G_N_ELEMENTS(names); i++)
        lt_json_set(row, names[i], NULL);
    add_cells(row, NULL, size);
    return lt_columns_of_row(row);
}

static bool write_row(const job *j, const lt_record *record, const float *embedding, const char *skipped,
                      GError **error)
{
    g_autoptr(lt_json) row = json_object_new_object();
    lt_row_add_record(row, record);
    if (j->several_files)
        lt_json_set_string(row, "file", record->file);
    if (g_str_equal(lt_writer_format(j->writer), "csv"))
        add_cells(row, embedding, j->size);
    else
        lt_json_set(row, "embedding", skipped ? NULL : lt_json_new_floats(embedding, j->size, DECIMALS));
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

/* NULL for a matrix. A terminal too gets JSON Lines, since hundreds of numbers make no table. */
static const char *format_of(const cli_call *call)
{
    const char *path = call->output ? call->output : "";
    if (call->format)
        return call->format;
    return g_str_has_suffix(path, ".npy") ? NULL : g_str_has_suffix(path, ".csv") ? "csv" : "jsonl";
}

static bool run(cli_call *call, GError **error)
{
    char **texts = NULL;
    const cli_option entries[] = {
        CLI_TEXT_OPTION(&texts),
        {"format", .help = "The result's form (default: jsonl)", CLI_CHOICES("jsonl", "csv")},
        {0},
    };
    if (!cli_parse(call, CLI_MODEL | CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_THREADS, entries,
                   "--output FILE.npy writes a float32 matrix with a row for each text.", error) ||
        !cli_check_input(call, texts, error))
        return false;
    const char *format = format_of(call);
    g_autoptr(lt_model) model = lt_model_open(call->model, call->precision, call->observer, error);
    if (!model)
        return false;
    size_t size = model->network->encoder.shape.hidden;
    g_autoptr(GArray) columns = csv_columns(size, call->n_arguments > 1);
    g_autoptr(lt_npy) matrix = format ? NULL : lt_npy_open(call->output, size, error);
    g_autoptr(lt_writer) writer =
        format ? cli_open_writer_at(
                     (lt_write_options){call->output, format, NULL, (lt_column *)columns->data}, error)
               : NULL;
    g_autoptr(lt_runner) runner = lt_runner_new(model, call->pool);
    job j = {runner, size, writer, matrix, .several_files = call->n_arguments > 1};
    if ((!matrix && !writer) || !cli_read_chunks(call, texts, "embedding", embed_chunk, &j, error))
        return false;
    if (matrix && j.n_skipped > 0)
        lt_observer_warn(call->observer, "%zu rows have no text of the writer's, and are NaN", j.n_skipped);
    return !matrix || lt_npy_commit(matrix, error);
}

const cli_command cli_embed = {"embed", "FILE...", "Compute a sentence embedding for each text", run};
