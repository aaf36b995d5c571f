/* The clinical measures of the short-term spectrum: loudness as heard and its flux, the balance of low and
 * high bands (Eyben et al. 2016), and the cepstral peak's prominence (Hillenbrand et al. 1994). */
#include "voice/block.h"

enum {
    FFT = 1024,
    WINDOW = 4 * LT_HOP,
    N_BINS = FFT / 2 + 1,
    N_BANDS = 24,
    /* The cepstrum is of the band up to 4 kHz, which every recording has, so its steps are at LT_LOW_RATE_HZ.
     */
    CEPSTRUM_FFT = FFT / 2,
    FIRST_QUEFRENCY = LT_LOW_RATE_HZ / 1000,
    LAST_QUEFRENCY = CEPSTRUM_FFT / 2,
};
static const float STEVENS_EXPONENT = 0.3F, FAINTEST = 1e-14F;

static int bin_of(double frequency_hz)
{
    return (int)lround(frequency_hz * FFT / LT_VOICE_RATE_HZ);
}

static float band_sum(const float *power, int first, int end)
{
    float sum = FAINTEST;
    for (int bin = first; bin < end; bin++)
        sum += power[bin];
    return sum;
}

static float band_peak(const float *power, int first, int end)
{
    return power[first + lt_peak_position(power + first, end - first)] + FAINTEST;
}

/* The bins sum to the mean square of the samples. */
static void take_power(const lt_block *block, int frame, const float *window, float power[N_BINS])
{
    float samples[FFT] = {0};
    kiss_fft_cpx bins[N_BINS];
    lt_multiply(samples, block->speech + frame * LT_HOP - WINDOW / 2, window, WINDOW);
    kiss_fftr(block->fft_1024, samples, bins);
    for (int bin = 0; bin < N_BINS; bin++)
        power[bin] = (bins[bin].r * bins[bin].r + bins[bin].i * bins[bin].i) * (2 / (0.375F * WINDOW * FFT));
}

/* The height of the cepstrum at the pitch period, over the straight line fitted to all of it. */
static float peak_prominence_db(const lt_block *block, const float *power, float f0_hz)
{
    float levels[CEPSTRUM_FFT], heights[LAST_QUEFRENCY + 1];
    kiss_fft_cpx cepstrum[LAST_QUEFRENCY + 1];
    for (int bin = 0; bin <= CEPSTRUM_FFT / 2; bin++)
        levels[bin] = levels[(CEPSTRUM_FFT - bin) % CEPSTRUM_FFT] = logf(power[bin] + FAINTEST);
    kiss_fftr(block->fft_512, levels, cepstrum);
    const float count = LAST_QUEFRENCY - FIRST_QUEFRENCY + 1,
                middle = (FIRST_QUEFRENCY + LAST_QUEFRENCY) / 2.0F;
    float mean = 0, slope = 0;
    for (int q = FIRST_QUEFRENCY; q <= LAST_QUEFRENCY; q++) {
        heights[q] = logf(cepstrum[q].r * cepstrum[q].r + FAINTEST);
        mean += heights[q] / count;
        slope += heights[q] * ((float)q - middle) * (12 / (count * (count * count - 1)));
    }
    int period = (int)(LT_LOW_RATE_HZ / f0_hz), reach = period / 10 + 1;
    int first = CLAMP(period - reach, FIRST_QUEFRENCY, LAST_QUEFRENCY),
        last = CLAMP(period + reach, first, LAST_QUEFRENCY);
    int peak = first + lt_peak_position(heights + first, last - first + 1);
    return (heights[peak] - mean - slope * ((float)peak - middle)) * (float)(10 / G_LN10);
}

static void set_voiced(const lt_block *block, int frame, const float *power)
{
    lt_voice_frame *out = lt_block_frame(block, frame);
    int low = bin_of(50), top = bin_of(5000);
    float alpha = band_sum(power, bin_of(1000), top) / band_sum(power, low, bin_of(1000));
    float hammarberg = band_peak(power, low, bin_of(2000)) / band_peak(power, bin_of(2000), top);
    lt_voice_frame_set(out, LT_VOICE_ALPHA_RATIO, 10 * log10f(alpha), LT_MISSING_SILENCE);
    lt_voice_frame_set(out, LT_VOICE_HAMMARBERG, 10 * log10f(hammarberg), LT_MISSING_SILENCE);
    lt_voice_frame_set(out, LT_VOICE_CPP, peak_prominence_db(block, power, block->f0_hz[frame]),
                       LT_MISSING_SILENCE);
}

void lt_find_balance(lt_block *block)
{
    float window[WINDOW], power[N_BINS], bands[N_BANDS] = {0};
    float unscale = 1 / (block->plan->gain * block->plan->gain);
    int edges[N_BANDS + 1]; /* evenly spaced in mel */
    for (int i = 0; i <= N_BANDS; i++)
        edges[i] = bin_of(700 * (pow(1 + LT_VOICE_RATE_HZ / 2.0 / 700, (double)i / N_BANDS) - 1));
    lt_hann(window, WINDOW);
    for (int f = LT_MARGIN - 1; f < block->end; f++) {
        if (lt_block_is_silent(block, f)) {
            memset(bands, 0, sizeof bands);
            continue;
        }
        take_power(block, f, window, power);
        float total = 0, loudness = 0, flux = 0;
        for (int i = 0; i < N_BANDS; i++) {
            float band = band_sum(power, edges[i], edges[i + 1]) * unscale,
                  heard = powf(band, STEVENS_EXPONENT);
            total += band;
            loudness += heard;
            flux += fabsf(heard - bands[i]);
            bands[i] = heard;
        }
        if (f < LT_MARGIN)
            continue;
        lt_voice_frame *frame = lt_block_frame(block, f);
        lt_voice_frame_set(frame, LT_VOICE_LOUDNESS, 10 * log10f(total), LT_MISSING_SILENCE);
        lt_voice_frame_set(frame, LT_VOICE_HEARD_LOUDNESS, loudness, LT_MISSING_SILENCE);
        lt_voice_frame_set(frame, LT_VOICE_FLUX, flux, LT_MISSING_SILENCE);
        if (block->f0_hz[f] > 0)
            set_voiced(block, f, power);
    }
}
