/* Every decision is about the gap between two words. Punctuation, line ends and emoji end sentences; a
 * sentence that is still too long is then cut at the gaps that cost least. Joining two sentences only dilutes
 * them, while a wrong cut can turn "I don't want to die" into its opposite, so doubt means no cut. */
#include "text/sentences.h"

#include "text/characters.h"
#include "text/roles.h"

#include <math.h>

enum { SHORTEST_WRAPPED_LINE = 60, LONGEST_WRAPPED_LINE = 80, NEGATION_REACH = 3 };
enum { SHORTEST_CLAUSE = 4, USUAL_CLAUSE = 12, LONGEST_CLAUSE = 64 };
/* Words that a sentence hardly ends with, unless punctuation says so. */
enum {
    UNFINISHED = LT_ROLE_SUBJECT | LT_ROLE_DETERMINER | LT_ROLE_AUXILIARY | LT_ROLE_NEGATION | LT_ROLE_LINK |
                 LT_ROLE_SUBORDINATOR | LT_ROLE_LEADS_ON | LT_ROLE_TAKES_CLAUSE
};

typedef struct {
    const char *text;
    size_t size, n_words, max_words;
    const lt_span *words;
    size_t first_word; /* of the sentence being read */
    size_t line_start, address_end;
    size_t start; /* where the next sentence to be added begins */
    GArray *sentences;
} splitter;

/* What stands between a word and the one before it. */
typedef struct {
    size_t n_newlines, n_stops, n_spaces;
    bool exclaims; /* ? or !, or another script's full stop */
    bool pauses;   /* a comma, colon, semicolon or dash */
    bool closes;   /* a quote or bracket right after the closing punctuation */
    bool smiles;
} gap;

static unsigned roles_of(const splitter *self, size_t word)
{
    if (word >= self->n_words)
        return 0;
    return lt_word_roles(self->text + self->words[word].start,
                         self->words[word].end - self->words[word].start);
}

static gunichar initial_of(const splitter *self, size_t word)
{
    return lt_character_at(self->text + self->words[word].start);
}

static size_t size_of(const splitter *self, size_t word)
{
    return self->words[word].end - self->words[word].start;
}

static bool is_closer(char character)
{
    return character && strchr("\"')]*_", character);
}

/* Of Chinese, Japanese, Arabic and Hindi, and the long dash. Each list ends with 0. */
static const gunichar other_stops[] = {0x3002, 0xFF01, 0xFF1F, 0xFF61, 0x061F, 0x06D4, 0x0964, 0x0965, 0};
static const gunichar other_pauses[] = {0x3001, 0xFF0C, 0xFF1A, 0xFF1B, 0x060C, 0x061B, 0x2014, 0};

static bool is_among(gunichar character, const gunichar *list)
{
    while (character >= 0x80 && *list && *list != character)
        list++;
    return *list && *list == character;
}

static gap read_gap(const splitter *self, size_t word)
{
    gap found = {0};
    const char *end = self->text + self->words[word].start;
    for (const char *at = self->text + self->words[word - 1].end; at < end; at = g_utf8_next_char(at)) {
        gunichar character = lt_character_at(at);
        found.n_newlines += character == '\n';
        found.n_spaces += g_ascii_isspace(*at);
        found.n_stops += character == '.';
        found.exclaims |= character == '?' || character == '!' || is_among(character, other_stops);
        found.pauses |= character == ',' || character == ';' || character == ':' ||
                        is_among(character, other_pauses) ||
                        ((character == '-' || character == 0x2013) && found.n_spaces > 0);
        found.closes |= is_closer(*at) && strchr(".?!", at[-1]);
        found.smiles |= (*at == ')' || *at == '(') && (at[-1] == ':' || at[-1] == ';');
    }
    return found;
}

static bool opens_clause(const splitter *self, size_t word)
{
    unsigned roles = roles_of(self, word);
    return roles & LT_ROLE_SUBJECT ||
           (roles & LT_ROLE_MAYBE_SUBJECT &&
            (roles_of(self, word + 1) & LT_ROLE_AUXILIARY ||
             memchr(self->text + self->words[word].start, '\'', size_of(self, word))));
}

static bool is_capitalised(const splitter *self, size_t word)
{
    return g_unichar_isupper(initial_of(self, word));
}

/* After an ellipsis or an emoji, which as often stand inside a sentence. */
static bool starts_afresh(const splitter *self, size_t word)
{
    return (is_capitalised(self, word) || opens_clause(self, word)) &&
           !(roles_of(self, word - 1) & UNFINISHED);
}

/* Whether a program broke the line, or a writer in the middle of a phrase. */
static bool line_runs_on(const splitter *self, size_t word, gap between)
{
    size_t gap_start = self->words[word - 1].end, line_size = gap_start - self->line_start;
    bool bare = self->words[word].start - gap_start == between.n_spaces + (self->text[gap_start] == ',');
    if (between.n_newlines > 1 || !bare || !g_unichar_islower(initial_of(self, word)) ||
        opens_clause(self, word))
        return false;
    return roles_of(self, word - 1) & UNFINISHED ||
           (line_size >= SHORTEST_WRAPPED_LINE && line_size <= LONGEST_WRAPPED_LINE);
}

/* The last letter of "e.g", "p.m" or "U.S". */
static bool ends_dotted_letters(const splitter *self, size_t word)
{
    return word > 0 && size_of(self, word) == 1 && size_of(self, word - 1) <= 2 &&
           g_unichar_isalpha(initial_of(self, word)) &&
           self->words[word - 1].end + 1 == self->words[word].start &&
           self->text[self->words[word - 1].end] == '.';
}

/* A word that is a sentence by itself, as each is in "I. Don't. Want. To." */
static bool stands_alone(const splitter *self, size_t word)
{
    return (word == 0 || read_gap(self, word).n_stops == 1) &&
           (word + 1 == self->n_words || read_gap(self, word + 1).n_stops == 1);
}

static bool stop_ends_sentence(const splitter *self, size_t word)
{
    size_t last = word - 1;
    unsigned roles = roles_of(self, last);
    gunichar initial = initial_of(self, last);
    if (ends_dotted_letters(self, last)) {
        const char *letters = self->text + self->words[last].start - 2;
        if (g_ascii_strncasecmp(letters, "e.g", 3) == 0 || g_ascii_strncasecmp(letters, "i.e", 3) == 0)
            return false;
        roles = LT_ROLE_ABBREVIATION;
    } else if (size_of(self, last) == 1 && g_unichar_isupper(initial) && initial != 'I') {
        roles = LT_ROLE_TITLE;
    }
    if (stands_alone(self, last) && stands_alone(self, word))
        return false;
    if (roles & LT_ROLE_TITLE)
        return opens_clause(self, word);
    if (roles & LT_ROLE_ABBREVIATION)
        return opens_clause(self, word) || (is_capitalised(self, word) && roles_of(self, word));
    bool list_number = last == self->first_word && size_of(self, last) <= 2;
    bool spaced_decimal =
        self->text[self->words[last].end] == ' ' && g_unichar_isdigit(initial_of(self, word));
    return !g_unichar_isdigit(initial) || !(list_number || spaced_decimal);
}

/* "tired.I can't" and "why?because" lack a space; "3.5", "notes.txt" and "U.S" lack nothing. */
static bool ends_without_space(const splitter *self, size_t word, gap between)
{
    if (between.exclaims)
        return true;
    bool dotted = size_of(self, word) == 1 && self->words[word].end < self->size &&
                  self->text[self->words[word].end] == '.';
    bool title_case = is_capitalised(self, word) && size_of(self, word) > 1 &&
                      g_ascii_islower(self->text[self->words[word].start + 1]);
    return size_of(self, word - 1) > 1 && !dotted && (title_case || roles_of(self, word) & LT_ROLE_SUBJECT) &&
           stop_ends_sentence(self, word);
}

static bool starts_sentence(const splitter *self, size_t word, gap between)
{
    if (between.n_newlines > 0)
        return !line_runs_on(self, word, between);
    if (self->words[word].start < self->address_end || lt_is_emoji(initial_of(self, word)))
        return false;
    /* As in: "Why?" he asked. A lone "i" says nothing about capitals. */
    if (between.closes && between.exclaims && g_unichar_islower(initial_of(self, word)) &&
        size_of(self, word) > 1)
        return false;
    if (between.n_stops > 1 && !between.exclaims)
        return starts_afresh(self, word);
    if (between.n_stops == 0 && !between.exclaims)
        return between.smiles && starts_afresh(self, word);
    if (between.n_spaces == 0)
        return ends_without_space(self, word, between);
    /* Neither "etc., and" nor "about .5" ends a sentence. */
    const char *end = self->text + self->words[word].start;
    if ((between.pauses && !between.smiles && !is_capitalised(self, word)) ||
        (end[-1] == '.' && g_ascii_isdigit(*end)))
        return false;
    return between.exclaims || stop_ends_sentence(self, word);
}

/* Emoji belong to the words before them, so the decision waits for the first word after. */
static bool starts_after_emoji(const splitter *self, size_t word)
{
    if (!lt_is_emoji(initial_of(self, word - 1)) || lt_is_emoji(initial_of(self, word)))
        return false;
    size_t first_emoji = word - 1;
    while (first_emoji > self->first_word && lt_is_emoji(initial_of(self, first_emoji - 1)))
        first_emoji--;
    if (first_emoji == self->first_word)
        return false;
    gap before = read_gap(self, first_emoji);
    return before.exclaims || before.n_stops == 1 ||
           (starts_afresh(self, word) && !(roles_of(self, first_emoji - 1) & UNFINISHED));
}

/* Notes how far a web or mail address reaches, since its punctuation ends nothing. */
static void note_address(splitter *self, size_t word)
{
    size_t end = self->words[word].end;
    const char *rest = self->text + end;
    if (end < self->address_end || self->size - end < 3)
        return;
    bool web = rest[0] == '.' && size_of(self, word) == 3 && g_ascii_strncasecmp(rest - 3, "www", 3) == 0;
    bool path = rest[0] == '/' && word > 0 && self->text[self->words[word].start - 1] == '.';
    if (!web && !path && rest[0] != '@' && memcmp(rest, "://", 3) != 0)
        return;
    while (end < self->size && !g_ascii_isspace(self->text[end]))
        end++;
    self->address_end = end;
}

/* Where a gap divides: at its last line end, else its last space, so that opening quotes go with their words.
 */
static size_t divide_before(const splitter *self, size_t word)
{
    if (word == self->n_words)
        return self->size;
    size_t start = self->words[word - 1].end, size = self->words[word].start - start;
    const char *space = memrchr(self->text + start, '\n', size);
    if (!space)
        space = memrchr(self->text + start, ' ', size);
    if (!space)
        return start + size;
    /* In "tired .I" the stop is still the first sentence's. */
    while (space[1] == '.' || space[1] == '?' || space[1] == '!')
        space++;
    return space + 1 - self->text;
}

static void add_up_to(splitter *self, size_t word)
{
    lt_span span = {self->start, divide_before(self, word)};
    self->start = span.end;
    while (span.start < span.end && g_ascii_isspace(self->text[span.start]))
        span.start++;
    while (span.end > span.start && g_ascii_isspace(self->text[span.end - 1]))
        span.end--;
    if (span.start < span.end)
        g_array_append_val(self->sentences, span);
}

/* How unlike the start of a clause a word is. */
static double opening_cost(const splitter *self, size_t word)
{
    unsigned roles = roles_of(self, word);
    if (opens_clause(self, word))
        return 0.3;
    if (roles & LT_ROLE_LINK)
        return opens_clause(self, word + 1) || roles_of(self, word + 1) & LT_ROLE_LINK ? 0.3 : 6;
    if (roles & LT_ROLE_DETERMINER)
        return roles_of(self, word + 2) & LT_ROLE_AUXILIARY ? 2 : 12;
    if (roles & LT_ROLE_SUBORDINATOR)
        return 8;
    /* A verb's subject stands before its auxiliary or negation. */
    return roles & (LT_ROLE_AUXILIARY | LT_ROLE_NEGATION) ? 60 : 25;
}

static double cut_cost(const splitter *self, size_t word)
{
    gap between = read_gap(self, word);
    double cost = opening_cost(self, word);
    if (between.n_spaces == 0 && !between.pauses)
        return cost + 200;
    if (between.pauses || between.n_stops > 1 || between.n_newlines > 0)
        cost /= 4;
    if (roles_of(self, word - 1) & UNFINISHED)
        cost += 100;
    for (size_t back = 1; back <= MIN(NEGATION_REACH, word); back++)
        if (roles_of(self, word - back) & LT_ROLE_NEGATION)
            cost += opens_clause(self, word) ? 2 : 100;
    /* "told me | I ..." */
    if (word > 1 && roles_of(self, word - 2) & LT_ROLE_TAKES_CLAUSE && size_of(self, word - 1) <= 3)
        cost += 10;
    return cost;
}

/* Long pieces dilute what they say, and very short ones lose their context. */
static double length_cost(size_t n_words)
{
    double relative = (double)n_words / USUAL_CLAUSE;
    return relative * relative + (n_words < SHORTEST_CLAUSE ? 5 : 0);
}

/* The cheapest way to cut, by dynamic programming from the last word back. */
static void add_clauses(splitter *self, size_t first, size_t count)
{
    g_autofree double *costs = g_new0(double, count + 1);
    g_autofree size_t *ends = g_new(size_t, count);
    size_t longest = MIN(self->max_words, LONGEST_CLAUSE);
    for (size_t start = count; start-- > 0;) {
        double best = INFINITY;
        for (size_t end = start + 1; end <= MIN(count, start + longest); end++) {
            double cost = length_cost(end - start) + costs[end];
            if (cost < best) {
                best = cost;
                ends[start] = end;
            }
        }
        costs[start] = best + (start > 0 ? cut_cost(self, first + start) : 0);
    }
    for (size_t start = 0; start < count; start = ends[start])
        add_up_to(self, first + ends[start]);
}

static void end_sentence(splitter *self, size_t next_word)
{
    size_t count = next_word - self->first_word;
    if (self->max_words > 0 && count > self->max_words)
        add_clauses(self, self->first_word, count);
    else
        add_up_to(self, next_word);
    self->first_word = next_word;
}

GArray *lt_sentences_split(const char *text, size_t size, size_t max_words)
{
    g_autoptr(GArray) words = lt_words_split(text, size);
    splitter self = {text,
                     size,
                     words->len,
                     max_words,
                     (const lt_span *)words->data,
                     .sentences = g_array_new(FALSE, FALSE, sizeof(lt_span))};
    for (size_t word = 1; word < self.n_words; word++) {
        note_address(&self, word - 1);
        gap between = read_gap(&self, word);
        if (starts_sentence(&self, word, between) || starts_after_emoji(&self, word))
            end_sentence(&self, word);
        if (between.n_newlines > 0)
            self.line_start = self.words[word].start;
    }
    end_sentence(&self, self.n_words);
    return self.sentences;
}

bool lt_has_question_mark(const char *text)
{
    return strchr(text, '?') || strstr(text, "？") || strstr(text, "؟");
}
