#include "train/verdict.h"

#include <math.h>

static const float LEAST_RANGE = 0.02F; /* of the outputs, as a share of the truth's */

/* The measure that a summary is judged by: the first of these that it has. */
static const struct {
    lt_metric metric;
    const char *title;
} deciding[] = {
    {LT_RMSE, "root mean square error"},
    {LT_ROC_AUC_MACRO, "area under the ROC curve"},
    {LT_F1_MACRO, "F1"},
};

/* Takes the message. */
static void warn(const lt_train_request *request, lt_json *record, char *message)
{
    lt_json *warnings = lt_json_get(record, "warnings", json_type_array);
    lt_json_append_text(warnings ? warnings : lt_json_set_array(record, "warnings"), message);
    lt_observer_warn(request->observer, "%s", message);
    g_free(message);
}

static float range_of(const float *values, size_t count)
{
    float lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        lowest = fminf(lowest, values[i]);
        highest = fmaxf(highest, values[i]);
    }
    return highest - lowest;
}

void lt_warn_if_constant(const lt_train_request *request, lt_json *record, const lt_predictions *fitted)
{
    if (range_of(fitted->outputs, fitted->n_rows) < LEAST_RANGE * range_of(fitted->truth, fitted->n_rows))
        warn(request, record,
             g_strdup("this model gives everyone practically the same answer: it found nothing in the data "
                      "that predicts the outcome. Do not use it"));
}

static void judge(const lt_train_request *request, lt_json *record, const lt_summary *summary,
                  const char *output)
{
    for (size_t i = 0; i < G_N_ELEMENTS(deciding); i++) {
        const lt_measure *measure = lt_summary_measure(summary, lt_metric_names[deciding[i].metric]);
        double value = measure->value, constant = measure->constant;
        if (isnan(value + constant))
            continue;
        if (lt_metric_is_loss(deciding[i].metric) ? value >= constant : value <= constant)
            warn(request, record,
                 g_strdup_printf(
                     "this model is no better than giving everyone the same answer%s%s: on held-out data its "
                     "%s is %.3g, against %.3g. Do not rely on it",
                     output ? " for " : "", output ? output : "", deciding[i].title, value, constant));
        return;
    }
}

void lt_warn_if_no_better(const lt_train_request *request, lt_json *record)
{
    const lt_scores *scores = request->scores;
    LT_FOR_EACH (const lt_summary, summary, scores->outputs) {
        lt_output_path path = summary->path, last = lt_output_at(scores, scores->outputs->len - 1)->path;
        if (path.set && g_str_equal(path.set, last.set) && !path.part)
            judge(request, record, summary, path.output);
        else if (g_str_equal(summary->name, LT_CROSS_VALIDATION.output))
            judge(request, record, summary, NULL);
    }
}
