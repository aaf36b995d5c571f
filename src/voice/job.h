/* The job of `lowtide voice`: recordings in, rows out. */
#pragma once

#include "voice/voice.h"

typedef enum { LT_VOICE_BY_FILE, LT_VOICE_BY_RESPONSE, LT_VOICE_BY_FRAME, LT_VOICE_BY_CLOSURE } lt_voice_unit;

#define LT_VOICE_MIN_PAUSE_S 1.0 /* the usual min_pause_s */

typedef struct {
    lt_voice_unit unit;
    lt_voice_options options;
    bool each_channel;   /* in place of options.channel; rows then have a "channel" */
    bool all_statistics; /* by file too, as by response */
    double min_pause_s;  /* that ends a response found from the sound */
    /* Optional lt_voice_turn, as from a transcript, in place of those found from the sound. A row's
     * "response" is its turn's place here, from 1. */
    const GArray *turns;
    /* Takes each row, borrowed, in order and on the caller's thread. */
    bool (*put)(void *data, lt_json *row, GError **error);
    void *data;
} lt_voice_job;

/* Among several recordings, one that cannot be used gives a warning and a row with "skipped". The rest are
 * still analysed, and `n_skipped` counts them. */
bool lt_voice_run(const lt_voice_job *job, const char *const *paths, size_t n_paths, size_t *n_skipped,
                  GError **error);

/* A row of this job with every member, for its names. */
lt_json *lt_voice_blank_row(const lt_voice_job *job);
