/* The same text as json-c's plain style, in a fraction of the time: json-c goes byte by byte, and gives each
 * value that it writes a buffer of its own. */
#include "base/json.h"

static bool needs_escape(char byte)
{
    return (guchar)byte < ' ' || byte == '"' || byte == '\\';
}

/* Eight bytes at once: subtracting borrows from a byte's top bit only where the byte is smaller. */
static bool any_needs_escape(const char *bytes)
{
    static const uint64_t each = UINT64_MAX / 0xFF;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    uint64_t borrowed = (word - each * ' ') | ((word ^ each * '"') - each) | ((word ^ each * '\\') - each);
    return borrowed & ~word & each * 0x80;
}

size_t lt_json_plain_size(const char *text, size_t size)
{
    size_t count = 0;
    while (count + sizeof(uint64_t) <= size && !any_needs_escape(text + count))
        count += sizeof(uint64_t);
    while (count < size && !needs_escape(text[count]))
        count++;
    return count;
}

/* g_string_append_len costs several calls for a few bytes. */
static inline void append_bytes(GString *out, const char *bytes, size_t size)
{
    if (out->len + size >= out->allocated_len) {
        g_string_append_len(out, bytes, (gssize)size);
        return;
    }
    *(char *)mempcpy(out->str + out->len, bytes, size) = '\0';
    out->len += size;
}

static void append_escape(GString *out, char byte)
{
    static const char bytes[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *found = byte ? strchr(bytes, byte) : NULL;
    if (found)
        g_string_append_c(g_string_append_c(out, '\\'), letters[found - bytes]);
    else
        g_string_append_printf(out, "\\u%04x", byte);
}

void lt_json_append_string(GString *out, const char *text, size_t size)
{
    g_string_append_c(out, '"');
    for (const char *end = text + size; text < end;) {
        size_t plain = lt_json_plain_size(text, end - text);
        append_bytes(out, text, plain);
        text += plain;
        if (text < end)
            append_escape(out, *text++);
    }
    g_string_append_c(out, '"');
}

void lt_json_append_key(GString *out, const char *key)
{
    if (out->str[out->len - 1] != '{')
        g_string_append_c(out, ',');
    lt_json_append_string(out, key, strlen(key));
    g_string_append_c(out, ':');
}

static void append_object(GString *out, lt_json *object)
{
    g_string_append_c(out, '{');
    json_object_object_foreach (object, key, member) {
        lt_json_append_key(out, key);
        lt_json_append(out, member);
    }
    g_string_append_c(out, '}');
}

static void append_array(GString *out, const lt_json *array)
{
    g_string_append_c(out, '[');
    for (size_t i = 0, count = json_object_array_length(array); i < count; i++)
        lt_json_append(i > 0 ? g_string_append_c(out, ',') : out, json_object_array_get_idx(array, i));
    g_string_append_c(out, ']');
}

static void append_number(GString *out, lt_json *number)
{
    char text[LT_NUMBER_SIZE];
    double value = json_object_get_double(number);
    if (json_object_is_type(number, json_type_int) && value > -1e15 && value < 1e15)
        append_bytes(out, text, lt_number_format(text, value, 0));
    else
        g_string_append(out, lt_json_text(number));
}

void lt_json_append(GString *out, lt_json *json)
{
    const char *own_text = json_object_get_userdata(json);
    json_type type = json_object_get_type(json);
    if (own_text || !json)
        g_string_append(out, json ? own_text : "null");
    else if (type == json_type_string)
        lt_json_append_string(out, json_object_get_string(json), json_object_get_string_len(json));
    else if (type == json_type_object)
        append_object(out, json);
    else if (type == json_type_array)
        append_array(out, json);
    else if (type == json_type_boolean)
        g_string_append(out, json_object_get_boolean(json) ? "true" : "false");
    else
        append_number(out, json);
}
