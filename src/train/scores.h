/* The result of an evaluation, and the scores of a training run: a summary for each output. */
#pragma once

#include "base/json.h"
#include "train/agreement.h"
#include "train/summary.h"

typedef struct {
    size_t count;
    double *truth, *estimates;
} lt_score_pairs;

/* What validity.h adds for a questionnaire, for its page and figures. Without one, `title` is NULL. */
typedef struct {
    char *title;
    double most, cutoff;
    size_t n_unanswered;
    lt_estimate agreement[LT_N_AGREEMENT_MEASURES];
    lt_score_pairs totals, changes; /* the first output sums up the totals, and the last any changes */
    char **waves;                   /* of the changes, in order; none where they go by date */
} lt_validity;

typedef struct {
    char *model;
    GArray *outputs;   /* lt_summary, named by their paths, such as "test intensity" */
    double rows_per_s; /* NAN unless a model ran */
    lt_validity validity;
} lt_scores;

/* The output of a recipe that scores itself in folds. */
#define LT_CROSS_VALIDATION ((lt_output_path){"cross_validation"})

lt_scores *lt_scores_new(const char *model);
void lt_scores_free(lt_scores *scores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_scores, lt_scores_free)

/* Adds an lt_summary_new, and gives it until the next is added. One without `resampling` takes only figures.
 */
lt_summary *lt_scores_add(lt_scores *scores, lt_output_path path, const lt_resampling *resampling);

static inline lt_summary *lt_output_at(const lt_scores *scores, size_t index)
{
    return &g_array_index(scores->outputs, lt_summary, index);
}

/* differences.c: sets the `outcome` and `difference` of the outputs in an array of lt_scores. */
void lt_scores_compare(const GPtrArray *all);

/* Sets the `scores` of a model's config. They nest by their paths, down to an object of figures, or to
 *
 *   {"rows": N, "groups": N,
 *    "measures":  [{"measure", "value", "low", "high", "constant"}],
 *    "classes":   [{"class", "rows", "measures": [the same]}],
 *    "confusion": [[count for each chosen class] for each true class]}
 *
 * What is undefined is null, and so is an output without rows. */
void lt_scores_store(const lt_scores *scores, lt_json *config);
/* Drops those outputs and the undefined figures, which tables and pages leave out. */
void lt_scores_drop_blanks(lt_scores *scores);
