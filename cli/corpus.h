/* What the `corpus` commands share. */
#pragma once

#include "cli/cli.h"
#include "datasets/corpus/rounds.h"

#define CLI_RULES_OPTION(rules)                                                                     \
    {                                                                                               \
        "rules", LT_OPTION_SOURCE, rules, "FILE", "A rules file (default: the nine DSM-5 symptoms)" \
    }

/* Where a job's rows go. It warns of a member that a CSV file has no column for. */
typedef struct {
    lt_writer *writer;
    const lt_observer *observer;
    bool is_table, is_csv;
    lt_json *first_row;
} cli_rows;

/* In the call's --format. */
cli_rows *cli_rows_open(const cli_call *call, const char *path, GError **error);
lt_row_sink cli_rows_sink(cli_rows *rows);
void cli_rows_free(cli_rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cli_rows, cli_rows_free)

lt_inputs cli_corpus_inputs(const cli_call *call);

/* Shows a table of lt_cells on standard error, unless the call is quiet. */
void cli_show_table(const cli_call *call, const GPtrArray *rows);
