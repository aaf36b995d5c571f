/* How well predictions agree with the truth. A measure that is undefined, such as the correlation of a
 * constant, is NAN. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    size_t n_rows;
    size_t n_classes;   /* 0 for regression */
    const float *truth; /* values, or indices of classes */
    /* As lt_learner_predict gives them: [n_rows] values, or [n_rows, n_classes] probabilities. */
    const float *outputs;
    const float *decisions; /* the class chosen for each row; NULL for the likeliest */
} lt_predictions;

typedef enum {
    /* Regression. */
    LT_RMSE,
    LT_MAE,
    LT_R2,
    LT_PEARSON,
    LT_SPEARMAN,
    /* Classification. Each class is scored against the rest. Macro averages are over the classes that are
     * true or chosen somewhere; weighted ones go by the number of true rows. */
    LT_ACCURACY,
    LT_PRECISION_MACRO,
    LT_RECALL_MACRO,
    LT_SPECIFICITY_MACRO,
    LT_F1_MACRO,
    LT_AVERAGE_PRECISION_MACRO,
    LT_ROC_AUC_MACRO,
    LT_PRECISION_WEIGHTED,
    LT_RECALL_WEIGHTED,
    LT_SPECIFICITY_WEIGHTED,
    LT_F1_WEIGHTED,
    LT_AVERAGE_PRECISION_WEIGHTED,
    LT_ROC_AUC_WEIGHTED,
    LT_LOG_LOSS,
    LT_N_METRICS,
} lt_metric;

typedef enum {
    LT_PRECISION,
    LT_RECALL,
    LT_SPECIFICITY,
    LT_F1,
    LT_AVERAGE_PRECISION,
    LT_ROC_AUC,
    LT_N_CLASS_METRICS,
} lt_class_metric;

/* Where the values of lt_metric_values have those of the second of two classes, and how many they then are.
 */
enum {
    LT_POSITIVE_VALUES = LT_N_METRICS + LT_N_CLASS_METRICS,
    LT_N_BINARY_VALUES = LT_POSITIVE_VALUES + LT_N_CLASS_METRICS
};

/* "rmse", "f1_macro" and so on. */
extern const char *const lt_metric_names[LT_N_METRICS], *const lt_class_metric_names[LT_N_CLASS_METRICS];
bool lt_metric_is_loss(lt_metric metric);

double lt_metric_value(const lt_predictions *predictions, lt_metric metric);
/* Owned: LT_N_METRICS values, then LT_N_CLASS_METRICS for each class. */
double *lt_metric_values(const lt_predictions *predictions);
/* Pearson's, as a strength: 0 where either side is constant. `weights` may be NULL. */
double lt_correlation(const float *x, const float *y, const float *weights, size_t count);

/* Sorts the predictions once, to measure them under many weightings. It outlives their arrays. */
typedef struct lt_scorer lt_scorer;

lt_scorer *lt_scorer_new(const lt_predictions *predictions);
void lt_scorer_free(lt_scorer *scorer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_scorer, lt_scorer_free)

size_t lt_scorer_chosen(const lt_scorer *scorer, size_t row);
size_t lt_scorer_n_values(const lt_scorer *scorer);
/* An lt_statistic that fills what lt_metric_values gives. `weights` may be NULL. */
void lt_scorer_measure(const void *scorer, const float *weights, double *values);
