/* WebVTT and SRT. They differ in little that matters here, and real files mix their habits, so one parser
 * reads both: a line of times starts a cue, and what follows is its text. */
#include "input/entities.h"
#include "input/intake.h"
#include "input/transcript.h"

#include <math.h>

enum { MAX_TAG_BYTES = 200, MAX_NAME_WORDS = 6, OPENING_CUES = 5 };

typedef struct {
    GArray *cues;
    const char *file;
    bool rolls; /* YouTube's captions show each line again above the next */
    /* The cue in hand. */
    lt_speech_cue cue;
    size_t line;
    GString *text;
    char *last_line;
    bool in_first_line, has_voices;
} parser;

static bool flush(parser *p, GError **error)
{
    lt_entities_decode(p->text->str);
    p->cue.text = p->text->str;
    bool added = lt_speech_cues_add(p->cues, p->cue, p->file, p->line, error);
    g_string_truncate(p->text, 0);
    return added;
}

static bool start_cue(parser *p, const char *timing, size_t line, GError **error)
{
    if (!flush(p, error))
        return false;
    g_auto(GStrv) ends = g_strsplit(timing, "-->", 2);
    g_strchug(ends[1]);
    ends[1][strcspn(ends[1], " \t")] = '\0';
    g_clear_pointer(&p->cue.speaker, g_free);
    p->cue = (lt_speech_cue){lt_clock_read(g_strstrip(ends[0])), lt_clock_read(ends[1])};
    p->line = line;
    p->in_first_line = true;
    return !isnan(p->cue.start_s + p->cue.end_s) ||
           lt_fail_at(error, p->file, line,
                      "these times cannot be read; write them as 00:01:02.500 --> 00:01:04.000");
}

/* Just past the markup that starts here, such as <i>, <00:01.500> or {\an8}; NULL when it is text. */
static const char *skip_tag(const char *text)
{
    bool opens = (text[0] == '<' && (g_ascii_isalnum(text[1]) || text[1] == '/')) ||
                 (text[0] == '{' && text[1] == '\\');
    for (size_t i = 1; opens && i < MAX_TAG_BYTES && text[i] && text[i] != '<'; i++)
        if (text[i] == (text[0] == '<' ? '>' : '}'))
            return text + i + 1;
    return NULL;
}

/* <v Name> or <v.class Name>. */
static bool change_voice(parser *p, const char *tag, const char *end, GError **error)
{
    const char *name = memchr(tag, ' ', end - tag);
    if (tag[1] != 'v' || !strchr(" .", tag[2]) || !name)
        return true;
    bool added = flush(p, error);
    g_free(p->cue.speaker);
    p->cue.speaker = g_strndup(name + 1, end - name - 2);
    lt_entities_decode(p->cue.speaker);
    p->has_voices = true;
    return added;
}

static void drop_repeated_line(parser *p, size_t start)
{
    g_autofree char *line = lt_text_trim(p->text->str + start);
    if (!*line)
        return;
    if (p->in_first_line && g_strcmp0(line, p->last_line) == 0)
        g_string_truncate(p->text, start);
    p->in_first_line = false;
    g_free(p->last_line);
    p->last_line = g_steal_pointer(&line);
}

static bool add_line(parser *p, const char *line, GError **error)
{
    if (p->text->len > 0)
        g_string_append_c(p->text, ' ');
    size_t start = p->text->len;
    while (*line) {
        const char *end = skip_tag(line);
        if (!end)
            g_string_append_c(p->text, *line);
        else if (!change_voice(p, line, end, error))
            return false;
        line = end ? end : line + 1;
    }
    if (p->rolls && !p->has_voices)
        drop_repeated_line(p, start);
    return true;
}

static bool is_timing(const char *line)
{
    return line && g_ascii_isdigit(*line) && strchr(line, ':') && strstr(line, "-->");
}

static bool starts_comment(const char *line)
{
    size_t length = strcspn(line, " \t");
    g_autofree char *word = g_strndup(line, length);
    return g_strv_contains((const char *[]){"NOTE", "STYLE", "REGION", NULL}, word);
}

static bool read_lines(parser *p, char **lines, const lt_observer *observer, GError **error)
{
    bool in_comment = false;
    size_t first_stray = 0;
    for (size_t i = 0; lines[i]; i++) {
        const char *line = lines[i];
        bool opens_block = i == 0 || !*lines[i - 1], is_number = !line[strspn(line, "0123456789")];
        if (is_timing(line)) {
            in_comment = false;
            if (!start_cue(p, line, i + 1, error))
                return false;
            continue;
        }
        in_comment = opens_block ? starts_comment(line) : in_comment;
        bool is_label = is_timing(lines[i + 1]) && (opens_block || (is_number && p->text->len > 0));
        if (!*line || p->line == 0 || in_comment || is_label)
            continue;
        if (opens_block && is_number && p->text->len > 0)
            return lt_fail_at(error, p->file, i + 1, "this cue has a number but no times; add them");
        if (opens_block && p->text->len > 0 && !first_stray)
            first_stray = i + 1;
        if (!add_line(p, line, error))
            return false;
    }
    if (first_stray)
        lt_observer_warn(observer, "%s, line %zu: text without times is read as part of the cue before it",
                         p->file, first_stray);
    return flush(p, error);
}

/* What stands before the colon of `Name: text` or `[NAME]: text`, if it could be a name. */
static char *find_label(const char *text)
{
    const char *colon = strchr(text, ':');
    if (!colon || colon == text || (colon[1] && colon[1] != ' '))
        return NULL;
    g_autofree char *label = g_strndup(text, colon - text);
    g_auto(GStrv) words = g_strsplit(label, " ", MAX_NAME_WORDS + 1);
    if (g_strv_length(words) > MAX_NAME_WORDS || strpbrk(label, "?!\""))
        return NULL;
    return lt_text_trim(g_strdelimit(label, "[]", ' '));
}

/* In Capitals Throughout, or with `all_letters` IN THIS WAY. */
static bool is_capitalised(const char *label, bool all_letters)
{
    for (const char *p = label; *p; p = g_utf8_next_char(p))
        if ((all_letters || p == label || p[-1] == ' ') && g_unichar_islower(g_utf8_get_char(p)))
            return false;
    return true;
}

/* "The thing is: I can't sleep" names nobody, so the whole file decides. Zoom names nearly every cue, in any
 * spelling. Others name a speaker, with capitals, from the opening on, and only when the speaker changes. */
static void take_labels(GArray *cues)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    size_t n_labels = 0, n_repeats = 0;
    for (guint i = 0; i < cues->len; i++) {
        char *label = find_label(g_array_index(cues, lt_speech_cue, i).text);
        n_labels += label != NULL;
        n_repeats += label && i > 0 && g_strcmp0(label, labels->pdata[i - 1]) == 0;
        g_ptr_array_add(labels, label);
    }
    bool on_most = n_labels > 1 && 3 * n_labels > 2 * cues->len;
    bool from_first = n_labels > 0 && labels->pdata[0] && is_capitalised(labels->pdata[0], false);
    const char *speaker = NULL;
    for (guint i = 0; i < cues->len; i++) {
        lt_speech_cue *cue = &g_array_index(cues, lt_speech_cue, i);
        const char *label = labels->pdata[i];
        if (label && (on_most || ((speaker || i < OPENING_CUES) && is_capitalised(label, !from_first)))) {
            char *text = lt_text_trim(strchr(cue->text, ':') + 1);
            g_free(cue->text);
            cue->text = text;
            speaker = label;
        } else if (on_most && n_repeats > 0) {
            speaker = NULL;
        }
        cue->speaker = g_strdup(speaker);
    }
}

bool lt_subtitles_parse(GArray *cues, const char *text, const char *file, const lt_observer *observer,
                        GError **error)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    g_autoptr(GString) cue_text = g_string_new(NULL);
    parser p = {cues, file, strstr(text, "><c>") != NULL, .text = cue_text};
    bool whole = read_lines(&p, lines, observer, error);
    g_free(p.cue.speaker);
    g_free(p.last_line);
    if (whole && !p.has_voices)
        take_labels(cues);
    return whole;
}
