#include "base/file.h"
#include "cli/commands.h"
#include "cli/corpus.h"
#include "corpus/label.h"

static const lt_column table_columns[] = {{"label"}, {"labels"}, {"denied"}, {"text"}, {0}};

static bool print_rules(const cli_call *call, const char *name, GError **error)
{
    g_autofree char *path = lt_rules_locate(name);
    g_autoptr(GBytes) bytes = lt_file_map(path, error);
    size_t size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (bytes && call->output && !g_str_equal(call->output, "-"))
        return lt_file_save(call->output, text, size, error);
    return bytes && ((fwrite(text, 1, size, stdout) == size && fflush(stdout) == 0) ||
                     lt_fail_errno(error, "standard output"));
}

static bool run(cli_call *call, GError **error)
{
    g_auto(GStrv) only = NULL;
    g_autofree char *rules_name = NULL, *otherwise = NULL;
    gboolean print = FALSE;
    const GOptionEntry entries[] = {
        CLI_RULES_OPTION(&rules_name),
        {"otherwise", 0, 0, G_OPTION_ARG_STRING, &otherwise, "The label of a row that no rule matches (none)",
         "LABEL"},
        {"only", 0, 0, G_OPTION_ARG_STRING_ARRAY, &only, "Write only the rows with these labels",
         "LABEL,..."},
        {"print-rules", 0, 0, G_OPTION_ARG_NONE, &print, "Write the rules, to copy and edit", NULL},
        {0},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT, entries, NULL, error) ||
        !cli_expect_arguments(call, print ? 0 : 1, print ? 0 : SIZE_MAX, error) ||
        !cli_protect_inputs(call, (char *[]){rules_name, NULL}, error))
        return false;
    if (print)
        return print_rules(call, rules_name, error);
    cli_split_commas(&only);
    g_autoptr(lt_rules) rules = lt_rules_load(rules_name, error);
    g_autoptr(cli_rows) rows = rules ? cli_rows_open(call, call->output, table_columns, error) : NULL;
    if (!rows)
        return false;
    g_auto(lt_inputs) inputs = {call->arguments, call->read};
    g_autoptr(lt_json) summary =
        lt_corpus_label(&inputs, &(lt_label_options){rules, otherwise, only}, cli_rows_sink(rows), error);
    if (!summary || !lt_writer_flush(rows->writer, error))
        return false;
    cli_show_summary(call, NULL, summary);
    return true;
}

const cli_command cli_corpus_label = {"corpus label", "FILE...", "Label texts by editable keyword rules",
                                      run};
