/* What `corpus curate` reads, and which of its steps it takes. */
#pragma once

#include "datasets/corpus/rounds.h"
#include "datasets/corpus/steps.h"
#include "nn/model.h"

/* Zeroed options are the defaults, given `inputs`. */
typedef struct {
    lt_inputs inputs;
    char *const *subreddits; /* NULL: all. Like the other list, it ends with NULL */
    char *const *columns;    /* of the input, in lower case, to copy to the output */
    bool off[LT_N_STEPS];
    bool whole_texts;
    bool mask; /* personal data is masked, not dropped with its sentence */
    size_t min_words;
    size_t max_words; /* 0: the quartile rule */
    const char *model;
    lt_precision precision;
} lt_curate_options;
