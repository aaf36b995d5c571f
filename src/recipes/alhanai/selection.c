/* The paper's feature selection. A feature stays if it correlates with the outcome, or if an L1 logistic
 * regression gives it a weight. That rule is blind to order, and would drop the very features that a sequence
 * model is for. So for those models a feature also stays if its course through the interview correlates. */
#include "recipes/alhanai/fitting.h"

#include "learn/order.h"
#include "train/metrics.h"

#include <math.h>

static const double Z_OF_ONE_PERCENT = 2.576, LEAST_WEIGHT = 1e-4;

/* A score is split at its median, since the rule is one for classes. */
static float *classes_of(const lt_study *study, const float *targets, size_t count)
{
    g_autofree uint32_t *order = lt_order(study->targets, study->cases->len);
    float median = study->targets[order[(study->cases->len - 1) / 2]],
          highest = study->targets[order[study->cases->len - 1]];
    float *classes = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        classes[i] = targets[i] > median || targets[i] == highest;
    return classes;
}

static float *fit_sparse_weights(const lt_matrix *rows, const lt_response_labels *labels,
                                 const lt_fitting *fitting, GError **error)
{
    g_autofree float *classes = classes_of(fitting->study, labels->targets, rows->n_rows);
    lt_linear_options options = {lt_setting_number(fitting->settings, "selection-penalty"), .sparse = true};
    g_autoptr(lt_learner) learner = lt_linear_fit(
        &(lt_examples){.features = rows, .targets = classes, .n_classes = 2, .weights = labels->weights},
        options, fitting->pool, error);
    return learner ? lt_learner_coefficients(learner) : NULL;
}

/* The stronger of two correlations with the outcome: that of the feature's drift from an interview's start to
 * its end, and that of its likeness from one response to the next. */
static double measure_course(const float *values, const lt_study *study, const lt_response_labels *labels,
                             size_t count)
{
    g_autofree float *drifts = g_new(float, count), *echoes = g_new(float, count);
    for (size_t i = 0, row = 0; i < study->cases->len; i++) {
        size_t length = lt_case_at(study, i)->interview->responses->len;
        for (size_t k = 0; k < length; k++, row++) {
            drifts[row] = values[row] * (((float)k + 0.5F) / (float)length - 0.5F);
            echoes[row] = k > 0 ? values[row] * values[row - 1] : 0;
        }
    }
    return fmax(fabs(lt_correlation(drifts, labels->targets, labels->weights, count)),
                fabs(lt_correlation(echoes, labels->targets, labels->weights, count)));
}

bool lt_response_view_select(lt_response_view *view, const lt_matrix *rows, const lt_fitting *fitting,
                             GError **error)
{
    g_auto(lt_response_labels) labels = lt_response_labels_of(fitting->study, view->kind);
    g_autoptr(lt_matrix) features = lt_matrix_transpose(rows);
    g_autofree double *strengths = g_new(double, rows->n_columns);
    g_autofree size_t *varying = g_new(size_t, rows->n_columns);
    size_t n_varying = 0, best = 0;
    for (size_t j = 0; j < rows->n_columns; j++) {
        const float *values = features->values + j * rows->n_rows;
        strengths[n_varying] = fabs(lt_correlation(values, labels.targets, labels.weights, rows->n_rows));
        if (fitting->minds_order && strengths[n_varying] > 0)
            strengths[n_varying] =
                fmax(strengths[n_varying], measure_course(values, fitting->study, &labels, rows->n_rows));
        best = strengths[n_varying] > strengths[best] ? n_varying : best;
        if (strengths[n_varying] > 0)
            varying[n_varying++] = j;
    }
    if (n_varying == 0)
        return lt_fail(error, LT_ERROR_INPUT,
                       "no voice feature varies with the outcome; check that the recordings hold speech");
    g_autoptr(lt_matrix) chosen = lt_matrix_select(features, varying, n_varying),
                         candidates = lt_matrix_transpose(chosen);
    g_autofree float *weights = fit_sparse_weights(candidates, &labels, fitting, error);
    if (!weights)
        return false;
    double least = fmax(lt_setting_number(fitting->settings, "min-correlation"),
                        tanh(Z_OF_ONE_PERCENT / sqrt(fmax((double)rows->n_rows - 3, 1))));
    view->width = 0;
    for (size_t j = 0; j < n_varying; j++)
        if (strengths[j] >= least || fabsf(weights[j]) >= LEAST_WEIGHT || j == best)
            view->columns[view->width++] = (int32_t)varying[j];
    return true;
}
