#include "base/json.h"

#include "base/file.h"

#include <errno.h>
#include <locale.h>
#include <math.h>

enum { MAX_DEPTH = 64, LONGEST_SAFE_DIGITS = 18 };
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

static bool has_long_number(const char *text, size_t size)
{
    for (size_t last = LONGEST_SAFE_DIGITS; last < size;) {
        size_t n_digits = 0;
        while (n_digits <= LONGEST_SAFE_DIGITS && g_ascii_isdigit(text[last - n_digits]))
            n_digits++;
        if (n_digits > LONGEST_SAFE_DIGITS)
            return true;
        last += LONGEST_SAFE_DIGITS + 1 - n_digits;
    }
    return false;
}

static bool overflows(const char *integer)
{
    errno = 0;
    (void)(*integer == '-' ? (guint64)g_ascii_strtoll(integer, NULL, 10)
                           : g_ascii_strtoull(integer, NULL, 10));
    return errno == ERANGE;
}

/* json-c makes the same number of all integers that overflow. With an "e" after it, each is read as a double
 * that keeps its text, without that "e". */
static GString *mark_long_integers(const char *text, size_t size)
{
    GString *marked = g_string_sized_new(size);
    bool in_string = false;
    for (size_t i = 0, start = 0; i < size; i++) {
        bool ends_digits = !in_string && i > 0 && g_ascii_isdigit(text[i - 1]) && !g_ascii_isdigit(text[i]);
        if (ends_digits && !strchr(".eE", text[i]) && (start == 0 || !strchr(".eE+", text[start - 1])) &&
            overflows(text + start))
            g_string_append_c(marked, 'e');
        start = g_ascii_isdigit(text[i]) ? start : i + (text[i] != '-');
        in_string ^= text[i] == '"';
        g_string_append_c(marked, text[i]);
        if (in_string && text[i] == '\\' && i + 1 < size)
            g_string_append_c(marked, text[++i]);
    }
    return marked;
}

/* The C library copies every locale but its own "C", which it hands out without allocating. */
lt_json *lt_json_feed(json_tokener *tokener, const char *text, size_t size)
{
    g_autoptr(GString) marked = has_long_number(text, size) ? mark_long_integers(text, size) : NULL;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), before = uselocale(plain);
    lt_json *json =
        json_tokener_parse_ex(tokener, marked ? marked->str : text, (int)(marked ? marked->len : size));
    uselocale(before);
    freelocale(plain);
    if (marked)
        tokener->char_offset = MAX(0, tokener->char_offset - (int)(marked->len - size));
    return json;
}

lt_json *lt_json_parse(const char *text, size_t size, GError **error)
{
    if (size == 0 || size > INT_MAX) {
        lt_fail(error, LT_ERROR_INPUT, "not valid JSON: it is %s", size ? "over 2 GiB" : "empty");
        return NULL;
    }
    g_autoptr(json_tokener) tokener = json_tokener_new_ex(MAX_DEPTH);
    g_autoptr(lt_json) json = lt_json_feed(tokener, text, size);
    enum json_tokener_error status = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    if (status == json_tokener_continue)
        lt_fail(error, LT_ERROR_INPUT, "not valid JSON: it is cut off");
    else if (status != json_tokener_success)
        lt_fail(error, LT_ERROR_INPUT, "not valid JSON: %s at byte %zu", json_tokener_error_desc(status),
                end);
    else if (end < size)
        lt_fail(error, LT_ERROR_INPUT, "not valid JSON: more follows the value at byte %zu", end);
    else if (!json)
        lt_fail(error, LT_ERROR_INPUT, "the JSON is a bare null");
    else
        return g_steal_pointer(&json);
    return NULL;
}

lt_json *lt_json_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = lt_file_map(path, error);
    if (!bytes)
        return NULL;
    lt_json *json = lt_json_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!json)
        g_prefix_error(error, "%s: ", path);
    return json;
}

const char *lt_json_text(lt_json *json)
{
    const char *text =
        json_object_to_json_string_ext(json, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
    if (!text)
        g_error("out of memory for JSON");
    return text;
}

const char *lt_json_pretty(lt_json *json)
{
    return json_object_to_json_string_ext(json, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                    JSON_C_TO_STRING_NOSLASHESCAPE);
}

void lt_json_set_text(lt_json *json, char *text)
{
    json_object_set_serializer(json, json_object_userdata_to_json_string, text, json_object_free_userdata);
}

lt_json *lt_json_get(const lt_json *object, const char *key, json_type type)
{
    lt_json *member = json_object_object_get(object, key);
    return json_object_is_type(member, type) ? member : NULL;
}

const char *lt_json_get_string(const lt_json *object, const char *key, const char *fallback)
{
    lt_json *member = lt_json_get(object, key, json_type_string);
    return member ? json_object_get_string(member) : fallback;
}

double lt_json_get_number(const lt_json *object, const char *key, double fallback)
{
    lt_json *member = json_object_object_get(object, key);
    bool numeric =
        json_object_is_type(member, json_type_double) || json_object_is_type(member, json_type_int);
    return numeric ? json_object_get_double(member) : fallback;
}

int64_t lt_json_get_int(const lt_json *object, const char *key, int64_t fallback)
{
    lt_json *member = lt_json_get(object, key, json_type_int);
    return member ? json_object_get_int64(member) : fallback;
}

bool lt_json_get_bool(const lt_json *object, const char *key, bool fallback)
{
    lt_json *member = lt_json_get(object, key, json_type_boolean);
    return member ? json_object_get_boolean(member) : fallback;
}

size_t lt_json_length(const lt_json *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* printf's %f would take most of the time of writing an embedding or a frame of voice features. */
size_t lt_number_format(char text[LT_NUMBER_SIZE], double value, int decimals)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    g_assert(decimals >= 0 && decimals < (int)G_N_ELEMENTS(powers));
    double scaled = rint(fabs(value) * powers[decimals]);
    if (scaled >= 1e18)
        return strlen(g_ascii_dtostr(text, LT_NUMBER_SIZE, value));
    uint64_t digits = (uint64_t)scaled;
    for (; decimals > 1 && digits % 10 == 0; decimals--)
        digits /= 10;
    char *end = text + LT_NUMBER_SIZE, *start = end;
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && decimals > 0)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    if (value < 0 && scaled > 0)
        *--start = '-';
    size_t length = end - start;
    memmove(text, start, length);
    text[length] = '\0';
    return length;
}

lt_json *lt_json_new_number(double value, int decimals)
{
    if (!isfinite(value))
        return NULL;
    char text[LT_NUMBER_SIZE];
    lt_number_format(text, value, decimals);
    return json_object_new_double_s(value, text);
}

lt_json *lt_json_new_floats(const float *values, size_t count, int decimals)
{
    GString *text = g_string_new("[");
    for (size_t i = 0; i < count; i++) {
        char number[LT_NUMBER_SIZE];
        if (i > 0)
            g_string_append_c(text, ',');
        g_string_append_len(text, number, (gssize)lt_number_format(number, values[i], decimals));
    }
    lt_json *array = json_object_new_array_ext(1);
    lt_json_set_text(array, g_string_free(g_string_append_c(text, ']'), FALSE));
    return array;
}

void lt_json_set(lt_json *object, const char *key, lt_json *value)
{
    json_object_object_add(object, key, value);
}

void lt_json_set_string(lt_json *object, const char *key, const char *value)
{
    lt_json *string = value ? json_object_new_string(value) : NULL;
    if (value && !string)
        g_error("out of memory for JSON");
    lt_json_set(object, key, string);
}

void lt_json_set_number(lt_json *object, const char *key, double value, int decimals)
{
    lt_json_set(object, key, lt_json_new_number(value, decimals));
}

void lt_json_set_int(lt_json *object, const char *key, int64_t value)
{
    lt_json_set(object, key, json_object_new_int64(value));
}

void lt_json_set_bool(lt_json *object, const char *key, bool value)
{
    lt_json_set(object, key, json_object_new_boolean(value));
}

void lt_json_set_flag(lt_json *object, const char *key, lt_flag value)
{
    lt_json_set(object, key, value == LT_UNKNOWN ? NULL : json_object_new_boolean(value == LT_YES));
}

void lt_json_append_text(lt_json *array, const char *text)
{
    json_object_array_add(array, json_object_new_string(text));
}

lt_json *lt_json_set_object(lt_json *object, const char *key)
{
    lt_json *member = json_object_new_object();
    lt_json_set(object, key, member);
    return member;
}

lt_json *lt_json_set_array(lt_json *object, const char *key)
{
    lt_json *member = json_object_new_array();
    lt_json_set(object, key, member);
    return member;
}

lt_json *lt_json_append_object(lt_json *array)
{
    lt_json *element = json_object_new_object();
    json_object_array_add(array, element);
    return element;
}

lt_json *lt_json_new_texts(const GPtrArray *texts)
{
    lt_json *array = json_object_new_array();
    for (guint i = 0; i < texts->len; i++)
        lt_json_append_text(array, texts->pdata[i]);
    return array;
}

lt_json *lt_json_new_names(const char *const *names, unsigned bits)
{
    lt_json *array = json_object_new_array();
    for (size_t i = 0; names[i]; i++)
        if (bits & 1U << i)
            lt_json_append_text(array, names[i]);
    return array;
}
