/* Praat's TextGrid. Its long and short forms hold the same numbers and quoted texts in the same order, and
 * everything else is comment. A tier is a speaker. */
#include "input/transcript.h"

#include <math.h>

typedef struct {
    const char *at, *file;
    size_t line;
} scanner;

static bool starts_value(const char *text)
{
    return *text == '"' || g_ascii_isdigit(*text) ||
           (*text && strchr("-+.", *text) && g_ascii_isdigit(text[1]));
}

static void seek_value(scanner *s)
{
    while (*s->at && !starts_value(s->at)) {
        s->line += *s->at == '\n';
        s->at += *s->at == '!'   ? strcspn(s->at, "\n")
                 : *s->at == '[' ? strcspn(s->at, "]\n")
                                 : MAX(1, strcspn(s->at, " \t\n=[\"!"));
    }
}

static bool fail_damaged(const scanner *s, GError **error)
{
    return lt_fail_at(error, s->file, s->line,
                      "the TextGrid is cut off or damaged; save it again from Praat");
}

static bool read_number(scanner *s, double *number, GError **error)
{
    seek_value(s);
    char *end;
    *number = g_ascii_strtod(s->at, &end);
    bool found = end != s->at && isfinite(*number) && *end != ',';
    s->at = end;
    return found || fail_damaged(s, error);
}

static char *read_text(scanner *s, GError **error)
{
    seek_value(s);
    g_autoptr(GString) text = g_string_new(NULL);
    for (bool opened = *s->at == '"'; opened && *++s->at;) {
        if (*s->at == '"' && *++s->at != '"')
            return g_string_free(g_steal_pointer(&text), FALSE);
        s->line += *s->at == '\n';
        g_string_append_c(text, *s->at == '\n' ? ' ' : *s->at);
    }
    fail_damaged(s, error);
    return NULL;
}

/* Aligners name their tiers "words" and "phones", or "Ana - words". Gives the speaker, who may be "", or NULL
 * for a tier that holds no words. */
static char *speaker_of_tier(const char *name)
{
    const char *dash = g_strrstr(name, " - "), *level = dash ? dash + 3 : name;
    if (g_regex_match_simple("^(phones?|phonemes?|syllables?|tones?|comments?|notes?|noises?|MAU|KAN.*)$",
                             level, G_REGEX_CASELESS, 0))
        return NULL;
    if (g_regex_match_simple(
            "^(words?|utterances?|sentences?|text|transcript(ion)?|speaker|ORT.*-MAU|ort|ortho)$", level,
            G_REGEX_CASELESS, 0))
        return g_strndup(name, dash ? dash - name : 0);
    return g_strdup(name);
}

/* A second tier of one speaker holds the same words again, so it is passed over. */
static bool read_tier(scanner *s, GArray *cues, GHashTable *speakers, GError **error)
{
    g_autofree char *kind = read_text(s, error), *name = kind ? read_text(s, error) : NULL;
    double from, to, count;
    if (!name || !read_number(s, &from, error) || !read_number(s, &to, error) ||
        !read_number(s, &count, error))
        return false;
    bool has_intervals = g_str_equal(kind, "IntervalTier");
    g_autofree char *speaker = has_intervals ? speaker_of_tier(name) : NULL;
    bool wanted = speaker && !g_hash_table_contains(speakers, speaker);
    size_t n_before = cues->len;
    for (size_t i = 0; (double)i < count; i++) {
        if (!read_number(s, &from, error) || (has_intervals && !read_number(s, &to, error)))
            return false;
        g_autofree char *text = read_text(s, error);
        if (!text || (wanted && !lt_speech_cues_add(cues, (lt_speech_cue){from, to, speaker, text}, s->file,
                                                    s->line, error)))
            return false;
    }
    if (cues->len > n_before)
        g_hash_table_add(speakers, g_steal_pointer(&speaker));
    return true;
}

bool lt_textgrid_parse(GArray *cues, const char *text, const char *file, GError **error)
{
    scanner s = {text, file, 1};
    g_autofree char *type = read_text(&s, error), *class = type ? read_text(&s, error) : NULL;
    if (class && !g_str_equal(class, "TextGrid"))
        return lt_fail_at(error, file, 0, "is a Praat file but not a TextGrid");
    double from, to, n_tiers;
    if (!class || !read_number(&s, &from, error) || !read_number(&s, &to, error) ||
        !read_number(&s, &n_tiers, error))
        return false;
    g_autoptr(GHashTable) speakers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; (double)i < n_tiers; i++)
        if (!read_tier(&s, cues, speakers, error))
            return false;
    return true;
}
