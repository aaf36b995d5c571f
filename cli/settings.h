/* Tables of lt_setting as a command's options. */
#pragma once

#include "train/recipe.h"

enum { CLI_MAX_SETTINGS = 64 };

/* Start it zeroed, and do not move it. */
typedef struct {
    GOptionEntry entries[CLI_MAX_SETTINGS + 1];
    char *texts[CLI_MAX_SETTINGS], *helps[CLI_MAX_SETTINGS];
    gboolean flags[CLI_MAX_SETTINGS];
    size_t count;
} cli_settings;

/* Adds an option for each of the recipe's settings that has none yet. */
void cli_settings_add(cli_settings *options, const lt_recipe *recipe);
/* After parsing: the texts of those that the user gave, by name, for lt_recipe_settings. */
lt_json *cli_settings_given(const cli_settings *options);

void cli_settings_clear(cli_settings *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_settings, cli_settings_clear)
