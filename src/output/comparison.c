#include "output/comparison.h"

#include <math.h>

enum { MOST_MEASURES = 6, DECIMALS = 4 };

/* What a table shows of a summary that has more: of classes, and of a questionnaire. */
// clang-format off
static const char *const headlines[] = {
    "f1_macro", "f1_weighted", "precision_macro", "recall_macro", "specificity_macro", "average_precision_macro",
    "pearson", "mae", "icc", "roc_auc", "ahr", "acr", "adodl", "dchr", "dchr_erisk"};
// clang-format on

/* Borrowed names. */
static GPtrArray *shown_measures(const lt_summary *summary)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; summary->measures->len > MOST_MEASURES && i < G_N_ELEMENTS(headlines); i++)
        if (lt_summary_defined_measure(summary, headlines[i]))
            g_ptr_array_add(names, (char *)headlines[i]);
    for (size_t i = 0, wanted = names->len ? 0 : MIN(summary->measures->len, MOST_MEASURES); i < wanted; i++)
        g_ptr_array_add(names, (char *)lt_measure_at(summary, i)->name);
    return names;
}

const char *lt_headline_measure(const lt_summary *summary)
{
    g_autoptr(GPtrArray) names = shown_measures(summary);
    return names->len ? names->pdata[0] : "";
}

static lt_contender *contender_at(const GArray *group, size_t index)
{
    return &g_array_index(group, lt_contender, index);
}

/* An output that cannot be paired, such as a control, goes by its name. */
static GArray *find_group(GPtrArray *groups, const lt_summary *output)
{
    for (size_t i = 0; i < groups->len; i++) {
        const lt_summary *first = contender_at(groups->pdata[i], 0)->output;
        if (first->outcome == output->outcome &&
            (output->outcome >= 0 || g_str_equal(first->name, output->name)))
            return groups->pdata[i];
    }
    g_ptr_array_add(groups, lt_array_new(sizeof(lt_contender), NULL));
    return groups->pdata[groups->len - 1];
}

static void set_labels(GArray *group)
{
    const char *first = contender_at(group, 0)->model;
    size_t shared = strlen(first);
    LT_FOR_EACH (const lt_contender, other, group)
        while (shared > 0 && (first[shared - 1] != '/' || strncmp(first, other->model, shared) != 0 ||
                              !other->model[shared]))
            shared--;
    LT_FOR_EACH (lt_contender, contender, group)
        contender->label = contender->model + shared;
}

/* The first model gives the constant; so does any other that was scored on other rows. */
static void add_constants(GArray *group)
{
    const char *name = lt_headline_measure(contender_at(group, 0)->output);
    for (size_t i = 0, n_models = group->len; i < n_models; i++) {
        lt_contender constant = {.model = "constant",
                                 .label = "constant",
                                 .output = contender_at(group, i)->output,
                                 .rows_per_s = NAN,
                                 .is_constant = true};
        double own = lt_contender_measure(&constant, name).value;
        bool is_new = true;
        for (size_t k = n_models; k < group->len; k++) {
            double other = lt_contender_measure(contender_at(group, k), name).value;
            is_new &= own != other && !(isnan(own) && isnan(other));
        }
        if (is_new)
            g_array_append_val(group, constant);
    }
}

GPtrArray *lt_comparison_groups(const GPtrArray *all)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < all->len; i++) {
        const lt_scores *scores = all->pdata[i];
        LT_FOR_EACH (const lt_summary, output, scores->outputs) {
            lt_contender contender = {
                .model = scores->model, .output = output, .rows_per_s = scores->rows_per_s};
            g_array_append_val(find_group(groups, output), contender);
        }
    }
    for (size_t i = 0; i < groups->len; i++) {
        set_labels(groups->pdata[i]);
        add_constants(groups->pdata[i]);
    }
    return groups;
}

lt_measure lt_contender_measure(const lt_contender *contender, const char *name)
{
    const lt_measure *own = lt_summary_measure(contender->output, name);
    return contender->is_constant
               ? (lt_measure){.name = name, .value = own->constant, .low = NAN, .high = NAN}
               : *own;
}

GPtrArray *lt_comparison_table(const GArray *group)
{
    const lt_summary *first = contender_at(group, 0)->output;
    g_autoptr(GPtrArray) names = shown_measures(first);
    bool same_rows = true;
    LT_FOR_EACH (const lt_contender, contender, group)
        same_rows &= contender->output->n_rows == first->n_rows;
    GPtrArray *rows = lt_cell_rows_new();
    LT_FOR_EACH (const lt_contender, contender, group) {
        lt_cells *cells = lt_cell_rows_add(rows);
        lt_cells_add_text(cells, "model", contender->label);
        lt_cells_add_fixed(cells, "rows", same_rows ? NAN : contender->output->n_rows, 0);
        for (size_t m = 0; m < names->len; m++) {
            lt_measure measure = lt_contender_measure(contender, names->pdata[m]);
            g_autofree char *full = lt_measure_title(names->pdata[m]);
            g_autoptr(GString) title = g_string_new(full);
            g_string_replace(title, "average precision", "AP", 1);
            lt_cells_add_fixed(cells, title->str, measure.value, DECIMALS);
            if (m == 0)
                lt_cells_take_text(cells, "its 95% interval", lt_measure_interval_text(&measure, 3));
        }
        lt_cells_add_fixed(cells, "rows/s", contender->rows_per_s, 0);
    }
    return lt_score_table_fit(rows);
}

static const lt_summary *difference_of(const lt_contender *contender)
{
    return contender->is_constant ? NULL : contender->output->difference;
}

GPtrArray *lt_differences_table(const GArray *group)
{
    const lt_summary *first = contender_at(group, 0)->output;
    g_autoptr(GPtrArray) names = shown_measures(first);
    GPtrArray *rows = lt_cell_rows_new();
    LT_FOR_EACH (const lt_contender, contender, group) {
        const lt_summary *difference = difference_of(contender);
        for (size_t m = 0; difference && m < names->len; m++) {
            const lt_measure *measure = lt_summary_measure(difference, names->pdata[m]);
            if (!measure->name)
                continue;
            lt_cells *cells = lt_cell_rows_add(rows);
            lt_cells_add_text(cells, "model", contender->label);
            lt_cells_add_fixed(cells, "rows", difference->n_rows, 0);
            lt_cells_take_text(cells, "measure", lt_measure_title(measure->name));
            lt_cells_add_fixed(cells, "difference", measure->value, DECIMALS);
            lt_cells_take_text(cells, "95% interval", lt_measure_interval_text(measure, DECIMALS));
        }
    }
    return lt_score_table_fit(rows);
}

char *lt_differences_title(const GArray *group)
{
    return g_strdup_printf("Each minus %s, on the rows that both answer", contender_at(group, 0)->label);
}

static void set_estimate(lt_json *row, const char *name, const char *suffix, lt_measure measure)
{
    g_autofree char *key = g_strconcat(name, suffix, NULL), *low = g_strconcat(key, "_low", NULL),
                    *high = g_strconcat(key, "_high", NULL);
    lt_json_set_number(row, key, measure.value, DECIMALS);
    lt_json_set_number(row, low, measure.low, DECIMALS);
    lt_json_set_number(row, high, measure.high, DECIMALS);
}

/* Borrowed names: those of every output. */
static GPtrArray *all_measures(const GPtrArray *groups)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < groups->len; i++)
        LT_FOR_EACH (const lt_contender, contender, (const GArray *)groups->pdata[i])
            LT_FOR_EACH (const lt_measure, measure, contender->output->measures)
                if (!g_ptr_array_find_with_equal_func(names, measure->name, g_str_equal, NULL))
                    g_ptr_array_add(names, (char *)measure->name);
    return names;
}

static lt_json *wide_row(const lt_contender *contender, const lt_contender *reference, const GPtrArray *names)
{
    const lt_summary *difference = difference_of(contender);
    lt_json *row = json_object_new_object();
    lt_json_set_string(row, "model", contender->model);
    lt_json_set_string(row, "output", contender->output->name);
    lt_json_set_number(row, "rows", contender->output->n_rows, 0);
    lt_json_set_number(row, "rows_per_s", contender->rows_per_s, 1);
    for (size_t m = 0; m < names->len; m++)
        set_estimate(row, names->pdata[m], "", lt_contender_measure(contender, names->pdata[m]));
    lt_json_set_string(row, "reference", difference ? reference->model : NULL);
    lt_json_set_number(row, "paired_rows", difference ? difference->n_rows : NAN, 0);
    for (size_t m = 0; m < names->len; m++)
        set_estimate(row, names->pdata[m], "_difference", *lt_summary_measure(difference, names->pdata[m]));
    return row;
}

bool lt_comparison_write(lt_writer *writer, const GPtrArray *groups, GError **error)
{
    g_autoptr(lt_json) rows = json_object_new_array();
    g_autoptr(GPtrArray) names = all_measures(groups);
    for (size_t i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];
        g_autofree char *title = lt_summary_title(contender_at(group, 0)->output),
                        *paired = lt_differences_title(group);
        if (!lt_writer_is(writer, "table")) {
            LT_FOR_EACH (const lt_contender, contender, group)
                json_object_array_add(rows, wide_row(contender, contender_at(group, 0), names));
        } else if (!lt_writer_take_table(writer, title, lt_comparison_table(group), error) ||
                   !lt_writer_take_table(writer, paired, lt_differences_table(group), error)) {
            return false;
        }
    }
    return lt_writer_put_all(writer, rows, error);
}
