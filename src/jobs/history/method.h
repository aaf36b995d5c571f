/* A way from a window of writings to a questionnaire's answers. Each has its kind of model folder, and a row
 * in the table of estimator.c, which does the rest for all of them: windows, totals, intervals and suicidal
 * language. It reads these members of the folder's config, which lt_cohort_describe writes:
 *
 *   scale          the scale itself; without it, the model serves any
 *   window         the default for --window, or null
 *   spread         of the interval
 *   symptom_model  its name; without it, the default */
#pragma once

#include "jobs/history/counts.h"
#include "model/folder.h"

typedef enum { LT_BASIS_NONE, LT_BASIS_INFERRED, LT_BASIS_STATED } lt_basis;
extern const char *const lt_basis_names[];

/* A mention is evidence from this score on, and its writing has counted from this credit on. */
#define LT_CONVINCING 0.5F

typedef struct {
    lt_answer answers[LT_MAX_ITEMS];
    lt_basis bases[LT_MAX_ITEMS];
    /* Owned: how far each entry counted, from 0 to 1. A method that does not answer from the mentions leaves
     * it NULL, and shows no evidence. */
    float *credits;
    lt_counts counts;           /* zeroed for a method that takes none */
    bool replied[LT_MAX_ITEMS]; /* the answer is the person's own reply to a question */
    const char *reason;         /* static: why the method gives no answers after all */
} lt_answers;

typedef struct {
    const lt_folder *folder;
    const lt_scale *scale;
    const lt_predictor *symptom_model;
    lt_pool *pool;
} lt_history_parts;

typedef struct {
    const char *kind;
    bool needs_embeddings;
    bool is_trained; /* on the user's people */
    /* Gives the state, for one caller at a time. What the parts point to outlives it. */
    void *(*open)(const lt_history_parts *parts, GError **error);
    void (*close)(void *state);
    /* `given` starts zeroed. The window has LT_LEAST_WORDS or more. */
    void (*answer_items)(void *state, const lt_window *window, lt_answers *given);
} lt_history_method;

int lt_answers_total(const lt_answers *given, const lt_scale *scale);

/* The 80% interval of a total, as whole points. */
void lt_total_interval(int total, int most, double spread, int interval[2]);
/* The least spread whose intervals would hold 80% of new people's truths. Give it totals that were held out.
 */
double lt_spread_fit(const float *totals, const float *truths, size_t count, int most);
