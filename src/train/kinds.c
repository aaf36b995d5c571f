#include "train/kinds.h"

lt_recipe lt_evaluation_settings(const lt_evaluation_kind *kind)
{
    return (lt_recipe){.settings = {kind->settings[0], kind->settings[1], kind->settings[2]}};
}

static lt_json *check_values(const lt_evaluation_kind *kind, const lt_json *given, GError **error)
{
    lt_recipe recipe = lt_evaluation_settings(kind);
    return lt_recipe_settings(&recipe, given, error);
}

/* A kind also takes a request with a wrong value for one of its settings, in order to refuse it. */
static bool fits(const lt_evaluation_kind *kind, lt_evaluation_request request)
{
    g_autoptr(lt_json) settings = request.settings = check_values(kind, request.settings, NULL);
    return !kind->fits || !settings || kind->fits(&request);
}

static bool has_setting(const lt_evaluation_kind *kind, const char *name)
{
    for (size_t table = 0; table < G_N_ELEMENTS(kind->settings); table++)
        for (const lt_setting *setting = kind->settings[table]; setting && setting->name; setting++)
            if (g_str_equal(setting->name, name))
                return true;
    return false;
}

/* The first of the settings given that none of these kinds has, or NULL. */
static const char *foreign_setting(const lt_evaluation_kind *const *kinds, size_t count, lt_json *given)
{
    json_object_object_foreach (given, name, value) {
        bool known = !value;
        for (size_t i = 0; i < count; i++)
            known |= has_setting(kinds[i], name);
        if (!known)
            return name;
    }
    return NULL;
}

static bool check_settings(const lt_evaluation_kind *const *kinds, size_t count, lt_json *given,
                           GError **error)
{
    const char *foreign = foreign_setting(kinds, count, given);
    if (foreign)
        lt_fail_option(error, foreign, "does not apply to truth of the kind `%s`; --kind names another",
                       kinds[0]->name);
    return !foreign;
}

/* Of those that fit, the first that has all the settings given, or else the first. */
static const lt_evaluation_kind *find_kind(const lt_evaluation_kind *const *kinds, const char *name,
                                           const lt_evaluation_request *request, GError **error)
{
    const lt_evaluation_kind *fitting = NULL;
    for (const lt_evaluation_kind *kind; (kind = *kinds); kinds++) {
        if (name ? !g_str_equal(kind->name, name) : !fits(kind, *request))
            continue;
        if (!foreign_setting(&kind, 1, request->settings))
            return kind;
        fitting = fitting ? fitting : kind;
    }
    if (!fitting)
        lt_fail(error, LT_ERROR_USAGE, "--kind names no kind of truth; `lowtide evaluate --help` lists them");
    return fitting;
}

const lt_evaluation_kind *lt_evaluation_choose(const lt_evaluation_kind *const *kinds, const char *name,
                                               const lt_evaluation_request *request, GError **error)
{
    const lt_evaluation_kind *kind = find_kind(kinds, name, request, error);
    g_autoptr(lt_json) settings = kind && check_settings(&kind, 1, request->settings, error)
                                      ? check_values(kind, request->settings, error)
                                      : NULL;
    return settings ? kind : NULL;
}

lt_scores *lt_evaluation_run(const lt_evaluation_kind *kind, lt_evaluation_request request, GError **error)
{
    g_autoptr(lt_json) settings = request.settings = check_values(kind, request.settings, error);
    g_autofree char *name = request.run ? g_strdup(request.run) : g_strjoinv(" + ", request.models);
    g_autoptr(lt_scores) scores = lt_scores_new(name);
    if (!settings || !kind->run(&request, scores, error))
        return NULL;
    lt_scores_drop_blanks(scores);
    return g_steal_pointer(&scores);
}

/* A run file shows less of its kind than a model does, so it follows the models. */
static bool choose_kinds(const lt_evaluation_kind **chosen, const lt_evaluation_kind *const *kinds,
                         const char *name, const lt_evaluation_request *requests, size_t count,
                         GError **error)
{
    for (size_t i = 0; i < count; i++) {
        const lt_evaluation_kind *own = find_kind(kinds, name, &requests[i], error);
        if (!own)
            return false;
        bool stands = i == 0 || requests[i].models;
        for (size_t model = 0; !stands && requests[model].models; model++)
            stands = chosen[model] == own;
        chosen[i] = stands ? own : chosen[0];
    }
    return check_settings(chosen, count, requests->settings, error);
}

GPtrArray *lt_evaluation_compare(const lt_evaluation_kind *const *kinds, const char *name,
                                 lt_evaluation_request request, char **models, char **runs, GError **error)
{
    size_t n_models = models ? g_strv_length(models) : 0, count = n_models + (runs ? g_strv_length(runs) : 0);
    g_autofree const lt_evaluation_kind **chosen = g_new(const lt_evaluation_kind *, count);
    g_autofree lt_evaluation_request *requests = g_new(lt_evaluation_request, count);
    g_autofree char **alone = g_new0(char *, 2 * n_models); /* each model's name, then NULL */
    for (size_t i = 0; i < count; i++) {
        requests[i] = request;
        requests[i].models = i < n_models ? memcpy(alone + 2 * i, models + i, sizeof *models) : NULL;
        requests[i].run = i < n_models ? NULL : runs[i - n_models];
    }
    if (!choose_kinds(chosen, kinds, name, requests, count, error))
        return NULL;
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)lt_scores_free);
    /* Run files first: a fault in one should not cost the time of the models. */
    for (size_t turn = 0; turn < count; turn++) {
        size_t i = (turn + n_models) % count;
        lt_scores *scores = lt_evaluation_run(chosen[i], requests[i], error);
        if (!scores)
            return NULL;
        g_ptr_array_insert(results, i < n_models ? (int)i : -1, scores);
    }
    lt_scores_compare(results);
    return g_steal_pointer(&results);
}
