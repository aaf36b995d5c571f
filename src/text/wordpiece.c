#include "text/wordpiece.h"

enum { MAX_WORD_CHARACTERS = 100, MAX_WORD_SIZE = 4 * MAX_WORD_CHARACTERS, MARK_SIZE = 2 };

/* The normalised word being gathered. */
typedef struct {
    const lt_wordpiece *wordpiece;
    GArray *tokens;
    size_t size, n_characters;
    lt_span span;
    char buffer[MARK_SIZE + MAX_WORD_SIZE]; /* room for "##", then the word */
    lt_span sources[MAX_WORD_SIZE];         /* of each byte */
} word;

static void emit(word *self, int32_t id, bool continues, lt_span span)
{
    g_array_append_vals(self->tokens, &(lt_token){id, continues, span}, 1);
}

/* False when some part of the word matches no piece. */
static bool emit_pieces(word *self)
{
    const lt_pieces *vocabulary = self->wordpiece->vocabulary;
    char *text = self->buffer + MARK_SIZE;
    for (size_t start = 0, end; start < self->size; start = end) {
        /* The mark of a continuation overwrites bytes that are already spent. */
        size_t mark_size = start > 0 ? MARK_SIZE : 0;
        char *piece = memset(text + start - mark_size, '#', mark_size);
        int32_t id = LT_NO_PIECE;
        end = MIN(self->size, start + vocabulary->longest);
        while (end > start && (id = lt_pieces_find(vocabulary, piece, mark_size + end - start)) < 0)
            end--;
        if (id == LT_NO_PIECE)
            return false;
        emit(self, id, start > 0, (lt_span){self->sources[start].start, self->sources[end - 1].end});
    }
    return true;
}

static void end_word(word *self)
{
    guint n_before = self->tokens->len;
    if (self->n_characters > MAX_WORD_CHARACTERS || !emit_pieces(self)) {
        g_array_set_size(self->tokens, n_before);
        emit(self, self->wordpiece->unknown_id, false, self->span);
    }
    self->size = self->n_characters = 0;
}

static inline void append(word *self, gunichar character, lt_span source)
{
    if (self->n_characters++ == 0)
        self->span.start = source.start;
    self->span.end = source.end;
    if (self->n_characters > MAX_WORD_CHARACTERS)
        return;
    char *end = self->buffer + MARK_SIZE + self->size;
    *end = (char)character;
    for (int n_bytes = character < 0x80 ? 1 : g_unichar_to_utf8(character, end); n_bytes > 0; n_bytes--)
        self->sources[self->size++] = source;
}

static void append_alone(word *self, gunichar character, lt_span source)
{
    end_word(self);
    append(self, character, source);
    end_word(self);
}

static inline void take_ascii(word *self, char character, lt_span source)
{
    if (g_ascii_isalnum(character))
        append(self, character | (self->wordpiece->lower_case ? 0x20 : 0), source);
    else if (g_ascii_ispunct(character))
        append_alone(self, character, source);
    else if (character == ' ' || character == '\n' || character == '\t' || character == '\r')
        end_word(self);
}

/* The reference's ranges, which start extension E at U+2B920 and not at U+2B820. */
static bool is_ideograph(gunichar character)
{
    static const gunichar ranges[][2] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
                                         {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF},
                                         {0x2F800, 0x2FA1F}};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (character >= ranges[i][0] && character <= ranges[i][1])
            return true;
    return false;
}

static bool is_punctuation(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type >= G_UNICODE_CONNECT_PUNCTUATION && type <= G_UNICODE_OPEN_PUNCTUATION;
}

/* Unicode's full mapping, where GLib's covers only letters and gives only one character. */
static void append_lowered(word *self, gunichar character, lt_span source)
{
    bool roman_numeral = character >= 0x2160 && character <= 0x216F;
    bool circled = character >= 0x24B6 && character <= 0x24CF;
    append(self,
           roman_numeral ? character + 16
           : circled     ? character + 26
                         : g_unichar_tolower(character),
           source);
    if (character == 0x130)
        append(self, 0x307, source);
}

static void take_part(word *self, gunichar part, lt_span source)
{
    if (part < 0x80)
        take_ascii(self, (char)part, source);
    else if (self->wordpiece->strip_accents && g_unichar_type(part) == G_UNICODE_NON_SPACING_MARK)
        return;
    else if (is_punctuation(part) || (self->wordpiece->split_ideographs && is_ideograph(part)))
        append_alone(self, part, source);
    else if (self->wordpiece->lower_case)
        append_lowered(self, part, source);
    else
        append(self, part, source);
}

static void take_unicode(word *self, gunichar character, lt_span source)
{
    GUnicodeType type = g_unichar_type(character);
    if (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_PRIVATE_USE ||
        character == 0xFFFD)
        return;
    if (g_unichar_isspace(character)) {
        end_word(self);
        return;
    }
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH] = {character};
    size_t n_parts = self->wordpiece->strip_accents
                         ? g_unichar_fully_decompose(character, FALSE, parts, G_N_ELEMENTS(parts))
                         : 1;
    for (size_t i = 0; i < n_parts; i++)
        take_part(self, parts[i], source);
}

void lt_wordpiece_encode(const lt_wordpiece *wordpiece, const char *text, lt_span span, GArray *tokens)
{
    /* No initialiser: zeroing the buffers would cost as much as a short sentence. */
    word self;
    self.wordpiece = wordpiece;
    self.tokens = tokens;
    self.size = self.n_characters = 0;
    for (size_t at = span.start, next; at < span.end; at = next) {
        if ((guchar)text[at] < 0x80) {
            next = at + 1;
            take_ascii(&self, text[at], (lt_span){at, next});
        } else {
            next = g_utf8_next_char(text + at) - text;
            take_unicode(&self, g_utf8_get_char(text + at), (lt_span){at, next});
        }
    }
    end_word(&self);
}
