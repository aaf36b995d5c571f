#include "train/summary.h"

#include "record/spelling.h"

#include <math.h>
#include <xxhash.h>

enum { DECIMALS = 4 };

const lt_measure LT_NO_MEASURE = {
    .value = NAN, .low = NAN, .high = NAN, .constant = NAN, .all_0 = NAN, .all_1 = NAN};

static void clear_statistic(void *data)
{
    const lt_kept_statistic *statistic = data;
    statistic->free_data(statistic->data);
}

lt_summary lt_summary_new(const char *name, const lt_resampling *resampling)
{
    lt_summary summary = {.name = g_strdup(name),
                          .n_rows = NAN,
                          .n_groups = NAN,
                          .measures = lt_array_new(sizeof(lt_measure), NULL),
                          .classes = lt_array_new(sizeof(lt_summary), (GDestroyNotify)lt_summary_clear),
                          .breakdowns = lt_array_new(sizeof(lt_summary), (GDestroyNotify)lt_summary_clear),
                          .statistics = lt_array_new(sizeof(lt_kept_statistic), clear_statistic),
                          .outcome = -1};
    if (!resampling)
        return summary;
    size_t n_groups;
    summary.resampling = *resampling;
    summary.resampling.groups = lt_groups_renumber(resampling->groups, resampling->n_rows, &n_groups);
    summary.n_rows = (double)resampling->n_rows;
    summary.n_groups = (double)n_groups;
    summary.rows = g_new0(lt_kept_row, resampling->n_rows);
    for (size_t i = 0; i < resampling->n_rows; i++)
        summary.rows[i].key = i;
    return summary;
}

void lt_summary_clear(lt_summary *summary)
{
    g_free(summary->name);
    g_array_unref(summary->measures);
    g_array_unref(summary->classes);
    g_array_unref(summary->breakdowns);
    g_free(summary->n_chosen);
    g_free((size_t *)summary->resampling.groups);
    g_free(summary->rows);
    g_array_unref(summary->statistics);
    if (summary->difference)
        lt_summary_clear(summary->difference);
    g_free(summary->difference);
}

lt_measure *lt_summary_add(lt_summary *summary, const char *name, lt_estimate estimate, double constant)
{
    lt_measure measure = {.name = g_intern_string(name),
                          .value = isfinite(estimate.value) ? estimate.value : NAN,
                          .low = estimate.low,
                          .high = estimate.high,
                          .constant = constant,
                          .all_0 = NAN,
                          .all_1 = NAN,
                          .decimals = DECIMALS};
    return lt_array_add(summary->measures, &measure);
}

void lt_summary_add_figure(lt_summary *summary, const char *name, double value, int decimals)
{
    lt_estimate estimate = {.value = value, .low = NAN, .high = NAN};
    lt_summary_add(summary, name, estimate, NAN)->decimals = decimals;
}

lt_summary *lt_summary_add_class(lt_summary *summary, const char *name, size_t n_rows)
{
    lt_summary class = lt_summary_new(name, NULL);
    class.n_rows = (double)n_rows;
    return lt_array_add(summary->classes, &class);
}

lt_summary *lt_summary_add_breakdown(lt_summary *summary, const char *by, bool is_curve)
{
    lt_summary breakdown = lt_summary_new(by, NULL);
    breakdown.is_curve = is_curve;
    return lt_array_add(summary->breakdowns, &breakdown);
}

const lt_measure *lt_summary_measure(const lt_summary *summary, const char *name)
{
    const GArray *measures = summary ? summary->measures : NULL;
    LT_FOR_EACH (const lt_measure, measure, measures)
        if (g_str_equal(measure->name, name))
            return measure;
    return &LT_NO_MEASURE;
}

void lt_summary_keep(lt_summary *summary, lt_kept_statistic statistic)
{
    if (summary->rows)
        g_array_append_val(summary->statistics, statistic);
    else
        clear_statistic(&statistic);
}

lt_estimate *lt_summary_estimate(lt_summary *summary, lt_kept_statistic statistic)
{
    lt_estimate *estimates =
        lt_bootstrap(&summary->resampling, statistic.measure, statistic.data, statistic.n_values);
    g_array_append_val(summary->statistics, statistic);
    return estimates;
}

typedef struct {
    const char *name;
    size_t count;
    double values[];
} row_values;

static void measure_mean(const void *data, const float *weights, double *mean)
{
    const row_values *rows = data;
    double sum = 0, count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        sum += isnan(rows->values[i]) ? 0 : weights[i] * rows->values[i];
        count += isnan(rows->values[i]) ? 0 : weights[i];
    }
    *mean = count > 0 ? sum / count : NAN;
}

lt_kept_statistic lt_mean_statistic(const char *name, const double *values, size_t n_rows)
{
    row_values *rows = g_malloc(sizeof *rows + n_rows * sizeof *values);
    *rows = (row_values){g_intern_string(name), n_rows};
    memcpy(rows->values, values, n_rows * sizeof *values);
    return (lt_kept_statistic){.measure = measure_mean,
                               .data = rows,
                               .free_data = g_free,
                               .n_values = 1,
                               .names = &rows->name,
                               .n_names = 1};
}

uint64_t lt_row_key(const char *name)
{
    return XXH3_64bits(name, strlen(name));
}

double lt_class_mark(const char *name)
{
    g_autofree char *folded = lt_class_fold(name);
    return (uint32_t)lt_row_key(folded);
}
