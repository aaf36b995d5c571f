/* Threads take turns at the reader, and each works on the slice that it read. Handing records from a reading
 * thread to the others would cost as much, in cache misses and in the allocator, as the work on them. */
#include "datasets/corpus/rounds.h"

enum { SLICES_PER_THREAD = 16, RECORDS_PER_SLICE = 128, BYTES_PER_SLICE = 64 << 10, SPIN_US = 200 };

typedef struct {
    lt_record *record; /* NULL for the next of the slice's flat rows */
    size_t file_index;
} entry;

typedef struct {
    const lt_rounds *rounds;
    /* Two rounds have places, so that the caller's thread collects one while the others begin the next. */
    size_t n_per_round, first, first_waiting, n_waiting;
    GError *refusal; /* of `collect` */
    GMutex turn;     /* guards the rest */
    lt_inputs *inputs;
    lt_flat_scanner *scanner;
    size_t n_read; /* slices of this round */
    bool ended;
    /* The reader may be on any thread, so what it has to tell waits here. */
    GError *fault;
    GPtrArray *warnings;
} relay;

size_t lt_rounds_n_slices(const lt_pool *pool)
{
    return 2 * SLICES_PER_THREAD * lt_pool_size(pool);
}

static void keep_warning(void *data, const char *message)
{
    g_ptr_array_add(((relay *)data)->warnings, g_strdup(message));
}

static size_t read_slice(relay *r, entry *entries, GString *flat_rows)
{
    size_t count = 0;
    for (size_t size = 0;
         !r->ended && count < RECORDS_PER_SLICE && size + flat_rows->len < BYTES_PER_SLICE;) {
        if (r->scanner && r->inputs->reader && lt_flat_scan(r->scanner, r->inputs->reader, flat_rows)) {
            entries[count++] = (entry){0};
            continue;
        }
        lt_record *record = lt_inputs_next(r->inputs, &r->fault);
        r->ended = !record;
        if (record) {
            size += strlen(record->text);
            entries[count++] = (entry){record, r->inputs->index};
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

static void collect_waiting(relay *r)
{
    for (; r->n_waiting > 0 && !r->refusal; r->n_waiting--)
        r->rounds->collect(r->rounds->data, r->first_waiting++, &r->refusal);
}

static void run_slice(void *data, G_GNUC_UNUSED size_t task, size_t worker)
{
    relay *r = data;
    if (worker == 0)
        collect_waiting(r);
    entry entries[RECORDS_PER_SLICE];
    g_autoptr(GString) flat_rows = g_string_sized_new(r->scanner ? BYTES_PER_SLICE - 1 : 0);
    take_turn(r);
    size_t slice = r->first + r->n_read++, count = read_slice(r, entries, flat_rows);
    g_mutex_unlock(&r->turn);
    const char *packed = flat_rows->str;
    lt_flat_row row = {0};
    for (size_t i = 0; i < count; i++) {
        g_autoptr(lt_record) record = entries[i].record;
        if (record) {
            r->rounds->work(r->rounds->data, slice, record, entries[i].file_index);
        } else {
            packed = lt_flat_unpack(packed, &row);
            r->rounds->work_on_flat(r->rounds->data, slice, &row);
        }
    }
}

static void run_round(relay *r, lt_pool *pool, const lt_observer *observer)
{
    r->n_read = 0;
    lt_pool_for(pool, r->n_per_round, run_slice, r);
    collect_waiting(r);
    for (size_t i = 0; i < r->warnings->len; i++)
        lt_observer_warn(observer, "%s", (char *)r->warnings->pdata[i]);
    g_ptr_array_set_size(r->warnings, 0);
    r->first_waiting = r->first;
    r->n_waiting = r->n_read;
    r->first = r->n_per_round - r->first;
    lt_inputs_show_progress(r->inputs, observer, r->rounds->task);
}

bool lt_rounds_run(const lt_rounds *rounds, lt_inputs *inputs, lt_pool *pool, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(lt_flat_scanner) scanner =
        rounds->work_on_flat ? lt_flat_scanner_new(&inputs->options, rounds->wanted, rounds->added) : NULL;
    relay r = {.rounds = rounds,
               .scanner = scanner,
               .n_per_round = lt_rounds_n_slices(pool) / 2,
               .inputs = inputs,
               .warnings = warnings};
    g_mutex_init(&r.turn);
    const lt_observer *observer = inputs->options.observer;
    lt_observer patient = {.warning = keep_warning, .data = &r};
    inputs->options.observer = &patient;
    lt_inputs_check(inputs, &r.refusal);
    while (!r.refusal && !r.ended)
        run_round(&r, pool, observer);
    collect_waiting(&r);
    lt_inputs_clear(inputs);
    inputs->options.observer = observer;
    g_mutex_clear(&r.turn);
    g_autoptr(GError) refusal = r.refusal, fault = r.fault;
    if (refusal || fault)
        g_propagate_error(error, g_error_copy(refusal ? refusal : fault));
    return !refusal && !fault;
}
