#include "recipes/history/sheet_columns.h"

#include "base/values.h"
#include "io/stream.h"
#include "record/spelling.h"

typedef struct {
    const lt_scale *scale;
    GHashTable *by_bare_name;
    lt_sheet_columns *found;
} search;

static GHashTable *index_columns(const lt_record *first)
{
    GHashTable *by_bare_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_object_object_foreach (first->fields, name, value) {
        (void)value;
        g_hash_table_insert(by_bare_name, lt_name_bare(name), name);
    }
    return by_bare_name;
}

static const char *find_column(const search *s, const char *prefix, const char *rest)
{
    g_autofree char *name = g_strconcat(prefix, rest, NULL), *bare = lt_name_bare(name);
    return g_hash_table_lookup(s->by_bare_name, bare);
}

static const char *find_numbered(const search *s, const char *prefix, size_t number)
{
    g_autofree char *plain = g_strdup_printf("%zu", number), *padded = g_strdup_printf("%02zu", number);
    const char *key = find_column(s, prefix, plain);
    return key ? key : find_column(s, prefix, padded);
}

/* A prefix counts only if it goes with every item, since "phq9" alone is a total. */
static bool find_items(const search *s, const char *prefix)
{
    const char *items[LT_MAX_ITEMS];
    for (size_t i = 0; i < s->scale->n_items; i++) {
        items[i] = find_numbered(s, prefix, i + 1);
        if (!items[i] && !(items[i] = find_column(s, prefix, s->scale->items[i].key)))
            return false;
    }
    memcpy(s->found->items, items, s->scale->n_items * sizeof *items);
    return true;
}

static bool find_total(const search *s, const char *prefix)
{
    static const char *const endings[] = {"total", "score", "sum", "totalscore", ""};
    lt_sheet_columns *found = s->found;
    for (size_t e = 0; e < G_N_ELEMENTS(endings) - !*prefix && !found->total; e++) {
        found->total = find_column(s, prefix, endings[e]);
        for (size_t i = 0; i < s->scale->n_items; i++)
            found->total = found->total == found->items[i] ? NULL : found->total;
    }
    return found->total;
}

/* Under a name that fits any questionnaire, a longer run of items is another one. The PHQ-8 may be taken from
 * the PHQ-9, which has a tenth question. */
static bool find_unnamed_items(const search *s, const char *file, GError **error)
{
    static const char *const prefixes[] = {"", "item", "q", "x"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (!find_items(s, prefixes[i]))
            continue;
        const char *further = find_numbered(s, prefixes[i], s->scale->n_items + 3);
        return !further ||
               lt_fail_at(error, file, 0,
                          "has a `%s`, but the %s has %zu items; check --scale, or name the items "
                          "%s_1 to %s_%zu",
                          further, s->scale->title, s->scale->n_items, s->scale->name, s->scale->name,
                          s->scale->n_items);
    }
    return true;
}

static bool find_named_items(const search *s, const char *list, const char *file, GError **error)
{
    g_auto(GStrv) names = lt_list_split(list);
    if (g_strv_length(names) != s->scale->n_items)
        return lt_fail(error, LT_ERROR_USAGE,
                       "--item-columns names %u columns, but the %s has %zu items; check --scale",
                       g_strv_length(names), s->scale->title, s->scale->n_items);
    for (size_t i = 0; names[i]; i++)
        if (!(s->found->items[i] = find_column(s, names[i], "")))
            return lt_fail_at(error, file, 0, "has no column `%s`; check --item-columns", names[i]);
    return true;
}

bool lt_sheet_columns_find(lt_sheet_columns *found, const lt_record *first, const lt_scale *scale,
                           const lt_sheet_source *source, GError **error)
{
    g_autoptr(GHashTable) by_bare_name = index_columns(first);
    const search s = {.scale = scale, .by_bare_name = by_bare_name, .found = found};
    const char *total_column = source->total_column, *item_columns = source->item_columns;
    *found = (lt_sheet_columns){0};
    if (item_columns && !find_named_items(&s, item_columns, first->file, error))
        return false;
    if (total_column && !(found->total = find_column(&s, total_column, "")))
        return lt_fail_at(error, first->file, 0, "has no column `%s`; check --total-column", total_column);
    if (item_columns || total_column)
        return true;
    const GPtrArray *prefixes = scale->columns;
    for (size_t i = 0; i < prefixes->len && !found->items[0]; i++)
        find_items(&s, prefixes->pdata[i]);
    if (!found->items[0] && !find_unnamed_items(&s, first->file, error))
        return false;
    for (size_t i = 0; i <= prefixes->len && !found->total; i++)
        find_total(&s, i < prefixes->len ? prefixes->pdata[i] : "");
    return found->total || found->items[0] ||
           lt_fail_at(error, first->file, 0,
                      "has neither the columns %s_1 to %s_%zu nor a `total`; check --scale, or name the "
                      "columns with --item-columns or --total-column",
                      scale->name, scale->name, scale->n_items);
}

bool lt_sheet_columns_start_with(const lt_record *first, const lt_scale *scale, const char *prefix)
{
    g_autoptr(GHashTable) by_bare_name = index_columns(first);
    lt_sheet_columns found = {0};
    const search s = {.scale = scale, .by_bare_name = by_bare_name, .found = &found};
    return find_items(&s, prefix) || find_total(&s, prefix);
}
