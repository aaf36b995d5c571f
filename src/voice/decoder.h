/* An audio file's samples, from its start. The content decides the format, never the name. */
#pragma once

#include "io/file_ref.h"

typedef struct lt_decoder lt_decoder;

typedef struct {
    int rate_hz, n_channels;
    size_t n_declared; /* samples of a channel, by the header; 0 when it does not say */
    bool unfinished;   /* a WAV whose header gives no size, or a wrong one */
    bool by_ffmpeg;    /* set before opening, to pass over libsndfile */
    bool is_upload;    /* likewise: it must not be a playlist, which would name other files */
} lt_audio_format;

/* Opens a file for reading more than once: what is not on disk is copied to a nameless file. -1 on failure.
 */
int lt_decoder_source(const lt_file_ref *file, GError **error);

/* Likewise for bytes, which stay in memory. */
int lt_decoder_source_of_bytes(GBytes *bytes, const char *name, GError **error);

/* Borrows the descriptor and the name. */
lt_decoder *lt_decoder_open(int source, const char *name, lt_audio_format *format, GError **error);
void lt_decoder_free(lt_decoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_decoder, lt_decoder_free)

/* Reads up to `count` samples of each channel, interleaved; 0 at the end. Values that no sound can have, such
 * as NaN, become 0 and are counted. */
size_t lt_decoder_read(lt_decoder *decoder, float *samples, size_t count);
size_t lt_decoder_n_invalid(const lt_decoder *decoder);
/* After the last read: whether decoding stopped at an error. */
bool lt_decoder_broke_off(lt_decoder *decoder);
/* Likewise: whether much of the file is left. libsndfile stops at the length that it has guessed for an MP3,
 * and after the first of several recordings that were joined. */
bool lt_decoder_stopped_short(const lt_decoder *decoder);
