/* The seven statistics of a stream of values, in bounded memory. */
#pragma once

#include "voice/voice.h"

/* Start it zeroed. The median is exact up to 32,768 values, and within 0.1% beyond. */
typedef struct {
    size_t count;
    float min, max, origin;
    double sums[4];     /* of the powers of each value's distance from the first */
    float *values;      /* until there are too many */
    guint32 *histogram; /* from then on */
} lt_tally;

void lt_tally_add(lt_tally *tally, float value);
/* NaN for all without values, and for skew and kurtosis when the values are all the same. */
void lt_tally_describe(lt_tally *tally, float statistics[LT_VOICE_N_STATISTICS]);
/* The value with `share` of the others below it; NaN without values. */
float lt_tally_quantile(lt_tally *tally, double share);
void lt_tally_clear(lt_tally *tally);

/* The value that sorting would put at `rank`. Reorders the values. */
float lt_select_rank(float *values, size_t count, size_t rank);
