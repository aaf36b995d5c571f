/* `lowtide train RECIPE DATA...`: the recipe's settings become its options. */
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/recipes.h"
#include "cli/settings.h"
#include "output/score_pages.h"

static bool list_recipes(cli_call *call, GError **error)
{
    g_autoptr(GString) help =
        g_string_new("Usage: lowtide train RECIPE DATA... --output MODEL [OPTION...]\n\n");
    g_string_append_printf(help, "%s\n", call->command->summary);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const lt_recipe *const *recipe = cli_recipes; *recipe; recipe++) {
        if (!(*recipe)->name) {
            g_string_append_printf(help, "\n%s:\n", (*recipe)->summary);
            continue;
        }
        g_string_append_printf(help, "  %-26s%s\n", (*recipe)->name, (*recipe)->summary);
        g_ptr_array_add(names, (char *)(*recipe)->name);
    }
    g_string_append(help, "\n`lowtide train RECIPE --help` lists a recipe's data and options.");
    g_ptr_array_add(names, NULL);
    const char *word = call->argc > 1 ? call->argv[1] : "";
    if (g_str_equal(word, "--help") || g_str_equal(word, "-h")) {
        cli_help_print(stdout, help->str);
        return true;
    }
    g_autofree char *hint = cli_suggestion(word, (const char *const *)names->pdata, "");
    return lt_fail(error, LT_ERROR_USAGE, "the name of a recipe must follow `train`%s", hint);
}

static bool train(cli_call *call, const lt_recipe *recipe, GError **error)
{
    g_auto(cli_settings) options = {0};
    cli_settings_add(&options, recipe);
    cli_settings_add_own(&options, (lt_option){.name = "output",
                                               .placeholder = "MODEL",
                                               .help = "The model folder to write",
                                               .required = true});
    cli_groups groups = CLI_INPUT | CLI_DATES | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS | CLI_SEED;
    if (!cli_parse(call, groups, options.options, NULL, error))
        return false;
    g_autoptr(lt_json) given = cli_settings_given(&options),
                       settings = cli_settings_protect(&options, call, error)
                                      ? lt_recipe_settings(recipe, given, error)
                                      : NULL;
    g_autoptr(lt_writer) writer = settings && cli_expect_files(call, 1, SIZE_MAX, error)
                                      ? lt_writer_open(&(lt_write_options){.format = call->format}, error)
                                      : NULL;
    if (!writer)
        return false;
    g_autoptr(lt_scores) scores = lt_scores_new(call->output);
    lt_train_request request = {.recipe = recipe,
                                .data = call->arguments,
                                .output = call->output,
                                .seed = call->seed,
                                .settings = settings,
                                .read = call->read,
                                .pool = call->pool,
                                .observer = call->observer,
                                .scores = scores};
    g_autoptr(lt_json) json = lt_recipe_run(&request, error);
    if (!json)
        return false;
    cli_progress_clear();
    g_auto(lt_training_record) record = lt_training_record_read(json, scores);
    g_autoptr(lt_page) page = call->report ? lt_training_page(&record) : NULL;
    return lt_training_record_write(writer, &record, error) &&
           (!page || lt_page_save(page, call->report, error));
}

bool cli_train(cli_call *call, GError **error)
{
    const lt_recipe *const *recipe = cli_recipes;
    while (*recipe && (!(*recipe)->name || g_strcmp0((*recipe)->name, call->argv[1]) != 0))
        recipe++;
    if (!*recipe)
        return list_recipes(call, error);
    g_autofree char *name = g_strconcat("train ", (*recipe)->name, NULL),
                    *program = g_strconcat("lowtide ", name, NULL);
    g_set_prgname(program);
    cli_command command = {.name = name, .arguments = (*recipe)->arguments, .summary = (*recipe)->summary};
    *call = (cli_call){.command = &command, .argc = call->argc - 1, .argv = call->argv + 1};
    return train(call, *recipe, error);
}
