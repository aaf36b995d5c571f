#include "recipes/symptoms/scores.h"

#include "train/outputs.h"

enum { CALIBRATION_BINS = 10, DECIMALS = 4 };

typedef struct {
    double hits, misses, false_alarms, rejections;
} tally;

lt_findings *lt_symptom_model_findings(const lt_model *model, const lt_dataset *dataset, lt_pool *pool)
{
    const lt_heads *heads = &model->network->heads;
    g_autofree float *outputs = lt_dataset_run(dataset, model, pool, NULL);
    lt_findings *findings = g_new(lt_findings, dataset->examples->len);
    for (size_t row = 0; row < dataset->examples->len; row++)
        lt_findings_read(&findings[row], heads, outputs + row * heads->n_outputs);
    return findings;
}

static float target(const lt_dataset *dataset, size_t row, size_t head, size_t label)
{
    return lt_dataset_at(dataset, row)->targets[dataset->heads.items[head].offset + label];
}

/* A missing truth counts nowhere. */
static void count(tally *t, float truth, bool said)
{
    t->hits += truth >= 0.5F && said;
    t->misses += truth >= 0.5F && !said;
    t->false_alarms += truth < 0.5F && said;
    t->rejections += truth < 0.5F && !said;
}

double lt_symptom_macro_f1(const lt_dataset *dataset, const lt_findings *findings, double threshold)
{
    double total = 0, n_seen = 0;
    for (size_t symptom = 0; symptom < LT_N_SYMPTOMS; symptom++) {
        tally t = {0};
        for (size_t row = 0; row < dataset->examples->len; row++)
            count(&t, target(dataset, row, symptom, LT_PRESENT),
                  findings[row].stances[symptom][LT_PRESENT] >= threshold);
        if (t.hits + t.misses > 0) {
            total += 2 * t.hits / (2 * t.hits + t.misses + t.false_alarms);
            n_seen++;
        }
    }
    return total / n_seen;
}

static double calibration_error(const lt_dataset *dataset, const lt_findings *findings)
{
    double gaps[CALIBRATION_BINS] = {0}, n = 0, total = 0;
    for (size_t row = 0; row < dataset->examples->len; row++)
        for (size_t symptom = 0; symptom < LT_N_SYMPTOMS; symptom++) {
            double probability = findings[row].stances[symptom][LT_PRESENT];
            size_t bin = MIN((size_t)(probability * CALIBRATION_BINS), CALIBRATION_BINS - 1);
            gaps[bin] += probability - target(dataset, row, symptom, LT_PRESENT);
            n += bin > 0;
        }
    for (size_t bin = 1; bin < CALIBRATION_BINS; bin++)
        total += fabs(gaps[bin]);
    return total / n;
}

static double intensity_rmse(const lt_dataset *dataset, const lt_findings *findings)
{
    double squares = 0, n_rated = 0;
    for (size_t row = 0; row < dataset->examples->len; row++) {
        double gap = findings[row].intensity - target(dataset, row, LT_INTENSITY_HEAD, 0);
        squares += isnan(gap) ? 0 : gap * gap;
        n_rated += !isnan(gap);
    }
    return sqrt(squares / n_rated);
}

lt_symptom_scores lt_symptom_scores_measure(const lt_dataset *dataset, const lt_findings *findings,
                                            const lt_thresholds *thresholds)
{
    tally flags = {0}, urgent = {0};
    for (size_t row = 0; row < dataset->examples->len; row++) {
        count(&flags, 1 - target(dataset, row, LT_SUICIDAL, LT_NO_MENTION),
              lt_findings_suicidal_language(&findings[row], thresholds));
        count(&urgent, target(dataset, row, LT_URGENCY_HEAD, 0),
              lt_findings_urgent(&findings[row], thresholds));
    }
    return (lt_symptom_scores){
        .macro_f1 = lt_symptom_macro_f1(dataset, findings, thresholds->present[0]),
        .intensity_rmse = intensity_rmse(dataset, findings),
        .recall = flags.hits / (flags.hits + flags.misses),
        .false_alarms = flags.false_alarms / (flags.false_alarms + flags.rejections),
        .urgent_recall = urgent.hits / (urgent.hits + urgent.misses),
        .calibration_error = calibration_error(dataset, findings),
    };
}

void lt_symptom_scores_write(const lt_symptom_scores *scores, const char *name, lt_scores *all,
                             lt_json *record)
{
    lt_summary *figures = lt_scores_add(all, (lt_output_path){name}, NULL);
    const struct {
        const char *name;
        double value;
    } members[] = {{"macro_f1", scores->macro_f1},
                   {"suicidal_language_recall", scores->recall},
                   {"suicidal_language_false_alarms", scores->false_alarms},
                   {"urgent_recall", scores->urgent_recall},
                   {"intensity_rmse", scores->intensity_rmse},
                   {"calibration_error", scores->calibration_error}};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        if (!isnan(members[i].value))
            lt_summary_add_figure(figures, members[i].name, members[i].value, DECIMALS);
    lt_scores_store(all, record);
}
