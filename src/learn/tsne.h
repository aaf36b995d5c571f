/* t-SNE in two dimensions. */
#pragma once

#include "base/observer.h"
#include "base/pool.h"
#include "learn/matrix.h"

enum { LT_TSNE_MAX_POINTS = 200000 };

/* Zeroed options are the defaults. */
typedef struct {
    double perplexity;   /* 30; lowered to a third of the number of points */
    size_t n_iterations; /* 750, of which the first third exaggerate */
    uint64_t seed;
    const lt_observer *observer;
} lt_tsne_options;

/* [n_rows, 2] from dense points. Reduce wide ones with lt_pca first. */
lt_matrix *lt_tsne(const lt_matrix *points, const lt_tsne_options *options, lt_pool *pool, GError **error);
