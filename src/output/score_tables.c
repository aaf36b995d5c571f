#include "output/score_tables.h"

#include "output/terminal.h"

#include <math.h>

enum { MOST_NAME_CELLS = 32, MOST_CONFUSED_CLASSES = 24, DECIMALS = 4, CLASS_DECIMALS = 3 };
/* What fits a terminal, with their intervals. */
enum { MEASURES_ACROSS = 3 };

#define INTERVAL "95% interval"

/* 0 for an empty column. A title may wrap, but only between words. */
static long column_width(const GPtrArray *rows, size_t column)
{
    long width = 0;
    for (size_t i = 0; i < rows->len; i++) {
        const lt_table_cell *cell = lt_cell_at(rows->pdata[i], column);
        g_autofree char *shown = lt_terminal_text(cell->text);
        long cells = (long)lt_terminal_width(shown, shown + strlen(shown));
        width = MAX(width, cell->is_number ? cells : MIN(cells, MOST_NAME_CELLS));
    }
    g_auto(GStrv) words = g_strsplit(lt_cell_at(rows->pdata[0], column)->title, " ", -1);
    for (char **word = words; width > 0 && *word; word++)
        width = MAX(width, g_utf8_strlen(*word, -1));
    return width;
}

GPtrArray *lt_score_table_fit(GPtrArray *rows)
{
    for (size_t column = rows->len > 0 ? ((lt_cells *)rows->pdata[0])->len : 0; column-- > 0;) {
        long width = column_width(rows, column);
        for (size_t i = 0; i < rows->len; i++)
            if (width == 0)
                g_array_remove_index(rows->pdata[i], column);
            else
                g_array_index((lt_cells *)rows->pdata[i], lt_table_cell, column).width = (int)width;
    }
    return rows;
}

char *lt_summary_title(const lt_summary *summary)
{
    GString *title = g_string_new(summary->name);
    if (summary->n_rows > 0)
        g_string_append_printf(title, ", %.0f rows", summary->n_rows);
    if (summary->n_groups < summary->n_rows)
        g_string_append_printf(title, " in %.0f group%s", summary->n_groups,
                               summary->n_groups == 1 ? "" : "s");
    return g_string_free(title, FALSE);
}

char *lt_measure_interval_text(const lt_measure *measure, int decimals)
{
    g_autofree char *from = lt_fixed_text(measure->low, decimals),
                    *to = lt_fixed_text(measure->high, decimals);
    return isnan(measure->low) ? NULL : g_strconcat(from, " to ", to, NULL);
}

static int decimals_of(const lt_measure *measure, int usual)
{
    return g_str_has_suffix(measure->name, "_per_1000") ? 1 : usual;
}

GPtrArray *lt_measures_table(const lt_summary *summary)
{
    GPtrArray *rows = lt_cell_rows_new();
    LT_FOR_EACH (const lt_measure, measure, summary->measures) {
        lt_cells *cells = lt_cell_rows_add(rows);
        int decimals = decimals_of(measure, DECIMALS);
        lt_cells_take_text(cells, "measure", lt_measure_title(measure->name));
        lt_cells_add_fixed(cells, "model", measure->value, decimals);
        lt_cells_take_text(cells, INTERVAL, lt_measure_interval_text(measure, decimals));
        lt_cells_add_fixed(cells, "constant", measure->constant, decimals);
        lt_cells_add_fixed(cells, "all 0", measure->all_0, decimals);
        lt_cells_add_fixed(cells, "all 1", measure->all_1, decimals);
    }
    return lt_score_table_fit(rows);
}

GPtrArray *lt_classes_table(const lt_summary *summary)
{
    GPtrArray *rows = lt_cell_rows_new();
    LT_FOR_EACH (const lt_summary, class, summary->classes) {
        lt_cells *cells = lt_cell_rows_add(rows);
        lt_cells_add_text(cells, "class", class->name);
        lt_cells_add_fixed(cells, "rows", class->n_rows, 0);
        lt_cells_add_fixed(cells, "precision", lt_measure_at(class, LT_PRECISION)->value, CLASS_DECIMALS);
        lt_cells_add_fixed(cells, "recall", lt_measure_at(class, LT_RECALL)->value, CLASS_DECIMALS);
        lt_cells_add_fixed(cells, "F1", lt_measure_at(class, LT_F1)->value, CLASS_DECIMALS);
        lt_cells_take_text(cells, INTERVAL, lt_measure_interval_text(lt_measure_at(class, LT_F1), 2));
        lt_cells_add_fixed(cells, "AP", lt_measure_at(class, LT_AVERAGE_PRECISION)->value, CLASS_DECIMALS);
    }
    return lt_score_table_fit(rows);
}

static size_t count_class_measures(const lt_summary *breakdown)
{
    return breakdown->classes->len > 0 ? g_array_index(breakdown->classes, lt_summary, 0).measures->len : 0;
}

/* With each class's measures from `first` up to `end`. */
static GPtrArray *breakdown_part(const lt_summary *breakdown, size_t first, size_t end)
{
    GPtrArray *rows = lt_cell_rows_new();
    LT_FOR_EACH (const lt_summary, class, breakdown->classes) {
        lt_cells *cells = lt_cell_rows_add(rows);
        lt_cells_add_text(cells, breakdown->name, class->name);
        lt_cells_add_fixed(cells, "rows", breakdown->is_curve ? NAN : class->n_rows, 0);
        for (size_t m = first; m < MIN(end, class->measures->len); m++) {
            const lt_measure *measure = lt_measure_at(class, m);
            g_autofree char *title = lt_measure_title(measure->name);
            lt_cells_add_fixed(cells, title, measure->value, decimals_of(measure, CLASS_DECIMALS));
            lt_cells_take_text(cells, INTERVAL, lt_measure_interval_text(measure, decimals_of(measure, 2)));
        }
    }
    return lt_score_table_fit(rows);
}

GPtrArray *lt_breakdown_table(const lt_summary *breakdown)
{
    return breakdown_part(breakdown, 0, SIZE_MAX);
}

/* Columns go by letter, since the names of classes are too wide for them. */
GPtrArray *lt_confusion_table(const lt_summary *summary)
{
    GPtrArray *rows = lt_cell_rows_new();
    LT_FOR_EACH (const lt_summary, class, summary->classes) {
        if (!class->n_chosen || summary->classes->len > MOST_CONFUSED_CLASSES)
            break;
        char *name = g_strdup_printf("(%c) %s", (char)('a' + rows->len), class->name), letter[] = "a";
        lt_cells *cells = lt_cell_rows_add(rows);
        lt_cells_take_text(cells, "class", name);
        for (size_t i = 0; i < summary->classes->len; i++, letter[0]++)
            lt_cells_add_fixed(cells, letter, (double)class->n_chosen[i], 0);
    }
    return lt_score_table_fit(rows);
}

static bool write_tables(lt_writer *writer, const lt_summary *output, GError **error)
{
    g_autofree char *title = lt_summary_title(output);
    bool written = lt_writer_take_table(writer, title, lt_measures_table(output), error) &&
                   lt_writer_take_table(writer, "By class", lt_classes_table(output), error) &&
                   lt_writer_take_table(writer, LT_CONFUSION_TITLE, lt_confusion_table(output), error);
    LT_FOR_EACH (const lt_summary, breakdown, output->breakdowns) {
        g_autofree char *by = g_strconcat("By ", breakdown->name, NULL);
        for (size_t m = 0; written && m < count_class_measures(breakdown); m += MEASURES_ACROSS)
            written =
                lt_writer_take_table(writer, by, breakdown_part(breakdown, m, m + MEASURES_ACROSS), error);
    }
    return written;
}

/* What the next flat rows are about. */
typedef struct {
    lt_json *rows;
    const char *model, *output, *class;
    double n_rows;
} subject;

static void add_row(subject about, const lt_measure *measure)
{
    lt_json *row = lt_json_append_object(about.rows);
    lt_json_set_string(row, "model", about.model);
    lt_json_set_string(row, "output", about.output);
    lt_json_set_string(row, "class", about.class);
    lt_json_set_string(row, "measure", measure->name);
    lt_json_set_number(row, "value", measure->value, measure->decimals);
    lt_json_set_number(row, "low", measure->low, DECIMALS);
    lt_json_set_number(row, "high", measure->high, DECIMALS);
    lt_json_set_number(row, "constant", measure->constant, DECIMALS);
    if (!isnan(measure->all_0))
        lt_json_set_number(row, "all_0", measure->all_0, DECIMALS);
    if (!isnan(measure->all_1))
        lt_json_set_number(row, "all_1", measure->all_1, DECIMALS);
    lt_json_set_number(row, "rows", about.n_rows, 0);
}

static void add_number_row(subject about, const char *name, double value, int decimals)
{
    lt_measure figure = LT_NO_MEASURE;
    figure.name = name;
    figure.value = value;
    figure.decimals = decimals;
    add_row(about, &figure);
}

static void add_summary_rows(subject about, const lt_summary *summary)
{
    about.n_rows = summary->n_rows;
    LT_FOR_EACH (const lt_measure, measure, summary->measures)
        add_row(about, measure);
    LT_FOR_EACH (const lt_summary, class, summary->classes) {
        about.class = class->name;
        about.n_rows = class->n_rows;
        add_summary_rows(about, class);
        for (size_t i = 0; class->n_chosen && i < summary->classes->len; i++) {
            g_autofree char *name =
                g_strconcat("chosen:", g_array_index(summary->classes, lt_summary, i).name, NULL);
            if (class->n_chosen[i] > 0)
                add_number_row(about, name, (double)class->n_chosen[i], 0);
        }
    }
    LT_FOR_EACH (const lt_summary, breakdown, summary->breakdowns) {
        g_autofree char *name = g_strconcat(summary->name, "_by_", breakdown->name, NULL);
        add_summary_rows((subject){.rows = about.rows, .model = about.model, .output = name}, breakdown);
    }
}

lt_json *lt_scores_to_rows(const lt_scores *scores)
{
    lt_json *rows = json_object_new_array();
    LT_FOR_EACH (const lt_summary, output, scores->outputs)
        add_summary_rows((subject){.rows = rows, .model = scores->model, .output = output->name}, output);
    if (!isnan(scores->rows_per_s))
        add_number_row((subject){.rows = rows, .model = scores->model, .n_rows = NAN}, "rows_per_s",
                       scores->rows_per_s, 1);
    return rows;
}

bool lt_scores_write(lt_writer *writer, const lt_scores *scores, GError **error)
{
    if (!lt_writer_is(writer, "table")) {
        g_autoptr(lt_json) rows = lt_scores_to_rows(scores);
        return lt_writer_put_all(writer, rows, error);
    }
    LT_FOR_EACH (const lt_summary, output, scores->outputs)
        if (!write_tables(writer, output, error))
            return false;
    double speed = scores->rows_per_s;
    g_autofree char *last_line = g_strdup_printf("Speed: %.*f rows a second", speed < 100, speed);
    if (!isnan(speed))
        lt_writer_begin_table(writer, last_line);
    return lt_writer_flush(writer, error);
}
