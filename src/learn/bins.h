/* Features cut into at most 256 bins and stored by column, so that a tree finds a split without sorting. A
 * feature with few distinct values keeps them all apart, and zero always has a bin to itself. */
#pragma once

#include "base/pool.h"
#include "learn/matrix.h"

enum { LT_MAX_BINS = 256 };

typedef struct {
    float low, high;
} lt_bin_range;

typedef struct {
    size_t count;
    uint8_t *bins;        /* of each entry */
    const uint32_t *rows; /* of each entry; NULL when dense */
    lt_bin_range *ranges; /* the values in each bin */
    uint8_t zero_bin;     /* that of the rows without an entry */
    size_t n_bins;
} lt_binned_column;

typedef struct {
    lt_matrix *transposed;
    lt_binned_column *columns;
} lt_bins;

lt_bins *lt_bins_new(const lt_matrix *features, lt_pool *pool);
void lt_bins_free(lt_bins *bins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_bins, lt_bins_free)
