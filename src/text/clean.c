#include "text/clean.h"

#include "text/characters.h"

#include <uchar.h>

typedef struct {
    lt_clean *clean;
    size_t capacity;
    uint32_t position; /* the code point of the original being read */
    gunichar last;     /* the last one written */
    bool after_emoji, after_omission;
} builder;

/* Look-alikes of plain text that Unicode gives no decomposition. */
static const struct {
    const char32_t *characters;
    const char *plain;
} replacements[] = {
    {U"\u2018\u2019\u201A\u201B\u02BC\uFF07", "'"},
    {U"\u201C\u201D\u201E\u201F\u00AB\u00BB\u300C\u300D\u300E\u300F", "\""},
    {U"\u2010\u2011", "-"},
    {U"\u2026", "..."},
    {U"\x85\u2028\u2029", "\n"},
    {U"\u2800\u3164\uFFA0\uFFFC", " "},
};
static const char32_t small_capitals[] =
    U"ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
/* Where A is, in each alphabet of circled or squared letters. */
static const gunichar enclosed_alphabets[] = {0x24B6, 0x24D0, 0x1F130, 0x1F150, 0x1F170};
enum { N_LETTERS = 26, MAX_CHARACTER_SIZE = 4 };

static void write_character(builder *self, gunichar character)
{
    lt_clean *clean = self->clean;
    if (clean->size + MAX_CHARACTER_SIZE >= self->capacity) {
        self->capacity += self->capacity / 2;
        clean->text = g_renew(char, clean->text, self->capacity);
        clean->origin = g_renew(uint32_t, clean->origin, self->capacity);
    }
    char *end = clean->text + clean->size;
    *end = (char)character;
    for (int n_bytes = character < 0x80 ? 1 : g_unichar_to_utf8(character, end); n_bytes > 0; n_bytes--)
        clean->origin[clean->size++] = self->position;
    self->last = character;
}

static void put(builder *self, gunichar character)
{
    bool emoji = lt_is_emoji(character);
    bool apart = emoji ? lt_is_word_character(self->last) || g_unichar_ismark(self->last)
                       : self->after_emoji && lt_is_word_character(character);
    if (apart || (self->after_omission && self->last > ' ' && character > ' '))
        write_character(self, ' ');
    write_character(self, character);
    self->after_emoji = emoji;
    self->after_omission = false;
}

static int find_character(const char32_t *characters, gunichar character)
{
    for (int i = 0; characters[i]; i++)
        if (characters[i] == character)
            return i;
    return -1;
}

/* Bold, italic, script, full-width, raised, ligated, enclosed and small-capital letters, and styled digits.
 */
static bool put_styled(builder *self, gunichar character)
{
    int letter = find_character(small_capitals, character);
    for (size_t i = 0; i < G_N_ELEMENTS(enclosed_alphabets); i++)
        if (character - enclosed_alphabets[i] < N_LETTERS)
            letter = (int)(character - enclosed_alphabets[i]);
    if (letter >= 0) {
        put(self, 'a' + letter);
        return true;
    }
    /* Latin-1 has only the ordinal marks of "1º", which are ordinary text. */
    if (character < 0x100 || !(g_unichar_isalpha(character) || g_unichar_isdigit(character)))
        return false;
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    size_t n_parts = g_unichar_fully_decompose(character, TRUE, parts, G_N_ELEMENTS(parts));
    for (size_t i = 0; i < n_parts; i++)
        if (parts[i] >= 0x80)
            return false;
    for (size_t i = 0; i < n_parts; i++)
        put(self, parts[i]);
    return true;
}

static bool put_replacement(builder *self, gunichar character)
{
    for (size_t i = 0; i < G_N_ELEMENTS(replacements); i++) {
        if (find_character(replacements[i].characters, character) < 0)
            continue;
        for (const char *plain = replacements[i].plain; *plain; plain++)
            put(self, *plain);
        return true;
    }
    return false;
}

static bool is_invisible(const builder *self, gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    bool selector =
        (character >= 0xFE00 && character <= 0xFE0F) || (character >= 0xE0100 && character <= 0xE01EF);
    /* Underlining, striking through and key caps are marks on plain characters. */
    bool decoration =
        self->last < 0x80 && ((character >= 0x332 && character <= 0x338) || character == 0x20E3);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_PRIVATE_USE ||
           selector || decoration;
}

/* An accent or a prime between letters, as in "don`t". */
static bool stands_for_apostrophe(const builder *self, gunichar character, char next)
{
    return (character == '`' || character == 0xB4 || character == 0x2032) && g_unichar_isalpha(self->last) &&
           g_ascii_isalpha(next);
}

static void take_ascii(builder *self, char character, char next)
{
    if (g_ascii_isprint(character) || character == '\n' || character == '\t')
        put(self, character);
    else if ((character == '\r' && next != '\n') || character == '\v' || character == '\f')
        put(self, '\n');
}

static void take(builder *self, gunichar character, char next)
{
    if (stands_for_apostrophe(self, character, next))
        put(self, '\'');
    else if (character < 0x80)
        take_ascii(self, (char)character, next);
    else if (self->after_emoji && lt_extends_emoji(character))
        write_character(self, character);
    else if (put_replacement(self, character) || put_styled(self, character))
        return;
    else if (!is_invisible(self, character))
        put(self, g_unichar_isspace(character) ? ' ' : character);
}

static bool is_ordinary(char character)
{
    return (guchar)(character - ' ') <= '~' - ' ' && character != '`';
}

/* In blocks of a fixed size, which the compiler turns into vector code. The last may overlap. */
bool lt_text_is_clean(const char *text, size_t size)
{
    enum { BLOCK = 16 };
    guchar n_others = size < BLOCK;
    for (size_t start = 0; n_others == 0 && start < size; start += BLOCK) {
        const char *block = text + MIN(start, size - BLOCK);
        for (size_t i = 0; i < BLOCK; i++)
            n_others += !is_ordinary(block[i]);
    }
    return n_others == 0;
}

/* Copies ordinary ASCII, which is nearly all of most texts, up to `limit` bytes. Gives how many. */
static size_t take_plain_run(builder *self, const char *text, size_t limit)
{
    if (self->after_emoji || self->after_omission)
        return 0;
    lt_clean *clean = self->clean;
    char *out = clean->text + clean->size;
    uint32_t *origin = clean->origin + clean->size, position = self->position;
    size_t count = 0;
    limit = MIN(limit, self->capacity - clean->size - 1);
    for (; count < limit && is_ordinary(text[count]); count++) {
        out[count] = text[count];
        origin[count] = position + count;
    }
    clean->size += count;
    self->position += count;
    self->last = count > 0 ? (gunichar)text[count - 1] : self->last;
    return count;
}

/* A tag may stand inside a word. */
static void leave_out(builder *self, const lt_aside *aside, size_t at)
{
    if (aside->kind != LT_ASIDE_MARKUP)
        self->after_omission = true;
    else if (aside->stands_for && at == aside->span.start)
        take(self, aside->stands_for, 0);
}

lt_clean *lt_clean_new(const char *text, const lt_aside *omit, size_t n_omit)
{
    builder self = {g_new0(lt_clean, 1), strlen(text) + 4 * (size_t)MAX_CHARACTER_SIZE};
    lt_clean *clean = self.clean;
    clean->text = g_new(char, self.capacity);
    clean->origin = g_new(uint32_t, self.capacity);
    for (size_t at = 0, next, n_passed = 0; text[at]; at = next, self.position++) {
        at += take_plain_run(&self, text + at,
                             n_passed < n_omit ? MAX(omit[n_passed].span.start, at) - at : SIZE_MAX);
        if (!text[at])
            break;
        next = (guchar)text[at] < 0x80 ? at + 1 : (size_t)(g_utf8_next_char(text + at) - text);
        while (n_passed < n_omit && omit[n_passed].span.end <= at)
            n_passed++;
        if (n_passed < n_omit && omit[n_passed].span.start <= at)
            leave_out(&self, &omit[n_passed], at);
        else
            take(&self, lt_character_at(text + at), text[next]);
    }
    clean->text[clean->size] = '\0';
    clean->origin[clean->size] = self.position;
    return clean;
}

lt_clean *lt_clean_without(const char *text, const GArray *omit)
{
    return lt_clean_new(text, omit ? (const lt_aside *)omit->data : NULL, omit ? omit->len : 0);
}

void lt_clean_shorten_punctuation(lt_clean *clean, size_t most)
{
    size_t size = 0, n_marks = 0;
    for (size_t i = 0; i <= clean->size; i++) {
        char character = clean->text[i];
        bool is_mark = g_ascii_ispunct(character);
        n_marks = is_mark || character == ' ' ? n_marks + is_mark : 0;
        if (is_mark && n_marks > most && character != '"')
            continue;
        clean->text[size] = character;
        clean->origin[size++] = clean->origin[i];
    }
    clean->size = size - 1;
}

void lt_clean_free(lt_clean *clean)
{
    if (!clean)
        return;
    g_free(clean->origin);
    g_free(clean->text);
    g_free(clean);
}

lt_span lt_clean_locate(const lt_clean *clean, lt_span span)
{
    g_assert(span.start <= span.end && span.end <= clean->size);
    size_t start = clean->origin[span.start];
    return (lt_span){start, span.end > span.start ? clean->origin[span.end - 1] + 1 : start};
}

void lt_text_lower(char *text)
{
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar lower = g_unichar_tolower(g_utf8_get_char(text));
        if (g_unichar_to_utf8(lower, NULL) == g_utf8_next_char(text) - text)
            g_unichar_to_utf8(lower, text);
    }
}
