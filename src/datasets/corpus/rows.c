#include "datasets/corpus/rows.h"

#include "datasets/corpus/keys.h"
#include "record/speaker.h"

#include <math.h>
#include <unistd.h>

enum { RECORDS_PER_REPORT = 1024, MAX_NUMBER_SIZE = 24, MAX_INTEGER_DIGITS = 15 };

bool lt_row_sink_put_text(const lt_row_sink *sink, const char *row, GError **error)
{
    if (sink->put_text)
        return sink->put_text(sink->data, row, error);
    g_autoptr(lt_json) parsed = lt_json_parse(row, strlen(row), error);
    return parsed && sink->put(sink->data, parsed, error);
}

bool lt_inputs_check(const lt_inputs *inputs, GError **error)
{
    for (char *const *path = inputs->paths; *path; path++)
        if (!g_str_equal(*path, "-") && access(*path, R_OK) != 0)
            return lt_fail_errno(error, *path);
    return true;
}

lt_record *lt_inputs_next(lt_inputs *inputs, GError **error)
{
    for (; inputs->paths[inputs->index]; inputs->index++) {
        if (!inputs->reader &&
            !(inputs->reader = lt_reader_open(inputs->paths[inputs->index], &inputs->options, error)))
            return NULL;
        lt_record *record = lt_reader_next(inputs->reader, error);
        if (record || *error)
            return record;
        lt_inputs_clear(inputs);
    }
    return NULL;
}

void lt_inputs_show_progress(const lt_inputs *inputs, const lt_observer *observer, const char *task)
{
    double share = inputs->reader ? lt_reader_progress(inputs->reader) : 0;
    if (!isnan(share))
        lt_observer_progress(observer, task, (double)inputs->index + share,
                             g_strv_length((char **)inputs->paths), NULL);
}

bool lt_inputs_each(lt_inputs *inputs, const char *task,
                    bool (*take)(void *data, lt_record *record, GError **error), void *data, GError **error)
{
    if (!lt_inputs_check(inputs, error))
        return false;
    for (size_t count = 0;; count++) {
        g_autoptr(lt_record) record = lt_inputs_next(inputs, error);
        if (!record || count % RECORDS_PER_REPORT == 0)
            lt_inputs_show_progress(inputs, inputs->options.observer, task);
        if (!record || !take(data, record, error))
            return !*error;
    }
}

void lt_inputs_clear(lt_inputs *inputs)
{
    g_clear_pointer(&inputs->reader, lt_reader_free);
}

uint64_t lt_record_author_key(const lt_record *record, size_t file_index)
{
    g_autofree char *person = lt_record_person_key(record);
    if (person)
        return lt_name_key(person, 0);
    return record->conversation ? lt_name_key(record->conversation, 1 + file_index) : 0;
}

static const char *skip_digits(const char *text)
{
    return text + strspn(text, "0123456789");
}

/* As JSON spells one, so "007" is not; nor is an integer too long for a double, which is some identifier. */
static bool is_plain_number(const char *text)
{
    const char *start = text + (*text == '-'), *end = skip_digits(start);
    if (end == start || end - start > MAX_INTEGER_DIGITS || (*start == '0' && end - start > 1))
        return false;
    if (*end == '.' && g_ascii_isdigit(end[1]))
        end = skip_digits(end + 1);
    if ((*end == 'e' || *end == 'E') && end[1] == '-' && g_ascii_isdigit(end[2]))
        end = skip_digits(end + 2);
    return !*end;
}

/* Left as text, -0.5 would be written to a CSV file as '-0.5. Sets `number` to it, with a decimal point. */
static bool read_number(const char *name, const char *text, size_t size, bool decimal_comma,
                        char number[MAX_NUMBER_SIZE])
{
    static const char *const always_text[] = {"text", "id", "item", "person", "label", "labels", NULL};
    if (size == 0 || size >= MAX_NUMBER_SIZE || (*text != '-' && !g_ascii_isdigit(*text)))
        return false;
    *(char *)mempcpy(number, text, size) = '\0';
    if (decimal_comma)
        g_strdelimit(number, ",", '.');
    return is_plain_number(number) && !g_strv_contains(always_text, name);
}

bool lt_field_becomes_number(const char *name, const char *text, size_t size)
{
    char number[MAX_NUMBER_SIZE];
    return read_number(name, text, size, false, number);
}

static lt_json *typed_value(const lt_record *record, const char *name, lt_json *value)
{
    char number[MAX_NUMBER_SIZE];
    size_t size = json_object_get_string_len(value); /* 0 for what is no string */
    return size > 0 && read_number(name, json_object_get_string(value), size, record->decimal_comma, number)
               ? json_object_new_double_s(g_ascii_strtod(number, NULL), number)
               : json_object_get(value);
}

lt_json *lt_record_value(const lt_record *record, const char *name)
{
    return typed_value(record, name, json_object_object_get(record->fields, name));
}

static void append_field(GString *out, const lt_record *record, const char *name, lt_json *value)
{
    g_autoptr(lt_json) typed = typed_value(record, name, value);
    lt_json_append(out, typed);
}

static const char *const own_names[] = {"id", "person", "conversation", "speaker", "text"};

/* The record's own members come first, with a field's value where it has one. Gives a bit for each. */
static unsigned append_own_members(GString *out, const lt_record *record)
{
    const char *strings[] = {NULL, record->person, record->conversation, record->speaker, record->text};
    unsigned appended = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(own_names); i++) {
        if (i == 0 ? !record->id : !strings[i])
            continue;
        lt_json *field = json_object_object_get(record->fields, own_names[i]);
        lt_json_append_key(out, own_names[i]);
        if (field)
            append_field(out, record, own_names[i], field);
        else if (strings[i])
            lt_json_append_string(out, strings[i], strlen(strings[i]));
        else
            lt_json_append(out, record->id);
        appended |= 1U << i;
    }
    return appended;
}

static bool is_among(unsigned appended, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(own_names); i++)
        if (appended & 1U << i && *own_names[i] == *name && g_str_equal(own_names[i], name))
            return true;
    return false;
}

static void append_added(GString *out, const lt_record *record, lt_json *added, bool some_replaced)
{
    json_object_object_foreach (added, name, value) {
        if (some_replaced && json_object_object_get_ex(record->fields, name, NULL))
            continue;
        lt_json_append_key(out, name);
        lt_json_append(out, value);
    }
}

void lt_record_append_row(GString *out, const lt_record *record, lt_json *added)
{
    unsigned own = append_own_members(g_string_append_c(out, '{'), record);
    bool some_replaced = false;
    json_object_object_foreach (record->fields, name, value) {
        if (is_among(own, name))
            continue;
        lt_json_append_key(out, name);
        lt_json *replacement = json_object_object_get(added, name);
        some_replaced |= replacement != NULL;
        append_field(out, record, name, replacement ? replacement : value);
    }
    if (added)
        append_added(out, record, added, some_replaced);
    g_string_append_c(out, '}');
}
