#include "cli/settings.h"

void cli_settings_clear(cli_settings *options)
{
    for (size_t i = 0; i < options->count; i++) {
        g_free(options->texts[i]);
        g_free(options->helps[i]);
    }
}

static void add_option(cli_settings *options, const lt_recipe *recipe, const lt_setting *setting)
{
    for (size_t i = 0; i < options->count; i++)
        if (g_str_equal(options->entries[i].long_name, setting->name))
            return;
    size_t i = options->count++;
    g_assert(i < CLI_MAX_SETTINGS);
    g_autofree char *fallback = lt_recipe_default(recipe, setting);
    options->helps[i] =
        fallback ? g_strdup_printf("%s (%s)", setting->help, fallback) : g_strdup(setting->help);
    GOptionEntry *entry = &options->entries[i];
    *entry = (GOptionEntry){setting->name, 0, 0, G_OPTION_ARG_NONE, &options->flags[i], options->helps[i]};
    if (setting->kind != LT_SETTING_FLAG) {
        entry->arg = G_OPTION_ARG_STRING;
        entry->arg_data = &options->texts[i];
        entry->arg_description = setting->kind == LT_SETTING_TEXT ? "TEXT" : "N";
    }
}

void cli_settings_add(cli_settings *options, const lt_recipe *recipe)
{
    for (size_t table = 0; table < G_N_ELEMENTS(recipe->settings); table++)
        for (const lt_setting *setting = recipe->settings[table]; setting && setting->name; setting++)
            add_option(options, recipe, setting);
}

lt_json *cli_settings_given(const cli_settings *options)
{
    lt_json *given = json_object_new_object();
    for (size_t i = 0; i < options->count; i++)
        if (options->flags[i] || options->texts[i])
            lt_json_set_string(given, options->entries[i].long_name,
                               options->flags[i] ? "true" : options->texts[i]);
    return given;
}
