/* eRisk's file for one person. It only looks like XML: its texts hold bare "&", "<3" and control bytes, which
 * an XML parser refuses or drops. So nothing counts as a tag inside a value but the one that closes it. */
#include "formats/format.h"
#include "formats/row/reddit.h"

typedef enum { ID, TITLE, DATE, INFO, TEXT, N_FIELDS, NO_FIELD = N_FIELDS } field;

static const char *const tags[N_FIELDS] = {"id", "title", "date", "info", "text"};

typedef struct {
    lt_collector *collector;
    GString *values[N_FIELDS];
    field open;
    bool in_person, seen_person, in_writing, in_comment;
    size_t writing_line, line;
} erisk;

static bool recognise(G_GNUC_UNUSED const lt_collector *collector, const char *head)
{
    return head[strspn(head, " \t\n")] == '<' &&
           g_regex_match_simple("<INDIVIDUAL[ >]", head, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void *open_erisk(lt_collector *collector, G_GNUC_UNUSED const char *head)
{
    erisk *self = g_new(erisk, 1);
    *self = (erisk){collector, .open = NO_FIELD};
    for (field i = 0; i < N_FIELDS; i++)
        self->values[i] = g_string_new(NULL);
    return self;
}

static void free_erisk(void *state)
{
    erisk *self = state;
    for (field i = 0; i < N_FIELDS; i++)
        g_string_free(self->values[i], TRUE);
    g_free(self);
}

/* Steps over `opening`, the name, any attributes and ">", if they are there. <TEXT/> is no such tag. */
static bool take_tag(const char **text, const char *opening, const char *name)
{
    size_t start = strlen(opening), end = start + strlen(name);
    if (strncmp(*text, opening, start) != 0 || g_ascii_strncasecmp(*text + start, name, end - start) != 0)
        return false;
    const char *close = *text + end;
    close += g_ascii_isspace(*close) ? strcspn(close, "<>") : 0;
    if (*close != '>' || close[-1] == '/')
        return false;
    *text = close + 1;
    return true;
}

static char *field_value(const erisk *self, field which)
{
    static const char opening[] = "<![CDATA[", closing[] = "]]>";
    char *value = lt_text_trim(self->values[which]->str);
    if (g_str_has_prefix(value, opening) && g_str_has_suffix(value, closing)) {
        value[strlen(value) - strlen(closing)] = '\0';
        memset(value, ' ', strlen(opening));
    }
    return g_strstrip(value);
}

static bool put_writing(erisk *self, GError **error)
{
    lt_record *record = lt_record_new(NULL, self->writing_line);
    record->fields = self->collector->options.keep_fields ? json_object_new_object() : NULL;
    g_auto(GStrv) values = g_new0(char *, N_FIELDS + 1);
    for (field i = 0; i < N_FIELDS; i++) {
        values[i] = field_value(self, i);
        if (record->fields)
            lt_json_set_string(record->fields, i == ID ? "person" : tags[i], values[i]);
    }
    for (field i = TITLE; i < N_FIELDS; i++)
        g_string_truncate(self->values[i], 0);
    self->in_writing = false;
    record->person = *values[ID] ? g_strdup(values[ID]) : NULL;
    lt_reddit_set_text(record, values[TITLE], values[TEXT], true);
    lt_clues clues = {.date = self->collector->options.read_dates ? values[DATE] : NULL};
    return lt_collector_put(self->collector, record, &clues, error);
}

static bool open_field(erisk *self, field which, GError **error)
{
    bool is_words = self->seen_person && (which == TITLE || which == TEXT);
    if (is_words && (!self->in_writing || !lt_text_is_blank(self->values[which]->str)))
        return lt_fail_at(error, self->collector->file, self->line, "this `%s` needs a <WRITING> of its own",
                          tags[which]);
    self->open = which;
    g_string_truncate(self->values[which], 0);
    return true;
}

/* Steps over a tag, or over one byte of something else. */
static bool read_markup(erisk *self, const char **text, GError **error)
{
    for (field i = 0; i < N_FIELDS; i++)
        if (take_tag(text, "<", tags[i]))
            return open_field(self, i, error);
    bool opens_writing = take_tag(text, "<", "writing"),
         opens_person = !opens_writing && take_tag(text, "<", "individual"),
         ends_person = !opens_writing && !opens_person && take_tag(text, "</", "individual");
    if (!opens_writing && !opens_person && !ends_person && !take_tag(text, "</", "writing")) {
        self->in_comment = strncmp((*text)++, "<!--", strlen("<!--")) == 0;
        return true;
    }
    /* Each of the four ends a writing, so a missing </WRITING> loses none. */
    if (self->in_writing && !put_writing(self, error))
        return false;
    self->in_writing = opens_writing;
    self->writing_line = self->line;
    self->seen_person |= opens_person;
    self->in_person = opens_person || (self->in_person && !ends_person);
    if (opens_person)
        g_string_truncate(self->values[ID], 0);
    return true;
}

static bool feed(void *state, const char *text, G_GNUC_UNUSED size_t size, size_t line, GError **error)
{
    erisk *self = state;
    self->line = line;
    while (*text) {
        if (self->in_comment) {
            const char *end = strstr(text, "-->");
            self->in_comment = !end;
            text = end ? end : text + strlen(text);
        } else if (self->open == NO_FIELD) {
            if (*(text = strchrnul(text, '<')) && !read_markup(self, &text, error))
                return false;
        } else if (*text == '<' && take_tag(&text, "</", tags[self->open])) {
            self->open = NO_FIELD;
        } else if (*text == '<' && strncmp(text, "<WRITING>", strlen("<WRITING>")) == 0) {
            return lt_fail_at(error, self->collector->file, line,
                              "a WRITING starts here, but the `%s` before it is not closed",
                              tags[self->open]);
        } else {
            g_string_append_c(self->values[self->open], g_ascii_iscntrl(*text) ? ' ' : *text);
            text++;
        }
    }
    return self->open == NO_FIELD ||
           g_string_append_c(self->values[self->open], '\n')->len <= LT_RECORD_MAX_BYTES ||
           lt_fail_too_long(error, self->collector->file, self->writing_line);
}

static bool finish(void *state, GError **error)
{
    const erisk *self = state;
    if (!self->seen_person)
        return lt_fail_at(error, self->collector->file, 0,
                          "has no <INDIVIDUAL>; the only XML that is read is eRisk's; save another as CSV or "
                          "JSON, or see --input-format");
    return !(self->in_person || self->in_writing || self->in_comment) ||
           lt_fail_at(error, self->collector->file, self->line, "the file is cut off before </INDIVIDUAL>");
}

const lt_format lt_format_erisk = {recognise, open_erisk, free_erisk, feed, .finish = finish};
