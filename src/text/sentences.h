/* Sentences and words of informal text, which may lack capitals and full stops. */
#pragma once

#include "base/span.h"

#include <glib.h>
#include <stdbool.h>

/* The lt_span of each sentence, trimmed, in order. No word is left out. A run of more than `max_words` words
 * is cut at its likeliest clause boundaries; 0 sets no limit. */
GArray *lt_sentences_split(const char *text, size_t size, size_t max_words);

/* The lt_span of each word: letters and digits with their inner apostrophes, or one ideograph or emoji. */
GArray *lt_words_split(const char *text, size_t size);

/* In any script. */
bool lt_has_question_mark(const char *text);
