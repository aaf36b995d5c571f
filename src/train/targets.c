#include "train/targets.h"

#include "base/values.h"
#include "record/columns.h"
#include "record/spelling.h"

enum { MAX_COLUMNS_LISTED = 12, MAX_LISTED_NAME_BYTES = 40 };

static const char FLAGS[] = "flags";

const lt_setting lt_target_settings[] = {
    {"label", LT_SETTING_LIST, NULL, "Columns with one class a row; NAME=COLUMN renames",
     .placeholder = "COLUMN,..."},
    {"value", LT_SETTING_LIST, NULL, "Columns with a number to predict", .placeholder = "COLUMN,..."},
    {"labels", LT_SETTING_LIST, NULL, "Columns with any number of classes a row, such as `sleep; fatigue`",
     .placeholder = "COLUMN,..."},
    {FLAGS, LT_SETTING_LIST, NULL,
     "Columns of 0 to 1, or yes and no, that together make one output, `labels`",
     .placeholder = "COLUMN,..."},
    {"tags", LT_SETTING_LIST, NULL, "Columns with a class for each word", .placeholder = "COLUMN,..."},
    {0},
};

const char *const lt_target_options[] = {[LT_REGRESSION] = "value",
                                         [LT_ONE_LABEL] = "label",
                                         [LT_MANY_LABELS] = "labels",
                                         [LT_TOKEN_LABELS] = "tags"};

static void free_target(void *data)
{
    lt_target *target = data;
    g_free(target->name);
    g_free(target->column);
    json_object_put(target->aliases);
    g_ptr_array_unref(target->classes);
    g_hash_table_unref(target->indices);
    g_free(target);
}

lt_targets *lt_targets_new(void)
{
    return g_ptr_array_new_with_free_func(free_target);
}

lt_target *lt_targets_add(lt_targets *targets, const char *name, lt_head_kind kind, const char *column)
{
    lt_target *target = g_new(lt_target, 1);
    *target = (lt_target){g_strdup(name),
                          kind,
                          lt_column_key(column),
                          .scale = 1,
                          .classes = g_ptr_array_new_with_free_func(g_free),
                          .indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_ptr_array_add(targets, target);
    return target;
}

void lt_target_move(lt_target *target, const char *column)
{
    char *key = lt_column_key(column);
    if (!g_str_equal(key, target->column)) {
        target->scale = 1;
        target->shift = 0;
    }
    g_free(target->column);
    target->column = key;
    target->by_class = false;
}

char *lt_target_column(const lt_target *target, size_t output)
{
    g_autofree char *name =
        g_strconcat(target->column, target->by_class ? target->classes->pdata[output] : NULL, NULL);
    return lt_column_key(name);
}

int lt_target_find_class(const lt_target *target, const char *name)
{
    g_autofree char *key = lt_class_fold(name);
    const int *index = g_hash_table_lookup(target->indices, key);
    return index ? *index : -1;
}

static void append_class(lt_target *target, char *name)
{
    g_hash_table_insert(target->indices, lt_class_fold(name),
                        g_memdup2(&(int){(int)target->classes->len}, sizeof(int)));
    g_ptr_array_add(target->classes, name);
}

void lt_target_add_class(lt_target *target, const char *name)
{
    int index = lt_target_find_class(target, name);
    g_autofree char *plain = g_strndup(name, lt_id_length(name));
    if (index < 0) {
        append_class(target, g_steal_pointer(&plain));
        return;
    }
    /* Of two spellings the shorter names the class, and then the one in lower case, whichever came first. */
    char *known = target->classes->pdata[index];
    if (!target->settled &&
        (strlen(plain) != strlen(known) ? strlen(plain) < strlen(known) : strcmp(plain, known) > 0)) {
        target->classes->pdata[index] = g_steal_pointer(&plain);
        g_free(known);
    }
}

static int compare_classes(const void *a, const void *b)
{
    const char *first = *(char *const *)a, *second = *(char *const *)b;
    double x = lt_number_parse(first), y = lt_number_parse(second);
    if (!isnan(x) != !isnan(y))
        return isnan(x) ? 1 : -1;
    return x < y ? -1 : x > y ? 1 : strcmp(first, second);
}

void lt_target_sort_classes(lt_target *target)
{
    g_ptr_array_sort(target->classes, compare_classes);
    size_t count = 0;
    g_autofree char **names = (char **)g_ptr_array_steal(target->classes, &count);
    for (size_t i = 0; i < count; i++)
        append_class(target, names[i]);
    target->settled = true;
}

static bool add_named(lt_targets *targets, const char *option, lt_head_kind kind, const char *listed,
                      GError **error)
{
    g_auto(GStrv) entries = g_strsplit(listed, ",", -1);
    for (char **entry = entries; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        g_autofree char *given = g_strndup(*entry, strcspn(*entry, "=")), *name = lt_column_key(given);
        if (!*name || !*lt_targets_add(targets, name, kind, equals ? equals + 1 : name)->column)
            return lt_fail(error, LT_ERROR_USAGE, "--%s takes names of columns, split by commas", option);
    }
    return true;
}

static void add_flags(lt_targets *targets, const char *listed)
{
    lt_target *target = lt_targets_add(targets, "labels", LT_MANY_LABELS, "");
    target->by_class = true;
    g_auto(GStrv) columns = lt_list_split(listed);
    for (char **column = columns; *column; column++) {
        g_autofree char *key = lt_column_key(*column);
        lt_target_add_class(target, key);
    }
}

/* A recipe may offer only some of the settings. */
lt_targets *lt_targets_from_settings(const lt_json *settings, GError **error)
{
    g_autoptr(lt_targets) targets = lt_targets_new();
    for (size_t kind = 0; kind <= LT_TOKEN_LABELS; kind++)
        if (!add_named(targets, lt_target_options[kind], kind,
                       lt_json_get_string(settings, lt_target_options[kind], ""), error))
            return NULL;
    if (*lt_json_get_string(settings, FLAGS, ""))
        add_flags(targets, lt_json_get_string(settings, FLAGS, ""));
    return g_steal_pointer(&targets);
}

void lt_targets_describe(const lt_targets *targets, lt_json *config)
{
    lt_json *all = lt_json_set_object(config, "targets");
    for (size_t i = 0; i < targets->len; i++) {
        const lt_target *target = targets->pdata[i];
        lt_json *entry = lt_json_set_object(all, target->name);
        lt_json_set_string(entry, "column", target->column);
        if (target->by_class)
            lt_json_set_bool(entry, "by_class", true);
        if (target->aliases)
            lt_json_set(entry, "aliases", json_object_get(target->aliases));
        if (target->scale != 1) {
            lt_json_set_number(entry, "scale", target->scale, 9);
            lt_json_set_number(entry, "shift", target->shift, 9);
        }
    }
}

lt_target *lt_targets_add_head(lt_targets *targets, const lt_head *head, const lt_json *config)
{
    const lt_json *entry =
        lt_json_get(lt_json_get(config, "targets", json_type_object), head->name, json_type_object);
    bool several_values = head->kind == LT_REGRESSION && head->count > 1;
    lt_target *target = lt_targets_add(targets, head->name, head->kind,
                                       lt_json_get_string(entry, "column", several_values ? "" : head->name));
    target->by_class = lt_json_get_bool(entry, "by_class", several_values);
    target->aliases = json_object_get(lt_json_get(entry, "aliases", json_type_object));
    target->scale = lt_json_get_number(entry, "scale", 1);
    target->shift = lt_json_get_number(entry, "shift", 0);
    for (char **label = head->labels; *label; label++)
        append_class(target, g_strdup(*label));
    target->settled = true;
    return target;
}

bool lt_records_have_column(const GPtrArray *records, const char *column)
{
    for (size_t i = 0; i < records->len; i++)
        if (json_object_object_get_ex(((lt_record *)records->pdata[i])->fields, column, NULL))
            return true;
    return false;
}

/* The columns that mean nothing to the reader, in order of appearance, up to one more than can be listed. */
static GPtrArray *spare_columns(const GPtrArray *records, char **text_columns, const char *const *only)
{
    g_auto(lt_columns) known = lt_columns_named(&(lt_read_options){.text_columns = text_columns});
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *columns = g_ptr_array_new();
    for (size_t i = 0; i < records->len && columns->len <= MAX_COLUMNS_LISTED; i++) {
        const lt_record *record = records->pdata[i];
        if (!record->fields)
            continue;
        json_object_object_foreach (record->fields, key, cell) {
            bool is_row_number = g_str_equal(key, "column_1") || g_str_has_prefix(key, "unnamed: ");
            if (cell && g_hash_table_add(seen, key) && !is_row_number &&
                (!only || g_strv_contains(only, key)) && lt_column_kind_of(&known, key) == LT_COLUMN_OTHER)
                g_ptr_array_add(columns, key);
        }
    }
    return columns;
}

const char *lt_records_label_column(const GPtrArray *records, char **text_columns, GError **error)
{
    static const char *const usual[] = {"label", "labels", "class",     "category", "target",
                                        "score", "rating", "intensity", "y",        NULL};
    g_autoptr(GPtrArray) named = spare_columns(records, text_columns, usual),
                         spare = spare_columns(records, text_columns, NULL);
    if (named->len == 1 || spare->len == 1)
        return named->len == 1 ? named->pdata[0] : spare->pdata[0];
    g_autoptr(GString) listed = g_string_new(NULL);
    for (size_t i = 0; i < MIN(spare->len, MAX_COLUMNS_LISTED); i++)
        if (strlen(spare->pdata[i]) <= MAX_LISTED_NAME_BYTES)
            g_string_append_printf(listed, "%s`%s`", listed->len ? ", " : " among ", (char *)spare->pdata[i]);
    const char *file = ((lt_record *)records->pdata[0])->file;
    if (spare->len == 0)
        lt_fail(error, LT_ERROR_INPUT, "%s: there is no column of labels beside the text", file);
    else
        lt_fail(error, LT_ERROR_USAGE,
                "%s: name the column to predict%s, with --label for classes or --value for numbers", file,
                listed->str);
    return NULL;
}
