/* The job of `transcribe`: who said what, and when, from a recording.
 *
 *     g_autoptr(lt_whisper) model = lt_whisper_open(NULL, LT_INT8, observer, error);
 *     g_autoptr(lt_audio) audio = lt_audio_open(LT_FILE_AT(path), observer, error);
 *     g_autoptr(lt_transcription) result = lt_transcribe(model, audio, &(lt_transcribe_options){0}, error);
 *
 * Results do not depend on the thread count. output/transcription.c gives the members their public names. */
#pragma once

#include "jobs/transcribe/roles.h"

/* Zeroed options are the defaults. */
typedef struct {
    const char *language; /* such as "en"; NULL: detect it */
    int n_speakers;       /* on one channel: 1 or 2; 0: find out */
    int participant;      /* a voice, from 1 in the order of first speaking; 0: find out */
    /* Where each speaker has a channel, the participant's. Else the one to hear. LT_CHANNEL_MIX mixes all. */
    int channel;
    lt_pool *pool;
    const lt_observer *observer; /* for progress */
} lt_transcribe_options;

/* A stretch of one person's speech; or of sound in which no words were recognised. */
typedef struct {
    lt_time_span time;
    lt_span words; /* empty for such sound; the rest is then unset */
    char *text;
    const char *language;
    int voice;
    double confidence, voice_confidence; /* the means of its words' probabilities */
} lt_segment;

/* It lasts no longer than its model. */
typedef struct {
    const char *model;
    GArray *words;    /* lt_spoken_word */
    GArray *segments; /* lt_segment, in order of time */
    size_t n_voices;  /* 0 without words */
    lt_roles roles;
    bool by_channel; /* each voice has its own */
    double unrecognised_s;
} lt_transcription;

/* Refuses options that no recording could satisfy with this model. */
bool lt_transcribe_check(const lt_whisper *model, const lt_transcribe_options *options, GError **error);
/* Opens a stranger's bytes, unless they hold more than `max_minutes` to transcribe: channels that are heard
 * apart each count. */
lt_audio *lt_transcribe_open_upload(GBytes *sound, const char *name, int max_minutes,
                                    const lt_transcribe_options *options, GError **error);
lt_transcription *lt_transcribe(const lt_whisper *model, const lt_audio *audio,
                                const lt_transcribe_options *options, GError **error);
void lt_transcription_free(lt_transcription *transcription);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_transcription, lt_transcription_free)

/* "Participant" or "Interviewer"; NULL for a segment without words. */
const char *lt_segment_speaker(const lt_transcription *transcription, const lt_segment *segment);
/* Tells the observer what the user should check. `name` is the recording's. */
void lt_transcription_warn(const lt_transcription *transcription, const char *name,
                           const lt_observer *observer);
