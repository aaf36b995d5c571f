#include "base/quantile.h"

#include <math.h>

double lt_quantile(double (*at)(void *values, size_t rank), void *values, size_t count, double share)
{
    if (count == 0)
        return NAN;
    double rank = share * (double)(count - 1), below = at(values, (size_t)rank);
    return below + (rank - floor(rank)) * (at(values, (size_t)ceil(rank)) - below);
}

static double sorted_at(void *sorted, size_t rank)
{
    return ((const double *)sorted)[rank];
}

double lt_quantile_of_sorted(const double *sorted, size_t count, double share)
{
    return lt_quantile(sorted_at, (void *)sorted, count, share);
}

static double counted_at(void *data, size_t rank)
{
    const size_t *counts = data;
    size_t value = 0;
    for (size_t seen = counts[0]; seen <= rank; seen += counts[value])
        value++;
    return (double)value;
}

double lt_quantile_of_counts(const size_t *counts, size_t n_counts, double share)
{
    size_t total = 0;
    for (size_t i = 0; i < n_counts; i++)
        total += counts[i];
    return lt_quantile(counted_at, (void *)counts, total, share);
}
