#include "train/bootstrap.h"

#include "base/quantile.h"
#include "base/random.h"
#include "learn/order.h"

enum { N_RESAMPLES = 1000 };
static const double LEVEL = 0.95;
/* Resamples of fewer groups vary far less than new groups would. */
enum { LEAST_GROUPS = 5 };

typedef struct {
    const lt_resampling *resampling;
    lt_statistic statistic;
    const void *data;
    size_t n_values, n_groups;
    const size_t *groups;
    double *values; /* [1 + N_RESAMPLES, n_values], the first being the data as it is */
} bootstrap;

static void resample(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    const bootstrap *job = data;
    lt_random random = lt_random_new(job->resampling->seed, index);
    g_autofree float *times = g_new0(float, job->n_groups), *weights = g_new(float, job->resampling->n_rows);
    for (size_t draw = 0; draw < job->n_groups; draw++)
        times[index == 0 ? draw : lt_random_below(&random, job->n_groups)]++;
    for (size_t i = 0; i < job->resampling->n_rows; i++)
        weights[i] = times[job->groups[i]];
    job->statistic(job->data, weights, job->values + index * job->n_values);
}

/* By float keys, in linear time: values that tie as floats are the same to seven digits. */
static double *sort_values(const double *values, size_t count)
{
    g_autofree float *keys = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = (float)values[i];
    g_autofree uint32_t *order = lt_order(keys, count);
    double *sorted = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = values[order[i]];
    return sorted;
}

static lt_estimate estimate(const bootstrap *job, size_t value)
{
    g_autofree double *defined = g_new(double, N_RESAMPLES);
    size_t count = 0;
    for (size_t index = 1; index <= N_RESAMPLES; index++)
        if (isfinite(job->values[index * job->n_values + value]))
            defined[count++] = job->values[index * job->n_values + value];
    if (job->n_groups < LEAST_GROUPS || 2 * count < N_RESAMPLES)
        return (lt_estimate){job->values[value], NAN, NAN};
    g_autofree double *sorted = sort_values(defined, count);
    double tail = (1 - LEVEL) / 2;
    double low = lt_quantile_of_sorted(sorted, count, tail),
           high = lt_quantile_of_sorted(sorted, count, 1 - tail);
    bool varies = high - low > 1e-9 * fabs(high);
    return (lt_estimate){.value = job->values[value], .low = varies ? low : NAN, .high = varies ? high : NAN};
}

lt_estimate *lt_bootstrap(const lt_resampling *resampling, lt_statistic statistic, const void *data,
                          size_t n_values)
{
    size_t n_groups;
    g_autofree size_t *groups = lt_groups_renumber(resampling->groups, resampling->n_rows, &n_groups);
    g_autofree double *values = g_malloc0_n(1 + N_RESAMPLES, n_values * sizeof(double));
    bootstrap job = {resampling, statistic, data, n_values, n_groups, groups, values};
    lt_pool_for(resampling->pool, 1 + N_RESAMPLES, resample, &job);
    lt_estimate *estimates = g_new(lt_estimate, n_values);
    for (size_t value = 0; value < n_values; value++)
        estimates[value] = estimate(&job, value);
    return estimates;
}
