/* Moments come from running sums. A long stream's median comes from a histogram over the leading bits of the
 * floats, which needs no range in advance. */
#include "voice/statistics.h"

#include "base/quantile.h"

#include <math.h>

enum { FIRST_CAPACITY = 256, MAX_EXACT = 1 << 15, DROPPED_BITS = 14, N_BINS = 1 << (32 - DROPPED_BITS) };
static const guint32 SIGN = 0x80000000U;

typedef union {
    float value;
    guint32 bits;
} float_bits;

float lt_select_rank(float *values, size_t count, size_t rank)
{
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, wanted = (ptrdiff_t)rank;
    while (low < high) {
        float pivot = values[low + (high - low) / 2];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                float moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        if (right < wanted)
            low = left;
        if (wanted < left)
            high = right;
    }
    return values[rank];
}

/* Bins are in the order of their values. */
static size_t bin_of(float value)
{
    guint32 bits = (float_bits){value}.bits;
    return (bits & SIGN ? ~bits : bits | SIGN) >> DROPPED_BITS;
}

static float bin_centre(size_t bin)
{
    guint32 ordered = (guint32)bin << DROPPED_BITS | 1U << (DROPPED_BITS - 1);
    return (float_bits){.bits = ordered & SIGN ? ordered & ~SIGN : ~ordered}.value;
}

static void keep(lt_tally *tally, float value)
{
    size_t count = tally->count;
    if (count == MAX_EXACT) {
        tally->histogram = g_new0(guint32, N_BINS);
        for (size_t i = 0; i < count; i++)
            tally->histogram[bin_of(tally->values[i])]++;
        g_clear_pointer(&tally->values, g_free);
    }
    if (tally->histogram) {
        tally->histogram[bin_of(value)]++;
        return;
    }
    if (count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0))
        tally->values = g_renew(float, tally->values, MAX(2 * count, FIRST_CAPACITY));
    tally->values[count] = value;
}

void lt_tally_add(lt_tally *tally, float value)
{
    if (tally->count == 0)
        tally->min = tally->max = tally->origin = value;
    tally->min = MIN(tally->min, value);
    tally->max = MAX(tally->max, value);
    double distance = (double)value - tally->origin, power = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(tally->sums); i++)
        tally->sums[i] += power *= distance;
    keep(tally, value);
    tally->count++;
}

static double value_at_rank(void *data, size_t rank)
{
    lt_tally *tally = data;
    if (!tally->histogram)
        return lt_select_rank(tally->values, tally->count, rank);
    size_t bin = bin_of(tally->min);
    for (size_t seen = tally->histogram[bin]; seen <= rank; seen += tally->histogram[bin])
        bin++;
    return CLAMP(bin_centre(bin), tally->min, tally->max);
}

float lt_tally_quantile(lt_tally *tally, double share)
{
    return (float)lt_quantile(value_at_rank, tally, tally->count, share);
}

void lt_tally_describe(lt_tally *tally, float statistics[LT_VOICE_N_STATISTICS])
{
    for (int i = 0; i < LT_VOICE_N_STATISTICS; i++)
        statistics[i] = NAN;
    if (tally->count == 0)
        return;
    double n = (double)tally->count, mean = tally->sums[0] / n, square = mean * mean;
    double raw2 = tally->sums[1] / n, raw3 = tally->sums[2] / n, raw4 = tally->sums[3] / n;
    double variance = fmax(raw2 - square, 0);
    statistics[LT_VOICE_MEAN] = tally->origin + mean;
    statistics[LT_VOICE_MAX] = tally->max;
    statistics[LT_VOICE_MIN] = tally->min;
    statistics[LT_VOICE_MEDIAN] = lt_tally_quantile(tally, 0.5);
    statistics[LT_VOICE_SD] = sqrt(variance);
    if (variance == 0)
        return;
    statistics[LT_VOICE_SKEW] = (raw3 - 3 * mean * raw2 + 2 * mean * square) / pow(variance, 1.5);
    statistics[LT_VOICE_KURTOSIS] =
        (raw4 - 4 * mean * raw3 + 6 * square * raw2 - 3 * square * square) / (variance * variance) - 3;
}

void lt_tally_clear(lt_tally *tally)
{
    g_free(tally->values);
    g_free(tally->histogram);
    *tally = (lt_tally){0};
}
