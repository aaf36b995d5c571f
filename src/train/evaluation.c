#include "train/evaluation.h"

#include "formats/reader.h"
#include "io/stream.h"
#include "record/spelling.h"
#include "record/words.h"

const lt_setting lt_row_evaluation_settings[] = {
    {"where", LT_SETTING_TEXT, NULL, "Score only the rows of the truth where COLUMN=VALUE",
     .placeholder = "COLUMN=VALUE"},
    {0},
};

lt_record *lt_evaluation_first_row(const char *path, lt_read_options options)
{
    options.keep_fields = options.text_optional = true;
    options.observer = NULL;
    g_autoptr(lt_reader) reader =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_file_test(path, G_FILE_TEST_IS_DIR)
            ? lt_reader_open(path, &options, NULL)
            : NULL;
    return reader ? lt_reader_next(reader, NULL) : NULL;
}

bool lt_evaluation_has_column(const lt_evaluation_request *request, const char *column)
{
    g_autoptr(lt_record) first = lt_evaluation_first_row(request->truth, request->read);
    return first && json_object_object_get_ex(first->fields, column, NULL);
}

void lt_evaluation_set_speed(lt_scores *scores, size_t n_rows, gint64 started_us)
{
    double elapsed_s = (double)MAX(g_get_monotonic_time() - started_us, 1) / G_USEC_PER_SEC;
    scores->rows_per_s = (double)n_rows / elapsed_s;
}

void lt_paired_rows_clear(lt_paired_rows *rows)
{
    g_clear_pointer(&rows->truth, g_ptr_array_unref);
    g_clear_pointer(&rows->run, g_ptr_array_unref);
}

/* Owned; NULL if it has none. */
static char *id_of(const lt_record *record)
{
    const char *given = json_object_get_string(record->id);
    g_autofree char *id = given ? g_strstrip(g_strdup(given)) : NULL;
    return id && *id && !lt_cell_marks_gap(id) ? g_strndup(id, lt_id_length(id)) : NULL;
}

/* The index of each record by its id; NULL unless every record has an id of its own. */
static GHashTable *index_by_id(const GPtrArray *records)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < records->len; i++) {
        char *id = id_of(records->pdata[i]);
        if (!id || !g_hash_table_insert(places, id, &records->pdata[i]))
            return NULL;
    }
    return g_steal_pointer(&places);
}

/* What shows that two rows in the same place are not about the same thing, or NULL. */
static const char *find_difference(const lt_record *truth, const lt_record *run)
{
    g_autofree char *true_text = lt_text_trim(truth->text), *text = lt_text_trim(run->text);
    if (*true_text && *text)
        return g_str_equal(true_text, text) ? NULL : "text";
    g_autofree char *true_id = id_of(truth), *id = id_of(run);
    return true_id && id && !g_str_equal(true_id, id) ? "id" : NULL;
}

static bool pair(lt_paired_rows *rows, const char *run_path, GError **error)
{
    g_autoptr(GPtrArray) given = g_steal_pointer(&rows->run);
    g_autoptr(GHashTable) truth_ids = index_by_id(rows->truth),
                          places = truth_ids ? index_by_id(given) : NULL;
    if (!places && given->len != rows->truth->len)
        return lt_fail(
            error, LT_ERROR_INPUT,
            "%s has %u rows and the truth has %u; give both the same rows, or a unique `id` in each",
            run_path, given->len, rows->truth->len);
    rows->run = g_ptr_array_new_with_free_func((GDestroyNotify)lt_record_free);
    g_ptr_array_set_free_func(given, NULL);
    bool paired = true;
    for (size_t i = 0; paired && i < rows->truth->len; i++) {
        const lt_record *truth = rows->truth->pdata[i];
        g_autofree char *id = id_of(truth);
        void **place = places ? g_hash_table_lookup(places, id) : &given->pdata[i];
        const char *difference = places ? NULL : find_difference(truth, *place);
        if (!place)
            paired =
                lt_fail_at(error, truth->file, truth->line, "%s has no row with this row's id", run_path);
        else if (difference)
            paired = lt_fail_at(error, run_path, ((lt_record *)*place)->line,
                                "the %s is not that of line %zu of the truth; keep the order, or give each "
                                "row of both files an `id` of its own",
                                difference, truth->line);
        else
            g_ptr_array_add(rows->run, g_steal_pointer(place));
    }
    for (size_t i = 0; i < given->len; i++)
        g_clear_pointer((lt_record **)&given->pdata[i], lt_record_free);
    return paired;
}

static void keep_chosen(GPtrArray *records, const bool *chosen)
{
    size_t count = 0;
    g_autofree void **all = g_ptr_array_steal(records, &count);
    for (size_t i = 0; i < count; i++) {
        if (chosen[i])
            g_ptr_array_add(records, all[i]);
        else
            lt_record_free(all[i]);
    }
}

static bool filter(lt_paired_rows *rows, const char *where, const char *path, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(where, "=", 2);
    if (g_strv_length(sides) != 2)
        return lt_fail(error, LT_ERROR_USAGE, "--where takes COLUMN=VALUE");
    g_autofree bool *chosen = g_new(bool, rows->truth->len);
    g_autofree char *wanted = lt_class_fold(lt_cell_marks_gap(sides[1]) ? "" : sides[1]);
    for (size_t i = 0; i < rows->truth->len; i++) {
        const char *cell = lt_record_field(rows->truth->pdata[i], sides[0]);
        g_autofree char *found = lt_class_fold(cell ? cell : "");
        chosen[i] = g_str_equal(found, wanted);
    }
    keep_chosen(rows->truth, chosen);
    if (rows->run)
        keep_chosen(rows->run, chosen);
    return rows->truth->len > 0 ||
           lt_fail(error, LT_ERROR_INPUT, "%s: no row is one that --where asks for", path);
}

bool lt_paired_rows_load(lt_paired_rows *rows, const lt_evaluation_request *request, GError **error)
{
    if (request->data[0])
        return lt_fail(error, LT_ERROR_USAGE,
                       "%s: one table holds both the texts and the truth; a file of answers goes after --run",
                       request->data[0]);
    lt_read_options options = request->read;
    options.text_optional = request->run != NULL;
    rows->truth = lt_tables_load((char *[]){(char *)request->truth, NULL}, &options, error);
    if (!rows->truth)
        return false;
    if (request->run) {
        rows->run =
            lt_tables_load((char *[]){(char *)request->run, NULL},
                           &(lt_read_options){.text_optional = true, .observer = request->observer}, error);
        if (!rows->run || !pair(rows, request->run, error))
            return false;
    }
    const char *where = lt_setting_text(request->settings, "where");
    return !where || filter(rows, where, request->truth, error);
}
