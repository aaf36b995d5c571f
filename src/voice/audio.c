/* The first reading of a recording: its length, each frame's power, and how its channels relate. Analysis
 * needs these before its first frame, and they are all that is kept of the whole. */
#include "voice/audio.h"

#include <math.h>
#include <unistd.h>

enum { MIN_RATE_HZ = 8000, MAX_RATE_HZ = 384000, MAX_HOURS = 24, SHORTEST_FRAMES = 5 };
static const double RUMBLE_HZ = 120, CLIPPED_SHARE = 0.001, OPPOSED_CORRELATION = -0.3;

typedef struct {
    float last[LT_AUDIO_MAX_CHANNELS], once[LT_AUDIO_MAX_CHANNELS],
        twice[LT_AUDIO_MAX_CHANNELS];                              /* filters' states */
    double products[LT_AUDIO_MAX_CHANNELS][LT_AUDIO_MAX_CHANNELS]; /* of two channels, the lower first */
    size_t n_clipped;
} survey;

/* High-passes one channel of a frame in place, and gives its power. */
static float filter_channel(survey *s, const lt_audio_format *format, int channel, float *samples,
                            size_t count)
{
    float pole = (float)exp(-2 * G_PI * RUMBLE_HZ / format->rate_hz);
    float last = s->last[channel], once = s->once[channel], twice = s->twice[channel], energy = 0;
    size_t n_changes = 0, n_clipped = 0;
    for (size_t i = 0; i < count; i++) {
        float *sample = &samples[i * format->n_channels + channel], step = *sample - last;
        n_changes += step != 0;
        n_clipped += (step == 0) & (fabsf(last) > 0.99F);
        last = *sample;
        float filtered = pole * once + step;
        *sample = twice = pole * twice + (filtered - once);
        once = filtered;
        energy += twice * twice;
    }
    s->last[channel] = last;
    s->once[channel] = fabsf(once) < 1e-12F ? 0 : once;
    s->twice[channel] = fabsf(twice) < 1e-12F ? 0 : twice;
    s->n_clipped += n_clipped;
    /* The filters' gain depends on the rate. */
    return n_changes > 1 ? energy * pole * pole / (float)count : 0;
}

static void survey_frame(lt_audio *audio, survey *s, float *samples, size_t count)
{
    int n_channels = audio->format.n_channels;
    for (int channel = 0; channel < n_channels; channel++) {
        if (audio->n_samples == 0)
            s->last[channel] = samples[channel];
        float power = filter_channel(s, &audio->format, channel, samples, count);
        g_array_append_val(audio->powers, power);
        s->products[channel][channel] += (double)power * (double)count;
        for (int other = 0; other < channel; other++)
            for (size_t i = 0; i < count; i++)
                s->products[other][channel] +=
                    samples[i * n_channels + other] * samples[i * n_channels + channel];
    }
    audio->n_samples += count;
    audio->n_frames++;
}

static bool read_powers(lt_audio *audio, lt_decoder *decoder, survey *s, const lt_observer *observer,
                        GError **error)
{
    size_t rate_hz = audio->format.rate_hz, n_channels = audio->format.n_channels;
    size_t limit = (size_t)audio->max_minutes * 60 * rate_hz;
    g_autofree float *second = g_new(float, rate_hz *n_channels);
    /* Frames are centred on their times, so the first is half as long and each read ends on a frame's edge.
     */
    for (size_t n_frames = 1;; n_frames = LT_VOICE_FRAMES_PER_S) {
        if (MAX(audio->n_samples, audio->format.n_declared) > limit)
            return lt_fail(error, LT_ERROR_INPUT, "%s is longer than %d %s; split it", audio->name,
                           audio->format.is_upload ? audio->max_minutes : MAX_HOURS,
                           audio->format.is_upload ? "min" : "hours");
        size_t start = audio->n_samples, half = 2 * LT_VOICE_FRAMES_PER_S;
        size_t wanted = (2 * (audio->n_frames + n_frames) - 1) * rate_hz / half - start;
        size_t count = lt_decoder_read(decoder, second, wanted);
        while (audio->n_samples < start + count) {
            size_t end = MIN((2 * audio->n_frames + 1) * rate_hz / half, start + count);
            survey_frame(audio, s, second + (audio->n_samples - start) * n_channels, end - audio->n_samples);
        }
        if (count < wanted)
            break;
        lt_observer_progress(observer, "Reading", (double)audio->n_samples, (double)audio->format.n_declared,
                             NULL);
    }
    lt_observer_progress(observer, "Reading", 1, 1, NULL);
    return audio->n_samples > 0 || lt_fail(error, LT_ERROR_INPUT, "%s holds no samples", audio->name);
}

/* Dead channels are left out, and one that opposes the loudest is turned over, so that it cannot cancel it.
 */
static void choose_mix(lt_audio *audio, const survey *s, const lt_observer *observer)
{
    int n_channels = audio->format.n_channels, loudest = 0, n_live = 0;
    for (int i = 0; i < n_channels; i++) {
        n_live += lt_audio_channel_is_live(audio, i);
        if (audio->levels[i].loud > audio->levels[loudest].loud)
            loudest = i;
    }
    for (int i = 0; i < n_channels; i++) {
        if (!lt_audio_channel_is_live(audio, i))
            continue;
        bool opposed = s->products[MIN(i, loudest)][MAX(i, loudest)] <
                       OPPOSED_CORRELATION * sqrt(s->products[i][i] * s->products[loudest][loudest]);
        audio->mix[i] = (opposed ? -1.0F : 1.0F) / (float)n_live;
        if (opposed)
            lt_observer_warn(observer, "%s: channel %d has the opposite polarity, and is inverted in the mix",
                             audio->name, i + 1);
    }
}

static void tell_defects(const lt_audio *audio, lt_decoder *decoder, const survey *s,
                         const lt_observer *observer)
{
    const char *name = audio->name;
    double duration_s = lt_audio_duration_s(audio);
    if (audio->format.unfinished)
        lt_observer_warn(observer, "%s: the header has the wrong size; read the %.2f s that the file holds",
                         name, duration_s);
    else if (lt_decoder_stopped_short(decoder))
        lt_observer_warn(observer, "%s: only its first %.2f s could be read; install ffmpeg to read the rest",
                         name, duration_s);
    else if (lt_decoder_broke_off(decoder) || audio->n_samples < audio->format.n_declared)
        lt_observer_warn(observer, "%s is damaged or cut short; only %.2f s could be read", name, duration_s);
    if (lt_decoder_n_invalid(decoder) > 0)
        lt_observer_warn(observer, "%s: %zu samples are not usable numbers, and were read as 0", name,
                         lt_decoder_n_invalid(decoder));
    double clipped = (double)s->n_clipped / (double)(audio->n_samples * audio->format.n_channels);
    if (clipped > CLIPPED_SHARE && audio->levels[0].loud < 1)
        lt_observer_warn(observer, "%s: %.1f%% of the samples are clipped, which distorts voice quality",
                         name, 100 * clipped);
    if (audio->n_frames < SHORTEST_FRAMES)
        lt_observer_warn(observer, "%s lasts %.0f ms, which is shorter than one analysis window", name,
                         1000 * duration_s);
}

static bool check_format(const lt_audio *audio, GError **error)
{
    if (audio->format.rate_hz < MIN_RATE_HZ || audio->format.rate_hz > MAX_RATE_HZ)
        return lt_fail(error, LT_ERROR_INPUT, "%s is sampled at %d Hz; speech needs %d to %d", audio->name,
                       audio->format.rate_hz, MIN_RATE_HZ, MAX_RATE_HZ);
    return audio->format.n_channels <= LT_AUDIO_MAX_CHANNELS ||
           lt_fail(error, LT_ERROR_INPUT, "%s has %d channels; export at most %d", audio->name,
                   audio->format.n_channels, LT_AUDIO_MAX_CHANNELS);
}

/* Gives the decoder, at its end. */
static lt_decoder *read_through(lt_audio *audio, survey *s, const lt_observer *observer, GError **error)
{
    *s = (survey){0};
    audio->n_samples = audio->n_frames = 0;
    g_array_set_size(audio->powers, 0);
    g_autoptr(lt_decoder) decoder = lt_decoder_open(audio->source, audio->name, &audio->format, error);
    if (!decoder || !check_format(audio, error) || !read_powers(audio, decoder, s, observer, error))
        return NULL;
    g_autofree char *ffmpeg = lt_decoder_stopped_short(decoder) ? g_find_program_in_path("ffmpeg") : NULL;
    audio->format.by_ffmpeg |= ffmpeg != NULL;
    return ffmpeg ? read_through(audio, s, observer, error) : g_steal_pointer(&decoder);
}

/* Takes the descriptor, which is -1 after an error. */
static lt_audio *open_source(int source, const char *name, int max_minutes, bool is_upload,
                             const lt_observer *observer, GError **error)
{
    g_autoptr(lt_audio) audio = g_new(lt_audio, 1);
    *audio = (lt_audio){.name = g_strdup(name),
                        .source = source,
                        .max_minutes = max_minutes,
                        .format.is_upload = is_upload,
                        .powers = g_array_new(FALSE, FALSE, sizeof(float))};
    if (audio->source < 0)
        return NULL;
    survey s;
    g_autoptr(lt_decoder) decoder = read_through(audio, &s, observer, error);
    if (!decoder)
        return NULL;
    lt_audio_measure_channels(audio);
    choose_mix(audio, &s, observer);
    tell_defects(audio, decoder, &s, observer);
    return g_steal_pointer(&audio);
}

lt_audio *lt_audio_open(const lt_file_ref *file, const lt_observer *observer, GError **error)
{
    return open_source(lt_decoder_source(file, error), file->name, MAX_HOURS * 60, false, observer, error);
}

lt_audio *lt_audio_open_upload(GBytes *bytes, const char *name, int max_minutes, const lt_observer *observer,
                               GError **error)
{
    return open_source(lt_decoder_source_of_bytes(bytes, name, error), name, max_minutes, true, observer,
                       error);
}

void lt_audio_free(lt_audio *audio)
{
    if (audio->source >= 0)
        close(audio->source);
    g_array_unref(audio->powers);
    g_free(audio->name);
    g_free(audio);
}

double lt_audio_duration_s(const lt_audio *audio)
{
    return (double)audio->n_samples / audio->format.rate_hz;
}

int lt_audio_channels(const lt_audio *audio)
{
    return audio->format.n_channels;
}

bool lt_audio_has_separate_speakers(const lt_audio *audio)
{
    return audio->separate_speakers;
}

bool lt_audio_check_channel(const lt_audio *audio, int channel, GError **error)
{
    if (channel > audio->format.n_channels)
        return lt_fail(error, LT_ERROR_INPUT, "%s has no channel %d; --channel can be at most %d",
                       audio->name, channel, audio->format.n_channels);
    if (channel == LT_CHANNEL_AUTO && audio->separate_speakers)
        return lt_fail(
            error, LT_ERROR_INPUT,
            "%s has a different speaker on each channel; choose one with --channel (1 is left, 2 is "
            "right), or --channel mix",
            audio->name);
    return true;
}

bool lt_channel_parse(const char *text, int *channel)
{
    guint64 number = 0;
    if (text && !g_str_equal(text, "mix") &&
        !g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &number, NULL))
        return false;
    *channel = !text ? LT_CHANNEL_AUTO : number > 0 ? (int)number : LT_CHANNEL_MIX;
    return true;
}
