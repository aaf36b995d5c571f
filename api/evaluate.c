/* Models, or a file of their answers, against the truth. */
#include "api/api.h"

#include "output/score_tables.h"
#include "recipes/recipes.h"
#include "service/json_options.h"
#include "service/options.h"
#include "train/kinds.h"

/* A list is given as its items with commas between, as after the command's option. */
static char *setting_text(lt_json *value)
{
    if (!json_object_is_type(value, json_type_array))
        return g_strdup(json_object_get_string(value));
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < lt_json_length(value); i++) {
        const char *item = json_object_get_string(json_object_array_get_idx(value, i));
        g_string_append_printf(text, "%s%s", i ? "," : "", item ? item : "");
    }
    return g_string_free(text, FALSE);
}

/* Moves the settings of every kind out of the options, as texts by name. */
static lt_json *take_settings(lt_json *options)
{
    lt_json *given = json_object_new_object();
    for (const lt_evaluation_kind *const *kind = lt_evaluations; *kind; kind++)
        for (size_t table = 0; table < G_N_ELEMENTS((*kind)->settings); table++)
            for (const lt_setting *setting = (*kind)->settings[table]; setting && setting->name; setting++) {
                g_autofree char *name = lt_request_name(lt_setting_option(setting)),
                                *text = setting_text(json_object_object_get(options, name));
                if (text)
                    lt_json_set_string(given, setting->name, text);
                json_object_object_del(options, name);
            }
    return given;
}

static bool read_options(lt_evaluation_request *request, const char **kind, lt_json *options,
                         GPtrArray *strings, GError **error)
{
    int seed;
    const lt_option rows[] = {
        {"kind", LT_OPTION_TEXT, kind},
        {"run", LT_OPTION_SOURCE, &request->run},
        {"seed", LT_OPTION_COUNT, &seed, .fallback = "1"},
        {0},
    };
    g_autoptr(GArray) table = lt_option_table_new();
    lt_option_table_add(table, rows);
    lt_options_add_reading(table, &request->read);
    lt_options_add_dates(table, &request->read);
    request->settings = take_settings(options);
    if (!lt_options_read_json(table, options, NULL, strings, error))
        return false;
    request->seed = (uint64_t)seed;
    return true;
}

static lt_scores *evaluate(lt_evaluation_request *request, const lowtide_settings *settings, lt_json *options,
                           GError **error)
{
    static char *default_model[] = {"default", NULL};
    g_autoptr(GPtrArray) strings = lt_option_strings_new();
    const char *name = NULL;
    if (!read_options(request, &name, options, strings, error) ||
        !lt_precision_parse(settings->precision, &request->precision, error))
        return NULL;
    char *history_model[] = {(char *)settings->history_model, NULL};
    char **models = *history_model                          ? history_model
                    : settings->models && *settings->models ? (char **)settings->models
                                                            : NULL;
    if (!request->truth || (request->run && models)) {
        lt_fail(error, LT_ERROR_USAGE, "give the truth, and either models or --run");
        return NULL;
    }
    request->models = request->run || models ? models : default_model;
    const lt_evaluation_kind *kind = lt_evaluation_choose(lt_evaluations, name, request, error);
    return kind ? lt_evaluation_run(kind, *request, error) : NULL;
}

lowtide_result *lowtide_evaluate(const lowtide_settings *settings, const char *const *paths,
                                 const char *options, lowtide_error **error)
{
    lowtide_settings given = settings ? *settings : (lowtide_settings){0};
    g_autoptr(GError) fault = NULL;
    g_autoptr(lowtide_result) result = lt_api_result_new();
    g_autoptr(lt_pool) pool = lt_api_pool_new(given.n_threads);
    lt_observer observer = lt_api_result_observer(result);
    lt_evaluation_request request = {.truth = paths[0],
                                     .data = (char **)paths + 1,
                                     .read.observer = &observer,
                                     .pool = pool,
                                     .observer = &observer};
    g_autoptr(lt_json) json = lt_api_parse_object(options, &fault);
    g_autoptr(lt_scores) scores = json ? evaluate(&request, &given, json, &fault) : NULL;
    json_object_put(request.settings);
    if (scores && lt_api_check_stop(&fault)) {
        g_autoptr(lt_json) rows = lt_scores_to_rows(scores);
        lt_api_result_add_rows(result, rows);
        return g_steal_pointer(&result);
    }
    lt_api_report(error, fault);
    return NULL;
}
