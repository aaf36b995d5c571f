/* The scores of many models side by side. Outputs with the same truth share a table. */
#pragma once

#include "output/score_tables.h"

/* One line of such a table. */
typedef struct {
    const char *model, *label; /* the label lacks the folder that all the models lie in */
    const lt_summary *output;
    double rows_per_s;
    bool is_constant; /* the line shows that output's baseline */
} lt_contender;

/* A GArray of lt_contender for each table. They borrow from `all`, an array of lt_scores. */
GPtrArray *lt_comparison_groups(const GPtrArray *all);
lt_measure lt_contender_measure(const lt_contender *contender, const char *name);
/* The measure that leads a summary. */
const char *lt_headline_measure(const lt_summary *summary);
/* The lt_cells of a group. */
GPtrArray *lt_comparison_table(const GArray *group);
/* Likewise each model's paired differences from the first, and their title. */
GPtrArray *lt_differences_table(const GArray *group);
char *lt_differences_title(const GArray *group);
/* Those tables, or a row with every measure for each contender. */
bool lt_comparison_write(lt_writer *writer, const GPtrArray *groups, GError **error);
