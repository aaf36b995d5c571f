#include "text/language.h"

#include "text/cld2.h"

const char *lt_language_foreign(const char *text, size_t size)
{
    g_autofree char *copy = g_strndup(text, size);
    lt_cld2_guess guess = lt_cld2_detect(copy, (int)size, true);
    return guess.reliable && guess.english_percent == 0 ? guess.code : NULL;
}
