/* The rows that one tree learns from, arranged so that each node's lie together. With sparse features, no
 * step here costs more than the entries that it looks at, however many rows the node has. */
#pragma once

#include "base/random.h"
#include "learn/bins.h"
#include "learn/learner.h"

enum { LT_BIN_RUN = 16 };

typedef struct {
    uint32_t row, slot;
    float amount, weight;
} lt_sample;

typedef struct {
    size_t start, size;
} lt_sample_range;

typedef struct {
    size_t count;
    lt_sample *items, *spare;
    uint32_t *places; /* of each row among the items; kept up for sparse features only */
    uint8_t *bins;    /* with room for LT_BIN_RUN more than there are rows */
} lt_samples;

/* A bootstrap sample, or without `random` every row. */
lt_samples lt_samples_draw(const lt_examples *examples, lt_random *random);
void lt_samples_clear(lt_samples *samples);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_samples, lt_samples_clear)

/* Counts the range's entries in a column. Puts their bins in `bins`, and if it is sparse their samples in
 * `spare`. */
size_t lt_samples_gather(lt_samples *samples, lt_sample_range range, const lt_binned_column *column);
/* Puts one side of a split first, and gives its size: the left side, or in a sparse column that of the zeros.
 */
size_t lt_samples_partition(lt_samples *samples, lt_sample_range range, const lt_binned_column *column,
                            unsigned last_left_bin);
/* Whether the range has more than one label. It may be reordered. */
bool lt_samples_differ(lt_samples *samples, lt_sample_range range, const lt_examples *examples);
