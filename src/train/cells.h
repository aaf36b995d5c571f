/* One cell of a labelled table. A blank cell, or NA, is a missing label; anything else that is no label is
 * refused with its line. A cell may hold a person's words, so no message quotes one. */
#pragma once

#include "train/targets.h"

#define LT_WORD_GAPS " \t\r\n"

/* A class that a cell names, and how far it applies. */
typedef struct {
    char *name;
    double share;
} lt_named_class;

/* The lt_named_class of the target's cell, in their order there. */
GArray *lt_cell_classes(const lt_target *target, const lt_record *record, GError **error);
/* A value or a share; NAN for a blank. */
bool lt_cell_number(const lt_target *target, const lt_record *record, const char *column, double *value,
                    GError **error);

/* What the text stands for by the target's aliases, or else itself. */
const char *lt_cell_meaning(const lt_target *target, const char *cell);
/* Whether it is the mark of a word without a tag. */
bool lt_cell_is_untagged(const lt_target *target, const lt_named_class *m);
/* Sets "FILE, line N: column `COLUMN` FAULT", and returns false. */
bool lt_cell_fail(const lt_record *record, const char *column, const char *fault, GError **error);
