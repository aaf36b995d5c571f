/* The data files of SPSS and Stata, through ReadStat. A variable's label is its question. A code is given as
 * its label where words are wanted, in a text or a speaker; a value that the file calls missing is blank. */
#include "base/regex.h"
#include "formats/format.h"
#include "formats/row/row.h"
#include "io/file_ref.h"

#include <math.h>
#include <readstat.h>
#include <unistd.h>

/* From the starts of SPSS's calendar, in 1582, and of Stata's, in 1960, to 1970. */
static const double SPSS_S_TO_1970 = 12219379200, STATA_S_TO_1970 = 315619200, DAY_S = 86400,
                    LATEST_S = 2.5e11;

typedef struct {
    lt_collector *collector;
    GPtrArray *keys, *label_sets;   /* of each variable; a set is NULL where codes are wanted */
    GHashTable *questions, *labels; /* a label is under "SET CODE" */
    lt_json *row;
    GError *failure;
} table;

static char *valid_text(const char *text)
{
    return g_utf8_make_valid(text ? text : "", -1);
}

static char *value_text(readstat_value_t value, const char *format)
{
    if (readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING)
        return valid_text(readstat_string_value(value));
    double number = readstat_double_value(value);
    double time_s = lt_matches("^(?:[AEJS]?DATE|YMDHMS)", format) ? number - SPSS_S_TO_1970
                    : lt_matches("^%-?t?d", format)               ? number * DAY_S - STATA_S_TO_1970
                    : lt_matches("^%-?t[cC]", format)             ? number / 1000 - STATA_S_TO_1970
                                                                  : NAN;
    g_autoptr(GDateTime) time =
        fabs(time_s) < LATEST_S ? g_date_time_new_from_unix_utc((gint64)time_s) : NULL;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    bool is_float = readstat_value_type(value) == READSTAT_TYPE_FLOAT && number != floor(number);
    return time ? g_date_time_format(time, fmod(time_s, DAY_S) == 0 ? "%F" : "%F %T")
                : g_strdup(g_ascii_formatd(digits, sizeof digits, is_float ? "%.7g" : "%.15g", number));
}

static int take_variable(G_GNUC_UNUSED int index, readstat_variable_t *variable, const char *label_set,
                         void *data)
{
    table *self = data;
    char *key =
        lt_column_key(readstat_variable_get_name(variable) ? readstat_variable_get_name(variable) : "");
    lt_column_kind kind = lt_column_kind_of_key(&self->collector->columns, key);
    g_ptr_array_add(self->keys, key);
    g_ptr_array_add(self->label_sets,
                    kind == LT_COLUMN_TEXT || kind == LT_COLUMN_SPEAKER ? g_strdup(label_set) : NULL);
    g_hash_table_insert(self->questions, g_strdup(key), valid_text(readstat_variable_get_label(variable)));
    return READSTAT_HANDLER_OK;
}

static int take_label(const char *set, readstat_value_t value, const char *label, void *data)
{
    g_autofree char *code = value_text(value, "");
    g_hash_table_insert(((table *)data)->labels, g_strconcat(set, " ", code, NULL), valid_text(label));
    return READSTAT_HANDLER_OK;
}

static int take_value(int row, readstat_variable_t *variable, readstat_value_t value, void *data)
{
    table *self = data;
    size_t index = readstat_variable_get_index(variable);
    if (index >= self->keys->len)
        return READSTAT_HANDLER_ABORT;
    g_autofree char *format = valid_text(readstat_variable_get_format(variable)),
                    *text =
                        readstat_value_is_missing(value, variable) ? g_strdup("") : value_text(value, format),
                    *code = self->label_sets->pdata[index]
                                ? g_strconcat(self->label_sets->pdata[index], " ", text, NULL)
                                : NULL;
    const char *label = code ? g_hash_table_lookup(self->labels, code) : NULL;
    self->row = self->row ? self->row : json_object_new_object();
    lt_json_set_string(self->row, self->keys->pdata[index], label ? label : text);
    g_autoptr(lt_json) whole = index + 1 == self->keys->len ? g_steal_pointer(&self->row) : NULL;
    lt_row_place place = {.line = (size_t)row + 1, .questions = self->questions};
    return !whole || lt_put_row(self->collector, whole, &place, &self->failure) ? READSTAT_HANDLER_OK
                                                                                : READSTAT_HANDLER_ABORT;
}

/* Stata has its labels after the rows, so the file is gone through twice. */
static readstat_error_t parse(table *self, const char *path, bool is_spss)
{
    readstat_error_t status = READSTAT_OK;
    for (int pass = 0; pass < 2 && status == READSTAT_OK; pass++) {
        readstat_parser_t *parser = readstat_parser_init();
        readstat_set_file_character_encoding(parser, self->collector->options.encoding);
        readstat_set_value_label_handler(parser, pass == 0 ? take_label : NULL);
        readstat_set_variable_handler(parser, pass == 1 ? take_variable : NULL);
        readstat_set_value_handler(parser, pass == 1 ? take_value : NULL);
        status = (is_spss ? readstat_parse_sav : readstat_parse_dta)(parser, path, self);
        readstat_parser_free(parser);
    }
    return status;
}

static bool read_bytes(lt_collector *collector, lt_source *source, GError **error)
{
    bool is_spss = lt_source_starts_with(source, "$FL", strlen("$FL"));
    int descriptor = lt_source_spool(source, collector->file, error);
    if (descriptor < 0)
        return false;
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", descriptor);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free),
                         label_sets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) questions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                          labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    table self = {.collector = collector,
                  .keys = keys,
                  .label_sets = label_sets,
                  .questions = questions,
                  .labels = labels};
    collector->now.in_table = true;
    readstat_error_t status = parse(&self, path, is_spss);
    close(descriptor);
    json_object_put(self.row);
    if (self.failure)
        g_propagate_error(error, self.failure);
    return !self.failure &&
           (status == READSTAT_OK ||
            lt_fail_at(error, collector->file, 0, "cannot be read as SPSS or Stata data (%s); save it as CSV",
                       readstat_error_message(status)));
}

const lt_format lt_format_statistics = {.read_bytes = read_bytes};
