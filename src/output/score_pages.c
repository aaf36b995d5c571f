#include "output/score_pages.h"

#include <math.h>

enum { MOST_BARS = 40 };

static const char *const METHOD =
    "Intervals are 95%, from 1,000 resamples of whole people (of rows, where the data names nobody), and "
    "widened to Wilson's for a share. "
    "The constant gives every row the same answer. Macro averages weigh each class alike, and weighted ones "
    "go by its rows.";

/* Takes the rows. */
static void add_table(lt_page *page, GPtrArray *rows)
{
    lt_page_cells(page, rows);
    g_ptr_array_unref(rows);
}

/* A bar with its interval for each of these lt_measure, under its name. */
static void add_bars(lt_page *page, const char *measure, const GArray *bars)
{
    if (bars->len > MOST_BARS)
        return;
    const char *names[MOST_BARS];
    double values[MOST_BARS], low[MOST_BARS], high[MOST_BARS];
    size_t count = 0;
    LT_FOR_EACH (const lt_measure, bar, bars) {
        names[count] = bar->name;
        values[count] = bar->value;
        low[count] = bar->low;
        high[count++] = bar->high;
    }
    g_autofree char *title = lt_measure_title(measure),
                    *caption = g_strconcat(title, ", with 95% intervals", NULL);
    lt_series series = {.kind = LT_SERIES_BARS, .count = count, .y = values, .low = low, .high = high};
    lt_page_chart(
        page,
        &(lt_chart){.title = caption, .y = {title}, .series = &series, .n_series = 1, .categories = names});
}

static void add_classes(lt_page *page, const lt_summary *output)
{
    g_autoptr(GArray) bars = lt_array_new(sizeof(lt_measure), NULL);
    LT_FOR_EACH (const lt_summary, class, output->classes) {
        lt_measure bar = *lt_measure_at(class, LT_F1);
        bar.name = class->name;
        g_array_append_val(bars, bar);
    }
    lt_page_markup(page, "<h3>By class</h3>\n");
    add_bars(page, lt_class_metric_names[LT_F1], bars);
    add_table(page, lt_classes_table(output));
    g_autoptr(GPtrArray) confusion = lt_confusion_table(output);
    if (confusion->len == 0)
        return;
    lt_page_markup(page, "<h3>%s</h3>\n", LT_CONFUSION_TITLE);
    lt_page_cells(page, confusion);
}

/* The first measure of each class, with its interval, against the second. */
static void add_trade_off(lt_page *page, const lt_summary *curve)
{
    size_t count = curve->classes->len;
    g_autofree double *x = g_new(double, count), *y = g_new(double, count), *low = g_new(double, count),
                      *high = g_new(double, count);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    const lt_summary *classes = &g_array_index(curve->classes, lt_summary, 0);
    for (size_t i = 0; i < count; i++) {
        const lt_measure *measures = lt_measure_at(&classes[i], 0);
        x[i] = measures[1].value;
        y[i] = measures[0].value;
        low[i] = measures[0].low;
        high[i] = measures[0].high;
        g_ptr_array_add(labels, g_strconcat(curve->name, " ", classes[i].name, NULL));
    }
    g_autofree char *y_title = lt_measure_title(lt_measure_at(classes, 0)->name),
                    *x_title = lt_measure_title(lt_measure_at(classes, 1)->name),
                    *title = g_strconcat("A point for each ", curve->name, ", with 95% intervals", NULL);
    lt_series line = {.kind = LT_SERIES_LINE,
                      .count = count,
                      .x = x,
                      .y = y,
                      .low = low,
                      .high = high,
                      .labels = (const char *const *)labels->pdata};
    lt_page_chart(
        page, &(lt_chart){.title = title, .x = {x_title}, .y = {y_title}, .series = &line, .n_series = 1});
}

/* Defines the summary's measures that are not among `seen`, which gains their meanings. */
static void add_definitions(lt_page *page, const lt_summary *summary, GHashTable *seen)
{
    LT_FOR_EACH (const lt_measure, measure, summary->measures) {
        const char *meaning = lt_measure_meaning(measure->name);
        g_autofree char *title = lt_measure_full_title(measure->name);
        if (*meaning && g_hash_table_add(seen, (char *)meaning))
            lt_page_markup(page, "<p class=\"muted\"><b>%s.</b> %s</p>\n", title, meaning);
    }
}

static void add_scores(lt_page *page, const lt_scores *scores)
{
    LT_FOR_EACH (const lt_summary, output, scores->outputs) {
        g_autofree char *title = lt_summary_title(output);
        lt_page_markup(page, "<h2>%s</h2>\n", title);
        add_table(page, lt_measures_table(output));
        if (output->classes->len > 0)
            add_classes(page, output);
        LT_FOR_EACH (const lt_summary, breakdown, output->breakdowns) {
            lt_page_markup(page, "<h3>By %s</h3>\n", breakdown->name);
            if (breakdown->is_curve)
                add_trade_off(page, breakdown);
            add_table(page, lt_breakdown_table(breakdown));
        }
    }
    if (scores->outputs->len == 0)
        return;
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    lt_page_heading(page, "The measures");
    LT_FOR_EACH (const lt_summary, output, scores->outputs)
        add_definitions(page, output, defined);
    lt_page_paragraph(page, "muted", METHOD);
}

static void add_curve(lt_page *page, const lt_training_record *record)
{
    if (record->n_epochs == 0)
        return;
    lt_series series[] = {
        {LT_SERIES_LINE, "training", record->n_points, record->point_epochs, record->losses},
        {LT_SERIES_POINTS, "validation", record->n_epochs, NULL, record->validation_losses}};
    lt_page_chart(page, &(lt_chart){.title = "Loss",
                                    .x = {.title = "epochs", .min = 0, .max = (double)record->n_epochs},
                                    .y = {"loss"},
                                    .series = series,
                                    .n_series = isnan(record->validation_losses[0]) ? 1 : 2});
}

static void add_count(lt_page *page, const char *name, double count)
{
    if (!isnan(count))
        lt_page_number_fact(page, name, count, 0);
}

lt_page *lt_training_page(const lt_training_record *record)
{
    g_autofree char *name = g_path_get_basename(record->scores->model),
                    *title = g_strconcat("Training of ", name, NULL);
    g_autofree char *subtitle =
        g_strconcat("Recipe ", record->recipe, record->base ? ", from " : NULL, record->base, NULL);
    lt_page *page = lt_page_new(title, subtitle);
    lt_page_markup(page, "<dl class=\"facts\">");
    add_count(page, "Training rows", record->n_train);
    add_count(page, "Validation rows", record->n_validation);
    add_count(page, "Test rows", record->n_test);
    add_count(page, "Epoch kept", record->best_epoch);
    lt_page_fact(page, "Seed", record->seed);
    lt_page_markup(page, "</dl>\n");
    for (size_t i = 0; i < record->warnings->len; i++)
        lt_page_markup(page, "<p class=\"alert\">Warning: %s.</p>\n",
                       (const char *)record->warnings->pdata[i]);
    add_curve(page, record);
    add_scores(page, record->scores);
    lt_page_heading(page, "Settings");
    lt_page_cells(page, record->settings);
    return page;
}

static lt_page *new_page(const char *title, const char *subject, const lt_provenance *provenance)
{
    g_autofree char *file = lt_provenance_truth_name(provenance),
                    *subtitle = g_strconcat(subject, " against ", file, NULL);
    return lt_page_new(title, subtitle);
}

lt_page *lt_evaluation_page(const lt_scores *scores, const lt_provenance *provenance)
{
    if (scores->validity.title)
        return lt_validity_page(scores, provenance);
    lt_page *page = new_page("Evaluation", scores->model, provenance);
    lt_page_markup(page, "<dl class=\"facts\">");
    LT_FOR_EACH (const lt_summary, output, scores->outputs) {
        const lt_measure *headline = lt_summary_measure(output, lt_headline_measure(output));
        if (isnan(headline->value))
            continue;
        g_autofree char *measure = lt_measure_title(headline->name),
                        *name = g_strconcat(output->name, ": ", measure, NULL);
        char figure[LT_NUMBER_SIZE];
        lt_number_format(figure, headline->value, headline->decimals);
        lt_page_fact(page, name, figure);
    }
    if (!isnan(scores->rows_per_s))
        lt_page_number_fact(page, "Rows a second", scores->rows_per_s, 1);
    lt_page_markup(page, "</dl>\n");
    add_scores(page, scores);
    lt_page_provenance(page, provenance);
    return page;
}

static void add_group(lt_page *page, const GArray *group)
{
    const lt_summary *first = g_array_index(group, lt_contender, 0).output;
    g_autoptr(GArray) bars = lt_array_new(sizeof(lt_measure), NULL);
    LT_FOR_EACH (const lt_contender, contender, group) {
        lt_measure bar = lt_contender_measure(contender, lt_headline_measure(first));
        bar.name = contender->label;
        g_array_append_val(bars, bar);
    }
    g_autofree char *title = lt_summary_title(first);
    lt_page_heading(page, title);
    if (!isnan(first->n_rows))
        add_bars(page, lt_headline_measure(first), bars);
    add_table(page, lt_comparison_table(group));
    g_autoptr(GPtrArray) differences = lt_differences_table(group);
    g_autofree char *paired = lt_differences_title(group);
    if (differences->len == 0)
        return;
    lt_page_markup(page, "<h3>%s</h3>\n", paired);
    lt_page_cells(page, differences);
}

lt_page *lt_comparison_page(const GPtrArray *groups, const lt_provenance *provenance)
{
    lt_page *page = new_page("Comparison", "Each model", provenance);
    for (size_t i = 0; i < groups->len; i++)
        add_group(page, groups->pdata[i]);
    g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
    lt_page_heading(page, "The measures");
    for (size_t i = 0; i < groups->len; i++)
        LT_FOR_EACH (const lt_contender, contender, (const GArray *)groups->pdata[i])
            add_definitions(page, contender->output, defined);
    lt_page_paragraph(page, "muted", METHOD);
    lt_page_paragraph(
        page, "muted",
        "For a difference, both models are scored on the same resamples. If its interval leaves out 0, "
        "the luck of the test set is an unlikely cause. The intervals are not corrected for their number.");
    lt_page_provenance(page, provenance);
    return page;
}
