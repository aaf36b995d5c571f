#include "datasets/corpus/rows.h"

#include "datasets/corpus/keys.h"
#include "record/columns.h"
#include "record/speaker.h"

enum { MAX_NUMBER_SIZE = 24, MAX_INTEGER_DIGITS = 15 };

bool lt_corpus_row_has(const lt_corpus_row *row, const char *column)
{
    return json_object_object_get_ex(row->record->fields, column, NULL);
}

uint64_t lt_corpus_row_author(const lt_corpus_row *row)
{
    const lt_record *record = row->record;
    if (!record->person)
        return record->conversation ? lt_name_key(record->conversation, 1 + row->file_index) : 0;
    /* A name such as p12 is its own key. */
    bool is_plain = !record->person[strspn(record->person, G_CSET_a_2_z G_CSET_DIGITS)];
    g_autofree char *folded = is_plain ? NULL : lt_person_key(record->person);
    return lt_name_key(folded ? folded : record->person, 0);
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

void lt_field_append(GString *out, const lt_record *record, const char *name, lt_json *value)
{
    char number[MAX_NUMBER_SIZE];
    size_t size = json_object_get_string_len(value); /* 0 for what is no string */
    if (size > 0 && read_number(name, json_object_get_string(value), size, record->decimal_comma, number))
        g_string_append(out, number);
    else
        lt_json_append(out, value);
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
            lt_field_append(out, record, own_names[i], field);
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

static void append_fields(GString *out, const lt_record *record, const lt_json *added)
{
    unsigned own = append_own_members(g_string_append_c(out, '{'), record);
    json_object_object_foreach (record->fields, name, value) {
        if (is_among(own, name))
            continue;
        lt_json_append_key(out, name);
        lt_json *replacement = added ? lt_row_member(added, name) : NULL;
        lt_field_append(out, record, name, replacement ? replacement : value);
    }
}

void lt_corpus_row_append(GString *out, const lt_corpus_row *row, lt_json *added)
{
    if (row->json)
        g_string_append_len(out, row->json, (gssize)row->size);
    else
        append_fields(out, row->record, added);
    if (added) {
        json_object_object_foreach (added, name, value) {
            if (lt_corpus_row_has(row, name))
                continue;
            lt_json_append_key(out, name);
            lt_json_append(out, value);
        }
    }
    g_string_append_c(out, '}');
}
