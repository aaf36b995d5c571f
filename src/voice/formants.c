/* Formants, as the poles of linear prediction, with Praat's window, pre-emphasis and two poles a formant. The
 * prediction is fitted to the spectrum below the ceiling (Makhoul 1975), which spares resampling to it. */
#include "voice/block.h"

enum {
    FFT = 512,
    N_BINS = FFT / 2 + 1,
    N_FORMANTS = LT_VOICE_LOUDNESS - LT_VOICE_FORMANT,
    MAX_ORDER = 2 * N_FORMANTS,
    LANES = 16,
    MAX_ROUNDS = 60,
};
static const double WINDOW_SIGMA_S = 0.0051, EMPHASIS_HZ = 50, EDGE_HZ = 50;

struct lt_formant_tables {
    float window[FFT];
    float cosines[MAX_ORDER + 1][N_BINS]; /* from a power spectrum to its emphasised autocorrelation */
    float start_re[LANES], start_im[LANES];
    int n_bins, order;
    float ceiling_hz;
};

struct lt_formant_tables *lt_formant_tables_new(const lt_voice_plan *plan)
{
    struct lt_formant_tables *tables = g_new0(struct lt_formant_tables, 1);
    /* A narrow band holds fewer formants. Its last twentieth is the resampler's slope. */
    double ceiling_hz = fmin(plan->options.formant_max_hz, 0.95 * plan->band_hz);
    tables->order = 2 * (int)fmin(ceil(N_FORMANTS * ceiling_hz / plan->options.formant_max_hz), N_FORMANTS);
    int last = (int)lround(ceiling_hz * FFT / LT_VOICE_RATE_HZ);
    tables->n_bins = last + 1;
    tables->ceiling_hz = (float)last * LT_VOICE_RATE_HZ / FFT;
    double emphasis = exp(-G_PI * EMPHASIS_HZ / tables->ceiling_hz);
    for (int bin = 0; bin <= last; bin++) {
        double angle = G_PI * bin / last;
        double weight = (1 + emphasis * emphasis - 2 * emphasis * cos(angle)) * (bin % last ? 1 : 0.5);
        for (int lag = 0; lag <= tables->order; lag++)
            tables->cosines[lag][bin] = (float)(weight * cos(lag * angle));
    }
    double scale = 1 / (WINDOW_SIGMA_S * LT_VOICE_RATE_HZ), edge = exp(-pow(scale * FFT / 2, 2) / 2);
    for (int i = 0; i < FFT; i++)
        tables->window[i] = (float)(exp(-pow(scale * (i - FFT / 2.0), 2) / 2) - edge);
    /* Starts that are not mirror images, so that a pair can part into two real roots. */
    for (int i = 0; i < tables->order; i++) {
        tables->start_re[i] = (float)(0.9 * cos(2 * G_PI * (i + 0.35) / tables->order));
        tables->start_im[i] = (float)(0.9 * sin(2 * G_PI * (i + 0.35) / tables->order));
    }
    return tables;
}

/* One round of Aberth's method for all roots of the polynomial at once. Gives whether they have settled. */
LT_VECTORISED static bool improve_roots(const double *a, int order, float *restrict re, float *restrict im)
{
    float value_re[LANES], value_im[LANES] = {0}, slope_re[LANES] = {0}, slope_im[LANES] = {0};
    float push_re[LANES] = {0}, push_im[LANES] = {0}, moves[LANES];
    for (int i = 0; i < LANES; i++)
        value_re[i] = 1;
    for (int k = 0; k < order; k++) {
        float coefficient = (float)a[k + 1], other_re = re[k], other_im = im[k];
        for (int i = 0; i < LANES; i++) {
            float slope = slope_re[i] * re[i] - slope_im[i] * im[i] + value_re[i];
            slope_im[i] = slope_re[i] * im[i] + slope_im[i] * re[i] + value_im[i];
            slope_re[i] = slope;
            float value = value_re[i] * re[i] - value_im[i] * im[i] + coefficient;
            value_im[i] = value_re[i] * im[i] + value_im[i] * re[i];
            value_re[i] = value;
            /* A root's distance from itself is zero, and so is its push. */
            float x = re[i] - other_re, y = im[i] - other_im, inverse = 1 / (x * x + y * y + 1e-12F);
            push_re[i] += x * inverse;
            push_im[i] -= y * inverse;
        }
    }
    for (int i = 0; i < LANES; i++) {
        float x = slope_re[i] - (value_re[i] * push_re[i] - value_im[i] * push_im[i]);
        float y = slope_im[i] - (value_re[i] * push_im[i] + value_im[i] * push_re[i]);
        float inverse = 1 / (x * x + y * y + 1e-20F);
        float step_re = (value_re[i] * x + value_im[i] * y) * inverse;
        float step_im = (value_im[i] * x - value_re[i] * y) * inverse;
        re[i] -= step_re;
        im[i] -= step_im;
        moves[i] = step_re * step_re + step_im * step_im;
    }
    bool settled = true;
    for (int i = 0; i < LANES; i++) {
        settled &= i >= order || moves[i] < 1e-6F;
        if (i >= order)
            re[i] = im[i] = 0;
    }
    return settled;
}

/* Gives how many there are, lowest first. */
static int find_resonances(const struct lt_formant_tables *tables, const double *a, float *resonances_hz)
{
    float re[LANES], im[LANES];
    memcpy(re, tables->start_re, sizeof re);
    memcpy(im, tables->start_im, sizeof im);
    for (int round = 0; !improve_roots(a, tables->order, re, im); round++)
        if (round == MAX_ROUNDS)
            return 0;
    int count = 0;
    for (int i = 0; i < tables->order; i++) {
        float hz = im[i] > 0 ? atan2f(im[i], re[i]) / (float)G_PI * tables->ceiling_hz : 0;
        if (hz < EDGE_HZ || hz > tables->ceiling_hz - EDGE_HZ)
            continue;
        int slot = count++;
        for (; slot > 0 && resonances_hz[slot - 1] > hz; slot--)
            resonances_hz[slot] = resonances_hz[slot - 1];
        resonances_hz[slot] = hz;
    }
    return count;
}

static void predict(const lt_block *block, int frame, double *a)
{
    const struct lt_formant_tables *tables = block->plan->formants;
    float samples[FFT], power[N_BINS];
    kiss_fft_cpx bins[N_BINS];
    lt_multiply(samples, block->speech + frame * LT_HOP - FFT / 2, tables->window, FFT);
    kiss_fftr(block->fft_512, samples, bins);
    for (int bin = 0; bin < tables->n_bins; bin++)
        power[bin] = bins[bin].r * bins[bin].r + bins[bin].i * bins[bin].i;
    double r[MAX_ORDER + 1];
    for (int lag = 0; lag <= tables->order; lag++)
        r[lag] = lt_dot(tables->cosines[lag], power, tables->n_bins);
    lt_levinson(r, tables->order, a);
}

void lt_find_formants(lt_block *block)
{
    const struct lt_formant_tables *tables = block->plan->formants;
    for (int f = LT_MARGIN; f < block->end; f++) {
        if (lt_block_is_silent(block, f))
            continue;
        double a[MAX_ORDER + 1];
        float resonances_hz[MAX_ORDER];
        predict(block, f, a);
        int count = find_resonances(tables, a, resonances_hz);
        for (int i = 0; i < N_FORMANTS; i++)
            lt_voice_frame_set(lt_block_frame(block, f), LT_VOICE_FORMANT + i,
                               i < count ? resonances_hz[i] : NAN,
                               i < tables->order / 2 ? LT_MISSING_RESONANCE : LT_MISSING_BAND);
    }
}
