/* The shared options. */
#include "cli/cli.h"

#include "base/file.h"

#include <sys/stat.h>

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool protect(char *const *paths, const char *target, GError **error)
{
    g_autofree char *twin = g_strconcat(target, LT_UNFINISHED, NULL);
    for (char *const *path = paths; path && *path; path++) {
        const char *input = g_str_equal(*path, "-") ? "/dev/stdin" : *path;
        if (same_file(input, target) || same_file(input, twin))
            return lt_fail(error, LT_ERROR_USAGE, "%s is an input and would be overwritten", *path);
    }
    return true;
}

bool cli_protect_inputs(const cli_call *call, char *const *paths, GError **error)
{
    return protect(paths, call->output, error) && protect(paths, call->report, error);
}

/* For files that may not exist yet. */
static bool same_target(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    g_autofree char *first = g_canonicalize_filename(a, NULL), *second = g_canonicalize_filename(b, NULL);
    return g_str_equal(first, second) || same_file(a, b);
}

bool cli_check_target(const cli_call *call, const char *path, GError **error)
{
    if (same_target(path, call->output) || same_target(path, call->report))
        return lt_fail(error, LT_ERROR_USAGE, "%s is named for two results", path);
    cli_promise(path);
    return !path || (protect(call->arguments, path, error) && lt_draft_check(path, error));
}

static bool check_targets(const cli_call *call, GError **error)
{
    if (!cli_protect_inputs(call, call->arguments, error))
        return false;
    if (same_target(call->output, call->report))
        return lt_fail(error, LT_ERROR_USAGE, "--output and --report name the same file");
    if (g_strcmp0(call->report, "-") == 0)
        return lt_fail(error, LT_ERROR_USAGE,
                       "--report takes a file, since the results go to standard output");
    cli_promise(call->output);
    cli_promise(call->report);
    /* A page is written last: find a wrong path before the work. */
    return !call->report || lt_draft_check(call->report, error);
}

bool cli_parse(cli_call *call, cli_groups groups, const GOptionEntry *entries, const char *details,
               GError **error)
{
    int n_threads = 0;
    gboolean quiet = FALSE;
    g_autofree char *shard = NULL;
    call->seed = 1;
    const struct {
        cli_groups group;
        GOptionEntry entry;
    } shared[] = {
        {CLI_MODEL,
         {"model", 'm', 0, G_OPTION_ARG_FILENAME_ARRAY, &call->models, "A model folder or hub name",
          "MODEL"}},
        {CLI_MODEL,
         {"precision", 0, 0, G_OPTION_ARG_STRING, &call->precision, "int8 (the default) or fp32", "TYPE"}},
        {CLI_INPUT,
         {"input-format", 0, 0, G_OPTION_ARG_STRING, &call->read.format,
          "The kind of input, where its name and content leave a doubt", "KIND"}},
        {CLI_INPUT,
         {"encoding", 0, 0, G_OPTION_ARG_STRING, &call->read.encoding, "The input's charset (UTF-8)",
          "NAME"}},
        {CLI_INPUT,
         {"text-column", 0, 0, G_OPTION_ARG_STRING, &call->read.text_column, "The column with the text",
          "NAME"}},
        {CLI_DATES,
         {"date-order", 0, 0, G_OPTION_ARG_STRING, &call->read.date_order,
          "dmy or mdy, for dates like 1/2/24", "ORDER"}},
        {CLI_FORMAT,
         {"format", 'f', 0, G_OPTION_ARG_STRING, &call->format,
          "table, jsonl or csv (a table on a terminal, else jsonl)", "FORMAT"}},
        {CLI_OUTPUT,
         {"output", 'o', 0, G_OPTION_ARG_FILENAME, &call->output, "Where the result goes", "PATH"}},
        {CLI_REPORT,
         {"report", 0, 0, G_OPTION_ARG_FILENAME, &call->report, "Also write a self-contained page",
          "FILE.html"}},
        {CLI_THREADS, {"threads", 't', 0, G_OPTION_ARG_INT, &n_threads, "Threads to use (all CPUs)", "N"}},
        {CLI_SHARD,
         {"shard", 0, 0, G_OPTION_ARG_STRING, &shard, "Only the Ith of N parts of the people, from 1",
          "I/N"}},
        {CLI_SEED, {"seed", 0, 0, G_OPTION_ARG_INT64, &call->seed, "The random seed (1)", "N"}},
        {0, {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "No progress or warnings", NULL}},
        {0, {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->arguments, NULL, NULL}},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(call->command->arguments);
    g_option_context_set_summary(context, call->command->summary);
    g_option_context_set_description(context, details);
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if ((shared[i].group & groups) == shared[i].group)
            g_option_context_add_main_entries(context, (GOptionEntry[]){shared[i].entry, {0}}, NULL);

    g_autoptr(GError) wrong = NULL;
    if (!g_option_context_parse(context, &call->argc, &call->argv, &wrong))
        return lt_fail(error, LT_ERROR_USAGE, "%c%s", g_ascii_tolower(wrong->message[0]), wrong->message + 1);
    if (n_threads < 0)
        return lt_fail(error, LT_ERROR_USAGE, "--threads cannot be negative");
    if (!call->arguments)
        call->arguments = g_new0(char *, 1);
    call->n_arguments = g_strv_length(call->arguments);
    call->model = call->models ? call->models[0] : NULL;
    call->pool = lt_pool_new(n_threads);
    call->observer = call->read.observer = quiet ? NULL : cli_observer();
    return lt_shard_parse(&call->shard, shard, error) && check_targets(call, error);
}

void cli_call_clear(cli_call *call)
{
    const char *strings[] = {call->precision,        call->format,         call->output,
                             call->report,           call->read.format,    call->read.encoding,
                             call->read.text_column, call->read.date_order};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free((char *)strings[i]);
    g_strfreev(call->arguments);
    g_strfreev(call->models);
    g_clear_pointer(&call->pool, lt_pool_free);
}

bool cli_expect_arguments(const cli_call *call, size_t least, size_t most, GError **error)
{
    if (call->n_arguments >= least && call->n_arguments <= most)
        return true;
    return lt_fail(error, LT_ERROR_USAGE, "too %s arguments: lowtide %s %s",
                   call->n_arguments < least ? "few" : "many", call->command->name, call->command->arguments);
}

bool cli_expect_one_model(const cli_call *call, GError **error)
{
    return !call->model || !call->models[1] || lt_fail(error, LT_ERROR_USAGE, "give one --model");
}

lt_writer *cli_open_writer(const cli_call *call, const lt_column *table_columns, const lt_column *csv_columns,
                           GError **error)
{
    return cli_open_writer_at((lt_write_options){call->output, call->format, table_columns, csv_columns},
                              error);
}
