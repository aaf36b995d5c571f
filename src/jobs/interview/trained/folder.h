/* A model folder that an interview recipe wrote, opened. One caller at a time. */
#pragma once

#include "jobs/interview/trained/model.h"
#include "model/folder.h"

/* What a model needs of each interview. Zeroed, that is nothing. */
typedef struct {
    const lt_interview_design *design; /* may be NULL */
    lt_sound_source sound;             /* where its voice features come from; LT_SOUND_NONE without any */
    bool needs_words;
    bool legacy_voice;           /* it learnt from audio before the features were COVAREP's */
    bool hears_whole;            /* it learnt from recordings that were not transcribed, with both speakers */
    const char *embedding_model; /* or NULL */
} lt_interview_needs;

/* Sets the options so that recordings are read as in training, but for a speech model that the user has
 * named. */
void lt_interview_needs_speech(const lt_interview_needs *needs, lt_speech_options *options);

/* A model's config names the definitions of its voice features. Without the member they are the first. */
#define LT_VOICE_VERSION_KEY "voice_version"
enum { LT_VOICE_VERSION = 2 };

/* Static: why the model cannot score the interview; NULL when it can. `encoder` may be NULL. */
const char *lt_interview_lacks(const lt_interview_needs *needs, const lt_interview *interview,
                               const lt_interview_encoder *encoder);

/* Tells an interview again, and holds nothing of it. */
guint64 lt_interview_fingerprint(const lt_interview *interview);

typedef struct {
    lt_folder *folder;
    const lt_json *settings;
    const char *recipe, *outcome;
    double margin_below, margin_above; /* from a score to the ends of its interval */
    bool never_negative;
    lt_interview_needs needs;
    lt_interview_model *model;
    lt_interview_encoder *encoder; /* NULL where the model needs none */
    guint64 *fingerprints;         /* of the interviews that it learnt from */
    size_t n_fingerprints;
} lt_trained_interview;

/* Whether a model folder is one of these. */
bool lt_is_interview_model(const char *path);

lt_trained_interview *lt_trained_interview_open(const char *path, lt_pool *pool, const lt_observer *observer,
                                                GError **error);
void lt_trained_interview_free(lt_trained_interview *trained);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_trained_interview, lt_trained_interview_free)

bool lt_trained_interview_has_seen(const lt_trained_interview *trained, const lt_interview *interview);
/* A score is not below 0 if none was in training. */
float lt_trained_interview_bound(const lt_trained_interview *trained, double value);
