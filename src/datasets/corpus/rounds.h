/* Puts every thread to work on the records of several files, with results that come in the records' order. */
#pragma once

#include "base/pool.h"
#include "base/spool.h"
#include "datasets/corpus/rows.h"

typedef struct {
    char *const *paths; /* ends with NULL */
    lt_read_options options;
    lt_pool *pool;
} lt_inputs;

/* Fails on the first file that cannot be read, before any work is spent on the others. */
bool lt_inputs_check(const lt_inputs *inputs, GError **error);

/* An entry is what `work` has appended for one row. It is aligned for any struct, and followed by a NUL. */
typedef bool (*lt_entry_visitor)(void *data, const void *entry, GError **error);

typedef struct {
    const char *task; /* for progress */
    /* On any thread. A row for which it appends nothing to `out` has no entry. */
    void (*work)(void *data, const lt_corpus_row *row, GString *out);
    /* Optional, on the caller's thread: `foresee` is shown each entry a little before `collect` gets it. */
    void (*foresee)(void *data, const void *entry);
    lt_entry_visitor collect;
    void *data;
    lt_spool *spool; /* optional: keeps the entries for lt_rounds_replay */
    /* With `added`, rows may be flat. Both are as in lt_flat_scanner_new. */
    const char *wanted, *const *added;
} lt_rounds;

/* The records before a fault in the input are still worked on and collected. */
bool lt_rounds_run(const lt_rounds *rounds, const lt_inputs *inputs, GError **error);
bool lt_rounds_replay(const lt_spool *spool, const char *task, const lt_observer *observer,
                      lt_entry_visitor visit, void *data, GError **error);
