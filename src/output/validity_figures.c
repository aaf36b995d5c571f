#include "output/validity_figures.h"

#include "output/cells.h"
#include "output/figure.h"

#include <math.h>

const char *const lt_validity_figure_names[LT_N_VALIDITY_FIGURES] = {"scatter.svg", "bland-altman.svg",
                                                                     "roc.svg", "change.svg"};

lt_figure lt_cutoff_figure(const lt_validity *validity)
{
    lt_figure figure;
    g_ascii_formatd(figure.text, sizeof figure.text, "%g", validity->cutoff);
    return figure;
}

static lt_series points_of(const lt_score_pairs *pairs)
{
    return (lt_series){
        .kind = LT_SERIES_POINTS, .count = pairs->count, .x = pairs->truth, .y = pairs->estimates};
}

static char *draw_scatter(const lt_validity *v)
{
    double equal[] = {0, v->most, 0, v->most}, across[] = {0, v->most, v->cutoff, v->cutoff},
           up[] = {v->cutoff, v->cutoff, 0, v->most};
    lt_series series[] = {lt_guide_line(across, NULL), lt_guide_line(up, NULL), lt_guide_line(equal, NULL),
                          points_of(&v->totals)};
    series[2].reference = false;
    g_autofree char *x = g_strdup_printf("Reported %s total", v->title),
                    *y = g_strdup_printf("Estimated %s total", v->title);
    return lt_figure_svg(&(lt_chart){.title = "Estimated against reported totals",
                                     .x = {.title = x, .max = v->most},
                                     .y = {.title = y, .max = v->most},
                                     .series = series,
                                     .n_series = G_N_ELEMENTS(series)});
}

static char *name_level(const char *name, double value)
{
    g_autofree char *figure = lt_fixed_text(value, 1);
    return g_strconcat(name, " ", figure, NULL);
}

static char *draw_bland_altman(const lt_validity *v)
{
    double bias = v->agreement[LT_BIAS].value, lower = v->agreement[LT_LOWER_LIMIT].value,
           upper = v->agreement[LT_UPPER_LIMIT].value, reach = fmax(1, fmax(fabs(lower), fabs(upper)));
    g_autofree double *means = g_new(double, v->totals.count), *differences = g_new(double, v->totals.count);
    for (size_t i = 0; i < v->totals.count; i++) {
        means[i] = (v->totals.estimates[i] + v->totals.truth[i]) / 2;
        differences[i] = v->totals.estimates[i] - v->totals.truth[i];
        reach = fmax(reach, fabs(differences[i]));
    }
    g_autofree char *middle = name_level("mean", bias), *low = name_level("lower limit", lower),
                    *high = name_level("upper limit", upper),
                    *x = g_strdup_printf("Mean of estimated and reported %s total", v->title);
    double at_bias[] = {0, v->most, bias, bias}, at_lower[] = {0, v->most, lower, lower},
           at_upper[] = {0, v->most, upper, upper};
    lt_series series[] = {
        lt_guide_line(at_bias, middle), lt_guide_line(at_lower, low), lt_guide_line(at_upper, high),
        points_of(&(lt_score_pairs){.count = v->totals.count, .truth = means, .estimates = differences})};
    series[0].reference = false;
    return lt_figure_svg(&(lt_chart){
        .title = "Bland-Altman plot",
        .x = {.title = x, .max = v->most},
        .y = {.title = "Estimated minus reported (points)", .min = -1.15 * reach, .max = 1.15 * reach},
        .series = series,
        .n_series = G_N_ELEMENTS(series)});
}

typedef struct {
    double estimate;
    bool positive;
} ranked;

static int highest_first(const void *a, const void *b)
{
    const ranked *first = a, *second = b;
    return (first->estimate < second->estimate) - (first->estimate > second->estimate);
}

/* A corner for each different estimate, after the origin. The arrays start zeroed. Gives their number. */
static size_t trace_roc(const lt_validity *v, double *false_alarms, double *hits)
{
    size_t count = v->totals.count, n_positive = 0, n_found = 0, n_corners = 1;
    g_autofree ranked *order = g_new(ranked, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = (ranked){v->totals.estimates[i], v->totals.truth[i] >= v->cutoff};
        n_positive += order[i].positive;
    }
    qsort(order, count, sizeof(ranked), highest_first);
    for (size_t i = 0; i < count; i++) {
        n_found += order[i].positive;
        hits[n_corners] = (double)n_found / (double)n_positive;
        false_alarms[n_corners] = (double)(i + 1 - n_found) / (double)(count - n_positive);
        n_corners += i + 1 == count || order[i + 1].estimate != order[i].estimate;
    }
    return n_corners;
}

static char *draw_roc(const lt_validity *v)
{
    if (isnan(v->agreement[LT_CUTOFF_AUC].value))
        return NULL;
    g_autofree double *x = g_new0(double, v->totals.count + 1), *y = g_new0(double, v->totals.count + 1);
    g_autofree char *name = g_strconcat("cut-off ", lt_cutoff_figure(v).text, NULL);
    double chance[] = {0, 1, 0, 1}, false_alarms = 1 - v->agreement[LT_CUTOFF_SPECIFICITY].value,
           hits = v->agreement[LT_SENSITIVITY].value;
    lt_series series[] = {
        lt_guide_line(chance, NULL),
        {.kind = LT_SERIES_LINE, .count = trace_roc(v, x, y), .x = x, .y = y},
        {.kind = LT_SERIES_POINTS, .name = name, .count = 1, .x = &false_alarms, .y = &hits, .alert = true}};
    return lt_figure_svg(&(lt_chart){.title = "Receiver operating characteristic",
                                     .x = {.title = "1 − specificity", .max = 1},
                                     .y = {.title = "Sensitivity", .max = 1},
                                     .series = series,
                                     .n_series = G_N_ELEMENTS(series)});
}

static char *draw_change(const lt_validity *v)
{
    if (v->changes.count == 0)
        return NULL;
    double reach = 0;
    for (size_t i = 0; i < v->changes.count; i++)
        reach = fmax(reach, fmax(fabs(v->changes.truth[i]), fabs(v->changes.estimates[i])));
    reach += 1;
    double equal[] = {-reach, reach, -reach, reach}, across[] = {-reach, reach, 0, 0},
           up[] = {0, 0, -reach, reach};
    lt_series series[] = {lt_guide_line(across, NULL), lt_guide_line(up, NULL), lt_guide_line(equal, NULL),
                          points_of(&v->changes)};
    series[2].reference = false;
    g_autofree char *x = g_strdup_printf("Reported change in %s total", v->title),
                    *y = g_strdup_printf("Estimated change in %s total", v->title);
    return lt_figure_svg(&(lt_chart){.title = "Estimated against reported change",
                                     .x = {.title = x, .min = -reach, .max = reach},
                                     .y = {.title = y, .min = -reach, .max = reach},
                                     .series = series,
                                     .n_series = G_N_ELEMENTS(series)});
}

char *lt_validity_figure_svg(const lt_validity *validity, lt_validity_figure figure)
{
    static char *(*const draw[LT_N_VALIDITY_FIGURES])(const lt_validity *) = {draw_scatter, draw_bland_altman,
                                                                              draw_roc, draw_change};
    return draw[figure](validity);
}
