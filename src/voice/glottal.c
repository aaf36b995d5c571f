/* The glottal flow of the cycle at each voiced frame, by iterative adaptive inverse filtering (Alku 1992),
 * and its shape: NAQ (Alku et al. 2002), QOQ (Hacki 1989), H1-H2, PSP (Alku et al. 1997) and Rd. */
#include "voice/block.h"

#include "voice/lf_model.h"
#include "voice/statistics.h"

enum { TRACT_ORDER = 20, SOURCE_ORDER = 4, SHORTEST_WINDOW = 480, PULSE_POINTS = 32, PULSE_BINS = 256 };
static const float LEAK = 0.99F;

/* The flow's derivative over `count` samples. The speech before them must be readable. */
static void inverse_filter(const float *speech, int count, float *derivative)
{
    float window[LT_MAX_WINDOW], tract_only[LT_MAX_WINDOW], taps[TRACT_ORDER + 1];
    lt_hann(window, count);
    /* Take out a rough source, to see the tract; take that out, to see the source better; and again. */
    lt_lpc_fit(speech, window, count, 1, taps);
    lt_fir(tract_only, speech - 1, count, taps, 2);
    lt_lpc_fit(tract_only, window, count, TRACT_ORDER, taps);
    lt_fir(derivative, speech - TRACT_ORDER, count, taps, TRACT_ORDER + 1);
    lt_integrate(derivative, derivative, count, LEAK);
    lt_lpc_fit(derivative, window, count, SOURCE_ORDER, taps);
    lt_fir(tract_only, speech - SOURCE_ORDER, count, taps, SOURCE_ORDER + 1);
    lt_integrate(tract_only, tract_only, count, LEAK);
    lt_lpc_fit(tract_only, window, count, TRACT_ORDER, taps);
    lt_fir(derivative, speech - TRACT_ORDER, count, taps, TRACT_ORDER + 1);
}

/* Over three periods about a closure, with phases counted from it. */
LT_VECTORISED static void measure_harmonics(const float *closure, float period,
                                            float complex harmonics[LT_LF_HARMONICS])
{
    int reach = (int)(1.5F * period);
    float window[LT_MAX_WINDOW], turn_re[LT_LF_HARMONICS], turn_im[LT_LF_HARMONICS];
    float re[LT_LF_HARMONICS] = {0}, im[LT_LF_HARMONICS] = {0};
    lt_hann(window, 2 * reach + 1);
    for (int h = 0; h < LT_LF_HARMONICS; h++)
        sincosf(2 * (float)G_PI * (float)(h + 1) / period, &turn_im[h], &turn_re[h]);
    for (int i = -reach; i <= reach; i++) {
        float sample = closure[i] * window[i + reach];
        for (int h = 0; h < LT_LF_HARMONICS; h++) {
            float turned = re[h] * turn_re[h] - im[h] * turn_im[h] + sample;
            im[h] = re[h] * turn_im[h] + im[h] * turn_re[h];
            re[h] = turned;
        }
    }
    for (int h = 0; h < LT_LF_HARMONICS; h++)
        harmonics[h] = (re[h] + I * im[h]) * cexpf(-2 * (float)G_PI * I * (float)((h + 1) * reach) / period);
}

/* The curvature of the parabola that fits the top of a pulse's spectrum, for as far as one fits. */
static float spectral_curvature(const lt_block *block, const float pulse[PULSE_POINTS])
{
    float padded[PULSE_BINS] = {0};
    kiss_fft_cpx bins[PULSE_BINS / 2 + 1];
    memcpy(padded, pulse, PULSE_POINTS * sizeof(float));
    kiss_fftr(block->fft_256, padded, bins);
    double sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0, sum_yy = 0, curvature = NAN;
    for (int k = 0; k < PULSE_BINS / 2; k++) {
        double n = k + 1, x = k * k;
        double y =
            10 * log10f((bins[k].r * bins[k].r + bins[k].i * bins[k].i) / (bins[0].r * bins[0].r) + 1e-12F);
        sum_x += x, sum_y += y, sum_xx += x * x, sum_xy += x * y, sum_yy += y * y;
        if (k < 2)
            continue;
        double covariance = sum_xy - sum_x * sum_y / n, slope = covariance / (sum_xx - sum_x * sum_x / n);
        if (k > 2 && !(sum_yy - sum_y * sum_y / n - slope * covariance <= 0.01 * sum_yy))
            break;
        curvature = slope;
    }
    return (float)curvature;
}

static float time_above(const float *flow, int count, float level)
{
    float time = 0;
    for (int i = 0; i < count; i++) {
        float low = MIN(flow[i], flow[i + 1]), high = MAX(flow[i], flow[i + 1]);
        time += low >= level ? 1 : high > level ? (high - level) / (high - low) : 0;
    }
    return time;
}

/* One cycle at a fixed number of points. Ripple in the closed phase would leave the pulse on a pedestal that
 * narrows its spectrum, so the lower quartile counts as no flow. */
static void cut_pulse(const float *flow, int length, float pulse[PULSE_POINTS])
{
    float sorted[PULSE_POINTS];
    for (int i = 0; i < PULSE_POINTS; i++)
        sorted[i] = pulse[i] = flow[(2 * i + 1) * length / (2 * PULSE_POINTS)];
    float closed = lt_select_rank(sorted, PULSE_POINTS, PULSE_POINTS / 4);
    for (int i = 0; i < PULSE_POINTS; i++)
        pulse[i] = MAX(pulse[i] - closed, 0);
}

/* The pulse runs from the closed phase after one closure to that after the next. */
static void set_flow_shape(const lt_block *block, const float *closure, int length, float steady_curvature,
                           lt_voice_frame *frame)
{
    const float *derivative = closure + length / 5;
    float flow[LT_LONGEST_CYCLE + 1] = {0}, steepest = 0, lowest = 0, highest = 0;
    lt_integrate(flow + 1, derivative, length, 1);
    float drift = flow[length] / (float)length;
    for (int i = 1; i <= length; i++) {
        flow[i] -= drift * (float)i;
        steepest = MAX(steepest, drift - derivative[i - 1]);
        lowest = MIN(lowest, flow[i]);
        highest = MAX(highest, flow[i]);
    }
    float pulse[PULSE_POINTS], open_time = time_above(flow, length, (lowest + highest) / 2);
    cut_pulse(flow, length, pulse);
    lt_voice_frame_set(frame, LT_VOICE_NAQ, (highest - lowest) / (steepest * (float)length),
                       LT_MISSING_CYCLES);
    lt_voice_frame_set(frame, LT_VOICE_QOQ, open_time / (float)length, LT_MISSING_CYCLES);
    lt_voice_frame_set(frame, LT_VOICE_PSP, spectral_curvature(block, pulse) / steady_curvature,
                       LT_MISSING_CYCLES);
}

static void set_spectral_shape(const lt_block *block, const float *closure, float period,
                               lt_voice_frame *frame)
{
    float complex harmonics[LT_LF_HARMONICS];
    measure_harmonics(closure, period, harmonics);
    float h1h2_db = 20 * log10f(cabsf(harmonics[0]) / cabsf(harmonics[1]));
    lt_voice_frame_set(frame, LT_VOICE_H1H2, h1h2_db, LT_MISSING_CYCLES);
    for (int h = (int)(block->plan->band_hz * period / LT_VOICE_RATE_HZ); h < LT_LF_HARMONICS; h++)
        harmonics[h] = 0;
    lt_lf_fit fit = lt_lf_fit_harmonics(block->plan->lf, harmonics);
    lt_voice_frame_set(frame, LT_VOICE_RD, fit.rd, LT_MISSING_CYCLES);
    lt_voice_frame_set(frame, LT_VOICE_RD_CONFIDENCE, fit.confidence, LT_MISSING_CYCLES);
}

void lt_find_glottal(lt_block *block)
{
    /* PSP is relative to a flow that never stops, whose spectrum falls fastest. */
    float steady[PULSE_POINTS];
    for (int i = 0; i < PULSE_POINTS; i++)
        steady[i] = 1;
    float steady_curvature = spectral_curvature(block, steady);
    for (int f = LT_MARGIN; f < block->end; f++) {
        if (block->f0_hz[f] == 0)
            continue;
        lt_voice_frame *frame = lt_block_frame(block, f);
        const lt_cycle *cycle = lt_block_cycle_at(block, f);
        if (!cycle) {
            lt_voice_frame_mark(frame, LT_VOICE_NAQ, LT_VOICE_CREAK - LT_VOICE_NAQ, LT_MISSING_CYCLES);
            continue;
        }
        float period = LT_VOICE_RATE_HZ / block->f0_hz[f], derivative[LT_MAX_WINDOW];
        int reach = MAX(MAX((int)(1.5F * period), cycle->length) + 1, SHORTEST_WINDOW / 2);
        inverse_filter(block->speech + cycle->start + cycle->length - reach, 2 * reach, derivative);
        set_flow_shape(block, derivative + reach - cycle->length, cycle->length, steady_curvature, frame);
        set_spectral_shape(block, derivative + reach, period, frame);
    }
}
