/* 95% percentile intervals for any statistic, from 1,000 resamples of whole groups. */
#pragma once

#include "base/pool.h"
#include "train/groups.h"

/* Fills `values`, counting row i weights[i] times. Called from many threads at once. */
typedef void (*lt_statistic)(const void *data, const float *weights, double *values);

typedef struct {
    double value, low, high;
} lt_estimate;

typedef struct {
    size_t n_rows;
    const size_t *groups;
    uint64_t seed;
    lt_pool *pool;
} lt_resampling;

/* Owned: an estimate for each of the statistic's `n_values`. Resamples where a value is NAN are left out of
 * its interval, which is NAN if they are the majority or there are under five groups. It is NAN too where the
 * resamples all agree, which shows no certainty but only too few rows. */
lt_estimate *lt_bootstrap(const lt_resampling *resampling, lt_statistic statistic, const void *data,
                          size_t n_values);
