/* Principal components of dense rows. */
#pragma once

#include "base/pool.h"
#include "learn/matrix.h"

/* The centred points on their first MIN(n_components, n_columns) principal axes. Each axis points the way of
 * its largest element. */
lt_matrix *lt_pca(const lt_matrix *points, size_t n_components, lt_pool *pool, GError **error);
