/* Records come in rounds, and a round is cut into slices. Threads take turns at the reader, and each works on
 * the slice that it read. Handing records from a reading thread to the others would cost as much, in cache
 * misses and in the allocator, as the work on them. */
#include "datasets/corpus/rounds.h"

#include "base/memory.h"
#include "datasets/corpus/flat_rows.h"

#include <math.h>
#include <unistd.h>

enum { SLICES_PER_THREAD = 16, RECORDS_PER_SLICE = 128, BYTES_PER_SLICE = 64 << 10, SPIN_US = 200 };

typedef struct {
    lt_record *record; /* NULL for the next of the slice's flat rows */
    size_t file_index;
} pending;

typedef struct {
    const lt_rounds *rounds;
    /* Each slice's entries. Two rounds have places, so that the caller's thread collects one while the others
     * begin the next. */
    GString **entries;
    size_t n_per_round, first, first_waiting, n_waiting;
    GError *refusal; /* of `collect` */
    GMutex turn;     /* guards the rest */
    lt_inputs inputs;
    size_t file_index, n_read; /* the latter counts the slices of this round */
    lt_reader *reader;
    lt_flat_scanner *scanner;
    /* The reader may be on any thread, so what it has to tell waits here. */
    GError *fault;
    GPtrArray *warnings;
} relay;

bool lt_inputs_check(const lt_inputs *inputs, GError **error)
{
    for (char *const *path = inputs->paths; *path; path++)
        if (!g_str_equal(*path, "-") && access(*path, R_OK) != 0)
            return lt_fail_errno(error, *path);
    return true;
}

static void keep_warning(void *data, const char *message)
{
    g_ptr_array_add(((relay *)data)->warnings, g_strdup(message));
}

static bool has_ended(const relay *r)
{
    return r->fault || !r->inputs.paths[r->file_index];
}

static size_t read_slice(relay *r, pending *rows, GString *flat_rows)
{
    size_t count = 0, size = 0;
    while (!has_ended(r) && count < RECORDS_PER_SLICE && size + flat_rows->len < BYTES_PER_SLICE) {
        lt_record *record = NULL;
        if (!r->reader) {
            r->reader = lt_reader_open(r->inputs.paths[r->file_index], &r->inputs.options, &r->fault);
        } else if ((r->scanner && lt_flat_scan(r->scanner, r->reader, flat_rows)) ||
                   (record = lt_reader_next(r->reader, &r->fault))) {
            size += record ? strlen(record->text) : 0;
            rows[count++] = (pending){record, r->file_index};
        } else if (!r->fault) {
            g_clear_pointer(&r->reader, lt_reader_free);
            r->file_index++;
        }
    }
    return count;
}

/* A turn is over sooner than a sleeping thread wakes. */
static void take_turn(relay *r)
{
    for (gint64 deadline_us = g_get_monotonic_time() + SPIN_US; g_get_monotonic_time() < deadline_us;)
        if (g_mutex_trylock(&r->turn))
            return;
    g_mutex_lock(&r->turn);
}

/* Each entry follows its size, which counts that word and the padding too. */
static void add_entry(const lt_rounds *rounds, const lt_corpus_row *row, GString *entries)
{
    size_t start = entries->len;
    rounds->work(rounds->data, row, g_string_set_size(entries, start + sizeof(size_t)));
    size_t size = entries->len - start;
    size = size > sizeof size ? lt_round_up(size + 1, sizeof size) : 0;
    memcpy(entries->str + start, &size, sizeof size);
    g_string_set_size(entries, start + size);
}

#define FOR_EACH_ENTRY(entry, entries, size)                                 \
    for (const size_t *(entry) = (const size_t *)(entries) + 1;              \
         (size_t)((const char *)(entry) - (const char *)(entries)) < (size); \
         (entry) += (entry)[-1] / sizeof(size_t))

static bool collect_slice(const lt_rounds *rounds, const GString *entries, GError **error)
{
    FOR_EACH_ENTRY (entry, entries->str, rounds->foresee ? entries->len : 0)
        rounds->foresee(rounds->data, entry);
    FOR_EACH_ENTRY (entry, entries->str, rounds->collect ? entries->len : 0)
        if (!rounds->collect(rounds->data, entry, error))
            return false;
    if (!rounds->spool || entries->len == 0)
        return true;
    g_autofree char *name = g_strdup_printf("%zu", lt_spool_n_groups(rounds->spool));
    return lt_spool_add(rounds->spool, lt_spool_group(rounds->spool, name), entries->str, entries->len,
                        error);
}

static void collect_waiting(relay *r)
{
    for (; r->n_waiting > 0 && !r->refusal; r->n_waiting--)
        collect_slice(r->rounds, r->entries[r->first_waiting++], &r->refusal);
}

static void run_slice(void *data, G_GNUC_UNUSED size_t task, size_t worker)
{
    relay *r = data;
    if (worker == 0)
        collect_waiting(r);
    pending rows[RECORDS_PER_SLICE];
    g_autoptr(GString) flat_rows = g_string_sized_new(r->scanner ? BYTES_PER_SLICE - 1 : 0),
                       scratch = g_string_new(NULL);
    take_turn(r);
    GString *entries = g_string_truncate(r->entries[r->first + r->n_read++], 0);
    size_t count = read_slice(r, rows, flat_rows);
    g_mutex_unlock(&r->turn);
    const char *packed = flat_rows->str;
    lt_record flat = {0};
    for (size_t i = 0; i < count; i++) {
        g_autoptr(lt_record) record = rows[i].record;
        lt_corpus_row row = {
            .record = record ? record : &flat, .file_index = rows[i].file_index, .scratch = scratch};
        if (!record)
            packed = lt_flat_unpack(packed, &flat, &row);
        add_entry(r->rounds, &row, entries);
    }
}

static void run_round(relay *r, const lt_observer *observer)
{
    r->n_read = 0;
    lt_pool_for(r->inputs.pool, r->n_per_round, run_slice, r);
    collect_waiting(r);
    for (size_t i = 0; i < r->warnings->len; i++)
        lt_observer_warn(observer, "%s", (char *)r->warnings->pdata[i]);
    g_ptr_array_set_size(r->warnings, 0);
    r->first_waiting = r->first;
    r->n_waiting = r->n_read;
    r->first = r->n_per_round - r->first;
    double n_files_done = (double)r->file_index + (r->reader ? lt_reader_progress(r->reader) : 0);
    if (!isnan(n_files_done))
        lt_observer_progress(observer, r->rounds->task, n_files_done, g_strv_length((char **)r->inputs.paths),
                             NULL);
}

bool lt_rounds_run(const lt_rounds *rounds, const lt_inputs *inputs, GError **error)
{
    size_t n_per_round = SLICES_PER_THREAD * lt_pool_size(inputs->pool);
    g_autofree GString **entries = g_new(GString *, 2 * n_per_round);
    for (size_t i = 0; i < 2 * n_per_round; i++)
        entries[i] = g_string_new(NULL);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autofree lt_flat_scanner *scanner =
        lt_flat_scanner_new(&inputs->options, rounds->wanted, rounds->added);
    relay r = {.rounds = rounds,
               .entries = entries,
               .n_per_round = n_per_round,
               .inputs = *inputs,
               .scanner = scanner,
               .warnings = warnings};
    g_mutex_init(&r.turn);
    r.inputs.options.observer = &(lt_observer){.warning = keep_warning, .data = &r};
    lt_inputs_check(inputs, &r.refusal);
    while (!r.refusal && !has_ended(&r))
        run_round(&r, inputs->options.observer);
    collect_waiting(&r);
    for (size_t i = 0; i < 2 * n_per_round; i++)
        g_string_free(entries[i], TRUE);
    g_clear_pointer(&r.reader, lt_reader_free);
    g_mutex_clear(&r.turn);
    g_autoptr(GError) refusal = r.refusal, fault = r.fault;
    return lt_pass_on(error, refusal ? refusal : fault);
}

bool lt_rounds_replay(const lt_spool *spool, const char *task, const lt_observer *observer,
                      lt_entry_visitor visit, void *data, GError **error)
{
    for (size_t group = 0, n_groups = lt_spool_n_groups(spool), size; group < n_groups; group++) {
        g_autoptr(GPtrArray) slices = lt_spool_read(spool, group, error);
        if (!slices)
            return false;
        const void *entries = g_bytes_get_data(slices->pdata[0], &size);
        FOR_EACH_ENTRY (entry, entries, size)
            if (!visit(data, entry, error))
                return false;
        lt_observer_progress(observer, task, (double)group + 1, (double)n_groups, NULL);
    }
    return true;
}
