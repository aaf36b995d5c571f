/* lowtide corpus label: labels rows by keyword rules. */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/corpus.h"
#include "output/corpus_rows.h"

static bool print_rules(const cli_call *call, const char *name, GError **error)
{
    g_autofree char *path = lt_rules_locate(name);
    g_autoptr(GBytes) bytes = lt_file_map(path, error);
    size_t size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return bytes && cli_write_text(call, text, size, error);
}

bool cli_corpus_label(cli_call *call, GError **error)
{
    char **only = NULL;
    const char *rules_name = NULL, *otherwise = NULL;
    bool print = false;
    const lt_option entries[] = {
        CLI_RULES_OPTION(&rules_name),
        {"otherwise", LT_OPTION_TEXT, &otherwise, "LABEL",
         "The label of a row that no rule matches (default: none)"},
        {"only", LT_OPTION_LIST, &only, "LABEL,...", "Write only the rows with these labels"},
        {"print-rules", LT_OPTION_FLAG, &print, NULL, "Write the rules, to copy and edit"},
        {0},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT, entries, NULL, error) ||
        !cli_expect_files(call, print ? 0 : 1, print ? 0 : SIZE_MAX, error))
        return false;
    if (print)
        return print_rules(call, rules_name, error);
    g_autoptr(lt_rules) rules = lt_rules_load(rules_name, error);
    g_autoptr(cli_rows) rows = rules ? cli_rows_open(call, call->output, error) : NULL;
    if (!rows)
        return false;
    lt_writer_narrow_table(rows->writer, (const char *[]){"label", "labels", "denied", "text", NULL});
    g_autoptr(GArray) counts = lt_corpus_label(
        cli_corpus_inputs(call), &(lt_label_options){.rules = rules, .otherwise = otherwise, .only = only},
        cli_rows_sink(rows), error);
    if (!counts || !lt_writer_flush(rows->writer, error))
        return false;
    g_autoptr(GPtrArray) table = lt_label_counts_table(counts);
    cli_show_table(call, table);
    return true;
}
