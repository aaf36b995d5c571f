#include "recipes/symptoms/calibration.h"

#include "recipes/symptoms/exits.h"
#include "recipes/symptoms/scores.h"
#include "train/outputs.h"

static void scale_stances(const lt_heads *heads, float *values, size_t per_output, float factor)
{
    for (size_t i = 0; i < heads->items[LT_SEVERITY_HEAD].offset * per_output; i++)
        values[i] *= factor;
}

static double fit_temperature(const lt_dataset *dataset, const float *outputs)
{
    size_t width = dataset->heads.n_outputs;
    double best = 1, least = INFINITY;
    for (int step = 10; step <= 60; step++) {
        double temperature = step / 20.0, loss = 0;
        for (size_t row = 0; row < dataset->examples->len; row++) {
            g_autofree float *scaled = g_memdup2(outputs + row * width, width * sizeof(float));
            scale_stances(&dataset->heads, scaled, 1, (float)(1 / temperature));
            loss +=
                lt_heads_loss(&dataset->heads, false, scaled, lt_dataset_at(dataset, row)->targets, NULL, 0);
        }
        if (loss < least)
            least = loss, best = temperature;
    }
    return best;
}

/* F1 is averaged over neighbouring thresholds, so that a few rows cannot decide. */
static float best_threshold(const lt_dataset *dataset, const lt_findings *findings)
{
    double best = 0.5, most = 0;
    for (int percent = 25; percent <= 60; percent++) {
        double total = 0;
        for (int tenths = 8; tenths <= 12; tenths++)
            total += lt_symptom_macro_f1(dataset, findings, percent * tenths / 1000.0);
        if (total > most)
            most = total, best = percent / 100.0;
    }
    return (float)best;
}

void lt_symptom_model_calibrate(lt_model *model, const lt_dataset *validation, float suicidal_threshold,
                                lt_scores *all, lt_json *record, lt_pool *pool)
{
    const lt_heads *heads = &validation->heads;
    g_autofree float *outputs = lt_dataset_run(validation, model, pool, NULL);
    double temperature = fit_temperature(validation, outputs);
    lt_linear *classifier = &model->network->classifier.output;
    scale_stances(heads, classifier->weight->values, classifier->n_in, (float)(1 / temperature));
    scale_stances(heads, classifier->bias->values, 1, (float)(1 / temperature));

    g_autofree lt_findings *findings = g_new(lt_findings, validation->examples->len);
    for (size_t row = 0; row < validation->examples->len; row++) {
        scale_stances(heads, outputs + row * heads->n_outputs, 1, (float)(1 / temperature));
        lt_findings_read(&findings[row], heads, outputs + row * heads->n_outputs);
    }
    /* One threshold serves all symptoms: the rarer ones have too few rows for their own. */
    lt_thresholds thresholds = lt_thresholds_read(NULL);
    thresholds.suicidal_language = suicidal_threshold;
    float present = best_threshold(validation, findings);
    for (size_t symptom = 0; symptom < LT_N_SYMPTOMS; symptom++)
        thresholds.present[symptom] = present;
    lt_symptom_exits_calibrate(
        model, &(lt_validation_rows){.dataset = validation, .findings = findings, .thresholds = &thresholds},
        pool);
    lt_json_set_number(record, "temperature", temperature, 2);
    lt_thresholds_write(&thresholds, record);
    lt_symptom_scores scores = lt_symptom_scores_measure(validation, findings, &thresholds);
    lt_symptom_scores_write(&scores, "validation", all, record);
}
