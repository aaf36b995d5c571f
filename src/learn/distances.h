/* Squared Euclidean distances between two sets of rows, a block at a time, and the nearest among them. */
#pragma once

#include "base/pool.h"
#include "learn/matrix.h"

/* `squares` holds one query's distance to every reference row, and may be overwritten. */
typedef void (*lt_distance_visitor)(void *data, size_t query, float *squares);

/* Visits each query once, from any thread. A distance depends only on its two rows and on `references`. */
void lt_distances_visit(const lt_matrix *queries, const lt_matrix *references, lt_distance_visitor visit,
                        void *data, lt_pool *pool);

typedef struct {
    float square;
    uint32_t index;
} lt_neighbour;

/* The `k` smallest of `count` values, smallest first; the earlier wins a tie. */
void lt_select_nearest(const float *squares, size_t count, size_t k, lt_neighbour *nearest);
/* Owned: [n_queries, k]. */
lt_neighbour *lt_nearest(const lt_matrix *queries, const lt_matrix *references, size_t k, lt_pool *pool);
