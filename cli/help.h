/* Help that fits the terminal, and hints at what a mistyped word was meant to be. */
#pragma once

#include <stdio.h>

/* On a terminal, a line that is too long goes on under the start of its last column. */
void cli_help_print(FILE *stream, const char *text);

/* "; did you mean `PREFIXWORD`?" for the one of `words` (they end with NULL) that is a slip or two away from
 * `typed`; else "". It never repeats what was typed, which may be someone's text. */
char *cli_suggestion(const char *typed, const char *const *words, const char *prefix);
