/* Where the speech is, judged by each frame's power against the recording's own loud and quiet levels. */
#include "voice/audio.h"

#include "voice/statistics.h"

#include <math.h>

enum { SHORTEST_SPEECH_FRAMES = 5, SHORTEST_GAP_FRAMES = 10, LOUD_FRAMES = 10, OWN_TURN_FRAMES = 30 };
static const float STEADY_DB = 8;

static float decibels(float db)
{
    return exp10f(db / 10);
}

/* `channel` counts from 1; anything less is the mix. */
static float power_at(const lt_audio *audio, int channel, size_t frame)
{
    const float *powers = &g_array_index(audio->powers, float, frame * audio->format.n_channels);
    if (channel > 0)
        return powers[channel - 1];
    float sum = 0;
    for (int i = 0; i < audio->format.n_channels; i++)
        sum += fabsf(audio->mix[i]) * powers[i];
    return sum;
}

/* Over 30 ms, which holds a whole cycle of any voice. */
static float smooth_power_at(const lt_audio *audio, int channel, size_t frame)
{
    return (power_at(audio, channel, frame - (frame > 0)) + power_at(audio, channel, frame) +
            power_at(audio, channel, MIN(frame + 1, audio->n_frames - 1))) /
           3;
}

static lt_levels measure_levels(const lt_audio *audio, int channel)
{
    g_autofree float *powers = g_new(float, audio->n_frames);
    size_t count = 0;
    for (size_t frame = 0; frame < audio->n_frames; frame++)
        if (power_at(audio, channel, frame) > 0)
            powers[count++] = smooth_power_at(audio, channel, frame);
    if (count == 0)
        return (lt_levels){0};
    /* A knock or a cough must not set the loud level. */
    size_t n_louder = MIN(MAX(LOUD_FRAMES, count / 200), count / 10);
    return (lt_levels){lt_select_rank(powers, count, count - 1 - n_louder),
                       lt_select_rank(powers, count, count / 10)};
}

/* A level `share` of the way from the floor to loud speech, in decibels, and at most `depth_db` under the
 * latter. A recording of one steady level, such as a held vowel, lies wholly above it. */
static float level_between(lt_levels levels, float share, float depth_db)
{
    float range_db = 10 * log10f(levels.loud / levels.floor);
    float below_db = range_db < STEADY_DB ? 2 * STEADY_DB : fminf((1 - share) * range_db, depth_db);
    return fmaxf(levels.loud * decibels(-below_db), decibels(-90));
}

bool lt_audio_channel_is_live(const lt_audio *audio, int index)
{
    for (int other = 0; other < audio->format.n_channels; other++)
        if (audio->levels[index].loud < audio->levels[other].loud * decibels(-30))
            return false;
    return true;
}

/* Steady noise is no speaker. */
static bool has_speaker(const lt_audio *audio, int channel)
{
    lt_levels levels = audio->levels[channel - 1];
    return lt_audio_channel_is_live(audio, channel - 1) && levels.loud > levels.floor * decibels(12);
}

/* A channel's power relative to its own loud level, so that microphones need not be matched. */
static float relative_power(const lt_audio *audio, int channel, size_t frame)
{
    return smooth_power_at(audio, channel, frame) / audio->levels[channel - 1].loud;
}

static bool has_own_turns(const lt_audio *audio, int channel, int other)
{
    size_t n_loud = 0, n_alone = 0;
    float loud = decibels(-15), margin = decibels(12);
    for (size_t frame = 0; frame < audio->n_frames; frame++) {
        float power = relative_power(audio, channel, frame);
        n_loud += power > loud;
        n_alone += power > loud && power > margin * relative_power(audio, other, frame);
    }
    return n_alone >= OWN_TURN_FRAMES && n_alone >= n_loud / 10;
}

void lt_audio_measure_channels(lt_audio *audio)
{
    int n_channels = audio->format.n_channels;
    for (int channel = 1; channel <= n_channels; channel++)
        audio->levels[channel - 1] = measure_levels(audio, channel);
    for (int a = 1; a <= n_channels; a++)
        for (int b = 1; b < a && !audio->separate_speakers; b++)
            audio->separate_speakers = has_speaker(audio, a) && has_speaker(audio, b) &&
                                       has_own_turns(audio, a, b) && has_own_turns(audio, b, a);
}

/* Whether a sound is only another channel's speaker, picked up by this one's microphone. */
static bool is_crosstalk(const lt_audio *audio, int channel, size_t start, size_t end)
{
    if (channel <= 0 || !audio->separate_speakers)
        return false;
    for (int other = 1; other <= audio->format.n_channels; other++) {
        if (other == channel || !has_speaker(audio, other))
            continue;
        size_t n_own = 0;
        float margin = decibels(8);
        for (size_t frame = start; frame < end; frame++)
            n_own += margin * relative_power(audio, channel, frame) > relative_power(audio, other, frame);
        if (n_own < MIN((end - start) / 2, OWN_TURN_FRAMES))
            return true;
    }
    return false;
}

/* The end of the run of frames with `bit` that begins at `start`, across gaps shorter than `min_gap`. */
static size_t run_end(const guint8 *bits, size_t count, guint8 bit, size_t start, double min_gap)
{
    size_t end = start + 1;
    for (size_t frame = end; frame < count && (double)(frame - end) < min_gap; frame++)
        if (bits[frame] & bit)
            end = frame + 1;
    return end;
}

/* Closes the gaps of stop consonants, and drops clicks, breaths and crosstalk. */
static void settle_speech(const lt_audio *audio, int channel, lt_levels levels, guint8 *bits)
{
    float needed = level_between(levels, 0.4F, 28);
    for (size_t start = 0; start < audio->n_frames; start++) {
        if (!(bits[start] & LT_FRAME_SPEECH))
            continue;
        size_t end = run_end(bits, audio->n_frames, LT_FRAME_SPEECH, start, SHORTEST_GAP_FRAMES), n_loud = 0;
        for (size_t frame = start; frame < end; frame++)
            n_loud += smooth_power_at(audio, channel, frame) > needed;
        bool speech = n_loud >= SHORTEST_SPEECH_FRAMES && !is_crosstalk(audio, channel, start, end);
        for (; start < end; start++)
            bits[start] = (bits[start] & ~LT_FRAME_SPEECH) | (speech ? LT_FRAME_SPEECH : 0);
    }
}

guint8 *lt_audio_activity(const lt_audio *audio, int channel, lt_levels *levels)
{
    if (audio->format.n_channels == 1)
        channel = 1;
    *levels = channel > 0 ? audio->levels[channel - 1] : measure_levels(audio, channel);
    float threshold = level_between(*levels, 0.25F, 35);
    float background = fminf(levels->floor * decibels(4), levels->loud * decibels(-25));
    guint8 *bits = g_new(guint8, audio->n_frames);
    for (size_t frame = 0; frame < audio->n_frames; frame++) {
        float power = smooth_power_at(audio, channel, frame);
        bits[frame] = power_at(audio, channel, frame) == 0 ? LT_FRAME_SILENT
                      : power > threshold                  ? LT_FRAME_SPEECH
                      : power < background                 ? LT_FRAME_BACKGROUND
                                                           : 0;
    }
    settle_speech(audio, channel, *levels, bits);
    return bits;
}

GArray *lt_audio_speech(const lt_audio *audio, int channel, double min_pause_s)
{
    g_assert(channel <= audio->format.n_channels);
    lt_levels levels;
    g_autofree guint8 *bits = lt_audio_activity(audio, channel, &levels);
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(lt_time_span));
    double min_gap = fmax(min_pause_s * LT_VOICE_FRAMES_PER_S, 1);
    for (size_t start = 0; start < audio->n_frames; start++) {
        if (!(bits[start] & LT_FRAME_SPEECH))
            continue;
        size_t end = run_end(bits, audio->n_frames, LT_FRAME_SPEECH, start, min_gap);
        lt_time_span span = {(double)start / LT_VOICE_FRAMES_PER_S, (double)end / LT_VOICE_FRAMES_PER_S};
        g_array_append_val(spans, span);
        start = end;
    }
    return spans;
}
