/* A k-d tree whose leaves hold one vector of points. A whole leaf walks the tree together, so that the walk
 * is paid once for sixteen points and each interaction is a few vector instructions. Points move little in a
 * step: the boxes are refitted every time, but the points are sorted into leaves only now and then. */
#include "learn/repulsion.h"

#include "base/memory.h"
#include "kernels/lanes.h"
#include "learn/order.h"

#include <math.h>
#include <stdbool.h>

enum { STEPS_PER_SORT = 10, LEAVES_PER_TASK = 16 };
/* A box counts as one mass when its longer side is under this share of its distance from the leaf. */
static const float opening_angle = 0.5F;

/* Nodes lie in depth-first order: the left child is next, and `after` skips the subtree. */
typedef struct {
    lt_point centre, low, high;
    float near_square; /* nearer than this, the box must be opened */
    uint32_t start, count, after;
} node;

struct lt_repulsion {
    size_t n_points, n_leaves, n_steps;
    uint32_t *order;  /* the points, leaf after leaf */
    lt_point *sorted; /* their places, in that order */
    node *nodes;
    uint32_t *leaves;
    double *leaf_sums;
    lt_point *forces;
};

static size_t lay_out(lt_repulsion *tree, size_t index, size_t start, size_t count)
{
    size_t after = index + 1, n_left = lt_round_up(lt_divide_up(count, 2), LT_LANES);
    if (count > LT_LANES)
        after = lay_out(tree, lay_out(tree, index + 1, start, n_left), start + n_left, count - n_left);
    else
        tree->leaves[start / LT_LANES] = index;
    tree->nodes[index] = (node){.start = start, .count = count, .after = after};
    return after;
}

lt_repulsion *lt_repulsion_new(size_t n_points)
{
    size_t n_leaves = lt_divide_up(n_points, LT_LANES);
    lt_repulsion *tree = g_new(lt_repulsion, 1);
    *tree = (lt_repulsion){n_points, n_leaves};
    tree->order = g_new(uint32_t, n_points);
    tree->sorted = g_new(lt_point, n_points);
    tree->nodes = g_new(node, 2 * n_leaves);
    tree->leaves = g_new(uint32_t, n_leaves);
    tree->leaf_sums = g_new(double, n_leaves);
    for (size_t i = 0; i < n_points; i++)
        tree->order[i] = i;
    lay_out(tree, 0, 0, n_points);
    return tree;
}

void lt_repulsion_free(lt_repulsion *repulsion)
{
    g_free(repulsion->order);
    g_free(repulsion->sorted);
    g_free(repulsion->nodes);
    g_free(repulsion->leaves);
    g_free(repulsion->leaf_sums);
    g_free(repulsion);
}

static inline void absorb(node *box, lt_point low, lt_point high, lt_point centre, float count)
{
    box->low = (lt_point){MIN(box->low.x, low.x), MIN(box->low.y, low.y)};
    box->high = (lt_point){MAX(box->high.x, high.x), MAX(box->high.y, high.y)};
    box->centre.x += centre.x * (count / box->count);
    box->centre.y += centre.y * (count / box->count);
}

static node emptied(node box)
{
    return (node){.low = {INFINITY, INFINITY},
                  .high = {-INFINITY, -INFINITY},
                  .start = box.start,
                  .count = box.count,
                  .after = box.after};
}

static node box_of_points(const lt_repulsion *tree, node box, const lt_point *points)
{
    box = emptied(box);
    for (size_t i = box.start; i < box.start + box.count; i++)
        absorb(&box, points[tree->order[i]], points[tree->order[i]], points[tree->order[i]], 1);
    return box;
}

static void sort_along_longer_side(lt_repulsion *tree, node box, const lt_point *points)
{
    box = box_of_points(tree, box, points);
    bool by_x = box.high.x - box.low.x > box.high.y - box.low.y;
    uint32_t *members = tree->order + box.start;
    g_autofree float *keys = g_new(float, box.count);
    for (size_t i = 0; i < box.count; i++)
        keys[i] = by_x ? points[members[i]].x : points[members[i]].y;
    g_autofree uint32_t *order = lt_order(keys, box.count);
    for (size_t i = 0; i < box.count; i++)
        order[i] = members[order[i]];
    memcpy(members, order, box.count * sizeof *order);
}

static void refit(lt_repulsion *tree, const lt_point *points)
{
    for (size_t i = 0; i < tree->n_points; i++)
        tree->sorted[i] = points[tree->order[i]];
    for (size_t index = tree->nodes[0].after; index-- > 0;) {
        node box = tree->nodes[index];
        if (box.count > LT_LANES) {
            const node *left = &tree->nodes[index + 1], *right = &tree->nodes[left->after];
            box = emptied(box);
            absorb(&box, left->low, left->high, left->centre, left->count);
            absorb(&box, right->low, right->high, right->centre, right->count);
        } else {
            box = box_of_points(tree, box, points);
        }
        float near = MAX(box.high.x - box.low.x, box.high.y - box.low.y) / opening_angle;
        box.near_square = near * near;
        tree->nodes[index] = box;
    }
}

typedef struct {
    lt_lanes x, y, force_x, force_y, sum;
} leaf_lanes;

LT_INLINE void push(leaf_lanes *leaf, lt_point from, float mass)
{
    lt_lanes dx = leaf->x - from.x, dy = leaf->y - from.y, q = 1 / (1 + dx * dx + dy * dy);
    lt_lanes share = mass * q, strength = share * q;
    leaf->sum += share;
    leaf->force_x += strength * dx;
    leaf->force_y += strength * dy;
}

LT_VECTORISED_WIDE static void push_leaf(lt_repulsion *tree, size_t number)
{
    const node *own = &tree->nodes[tree->leaves[number]];
    leaf_lanes leaf = {0};
    for (size_t lane = 0; lane < own->count; lane++) {
        leaf.x[lane] = tree->sorted[own->start + lane].x;
        leaf.y[lane] = tree->sorted[own->start + lane].y;
    }
    leaf_lanes lanes = leaf; /* indexing a vector keeps it in memory, so the loop has a copy */
    for (size_t index = 0; index < tree->nodes[0].after;) {
        const node *box = &tree->nodes[index];
        float x = MAX(box->centre.x, own->low.x), y = MAX(box->centre.y, own->low.y);
        float dx = box->centre.x - MIN(x, own->high.x), dy = box->centre.y - MIN(y, own->high.y);
        if (dx * dx + dy * dy >= box->near_square) {
            push(&lanes, box->centre, box->count);
            index = box->after;
            continue;
        }
        if (box->count <= LT_LANES)
            for (size_t i = box->start; i < box->start + box->count; i++)
                push(&lanes, tree->sorted[i], 1);
        index++;
    }
    leaf = lanes;
    double sum = 0;
    for (size_t lane = 0; lane < own->count; lane++) {
        tree->forces[tree->order[own->start + lane]] = (lt_point){leaf.force_x[lane], leaf.force_y[lane]};
        sum += leaf.sum[lane] - 1; /* each point met itself */
    }
    tree->leaf_sums[number] = sum;
}

static void push_leaves(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    lt_repulsion *tree = data;
    for (size_t leaf = task * LEAVES_PER_TASK; leaf < MIN((task + 1) * LEAVES_PER_TASK, tree->n_leaves);
         leaf++)
        push_leaf(tree, leaf);
}

double lt_repulsion_measure(lt_repulsion *repulsion, const lt_point *points, lt_point *forces, lt_pool *pool)
{
    if (repulsion->n_steps++ % STEPS_PER_SORT == 0)
        for (size_t index = 0; index < repulsion->nodes[0].after; index++)
            if (repulsion->nodes[index].count > LT_LANES)
                sort_along_longer_side(repulsion, repulsion->nodes[index], points);
    refit(repulsion, points);
    repulsion->forces = forces;
    lt_pool_for(pool, lt_divide_up(repulsion->n_leaves, LEAVES_PER_TASK), push_leaves, repulsion);
    double sum = 0;
    for (size_t leaf = 0; leaf < repulsion->n_leaves; leaf++)
        sum += repulsion->leaf_sums[leaf];
    return sum;
}
