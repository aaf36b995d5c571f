/* Results and errors. A result keeps its rows as text, which is a tenth of their size as objects, and parses
 * only those that are looked into. */
#include "api/api.h"

#include "base/span.h"
#include "service/request.h"

#include <math.h>

G_STATIC_ASSERT((int)LOWTIDE_ERROR_USAGE == LT_ERROR_USAGE && (int)LOWTIDE_ERROR_INPUT == LT_ERROR_INPUT &&
                (int)LOWTIDE_ERROR_MODEL == LT_ERROR_MODEL && (int)LOWTIDE_ERROR_IO == LT_ERROR_IO &&
                (int)LOWTIDE_ERROR_NETWORK == LT_ERROR_NETWORK);

typedef struct {
    lt_span text;
    lt_json *parsed;         /* or NULL */
    lowtide_analysis *typed; /* or NULL */
} stored_row;

struct lowtide_result {
    GString *json; /* always a whole array */
    GArray *rows;
    GPtrArray *warnings;
};

const char *lowtide_version(void)
{
    return LT_VERSION;
}

static lowtide_error_code code_of(const GError *fault)
{
    if (g_error_matches(fault, LT_SERVICE_ERROR, LT_SERVICE_ABANDONED))
        return LOWTIDE_ERROR_STOPPED;
    return fault->domain == LT_ERROR ? (lowtide_error_code)fault->code : LOWTIDE_ERROR_IO;
}

void lt_api_report(lowtide_error **error, const GError *fault)
{
    if (!error || !fault)
        return;
    *error = g_new(lowtide_error, 1);
    **error = (lowtide_error){.code = code_of(fault),
                              .message = lt_error_request_message(fault),
                              .option = g_strdup(lt_error_option(fault))};
}

void lowtide_error_free(lowtide_error *error)
{
    if (!error)
        return;
    g_free((char *)error->message);
    g_free((char *)error->option);
    g_free(error);
}

bool lt_api_check_texts(const char *const *texts, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (texts[i] && !g_utf8_validate(texts[i], -1, NULL))
            return lt_fail(error, LT_ERROR_INPUT, "the text at index %zu is not UTF-8", i);
    return true;
}

static void clear_row(void *data)
{
    stored_row *row = data;
    json_object_put(row->parsed);
    g_clear_pointer(&row->typed, lt_api_analysis_free);
}

lowtide_result *lt_api_result_new(void)
{
    lowtide_result *result = g_new(lowtide_result, 1);
    *result = (lowtide_result){.json = g_string_new("[]"),
                               .rows = g_array_new(FALSE, FALSE, sizeof(stored_row)),
                               .warnings = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(result->rows, clear_row);
    return result;
}

static void add_row(lowtide_result *result, lt_json *row)
{
    GString *json = g_string_truncate(result->json, result->json->len - 1);
    if (result->rows->len > 0)
        g_string_append_c(json, ',');
    size_t start = json->len;
    g_string_append(json, lt_json_text(row));
    g_array_append_vals(result->rows, &(stored_row){{start, json->len}}, 1);
    g_string_append_c(json, ']');
}

void lt_api_result_take_row(void *result, lt_json *row)
{
    add_row(result, row);
    json_object_put(row);
}

void lt_api_result_share_warnings(lowtide_result *result, GPtrArray *messages)
{
    g_ptr_array_unref(result->warnings);
    result->warnings = g_ptr_array_ref(messages);
}

lt_observer lt_api_result_observer(lowtide_result *result)
{
    return lt_request_observer(result->warnings);
}

void lt_api_result_add_analyses(lowtide_result *result, const GPtrArray *analyses)
{
    for (size_t i = 0; i < analyses->len; i++) {
        const lt_analysis *analysis = analyses->pdata[i];
        if (analysis->by_symptom_model)
            g_array_index(result->rows, stored_row, i).typed = lt_api_analysis_new(analysis);
    }
}

void lt_api_result_add_rows(lowtide_result *result, const lt_json *rows)
{
    for (size_t i = 0; i < lt_json_length(rows); i++)
        add_row(result, json_object_array_get_idx(rows, i));
}

void lowtide_result_free(lowtide_result *result)
{
    if (!result)
        return;
    g_string_free(result->json, TRUE);
    g_array_unref(result->rows);
    g_ptr_array_unref(result->warnings);
    g_free(result);
}

size_t lowtide_result_rows(const lowtide_result *result)
{
    return result->rows->len;
}

const char *lowtide_result_json(const lowtide_result *result)
{
    return result->json->str;
}

const lowtide_analysis *lowtide_result_analysis(const lowtide_result *result, size_t row)
{
    return row < result->rows->len ? g_array_index(result->rows, stored_row, row).typed : NULL;
}

const char *lowtide_result_warning(const lowtide_result *result, size_t index)
{
    return index < result->warnings->len ? result->warnings->pdata[index] : NULL;
}

static lt_json *step_into(lt_json *value, const char *step)
{
    guint64 index;
    if (!json_object_is_type(value, json_type_array))
        return json_object_object_get(value, step);
    return g_ascii_string_to_unsigned(step, 10, 0, G_MAXINT, &index, NULL)
               ? json_object_array_get_idx(value, index)
               : NULL;
}

static lt_json *find(lowtide_result *result, size_t index, const char *path)
{
    if (index >= result->rows->len)
        return NULL;
    stored_row *row = &g_array_index(result->rows, stored_row, index);
    if (!row->parsed)
        row->parsed =
            lt_json_parse(result->json->str + row->text.start, row->text.end - row->text.start, NULL);
    lt_json *value = row->parsed;
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (char **step = steps; *step && value; step++)
        value = step_into(value, *step);
    return value;
}

double lowtide_result_number(lowtide_result *result, size_t row, const char *path)
{
    lt_json *value = find(result, row, path);
    json_type type = json_object_get_type(value);
    bool counts = type == json_type_double || type == json_type_int || type == json_type_boolean;
    return counts ? json_object_get_double(value) : NAN;
}

const char *lowtide_result_string(lowtide_result *result, size_t row, const char *path)
{
    lt_json *value = find(result, row, path);
    return !value || json_object_is_type(value, json_type_string) ? json_object_get_string(value)
                                                                  : lt_json_text(value);
}

size_t lowtide_result_length(lowtide_result *result, size_t row, const char *path)
{
    return lt_json_length(find(result, row, path));
}
