/* The push between all pairs of points in a t-SNE map, by the Barnes-Hut approximation. */
#pragma once

#include "base/pool.h"

typedef struct {
    float x, y;
} lt_point;

typedef struct lt_repulsion lt_repulsion;

lt_repulsion *lt_repulsion_new(size_t n_points);
void lt_repulsion_free(lt_repulsion *repulsion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_repulsion, lt_repulsion_free)

/* With q = 1 / (1 + |a - b|^2), sets each point's force to the sum of q^2 (a - b) over the other points, and
 * returns the sum of q over all ordered pairs. */
double lt_repulsion_measure(lt_repulsion *repulsion, const lt_point *points, lt_point *forces, lt_pool *pool);
