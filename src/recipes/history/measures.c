#include "recipes/history/measures.h"

#include <math.h>

typedef struct measure measure;

/* A mean over people, of a mean over the items or of something about the total. */
struct measure {
    const char *name;
    double (*of_item)(const lt_item *item, lt_answer truth, lt_answer run);
    double (*of_total)(const measure *self, double truth, double run);
    const lt_scale *scale;
    const lt_band_set *bands;
};

/* Where the truth has no letter, any will do. */
static double is_hit(G_GNUC_UNUSED const lt_item *item, lt_answer truth, lt_answer run)
{
    return truth.value == run.value && (!truth.variant || truth.variant == run.variant);
}

static double is_hit_in_any_letter(G_GNUC_UNUSED const lt_item *item, lt_answer truth, lt_answer run)
{
    return truth.value == run.value;
}

static double item_closeness(const lt_item *item, lt_answer truth, lt_answer run)
{
    return 1 - (double)abs(truth.value - run.value) / item->most;
}

static double total_closeness(const measure *self, double truth, double run)
{
    return 1 - fabs(truth - run) / self->scale->most;
}

static double is_same_band(const measure *self, double truth, double run)
{
    return lt_band_of(self->bands, truth) == lt_band_of(self->bands, run);
}

typedef struct {
    const lt_scale *scale;
    const lt_sheet_pair *pairs;
    size_t count;
    lt_summary *summary;
} scoring;

static double score_person(const measure *m, const lt_sheet *truth, const lt_sheet *run)
{
    if (m->of_total)
        return m->of_total(m, truth->total, run->total);
    double sum = 0;
    for (size_t i = 0; i < m->scale->n_items; i++)
        sum += m->of_item(&m->scale->items[i], truth->answers[i], run->answers[i]);
    return sum / (double)m->scale->n_items;
}

double lt_sheet_agreement(const lt_scale *scale, const lt_sheet *truth, const lt_answer *answers)
{
    lt_sheet run = {0};
    for (size_t i = 0; i < scale->n_items; i++)
        run.total += (run.answers[i] = answers[i]).value;
    const lt_band_set *erisk_bands = lt_scale_bands(scale, "erisk", NULL);
    const measure measures[] = {
        {.of_item = is_hit, .scale = scale},
        {.of_item = item_closeness, .scale = scale},
        {.of_total = total_closeness, .scale = scale},
        {.of_total = is_same_band, .bands = erisk_bands ? erisk_bands : lt_scale_bands(scale, NULL, NULL)},
    };
    double mean = 0;
    for (size_t i = 0, count = G_N_ELEMENTS(measures); i < count; i++)
        mean += score_person(&measures[i], truth, &run) / (double)count;
    return mean;
}

static lt_sheet same_answers(const lt_scale *scale, int value)
{
    lt_sheet sheet = {.total = (double)(value * scale->n_items)};
    for (size_t i = 0; i < scale->n_items; i++)
        sheet.answers[i] = (lt_answer){value, value ? scale->items[i].variants[0] : 0};
    return sheet;
}

static double score_constant(const scoring *s, const measure *m, const lt_sheet *constant)
{
    double sum = 0;
    for (size_t i = 0; i < s->count; i++)
        sum += score_person(m, s->pairs[i].truth, constant);
    return sum / (double)s->count;
}

static double best_constant_answer(const scoring *s, const measure *m, size_t index)
{
    const lt_item *item = &s->scale->items[index];
    double best = 0;
    for (size_t option = 0; option < lt_item_n_options(item); option++) {
        double sum = 0;
        for (size_t i = 0; i < s->count; i++)
            sum += m->of_item(item, s->pairs[i].truth->answers[index], lt_item_option_at(item, option));
        best = MAX(best, sum / (double)s->count);
    }
    return best;
}

static double best_constant(const scoring *s, const measure *m)
{
    double best = 0;
    for (size_t i = 0; m->of_item && i < s->scale->n_items; i++)
        best += best_constant_answer(s, m, i) / (double)s->scale->n_items;
    for (int total = 0; m->of_total && total <= s->scale->most; total++)
        best = fmax(best, score_constant(s, m, &(lt_sheet){.total = total}));
    return best;
}

static lt_measure *add_mean_of(const scoring *s, const char *name, const double *values, double constant)
{
    g_autofree lt_estimate *mean = lt_summary_estimate(s->summary, lt_mean_statistic(name, values, s->count));
    return lt_summary_add(s->summary, name, *mean, constant);
}

static void add_mean(const scoring *s, measure m)
{
    m.scale = s->scale;
    g_autofree double *values = g_new(double, s->count);
    for (size_t i = 0; i < s->count; i++)
        values[i] = score_person(&m, s->pairs[i].truth, s->pairs[i].run);
    lt_measure *added = add_mean_of(s, m.name, values, best_constant(s, &m));
    lt_sheet zeros = same_answers(s->scale, 0), ones = same_answers(s->scale, 1);
    added->all_0 = score_constant(s, &m, &zeros);
    added->all_1 = score_constant(s, &m, &ones);
}

static void add_item_measures(const scoring *s)
{
    bool has_letters = false;
    for (size_t i = 0; i < s->count; i++)
        if (!s->pairs[i].truth->has_items || !s->pairs[i].run->has_items)
            return;
    for (size_t i = 0; i < s->scale->n_items; i++)
        has_letters |= s->scale->items[i].variants[0] != 0;
    add_mean(s, (measure){"ahr", is_hit});
    if (has_letters)
        add_mean(s, (measure){"ahr_any_letter", is_hit_in_any_letter});
    add_mean(s, (measure){"acr", item_closeness});
}

static double error_of_constant(const float *truths, size_t count, lt_metric metric, double total)
{
    g_autofree float *outputs = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        outputs[i] = (float)total;
    return lt_metric_value(
        &(lt_predictions){.n_rows = count, .n_classes = 0, .truth = truths, .outputs = outputs}, metric);
}

static void add_total_measures(const scoring *s)
{
    g_autofree float *truths = g_new(float, s->count), *totals = g_new(float, s->count);
    for (size_t i = 0; i < s->count; i++) {
        truths[i] = (float)s->pairs[i].truth->total;
        totals[i] = (float)s->pairs[i].run->total;
    }
    g_autoptr(lt_scorer) scorer = lt_scorer_new(
        &(lt_predictions){.n_rows = s->count, .n_classes = 0, .truth = truths, .outputs = totals});
    g_autofree lt_estimate *estimates =
        lt_bootstrap(&s->summary->resampling, lt_scorer_measure, scorer, lt_scorer_n_values(scorer));
    static const lt_metric metrics[] = {LT_PEARSON, LT_SPEARMAN, LT_MAE, LT_RMSE};
    for (const lt_metric *metric = metrics; metric < metrics + G_N_ELEMENTS(metrics); metric++) {
        double best = NAN;
        for (int total = 0; lt_metric_is_loss(*metric) && total <= s->scale->most; total++)
            best = fmin(best, error_of_constant(truths, s->count, *metric, total));
        lt_measure *added = lt_summary_add(s->summary, lt_metric_names[*metric], estimates[*metric], best);
        added->all_0 = error_of_constant(truths, s->count, *metric, 0);
        added->all_1 = error_of_constant(truths, s->count, *metric, (double)s->scale->n_items);
    }
}

static void add_interval_measures(const scoring *s)
{
    g_autofree double *covered = g_new(double, s->count), *widths = g_new(double, s->count);
    for (size_t i = 0; i < s->count; i++) {
        const lt_sheet *run = s->pairs[i].run;
        covered[i] = run->low <= s->pairs[i].truth->total && s->pairs[i].truth->total <= run->high;
        widths[i] = run->high - run->low;
        if (isnan(widths[i]))
            return;
    }
    add_mean_of(s, "interval_coverage", covered, NAN);
    add_mean_of(s, "interval_width", widths, NAN);
}

lt_summary *lt_questionnaire_summarize(lt_scores *scores, lt_output_path path, const lt_scale *scale,
                                       const lt_sheet_pair *pairs, size_t count, uint64_t seed, lt_pool *pool)
{
    g_autofree size_t *groups = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        groups[i] = pairs[i].truth->group;
    lt_resampling rows = {.n_rows = count, .groups = groups, .seed = seed, .pool = pool};
    scoring s = {
        .scale = scale, .pairs = pairs, .count = count, .summary = lt_scores_add(scores, path, &rows)};
    s.summary->is_questionnaire = true;
    for (size_t i = 0; i < count; i++)
        s.summary->rows[i].truth = (float)pairs[i].truth->total;
    add_item_measures(&s);
    add_mean(&s, (measure){"adodl", .of_total = total_closeness});
    LT_FOR_EACH (const lt_band_set, bands, scale->band_sets) {
        g_autofree char *name =
            g_strconcat("dchr", scale->band_sets->len > 1 ? "_" : NULL, bands->name, NULL);
        add_mean(&s, (measure){.name = name, .of_total = is_same_band, .bands = bands});
    }
    add_total_measures(&s);
    add_interval_measures(&s);
    return s.summary;
}
