/* eRisk's file for one person. It only looks like XML: its texts hold bare "&", "<3" and control bytes, which
 * an XML parser refuses or drops. So nothing counts as a tag inside a value but the one that closes it. */
#include "input/format.h"
#include "input/reddit.h"

typedef enum { ID, TITLE, DATE, INFO, TEXT, N_FIELDS, NO_FIELD = N_FIELDS } field;

static const char *const tags[N_FIELDS] = {"id", "title", "date", "info", "text"};

typedef struct {
    lt_intake *intake;
    GString *values[N_FIELDS];
    field open;
    bool in_person, seen_person;
    size_t writing_line, line;
} erisk;

static bool recognise(G_GNUC_UNUSED const lt_intake *intake, const char *head)
{
    return head[strspn(head, " \t\n")] == '<' && strstr(head, "<INDIVIDUAL>");
}

static void *open_erisk(lt_intake *intake, G_GNUC_UNUSED const char *head)
{
    erisk *self = g_new(erisk, 1);
    *self = (erisk){intake, .open = NO_FIELD};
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

/* Steps over `opening`, the name and ">", if they are there. */
static bool take_tag(const char **text, const char *opening, const char *name)
{
    size_t start = strlen(opening), end = start + strlen(name);
    if (strncmp(*text, opening, start) != 0 || g_ascii_strncasecmp(*text + start, name, end - start) != 0 ||
        (*text)[end] != '>')
        return false;
    *text += end + 1;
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
    g_autoptr(lt_json) fields = json_object_new_object();
    for (field i = 0; i < N_FIELDS; i++) {
        g_autofree char *value = field_value(self, i);
        lt_json_set_string(fields, i == ID ? "person" : tags[i], value);
    }
    lt_record *record = lt_record_new(NULL, self->writing_line);
    const char *person = lt_json_get_string(fields, "person", "");
    record->person = *person ? g_strdup(person) : NULL;
    lt_reddit_set_text(record, lt_json_get_string(fields, "title", ""),
                       lt_json_get_string(fields, "text", ""));
    record->fields = self->intake->options.keep_fields ? json_object_get(fields) : NULL;
    return lt_intake_put(self->intake, record, lt_json_get_string(fields, "date", NULL), error);
}

/* Steps over a tag, or over one byte of something else. */
static bool read_markup(erisk *self, const char **text, GError **error)
{
    if (take_tag(text, "</", "writing"))
        return put_writing(self, error);
    for (field i = 0; i < N_FIELDS; i++) {
        if (take_tag(text, "<", tags[i])) {
            self->open = i;
            g_string_truncate(self->values[i], 0);
            return true;
        }
    }
    if (take_tag(text, "<", "writing")) {
        self->writing_line = self->line;
        for (field i = TITLE; i < N_FIELDS; i++)
            g_string_truncate(self->values[i], 0);
    } else if (take_tag(text, "<", "individual")) {
        self->in_person = self->seen_person = true;
    } else if (take_tag(text, "</", "individual")) {
        self->in_person = false;
    } else {
        ++*text;
    }
    return true;
}

static bool feed(void *state, const char *text, G_GNUC_UNUSED size_t size, size_t line, GError **error)
{
    erisk *self = state;
    self->line = line;
    while (*text) {
        if (self->open == NO_FIELD) {
            if (*(text = strchrnul(text, '<')) && !read_markup(self, &text, error))
                return false;
        } else if (*text == '<' && take_tag(&text, "</", tags[self->open])) {
            self->open = NO_FIELD;
        } else {
            g_string_append_c(self->values[self->open], g_ascii_iscntrl(*text) ? ' ' : *text);
            text++;
        }
    }
    return self->open == NO_FIELD ||
           g_string_append_c(self->values[self->open], '\n')->len <= LT_RECORD_MAX_BYTES ||
           lt_fail_too_long(error, self->intake->file, self->writing_line);
}

static bool finish(void *state, GError **error)
{
    const erisk *self = state;
    if (!self->seen_person)
        return lt_fail_at(error, self->intake->file, 0,
                          "has no <INDIVIDUAL>; the only XML that is read is eRisk's");
    return !self->in_person ||
           lt_fail_at(error, self->intake->file, self->line, "the file is cut off before </INDIVIDUAL>");
}

const lt_format lt_format_erisk = {recognise, open_erisk, free_erisk, feed, .finish = finish};
