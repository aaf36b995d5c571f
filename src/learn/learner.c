/* The table of learners, and all that they have in common: settings, checks, weights, scaling and storage. */
#include "learn/learner.h"

#include "learn/methods.h"
#include "learn/scaler.h"
#include "learn/storage.h"

#include <math.h>
#include <string.h>

enum { CLASSES = 1, VALUES = 2, MAX_SETTINGS = 6, MAX_TRIALS = 5, MAX_CLASSES = 10000 };

typedef struct {
    const char *name;
    int tasks;
    bool (*fit)(lt_fitted *model, const lt_fit_job *job, GError **error);
    const lt_fitted_kind *predictor;
    const char *settings[MAX_SETTINGS + 1];
    const char *tuned;         /* may be NULL */
    double trials[MAX_TRIALS]; /* its values, up to any 0 */
} method;

#define COMMON "standardize", "balanced"
#define FOREST COMMON, "trees", "max_depth", "min_leaf", "feature_share"
#define C_TRIALS              \
    "c",                      \
    {                         \
        0.01, 0.1, 1, 10, 100 \
    }
#define LEAF_TRIALS \
    "min_leaf",     \
    {               \
        1, 3, 10    \
    }

/* clang-format off */
static const method methods[] = {
    {"constant", CLASSES | VALUES, lt_fit_constant, &lt_constant_predictor, {COMMON}},
    {"ridge", VALUES, lt_fit_ridge, &lt_softmax_predictor, {COMMON, "alpha"}, "alpha", {1000, 100, 10, 1, 0.1}},
    {"logistic", CLASSES, lt_fit_logistic, &lt_softmax_predictor, {COMMON, "c"}, C_TRIALS},
    {"logistic_l1", CLASSES, lt_fit_logistic_l1, &lt_softmax_predictor, {COMMON, "c"}, C_TRIALS},
    {"naive_bayes", CLASSES, lt_fit_naive_bayes, &lt_softmax_predictor, {COMMON, "alpha"}, "alpha", {1, 0.1, 0.01}},
    {"knn", CLASSES | VALUES, lt_fit_knn, &lt_knn_predictor, {COMMON, "neighbours", "by_distance"},
     "neighbours", {25, 11, 5, 1}},
    {"svm", CLASSES | VALUES, lt_fit_svm, &lt_svm_predictor, {COMMON, "c", "gamma", "epsilon"}, "c", {0.1, 1, 10}},
    {"linear_svm", CLASSES | VALUES, lt_fit_linear_svm, &lt_one_against_rest_predictor,
     {COMMON, "c", "epsilon"}, "c", {0.01, 0.1, 1, 10}},
    {"gaussian_process", CLASSES, lt_fit_gaussian_process, &lt_gaussian_process_predictor,
     {COMMON, "gamma", "amplitude"}, "amplitude", {1, 4, 16}},
    {"random_forest", CLASSES | VALUES, lt_fit_random_forest, &lt_forest_predictor, {FOREST}, LEAF_TRIALS},
    {"extra_trees", CLASSES | VALUES, lt_fit_extra_trees, &lt_forest_predictor, {FOREST}, LEAF_TRIALS},
};
/* clang-format on */

typedef struct {
    const char *name;
    size_t offset;
    double fallback, min, max;
    bool whole;
} known_setting;

#define FIELD(name) #name, offsetof(lt_learner_settings, name)
static const known_setting known_settings[] = {
    {FIELD(standardize), 0, 0, 1, true}, {FIELD(balanced), 0, 0, 1, true},
    {FIELD(alpha), 1, 1e-9, 1e9},        {FIELD(c), 1, 1e-9, 1e9},
    {FIELD(epsilon), 0.1, 0, 1e9},       {FIELD(gamma), 0, 0, 1e9},
    {FIELD(amplitude), 1, 1e-3, 1e3},    {FIELD(neighbours), 5, 1, 10000, true},
    {FIELD(by_distance), 0, 0, 1, true}, {FIELD(trees), 100, 1, 10000, true},
    {FIELD(max_depth), 0, 0, 1e6, true}, {FIELD(min_leaf), 1, 1, 1e6, true},
    {FIELD(feature_share), 0, 0, 1},
};

struct lt_learner {
    const method *method;
    size_t n_classes;
    int32_t *classes; /* the caller's number for each of the model's classes: those that had rows */
    lt_scaler *scaler;
    lt_fitted model;
};

static const method *find_method(const char *name, int task, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (!(methods[i].tasks & task))
            continue;
        if (strcmp(methods[i].name, name) == 0)
            return &methods[i];
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", methods[i].name);
    }
    lt_fail(error, LT_ERROR_USAGE, "there is no learner '%s' for %s; choose from %s", name,
            task == VALUES ? "regression" : "classification", names->str);
    return NULL;
}

static const method *method_named(const char *name)
{
    const method *found = find_method(name, CLASSES | VALUES, NULL);
    g_assert(found);
    return found;
}

bool lt_learner_check(const char *name, bool classifies, GError **error)
{
    return find_method(name, classifies ? CLASSES : VALUES, error);
}

lt_learner_settings lt_learner_defaults(const char *name)
{
    lt_learner_settings settings = {name};
    for (size_t i = 0; i < G_N_ELEMENTS(known_settings); i++)
        G_STRUCT_MEMBER(double, &settings, known_settings[i].offset) = known_settings[i].fallback;
    return settings;
}

bool lt_learner_set(lt_learner_settings *settings, const char *setting, double value, GError **error)
{
    const method *chosen = method_named(settings->name);
    g_autofree char *names = g_strjoinv(", ", (char **)chosen->settings);
    if (!g_strv_contains(chosen->settings, setting))
        return lt_fail(error, LT_ERROR_USAGE, "%s has no setting '%s'; it has %s", chosen->name, setting,
                       names);
    const known_setting *known = known_settings;
    while (!g_str_equal(known->name, setting))
        known++;
    G_STRUCT_MEMBER(double, settings, known->offset) = value;
    return (value >= known->min && value <= known->max && (!known->whole || value == floor(value))) ||
           lt_fail(error, LT_ERROR_USAGE, "the setting '%s' must be a %snumber from %g to %g", known->name,
                   known->whole ? "whole " : "", known->min, known->max);
}

const char *lt_learner_tuned_setting(const char *name)
{
    return method_named(name)->tuned;
}

size_t lt_learner_count_trials(const char *name)
{
    size_t count = 1;
    while (count < MAX_TRIALS && method_named(name)->trials[count] > 0)
        count++;
    return count;
}

lt_learner_settings lt_learner_trial(lt_learner_settings settings, size_t trial)
{
    const method *chosen = method_named(settings.name);
    if (chosen->tuned)
        lt_learner_set(&settings, chosen->tuned, chosen->trials[trial], NULL);
    return settings;
}

lt_json *lt_learner_describe_trial(const char *name, size_t trial)
{
    const method *chosen = method_named(name);
    lt_json *json = json_object_new_object();
    if (chosen->tuned)
        lt_json_set_number(json, chosen->tuned, chosen->trials[trial], chosen->trials[trial] < 1 ? 9 : 0);
    return json;
}

static size_t count_rows(const lt_examples *examples)
{
    return examples->rows ? examples->n_rows : examples->features->n_rows;
}

static bool check_examples(const lt_examples *examples, GError **error)
{
    if (examples->n_classes > MAX_CLASSES)
        return lt_fail(error, LT_ERROR_INPUT, "there are %zu classes, and the limit is %d; check the labels",
                       examples->n_classes, MAX_CLASSES);
    double total = 0;
    for (size_t place = 0; place < count_rows(examples); place++) {
        size_t i = examples->rows ? examples->rows[place] : place;
        float target = examples->targets[i], weight = examples->weights ? examples->weights[i] : 1;
        bool is_class = target >= 0 && target < examples->n_classes && target == floorf(target);
        if (examples->n_classes ? !is_class : !isfinite(target))
            return lt_fail(error, LT_ERROR_INPUT, "row %zu: the label is not %s; mend or drop the row", i + 1,
                           examples->n_classes ? "one of the classes" : "a finite number");
        if (!isfinite(weight) || weight < 0)
            return lt_fail(error, LT_ERROR_INPUT, "row %zu: the weight must be a number, 0 or more", i + 1);
        total += weight;
    }
    return (total > 0 && examples->features->n_columns > 0) ||
           lt_fail(error, LT_ERROR_INPUT,
                   "there is nothing to learn from; give rows with features and weight");
}

/* Renumbers the targets to leave out classes without rows. */
static void compact_classes(lt_learner *learner, float *targets, float *weights, size_t n_rows, bool balanced)
{
    g_autofree double *totals = g_new0(double, learner->n_classes);
    g_autofree size_t *numbers = g_new0(size_t, learner->n_classes);
    for (size_t i = 0; i < n_rows; i++)
        totals[(size_t)targets[i]] += weights[i];
    learner->classes = g_new(int32_t, learner->n_classes);
    for (size_t c = 0; c < learner->n_classes; c++)
        if (totals[c] > 0) {
            numbers[c] = learner->model.n_classes++;
            learner->classes[numbers[c]] = c;
        }
    for (size_t i = 0; i < n_rows; i++) {
        weights[i] /= balanced ? totals[(size_t)targets[i]] : 1;
        targets[i] = numbers[(size_t)targets[i]];
    }
}

static void scale_to_mean_one(float *weights, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i < count; i++)
        weights[i] *= count / total;
}

/* With a single class there is nothing to tell apart. */
static const method *method_in_use(const lt_learner *learner)
{
    return learner->model.n_classes == 1 ? &methods[0] : learner->method;
}

static bool fit_weighted_rows(lt_learner *learner, const lt_examples *examples, lt_fit_job job,
                              GError **error)
{
    size_t n_given = examples->features->n_rows, n_rows = 0;
    g_autofree size_t *rows = g_new(size_t, n_given);
    g_autofree float *targets = g_new(float, n_given), *weights = g_new(float, n_given);
    for (size_t place = 0; place < count_rows(examples); place++) {
        size_t i = rows[n_rows] = examples->rows ? examples->rows[place] : place;
        targets[n_rows] = examples->targets[i];
        weights[n_rows] = examples->weights ? examples->weights[i] : 1;
        n_rows += weights[n_rows] > 0;
    }
    if (learner->n_classes > 0)
        compact_classes(learner, targets, weights, n_rows, job.settings.balanced);
    scale_to_mean_one(weights, n_rows);

    g_autoptr(lt_matrix) kept = n_rows < n_given ? lt_matrix_select(examples->features, rows, n_rows) : NULL;
    g_autoptr(lt_matrix) scaled = NULL;
    job.examples = (lt_examples){.features = kept ? kept : examples->features,
                                 .targets = targets,
                                 .n_classes = learner->model.n_classes,
                                 .weights = weights};
    if (job.settings.standardize) {
        learner->scaler = lt_scaler_fit(job.examples.features);
        job.examples.features = scaled = lt_scaler_apply(learner->scaler, job.examples.features);
    }
    return method_in_use(learner)->fit(&learner->model, &job, error);
}

lt_learner *lt_learner_fit(lt_learner_settings settings, const lt_examples *examples, uint64_t seed,
                           lt_pool *pool, GError **error)
{
    const method *chosen = find_method(settings.name, examples->n_classes ? CLASSES : VALUES, error);
    if (!chosen || !check_examples(examples, error) ||
        !(settings.standardize || lt_matrix_check(examples->features, error)))
        return NULL;
    lt_fit_job job = {.settings = settings, .seed = seed, .pool = pool};
    g_autoptr(lt_learner) learner = g_new(lt_learner, 1);
    *learner = (lt_learner){.method = chosen,
                            .n_classes = examples->n_classes,
                            .model.n_features = examples->features->n_columns};
    if (!fit_weighted_rows(learner, examples, job, error))
        return NULL;
    if (!lt_matrix_check(&(lt_matrix){.n_rows = 1,
                                      .n_columns = learner->model.n_parameters,
                                      .values = learner->model.parameters},
                         NULL)) {
        lt_fail(error, LT_ERROR_INPUT, "%s overflowed on these numbers; set 'standardize' to 1",
                chosen->name);
        return NULL;
    }
    return g_steal_pointer(&learner);
}

void lt_learner_free(lt_learner *learner)
{
    if (!learner)
        return;
    g_free(learner->classes);
    lt_scaler_free(learner->scaler);
    g_free(learner->model.parameters);
    g_free(learner->model.links);
    lt_matrix_free(learner->model.rows);
    g_free(learner);
}

size_t lt_learner_n_features(const lt_learner *learner)
{
    return learner->model.n_features;
}

size_t lt_learner_n_classes(const lt_learner *learner)
{
    return learner->n_classes;
}

float *lt_learner_predict(const lt_learner *learner, const lt_matrix *features, lt_pool *pool)
{
    const lt_fitted *model = &learner->model;
    g_assert(features->n_columns == model->n_features);
    g_autoptr(lt_matrix) scaled = learner->scaler ? lt_scaler_apply(learner->scaler, features) : NULL;
    g_autofree float *outputs = g_malloc0_n(features->n_rows, lt_fitted_n_outputs(model) * sizeof(float));
    method_in_use(learner)->predictor->predict(model, scaled ? scaled : features, outputs, pool);
    if (model->n_classes == learner->n_classes)
        return g_steal_pointer(&outputs);
    float *all = g_malloc0_n(features->n_rows, learner->n_classes * sizeof(float));
    for (size_t i = 0; i < features->n_rows; i++)
        for (size_t c = 0; c < model->n_classes; c++)
            all[i * learner->n_classes + learner->classes[c]] = outputs[i * model->n_classes + c];
    return all;
}

float *lt_learner_coefficients(const lt_learner *learner)
{
    const lt_fitted *model = &learner->model;
    g_assert(learner->n_classes == 2 && learner->method->predictor == &lt_softmax_predictor);
    return model->n_classes == 2 ? g_memdup2(model->parameters, model->n_features * sizeof(float))
                                 : g_new0(float, model->n_features);
}

lt_json *lt_learner_save(const lt_learner *learner, lt_tensors *tensors, const char *prefix)
{
    const lt_fitted *model = &learner->model;
    lt_json *saved = json_object_new_object();
    lt_json_set_string(saved, "learner", learner->method->name);
    lt_json_set_int(saved, "features", model->n_features);
    lt_json_set_int(saved, "classes", learner->n_classes);
    lt_json_set_int(saved, "seen_classes", model->n_classes);
    lt_json_set_int(saved, "parameters", model->n_parameters);
    lt_json_set_int(saved, "links", model->n_links);
    lt_stored_add(tensors, prefix, "classes", LT_I32, model->n_classes, learner->classes);
    lt_stored_add(tensors, prefix, "parameters", LT_F32, model->n_parameters, model->parameters);
    lt_stored_add(tensors, prefix, "links", LT_I32, model->n_links, model->links);
    if (model->rows)
        lt_json_set(saved, "rows", lt_matrix_save(model->rows, tensors, prefix));
    if (learner->scaler)
        lt_json_set(saved, "scaler", lt_scaler_save(learner->scaler, tensors, prefix));
    return saved;
}

static bool load_arrays(lt_learner *learner, const lt_json *saved, const lt_tensors *tensors,
                        const char *prefix, GError **error)
{
    lt_fitted *model = &learner->model;
    const lt_json *rows = lt_json_get(saved, "rows", json_type_object);
    const lt_json *scaler = lt_json_get(saved, "scaler", json_type_object);
    return lt_stored_size(saved, "features", &model->n_features, error) &&
           lt_stored_size(saved, "classes", &learner->n_classes, error) &&
           lt_stored_size(saved, "seen_classes", &model->n_classes, error) &&
           lt_stored_size(saved, "parameters", &model->n_parameters, error) &&
           lt_stored_size(saved, "links", &model->n_links, error) &&
           (learner->classes = lt_stored_copy(tensors, prefix, "classes", LT_I32, model->n_classes, error)) &&
           (model->parameters =
                lt_stored_copy(tensors, prefix, "parameters", LT_F32, model->n_parameters, error)) &&
           (model->links = lt_stored_copy(tensors, prefix, "links", LT_I32, model->n_links, error)) &&
           (!rows || (model->rows = lt_matrix_load(rows, tensors, prefix, error))) &&
           (!scaler || (learner->scaler = lt_scaler_load(scaler, tensors, prefix, error)));
}

static bool is_sound(const lt_learner *learner)
{
    const lt_fitted *model = &learner->model;
    for (size_t c = 0; c < model->n_classes; c++)
        if ((size_t)learner->classes[c] >= learner->n_classes)
            return false;
    return learner->method && model->n_features > 0 && learner->n_classes <= MAX_CLASSES &&
           model->n_classes <= learner->n_classes && (model->n_classes > 0) == (learner->n_classes > 0) &&
           (!model->rows || (model->rows->n_columns == model->n_features && model->rows->n_rows > 0)) &&
           (!learner->scaler || lt_scaler_n_features(learner->scaler) == model->n_features) &&
           method_in_use(learner)->predictor->is_sound(model);
}

lt_learner *lt_learner_load(const lt_json *saved, const lt_tensors *tensors, const char *prefix,
                            GError **error)
{
    g_autoptr(lt_learner) learner = g_new0(lt_learner, 1);
    if (!load_arrays(learner, saved, tensors, prefix, error))
        return NULL;
    learner->method =
        find_method(lt_json_get_string(saved, "learner", ""), learner->n_classes ? CLASSES : VALUES, NULL);
    return is_sound(learner) || lt_stored_damaged(error, "learner") ? g_steal_pointer(&learner) : NULL;
}
