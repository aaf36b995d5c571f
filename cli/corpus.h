/* What the `corpus` commands share. */
#pragma once

#include "cli/cli.h"
#include "corpus/rows.h"

#define CLI_RULES_OPTION(rules)                                                                       \
    {                                                                                                 \
        "rules", 0, 0, G_OPTION_ARG_FILENAME, rules, "A rules file (the nine DSM-5 symptoms)", "FILE" \
    }

lt_row_sink cli_writer_sink(lt_writer *writer);

/* Replaces the values of a repeated option by their parts between commas; by NULL, if there are none. */
void cli_split_commas(char ***values);

/* Shows an array of rows as a table on standard error, unless the call is quiet. `columns` may be NULL. */
void cli_show_summary(const cli_call *call, const lt_column *columns, const lt_json *rows);
