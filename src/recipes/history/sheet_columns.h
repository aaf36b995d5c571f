/* Where a table has a questionnaire's answers. */
#pragma once

#include "formats/reader.h"
#include "jobs/history/scale.h"

/* Where to read questionnaires, and how. All is borrowed. */
typedef struct {
    char *const *paths;
    const char *total_column, *item_columns; /* as the user named them, or NULL */
    int first_code;                          /* the number for an item's lowest answer */
    bool keeps_fields;
    lt_read_options read;
} lt_sheet_source;

/* Keys of fields, borrowed from the first record. */
typedef struct {
    const char *items[LT_MAX_ITEMS]; /* all or none */
    const char *total;               /* or NULL */
} lt_sheet_columns;

/* Fails unless there are the items or a total. */
bool lt_sheet_columns_find(lt_sheet_columns *found, const lt_record *first, const lt_scale *scale,
                           const lt_sheet_source *source, GError **error);

/* Whether the items or the total have names that start with `prefix`. */
bool lt_sheet_columns_start_with(const lt_record *first, const lt_scale *scale, const char *prefix);
