/* The scores of one output: every measure with its interval, beside the constant baseline. */
#pragma once

#include "base/array.h"
#include "train/bootstrap.h"
#include "train/metrics.h"

/* A figure that is undefined, or does not apply, is NAN. */
typedef struct {
    const char *name;
    double value, low, high;
    double constant, all_0, all_1; /* baselines; only a questionnaire has the last two */
    int decimals;                  /* of the value, where it is written */
} lt_measure;

extern const lt_measure LT_NO_MEASURE; /* it has no name and no figures */

/* What pairs a row with the same row under another model. */
typedef struct {
    uint64_t key; /* its place among the truth's rows that have this outcome, or else lt_row_key */
    double truth; /* its value, or lt_class_mark of its classes */
} lt_kept_row;

/* A statistic with its own data, so that a comparison can measure it again. */
typedef struct {
    lt_statistic measure;
    void *data;
    GDestroyNotify free_data;
    size_t n_values;
    const char *const *names; /* of the first values; those that are measures of the summary are compared */
    size_t n_names;
} lt_kept_statistic;

/* Where an output stands among a model's scores, such as "test", "severity" and "sleep". */
typedef struct {
    const char *output;
    const char *set, *part; /* the levels above and below it; either may be NULL */
} lt_output_path;

/* Of one output, one of its classes, or one breakdown into classes. */
typedef struct lt_summary {
    char *name;
    lt_output_path path; /* of an output */
    double n_rows, n_groups;
    GArray *measures;             /* lt_measure */
    GArray *classes, *breakdowns; /* lt_summary */
    size_t *n_chosen;             /* of a class: how many of its rows were given each class; may be NULL */
    bool is_curve;                /* of a breakdown: a page draws its first measure against its second */
    bool is_questionnaire;

    lt_resampling resampling; /* of an output; it owns the groups */
    lt_kept_row *rows;        /* NULL for one that is not to be compared */
    GArray *statistics;       /* lt_kept_statistic */
    /* After a comparison: the number that outputs with the same truth share, or -1; and this output minus the
     * first of those, or NULL. */
    int outcome;
    struct lt_summary *difference;
} lt_summary;

/* Without measures. Its rows, if there is a `resampling`, have their places as keys and a truth of 0. */
lt_summary lt_summary_new(const char *name, const lt_resampling *resampling);
void lt_summary_clear(lt_summary *summary);

/* Each gives what it adds, until another of that kind is added. A breakdown's classes must all get the same
 * measures. */
lt_measure *lt_summary_add(lt_summary *summary, const char *name, lt_estimate estimate, double constant);
lt_summary *lt_summary_add_class(lt_summary *summary, const char *name, size_t n_rows);
lt_summary *lt_summary_add_breakdown(lt_summary *summary, const char *by, bool is_curve);
/* A measure that is only a number. */
void lt_summary_add_figure(lt_summary *summary, const char *name, double value, int decimals);

/* LT_NO_MEASURE for one that the summary lacks. A NULL summary lacks all. */
const lt_measure *lt_summary_measure(const lt_summary *summary, const char *name);

static inline const lt_measure *lt_measure_at(const lt_summary *summary, size_t index)
{
    return &g_array_index(summary->measures, lt_measure, index);
}

/* Both take the statistic. The second also gives its estimates, owned. */
void lt_summary_keep(lt_summary *summary, lt_kept_statistic statistic);
lt_estimate *lt_summary_estimate(lt_summary *summary, lt_kept_statistic statistic);
/* The mean of a value for each row, which are copied. NAN does not count. */
lt_kept_statistic lt_mean_statistic(const char *name, const double *values, size_t n_rows);

/* A key for a row that is known by name. */
uint64_t lt_row_key(const char *name);
/* A number for a class, the same for all its spellings. For several classes, add theirs up. */
double lt_class_mark(const char *name);

/* Adds the measures of predictions for the summary's rows. A class's measures go by lt_class_metric. The
 * constant is the best for these rows: their mean (for MAE, their median) or their class shares. */
void lt_summarize(lt_summary *summary, const lt_predictions *predictions, const char *const *class_names);

/* Rows that can have any number of labels. Each array is [n_rows, n_labels]. */
typedef struct {
    size_t n_rows, n_labels;
    const float *truth;     /* 0.5 or more: the label applies; NAN: unknown */
    const float *scores;    /* probabilities; NAN: no answer */
    const float *choices;   /* above 0.5: the label was chosen */
    size_t least_positives; /* a label that applies to fewer rows stays out of the macro averages */
} lt_label_predictions;

/* Likewise. The constant gives every label to every row, which is the best that a constant can do for F1. */
void lt_summarize_labels(lt_summary *summary, const lt_label_predictions *predictions,
                         const char *const *label_names);
