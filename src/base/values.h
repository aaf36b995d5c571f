/* Values as users type them after an option. `option` is its name without the dashes, for the message. */
#pragma once

#include "base/error.h"

/* All of `text` as a finite decimal number, whatever the locale; NAN for anything else. */
double lt_number_parse(const char *text);

typedef struct {
    double least, most; /* inclusive; a `most` of 0 sets no upper limit */
    bool whole;
} lt_range;

bool lt_option_number(const char *option, const char *text, lt_range range, double *value, GError **error);

/* The place of `text` among `choices`, which end with NULL; -1, with the error set, if it is none of them. */
int lt_option_choice(const char *option, const char *text, const char *const *choices, GError **error);

/* The parts between commas, trimmed, without those that are empty. `text` may be NULL. */
char **lt_list_split(const char *text);
/* "a, b or c". */
char *lt_list_alternatives(const char *const *words);

bool lt_has_letter_or_digit(const char *text);
