#include "jobs/history/scale.h"

#include "base/array.h"
#include "base/paths.h"
#include "jobs/history/scale_file.h"
#include "jobs/utterance/symptoms.h"

#include <math.h>

enum { FORMAT_VERSION = 1 };

static bool is_text_list(const lt_json *list)
{
    for (size_t i = 0; i < lt_json_length(list); i++)
        if (!json_object_is_type(json_object_array_get_idx(list, i), json_type_string))
            return false;
    return lt_json_length(list) > 0;
}

static const char *text_at(const lt_json *list, size_t index)
{
    return json_object_get_string(json_object_array_get_idx(list, index));
}

static bool is_key(const char *text)
{
    return text && *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_-")];
}

static bool read_symptoms(lt_item *item, const lt_json *json, GError **error)
{
    lt_json *names = json_object_object_get(json, "symptoms");
    if (names && !json_object_is_type(names, json_type_array))
        return lt_fail(error, LT_ERROR_INPUT, "`symptoms` must be a list");
    for (size_t i = 0; i < lt_json_length(names); i++) {
        int symptom = lt_name_index(lt_symptom_names, text_at(names, i));
        if (symptom < 0) {
            g_autofree char *known = g_strjoinv(", ", (char **)lt_symptom_names);
            return lt_fail(error, LT_ERROR_INPUT, "`symptoms` may hold only %s", known);
        }
        item->symptoms |= 1U << symptom;
    }
    return true;
}

static bool add_probes(lt_item *item, const lt_json *texts, char variant)
{
    for (size_t i = 0; i < lt_json_length(texts); i++)
        g_array_append_vals(item->probes, &(lt_probe){text_at(texts, i), variant}, 1);
    return is_text_list(texts);
}

static bool read_probes(lt_item *item, const lt_json *json, GError **error)
{
    static const char form[] =
        "`probes` must be a list of sentences, or such a list for each letter of the options";
    lt_json *by_letter = lt_json_get(json, "probes", json_type_object);
    const lt_json *healthy = json_object_object_get(json, "healthy");
    if (healthy && !is_text_list(healthy))
        return lt_fail(error, LT_ERROR_INPUT, "`healthy` must be a list of sentences");
    for (size_t i = 0; i < lt_json_length(healthy); i++)
        g_ptr_array_add(item->healthy, (char *)text_at(healthy, i));
    if (!by_letter)
        return add_probes(item, json_object_object_get(json, "probes"), 0) ||
               lt_fail(error, LT_ERROR_INPUT, form);
    size_t count = 0;
    json_object_object_foreach (by_letter, letter, texts) {
        if (count == LT_MAX_ANSWER || !g_ascii_islower(letter[0]) || letter[1] ||
            !add_probes(item, texts, letter[0]))
            return lt_fail(error, LT_ERROR_INPUT, form);
        item->variants[count++] = letter[0];
    }
    return count > 0 || lt_fail(error, LT_ERROR_INPUT, form);
}

static bool read_item(lt_scale *scale, const lt_json *json, GError **error)
{
    lt_item *item = &scale->items[scale->n_items++];
    const lt_json *own_options = json_object_object_get(json, "options"),
                  *options = own_options ? own_options : json_object_object_get(scale->json, "options");
    *item = (lt_item){
        .key = lt_json_get_string(json, "key", NULL),
        .weight = json_object_object_get(json, "weight") ? lt_json_get_number(json, "weight", -1) : 1,
        .probes = g_array_new(FALSE, FALSE, sizeof(lt_probe)),
        .healthy = g_ptr_array_new(),
    };
    item->title = lt_json_get_string(json, "title", item->key);
    item->most = (int)lt_json_length(options) - 1;
    scale->most += item->most;
    if (!is_key(item->key))
        return lt_fail(error, LT_ERROR_INPUT, "needs a `key` of small letters, digits, _ and -");
    for (const lt_item *other = scale->items; other < item; other++)
        if (g_str_equal(other->key, item->key))
            return lt_fail(error, LT_ERROR_INPUT, "has the `key` of an earlier item");
    if (!is_text_list(options) || item->most < 1 || item->most > LT_MAX_ANSWER)
        return lt_fail(error, LT_ERROR_INPUT,
                       "it or the scale needs `options`: 2 to %d texts, for the answers from 0 up",
                       LT_MAX_ANSWER + 1);
    for (int value = 0; value <= item->most; value++)
        item->options[value] = text_at(options, (size_t)value);
    if (!(item->weight >= 0 && item->weight <= 10))
        return lt_fail(error, LT_ERROR_INPUT, "`weight` must be a number from 0 to 10");
    return read_symptoms(item, json, error) && read_probes(item, json, error);
}

/* The item that a text such as "phq9/sleep" names. */
static lt_json *borrow_item(const char *reference, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(reference, "/", 2);
    g_autoptr(lt_scale) lender = is_key(parts[0]) ? lt_scale_load(parts[0], NULL) : NULL;
    for (size_t i = 0; lender && i < lender->n_items; i++)
        if (g_strcmp0(lender->items[i].key, parts[1]) == 0)
            return json_object_get(
                json_object_array_get_idx(json_object_object_get(lender->json, "items"), i));
    lt_fail(error, LT_ERROR_INPUT,
            "must be an object, or name an item that ships with Lowtide, like \"phq9/sleep\"");
    return NULL;
}

static bool read_items(lt_scale *scale, GError **error)
{
    lt_json *items = json_object_object_get(scale->json, "items");
    if (lt_json_length(items) == 0 || lt_json_length(items) > LT_MAX_ITEMS)
        return lt_fail(error, LT_ERROR_INPUT, "`items` must be a list of 1 to %d", LT_MAX_ITEMS);
    for (size_t i = 0; i < lt_json_length(items); i++) {
        lt_json *item = json_object_array_get_idx(items, i);
        if (!json_object_is_type(item, json_type_object)) {
            item = borrow_item(item ? json_object_get_string(item) : "", error);
            json_object_array_put_idx(items, i, item);
        }
        if (!item || !read_item(scale, item, error)) {
            g_prefix_error(error, "item %zu: ", i + 1);
            return false;
        }
    }
    return true;
}

static bool read_band_set(lt_band_set *set, const lt_json *list, int most)
{
    for (size_t i = 0; i < set->count; i++) {
        const lt_json *json = json_object_array_get_idx(list, i);
        const char *name = lt_json_get_string(json, "name", NULL);
        double from = lt_json_get_number(json, "from", -1);
        bool rises = i == 0 ? from == 0 : from > set->bands[i - 1].from;
        if (!name || !rises || from > most || from != floor(from))
            return false;
        set->bands[i] = (lt_band){name, (int)from};
    }
    return set->count > 0;
}

static bool read_bands(lt_scale *scale, GError **error)
{
    lt_json *sets = lt_json_get(scale->json, "bands", json_type_object);
    if (!sets || json_object_object_length(sets) == 0)
        return lt_fail(error, LT_ERROR_INPUT, "`bands` must be an object with a list for each set of bands");
    json_object_object_foreach (sets, name, list) {
        size_t count = lt_json_length(list);
        lt_band_set set = {.name = name, .bands = g_new(lt_band, count), .count = count};
        g_array_append_val(scale->band_sets, set);
        if (!read_band_set(&set, list, scale->most))
            return lt_fail(
                error, LT_ERROR_INPUT,
                "each of the bands `%s` needs a `name` and a whole `from`, rising from 0 to at most %d", name,
                scale->most);
    }
    return true;
}

lt_scale *lt_scale_from_json(lt_json *json, GError **error)
{
    g_autoptr(lt_scale) scale = g_new0(lt_scale, 1);
    scale->json = json_object_get(json);
    scale->band_sets = lt_array_new(sizeof(lt_band_set), NULL);
    scale->name = lt_json_get_string(json, "name", NULL);
    scale->title = lt_json_get_string(json, "title", scale->name);
    scale->columns = g_ptr_array_new();
    g_ptr_array_add(scale->columns, (char *)scale->name);
    const lt_json *columns = json_object_object_get(json, "columns");
    for (size_t i = 0; is_text_list(columns) && i < lt_json_length(columns); i++)
        g_ptr_array_add(scale->columns, (char *)text_at(columns, i));
    if (lt_json_get_number(json, "format_version", 0) != FORMAT_VERSION || !is_key(scale->name)) {
        lt_fail(error, LT_ERROR_INPUT,
                "a scale needs \"format_version\": %d and a `name` of small letters and digits",
                FORMAT_VERSION);
        return NULL;
    }
    return read_items(scale, error) && read_bands(scale, error) ? g_steal_pointer(&scale) : NULL;
}

lt_scale *lt_scale_load(const char *name, GError **error)
{
    bool is_path = strpbrk(name, "./") != NULL;
    g_autofree char *lower = g_ascii_strdown(name, -1), *file = g_strdup_printf("scales/%s.json", lower);
    g_autofree char *path = is_path ? g_strdup(name) : lt_data_path(file);
    if (!is_path && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        lt_fail(error, LT_ERROR_USAGE,
                "the scale must be phq9, phq8, bdi2, bdi1a or the path of a .json file");
        return NULL;
    }
    g_autoptr(lt_json) json = lt_scale_file_read(path, error);
    if (!json)
        return NULL;
    lt_scale *scale = lt_scale_from_json(json, error);
    if (!scale)
        g_prefix_error(error, "%s: ", path);
    return scale;
}

void lt_scale_free(lt_scale *scale)
{
    for (size_t i = 0; i < scale->n_items; i++) {
        g_array_unref(scale->items[i].probes);
        g_ptr_array_unref(scale->items[i].healthy);
    }
    LT_FOR_EACH (lt_band_set, set, scale->band_sets)
        g_free(set->bands);
    g_array_unref(scale->band_sets);
    g_ptr_array_unref(scale->columns);
    json_object_put(scale->json);
    g_free(scale);
}

const lt_band_set *lt_scale_bands(const lt_scale *scale, const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    LT_FOR_EACH (const lt_band_set, set, scale->band_sets) {
        if (!name || g_str_equal(name, set->name))
            return set;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", set->name);
    }
    lt_fail(error, LT_ERROR_USAGE, "the %s has only these bands: %s", scale->title, known->str);
    return NULL;
}

const lt_band *lt_band_of(const lt_band_set *set, double total)
{
    const lt_band *band = &set->bands[set->count - 1];
    while (band > set->bands && total < band->from)
        band--;
    return band;
}

static size_t count_variants(const lt_item *item)
{
    return MAX(1, strlen(item->variants));
}

size_t lt_item_n_options(const lt_item *item)
{
    return 1 + item->most * count_variants(item);
}

size_t lt_item_option_index(const lt_item *item, lt_answer answer)
{
    size_t letter = answer.variant ? strchr(item->variants, answer.variant) - item->variants : 0;
    return answer.value == 0 ? 0 : 1 + (answer.value - 1) * count_variants(item) + letter;
}

lt_answer lt_item_option_at(const lt_item *item, size_t index)
{
    size_t n_variants = count_variants(item);
    return index == 0
               ? (lt_answer){0}
               : (lt_answer){1 + (int)((index - 1) / n_variants), item->variants[(index - 1) % n_variants]};
}

bool lt_answer_parse(const lt_item *item, const char *text, lt_answer *answer)
{
    *answer = (lt_answer){g_ascii_digit_value(text[0])};
    if (answer->value < 0 || answer->value > item->most)
        return false;
    /* A table with gaps comes out of pandas with 2.0 for 2. */
    if (!text[1] || (strchr(".,", text[1]) && !text[2 + strspn(text + 2, "0")]))
        return true;
    answer->variant = g_ascii_tolower(text[1]);
    return answer->value > 0 && !text[2] && strchr(item->variants, answer->variant);
}

void lt_answer_format(lt_answer answer, char text[LT_OPTION_SIZE])
{
    text[0] = (char)('0' + answer.value);
    text[1] = answer.variant;
    text[2] = '\0';
}
