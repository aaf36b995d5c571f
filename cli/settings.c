#include "cli/settings.h"

void cli_settings_clear(cli_settings *options)
{
    for (size_t i = 0; i < options->count; i++)
        g_free(options->helps[i]);
}

void cli_settings_add_own(cli_settings *options, cli_option row)
{
    g_assert(options->count < CLI_MAX_SETTINGS);
    options->options[options->count++] = row;
}

/* The recipe checks a value and supplies its default, so the row only gathers what the user gave. */
static void add_option(cli_settings *options, const lt_recipe *recipe, const lt_setting *setting)
{
    for (size_t i = 0; i < options->count; i++)
        if (options->settings[i] && g_str_equal(options->settings[i]->name, setting->name))
            return;
    size_t i = options->count;
    bool is_flag = setting->kind == LT_SETTING_FLAG;
    g_autofree char *fallback = lt_recipe_default(recipe, setting);
    char *help = fallback ? g_strdup_printf("%s (default: %s)", setting->help, is_flag ? "on" : fallback)
                          : g_strdup(setting->help);
    cli_option row = {lt_setting_option(setting),
                      CLI_FLAG,
                      &options->flags[i],
                      NULL,
                      help,
                      .alias = setting->option ? setting->name : NULL};
    if (!is_flag) {
        row.placeholder = setting->placeholder               ? setting->placeholder
                          : setting->kind == LT_SETTING_TEXT ? "TEXT"
                                                             : "N";
        row.kind = strstr(row.placeholder, "FILE") ? CLI_SOURCES : CLI_TEXTS;
        row.value = &options->texts[i];
    }
    cli_settings_add_own(options, row);
    options->settings[i] = setting;
    options->helps[i] = help;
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
    for (size_t i = 0; i < options->count; i++) {
        char **texts = options->texts[i];
        if (options->flags[i])
            lt_json_set_string(given, options->settings[i]->name, "true");
        if (!texts)
            continue;
        /* A list grows when its option is repeated. Of any other value, the last counts. */
        bool is_list = g_str_has_suffix(options->options[i].placeholder, ",...");
        g_autofree char *text = g_strjoinv(",", is_list ? texts : texts + g_strv_length(texts) - 1);
        lt_json_set_string(given, options->settings[i]->name, text);
    }
    return given;
}
