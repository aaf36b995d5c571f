/* One interview as the participant's responses, each with its words, its question and its voice. Either the
 * words or the voice may be missing. */
#pragma once

#include "formats/transcript/interviews.h"
#include "voice/voice.h"

/* A greater shift of a transcript's times cannot be meant. */
enum { LT_MAX_OFFSET_S = 86400 };

typedef enum { LT_SOUND_ANY, LT_SOUND_AUDIO, LT_SOUND_FILES, LT_SOUND_NONE } lt_sound_source;
/* "auto", "audio", "covarep" and "none"; ends with NULL. */
extern const char *const lt_sound_names[];
/* NULL is LT_SOUND_ANY. */
bool lt_sound_source_parse(const char *name, lt_sound_source *source, GError **error);

/* A line of the transcript, within a response. */
typedef struct {
    size_t offset; /* in its text */
    lt_time_span time;
} lt_response_line;

typedef struct {
    lt_voice_turn time; /* NAN in a transcript without times */
    char *text;         /* NULL without a transcript */
    char *prompt;       /* what the others said since the last response, or NULL */
    /* Notes and lines around it that may be the participant's words, as in a record; or NULL. */
    char *heading;
    char *others_turns; /* those after it whose ends may have been missed: told from labels, or by ear */
    GArray *lines;      /* lt_response_line; NULL without a transcript */
} lt_response;

enum { LT_CONTOUR_PER_S = 10 };

typedef struct {
    char *id;
    char *speaker; /* NULL when the transcript names nobody */
    int channel;   /* 0 for the mix */
    double duration_s;
    GArray *responses; /* lt_response, at least one */
    bool has_words, is_timed;
    lt_sound_source sound;        /* never LT_SOUND_ANY */
    lt_voice_description *voices; /* with sound: one for each response, then one for them all */
    GArray *pitch_hz;  /* with sound: floats, LT_CONTOUR_PER_S a second; NAN outside their speech */
    GArray *pauses;    /* with sound: the lt_time_span of each within a response, from audio only */
    float *embeddings; /* if asked for, from audio only: [n_responses, embedding_size] */
    size_t embedding_size;
    lt_file_ref *recording; /* NULL unless the sound is audio */
    char *transcript;       /* the name of its file; NULL without one */
    bool is_recognised;     /* Lowtide made the transcript. The next two are then set */
    bool has_one_voice;
    double unrecognised_s;
    GPtrArray *notes; /* what was repaired, assumed or left out */
} lt_interview;

static inline lt_response *lt_response_at(const lt_interview *interview, size_t index)
{
    return &g_array_index(interview->responses, lt_response, index);
}

/* NULL without sound. The index after the last response's stands for them all. */
static inline const lt_voice_description *lt_response_voice(const lt_interview *interview, size_t index)
{
    return interview->voices ? &interview->voices[index] : NULL;
}

#define LT_NO_SPEECH_MODEL "none"

/* How a recording without a transcript gets one. The strings may be NULL. */
typedef struct {
    const char *model;  /* Whisper's name, or LT_NO_SPEECH_MODEL */
    const char *folder; /* keeps the transcripts; else each lies beside its recording */
    const char *language;
    int n_speakers;              /* 1 or 2; 0: find out */
    const char *embedding_model; /* Whisper's name, for the responses' embeddings */
} lt_speech_options;

/* Zeroed options are the defaults. */
typedef struct {
    const char *speaker, *interviewer; /* either settles who the participant is */
    int channel;                       /* as in lt_voice_options */
    double offset_s;                   /* is added to the transcript's times */
    lt_sound_source sound;             /* LT_SOUND_ANY prefers the audio */
    bool times_only;                   /* the sound is checked against the transcript, but not measured */
    bool legacy_voice;                 /* see lt_voice_options */
    lt_read_options read;
    lt_speech_options speech;
} lt_interview_options;

/* From these files alone: it transcribes nothing. The observer gets progress only: warnings become notes. */
lt_interview *lt_interview_load(const lt_interview_files *file_set, const lt_interview_options *options,
                                lt_pool *pool, const lt_observer *observer, GError **error);
void lt_interview_free(lt_interview *interview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_interview, lt_interview_free)

/* Tells the notes to the observer. */
void lt_interview_warn(const lt_interview *interview, const lt_observer *observer);

/* Takes `interview`, or gets the `fault` of one that could not be loaded. */
typedef bool (*lt_interview_sink)(void *data, size_t index, lt_interview *interview, const GError *fault,
                                  GError **error);
/* Loads many side by side, after transcribing those that need it, and hands them on in order, on the caller's
 * thread. */
bool lt_interviews_load(const GPtrArray *file_sets, const lt_interview_options *options, lt_pool *pool,
                        const lt_observer *observer, lt_interview_sink sink, void *data, GError **error);
