#include "recipes/alhanai/study.h"

static void weigh(lt_study *study)
{
    size_t count = study->cases->len;
    g_autofree size_t *n_interviews = g_new0(size_t, count);
    double totals[2] = {0};
    for (size_t i = 0; i < count; i++)
        n_interviews[study->people[i]]++;
    for (size_t i = 0; i < count; i++)
        totals[study->is_binary && study->targets[i] > 0] += study->weights[i] =
            1.0F / (float)n_interviews[study->people[i]];
    double share = (double)count / ((totals[0] > 0) + (totals[1] > 0));
    for (size_t i = 0; i < count; i++)
        study->weights[i] *= (float)(share / totals[study->is_binary && study->targets[i] > 0]);
}

lt_study *lt_study_new(GPtrArray *cases, bool is_binary)
{
    lt_study *study = g_new(lt_study, 1);
    *study = (lt_study){.cases = cases,
                        .is_binary = is_binary,
                        .targets = g_new(float, cases->len),
                        .weights = g_new(float, cases->len)};
    g_autofree const char **names = g_new(const char *, cases->len);
    for (size_t i = 0; i < cases->len; i++) {
        names[i] = lt_case_at(study, i)->outcome->person;
        study->targets[i] = lt_case_at(study, i)->outcome->target;
    }
    study->people = lt_groups_from_names(names, cases->len);
    weigh(study);
    return study;
}

lt_study *lt_study_part(const lt_study *study, const size_t *indices, size_t count)
{
    GPtrArray *cases = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(cases, lt_case_at(study, indices[i]));
    return lt_study_new(cases, study->is_binary);
}

void lt_study_free(lt_study *study)
{
    g_ptr_array_unref(study->cases);
    g_free(study->targets);
    g_free(study->people);
    g_free(study->weights);
    g_free(study);
}

lt_fold_plan lt_study_plan(const lt_study *study, size_t n_folds, uint64_t seed)
{
    return (lt_fold_plan){.n_rows = study->cases->len,
                          .n_classes = study->is_binary ? 2 : 0,
                          .targets = study->targets,
                          .groups = study->people,
                          .n_folds = n_folds,
                          .seed = seed};
}

lt_learner *lt_linear_fit(const lt_examples *examples, lt_linear_options options, lt_pool *pool,
                          GError **error)
{
    const char *classifier = options.sparse ? "logistic_l1" : "logistic";
    lt_learner_settings settings = lt_learner_defaults(examples->n_classes > 0 ? classifier : "ridge");
    settings.c = 1 / options.penalty;
    settings.alpha = options.penalty;
    settings.standardize = options.standardize;
    return lt_learner_fit(settings, examples, 0, pool, error);
}

/* With two classes, the other averages say little more, and would push the controls off the screen. */
static void keep_main_measures(lt_summary *summary)
{
    static const lt_metric kept[] = {LT_F1_MACRO, LT_ROC_AUC_MACRO, LT_ACCURACY, LT_LOG_LOSS};
    GArray *measures = lt_array_new(sizeof(lt_measure), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        g_array_append_vals(measures, lt_summary_measure(summary, lt_metric_names[kept[i]]), 1);
    g_array_unref(summary->measures);
    summary->measures = measures;
}

lt_summary *lt_study_score(const lt_study *study, const float *values, lt_output_path path, uint64_t seed,
                           lt_pool *pool, lt_scores *scores)
{
    size_t count = study->cases->len;
    g_autofree float *probabilities = g_new(float, 2 * count);
    for (size_t i = 0; i < count; i++) {
        probabilities[2 * i] = 1 - values[i];
        probabilities[2 * i + 1] = values[i];
    }
    lt_predictions predictions = {.n_rows = count,
                                  .n_classes = study->is_binary ? 2 : 0,
                                  .truth = study->targets,
                                  .outputs = study->is_binary ? probabilities : values};
    lt_resampling rows = {.n_rows = count, .groups = study->people, .seed = seed, .pool = pool};
    lt_summary *summary = lt_scores_add(scores, path, &rows);
    for (size_t i = 0; i < count; i++)
        summary->rows[i].key = lt_row_key(lt_case_at(study, i)->interview->id);
    lt_summarize(summary, &predictions, (const char *[]){"negative", "positive"});
    if (study->is_binary)
        keep_main_measures(summary);
    return summary;
}
