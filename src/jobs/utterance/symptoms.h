/* The symptoms and stances, and how a symptom model's outputs become findings about one sentence. */
#pragma once

#include "nn/heads.h"

enum {
    LT_DEPRESSED_MOOD = 0,
    LT_ANHEDONIA = 1,
    LT_SUICIDAL = 8,
    LT_N_SYMPTOMS = 9,
    /* Stands after the symptoms: the sentence as a whole, on any complaint, be it one of the nine or not. */
    LT_OVERALL = LT_N_SYMPTOMS,
    LT_URGENT_INTENSITY = 14,
    LT_MAX_INTENSITY = 16,
};
typedef enum { LT_NO_MENTION, LT_PRESENT, LT_DENIED, LT_PAST, LT_OTHER, LT_N_STANCES } lt_stance;

/* The kinds of suicidal language. */
typedef enum {
    LT_WISH,
    LT_THOUGHTS,
    LT_MEANS,
    LT_PLAN,
    LT_PREPARATION,
    LT_UNDER_WAY,
    LT_ATTEMPT,
    LT_SELF_INJURY,
    LT_URGING,
    LT_N_KINDS
} lt_suicidal_kind;

/* Each ends with NULL; the symptoms' names do so before LT_OVERALL. */
extern const char *const lt_symptom_names[], *const lt_stance_names[], *const lt_kind_names[];
/* The index of a name in one of these lists, or -1. */
int lt_name_index(const char *const *names, const char *name);

typedef struct {
    float stances[LT_N_SYMPTOMS + 1][LT_N_STANCES]; /* probabilities */
    float severities[LT_N_SYMPTOMS + 1];            /* 1 to 3, supposing that it is present */
    float intensity;
    /* Probabilities, supposing that there is suicidal language; NAN from a model without these heads. */
    float kinds[LT_N_KINDS], urgency;
    bool by_student;
} lt_findings;

/* A suicidal score from which a sentence, and the one after it, are read again. */
#define LT_HINT_OF_SUICIDE 0.03F

/* The heads of a symptom model, in order: a stance for each symptom and the whole, severity, intensity,
 * and the kinds and urgency, which models of version 0.2 and before lack. */
enum { LT_SEVERITY_HEAD = LT_N_SYMPTOMS + 1, LT_INTENSITY_HEAD, LT_KINDS_HEAD, LT_URGENCY_HEAD };
void lt_symptom_heads_add(lt_heads *heads);
bool lt_symptom_heads_match(const lt_heads *heads);
bool lt_symptom_heads_have_kinds(const lt_heads *heads);
void lt_findings_read(lt_findings *findings, const lt_heads *heads, const float *outputs);

/* Makes what they say of the writer another person's. */
void lt_findings_disown(lt_findings *findings);

typedef struct {
    float present[LT_N_SYMPTOMS];
    float mention;           /* on the probability of any stance but none */
    float suicidal_language; /* on the suicidal score */
    float chosen;            /* a user's, in place of that one; or 0. No score depends on it */
    float kind, urgent;
    /* For models without kinds: their score doubles with each step of this much intensity. */
    float suicidal_halving;
} lt_thresholds;

/* From a model's `thresholds`; defaults where it has none. */
lt_thresholds lt_thresholds_read(const lt_json *config);
void lt_thresholds_write(const lt_thresholds *thresholds, lt_json *config);

/* The stance to report for a symptom; LT_NO_MENTION for none. Flagged suicidal language always has one. */
lt_stance lt_findings_stance(const lt_findings *findings, const lt_thresholds *thresholds, size_t symptom);
/* Given that the symptom is mentioned. */
lt_stance lt_findings_likeliest_stance(const lt_findings *findings, size_t symptom);
bool lt_findings_suicidal_language(const lt_findings *findings, const lt_thresholds *thresholds);
/* The probability behind that flag. It is cut to the decimals that are written, so that the written score
 * gives the flag. */
enum { LT_SUICIDAL_SCORE_DECIMALS = 4 };
float lt_findings_suicidal_score(const lt_findings *findings, const lt_thresholds *thresholds);
/* A bit for each lt_suicidal_kind. Suicidal language has at least one, unless it is denied. */
unsigned lt_findings_kinds(const lt_findings *findings, const lt_thresholds *thresholds);
bool lt_findings_urgent(const lt_findings *findings, const lt_thresholds *thresholds);
/* At least LT_URGENT_INTENSITY where the writer's own words are urgent. */
float lt_findings_intensity(const lt_findings *findings, const lt_thresholds *thresholds);
