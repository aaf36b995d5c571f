/* The options that mean the same in every command, and the checks that come before any work. */
#include "cli/cli.h"

#include "base/file.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_THREADS = 4096 };

/* The shared values that the call keeps in another form. */
typedef struct {
    const char *precision, *shard, *seed;
    int n_threads;
    bool quiet;
} raw_values;

static void add_shared(GArray *rows, lt_option shared, const lt_option *own)
{
    for (; own && own->name; own++) {
        if (!g_str_equal(own->name, shared.name))
            continue;
        shared.placeholder = own->placeholder ? own->placeholder : shared.placeholder;
        shared.help = own->help ? own->help : shared.help;
        shared.choices = own->choices ? own->choices : shared.choices;
        shared.required = own->required;
    }
    g_array_append_val(rows, shared);
}

static GArray *list_options(cli_call *call, cli_groups groups, const lt_option *own, raw_values *raw)
{
    static const char *const precisions[] = {"int8", "fp32", NULL};
    static const char *const formats[] = {"table", "jsonl", "csv", NULL};
    // clang-format off
    const struct {
        cli_groups groups;
        lt_option option;
    } shared[] = {
        {CLI_MODEL | CLI_MODELS, {.name = "model", .kind = LT_OPTION_SOURCES, .value = &call->models, .placeholder = "MODEL",
                                  .help = "A model folder or hub name (default: Lowtide's own)", .letter = 'm'}},
        {CLI_MODEL | CLI_MODELS, {.name = "precision", .kind = LT_OPTION_TEXT, .value = &raw->precision, .placeholder = "TYPE", .help = "The model's arithmetic", .fallback = "int8",
                                  .choices = precisions}},
        {CLI_FORMAT, {.name = "format", .kind = LT_OPTION_TEXT, .value = &call->format, .placeholder = "FORMAT",
                      .help = "The result's form (default: table on a terminal, else jsonl)", .choices = formats,
                      .letter = 'f'}},
        {CLI_OUTPUT, {.name = "output", .kind = LT_OPTION_TARGET, .value = &call->output, .placeholder = "FILE",
                      .help = "Where the result goes (default: standard output)", .letter = 'o'}},
        {CLI_REPORT, {.name = "report", .kind = LT_OPTION_TARGET, .value = &call->report, .placeholder = "FILE.html", .help = "Also write a self-contained page"}},
        {CLI_SHARD, {.name = "shard", .kind = LT_OPTION_TEXT, .value = &raw->shard, .placeholder = "I/N", .help = "Only the Ith of N parts of the people, from 1"}},
        /* A script can give these two to every command: one that shows neither has one thread and no luck. */
        {0, {.name = "threads", .kind = LT_OPTION_COUNT, .value = &raw->n_threads, .placeholder = "N", .help = "Threads to use (default: one for each CPU)",
             .most = MAX_THREADS, .letter = 't', .hidden = !(groups & CLI_THREADS)}},
        {0, {.name = "seed", .kind = LT_OPTION_TEXT, .value = &raw->seed, .placeholder = "N", .help = "The random seed", .fallback = "1", .hidden = !(groups & CLI_SEED)}},
        {0, {.name = "quiet", .kind = LT_OPTION_FLAG, .value = &raw->quiet, .placeholder = NULL, .help = "No progress or warnings", .letter = 'q'}},
    };
    // clang-format on
    GArray *rows = lt_option_table_new();
    if (call->job)
        lt_options_add_job(rows, call->job, &call->read);
    for (const lt_option *option = own; option && option->name; option++)
        if (option->value)
            g_array_append_vals(rows, option, 1);
    if (groups & CLI_INPUT)
        lt_options_add_reading(rows, &call->read);
    if (groups & CLI_DATES)
        lt_options_add_dates(rows, &call->read);
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (!shared[i].groups || shared[i].groups & groups)
            add_shared(rows, shared[i].option, own);
    return rows;
}

static bool check_path(const cli_call *call, const lt_option *option, GError **error)
{
    if (option->kind == LT_OPTION_SOURCES)
        return cli_protect_inputs(call, *(char ***)option->value, error);
    char *path =
        option->kind == LT_OPTION_SOURCE || option->kind == LT_OPTION_TARGET ? *(char **)option->value : NULL;
    if (!path || option->kind == LT_OPTION_SOURCE)
        return cli_protect_inputs(call, (char *[]){path, NULL}, error);
    /* --output may be standard output or a folder, which the command checks. */
    if (option->value == &call->output)
        return cli_claim_target(call, path, error);
    if (g_str_equal(path, "-"))
        return lt_fail(error, LT_ERROR_USAGE, "--%s takes a file, since the results go to standard output",
                       option->name);
    return cli_claim_target(call, path, error) && lt_draft_check(path, error);
}

static const char *read_help(cli_call *call)
{
    const char *given = g_getenv("LOWTIDE_HELP");
    if (!given || !*given)
        return NULL;
    char **kept = lt_option_keep(call->kept, g_new0(char *, 2));
    return *kept = g_utf8_make_valid(given, -1);
}

static bool settle(cli_call *call, cli_groups groups, const raw_values *raw, GError **error)
{
    call->n_arguments = g_strv_length(call->arguments);
    call->model = call->models ? call->models[0] : NULL;
    call->help = read_help(call);
    call->pool = lt_pool_new(raw->n_threads);
    call->observer = call->read.observer = raw->quiet ? NULL : cli_observer();
    if (call->models && call->models[1] && !(groups & CLI_MODELS))
        return lt_fail(error, LT_ERROR_USAGE, "give one --model");
    if (!g_ascii_string_to_signed(raw->seed, 10, G_MININT64, G_MAXINT64, &call->seed, NULL))
        return lt_fail(error, LT_ERROR_USAGE, "--seed takes a whole number");
    return lt_precision_parse(raw->precision, &call->precision, error) &&
           lt_shard_parse(&call->shard, raw->shard, error) &&
           (!call->job || lt_job_options_settle(call->job, &call->read, error)) &&
           cli_protect_inputs(call, call->arguments, error);
}

bool cli_parse(cli_call *call, cli_groups groups, const lt_option *options, const char *details,
               GError **error)
{
    call->kept = lt_option_strings_new();
    call->sources = g_ptr_array_new_with_free_func(g_free);
    call->targets = g_ptr_array_new_with_free_func(g_free);
    raw_values raw = {0};
    g_autoptr(GArray) rows = list_options(call, groups, options, &raw);
    const lt_option *all = &g_array_index(rows, lt_option, 0);
    g_autoptr(GOptionContext) context = g_option_context_new(call->command->arguments);
    g_option_context_set_summary(context, call->command->summary);
    g_option_context_set_description(context, details);
    if (!cli_options_parse(context, all, call->argv, &call->arguments, call->kept, error) ||
        !settle(call, groups, &raw, error))
        return false;
    for (const lt_option *option = all; option->name; option++)
        if (!check_path(call, option, error))
            return false;
    return true;
}

void cli_call_clear(cli_call *call)
{
    g_clear_pointer(&call->kept, g_ptr_array_unref);
    g_clear_pointer(&call->sources, g_ptr_array_unref);
    g_clear_pointer(&call->targets, g_ptr_array_unref);
    g_clear_pointer(&call->pool, lt_pool_free);
}

bool cli_expect_arguments(const cli_call *call, size_t least, size_t most, GError **error)
{
    if (call->n_arguments >= least && call->n_arguments <= most)
        return true;
    return lt_fail(error, LT_ERROR_USAGE, "too %s arguments: lowtide %s%s%s",
                   call->n_arguments < least ? "few" : "many", call->command->name,
                   *call->command->arguments ? " " : "", call->command->arguments);
}

bool cli_check_files(const cli_call *call, bool may_be_missing, const char *advice, GError **error)
{
    for (size_t i = 0; i < call->n_arguments; i++) {
        const char *path = call->arguments[i];
        if (g_str_equal(path, "-") || access(path, F_OK) == 0)
            continue;
        /* Someone's words, given in place of a file, must not reach a log. */
        int cause = errno;
        if (!*path || (strchr(path, ' ') && !g_regex_match_simple("^\\S*/|\\.\\w+$", path, 0, 0)))
            return lt_fail(error, LT_ERROR_INPUT, "argument %zu is no file%s", i + 1, advice);
        errno = cause;
        if (!may_be_missing)
            return lt_fail_errno(error, path);
    }
    return true;
}

bool cli_expect_files(const cli_call *call, size_t least, size_t most, GError **error)
{
    return cli_expect_arguments(call, least, most, error) && cli_check_files(call, false, "", error);
}

bool cli_expect_batch(const cli_call *call, GError **error)
{
    return cli_expect_arguments(call, 1, SIZE_MAX, error) &&
           cli_check_files(call, call->n_arguments > 1, "", error);
}
