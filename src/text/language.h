/* Whether a text is in another language than English. */
#pragma once

#include <stddef.h>

/* The language's code, such as "es" ("und" for an unknown one), when clean text is not English; NULL when it
 * is, or might be. */
const char *lt_language_foreign(const char *text, size_t size);
