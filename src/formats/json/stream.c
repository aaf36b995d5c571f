/* Splits JSON into values: those that follow each other, on a line each or not, and the elements of an
 * outermost array. Only one is in memory at a time. One that is too large, such as a chat of many years, is
 * read in parts. */
#include "base/regex.h"
#include "formats/format.h"
#include "formats/json/dumps.h"
#include "formats/json/shapes.h"
#include "formats/json/values.h"

/* json-c takes nearly a kilobyte for an object, however empty. */
enum { MAX_DEPTH = 64, MAX_BRACKETS = 250000, MAX_KEY_BYTES = 100 };
/* In place of "]" among the closers: a list of rows or of turns, which may be cut between two of them. */
enum { ROWS = 'r', TURNS = 't' };

typedef struct {
    lt_json_values values;
    json_tokener *tokener;
    size_t array_line; /* of the outermost array */
    bool a_line_each;
    /* The value in hand, if `text` is not empty. It stands in an array of its own, so that it has an end. */
    GString *text, *closers;
    size_t n_brackets;
    char quote; /* that has opened a string */
    bool is_escaped;
} splitter;

/* Twitter's archive assigns its array to a variable of this name. */
static const char script_start[] = "window.YTD.";

static bool recognise(G_GNUC_UNUSED const lt_collector *collector, const char *head)
{
    return g_str_has_prefix(head, script_start) ||
           (strchr("[{`/", head[strspn(head, " \t\n")]) &&
            lt_matches(
                "^\\s*(?:(?:```|//).*\\n\\s*)*(?:(?:\\[\\s*)*\\{\\s*(?:\"[^\"\\n]*(?:\"\\s*:|$)|\\}|$)|"
                "\\[\\s*(?:\"(?:[^\"\\\\]++|\\\\.)*+\"\\s*(?:,|\\]\\s*$|$)|\\]?\\s*$))",
                head));
}

static void *open_splitter(lt_collector *collector, G_GNUC_UNUSED const char *head)
{
    splitter self = {.values = {collector},
                     .tokener = json_tokener_new_ex(MAX_DEPTH),
                     .text = g_string_new(NULL),
                     .closers = g_string_new(NULL)};
    return g_memdup2(&self, sizeof self);
}

static void free_splitter(void *state)
{
    splitter *self = state;
    lt_json_values_clear(&self->values);
    json_tokener_free(self->tokener);
    g_string_free(self->text, TRUE);
    g_string_free(self->closers, TRUE);
    g_free(self);
}

/* Steps over what stands between values. That may be a comment, a code fence, or a byte-order mark where
 * files were joined. */
static const char *skip_between(splitter *self, const char *text, const char *end, size_t line)
{
    for (; text < end; text++) {
        if (*text == (self->values.in_array ? ']' : '[')) {
            self->values.in_array ^= true;
            self->array_line = line;
            lt_json_values_clear(&self->values);
        } else if (g_utf8_get_char(text) == 0xFEFF) {
            text += 2;
        } else if (strncmp(text, "//", 2) == 0 || strncmp(text, "```", 3) == 0) {
            return end;
        } else if (strncmp(text, script_start, strlen(script_start)) == 0 && memchr(text, '=', end - text)) {
            text = memchr(text, '=', end - text);
        } else if (!g_ascii_isspace(*text) && *text != ',') {
            break;
        }
    }
    return text;
}

/* Gives the array around the value. `cause` is the format of the error for a text that is valid as far as it
 * goes. */
static lt_json *parse(splitter *self, const char *cause, GError **error)
{
    json_tokener_reset(self->tokener);
    g_autoptr(lt_json) parsed = lt_json_feed(self->tokener, self->text->str, self->text->len);
    enum json_tokener_error status = json_tokener_get_error(self->tokener);
    size_t line = self->values.line;
    if (status == json_tokener_success && !cause)
        return g_steal_pointer(&parsed);
    for (size_t i = 0; i < json_tokener_get_parse_end(self->tokener); i++)
        line += self->text->str[i] == '\n';
    if (cause && (status == json_tokener_continue || status == json_tokener_success))
        lt_fail_at(error, self->values.collector->file, self->values.line, cause, LT_RECORD_MAX_MIB,
                   MAX_BRACKETS);
    else
        lt_fail_at(error, self->values.collector->file, self->values.line, "not valid JSON: %s on line %zu",
                   json_tokener_error_desc(status), line);
    return NULL;
}

static bool fail_cut_off(splitter *self, GError **error)
{
    return parse(self, "the JSON that starts here is cut off", error);
}

/* Opens the value again down to the list that was cut, with the plain members on the way. */
static void reopen(splitter *self, lt_json *value)
{
    for (const char *closer = self->closers->str; *closer; closer++) {
        g_string_append_c(self->text, *closer == '}' ? '{' : '[');
        if (*closer != '}' || !json_object_is_type(value, json_type_object)) {
            value =
                lt_json_length(value) ? json_object_array_get_idx(value, lt_json_length(value) - 1) : NULL;
            continue;
        }
        lt_json *object = value;
        int n_left = json_object_object_length(object);
        json_object_object_foreach (object, key, member) {
            bool is_plain = !json_object_is_type(member, json_type_array) &&
                            !json_object_is_type(member, json_type_object);
            if (--n_left == 0 || is_plain)
                lt_json_append_key(self->text, key);
            if (n_left > 0 && is_plain)
                lt_json_append(self->text, member);
            value = member;
        }
    }
}

static bool put_parsed(splitter *self, lt_json *value, GError **error)
{
    self->values.is_alone = !self->values.in_array;
    self->values.collector->spare_row = value;
    bool is_put = lt_json_put(&self->values, value, error);
    self->values.collector->spare_row = NULL;
    return is_put;
}

/* Puts the whole value, or the part of it so far. */
static bool put(splitter *self, GError **error)
{
    lt_collector *collector = self->values.collector;
    for (size_t i = self->closers->len; i-- > 0;)
        g_string_append_c(self->text, self->closers->str[i] == '}' ? '}' : ']');
    g_autoptr(lt_json) parsed = parse((g_string_append_c(self->text, ']'), self), NULL, error);
    if (!parsed)
        return false;
    lt_json *value = json_object_array_get_idx(parsed, 0);
    g_string_assign(self->text, self->closers->len ? "[" : "");
    reopen(self, value);
    self->n_brackets = 0;
    bool is_put = put_parsed(self, value, error);
    /* The rest of the chat gets the same number. */
    collector->n_conversations -=
        collector->n_conversations > 0 && g_str_has_suffix(self->closers->str, (char[]){TURNS, 0});
    return is_put;
}

/* Of the array that has just been opened, by its key. */
static char closer_of_array(const splitter *self)
{
    const char *end = memrchr(self->text->str, '"', self->text->len),
               *start = end ? memrchr(self->text->str, '"', end - self->text->str) : NULL;
    if (!start || end - start > MAX_KEY_BYTES || !g_str_has_suffix(self->closers->str, "}"))
        return ']';
    g_autofree char *key = g_strndup(start + 1, end - start - 1);
    const char *path = self->values.collector->options.rows_at;
    return lt_json_names_turns(key)                                           ? TURNS
           : lt_json_names_rows(key) || (path && g_str_has_suffix(path, key)) ? ROWS
                                                                              : ']';
}

/* Acts on the mark with which the text now ends. */
static bool take_mark(splitter *self, char mark, GError **error)
{
    GString *closers = self->closers;
    if (self->quote) {
        self->is_escaped = mark == '\\';
        self->quote = (char)(mark == self->quote ? 0 : self->quote);
    } else if (mark == '"' || mark == '\'') {
        self->quote = mark;
    } else if (mark == '{' || mark == '[') {
        g_string_append_c(closers, mark == '{' ? '}'
                                   : closers->len && closers->str[closers->len - 1] == '}'
                                       ? closer_of_array(self)
                                       : ']');
        self->n_brackets++;
    } else if ((mark == '}' || mark == ']') && closers->len > 0) {
        g_string_truncate(closers, closers->len - 1);
    }
    if (self->text->len > LT_RECORD_MAX_BYTES || self->n_brackets > MAX_BRACKETS || closers->len > MAX_DEPTH)
        return parse(self,
                     "a JSON value is over the limit of %d MiB or %d objects; write it as JSON Lines, or "
                     "give --rows-at",
                     error);
    bool is_large = self->text->len > LT_RECORD_MAX_BYTES / 2 || self->n_brackets > MAX_BRACKETS / 2;
    if (is_large && mark == ',' && !self->quote && closers->len > 0 &&
        strchr((char[]){ROWS, TURNS, 0}, closers->str[closers->len - 1]))
        return g_string_truncate(self->text, self->text->len - 1) && put(self, error);
    return true;
}

/* In JSON Lines, a line that is one object needs no splitting. NULL for any other. */
static lt_json *parse_whole_line(splitter *self, const char *text, size_t size)
{
    if (!self->a_line_each || self->text->len > 0 || *text != '{' || size > MAX_BRACKETS / 2)
        return NULL;
    lt_json *short_row = lt_json_parse_dump_row(self->values.collector, self->tokener, text, size);
    if (short_row)
        return short_row;
    json_tokener_reset(self->tokener);
    g_autoptr(lt_json) value = lt_json_feed(self->tokener, text, size);
    return json_tokener_get_parse_end(self->tokener) == size ? g_steal_pointer(&value) : NULL;
}

static bool feed(void *state, const char *text, size_t size, size_t line, GError **error)
{
    splitter *self = state;
    g_autoptr(lt_json) whole = parse_whole_line(self, text, size);
    if (whole) {
        self->values.line = line;
        return put_parsed(self, whole, error);
    }
    const char *end = text + size;
    while ((text = self->text->len ? text : skip_between(self, text, end, line)) < end) {
        if (self->text->len == 0) {
            self->values.line = line;
            if (*text == ']')
                return lt_fail_at(error, self->values.collector->file, line,
                                  "not valid JSON: this bracket closes nothing");
            g_string_append_c(self->text, '[');
        }
        bool is_bare =
            self->closers->len == 0 && !self->quote && (self->text->len > 1 || !strchr("{[\"'", *text));
        bool is_plain = self->is_escaped || (!self->quote && strncmp(text, "//", 2) == 0);
        size_t n = self->is_escaped ? 1
                   : is_plain       ? (size_t)(end - text)
                                    : strcspn(text, is_bare       ? " \t,]\n"
                                                    : self->quote ? "\"'\\\n"
                                                                  : "\"'{}[],/\n");
        bool has_mark = !is_plain && !is_bare && text + n < end && (n == 0 || text[n] != '/');
        g_string_append_len(self->text, text, (gssize)(n + has_mark));
        text += n + has_mark;
        self->is_escaped = false;
        if (!take_mark(self, (char)(has_mark ? text[-1] : ' '), error))
            return false;
        if (self->closers->len > 0 || self->quote || (is_bare && text == end))
            continue;
        if (!put(self, error))
            return false;
        self->a_line_each = self->values.line == line && !self->values.in_array;
    }
    return self->text->len == 0 || !self->a_line_each || end[-1] != '\n' || fail_cut_off(self, error);
}

static bool is_between_rows(const void *state)
{
    const splitter *self = state;
    return self->a_line_each && self->text->len == 0 && self->values.has_plain_rows &&
           !self->values.in_array && !self->values.collector->options.rows_at;
}

static bool finish(void *state, GError **error)
{
    splitter *self = state;
    lt_collector *collector = self->values.collector;
    if (self->text->len > 0 &&
        !(self->closers->len > 0 || self->quote ? fail_cut_off(self, error) : put(self, error)))
        return false;
    if (self->values.in_array)
        return lt_fail_at(error, collector->file, self->array_line, "the JSON that starts here is cut off");
    return !collector->options.rows_at || self->values.met_rows_at ||
           lt_fail_at(error, collector->file, 0, "has nothing where --rows-at says");
}

const lt_format lt_format_json = {.recognise = recognise,
                                  .open = open_splitter,
                                  .free = free_splitter,
                                  .feed = feed,
                                  .finish = finish,
                                  .is_between_rows = is_between_rows,
                                  .takes_pieces = true};
