/* The result of `interview`. output/interview_json.c gives the members their public names. */
#pragma once

#include "jobs/history/questionnaire.h"
#include "jobs/interview/trained/folder.h"
#include "jobs/utterance/analysis.h"

enum { LT_MOST_DRIVERS = 5 };

/* What a trained model says. Its texts belong to the model, or are static. */
typedef struct {
    const char *recipe, *outcome;
    const char *skipped; /* why the model cannot score the interview; the rest is then unset */
    const char *without; /* the half that it had to do without, or NULL */
    bool is_binary, seen_in_training;
    float value;      /* a score, or the probability of the positive class; NAN when skipped */
    double low, high; /* the 80% interval of a score, or NAN */
    lt_attribution attribution;
    size_t drivers[LT_MOST_DRIVERS], n_drivers; /* the responses with the largest effects, in that order */
} lt_interview_prediction;

lt_interview_prediction *lt_interview_prediction_new(const lt_trained_interview *trained, const lt_case *one,
                                                     lt_pool *pool);

static inline bool lt_interview_prediction_is_positive(const lt_interview_prediction *prediction)
{
    return prediction->value > 0.5F;
}

/* The sound of a sentence that the questionnaire quotes. */
typedef struct {
    const lt_quote *quote;
    lt_time_span time;
    GBytes *sound; /* of LT_EXCERPT_TYPE */
} lt_clip;

/* Counts its references. It lasts no longer than its estimator. */
typedef struct {
    char *id;
    char *skipped;           /* why its files could not be read; the rest is then NULL */
    lt_interview *interview; /* its responses and their voice */
    /* NULL without a transcript. The `writing` of each quote is the index of its response. */
    lt_questionnaire *questionnaire;
    GPtrArray *questions; /* with a questionnaire: the question that each response answers, or NULL */
    GPtrArray *analyses;  /* with a questionnaire, if asked for: an lt_analysis of each response */
    lt_interview_prediction *prediction; /* NULL without a trained model */
    GArray *clips; /* if asked for, of recognised words: lt_clip in order of time; or NULL */
} lt_interview_result;

lt_interview_result *lt_interview_result_new(const char *id);
lt_interview_result *lt_interview_result_ref(lt_interview_result *result);
void lt_interview_result_unref(lt_interview_result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_interview_result, lt_interview_result_unref)

/* The questionnaire; or else an empty one, with the reason "no transcript" unless the result is skipped. */
const lt_questionnaire *lt_interview_result_estimate(const lt_interview_result *result);
/* The question that a quote was read with, or NULL. */
const char *lt_interview_result_question(const lt_interview_result *result, const lt_quote *quote);
/* The sound of a quote, or NULL. */
const lt_clip *lt_interview_result_clip(const lt_interview_result *result, const lt_quote *quote);
/* A response's effect on the trained model, or NAN. */
float lt_interview_result_effect(const lt_interview_result *result, size_t response);
/* NAN for a transcript without times, and for a result that is skipped. */
double lt_interview_result_duration_s(const lt_interview_result *result);
/* The voice of the whole interview, or NULL. */
const lt_voice_description *lt_interview_result_voice(const lt_interview_result *result);

/* Sets the result's `clips`, where its words were recognised and its recording is at hand. */
bool lt_interview_add_clips(lt_interview_result *result, GError **error);
