/* BERT's tokenizer: normalise, split at spaces and punctuation, then take the longest piece each time. */
#pragma once

#include "text/pieces.h"
#include "text/tokenizer.h"

typedef struct {
    const lt_pieces *vocabulary;
    bool lower_case, strip_accents, split_ideographs;
    int32_t unknown_id;
} lt_wordpiece;

/* Appends the lt_token of a span of `text`. */
void lt_wordpiece_encode(const lt_wordpiece *wordpiece, const char *text, lt_span span, GArray *tokens);
