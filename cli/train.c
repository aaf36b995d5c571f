/* `lowtide train RECIPE DATA...`: the recipe's settings become its options. */
#include "cli/commands.h"
#include "cli/recipes.h"

#include <stdio.h>

enum { MAX_SETTINGS = 64 };

typedef struct {
    GOptionEntry entries[MAX_SETTINGS + 1];
    char *texts[MAX_SETTINGS], *helps[MAX_SETTINGS];
    gboolean flags[MAX_SETTINGS];
    size_t count;
} recipe_options;

static void clear_options(recipe_options *options)
{
    for (size_t i = 0; i < options->count; i++) {
        g_free(options->texts[i]);
        g_free(options->helps[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(recipe_options, clear_options)

static void add_option(recipe_options *options, const lt_recipe *recipe, const lt_setting *setting)
{
    size_t i = options->count++;
    g_assert(i < MAX_SETTINGS);
    g_autofree char *fallback = lt_recipe_default(recipe, setting);
    options->helps[i] =
        fallback ? g_strdup_printf("%s (%s)", setting->help, fallback) : g_strdup(setting->help);
    if (setting->kind == LT_SETTING_FLAG)
        options->entries[i] =
            (GOptionEntry){setting->name, 0, 0, G_OPTION_ARG_NONE, &options->flags[i], options->helps[i]};
    else
        options->entries[i] = (GOptionEntry){setting->name,
                                             0,
                                             0,
                                             G_OPTION_ARG_STRING,
                                             &options->texts[i],
                                             options->helps[i],
                                             setting->kind == LT_SETTING_TEXT ? "TEXT" : "N"};
}

static lt_json *read_settings(const recipe_options *options, const lt_recipe *recipe, GError **error)
{
    g_autoptr(lt_json) given = json_object_new_object();
    for (size_t i = 0; i < options->count; i++)
        lt_json_set_string(given, options->entries[i].long_name,
                           options->flags[i] ? "true" : options->texts[i]);
    return lt_recipe_settings(recipe, given, error);
}

static bool list_recipes(cli_call *call, GError **error)
{
    if (call->argc < 2 || !g_strv_contains((const char *[]){"--help", "-h", NULL}, call->argv[1]))
        return lt_fail(error, LT_ERROR_USAGE, "the name of a recipe must follow `train`");
    printf("Usage: lowtide train RECIPE DATA... --output MODEL [OPTION...]\n\n%s\n\n",
           call->command->summary);
    for (const lt_recipe *const *recipe = cli_recipes; *recipe; recipe++)
        printf("  %-24s%s\n", (*recipe)->name, (*recipe)->summary);
    puts("\n`lowtide train RECIPE --help` lists a recipe's data and options.");
    return true;
}

static bool print_result(const cli_call *call, lt_json *record, GError **error)
{
    g_autoptr(lt_writer) writer = lt_writer_open(&(lt_write_options){.format = call->format}, error);
    g_autoptr(lt_json) row = json_object_new_object();
    lt_json_set_string(row, "model", call->output);
    lt_json_set(row, "scores", json_object_get(json_object_object_get(record, "scores")));
    return writer && lt_writer_put(writer, row, error) && lt_writer_flush(writer, error);
}

static bool train(cli_call *call, const lt_recipe *recipe, GError **error)
{
    g_auto(recipe_options) options = {0};
    for (size_t table = 0; table < G_N_ELEMENTS(recipe->settings); table++)
        for (const lt_setting *setting = recipe->settings[table]; setting && setting->name; setting++)
            add_option(&options, recipe, setting);
    cli_groups groups = CLI_INPUT | CLI_DATES | CLI_FORMAT | CLI_OUTPUT | CLI_THREADS | CLI_SEED;
    if (!cli_parse(call, groups, options.entries, NULL, error) ||
        !cli_expect_arguments(call, 1, SIZE_MAX, error))
        return false;
    if (!call->output)
        return lt_fail(error, LT_ERROR_USAGE, "--output must name the model folder to write");
    g_autoptr(lt_json) settings = read_settings(&options, recipe, error);
    if (!settings)
        return false;
    lt_train_request request = {recipe,   call->arguments, call->output, call->seed,
                                settings, call->read,      call->pool,   call->observer};
    g_autoptr(lt_json) record = lt_recipe_run(&request, error);
    return record && print_result(call, record, error);
}

static bool run(cli_call *call, GError **error)
{
    const lt_recipe *const *recipe = cli_recipes;
    while (*recipe && g_strcmp0((*recipe)->name, call->argv[1]) != 0)
        recipe++;
    if (!*recipe)
        return list_recipes(call, error);
    g_autofree char *name = g_strconcat("train ", (*recipe)->name, NULL),
                    *program = g_strconcat("lowtide ", name, NULL);
    g_set_prgname(program);
    cli_command command = {name, (*recipe)->arguments, (*recipe)->summary};
    *call = (cli_call){&command, call->argc - 1, call->argv + 1};
    return train(call, *recipe, error);
}

const cli_command cli_train = {"train", "RECIPE DATA...",
                               "Fit a model by a named recipe, and write its folder", run};
