/* Both criteria are one formula. A row adds an amount to a slot: its weight to its class, or its weighted
 * value to the only slot. A split scores the sum over both sides of |slots|^2 / weight. Such a set of slots,
 * with the weight after them, is a "tally". */
#include "learn/tree.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

enum { RUN = 16, STEPS_PER_SEARCH = 24 };

typedef struct {
    uint32_t row, slot;
    float amount, weight;
} sample;

/* A node that is yet to be grown, and its samples. */
typedef struct {
    size_t node, start, end, depth;
} branch;

/* A feature in a node: the samples that have an entry, and their bins. The others are in the zero bin. */
typedef struct {
    const sample *samples;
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
    size_t *features; /* in the order last drawn */
    sample *samples, *spare;
    uint32_t *places; /* of each row among the samples; kept up for sparse features only */
    uint8_t *node_bins;
    double *total, *left, *histogram; /* tallies; the histogram has one a bin, and is zero between uses */
    lt_tree tree;
} grower;

/* Pads the bins to whole runs, so that the loop vectorises. */
static void find_range(view *v, uint8_t *bins)
{
    uint8_t filler = v->has_zeros ? v->zero_bin : bins[0], lowest = filler, highest = filler;
    if (v->count < RUN) {
        for (size_t i = 0; i < v->count; i++) {
            lowest = MIN(lowest, bins[i]);
            highest = MAX(highest, bins[i]);
        }
    } else {
        memset(bins + v->count, filler, RUN);
        for (size_t i = 0; i < lt_divide_up(v->count, RUN) * RUN; i++) {
            lowest = MIN(lowest, bins[i]);
            highest = MAX(highest, bins[i]);
        }
    }
    v->lowest = lowest;
    v->highest = highest;
}

/* The first entry from `first` on whose row is not before this one. */
static size_t find_entry(const lt_binned_column *column, size_t first, uint32_t row)
{
    for (size_t span = column->count - first; span > 0; span /= 2)
        first += column->rows[first + span / 2] < row ? span - span / 2 : 0;
    return first;
}

/* Puts the bins of the node's entries in `node_bins`, and for a sparse column their samples in `spare`. Most
 * nodes are small, and walking a common word's whole column for each would take quadratic time. */
static size_t gather_entries(grower *g, const branch *at, size_t feature)
{
    const lt_binned_column *column = &g->bins->columns[feature];
    const uint8_t *bins = column->bins;
    uint8_t *out = g->node_bins;
    const sample *samples = g->samples + at->start;
    size_t size = at->end - at->start, count = 0;
    if (column->rows && column->count > STEPS_PER_SEARCH * size) {
        for (size_t i = 0, entry = 0; i < size; i++) {
            entry = find_entry(column, entry, samples[i].row);
            if (entry < column->count && column->rows[entry] == samples[i].row) {
                g->spare[count] = samples[i];
                out[count++] = bins[entry];
            }
        }
    } else if (column->rows) {
        for (size_t entry = 0; entry < column->count; entry++) {
            size_t place = g->places[column->rows[entry]] - at->start;
            if (place < size) {
                g->spare[count] = samples[place];
                out[count++] = bins[entry];
            }
        }
    } else {
        for (; count < size; count++)
            out[count] = bins[samples[count].row];
    }
    return count;
}

static view view_entries(grower *g, const branch *at, size_t feature, size_t count)
{
    const lt_binned_column *column = &g->bins->columns[feature];
    view v = {column->rows ? g->spare : g->samples + at->start, g->node_bins, count,
              count < at->end - at->start, column->zero_bin};
    find_range(&v, g->node_bins);
    return v;
}

static inline void add_sample(double *tally, size_t n_slots, const sample *s)
{
    tally[s->slot] += s->amount;
    tally[n_slots] += s->weight;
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
    for (size_t i = 0; i < v->count; i++) {
        tally[v->samples[i].slot] -= v->samples[i].amount;
        tally[g->n_slots] -= v->samples[i].weight;
    }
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
        *best = (split){top, feature, bins[chosen],
                        threshold_between(ranges[bins[chosen]], ranges[bins[chosen + 1]])};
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
        *best = (split){score, feature, v->lowest, threshold};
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

/* Draws its share of the features, and goes on until one of them varies in the node. */
static split find_split(grower *g, const branch *at)
{
    size_t n_features = g->job->examples.features->n_columns;
    split best = {-INFINITY};
    bool varied = false;
    for (size_t n_drawn = 0; n_drawn < n_features && (n_drawn < g->n_candidates || !varied); n_drawn++) {
        size_t pick = n_drawn + lt_random_below(&g->random, n_features - n_drawn),
               feature = g->features[pick];
        g->features[pick] = g->features[n_drawn];
        g->features[n_drawn] = feature;
        size_t count = gather_entries(g, at, feature);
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

/* Keeps the samples in order of row on each side. Gives where the right side starts. */
static size_t partition(grower *g, const branch *at, const split *chosen)
{
    const lt_binned_column *column = &g->bins->columns[chosen->feature];
    size_t size = at->end - at->start, n_left = 0, n_right = 0;
    if (column->rows) {
        memset(g->node_bins, column->zero_bin, size);
        for (size_t entry = 0; entry < column->count; entry++)
            if (g->places[column->rows[entry]] - at->start < size)
                g->node_bins[g->places[column->rows[entry]] - at->start] = column->bins[entry];
    }
    sample *samples = g->samples + at->start;
    for (size_t i = 0; i < size; i++) {
        sample s = samples[i];
        bool goes_left = (column->rows ? g->node_bins[i] : column->bins[s.row]) <= chosen->last_left_bin;
        samples[n_left] = g->spare[n_right] = s;
        n_left += goes_left;
        n_right += !goes_left;
    }
    memcpy(samples + n_left, g->spare, n_right * sizeof(sample));
    for (size_t i = at->start; i < at->end && column->rows; i++)
        g->places[g->samples[i].row] = i;
    return at->start + n_left;
}

/* Fills `total`, and tells whether the labels differ. */
static bool tally_node(grower *g, const branch *at)
{
    const float *targets = g->job->examples.targets;
    float first = targets[g->samples[at->start].row];
    bool mixed = false;
    memset(g->total, 0, (g->n_slots + 1) * sizeof(double));
    for (size_t i = at->start; i < at->end; i++) {
        add_sample(g->total, g->n_slots, &g->samples[i]);
        mixed |= targets[g->samples[i].row] != first;
    }
    return mixed;
}

static void grow_node(grower *g, const branch *at, GArray *pending)
{
    double max_depth = g->job->settings.max_depth;
    bool may_split = tally_node(g, at) && (max_depth == 0 || at->depth < max_depth) &&
                     g->total[g->n_slots] >= 2 * g->least_weight;
    split chosen = may_split ? find_split(g, at) : (split){-INFINITY};
    lt_tree_node *node = &g_array_index(g->tree.nodes, lt_tree_node, at->node);
    *node = (lt_tree_node){-1, 0, g->tree.parameters->len};
    if (chosen.score == -INFINITY) {
        g_array_set_size(g->tree.parameters, node->parameter + g->n_slots);
        for (size_t slot = 0; slot < g->n_slots; slot++)
            g_array_index(g->tree.parameters, float, node->parameter + slot) =
                g->total[slot] / g->total[g->n_slots];
        return;
    }
    size_t left = g->tree.nodes->len, middle = partition(g, at, &chosen);
    node->feature = chosen.feature;
    node->left = left;
    g_array_append_val(g->tree.parameters, chosen.threshold);
    g_array_set_size(g->tree.nodes, left + 2);
    branch children[] = {{left + 1, middle, at->end, at->depth + 1},
                         {left, at->start, middle, at->depth + 1}};
    g_array_append_vals(pending, children, 2);
}

static size_t draw_samples(grower *g)
{
    const lt_examples *examples = &g->job->examples;
    size_t n_rows = examples->features->n_rows, count = 0;
    g_autofree uint32_t *times = g_new0(uint32_t, n_rows);
    for (size_t i = 0; i < n_rows; i++)
        times[g->extra ? i : lt_random_below(&g->random, n_rows)]++;
    for (size_t i = 0; i < n_rows; i++) {
        float weight = times[i] * examples->weights[i], target = examples->targets[i];
        g->places[i] = times[i] ? count : UINT32_MAX;
        if (times[i])
            g->samples[count++] = examples->n_classes ? (sample){i, (uint32_t)target, weight, weight}
                                                      : (sample){i, 0, weight * target, weight};
    }
    return count;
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
    size_t n_rows = job->examples.features->n_rows, n_slots = MAX(job->examples.n_classes, 1);
    grower g = {job, bins, extra, lt_random_new(job->seed, number), n_slots, count_candidates(job)};
    g.least_weight = job->settings.min_leaf > 1 ? job->settings.min_leaf - 1e-3 : 1e-9;
    g_autofree size_t *features = g.features =
        lt_random_permutation(&g.random, job->examples.features->n_columns);
    g_autofree sample *samples = g.samples = g_new(sample, 2 * n_rows);
    g.spare = samples + n_rows;
    g_autofree uint32_t *places = g.places = g_new(uint32_t, n_rows);
    g_autofree uint8_t *node_bins = g.node_bins = g_new(uint8_t, n_rows + RUN);
    g_autofree double *tallies = g.total = g_new0(double, (2 + LT_MAX_BINS) * (n_slots + 1));
    g.left = tallies + n_slots + 1;
    g.histogram = g.left + n_slots + 1;
    g.tree =
        (lt_tree){g_array_new(FALSE, FALSE, sizeof(lt_tree_node)), g_array_new(FALSE, FALSE, sizeof(float))};
    g_array_set_size(g.tree.nodes, 1);

    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(branch));
    g_array_append_vals(pending, &(branch){.end = draw_samples(&g)}, 1);
    while (pending->len > 0) {
        branch at = g_array_index(pending, branch, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        grow_node(&g, &at, pending);
    }
    return g.tree;
}
