/* A short cut for JSON Lines in which there is nothing to interpret, such as `corpus curate` writes. Making a
 * JSON object and a record of each line would take most of the time of labelling or splitting it. Any line
 * that the reader or lt_record_append_row might change is left to them. */
#pragma once

#include "formats/reader.h"

typedef struct {
    lt_record record; /* with only its text and person, which are borrowed */
    const char *json; /* as from lt_record_append_row, but without the closing brace */
    size_t size;
    const char *wanted; /* as from lt_record_field; NULL only where there is no such member */
} lt_flat_row;

typedef struct lt_flat_scanner lt_flat_scanner;

/* `wanted` (may be NULL) is a member to look up. A row that has one of `added` is not flat. NULL if the
 * options name columns, as no row is flat then. */
lt_flat_scanner *lt_flat_scanner_new(const lt_read_options *options, const char *wanted,
                                     const char *const *added);
void lt_flat_scanner_free(lt_flat_scanner *scanner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_flat_scanner, lt_flat_scanner_free)

/* If the reader's next row is flat, takes it and appends it to `packed`. */
bool lt_flat_scan(lt_flat_scanner *scanner, lt_reader *reader, GString *packed);
/* Points `row`, which starts zeroed, at a packed one, and gives where the next begins. */
const char *lt_flat_unpack(const char *packed, lt_flat_row *row);
