#include "cli/commands.h"
#include "cli/corpus.h"
#include "corpus/split.h"
#include "input/columns.h"

/* One output for each side in `folder`, or else one for all. */
static bool open_sinks(const cli_call *call, const char *folder, const double *shares, GPtrArray *outputs,
                       lt_row_sink *sinks, GError **error)
{
    if (folder && (call->output || g_strcmp0(call->format, "table") == 0))
        return lt_fail(error, LT_ERROR_USAGE, "--folder takes no --output, and its --format is jsonl or csv");
    if (folder && g_mkdir_with_parents(folder, 0777) != 0)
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
            cli_rows *rows = cli_check_target(call, path, error)
                                 ? cli_rows_open(call, folder ? path : call->output, NULL, error)
                                 : NULL;
            if (!rows)
                return false;
            g_ptr_array_add(outputs, rows);
        }
        sinks[side] = cli_rows_sink(outputs->pdata[outputs->len - 1]);
    }
    return true;
}

static bool run(cli_call *call, GError **error)
{
    g_auto(GStrv) quotas = NULL;
    g_autofree char *shares = NULL, *folder = NULL, *label_column = NULL;
    int per_label = 0;
    gboolean balance = FALSE;
    const GOptionEntry entries[] = {
        {"shares", 0, 0, G_OPTION_ARG_STRING, &shares, "Of train, dev and test (72,8,20); 100 only samples",
         "A,B,C"},
        {"folder", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Write train, dev and test files here", "DIR"},
        {"take", 0, 0, G_OPTION_ARG_STRING_ARRAY, &quotas, "Sample N rows, or N of each label named",
         "N|LABEL=N,..."},
        {"per-label", 0, 0, G_OPTION_ARG_INT, &per_label, "Sample at most N rows of every label", "N"},
        {"balance", 0, 0, G_OPTION_ARG_NONE, &balance, "Sample every label down to the rarest", NULL},
        {"label-column", 0, 0, G_OPTION_ARG_STRING, &label_column,
         "The column to sample and stratify by (label)", "NAME"},
        {0},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_SEED, entries,
                   "Without --folder, all rows go to one output, and the column `split` tells their side.",
                   error) ||
        !cli_expect_arguments(call, 1, SIZE_MAX, error))
        return false;
    cli_split_commas(&quotas);
    if (per_label < 0 || (quotas != NULL) + (per_label > 0) + balance > 1)
        return lt_fail(error, LT_ERROR_USAGE,
                       "give at most one of --take, --balance and a positive --per-label");
    g_autofree char *label_key = label_column ? lt_column_key(label_column) : NULL;
    lt_split_options options = {label_key, quotas, per_label, balance, .seed = call->seed};
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)cli_rows_free);
    lt_row_sink sinks[LT_MAX_SIDES] = {0};
    if (!lt_split_parse_shares(shares ? shares : "72,8,20", options.shares, error) ||
        !open_sinks(call, folder, options.shares, outputs, sinks, error))
        return false;
    g_auto(lt_inputs) inputs = {call->arguments, call->read};
    g_autoptr(lt_json) summary = lt_corpus_split(&inputs, &options, sinks, error);
    if (!summary)
        return false;
    for (size_t i = 0; i < outputs->len; i++)
        if (!lt_writer_flush(((cli_rows *)outputs->pdata[i])->writer, error))
            return false;
    cli_show_summary(call, NULL, summary);
    return true;
}

const cli_command cli_corpus_split = {"corpus split", "FILE...",
                                      "Sample and split, keeping authors and duplicates together", run};
