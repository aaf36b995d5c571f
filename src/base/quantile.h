/* Quantiles, interpolated between ranks as R and NumPy do by default. `share` is from 0 to 1. Without values,
 * each gives NAN. */
#pragma once

#include <stddef.h>

/* Of values in any store: `at` gives the one with this rank, from 0. */
double lt_quantile(double (*at)(void *values, size_t rank), void *values, size_t count, double share);
double lt_quantile_of_sorted(const double *sorted, size_t count, double share);
/* Of whole numbers, where counts[i] of them equal i. */
double lt_quantile_of_counts(const size_t *counts, size_t n_counts, double share);
