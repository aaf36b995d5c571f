/* Syllable nuclei, after de Jong and Wempe (2009): voiced peaks of the level, with a dip on both sides. The
 * level is that of the low formants, so that nasals and fricatives make dips rather than peaks. */
#include "voice/block.h"

enum { WINDOW = 5 * LT_HOP, REACH_FRAMES = LT_MARGIN - 4, TAPS = 33 };
static const float DIP_DB = 2, QUIETEST_DB = -35, VOWEL_CENTRE_HZ = 900;

/* Whether the level falls by a dip, in this direction, before it rises above the peak. */
static bool falls_away(const float *levels_db, int peak, int step)
{
    for (int distance = 1; distance <= REACH_FRAMES; distance++) {
        float level_db = levels_db[peak + step * distance];
        if (level_db > levels_db[peak] || (step < 0 && level_db == levels_db[peak]))
            return false;
        if (level_db < levels_db[peak] - DIP_DB)
            return true;
    }
    /* A long vowel counts once, by the first peak after its onset. */
    return step > 0;
}

/* A broad band about VOWEL_CENTRE_HZ, with no gain at 0 Hz. */
static void make_vowel_filter(float taps[TAPS])
{
    float hann[TAPS], mean = 0, step = 2 * (float)G_PI * VOWEL_CENTRE_HZ / LT_VOICE_RATE_HZ;
    lt_hann(hann, TAPS);
    for (int i = 0, distance = -TAPS / 2; i < TAPS; i++, distance++) {
        taps[i] = hann[i] * cosf(step * (float)distance) * 4 / (TAPS + 1);
        mean += taps[i] * 2 / (TAPS + 1);
    }
    for (int i = 0; i < TAPS; i++)
        taps[i] -= mean * hann[i];
}

void lt_find_syllables(lt_block *block)
{
    float taps[TAPS], window[WINDOW], weighted[WINDOW], levels_db[LT_BLOCK_FRAMES];
    make_vowel_filter(taps);
    lt_fir(block->spare, block->speech - TAPS / 2, block->n_frames * LT_HOP + WINDOW, taps, TAPS);
    lt_hann(window, WINDOW);
    for (int f = 0; f < block->n_frames; f++) {
        const float *band = block->spare + f * LT_HOP - WINDOW / 2;
        lt_multiply(weighted, band, window, WINDOW);
        levels_db[f] = 10 * log10f(lt_dot(weighted, band, WINDOW) * 2 / WINDOW + 1e-12F);
    }
    for (int f = LT_MARGIN; f < block->end; f++)
        lt_block_frame(block, f)->syllable = block->f0_hz[f] > 0 && levels_db[f] > QUIETEST_DB &&
                                             falls_away(levels_db, f, -1) && falls_away(levels_db, f, 1);
}
