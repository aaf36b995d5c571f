/* Two measures of how abruptly the glottis closes, from a wavelet at each octave from 8 kHz down to 125 Hz
 * (Kane and Gobl 2011, 2013). Peak slope is the slope of the speech's peak amplitude across the octaves. MDQ
 * is how far the residual's maxima stray from the closure, in periods. */
#include "voice/block.h"

enum { N_OCTAVES = 7, SPREAD = 3, MAX_TAPS = 2 * (SPREAD << (N_OCTAVES - 1)) + 1, PEAK_HOPS = 4, LANES = 8 };

typedef struct {
    float taps[MAX_TAPS];
    int reach;
} wavelet;

/* A cosine under a Gaussian half its period wide; every octave has the same gain. */
static void make_wavelet(wavelet *w, int octave)
{
    float width = (float)(1 << octave);
    w->reach = SPREAD << octave;
    for (int i = -w->reach; i <= w->reach; i++) {
        float x = (float)i / width;
        w->taps[i + w->reach] =
            cosf((float)G_PI * x) * expf(-x * x / 2) / width / (octave == 0 ? 2.0F : 1.0F);
    }
}

static void apply(const wavelet *w, const float *signal, int count, float *band)
{
    lt_fir(band, signal - w->reach, count, w->taps, 2 * w->reach + 1);
}

LT_VECTORISED static float hop_peak(const wavelet *w, const float *speech)
{
    float band[LT_HOP], peaks[LANES] = {0};
    apply(w, speech, LT_HOP, band);
    for (int i = 0; i < LT_HOP; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            peaks[lane] = MAX(peaks[lane], fabsf(band[i + lane]));
    return peaks[lt_peak_position(peaks, LANES)];
}

/* In decades of amplitude for each octave up, over 40 ms. `peaks` caches each hop's; 0 is not yet known. */
static float peak_slope(const lt_block *block, const wavelet *wavelets, int first_octave, int frame,
                        float peaks[][N_OCTAVES])
{
    float middle = (float)(first_octave + N_OCTAVES - 1) / 2, covariance = 0, variance = 0;
    for (int octave = first_octave; octave < N_OCTAVES; octave++) {
        float peak = 1e-9F, height = middle - (float)octave;
        for (int hop = frame - PEAK_HOPS / 2; hop < frame + PEAK_HOPS / 2; hop++) {
            if (peaks[hop][octave] == 0)
                peaks[hop][octave] = hop_peak(&wavelets[octave], block->speech + hop * LT_HOP);
            peak = MAX(peak, peaks[hop][octave]);
        }
        covariance += height * log10f(peak);
        variance += height * height;
    }
    return covariance / variance;
}

static float dispersion(const lt_block *block, const wavelet *wavelets, int first_octave,
                        const lt_cycle *cycle)
{
    int reach = cycle->length / 5, distances = 0;
    for (int octave = first_octave; octave < N_OCTAVES; octave++) {
        float band[LT_LONGEST_CYCLE];
        apply(&wavelets[octave], block->residual + cycle->start - reach, 2 * reach + 1, band);
        distances += abs(lt_peak_position(band, 2 * reach + 1) - reach);
    }
    return (float)distances / (float)((N_OCTAVES - first_octave) * cycle->length);
}

void lt_find_wavelets(lt_block *block)
{
    wavelet wavelets[N_OCTAVES];
    for (int octave = 0; octave < N_OCTAVES; octave++)
        make_wavelet(&wavelets[octave], octave);
    /* Telephone speech leaves the top octave empty. */
    int first_octave = block->plan->band_hz < 6000;
    float peaks[LT_BLOCK_FRAMES][N_OCTAVES] = {0};
    for (int f = LT_MARGIN; f < block->end; f++) {
        if (block->f0_hz[f] == 0)
            continue;
        lt_voice_frame *frame = lt_block_frame(block, f);
        const lt_cycle *cycle = lt_block_cycle_at(block, f);
        lt_voice_frame_set(frame, LT_VOICE_PEAK_SLOPE, peak_slope(block, wavelets, first_octave, f, peaks),
                           LT_MISSING_SILENCE);
        lt_voice_frame_set(frame, LT_VOICE_MDQ,
                           cycle ? dispersion(block, wavelets, first_octave, cycle) : NAN, LT_MISSING_CYCLES);
    }
}
