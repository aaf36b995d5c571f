/* In each round one task reads the next chunk of records, while the others sift the chunk before it. */
#include "corpus/gather.h"

enum {
    SLICES_PER_THREAD = 8,
    RECORDS_PER_SLICE = 64,
    BYTES_PER_SLICE = 128 << 10,
    SPOOL_MEMORY_BYTES = 4 << 20
};

typedef struct {
    lt_record *record;
    size_t file_index;
} entry;

typedef struct {
    const lt_curate_options *options;
    lt_sieve *sieve;
    lt_inputs inputs;
    GArray *chunk, *next_chunk; /* of entry */
    lt_sifted *slices;
    size_t n_slices;
    /* The reading task may be on any thread, so what it has to tell waits here. */
    GError *fault;
    GPtrArray *warnings;
    bool *column_found;
} gatherer;

static void keep_warning(void *data, const char *message)
{
    g_ptr_array_add(((gatherer *)data)->warnings, g_strdup(message));
}

/* Frees the records that were sifted last, too: between rounds, the other threads would wait for it. */
static void read_chunk(gatherer *g)
{
    g_array_set_size(g->next_chunk, 0);
    for (size_t size = 0;
         g->next_chunk->len < g->n_slices * RECORDS_PER_SLICE && size < g->n_slices * BYTES_PER_SLICE;) {
        lt_record *record = lt_inputs_next(&g->inputs, &g->fault);
        if (!record)
            return;
        size += strlen(record->text);
        for (size_t i = 0; g->options->columns && g->options->columns[i]; i++)
            g->column_found[i] |= json_object_object_get_ex(record->fields, g->options->columns[i], NULL);
        g_array_append_vals(g->next_chunk, &(entry){record, g->inputs.index}, 1);
    }
}

static void run_task(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    gatherer *g = data;
    if (task == 0) {
        read_chunk(g);
        return;
    }
    for (size_t i = (task - 1) * g->chunk->len / g->n_slices; i < task * g->chunk->len / g->n_slices; i++) {
        const entry *next = &g_array_index(g->chunk, entry, i);
        lt_sieve_sift(g->sieve, next->record, next->file_index, &g->slices[task - 1]);
    }
}

static bool collect_slices(gatherer *g, lt_gathered *out, GError **error)
{
    g_autofree char *name = g_strdup_printf("%zu", lt_spool_n_groups(out->blocks));
    size_t group = lt_spool_group(out->blocks, name);
    for (lt_sifted *slice = g->slices; slice < g->slices + g->n_slices; slice++) {
        if (slice->posts->len > 0 && !out->posts)
            out->posts = lt_key_table_new(false);
        for (size_t i = 0; i < slice->posts->len; i++)
            lt_key_table_add(out->posts, g_array_index(slice->posts, uint64_t, i));
        for (lt_step step = 0; step < LT_N_STEPS; step++)
            out->counts.removed[step] += slice->removed[step];
        if (!lt_spool_add(out->blocks, group, slice->block->str, slice->block->len, error))
            return false;
        *slice = (lt_sifted){g_string_truncate(slice->block, 0), g_array_set_size(slice->posts, 0)};
    }
    out->counts.n_texts += g->chunk->len;
    return true;
}

static bool run_rounds(gatherer *g, lt_gathered *out, GError **error)
{
    do {
        lt_pool_for(g->options->pool, 1 + g->n_slices, run_task, g);
        for (size_t i = 0; i < g->warnings->len; i++)
            lt_observer_warn(g->options->observer, "%s", (char *)g->warnings->pdata[i]);
        g_ptr_array_set_size(g->warnings, 0);
        if (g->fault) {
            g_propagate_error(error, g->fault);
            return false;
        }
        if (!collect_slices(g, out, error))
            return false;
        lt_inputs_show_progress(&g->inputs, g->options->observer, "reading");
        GArray *done = g->chunk;
        g->chunk = g->next_chunk;
        g->next_chunk = done;
    } while (g->chunk->len > 0);
    return true;
}

static bool check_columns(const gatherer *g, GError **error)
{
    for (size_t i = 0; g->options->columns && g->options->columns[i]; i++)
        if (!g->column_found[i])
            return lt_fail(error, LT_ERROR_INPUT, "no input has a column `%s`; check --column",
                           g->options->columns[i]);
    return true;
}

static void clear_entry(void *data)
{
    lt_record_free(((entry *)data)->record);
}

static GArray *new_chunk(void)
{
    GArray *chunk = g_array_new(FALSE, FALSE, sizeof(entry));
    g_array_set_clear_func(chunk, clear_entry);
    return chunk;
}

bool lt_corpus_gather(const lt_curate_options *options, lt_gathered *gathered, GError **error)
{
    g_autoptr(lt_sieve) sieve = lt_sieve_new(options);
    g_autoptr(GArray) first = new_chunk(), second = new_chunk();
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autofree bool *column_found =
        g_new0(bool, options->columns ? g_strv_length((char **)options->columns) : 0);
    size_t n_slices = SLICES_PER_THREAD * lt_pool_size(options->pool);
    g_autofree lt_sifted *slices = g_new(lt_sifted, n_slices);
    for (size_t i = 0; i < n_slices; i++)
        slices[i] = (lt_sifted){g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    gatherer g = {
        options,  sieve,       {options->paths, options->read}, first, second, slices, n_slices, NULL,
        warnings, column_found};
    lt_observer patient = {.warning = keep_warning, .data = &g};
    g.inputs.options.observer = &patient;
    g.inputs.options.keep_fields = true;
    g.inputs.options.only_fields = lt_sieve_fields(sieve);
    gathered->blocks = lt_spool_new(SPOOL_MEMORY_BYTES);

    bool done = run_rounds(&g, gathered, error) && check_columns(&g, error);
    lt_inputs_clear(&g.inputs);
    for (size_t i = 0; i < n_slices; i++) {
        g_string_free(slices[i].block, TRUE);
        g_array_unref(slices[i].posts);
    }
    return done;
}

void lt_gathered_clear(lt_gathered *gathered)
{
    g_clear_pointer(&gathered->blocks, lt_spool_free);
    g_clear_pointer(&gathered->posts, lt_key_table_free);
}
