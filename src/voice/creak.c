/* Creak, from the three cues of Ishi et al. (2008): separate pulses in the power over 4 ms, neighbouring
 * pulses that resemble each other, and no regular voicing at a modal pitch. The score is the product of a
 * soft threshold on each. It is not a trained probability. */
#include "voice/block.h"

enum {
    STEP = LT_LOW_RATE_HZ / 500, /* 2 ms */
    STEPS_PER_FRAME = LT_LOW_HOP / STEP,
    FALL_STEPS = 5,
    LONGEST_GAP_STEPS = 25,
    PULSE_SAMPLES = LT_LOW_RATE_HZ / 100,
};
static const float SHALLOWEST_DB = 4, QUIETEST_DB = -35;

static float soft_step(float value, float threshold, float width)
{
    return 1 / (1 + expf((threshold - value) / width));
}

/* How far the power falls within 10 ms on both sides; 0 unless it is the peak of those 20 ms. */
static float pulse_depth_db(const float *power_db)
{
    float depth_db = INFINITY;
    for (int side = -1; side <= 1; side += 2) {
        float fall_db = 0;
        for (int i = 1; i <= FALL_STEPS; i++) {
            if (i < FALL_STEPS && power_db[side * i] > *power_db)
                return 0;
            fall_db = MAX(fall_db, *power_db - power_db[side * i]);
        }
        depth_db = MIN(depth_db, fall_db);
    }
    return *power_db > QUIETEST_DB ? depth_db : 0;
}

static float similarity(const float *first, const float *second)
{
    float best = 0, energy = lt_dot(first, first, PULSE_SAMPLES);
    for (const float *other = second - STEP; other <= second + STEP; other++) {
        float scale = sqrtf(energy * lt_dot(other, other, PULSE_SAMPLES) + 1e-20F);
        best = fmaxf(best, lt_dot(first, other, PULSE_SAMPLES) / scale);
    }
    return best;
}

static float score(const lt_block *block, int frame, const float *depths_db)
{
    int before = frame * STEPS_PER_FRAME, after = before + 1;
    while (after - before <= LONGEST_GAP_STEPS && depths_db[before] < SHALLOWEST_DB)
        before--;
    while (after - before <= LONGEST_GAP_STEPS && depths_db[after] < SHALLOWEST_DB)
        after++;
    if (after - before > LONGEST_GAP_STEPS)
        return 0;
    const float *onset = block->low - 2 * STEP;
    float modal = soft_step(block->f0_hz[frame], 75, 4) * soft_step(block->periodicity[frame], 0.55F, 0.05F);
    return soft_step(MIN(depths_db[before], depths_db[after]), 7, 1) *
           soft_step(similarity(onset + before * STEP, onset + after * STEP), 0.7F, 0.05F) * (1 - modal);
}

void lt_find_creak(lt_block *block)
{
    float power_db[LT_BLOCK_FRAMES * STEPS_PER_FRAME], depths_db[LT_BLOCK_FRAMES * STEPS_PER_FRAME] = {0};
    int n_steps = block->n_frames * STEPS_PER_FRAME;
    for (int i = 0; i < n_steps; i++) {
        const float *samples = block->low + (i - 1) * STEP;
        power_db[i] = 10 * log10f(lt_dot(samples, samples, 2 * STEP) / (2 * STEP) + 1e-12F);
    }
    for (int i = FALL_STEPS; i < n_steps - FALL_STEPS; i++)
        depths_db[i] = pulse_depth_db(power_db + i);
    for (int f = LT_MARGIN; f < block->end; f++)
        if (!lt_block_is_silent(block, f))
            lt_voice_frame_set(lt_block_frame(block, f), LT_VOICE_CREAK, score(block, f, depths_db),
                               LT_MISSING_SILENCE);
}
