#include "output/training_record.h"

#include "output/score_tables.h"

#include <math.h>

static double *numbers_of(const lt_json *array, const char *key, double scale)
{
    double *numbers = g_new(double, lt_json_length(array));
    for (size_t i = 0; i < lt_json_length(array); i++)
        numbers[i] = scale * lt_json_get_number(json_object_array_get_idx(array, i), key, NAN);
    return numbers;
}

static double count_rows(const lt_json *json, const char *set)
{
    return lt_json_get_number(lt_json_get(lt_json_get(json, "data", json_type_object), set, json_type_object),
                              "rows", NAN);
}

static GPtrArray *read_settings(lt_json *json)
{
    GPtrArray *rows = lt_cell_rows_new();
    json_object_object_foreach (json, name, value) {
        if (!value)
            continue;
        lt_cells *cells = lt_cell_rows_add(rows);
        lt_cells_add_text(cells, "setting", name);
        lt_cells_add_text(cells, "value", json_object_get_string(value));
    }
    return rows;
}

lt_training_record lt_training_record_read(lt_json *json, const lt_scores *scores)
{
    const lt_json *training = lt_json_get(json, "training", json_type_object),
                  *curve = lt_json_get(training, "curve", json_type_array),
                  *epochs = lt_json_get(training, "epochs", json_type_array),
                  *warnings = lt_json_get(json, "warnings", json_type_array);
    double epochs_per_step = (double)lt_json_length(epochs) / lt_json_get_number(training, "steps", 1);
    lt_training_record record = {
        .json = json,
        .recipe = lt_json_get_string(json, "recipe", ""),
        .base = lt_json_get_string(lt_json_get(json, "base", json_type_object), "name", NULL),
        .n_train = count_rows(json, "train"),
        .n_validation = count_rows(json, "validation"),
        .n_test = count_rows(json, "test"),
        .best_epoch = lt_json_get_number(training, "best_epoch", NAN),
        .seed = json_object_get_string(json_object_object_get(json, "seed")),
        .warnings = g_ptr_array_new(),
        .settings = read_settings(json_object_object_get(json, "settings")),
        .n_points = lt_json_length(curve),
        .n_epochs = lt_json_length(epochs),
        .point_epochs = numbers_of(curve, "step", epochs_per_step),
        .losses = numbers_of(curve, "loss", 1),
        .validation_losses = numbers_of(epochs, "validation", 1),
        .scores = scores,
    };
    for (size_t i = 0; i < lt_json_length(warnings); i++)
        g_ptr_array_add(record.warnings,
                        (char *)json_object_get_string(json_object_array_get_idx(warnings, i)));
    return record;
}

void lt_training_record_clear(lt_training_record *record)
{
    g_ptr_array_unref(record->warnings);
    g_ptr_array_unref(record->settings);
    g_free(record->point_epochs);
    g_free(record->losses);
    g_free(record->validation_losses);
}

/* The scores go out as they are stored. */
static bool put_json(lt_writer *writer, const lt_training_record *record, GError **error)
{
    g_autoptr(lt_json) row = json_object_new_object();
    lt_json_set_string(row, "model", record->scores->model);
    lt_json_set(row, "scores", json_object_get(json_object_object_get(record->json, "scores")));
    if (record->warnings->len > 0)
        lt_json_set(row, "warnings", json_object_get(json_object_object_get(record->json, "warnings")));
    return lt_writer_put(writer, row, error);
}

bool lt_training_record_write(lt_writer *writer, const lt_training_record *record, GError **error)
{
    if (lt_writer_is(writer, "jsonl") ? !put_json(writer, record, error)
                                      : !lt_scores_write(writer, record->scores, error))
        return false;
    g_autofree char *last_line = g_strconcat("Saved ", record->scores->model, NULL);
    if (lt_writer_is(writer, "table"))
        lt_writer_begin_table(writer, last_line);
    return lt_writer_flush(writer, error);
}
