/* The second reading of a recording: one channel or the mix, resampled with linear phase, which keeps the
 * shape of glottal pulses. */
#include "voice/audio.h"

#include <soxr.h>

enum { CHUNK = 8192 };

struct lt_audio_stream {
    lt_decoder *decoder;
    soxr_t resampler; /* NULL when the rate is already right */
    int n_channels;
    float weights[LT_AUDIO_MAX_CHANNELS];
    float *interleaved, mono[CHUNK];
};

static size_t read_mono(lt_audio_stream *stream, float *mono, size_t count)
{
    count = lt_decoder_read(stream->decoder, stream->interleaved, MIN(count, CHUNK));
    for (size_t i = 0; i < count; i++) {
        float sum = 0;
        for (int channel = 0; channel < stream->n_channels; channel++)
            sum += stream->weights[channel] * stream->interleaved[i * stream->n_channels + channel];
        mono[i] = sum;
    }
    return count;
}

static size_t supply_resampler(void *data, soxr_in_t *samples, size_t count)
{
    lt_audio_stream *stream = data;
    *samples = stream->mono;
    return read_mono(stream, stream->mono, count);
}

static bool start_resampler(lt_audio_stream *stream, const lt_audio *audio, GError **error)
{
    /* soxr does not promise that two threads can make resamplers at once. */
    G_LOCK_DEFINE_STATIC(creation);
    soxr_error_t fault = NULL;
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
    G_LOCK(creation);
    stream->resampler = soxr_create(audio->format.rate_hz, LT_VOICE_RATE_HZ, 1, &fault, NULL, &quality, NULL);
    G_UNLOCK(creation);
    if (fault)
        return lt_fail(error, LT_ERROR_INPUT, "%s cannot be resampled: %s", audio->name, fault);
    soxr_set_input_fn(stream->resampler, supply_resampler, stream, CHUNK);
    return true;
}

lt_audio_stream *lt_audio_stream_open(const lt_audio *audio, int channel, float gain, GError **error)
{
    g_autoptr(lt_audio_stream) stream = g_new0(lt_audio_stream, 1);
    lt_audio_format format = audio->format;
    stream->decoder = lt_decoder_open(audio->source, audio->name, &format, error);
    if (!stream->decoder)
        return NULL;
    if (format.n_channels != audio->format.n_channels || format.rate_hz != audio->format.rate_hz) {
        lt_fail(error, LT_ERROR_INPUT, "%s changed while it was being read", audio->name);
        return NULL;
    }
    stream->n_channels = format.n_channels;
    stream->interleaved = g_new(float, (size_t)CHUNK *format.n_channels);
    for (int i = 0; i < format.n_channels; i++)
        stream->weights[i] = gain * (channel > 0 ? (float)(i == channel - 1) : audio->mix[i]);
    if (format.rate_hz != LT_VOICE_RATE_HZ && !start_resampler(stream, audio, error))
        return NULL;
    return g_steal_pointer(&stream);
}

void lt_audio_stream_read(lt_audio_stream *stream, float *samples, size_t count)
{
    size_t done = 0;
    for (size_t step = 1; done < count && step > 0; done += step)
        step = stream->resampler ? soxr_output(stream->resampler, samples + done, count - done)
                                 : read_mono(stream, samples + done, count - done);
    memset(samples + done, 0, (count - done) * sizeof *samples);
}

void lt_audio_stream_free(lt_audio_stream *stream)
{
    g_clear_pointer(&stream->decoder, lt_decoder_free);
    g_clear_pointer(&stream->resampler, soxr_delete);
    g_free(stream->interleaved);
    g_free(stream);
}
