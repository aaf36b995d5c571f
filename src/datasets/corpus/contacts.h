/* Web, e-mail and postal addresses, handles and phone numbers in clean text. */
#pragma once

#include "base/span.h"

#include <glib.h>
#include <stdbool.h>

/* A part of a text, and what stands for it once it is masked. */
typedef struct {
    lt_span span;
    const char *mask; /* static */
    bool is_link;
} lt_mark;

/* Sets `marks` to the text's lt_mark, in order and without overlaps. */
void lt_contacts_find(const char *text, size_t size, GArray *marks);

/* Appends `part` of the text with masks in place of the marks, each of which must reach into it. */
void lt_append_masked(GString *out, const char *text, lt_span part, const lt_mark *marks, size_t n_marks);
