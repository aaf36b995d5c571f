/* Puts every thread to work on a stream of records, with results that come in the records' order. */
#pragma once

#include "base/pool.h"
#include "datasets/corpus/flat_rows.h"
#include "datasets/corpus/rows.h"

/* Records come in rounds, and a round is cut into slices, each a run of records. */
typedef struct {
    const char *task; /* for progress */
    /* On any thread, for each record of a slice in turn. What it finds waits in that slice's own place. */
    void (*work)(void *data, size_t slice, const lt_record *record, size_t file_index);
    /* Optional: in place of `work`, for the rows that are flat with these two, as in lt_flat_scanner_new. */
    void (*work_on_flat)(void *data, size_t slice, const lt_flat_row *row);
    const char *wanted, *const *added;
    /* On the caller's thread, for each slice in turn, when its round is over. Work on other slices may
     * go on meanwhile. */
    bool (*collect)(void *data, size_t slice, GError **error);
    void *data;
} lt_rounds;

size_t lt_rounds_n_slices(const lt_pool *pool);
/* The records before a fault in the input are still worked on and collected. */
bool lt_rounds_run(const lt_rounds *rounds, lt_inputs *inputs, lt_pool *pool, GError **error);
