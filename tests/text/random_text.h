#pragma once

#include "base/random.h"

/* A short jumble of what the text stages treat specially. */
static inline char *random_text(lt_random *random)
{
    g_auto(GStrv) parts = g_strsplit(
        " | | | |\n|\r\n|.|...|?|!|,|\"|'|’|…|(|:)|I|i|not|don't|Dr|e.g|the|Word|and|3|www|://|@|/|😭|"
        "\u200D|\uFE0F|\u200B|🇳|é|\u0301|累|。|𝘴|ﬃ|İ|sertraline",
        "|", -1);
    GString *text = g_string_new(NULL);
    for (size_t n_left = lt_random_below(random, 40); n_left > 0; n_left--)
        g_string_append(text, parts[lt_random_below(random, g_strv_length(parts))]);
    return g_string_free(text, FALSE);
}
