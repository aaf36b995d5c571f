/* What a measure is called in a table, and what it means. */
#pragma once

#include "train/summary.h"

/* "f1_macro" as "F1 macro". */
char *lt_measure_title(const char *name);
/* Without abbreviations. */
char *lt_measure_full_title(const char *name);
/* A sentence; "" for a measure that has none. */
const char *lt_measure_meaning(const char *name);
/* For a list of what to show: NULL if the summary lacks it. The name must have a meaning, so a slip asserts.
 */
const lt_measure *lt_summary_defined_measure(const lt_summary *summary, const char *name);
