/* The summary of predicted values, or of one class for each row. */
#include "train/summary.h"

#include "learn/order.h"
#include "train/shares.h"

static double *measure_constant(const lt_predictions *predictions, const float *answer)
{
    size_t width = MAX(predictions->n_classes, 1);
    g_autofree float *outputs = g_malloc_n(predictions->n_rows, width * sizeof(float));
    for (size_t i = 0; i < predictions->n_rows; i++)
        memcpy(outputs + i * width, answer, width * sizeof(float));
    return lt_metric_values(
        &(lt_predictions){predictions->n_rows, predictions->n_classes, predictions->truth, outputs});
}

static double *measure_best_constant(const lt_predictions *p)
{
    size_t width = MAX(p->n_classes, 1);
    g_autofree double *sums = g_new0(double, width);
    for (size_t i = 0; i < p->n_rows; i++)
        sums[p->n_classes ? (size_t)p->truth[i] : 0] += p->n_classes ? 1 : p->truth[i];
    g_autofree float *answer = g_new(float, width);
    for (size_t c = 0; c < width; c++)
        answer[c] = sums[c] / p->n_rows;
    double *values = measure_constant(p, answer);
    if (p->n_classes == 0 && p->n_rows > 0) {
        g_autofree uint32_t *order = lt_order(p->truth, p->n_rows);
        g_autofree double *of_median = measure_constant(p, &p->truth[order[p->n_rows / 2]]);
        values[LT_MAE] = of_median[LT_MAE];
    }
    return values;
}

/* `estimates` and `constants` are the class's own. */
static void add_class(lt_summary *summary, const lt_predictions *p, const lt_scorer *scorer, const char *name,
                      lt_estimate *estimates, const double *constants)
{
    size_t own = summary->classes->len;
    double mark = lt_class_mark(name);
    lt_summary *class = lt_summary_add_class(summary, name, 0);
    class->n_chosen = g_new0(size_t, p->n_classes);
    g_autofree lt_flag *truth = g_new(lt_flag, p->n_rows);
    g_autofree bool *chosen = g_new(bool, p->n_rows);
    for (size_t row = 0; row < p->n_rows; row++) {
        truth[row] = (size_t)p->truth[row] == own ? LT_YES : LT_NO;
        chosen[row] = lt_scorer_chosen(scorer, row) == own;
        if (truth[row] == LT_NO)
            continue;
        summary->rows[row].truth = mark;
        class->n_rows++;
        class->n_chosen[lt_scorer_chosen(scorer, row)]++;
    }
    lt_widen_class(estimates, truth, chosen, &summary->resampling);
    for (lt_class_metric m = 0; m < LT_N_CLASS_METRICS; m++)
        lt_summary_add(class, lt_class_metric_names[m], estimates[m], constants[m]);
}

void lt_summarize(lt_summary *summary, const lt_predictions *predictions, const char *const *class_names)
{
    lt_scorer *scorer = lt_scorer_new(predictions);
    g_autofree lt_estimate *estimates =
        lt_summary_estimate(summary, (lt_kept_statistic){.measure = lt_scorer_measure,
                                                         .data = scorer,
                                                         .free_data = (GDestroyNotify)lt_scorer_free,
                                                         .n_values = lt_scorer_n_values(scorer),
                                                         .names = lt_metric_names,
                                                         .n_names = LT_N_METRICS});
    g_autofree double *constants = measure_best_constant(predictions);
    g_autofree bool *every_row = g_new(bool, predictions->n_rows);
    for (size_t row = 0; row < predictions->n_rows; row++) {
        summary->rows[row].truth = predictions->truth[row];
        every_row[row] = true;
    }
    estimates[LT_ACCURACY] = lt_widen_share(estimates[LT_ACCURACY], every_row, &summary->resampling);
    for (lt_metric m = 0; m < LT_N_METRICS; m++)
        if ((m >= LT_ACCURACY) == (predictions->n_classes > 0))
            lt_summary_add(summary, lt_metric_names[m], estimates[m], constants[m]);
    for (size_t c = 0, at = LT_N_METRICS; c < predictions->n_classes; c++, at += LT_N_CLASS_METRICS)
        add_class(summary, predictions, scorer, class_names[c], estimates + at, constants + at);
}
