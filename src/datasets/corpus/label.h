/* Adds to each row the labels that rules give it. */
#pragma once

#include "datasets/corpus/rounds.h"
#include "datasets/corpus/rules.h"

typedef struct {
    const lt_rules *rules;
    const char *otherwise; /* the label of a row on which the rules are silent; NULL: "none" */
    char *const *only;     /* if not NULL, rows with another `label` are left out */
} lt_label_options;

typedef struct {
    const char *name; /* borrowed from the options */
    bool is_rule;
    size_t n_rows;            /* that have it as `label` */
    size_t n_among, n_denied; /* of a rule: the rows that have it in `labels`, and in `denied` */
} lt_label_count;

/* Rows keep their columns, and gain `labels`, `denied` and `label`: the first of `labels`, or else "denied"
 * or `otherwise`. The result is an lt_label_count for each rule, and for those two. */
GArray *lt_corpus_label(lt_inputs inputs, const lt_label_options *options, lt_row_sink sink, GError **error);
