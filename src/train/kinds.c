#include "train/kinds.h"

#include "train/differences.h"

lt_recipe lt_evaluation_settings(const lt_evaluation_kind *kind)
{
    return (lt_recipe){.settings = {kind->settings[0], kind->settings[1], kind->settings[2]}};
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
        if (name ? !g_str_equal(kind->name, name) : kind->fits && !kind->fits(request))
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
                                               lt_evaluation_request *request, GError **error)
{
    const lt_evaluation_kind *kind = find_kind(kinds, name, request, error);
    if (!kind || !check_settings(&kind, 1, request->settings, error))
        return NULL;
    g_autoptr(lt_json) given = request->settings;
    lt_recipe recipe = lt_evaluation_settings(kind);
    request->settings = lt_recipe_settings(&recipe, given, error);
    return request->settings ? kind : NULL;
}

lt_scores *lt_evaluation_run(const lt_evaluation_kind *kind, const lt_evaluation_request *request,
                             GError **error)
{
    g_autofree char *name = request->run ? g_strdup(request->run) : g_strjoinv(" + ", request->models);
    g_autoptr(lt_scores) scores = lt_scores_new(name);
    if (!kind->run(request, scores, error))
        return NULL;
    lt_scores_drop_blanks(scores);
    return g_steal_pointer(&scores);
}

/* Models and run files, in that order, each to be scored alone. */
typedef struct {
    char **models, **runs;
    size_t n_models, count;
    const lt_evaluation_kind **kinds;
} contest;

/* A run file shows less of its kind than a model does, so it follows the models. */
static bool choose_kinds(contest *c, const lt_evaluation_kind *const *kinds, const char *name,
                         lt_evaluation_request request, GError **error)
{
    for (size_t i = 0; i < c->count; i++) {
        char *alone[] = {i < c->n_models ? c->models[i] : NULL, NULL};
        request.models = *alone ? alone : NULL;
        request.run = *alone ? NULL : c->runs[i - c->n_models];
        const lt_evaluation_kind *own = find_kind(kinds, name, &request, error);
        if (!own)
            return false;
        bool stands = i == 0 || i < c->n_models;
        for (size_t model = 0; !stands && model < c->n_models; model++)
            stands = c->kinds[model] == own;
        c->kinds[i] = stands ? own : c->kinds[0];
    }
    return check_settings(c->kinds, c->count, request.settings, error);
}

static lt_scores *run_alone(const contest *c, size_t i, lt_evaluation_request request, GError **error)
{
    lt_recipe recipe = lt_evaluation_settings(c->kinds[i]);
    g_autoptr(lt_json) settings = lt_recipe_settings(&recipe, request.settings, error);
    char *alone[] = {i < c->n_models ? c->models[i] : NULL, NULL};
    request.settings = settings;
    request.models = *alone ? alone : NULL;
    request.run = *alone ? NULL : c->runs[i - c->n_models];
    return settings ? lt_evaluation_run(c->kinds[i], &request, error) : NULL;
}

GPtrArray *lt_evaluation_compare(const lt_evaluation_kind *const *kinds, const char *name,
                                 lt_evaluation_request request, char **models, char **runs, GError **error)
{
    size_t n_models = models ? g_strv_length(models) : 0, count = n_models + (runs ? g_strv_length(runs) : 0);
    g_autofree const lt_evaluation_kind **chosen = g_new(const lt_evaluation_kind *, count);
    contest c = {.models = models, .runs = runs, .n_models = n_models, .count = count, .kinds = chosen};
    if (!choose_kinds(&c, kinds, name, request, error))
        return NULL;
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)lt_scores_free);
    /* Run files first: a fault in one should not cost the time of the models. */
    for (size_t turn = 0; turn < count; turn++) {
        size_t i = (turn + n_models) % count;
        lt_scores *scores = run_alone(&c, i, request, error);
        if (!scores)
            return NULL;
        g_ptr_array_insert(results, i < n_models ? (int)i : -1, scores);
    }
    lt_scores_compare(results);
    return g_steal_pointer(&results);
}
