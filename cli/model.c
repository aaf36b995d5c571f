/* lowtide model pull, list and info: what is installed, and where it came from. */
#include "cli/commands.h"

#include "nn/model.h"
#include "output/catalog_rows.h"

bool cli_model_pull(cli_call *call, GError **error)
{
    const char *revision = NULL;
    const lt_option entries[] = {
        {"revision", LT_OPTION_TEXT, &revision, "REV", "A commit, branch or tag (default: main)"},
        {0},
    };
    if (!cli_parse(call, CLI_FORMAT | CLI_OUTPUT, entries,
                   "MODEL is a hub name, or a model folder whose base is wanted. Without one, the default\n"
                   "model's base is fetched. Cached files are checked, and fetched again if damaged.",
                   error))
        return false;
    g_autoptr(lt_writer) writer = cli_open_writer(call, error);
    for (size_t i = 0; writer && i < MAX(call->n_arguments, 1); i++) {
        const char *name = call->n_arguments ? call->arguments[i] : NULL;
        g_autoptr(lt_catalog_entry) entry = lt_catalog_pull(name, revision, call->observer, error);
        if (!entry || !lt_catalog_entry_write(writer, entry, error))
            return false;
    }
    return writer != NULL;
}

bool cli_model_list(cli_call *call, GError **error)
{
    if (!cli_parse(call, CLI_FORMAT | CLI_OUTPUT, NULL, NULL, error) ||
        !cli_expect_arguments(call, 0, 0, error))
        return false;
    g_autoptr(lt_writer) writer = cli_open_writer(call, error);
    g_autoptr(GPtrArray) entries = lt_catalog_list();
    for (size_t i = 0; writer && i < entries->len; i++)
        if (!lt_catalog_entry_write(writer, entries->pdata[i], error))
            return false;
    return writer != NULL;
}

bool cli_model_info(cli_call *call, GError **error)
{
    if (!cli_parse(call, CLI_FORMAT | CLI_OUTPUT, NULL,
                   "MODEL is a folder or a cached hub name. Without one, the default model is described.",
                   error) ||
        !cli_expect_arguments(call, 0, 1, error))
        return false;
    g_autoptr(lt_catalog_entry) entry = lt_catalog_info(call->n_arguments ? call->arguments[0] : NULL, error);
    g_autoptr(lt_writer) writer = entry ? cli_open_writer(call, error) : NULL;
    return writer && lt_catalog_entry_write(writer, entry, error);
}

bool cli_model_export(cli_call *call, GError **error)
{
    const lt_option options[] = {
        {"output", .placeholder = "DIR", .help = "A new or empty folder to write", .required = true},
        {0},
    };
    if (!cli_parse(call, CLI_OUTPUT, options, "MODEL is an encoder with one head.", error) ||
        !cli_expect_arguments(call, 1, 1, error))
        return false;
    g_autoptr(lt_model) model = lt_model_open(call->arguments[0], LT_FP32, call->observer, error);
    if (!model || !lt_model_export(model, call->output, error))
        return false;
    if (model->lower_case)
        lt_observer_warn(call->observer,
                         "the model learnt from lower case: lower-case its input unless its tokenizer does");
    return true;
}
