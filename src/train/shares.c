#include "train/shares.h"

#include "base/numbering.h"
#include "train/metrics.h"

#include <math.h>

/* With fewer rows in a class, its average precision and ROC AUC are widened as if they were shares of those.
 */
enum { FEW_ROWS = 30 };
static const double Z_95 = 1.959964;

static size_t count_true(const bool *values, size_t count)
{
    size_t n = 0;
    for (size_t i = 0; i < count; i++)
        n += values[i];
    return n;
}

static size_t count_groups(const bool *counted, const lt_resampling *resampling)
{
    g_autofree size_t *groups = g_new(size_t, resampling->n_rows);
    size_t count = 0;
    for (size_t row = 0; row < resampling->n_rows; row++)
        if (counted[row])
            groups[count++] = resampling->groups ? resampling->groups[row] : row;
    return lt_groups_count(groups, count);
}

/* Where resampling gave no interval, it has not shown how alike a group's rows are, so each group counts
 * once. */
lt_estimate lt_widen_share(lt_estimate share, const bool *counted, const lt_resampling *resampling)
{
    bool resampled = !isnan(share.low);
    if (isnan(share.value) || (!resampled && lt_groups_count(resampling->groups, resampling->n_rows) < 2))
        return share;
    double n =
        (double)(resampled ? count_true(counted, resampling->n_rows) : count_groups(counted, resampling));
    if (n == 0)
        return (lt_estimate){.value = share.value, .low = NAN, .high = NAN};
    double p = CLAMP(share.value, 0, 1), z2 = Z_95 * Z_95;
    double centre = (p + z2 / (2 * n)) / (1 + z2 / n),
           reach = Z_95 * sqrt(p * (1 - p) / n + z2 / (4 * n * n)) / (1 + z2 / n);
    return (lt_estimate){.value = share.value,
                         .low = fmin(share.low, fmax(centre - reach, 0)),
                         .high = fmax(share.high, fmin(centre + reach, 1))};
}

/* F1 is 2J / (1 + J), where J is the share of hits among the rows that are true or chosen. */
static lt_estimate widen_f1(lt_estimate f1, const bool *true_or_chosen, const lt_resampling *resampling)
{
    lt_estimate j = {
        .value = f1.value / (2 - f1.value), .low = f1.low / (2 - f1.low), .high = f1.high / (2 - f1.high)};
    j = lt_widen_share(j, true_or_chosen, resampling);
    return (lt_estimate){
        .value = f1.value, .low = 2 * j.low / (1 + j.low), .high = 2 * j.high / (1 + j.high)};
}

void lt_widen_class(lt_estimate *measures, const lt_flag *truth, const bool *chosen,
                    const lt_resampling *resampling)
{
    size_t n_rows = resampling->n_rows;
    g_autofree bool *positive = g_new(bool, n_rows), *negative = g_new(bool, n_rows),
                    *answered = g_new(bool, n_rows), *either = g_new(bool, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        positive[row] = truth[row] == LT_YES;
        negative[row] = truth[row] == LT_NO;
        answered[row] = chosen[row] && truth[row] != LT_UNKNOWN;
        either[row] = positive[row] || answered[row];
    }
    measures[LT_PRECISION] = lt_widen_share(measures[LT_PRECISION], answered, resampling);
    measures[LT_RECALL] = lt_widen_share(measures[LT_RECALL], positive, resampling);
    measures[LT_SPECIFICITY] = lt_widen_share(measures[LT_SPECIFICITY], negative, resampling);
    measures[LT_F1] = widen_f1(measures[LT_F1], either, resampling);
    const bool *rarer = count_true(positive, n_rows) <= count_true(negative, n_rows) ? positive : negative;
    for (size_t m = LT_AVERAGE_PRECISION; m <= LT_ROC_AUC; m++)
        if (count_true(rarer, n_rows) < FEW_ROWS || isnan(measures[m].low))
            measures[m] = lt_widen_share(measures[m], rarer, resampling);
}

/* Few rows differ in their cells, so a resample first adds up the weight of each pattern. */
typedef struct {
    size_t n_rows, n_shares;
    lt_numbering patterns; /* a digit for each cell */
    size_t *pattern_of_row;
} share_table;

static void measure_shares(const void *data, const float *weights, double *shares)
{
    const share_table *table = data;
    const GPtrArray *patterns = table->patterns.names;
    g_autofree double *sums = g_new0(double, patterns->len);
    for (size_t row = 0; row < table->n_rows; row++)
        sums[table->pattern_of_row[row]] += weights[row];
    for (size_t share = 0; share < table->n_shares; share++) {
        double by_flag[LT_YES + 1] = {0};
        for (size_t i = 0; i < patterns->len; i++)
            by_flag[((const char *)patterns->pdata[i])[share] - '0'] += sums[i];
        double known = by_flag[LT_YES] + by_flag[LT_NO];
        shares[share] = known > 0 ? by_flag[LT_YES] / known : NAN;
    }
}

lt_estimate *lt_estimate_shares(const lt_flag *cells, size_t n_shares, const lt_resampling *resampling)
{
    size_t n_rows = resampling->n_rows;
    g_autofree size_t *pattern_of_row = g_new(size_t, n_rows);
    g_autofree char *pattern = g_new0(char, n_shares + 1);
    g_auto(lt_numbering) patterns = lt_numbering_new();
    for (size_t row = 0; row < n_rows; row++) {
        for (size_t share = 0; share < n_shares; share++)
            pattern[share] = (char)('0' + cells[row * n_shares + share]);
        pattern_of_row[row] = lt_numbering_add(&patterns, pattern);
    }
    share_table table = {
        .n_rows = n_rows, .n_shares = n_shares, .patterns = patterns, .pattern_of_row = pattern_of_row};
    lt_estimate *shares = lt_bootstrap(resampling, measure_shares, &table, n_shares);
    g_autofree bool *counted = g_new(bool, n_rows);
    for (size_t share = 0; share < n_shares; share++) {
        for (size_t row = 0; row < n_rows; row++)
            counted[row] = cells[row * n_shares + share] != LT_UNKNOWN;
        shares[share] = lt_widen_share(shares[share], counted, resampling);
    }
    return shares;
}
