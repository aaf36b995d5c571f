#include "output/curation_page.h"

#include "base/array.h"

#include <math.h>

enum { MAX_BARS = 100 };

GPtrArray *lt_curation_table(const lt_curation *curation)
{
    GPtrArray *rows = lt_cell_rows_new();
    LT_FOR_EACH (const lt_step_result, step, curation->steps) {
        lt_cells *cells = lt_cell_rows_add(rows);
        lt_cells_add_text(cells, "step", step->name);
        lt_cells_add_text(cells, "what", step->what);
        lt_cells_add_number(cells, "removed", step->removed, 0);
        lt_cells_add_number(cells, "masked", step->masked, 0);
        lt_cells_add_number(cells, "left", step->left, 0);
        lt_cells_add_text(cells, "unit", step->unit);
    }
    return rows;
}

static void set_lengths(lt_json *lengths, const lt_curation *curation)
{
    lt_json_set_number(lengths, "lower_quartile", curation->lower_quartile, 2);
    lt_json_set_number(lengths, "median", curation->median, 2);
    lt_json_set_number(lengths, "upper_quartile", curation->upper_quartile, 2);
    lt_json_set_int(lengths, "min_words", (int64_t)curation->min_words);
    if (curation->max_words != SIZE_MAX)
        lt_json_set_int(lengths, "max_words", (int64_t)curation->max_words);
    lt_json *counts = lt_json_set_array(lengths, "counts");
    for (size_t i = 0; i < curation->lengths->len; i++) {
        if (g_array_index(curation->lengths, size_t, i) == 0)
            continue;
        lt_json *entry = lt_json_append_object(counts);
        lt_json_set_int(entry, "words", (int64_t)i);
        lt_json_set_int(entry, "count", (int64_t)g_array_index(curation->lengths, size_t, i));
    }
}

lt_json *lt_curation_to_json(const lt_curation *curation)
{
    lt_json *json = json_object_new_object();
    set_lengths(lt_json_set_object(json, "lengths"), curation);
    lt_json *steps = lt_json_set_array(json, "steps");
    LT_FOR_EACH (const lt_step_result, step, curation->steps) {
        lt_json *row = lt_json_append_object(steps);
        lt_json_set_string(row, "step", step->name);
        lt_json_set_string(row, "what", step->what);
        lt_json_set_string(row, "unit", step->unit);
        lt_json_set_int(row, "left", (int64_t)step->left);
        if (!isnan(step->removed))
            lt_json_set_int(row, "removed", (int64_t)step->removed);
        if (!isnan(step->masked))
            lt_json_set_int(row, "masked", (int64_t)step->masked);
    }
    lt_json_set_int(json, "rows", (int64_t)curation->n_rows);
    lt_json_set_int(json, "people", (int64_t)curation->n_people);
    return json;
}

/* The tail is long, so the chart ends at six times the upper quartile or twice the limit. */
static void add_length_chart(lt_page *page, const lt_curation *curation, const char *unit)
{
    double least = (double)curation->min_words, most = (double)curation->max_words,
           longest = curation->lengths->len - 1;
    double end = MIN(longest, MIN(2 * most, 6 * curation->upper_quartile));
    double width = ceil((end + 1) / MAX_BARS), x[MAX_BARS], y[MAX_BARS] = {0}, n_beyond = 0, tallest = 0;
    size_t n_bars = (size_t)(end / width) + 1;
    for (size_t bar = 0; bar < n_bars; bar++)
        x[bar] = (double)bar * width + (width - 1) / 2;
    for (size_t n_words = 0; n_words < curation->lengths->len; n_words++) {
        size_t bar = (size_t)((double)n_words / width);
        *(bar < n_bars ? &y[bar] : &n_beyond) += (double)g_array_index(curation->lengths, size_t, n_words);
        tallest = bar < n_bars ? MAX(tallest, y[bar]) : tallest;
    }
    double upper[] = {most + 0.5, most + 0.5, 0, tallest}, lower[] = {least - 0.5, least - 0.5, 0, tallest};
    lt_series series[3] = {{.kind = LT_SERIES_BARS, .count = n_bars, .x = x, .y = y}};
    size_t n_series = 1;
    if (most < end)
        series[n_series++] = lt_guide_line(upper, "longest kept");
    if (least > 1 && least < end)
        series[n_series++] = lt_guide_line(lower, "shortest kept");
    lt_page_chart(page, &(lt_chart){.title = "Lengths before the length limits",
                                    .x = {"words"},
                                    .y = {unit},
                                    .series = series,
                                    .n_series = n_series});
    if (n_beyond > 0)
        lt_page_markup(page,
                       "<p class=\"muted\">%.0f more lie beyond the chart. The longest has %.0f words.</p>",
                       n_beyond, longest);
}

lt_page *lt_curation_page(const lt_curation *curation)
{
    const char *unit = g_array_index(curation->steps, lt_step_result, curation->steps->len - 1).unit;
    g_autofree char *subtitle =
        g_strdup_printf("%zu %s by %zu authors", curation->n_rows, unit, curation->n_people);
    lt_page *page = lt_page_new("Curation", subtitle);
    g_autoptr(GPtrArray) steps = lt_curation_table(curation);
    lt_page_heading(page, "What each step removed");
    lt_page_cells(page, steps);
    if (curation->lengths->len == 0)
        return page;
    lt_page_heading(page, "Lengths");
    lt_page_markup(page, "<p>The quartiles are %g, %g and %g words.", curation->lower_quartile,
                   curation->median, curation->upper_quartile);
    if (curation->max_words != SIZE_MAX)
        lt_page_markup(page, " Lengths from %zu to %zu are kept.", curation->min_words, curation->max_words);
    lt_page_markup(page, "</p>");
    add_length_chart(page, curation, unit);
    return page;
}
