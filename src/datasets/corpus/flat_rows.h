/* A short cut for JSON Lines in which there is nothing to interpret, such as `corpus curate` writes. Making a
 * JSON object and a record of each line would take most of the time of labelling or splitting it. Any line
 * that the reader or lt_corpus_row_append might change is left to them. */
#pragma once

#include "datasets/corpus/rows.h"

typedef struct lt_flat_scanner lt_flat_scanner;

/* `wanted` (may be NULL) is a member to look up. A row that has one of `added` is not flat. NULL without
 * `added`, or if the options name columns. Release it with g_free. */
lt_flat_scanner *lt_flat_scanner_new(const lt_read_options *options, const char *wanted,
                                     const char *const *added);

/* If the reader's next row is flat, takes it and appends it to `packed`. */
bool lt_flat_scan(lt_flat_scanner *scanner, lt_reader *reader, GString *packed);
/* Points a record and its row at a packed one, and gives where the next begins. */
const char *lt_flat_unpack(const char *packed, lt_record *record, lt_corpus_row *row);
