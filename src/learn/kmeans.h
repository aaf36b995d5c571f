/* k-means. The model is its matrix of centres: store it with lt_matrix_save. */
#pragma once

#include "base/pool.h"
#include "learn/matrix.h"

/* Dense centres: the best of a few k-means++ starts. Fails with fewer rows than clusters. */
lt_matrix *lt_kmeans_fit(const lt_matrix *points, size_t n_clusters, uint64_t seed, lt_pool *pool,
                         GError **error);
/* Owned: the nearest centre of each point. */
size_t *lt_kmeans_assign(const lt_matrix *centres, const lt_matrix *points, lt_pool *pool);
