/* Down-samples a table, and splits it so that no author, conversation or duplicate lies on two sides. */
#pragma once

#include "datasets/corpus/rounds.h"
#include "datasets/corpus/sides.h"

extern const char *const lt_side_names[LT_MAX_SIDES];

typedef struct {
    const char *label_column; /* in lower case; NULL: `label`, if there is one */
    /* At most one way to down-sample. */
    char *const *quotas; /* "N" alone, or "LABEL=N" for each label to keep; ends with NULL */
    size_t per_label;
    bool balance;
    double shares[LT_MAX_SIDES];
    uint64_t seed;
} lt_split_options;

/* Reads one to three shares, such as "72,8,20". Two are for train and test. */
bool lt_split_parse_shares(const char *text, double shares[LT_MAX_SIDES], GError **error);

/* Whether all rows go to the first side. */
bool lt_split_only_samples(const lt_split_options *options);

typedef struct {
    char *label; /* NULL: all rows */
    size_t n_read, n_on_side[LT_MAX_SIDES];
} lt_split_count;

/* Gives the sink of each side its rows in input order, with all their columns and, unless there is only one
 * side, `split`. The result is an lt_split_count for each label, unless they are many, and last one for all.
 */
GArray *lt_corpus_split(lt_inputs inputs, const lt_split_options *options,
                        const lt_row_sink sinks[LT_MAX_SIDES], GError **error);
