/* The job of `lowtide voice`: recordings in, rows out. */
#pragma once

#include "jobs/interview/transcriber.h"

typedef enum { LT_VOICE_BY_FILE, LT_VOICE_BY_RESPONSE, LT_VOICE_BY_FRAME, LT_VOICE_BY_CLOSURE } lt_voice_unit;

#define LT_EMBEDDING_FAMILY "embedding"

/* One result. Which members count goes by the job's unit. output/voice_rows.c names them. */
typedef struct {
    const char *path;
    int channel;
    const char *skipped; /* why the recording could not be used, or NULL */

    double duration_s;                       /* by file */
    size_t response;                         /* by response: its place among the turns, from 0 */
    lt_voice_turn turn;                      /* by response */
    const lt_voice_description *description; /* by file and by response */
    const float *embedding;                  /* likewise, if it was asked for */
    double time_s;                           /* by frame and by closure */
    const lt_voice_frame *frame;             /* by frame */
} lt_voice_row;

typedef struct {
    lt_voice_unit unit;
    lt_voice_options options;
    bool all_statistics;  /* by file too, as by response */
    double min_pause_s;   /* that ends a response found from the sound; NAN unless the user gave one */
    const char *channel;  /* a number from 1, "each" or "mix"; NULL for the default, like the next two */
    const char *features; /* families, with commas between */
    const char *transcript;
    lt_interview_options participant;
    /* Takes each row, borrowed, in order and on the caller's thread. */
    bool (*put)(void *data, const lt_voice_row *row, GError **error);
    void *data;

    /* Set by lt_voice_job_prepare. */
    bool each_channel;      /* in place of options.channel; rows then have a "channel" */
    size_t embedding_size;  /* 0 without that family */
    GPtrArray *collections; /* of the folders; NULL: the responses are found from the sound alone */
    lt_transcriber *transcriber;
} lt_voice_job;

void lt_voice_job_clear(lt_voice_job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_voice_job, lt_voice_job_clear)

/* Completes and checks a job. `arguments` are the recordings and folders as they were named, and `paths` the
 * recordings in them. Both end with NULL. */
bool lt_voice_job_prepare(lt_voice_job *job, char *const *arguments, char *const *paths, GError **error);

/* Sets the lt_voice_turn of a recording's participant by its words, and may settle the channel; or leaves
 * both as they are, where the sound will do. */
bool lt_voice_job_find_turns(const lt_voice_job *job, const char *path, const lt_audio *audio, GArray **turns,
                             int *channel, GError **error);

/* Among several recordings, one that cannot be used gives a warning and a row with "skipped". The rest are
 * still analysed, and `n_skipped` counts them. */
bool lt_voice_run(const lt_voice_job *job, char *const *paths, size_t *n_skipped, GError **error);
