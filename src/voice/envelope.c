/* The spectral envelope and the phase that it leaves unexplained, from one spectrum of three periods.
 *
 * The envelope is the true envelope (Röbel and Rodet 2005): cepstral smoothing, repeated until it rests on
 * the harmonics. Warping its cepstrum gives the mel cepstrum. Phase distortion (Degottex and Erro 2014) is
 * the phase step between neighbouring harmonics, once the envelope's minimum phase and the pulse's position
 * are taken out. Its mean describes the pulse's shape, and its deviation the noise. */
#include "voice/block.h"

#include <complex.h>

enum {
    FFT = 1024,
    COARSE_FFT = 256, /* the envelope's */
    N_BINS = COARSE_FFT / 2 + 1,
    MAX_ORDER = 63,
    MAX_ROUNDS = 6,
    N_MCEP = LT_VOICE_HMPDM - LT_VOICE_MCEP,
    N_MEANS = LT_VOICE_HMPDD - LT_VOICE_HMPDM,
    N_DEVIATIONS = LT_VOICE_FORMANT - LT_VOICE_HMPDD,
    NEAR_FRAMES = 2,
};
static const float MEL_ALPHA = 0.42F, UNVOICED_F0_HZ = 100, TOLERANCE = 0.23F /* 2 dB */, RANGE = 1e-9F;

struct lt_envelope_tables {
    float warp[N_MCEP][MAX_ORDER + 1];
    float points_hz[N_MEANS]; /* evenly spaced in mel */
    int n_points;             /* within the recording's band */
};

typedef struct {
    float f0_hz;
    kiss_fft_cpx bins[FFT / 2 + 1]; /* with phases counted from the frame's centre */
    float cepstrum[MAX_ORDER + 1];  /* of the minimum-phase envelope */
} spectrum;

typedef float complex distortions[N_MEANS];

/* Column n is the warped form of z^-n: n passes through the all-pass filter that defines the warping. */
static void make_warp(struct lt_envelope_tables *tables)
{
    double series[N_MCEP] = {1};
    for (int n = 0; n <= MAX_ORDER; n++) {
        double input_before = 0, output_before = 0;
        for (int m = 0; m < N_MCEP; m++) {
            tables->warp[m][n] = fabs(series[m]) < 1e-12 ? 0 : (float)series[m];
            output_before = input_before + MEL_ALPHA * (series[m] - output_before);
            input_before = series[m];
            series[m] = output_before;
        }
    }
}

struct lt_envelope_tables *lt_envelope_tables_new(const lt_voice_plan *plan)
{
    struct lt_envelope_tables *tables = g_new0(struct lt_envelope_tables, 1);
    make_warp(tables);
    for (int i = 0; i < N_MEANS; i++) {
        tables->points_hz[i] = 700 * (powf(1 + 7000.0F / 700, (float)(i + 1) / N_MEANS) - 1);
        tables->n_points += tables->points_hz[i] < 0.9 * plan->band_hz;
    }
    return tables;
}

static void take_spectrum(const lt_block *block, int frame, spectrum *s)
{
    s->f0_hz = block->f0_hz[frame] > 0 ? block->f0_hz[frame] : UNVOICED_F0_HZ;
    int reach = MIN((int)(1.5F * LT_VOICE_RATE_HZ / s->f0_hz), FFT / 2 - 1);
    float window[FFT], samples[FFT] = {0};
    lt_hann(window, 2 * reach + 1);
    /* Blackman's window, scaled so that a harmonic's height is its amplitude. */
    for (int i = 0; i <= reach; i++)
        window[i] = window[2 * reach - i] =
            window[i] * (0.36F + 0.64F * window[i]) / (0.42F * (float)(reach + 1));
    const float *centre = block->speech + frame * LT_HOP;
    lt_multiply(samples, centre, window + reach, reach + 1);
    lt_multiply(samples + FFT - reach, centre - reach, window, reach);
    kiss_fftr(block->fft_1024, samples, s->bins);
}

/* The log amplitude of the peak in each coarse bin. Below the fundamental and above the recording's band
 * there is nothing to measure, so the nearest value is held. */
static void coarse_amplitudes(const lt_block *block, const spectrum *s, float amplitudes[N_BINS])
{
    enum { RATIO = FFT / COARSE_FFT };
    int first = (int)(s->f0_hz * COARSE_FFT / LT_VOICE_RATE_HZ + 0.5F);
    int last = (int)(0.9 * block->plan->band_hz * COARSE_FFT / LT_VOICE_RATE_HZ);
    first = MAX(first, 1);
    float highest = 1e-20F;
    for (int bin = first; bin <= last; bin++) {
        amplitudes[bin] = 0;
        for (int k = RATIO * bin - RATIO / 2; k <= RATIO * bin + RATIO / 2; k++) {
            float power = s->bins[k].r * s->bins[k].r + s->bins[k].i * s->bins[k].i;
            amplitudes[bin] = MAX(amplitudes[bin], power);
        }
        highest = MAX(highest, amplitudes[bin]);
    }
    for (int bin = first; bin <= last; bin++)
        amplitudes[bin] = logf(MAX(amplitudes[bin], RANGE * highest)) / 2;
    for (int bin = 0; bin < N_BINS; bin++)
        amplitudes[bin] = amplitudes[CLAMP(bin, first, last)];
}

/* Keeps the cepstrum of `amplitudes` up to `order`, and gives its spectrum: the smoothed log amplitude as the
 * real part, and the minimum phase as the imaginary. */
static void smooth(const lt_block *block, const float amplitudes[N_BINS], int order, float *cepstrum,
                   kiss_fft_cpx envelope[N_BINS])
{
    float samples[COARSE_FFT];
    for (int bin = 0; bin < N_BINS; bin++)
        samples[bin] = samples[(COARSE_FFT - bin) % COARSE_FFT] = amplitudes[bin];
    kiss_fftr(block->fft_256, samples, envelope);
    memset(samples, 0, sizeof samples);
    for (int n = 0; n <= order; n++)
        samples[n] = envelope[n].r * (n ? 2.0F : 1.0F) / COARSE_FFT;
    memcpy(cepstrum, samples, (MAX_ORDER + 1) * sizeof(float));
    kiss_fftr(block->fft_256, samples, envelope);
}

static void find_true_envelope(const lt_block *block, spectrum *s, kiss_fft_cpx envelope[N_BINS])
{
    float amplitudes[N_BINS], excess = INFINITY;
    coarse_amplitudes(block, s, amplitudes);
    int order = MIN((int)(LT_VOICE_RATE_HZ / (2 * s->f0_hz)), MAX_ORDER);
    for (int round = 0; round < MAX_ROUNDS && excess > TOLERANCE; round++) {
        smooth(block, amplitudes, order, s->cepstrum, envelope);
        excess = 0;
        for (int bin = 0; bin < N_BINS; bin++) {
            excess = MAX(excess, amplitudes[bin] - envelope[bin].r);
            amplitudes[bin] = MAX(amplitudes[bin], envelope[bin].r);
        }
    }
}

/* A harmonic's phase less the envelope's, as a point on the unit circle. */
static float complex excess_phase(const spectrum *s, const kiss_fft_cpx envelope[N_BINS], int harmonic)
{
    float cycles = fminf((float)harmonic * s->f0_hz / LT_VOICE_RATE_HZ, 0.499F),
          position = cycles * COARSE_FFT;
    int bin = (int)position;
    float sine, cosine,
        phase = envelope[bin].i + (position - (float)bin) * (envelope[bin + 1].i - envelope[bin].i);
    sincosf(phase, &sine, &cosine);
    kiss_fft_cpx value = s->bins[(int)(cycles * FFT + 0.5F)];
    return __builtin_complex(value.r, value.i) * __builtin_complex(cosine, -sine) /
           sqrtf(value.r * value.r + value.i * value.i + 1e-30F);
}

static void measure_distortions(const struct lt_envelope_tables *tables, const spectrum *s,
                                const kiss_fft_cpx envelope[N_BINS], distortions out)
{
    float complex fundamental = excess_phase(s, envelope, 1);
    for (int i = 0; i < tables->n_points; i++) {
        int harmonic = MAX((int)(tables->points_hz[i] / s->f0_hz), 1);
        out[i] = excess_phase(s, envelope, harmonic + 1) *
                 conjf(excess_phase(s, envelope, harmonic) * fundamental);
    }
}

/* The circular mean and deviation over 50 ms. A deviation's band pools the points around it. */
static void set_phase(const lt_block *block, int frame, distortions *all)
{
    int n_points = block->plan->envelope->n_points, count = 0;
    distortions sums = {0};
    for (int f = frame - NEAR_FRAMES; f <= frame + NEAR_FRAMES; f++) {
        count += !lt_block_is_silent(block, f);
        for (int i = 0; i < n_points; i++)
            sums[i] += all[f][i];
    }
    lt_voice_frame *out = lt_block_frame(block, frame);
    lt_voice_frame_mark(out, LT_VOICE_HMPDM, N_MEANS + N_DEVIATIONS, LT_MISSING_BAND);
    float agreement[N_MEANS];
    for (int i = 0; i < n_points; i++) {
        lt_voice_frame_set(out, LT_VOICE_HMPDM + i, cargf(sums[i]), LT_MISSING_SILENCE);
        agreement[i] = sqrtf(crealf(sums[i] * conjf(sums[i]))) / (float)count;
    }
    for (int i = 0; i < n_points; i += 2) {
        float pooled =
            (agreement[MAX(i - 1, 0)] + 2 * agreement[i] + agreement[MIN(i + 1, n_points - 1)]) / 4;
        lt_voice_frame_set(out, LT_VOICE_HMPDD + i / 2, sqrtf(2 * logf(1 / CLAMP(pooled, 1e-3F, 1))),
                           LT_MISSING_SILENCE);
    }
}

static void set_mel_cepstrum(const lt_block *block, int frame, spectrum *s)
{
    s->cepstrum[0] -= logf(block->plan->gain);
    for (int m = 0; m < N_MCEP; m++)
        lt_voice_frame_set(lt_block_frame(block, frame), LT_VOICE_MCEP + m,
                           lt_dot(block->plan->envelope->warp[m], s->cepstrum, MAX_ORDER + 1),
                           LT_MISSING_SILENCE);
}

void lt_find_envelope(lt_block *block)
{
    bool wants_cepstrum = lt_voice_has_family(block->plan->options.families, LT_FAMILY_CEPSTRUM);
    bool wants_phase = lt_voice_has_family(block->plan->options.families, LT_FAMILY_PHASE);
    g_autofree distortions *all = g_new0(distortions, block->n_frames);
    for (int f = LT_MARGIN - NEAR_FRAMES; f < block->end + NEAR_FRAMES; f++) {
        if (lt_block_is_silent(block, f))
            continue;
        spectrum s;
        kiss_fft_cpx envelope[N_BINS];
        take_spectrum(block, f, &s);
        find_true_envelope(block, &s, envelope);
        if (wants_phase)
            measure_distortions(block->plan->envelope, &s, envelope, all[f]);
        if (wants_cepstrum && f >= LT_MARGIN && f < block->end)
            set_mel_cepstrum(block, f, &s);
    }
    for (int f = LT_MARGIN; wants_phase && f < block->end; f++)
        if (!lt_block_is_silent(block, f))
            set_phase(block, f, all);
}
