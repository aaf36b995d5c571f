/* Each kind of contact is a pattern. Most texts have none, so a pattern runs only where one of its signs
 * shows. Repeats are bounded or cannot start inside a run, which keeps the time linear. */
#include "datasets/corpus/contacts.h"

#include "base/array.h"
#include "base/regex.h"

#include <pthread.h>
#include <stdint.h>

#define DIGITS "0123456789"
#define USER "(?<![\\w.+-])[\\w.+-]{1,64}+"
#define DOT "(?:\\.| ?[(\\[]dot[)\\]] ?| dot )"
#define ENDING "(?:com|net|org|edu|gov|info|io|co" DOT "uk)\\b"
#define MAIL_HOST "(?:g|hot|proton|y|google)mail|yahoo|outlook|icloud|aol|msn"
#define SERVICE "(?:skype|snapchat|kik|discord|instagram|insta|twitter|telegram|gamertag|psn|user ?name)"
/* To the next space, with balanced brackets and without the punctuation that follows it. */
#define REST "(?:[.,!?:;'*]{0,8}+(?:[^\\s()\\[\\]<>\".,!?:;'*]++|\\([^\\s()]{0,200}+\\))){0,200}+"

/* "12b Old Mill", but not the "3 blocks down the" or "2 hour" that also come before "street" or "drive". */
#define NO_STREET_NAME                                                                                      \
    "(?:the|an?|my|y?our|his|her|their|this|that|of|to|in|on|at|for|from|and|or|but|with|by|up|down|off|i|" \
    "we|you|they|is|was|not|so|[ap]m|(?:min|minute|h|hr|hour|day|week|month|year|yr|mile|km|block|lane|"    \
    "time|way|[gt]b)s?)\\b"
#define STREET_NAME "(?:(?!" NO_STREET_NAME ")(?:[a-z][a-z'-]{0,24}+|\\d{1,3}(?:st|nd|rd|th))\\.? ){1,3}"
/* PCRE skips ahead to a pattern's first digit only if that is written [0-9]. */
#define HOUSE "(?<![\\w$])(?<!\\d[.,:])[0-9]{1,5}+[a-d]?,? "
#define STREET "(?:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|parkway|pkwy|terrace|crescent|plaza)"
/* These are everyday words too, so they need an "at" or a long house number. */
#define STREET_OR_WORD "(?:drive|dr|way|place|pl|court|ct|close|circle|square|highway|hwy|gardens)"
#define FLAT "\\b(?:\\.?,? (?:apt|apartment|suite|ste|unit|flat|#)\\.? ?#?\\d\\w{0,4}+)?"
#define TOWN_AND_ZIP "(?:[.,]{0,2} (?:[a-z]{1,24}+[., ]{1,2}){1,5}\\d{5}(?:-\\d{4})?\\b)?"
#define US_STATE                                                                                          \
    "(?:a[klrz]|c[aot]|d[ce]|fl|ga|hi|i[adln]|k[sy]|la|m[adeinost]|n[cdehjmvy]|o[hkr]|pa|ri|s[cd]|t[nx]|" \
    "ut|v[at]|w[aivy])"

enum { MAX_SIGNS = 16, N_PAIR_BITS = 8192 };

typedef struct {
    const char *mask;
    const char *signs[MAX_SIGNS]; /* none: it goes by `fewest_digits` */
    const char *pattern;          /* on text in lower case; a group, if there is one, is the part to mask */
    const char *exception;        /* matches to pass over, or NULL */
    bool is_link;
    size_t fewest_digits; /* in one number */
} contact_kind;

/* Too few digits; a date; two years; a range such as 1500-2000; a decimal; a round amount. */
#define OTHER_NUMBER                                                                                     \
    "^(?:\\D*(?:\\d\\D*){0,6}|(?:(?:19|20)\\d\\d[-.]\\d\\d?[-.]\\d\\d?|\\d\\d?[-.]\\d\\d?[-.](?:19|20)?" \
    "\\d\\d)(?: \\d\\d?)?|"                                                                              \
    "(?:19|20)\\d\\d\\D+(?:19|20)\\d\\d|\\d{2,4}0 ?- "                                                   \
    "?\\d{1,3}00|\\d{1,2}\\.\\d+|\\d+\\.\\d\\d?|[1-9]\\d{0,2}(?:[ .]?000){2,}0*|9+)$"

/* Of two that start together, the first wins. */
static const contact_kind kinds[] = {
    {"[EMAIL]",
     {"@"},
     USER "(?:@[\\w-]{1,63}+(?:\\.[\\w-]{1,63}+){1,8}| ?@ ?(?:" MAIL_HOST ")\\b(?: ?\\. ?com\\b)?)"},
    {"[EMAIL]",
     {"at)", "at]", " dot ", "dot)", "dot]"},
     USER "(?:(?: ?[(\\[]at[)\\]] ?| ?@ ?)(?:[\\w-]{1,63}+" DOT "){1,4}[a-z]{2,6}\\b| at (?:[\\w-]{1,63}+" DOT
          "){1,4}" ENDING ")"},
    {"[EMAIL]",
     {"mail.", "yahoo.", "outlook.", "icloud.", "aol.", "msn."},
     USER " at (?:" MAIL_HOST ")\\." ENDING},
    {"[LINK]", {"://", "www."}, "\\b(?:[a-z]{2,8}://|www\\.(?=\\w))" REST, .is_link = true},
    {"[LINK]",
     {".com", ".co.", ".net", ".org", ".edu", ".gov", ".info", ".io", ".be/", ".ly/", ".me/", ".gg/", ".gl/",
      ".it/"},
     "(?<![\\w.@-])(?:[\\w-]{1,63}+\\.){1,8}(?:(?:com|net|org|edu|gov|info|io|co\\.uk)\\b|(?:be|ly|me|gg|gl|"
     "it)(?=/\\w))" REST,
     .is_link = true},
    {"[HANDLE]",
     {"@", "u/", "user/"},
     "(?<![\\w/])/?(?:u|user)/(?:\\\\?[\\w-]){3,30}+|(?<![\\w@])@[a-z_](?:\\.?\\w){1,40}+"},
    {"[HANDLE]", {"#"}, "(?<![\\w.])[\\w.]{2,32}+#\\d{4}\\b"},
    {"[HANDLE]",
     {"skype", "snapchat", "kik", "discord", "insta ", "insta:", "instagram", "twitter", "telegram",
      "gamertag", "psn", "username", "user name"},
     "\\b" SERVICE
     "(?: (?:name|id|handle|tag))?(?: ?: ?| (?:is|at|me at) (?=[a-z]{0,30}+[\\d_]|[a-z]{1,30}+\\.\\w))"
     "([a-z_](?:[.-]?\\w){2,40}+)"},
    {"[PHONE]",
     {NULL},
     "(?<![\\d$])(?<!\\d[.,:])\\+?(?:\\(\\+?\\d{1,5}\\)|[0-9])(?:(?:[ .-]| - |[.-] "
     ")?(?:\\(\\d{1,5}\\)|\\d)){3,40}+",
     OTHER_NUMBER,
     .fewest_digits = 7},
    {"[ADDRESS]", .pattern = HOUSE STREET_NAME STREET FLAT TOWN_AND_ZIP, .fewest_digits = 1},
    {"[ADDRESS]",
     .pattern =
         "(?=[0-9])(?:(?<=\\bat |\\baddress is |\\baddress: )|(?!(?:19|20)\\d\\d|\\d+00 )(?=\\d{3}))" HOUSE
             STREET_NAME STREET_OR_WORD FLAT TOWN_AND_ZIP,
     .fewest_digits = 1},
    /* With a flat's number, a street needs no word for "street". */
    {"[ADDRESS]", {" apt", " suite "}, HOUSE STREET_NAME "(?:apt|suite)\\.? ?#?\\d\\w{0,4}+" TOWN_AND_ZIP},
    {"[ADDRESS]", {" box "}, "\\bp\\.? ?o\\.? box #?\\d{1,6}\\b"},
    {"[ADDRESS]", .pattern = ", (" US_STATE "\\.? (?!\\d\\d000)\\d{5}(?:-\\d{4})?)\\b", .fewest_digits = 5},
    /* The half of a British or Canadian postcode that tells the street. */
    {"[ADDRESS]",
     .pattern = "[0-9](?<=\\b[a-z]\\d \\d|\\b[a-z]{2}\\d \\d|\\b[a-z]\\d\\w \\d|\\b[a-z]{2}\\d\\w \\d)"
                "(?:(?!st|nd|rd|th|hr|yr|lb|[gt]b)[abd-hjlnp-uw-z]{2}|[a-z]\\d)\\b",
     .fewest_digits = 1},
};

static GRegex *patterns[G_N_ELEMENTS(kinds)];

/* For bytes, which is quicker than lt_regex. */
static void compile_patterns(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        patterns[i] = g_regex_new(kinds[i].pattern, G_REGEX_RAW, 0, NULL);
        g_assert(patterns[i]);
    }
}

/* The text as the patterns see it: of the same size, in lower case, and all ASCII. */
typedef struct {
    char *text;
    size_t size, most_digits;         /* the latter of any one number */
    uint64_t pairs[N_PAIR_BITS / 64]; /* a Bloom filter of neighbouring bytes, which rules out most signs */
} plain_text;

static size_t pair_bit(guchar first, guchar second)
{
    return ((size_t)first << 6 ^ second) % N_PAIR_BITS;
}

/* A Latin letter becomes plain letters, a currency sign "$", a dash " - ", and anything else spaces. */
static void replace_character(char *at)
{
    gunichar character = g_utf8_get_char(at);
    GUnicodeType type = g_unichar_type(character);
    bool latin = g_unichar_get_script(character) == G_UNICODE_SCRIPT_LATIN;
    memset(at, type == G_UNICODE_CURRENCY_SYMBOL ? '$' : latin ? 'x' : ' ', g_utf8_next_char(at) - at);
    if (type == G_UNICODE_DASH_PUNCTUATION)
        at[1] = '-';
}

static void make_plain(plain_text *plain)
{
    guchar *bytes = (guchar *)plain->text, previous = 0;
    for (size_t i = 0, size = plain->size; i < size; i++) {
        if (bytes[i] >= 0x80)
            replace_character((char *)bytes + i);
        guchar byte = bytes[i] + 32 * ((guchar)(bytes[i] - 'A') < 26);
        size_t bit = pair_bit(previous, byte);
        plain->pairs[bit / 64] |= (uint64_t)1 << bit % 64;
        previous = bytes[i] = byte;
    }
}

static bool holds(const plain_text *plain, const char *sign)
{
    for (const char *at = sign; at[1]; at++) {
        size_t bit = pair_bit(at[0], at[1]);
        if (!(plain->pairs[bit / 64] >> bit % 64 & 1))
            return false;
    }
    return strstr(plain->text, sign) != NULL;
}

static size_t count_longest_number(const char *text)
{
    size_t most = 0;
    while ((text = strpbrk(text, DIGITS))) {
        size_t n_digits = 0;
        for (const char *end = text + strspn(text, DIGITS " .-()"); text < end; text++)
            n_digits += g_ascii_isdigit(*text);
        most = MAX(most, n_digits);
    }
    return most;
}

static bool shows_sign(const contact_kind *kind, const plain_text *plain)
{
    for (const char *const *sign = kind->signs; *sign; sign++)
        if (holds(plain, *sign))
            return true;
    return !kind->signs[0] && plain->most_digits >= kind->fewest_digits;
}

static void add_matches(size_t kind, const char *plain, size_t size, GArray *marks)
{
    const GRegex *pattern = patterns[kind];
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(pattern, plain, (gssize)size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, g_regex_get_capture_count(pattern), &start, &end);
        g_autofree char *found = g_strndup(plain + start, end - start);
        if (!kinds[kind].exception || !lt_matches(kinds[kind].exception, found))
            lt_array_add(
                marks,
                &(lt_mark){.span = {start, end}, .mask = kinds[kind].mask, .is_link = kinds[kind].is_link});
    }
}

static int by_start(const void *first, const void *second)
{
    size_t a = ((const lt_mark *)first)->span.start, b = ((const lt_mark *)second)->span.start;
    return (a > b) - (a < b);
}

static void merge_overlaps(GArray *marks)
{
    g_array_sort(marks, by_start);
    lt_mark *all = (lt_mark *)marks->data;
    size_t count = 0;
    for (size_t i = 0; i < marks->len; i++) {
        if (count > 0 && all[i].span.start < all[count - 1].span.end)
            all[count - 1].span.end = MAX(all[count - 1].span.end, all[i].span.end);
        else
            all[count++] = all[i];
    }
    g_array_set_size(marks, count);
}

void lt_contacts_find(const char *text, size_t size, GArray *marks)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_patterns);
    g_autofree char *copy = g_strndup(text, size);
    plain_text plain = {copy, size};
    make_plain(&plain);
    plain.most_digits = count_longest_number(copy);
    g_array_set_size(marks, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (shows_sign(&kinds[i], &plain))
            add_matches(i, copy, size, marks);
    if (marks->len > 1)
        merge_overlaps(marks);
}

void lt_append_masked(GString *out, const char *text, lt_span part, const lt_mark *marks, size_t n_marks)
{
    size_t at = part.start;
    for (size_t i = 0; i < n_marks; i++) {
        if (marks[i].span.start > at)
            g_string_append_len(out, text + at, (gssize)(marks[i].span.start - at));
        g_string_append(out, marks[i].mask);
        at = marks[i].span.end;
    }
    if (at < part.end)
        g_string_append_len(out, text + at, (gssize)(part.end - at));
}
