/* lowtide corpus split: divides a corpus for training, validation and testing. */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/corpus.h"
#include "output/corpus_rows.h"
#include "record/columns.h"

/* One output for each side in `folder`, or else one for all. */
static bool open_sinks(const cli_call *call, const char *folder, const double *shares, GPtrArray *outputs,
                       lt_row_sink *sinks, GError **error)
{
    if (folder && (call->output || g_strcmp0(call->format, "table") == 0))
        return lt_fail(error, LT_ERROR_USAGE, "--folder takes no --output, and its --format is jsonl or csv");
    if (folder && g_mkdir_with_parents(folder, 0700) != 0)
        return lt_fail_errno(error, folder);
    for (size_t side = 0; side < LT_MAX_SIDES; side++) {
        g_autofree char *path = folder ? g_strdup_printf("%s/%s.%s", folder, lt_side_names[side],
                                                         call->format ? call->format : "jsonl")
                                       : NULL;
        /* A file from an earlier split would share rows with the new ones. */
        if (shares[side] == 0 && path && g_file_test(path, G_FILE_TEST_EXISTS))
            return lt_fail(error, LT_ERROR_IO,
                           "%s is left from another split; remove it, or use another --folder", path);
        if (shares[side] == 0)
            continue;
        if (folder || outputs->len == 0) {
            cli_rows *rows = !path || (cli_claim_target(call, path, error) && lt_draft_check(path, error))
                                 ? cli_rows_open(call, folder ? path : call->output, error)
                                 : NULL;
            if (!rows)
                return false;
            g_ptr_array_add(outputs, rows);
        }
        sinks[side] = cli_rows_sink(outputs->pdata[outputs->len - 1]);
    }
    return true;
}

bool cli_corpus_split(cli_call *call, GError **error)
{
    char **quotas = NULL;
    const char *shares, *folder = NULL, *label_column = NULL;
    int per_label = 0;
    bool balance = false;
    const lt_option entries[] = {
        {"shares", LT_OPTION_TEXT, &shares, "A,B,C", "Of train, dev and test; 100 only samples", "72,8,20"},
        {"folder", LT_OPTION_FOLDER, &folder, "DIR", "Write train, dev and test files here"},
        {"take", LT_OPTION_LIST, &quotas, "N|LABEL=N,...", "Sample N rows, or N of each label named"},
        {"per-label", LT_OPTION_COUNT, &per_label, "N", "Sample at most N rows of every label", .least = 1},
        {"balance", LT_OPTION_FLAG, &balance, NULL, "Sample every label down to the rarest"},
        {"label", LT_OPTION_TEXT, &label_column, "COLUMN",
         "The column to sample and stratify by (default: label)"},
        {0},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_SEED, entries,
                   "Without --folder, all rows go to one output, and the column `split` tells their side.",
                   error) ||
        !cli_expect_files(call, 1, SIZE_MAX, error))
        return false;
    if ((quotas != NULL) + (per_label > 0) + balance > 1)
        return lt_fail(error, LT_ERROR_USAGE, "give at most one of --take, --balance and --per-label");
    g_autofree char *label_key = label_column ? lt_column_key(label_column) : NULL;
    lt_split_options options = {.label_column = label_key,
                                .quotas = quotas,
                                .per_label = per_label,
                                .balance = balance,
                                .seed = call->seed};
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)cli_rows_free);
    lt_row_sink sinks[LT_MAX_SIDES] = {0};
    if (!lt_split_parse_shares(shares, options.shares, error) ||
        !open_sinks(call, folder, options.shares, outputs, sinks, error))
        return false;
    g_autoptr(GArray) counts = lt_corpus_split(cli_corpus_inputs(call), &options, sinks, error);
    if (!counts)
        return false;
    for (size_t i = 0; i < outputs->len; i++)
        if (!lt_writer_flush(((cli_rows *)outputs->pdata[i])->writer, error))
            return false;
    g_autoptr(GPtrArray) table = lt_split_counts_table(counts, &options);
    cli_show_table(call, table);
    return true;
}
