#include "train/recipe.h"

#include "base/values.h"
#include "model/folder.h"
#include "train/loop.h"
#include "train/verdict.h"

#include <glib/gstdio.h>
#include <math.h>

const char *lt_setting_option(const lt_setting *setting)
{
    return setting->option ? setting->option : setting->name;
}

static lt_json *value_of(const lt_json *settings, const char *name)
{
    lt_json *value = NULL;
    if (!json_object_object_get_ex(settings, name, &value))
        g_error("there is no setting `%s`", name);
    return value;
}

const char *lt_setting_text(const lt_json *settings, const char *name)
{
    return json_object_get_string(value_of(settings, name));
}

char **lt_setting_list(const lt_json *settings, const char *name)
{
    return lt_list_split(lt_setting_text(settings, name));
}

double lt_setting_number(const lt_json *settings, const char *name)
{
    return value_of(settings, name) ? json_object_get_double(value_of(settings, name)) : NAN;
}

size_t lt_setting_count(const lt_json *settings, const char *name)
{
    return json_object_get_uint64(value_of(settings, name));
}

bool lt_setting_flag(const lt_json *settings, const char *name)
{
    return json_object_get_boolean(value_of(settings, name));
}

char *lt_recipe_default(const lt_recipe *recipe, const lt_setting *setting)
{
    g_auto(GStrv) pairs = g_strsplit(recipe->defaults ? recipe->defaults : "", " ", -1);
    size_t length = strlen(setting->name);
    for (char **pair = pairs; *pair; pair++)
        if (g_str_has_prefix(*pair, setting->name) && (*pair)[length] == '=')
            return g_strdup(*pair + length + 1);
    return g_strdup(setting->fallback);
}

static bool read_setting(lt_json *settings, const lt_setting *setting, const char *text, GError **error)
{
    if (setting->kind == LT_SETTING_FLAG) {
        lt_json_set_bool(settings, setting->name, g_strcmp0(text, "true") == 0);
        return true;
    }
    if (setting->kind >= LT_SETTING_TEXT || !text) {
        lt_json_set_string(settings, setting->name, text);
        return true;
    }
    double value;
    lt_range range = {setting->least, setting->most, setting->kind == LT_SETTING_COUNT};
    if (!lt_option_number(lt_setting_option(setting), text, range, &value, error))
        return false;
    if (range.whole)
        lt_json_set_int(settings, setting->name, (int64_t)value);
    else
        lt_json_set_number(settings, setting->name, value, 9);
    return true;
}

lt_json *lt_recipe_settings(const lt_recipe *recipe, const lt_json *given, GError **error)
{
    g_autoptr(lt_json) settings = json_object_new_object();
    for (size_t table = 0; table < G_N_ELEMENTS(recipe->settings); table++)
        for (const lt_setting *setting = recipe->settings[table]; setting && setting->name; setting++) {
            g_autofree char *fallback = lt_recipe_default(recipe, setting);
            if (!read_setting(settings, setting, lt_json_get_string(given, setting->name, fallback), error))
                return NULL;
        }
    return g_steal_pointer(&settings);
}

lt_json *lt_recipe_run(const lt_train_request *request, GError **error)
{
    if (!lt_folder_check_target(request->output, error))
        return NULL;
    g_autoptr(lt_json) record = json_object_new_object();
    lt_json_set_string(record, "recipe", request->recipe->name);
    lt_json_set_int(record, "seed", (int64_t)request->seed);
    lt_json_set(record, "settings", json_object_get(request->settings));
    if (!request->recipe->run(request, record, error))
        return NULL;
    lt_warn_if_no_better(request, record);
    lt_scores_drop_blanks(request->scores);
    g_autofree char *checkpoint = lt_checkpoint_path(request->output);
    g_unlink(checkpoint);
    return g_steal_pointer(&record);
}
