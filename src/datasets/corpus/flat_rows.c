#include "datasets/corpus/flat_rows.h"

#include "formats/row/exports.h"
#include "record/columns.h"
#include "record/spelling.h"

enum {
    MAX_MEMBERS = 32,
    MAX_KEY_BYTES = 40,
    MAX_DIGITS = 15,
    MAX_PERSON_BYTES = 200,
    BYTE_ORDER_MARK = 0xFEFF
};
/* The first three are in the order in which they are written. */
typedef enum { ID, PERSON, TEXT, OTHER, NOT_FLAT } role;

typedef struct {
    char name[MAX_KEY_BYTES];
    size_t size;
    role role;
    bool is_wanted;
} key;

struct lt_flat_scanner {
    const char *wanted, *const *added;
    key keys[MAX_MEMBERS]; /* of the line before, which are nearly always those of the next */
    size_t n_keys;
    GString *packed;
    lt_record record;
};

/* A value is as it stands in the line. */
typedef struct {
    const key *key;
    const char *value;
    size_t size;
} member;

/* The JSON, the text, the person and the wanted value follow it, each with a NUL. */
typedef struct {
    uint32_t sizes[4];
} header;

lt_flat_scanner *lt_flat_scanner_new(const lt_read_options *options, const char *wanted,
                                     const char *const *added)
{
    if (!added || options->text_columns || options->keep_columns || options->person_column ||
        options->conversation_column || options->date_column || options->wave_column || options->read_dates)
        return NULL;
    return g_memdup2(&(lt_flat_scanner){.wanted = wanted, .added = added}, sizeof(lt_flat_scanner));
}

static role role_of(const lt_flat_scanner *scanner, const char *name)
{
    for (size_t i = 0; i < scanner->n_keys; i++)
        if (g_str_equal(scanner->keys[i].name, name))
            return NOT_FLAT;
    static const char *const own_names[] = {[ID] = "id", [PERSON] = "person", [TEXT] = "text"};
    for (role own = ID; own < OTHER; own++)
        if (g_str_equal(own_names[own], name))
            return own;
    lt_column_kind kind = lt_column_kind_of_key(&(lt_columns){0}, name);
    bool tells_who_wrote = g_str_has_prefix(name, "redcap_") || g_str_equal(name, "additional_kwargs");
    bool is_read = (kind != LT_COLUMN_OTHER && kind != LT_COLUMN_DATE) || lt_export_is_sign(name);
    return is_read || tells_who_wrote || g_strv_contains(scanner->added, name) ? NOT_FLAT : OTHER;
}

/* `name` is what follows the opening quote. NULL unless it is a key as it stands. */
static const key *find_key(lt_flat_scanner *scanner, size_t index, const char *name, const char *end)
{
    key *known = &scanner->keys[index];
    if (index < scanner->n_keys && known->size < (size_t)(end - name) && name[known->size] == '"' &&
        memcmp(known->name, name, known->size) == 0)
        return known;
    size_t size = strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_");
    if (name[size] != '"' || size >= MAX_KEY_BYTES)
        return NULL;
    scanner->n_keys = index;
    *known = (key){.size = size};
    memcpy(known->name, name, size);
    known->role = role_of(scanner, known->name);
    known->is_wanted = g_strcmp0(known->name, scanner->wanted) == 0;
    scanner->n_keys++;
    return known;
}

/* Each of these gives the end of a value, or NULL unless we would write it with the same bytes. The line ends
 * with a line break, which stops them all. */

static const char *skip_string(const char *at, const char *end)
{
    for (at++; at += lt_json_plain_size(at, end - at), *at == '\\'; at += 2)
        if (!strchr("\"\\bfnrt", at[1]))
            return NULL;
    return *at == '"' ? at + 1 : NULL;
}

static const char *skip_number(const char *at)
{
    const char *digits = at + (*at == '-'), *end = digits;
    while (g_ascii_isdigit(*end))
        end++;
    if (end == digits || end - digits > MAX_DIGITS || (*digits == '0' && end - digits > 1))
        return NULL;
    if (*end == '.' && g_ascii_isdigit(end[1]))
        return end + 1 + strspn(end + 1, G_CSET_DIGITS);
    return *at == '-' && *digits == '0' ? NULL : end;
}

static const char *skip_scalar(const char *at, const char *end)
{
    if (*at == '"')
        return skip_string(at, end);
    const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : *at == 'n' ? "null" : NULL;
    return !word ? skip_number(at) : strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static const char *skip_list(const char *at, const char *end)
{
    if (at[1] == ']')
        return at + 2;
    do
        at = skip_scalar(at + 1, end);
    while (at && *at == ',');
    return at && *at == ']' ? at + 1 : NULL;
}

static bool is_padding(const char *character)
{
    gunichar c = g_ascii_isgraph(*character) ? 0 : g_utf8_get_char(character);
    return c && (g_unichar_isspace(c) || c == BYTE_ORDER_MARK);
}

/* A field is trimmed, and may become a number. `text` is what stands between the quotes. */
static bool stays_as_it_is(const char *name, const char *text, size_t size)
{
    const char *last = g_utf8_prev_char(text + size);
    bool opens_with_control = *text == '\\' && text[1] != '"',
         ends_with_control = last[-1] == '\\' && *last != '"';
    return !opens_with_control && !ends_with_control && !is_padding(text) && !is_padding(last) &&
           !lt_field_becomes_number(name, text, size);
}

static bool is_flat(const member *m)
{
    bool is_string = *m->value == '"';
    if (is_string && m->size > strlen("\"\""))
        return stays_as_it_is(m->key->name, m->value + 1, m->size - 2);
    bool is_number_or_flag = !is_string && *m->value != '[' && *m->value != 'n';
    return is_number_or_flag ? m->key->role != TEXT : m->key->role == OTHER && !m->key->is_wanted;
}

/* Gives their number, or 0 unless the line is a flat object. */
static size_t find_members(lt_flat_scanner *scanner, const char *at, const char *end, member *members)
{
    size_t count = 0;
    for (char opening = '{'; *at == opening && count < MAX_MEMBERS; opening = ',') {
        at += 1 + (at[1] == ' ');
        const key *found = *at == '"' ? find_key(scanner, count, at + 1, end) : NULL;
        if (!found || found->role == NOT_FLAT || *(at += found->size + 2) != ':')
            return 0;
        const char *value = at + 1 + (at[1] == ' ');
        if (!(at = *value == '[' ? skip_list(value, end) : skip_scalar(value, end)))
            return 0;
        members[count] = (member){.key = found, .value = value, .size = at - value};
        if (!is_flat(&members[count++]))
            return 0;
    }
    return *at == '}' && at[1] == '\n' ? count : 0;
}

static char *write_json(char *out, const member *members, size_t count)
{
    char opening = '{';
    for (role next = ID; next <= OTHER; next++) {
        for (const member *m = members; m < members + count; m++) {
            if (m->key->role != next)
                continue;
            *out++ = opening;
            *out++ = '"';
            out = mempcpy(out, m->key->name, m->key->size);
            out = mempcpy(mempcpy(out, "\":", 2), m->value, m->size);
            opening = ',';
        }
    }
    return out;
}

/* Without quotes and escapes; nothing for a member that is missing. */
static char *write_value(char *out, const member *m)
{
    size_t n_quotes = m && *m->value == '"', size = m ? m->size - 2 * n_quotes : 0;
    if (!m || !memchr(m->value, '\\', m->size))
        return m ? mempcpy(out, m->value + n_quotes, size) : out;
    g_autofree char *escaped = g_strndup(m->value + n_quotes, size), *plain = g_strcompress(escaped);
    return stpcpy(out, plain);
}

/* A retweet is skipped, "[deleted]" is nobody, and "NA" is no value. */
static bool means_what_it_says(const lt_corpus_row *row)
{
    const char *text = row->record->text, *person = row->record->person;
    return *text && !lt_export_is_retweet(text) &&
           !(person && (*person == '[' || strlen(person) > MAX_PERSON_BYTES)) &&
           !(row->wanted && lt_cell_marks_gap(row->wanted));
}

static bool pack_line(void *data, const char *line, size_t size)
{
    lt_flat_scanner *scanner = data;
    member members[MAX_MEMBERS];
    size_t count = find_members(scanner, line, line + size, members), start = scanner->packed->len;
    if (count == 0)
        return false;
    const member *values[3] = {0};
    for (const member *m = members; m < members + count; m++) {
        values[0] = m->key->role == TEXT ? m : values[0];
        values[1] = m->key->role == PERSON ? m : values[1];
        values[2] = m->key->is_wanted ? m : values[2];
    }
    header head;
    char *first = g_string_set_size(scanner->packed, start + sizeof head + 3 * size)->str + start,
         *out = first + sizeof head;
    for (size_t i = 0; i < G_N_ELEMENTS(head.sizes); i++) {
        head.sizes[i] = (i == 0 ? write_json(out, members, count) : write_value(out, values[i - 1])) - out;
        out += head.sizes[i];
        *out++ = '\0';
    }
    memcpy(first, &head, sizeof head);
    lt_corpus_row row = {&scanner->record};
    lt_flat_unpack(first, &scanner->record, &row);
    bool is_taken = means_what_it_says(&row);
    g_string_truncate(scanner->packed, start + (is_taken ? out - first : 0));
    return is_taken;
}

bool lt_flat_scan(lt_flat_scanner *scanner, lt_reader *reader, GString *packed)
{
    scanner->packed = packed;
    return lt_reader_offer_line(reader, pack_line, scanner);
}

const char *lt_flat_unpack(const char *packed, lt_record *record, lt_corpus_row *row)
{
    header head;
    memcpy(&head, packed, sizeof head);
    char *json = (char *)packed + sizeof head, *text = json + head.sizes[0] + 1,
         *person = text + head.sizes[1] + 1, *wanted = person + head.sizes[2] + 1;
    record->text = text;
    record->person = *person ? person : NULL;
    row->json = json;
    row->size = head.sizes[0];
    row->wanted = *wanted ? wanted : NULL;
    return wanted + head.sizes[3] + 1;
}
