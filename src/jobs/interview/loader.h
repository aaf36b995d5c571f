/* The steps by which interview.c turns the files of an interview into its responses. */
#pragma once

#include "formats/transcript/transcript.h"
#include "jobs/interview/interview.h"
#include "nn/whisper/whisper.h"

typedef struct {
    const lt_interview_files *file_set;
    const lt_interview_options *options;
    const lt_whisper *embedder; /* or NULL */
    lt_interview *interview;
    lt_observer observer; /* its warnings become the interview's notes */
    GArray *cues;         /* lt_speech_cue; NULL without a transcript */
    const char *transcript_name;
    bool is_daic_woz;
    GArray *unusable; /* lt_time_span: sound that is not the participant's */
    lt_audio *audio;
    bool audio_is_own;          /* it holds no other speaker */
    GArray *covarep, *formants; /* floats; either may be NULL */
} lt_interview_loader;

/* ---- words.c ---- */

/* Reads the cues, and leaves only what was said in them. */
bool lt_interview_loader_read_words(lt_interview_loader *loader, GError **error);
void lt_interview_loader_make_responses(lt_interview_loader *loader);

/* ---- recognised.c ---- */

/* For each transcript's cues, as they are read. */
void lt_interview_loader_note_recognised(lt_interview_loader *loader, const lt_file_ref *file,
                                         const GArray *cues);
/* Then once, if Lowtide made them. It turns speakers' numbers in `options` into names, borrowed from the
 * cues. */
void lt_interview_loader_settle_recognised(lt_interview_loader *loader, lt_interview_options *options);

/* ---- participant.c ---- */

/* By name and role alone. Gives false without an error while it is in doubt. */
bool lt_interview_loader_name_participant(lt_interview_loader *loader, GError **error);
/* Settles the speaker and the channel, each by the other where need be. */
bool lt_interview_loader_settle_participant(lt_interview_loader *loader, bool named, GError **error);
bool lt_interview_loader_is_own(const lt_interview_loader *loader, const lt_speech_cue *cue);

/* ---- unnamed.c ---- */

/* For cues that name no speaker: parts the questions from them, as cues of an interviewer. */
void lt_interview_loader_find_questions(lt_interview_loader *loader);

/* ---- alignment.c ---- */

/* When someone speaks, as the running count of such frames (guint32), from 0. */
GArray *lt_interview_loader_activity(const lt_interview_loader *loader, int channel);
/* The share of frames with speech. */
double lt_activity_share(const GArray *activity, double start_s, double end_s);
/* From -1 to 1: how well the cues of a speaker (NULL: all) agree with the speech. */
double lt_activity_agreement(const GArray *activity, const GArray *cues, const char *speaker);
void lt_interview_loader_shift(lt_interview_loader *loader, double offset_s);
/* Mends DAIC-WOZ's known faults, and warns where the transcript and the sound still disagree. */
void lt_interview_loader_align(lt_interview_loader *loader);

/* ---- sound.c ---- */

bool lt_interview_loader_open_sound(lt_interview_loader *loader, GError **error);
size_t lt_interview_loader_n_frames(const lt_interview_loader *loader);
/* Responses without a transcript. */
void lt_interview_loader_find_responses(lt_interview_loader *loader);
bool lt_interview_loader_measure(lt_interview_loader *loader, lt_pool *pool, GError **error);
