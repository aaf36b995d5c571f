/* Many labels at once: each is a two-class problem, and all are resampled together, so that their averages
 * have intervals too. */
#include "train/summary.h"

#include "train/shares.h"

#include <math.h>

/* The statistic's values: these, then LT_N_CLASS_METRICS for each label. */
enum { F1_MICRO = LT_N_CLASS_METRICS, N_AVERAGES };
static const char *const average_names[N_AVERAGES] = {
    "precision_macro",         "recall_macro",  "specificity_macro", "f1_macro",
    "average_precision_macro", "roc_auc_macro", "f1_micro"};

typedef struct {
    lt_flag *truth;
    bool *chosen;
    size_t n_rows, n_positive;
    bool is_averaged;
    lt_scorer *scorer;
} label;

static label new_label(const lt_label_predictions *p, size_t index, bool always_yes)
{
    label l = {.truth = g_new(lt_flag, p->n_rows), .chosen = g_new(bool, p->n_rows), .n_rows = p->n_rows};
    g_autofree float *truth = g_new(float, p->n_rows), *outputs = g_new(float, 2 * p->n_rows),
                     *decisions = g_new(float, p->n_rows);
    for (size_t row = 0; row < p->n_rows; row++) {
        size_t at = row * p->n_labels + index;
        bool known = !isnan(p->truth[at]) && !isnan(p->scores[at]), positive = known && p->truth[at] >= 0.5;
        l.truth[row] = !known ? LT_UNKNOWN : positive ? LT_YES : LT_NO;
        l.n_positive += positive;
        truth[row] = positive;
        decisions[row] = l.chosen[row] = always_yes || p->choices[at] > 0.5;
        outputs[2 * row + 1] = always_yes || !known ? 1 : p->scores[at];
        outputs[2 * row] = 1 - outputs[2 * row + 1];
    }
    l.is_averaged = l.n_positive >= MAX(p->least_positives, 1);
    l.scorer = lt_scorer_new(&(lt_predictions){
        .n_rows = p->n_rows, .n_classes = 2, .truth = truth, .outputs = outputs, .decisions = decisions});
    return l;
}

static void clear_label(void *data)
{
    label *l = data;
    lt_scorer_free(l->scorer);
    g_free(l->truth);
    g_free(l->chosen);
}

static GArray *new_labels(const lt_label_predictions *p, bool always_yes)
{
    GArray *labels = lt_array_new(sizeof(label), clear_label);
    for (size_t i = 0; i < p->n_labels; i++)
        g_array_append_vals(labels, (label[]){new_label(p, i, always_yes)}, 1);
    return labels;
}

static void measure(const void *labels, const float *weights, double *values)
{
    double sums[LT_N_CLASS_METRICS] = {0}, counts[LT_N_CLASS_METRICS] = {0}, hits = 0, true_or_chosen = 0;
    double *next = values + N_AVERAGES;
    LT_FOR_EACH (const label, l, (const GArray *)labels) {
        g_autofree float *own_weights = g_new(float, l->n_rows);
        for (size_t row = 0; row < l->n_rows; row++) {
            own_weights[row] = l->truth[row] == LT_UNKNOWN ? 0 : weights ? weights[row] : 1;
            hits += (double)own_weights[row] * ((l->truth[row] == LT_YES) & l->chosen[row]);
            true_or_chosen += (double)own_weights[row] * ((l->truth[row] == LT_YES) + l->chosen[row]);
        }
        double all[LT_N_BINARY_VALUES];
        lt_scorer_measure(l->scorer, own_weights, all);
        for (size_t m = 0; m < LT_N_CLASS_METRICS; m++) {
            double value = *next++ = all[LT_POSITIVE_VALUES + m];
            if (l->is_averaged && !isnan(value))
                sums[m] += value, counts[m]++;
        }
    }
    for (size_t m = 0; m < LT_N_CLASS_METRICS; m++)
        values[m] = counts[m] > 0 ? sums[m] / counts[m] : NAN;
    values[F1_MICRO] = true_or_chosen > 0 ? 2 * hits / true_or_chosen : NAN;
}

void lt_summarize_labels(lt_summary *summary, const lt_label_predictions *predictions,
                         const char *const *label_names)
{
    g_autoptr(GArray) labels = new_labels(predictions, false), always_chosen = new_labels(predictions, true);
    size_t n_values = N_AVERAGES + predictions->n_labels * LT_N_CLASS_METRICS;
    g_autofree lt_estimate *estimates =
        lt_summary_estimate(summary, (lt_kept_statistic){.measure = measure,
                                                         .data = g_array_ref(labels),
                                                         .free_data = (GDestroyNotify)g_array_unref,
                                                         .n_values = n_values,
                                                         .names = average_names,
                                                         .n_names = N_AVERAGES});
    g_autofree double *constants = g_new(double, n_values);
    measure(always_chosen, NULL, constants);
    for (size_t m = 0; m < N_AVERAGES; m++)
        lt_summary_add(summary, average_names[m], estimates[m], constants[m]);
    for (size_t i = 0, at = N_AVERAGES; i < labels->len; i++) {
        const label *l = &g_array_index(labels, label, i);
        lt_summary *class = lt_summary_add_class(summary, label_names[i], l->n_positive);
        lt_widen_class(estimates + at, l->truth, l->chosen, &summary->resampling);
        for (size_t m = 0; m < LT_N_CLASS_METRICS; m++, at++)
            lt_summary_add(class, lt_class_metric_names[m], estimates[at], constants[at]);
        double mark = lt_class_mark(label_names[i]);
        for (size_t row = 0; row < l->n_rows; row++)
            summary->rows[row].truth += predictions->truth[row * labels->len + i] >= 0.5 ? mark : 0;
    }
}
