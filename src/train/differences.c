/* Paired differences between models. Two summaries of one outcome are measured again, on the same resamples
 * of the rows that both have. */
#include "train/scores.h"

#include <math.h>

/* Something that both summaries have, by its place in each. */
typedef struct {
    size_t in[2];
} match;

enum { REFERENCE, OTHER };

typedef struct {
    const lt_summary *sides[2];
    GArray *rows, *measures; /* match */
} pairing;

/* NULL if they share no row, or differ on the truth of one. */
static GArray *match_rows(const lt_summary *reference, const lt_summary *other)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < other->resampling.n_rows; i++)
        g_hash_table_insert(by_key, &other->rows[i].key, &other->rows[i]);
    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(match));
    for (size_t i = 0; i < reference->resampling.n_rows; i++) {
        const lt_kept_row *found = g_hash_table_lookup(by_key, &reference->rows[i].key);
        if (found && found->truth != reference->rows[i].truth)
            return NULL;
        if (found)
            g_array_append_vals(matches, &(match){{i, (size_t)(found - other->rows)}}, 1);
    }
    return matches->len > 0 ? g_steal_pointer(&matches) : NULL;
}

/* Among the values of all its statistics. */
static bool find_value(const lt_summary *self, const char *name, size_t *place)
{
    *place = 0;
    LT_FOR_EACH (const lt_kept_statistic, statistic, self->statistics)
        for (size_t i = 0; i < statistic->n_values; i++, ++*place)
            if (i < statistic->n_names && g_str_equal(statistic->names[i], name))
                return true;
    return false;
}

/* `names` gains that of each match. */
static GArray *match_measures(const lt_summary *reference, const lt_summary *other, GPtrArray *names)
{
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(match));
    LT_FOR_EACH (const lt_measure, measure, other->measures) {
        match found;
        if (find_value(reference, measure->name, &found.in[REFERENCE]) &&
            find_value(other, measure->name, &found.in[OTHER])) {
            g_array_append_val(matches, found);
            g_ptr_array_add(names, (char *)measure->name);
        }
    }
    return matches;
}

/* Owned: the values of all its statistics. `weights` are those of the shared rows; its other rows get none.
 */
static double *measure_side(const pairing *pair, size_t side, const float *weights)
{
    const lt_summary *self = pair->sides[side];
    g_autofree float *own_weights = g_new0(float, self->resampling.n_rows);
    for (size_t i = 0; i < pair->rows->len; i++)
        own_weights[g_array_index(pair->rows, match, i).in[side]] = weights[i];
    double *values = NULL;
    size_t count = 0;
    LT_FOR_EACH (const lt_kept_statistic, statistic, self->statistics) {
        values = g_renew(double, values, count + statistic->n_values);
        statistic->measure(statistic->data, own_weights, values + count);
        count += statistic->n_values;
    }
    return values;
}

static void measure_difference(const void *data, const float *weights, double *differences)
{
    const pairing *pair = data;
    g_autofree double *of_reference = measure_side(pair, REFERENCE, weights),
                      *of_other = measure_side(pair, OTHER, weights);
    LT_FOR_EACH (const match, measure, pair->measures)
        *differences++ = of_other[measure->in[OTHER]] - of_reference[measure->in[REFERENCE]];
}

/* NULL if the two are not of one outcome. */
static lt_summary *summarize_difference(const lt_summary *reference, const lt_summary *other)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) measures = match_measures(reference, other, names),
                      rows = measures->len > 0 ? match_rows(reference, other) : NULL;
    if (!rows)
        return NULL;
    g_autofree size_t *groups = g_new(size_t, rows->len);
    for (size_t i = 0; i < rows->len; i++)
        groups[i] = reference->resampling.groups[g_array_index(rows, match, i).in[REFERENCE]];
    lt_resampling shared = reference->resampling;
    shared.n_rows = rows->len;
    shared.groups = groups;
    pairing pair = {.sides = {reference, other}, .rows = rows, .measures = measures};
    g_autofree lt_estimate *estimates = lt_bootstrap(&shared, measure_difference, &pair, measures->len);
    lt_summary difference = lt_summary_new(other->name, &shared);
    for (size_t m = 0; m < measures->len; m++)
        lt_summary_add(&difference, names->pdata[m], estimates[m], NAN);
    return g_memdup2(&difference, sizeof difference);
}

/* `unmet` has the first summary of each outcome of the models before, and NULL once this model has met it. */
static bool join_outcome(lt_summary *self, GPtrArray *unmet)
{
    for (size_t outcome = 0; outcome < unmet->len; outcome++) {
        self->difference = unmet->pdata[outcome] ? summarize_difference(unmet->pdata[outcome], self) : NULL;
        if (!self->difference)
            continue;
        self->outcome = (int)outcome;
        unmet->pdata[outcome] = NULL;
        return true;
    }
    return false;
}

void lt_scores_compare(const GPtrArray *all)
{
    g_autoptr(GPtrArray) references = g_ptr_array_new();
    for (size_t i = 0; i < all->len; i++) {
        g_autoptr(GPtrArray) unmet = g_ptr_array_copy(references, NULL, NULL);
        LT_FOR_EACH (lt_summary, output, ((const lt_scores *)all->pdata[i])->outputs) {
            if (!output->rows || join_outcome(output, unmet))
                continue;
            output->outcome = (int)references->len;
            g_ptr_array_add(references, output);
        }
    }
}
