/* Both criteria are one formula. A row adds an amount to a slot: its weight to its class, or its weighted
 * value to the only slot. A split scores the sum over both sides of |slots|^2 / weight. Such a set of slots,
 * with the weight after them, is a "tally". */
#include "learn/tree.h"

#include "base/memory.h"
#include "base/random.h"
#include "learn/tree_samples.h"

#include <string.h>

/* A node that is yet to be grown. */
typedef struct {
    size_t node, depth;
    lt_sample_range range;
    size_t n_live;   /* the features after this many have no entry in the node */
    size_t n_listed; /* the number of samples from which the live features were last listed */
    bool tallied;    /* it is next, and `total` is already its own */
} branch;

/* A feature in a node: the samples that have an entry, and their bins. The others are in the zero bin. */
typedef struct {
    const lt_sample *samples;
    const uint8_t *bins;
    size_t count;
    bool has_zeros;
    unsigned zero_bin, lowest, highest;
} view;

typedef struct {
    double score;
    size_t feature;
    unsigned last_left_bin;
    float threshold;
} split;

typedef struct {
    const lt_fit_job *job;
    const lt_bins *bins;
    bool extra;
    lt_random random;
    size_t n_slots, n_candidates;
    double least_weight;
    size_t *features, *feature_places; /* in the order last drawn, and where each is in that */
    lt_samples samples;
    double *total, *left, *histogram; /* tallies; the histogram has one a bin, and is zero between uses */
    lt_tree tree;
} grower;

/* Pads the bins to whole runs, so that the loop vectorises. */
static void find_range(view *v, uint8_t *bins)
{
    uint8_t filler = v->has_zeros ? v->zero_bin : bins[0], lowest = filler, highest = filler;
    if (v->count < LT_BIN_RUN) {
        for (size_t i = 0; i < v->count; i++) {
            lowest = MIN(lowest, bins[i]);
            highest = MAX(highest, bins[i]);
        }
    } else {
        memset(bins + v->count, filler, LT_BIN_RUN);
        for (size_t i = 0; i < lt_divide_up(v->count, LT_BIN_RUN) * LT_BIN_RUN; i++) {
            lowest = MIN(lowest, bins[i]);
            highest = MAX(highest, bins[i]);
        }
    }
    v->lowest = lowest;
    v->highest = highest;
}

static view view_entries(grower *g, const branch *at, size_t feature, size_t count)
{
    const lt_binned_column *column = &g->bins->columns[feature];
    view v = {.samples = column->rows ? g->samples.spare : g->samples.items + at->range.start,
              .bins = g->samples.bins,
              .count = count,
              .has_zeros = count < at->range.size,
              .zero_bin = column->zero_bin};
    find_range(&v, g->samples.bins);
    return v;
}

static inline void add_sample(double *tally, size_t n_slots, const lt_sample *s)
{
    tally[s->slot] += s->amount;
    tally[n_slots] += s->weight;
}

static inline void remove_samples(double *tally, size_t n_slots, const lt_sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        tally[samples[i].slot] -= samples[i].amount;
        tally[n_slots] -= samples[i].weight;
    }
}

/* Moves a tally of the histogram over to the left side. */
static inline void move_left(grower *g, unsigned bin)
{
    double *tally = g->histogram + bin * (g->n_slots + 1);
    for (size_t slot = 0; slot <= g->n_slots; slot++) {
        g->left[slot] += tally[slot];
        tally[slot] = 0;
    }
}

static inline double score_split(const grower *g)
{
    double left_weight = g->left[g->n_slots], right_weight = g->total[g->n_slots] - left_weight;
    if (left_weight < g->least_weight || right_weight < g->least_weight)
        return -INFINITY;
    double left = 0, right = 0;
    for (size_t slot = 0; slot < g->n_slots; slot++) {
        double rest = g->total[slot] - g->left[slot];
        left += g->left[slot] * g->left[slot];
        right += rest * rest;
    }
    return (left * right_weight + right * left_weight) / (left_weight * right_weight);
}

/* Adds the samples without an entry to a tally: the whole node, less those with one. */
static void add_zeros(const grower *g, const view *v, double *tally)
{
    for (size_t slot = 0; slot <= g->n_slots; slot++)
        tally[slot] += g->total[slot];
    remove_samples(tally, g->n_slots, v->samples, v->count);
}

/* Halfway between two bins, unless that rounds up into the second. */
static float threshold_between(lt_bin_range below, lt_bin_range above)
{
    float middle = below.high / 2 + above.low / 2;
    return middle >= below.high && middle < above.low ? middle : below.high;
}

static void try_every_threshold(grower *g, const view *v, size_t feature, split *best)
{
    size_t n_slots = g->n_slots;
    uint64_t occupied[LT_MAX_BINS / 64] = {0};
    for (size_t i = 0; i < v->count; i++) {
        add_sample(g->histogram + v->bins[i] * (n_slots + 1), n_slots, &v->samples[i]);
        occupied[v->bins[i] / 64] |= (uint64_t)1 << v->bins[i] % 64;
    }
    if (v->has_zeros) {
        add_zeros(g, v, g->histogram + v->zero_bin * (n_slots + 1));
        occupied[v->zero_bin / 64] |= (uint64_t)1 << v->zero_bin % 64;
    }
    uint8_t bins[LT_MAX_BINS];
    size_t n_bins = 0, chosen = SIZE_MAX;
    for (size_t word = 0; word < G_N_ELEMENTS(occupied); word++)
        for (uint64_t bits = occupied[word]; bits; bits &= bits - 1)
            bins[n_bins++] = 64 * word + __builtin_ctzll(bits);
    double top = best->score;
    for (size_t i = 0; i + 1 < n_bins; i++) {
        move_left(g, bins[i]);
        double score = score_split(g);
        chosen = score > top ? i : chosen;
        top = score > top ? score : top;
    }
    move_left(g, v->highest);
    const lt_bin_range *ranges = g->bins->columns[feature].ranges;
    if (chosen != SIZE_MAX)
        *best = (split){.score = top,
                        .feature = feature,
                        .last_left_bin = bins[chosen],
                        .threshold = threshold_between(ranges[bins[chosen]], ranges[bins[chosen + 1]])};
}

static void try_random_threshold(grower *g, const view *v, size_t feature, split *best)
{
    const lt_bin_range *ranges = g->bins->columns[feature].ranges;
    double low = ranges[v->lowest].high, high = ranges[v->highest].low;
    float threshold = low + lt_random_uniform(&g->random) * (high - low);
    threshold = threshold < high ? threshold : low;

    /* A sample on the right adds zero: a branch here could not be predicted. */
    static const float shares[] = {1, 0};
    double *left = g->left, weight = 0;
    for (size_t i = 0; i < v->count; i++) {
        float share = shares[ranges[v->bins[i]].low > threshold];
        left[v->samples[i].slot] += share * v->samples[i].amount;
        weight += share * v->samples[i].weight;
    }
    left[g->n_slots] = weight;
    if (v->has_zeros && ranges[v->zero_bin].low <= threshold)
        add_zeros(g, v, left);
    double score = score_split(g);
    if (score > best->score)
        *best =
            (split){.score = score, .feature = feature, .last_left_bin = v->lowest, .threshold = threshold};
}

/* Finds the bin of a random threshold, and moves the threshold out of it. Only the winner pays for this. */
static void settle_threshold(const lt_binned_column *column, split *chosen)
{
    const lt_bin_range *last = column->ranges + chosen->last_left_bin;
    for (size_t span = column->n_bins - 1 - chosen->last_left_bin; span > 1; span -= span / 2)
        last += last[span / 2].low <= chosen->threshold ? span / 2 : 0;
    chosen->last_left_bin = last - column->ranges;
    if (chosen->threshold < last->high)
        chosen->threshold = threshold_between(last[0], last[1]);
}

static void move_feature(grower *g, size_t feature, size_t place)
{
    size_t other = g->features[place], from = g->feature_places[feature];
    g->features[g->feature_places[other] = from] = other;
    g->features[g->feature_places[feature] = place] = feature;
}

/* When the node has halved since the last list, and has too few entries for all its live features. */
static bool is_worth_listing(const lt_matrix *features, const branch *at)
{
    return features->starts && 2 * at->range.size <= at->n_listed &&
           at->range.size * lt_matrix_size(features) < at->n_live * features->n_rows;
}

/* Brings the features of the node's sparse rows to the front. They were all live already, so the live
 * features of every pending node stay the same set. */
static void list_live_features(grower *g, branch *at)
{
    at->n_live = 0;
    at->n_listed = at->range.size;
    for (size_t i = 0; i < at->range.size; i++) {
        lt_row row = lt_matrix_row(g->job->examples.features, g->samples.items[at->range.start + i].row);
        for (size_t entry = 0; entry < row.count; entry++)
            if (g->feature_places[row.columns[entry]] >= at->n_live)
                move_feature(g, row.columns[entry], at->n_live++);
    }
}

/* Draws its share of all the features, and goes on until one of them varies in the node. A feature that is
 * not live counts as drawn, at no cost. */
static split find_split(grower *g, branch *at)
{
    const lt_matrix *features = g->job->examples.features;
    if (is_worth_listing(features, at))
        list_live_features(g, at);
    split best = {-INFINITY};
    bool varied = false;
    for (size_t n_drawn = 0, n_tried = 0; n_tried < at->n_live && (n_drawn < g->n_candidates || !varied);
         n_drawn++) {
        size_t n_choices = n_drawn < g->n_candidates ? features->n_columns - n_drawn : at->n_live - n_tried;
        size_t pick = n_tried + lt_random_below(&g->random, n_choices);
        if (pick >= at->n_live)
            continue;
        size_t feature = g->features[pick];
        size_t count = lt_samples_gather(&g->samples, at->range, &g->bins->columns[feature]);
        move_feature(g, feature, count > 0 ? n_tried++ : --at->n_live);
        if (count == 0)
            continue;
        view v = view_entries(g, at, feature, count);
        if (v.lowest == v.highest)
            continue;
        varied = true;
        memset(g->left, 0, (g->n_slots + 1) * sizeof(double));
        (g->extra ? try_random_threshold : try_every_threshold)(g, &v, feature, &best);
    }
    if (g->extra && best.score > -INFINITY)
        settle_threshold(&g->bins->columns[best.feature], &best);
    return best;
}

static void tally_node(grower *g, const branch *at)
{
    memset(g->total, 0, (g->n_slots + 1) * sizeof(double));
    for (size_t i = 0; i < at->range.size; i++)
        add_sample(g->total, g->n_slots, &g->samples.items[at->range.start + i]);
}

static void make_leaf(grower *g, const branch *at)
{
    if (at->tallied) /* subtraction leaves crumbs where a slot should be zero */
        tally_node(g, at);
    for (size_t slot = 0; slot < g->n_slots; slot++)
        g_array_append_vals(g->tree.parameters, &(float){g->total[slot] / g->total[g->n_slots]}, 1);
}

/* A word parts a few texts from many. The many are grown next, with the node's tally less the few. */
static void add_children(grower *g, const branch *at, const split *chosen, size_t left, GArray *pending)
{
    const lt_binned_column *column = &g->bins->columns[chosen->feature];
    bool left_first = !column->rows || column->zero_bin <= chosen->last_left_bin;
    size_t n_first = lt_samples_partition(&g->samples, at->range, column, chosen->last_left_bin);
    lt_sample_range first = {at->range.start, n_first},
                    rest = {first.start + n_first, at->range.size - n_first};
    if (column->rows)
        remove_samples(g->total, g->n_slots, g->samples.items + rest.start, rest.size);
    branch children[] = {
        {left + left_first, at->depth + 1, rest, at->n_live, at->n_listed},
        {left + !left_first, at->depth + 1, first, at->n_live, at->n_listed, column->rows != NULL}};
    g_array_append_vals(pending, children, 2);
}

static void grow_node(grower *g, branch *at, GArray *pending)
{
    if (!at->tallied)
        tally_node(g, at);
    double max_depth = g->job->settings.max_depth;
    bool may_split = (max_depth == 0 || at->depth < max_depth) &&
                     g->total[g->n_slots] >= 2 * g->least_weight &&
                     lt_samples_differ(&g->samples, at->range, &g->job->examples);
    split chosen = may_split ? find_split(g, at) : (split){-INFINITY};
    lt_tree_node *node = &g_array_index(g->tree.nodes, lt_tree_node, at->node);
    *node = (lt_tree_node){.feature = -1, .left = 0, .parameter = g->tree.parameters->len};
    if (chosen.score == -INFINITY) {
        make_leaf(g, at);
        return;
    }
    size_t left = g->tree.nodes->len;
    node->feature = chosen.feature;
    node->left = left;
    g_array_append_val(g->tree.parameters, chosen.threshold);
    g_array_set_size(g->tree.nodes, left + 2);
    add_children(g, at, &chosen, left, pending);
}

static size_t count_candidates(const lt_fit_job *job)
{
    double n_features = job->examples.features->n_columns, share = job->settings.feature_share;
    if (share > 0)
        return MAX(share * n_features, 1);
    return job->examples.n_classes ? sqrt(n_features) : MAX(n_features / 3, 1);
}

lt_tree lt_tree_grow(const lt_fit_job *job, const lt_bins *bins, bool extra, size_t number)
{
    size_t n_features = job->examples.features->n_columns, n_slots = MAX(job->examples.n_classes, 1);
    grower g = {.job = job,
                .bins = bins,
                .extra = extra,
                .random = lt_random_new(job->seed, number),
                .n_slots = n_slots,
                .n_candidates = count_candidates(job)};
    g.least_weight = job->settings.min_leaf > 1 ? job->settings.min_leaf - 1e-3 : 1e-9;
    g_autofree size_t *features = g.features = lt_random_permutation(&g.random, n_features);
    g_autofree size_t *feature_places = g.feature_places = g_new(size_t, n_features);
    for (size_t place = 0; place < n_features; place++)
        feature_places[features[place]] = place;
    g_auto(lt_samples) samples = g.samples = lt_samples_draw(&job->examples, extra ? NULL : &g.random);
    g_autofree double *tallies = g.total = g_new0(double, (2 + LT_MAX_BINS) * (n_slots + 1));
    g.left = tallies + n_slots + 1;
    g.histogram = g.left + n_slots + 1;
    g.tree =
        (lt_tree){g_array_new(FALSE, FALSE, sizeof(lt_tree_node)), g_array_new(FALSE, FALSE, sizeof(float))};
    g_array_set_size(g.tree.nodes, 1);

    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(branch));
    branch root = {.range = {0, samples.count}, .n_live = n_features, .n_listed = samples.count};
    g_array_append_val(pending, root);
    while (pending->len > 0) {
        branch at = g_array_index(pending, branch, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        grow_node(&g, &at, pending);
    }
    return g.tree;
}
