/* Classes of characters that clean-up, words and sentences agree on. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { LT_ZERO_WIDTH_JOINER = 0x200D };

/* An emoji, or another pictorial symbol such as a heart, an arrow or a note. */
static inline bool lt_is_emoji(gunichar character)
{
    return (character >= 0x2190 && character <= 0x2BFF && !g_unichar_isalnum(character)) ||
           (character >= 0x1F000 && character <= 0x1FAFF);
}

/* What changes the emoji before it: a presentation selector, a skin tone, a flag's tag, or a joiner. */
static inline bool lt_extends_emoji(gunichar character)
{
    return character == 0xFE0E || character == 0xFE0F || character == LT_ZERO_WIDTH_JOINER ||
           (character >= 0x1F3FB && character <= 0x1F3FF) || (character >= 0xE0020 && character <= 0xE007F);
}

static inline bool lt_is_word_character(gunichar character)
{
    return character < 0x80 ? g_ascii_isalnum(character) : g_unichar_isalnum(character);
}

static inline gunichar lt_character_at(const char *text)
{
    return (guchar)*text < 0x80 ? (guchar)*text : g_utf8_get_char(text);
}
