/* The recipe for a bag of words under any of the classical learners. */
#include "recipes/recipes.h"

#include "base/values.h"
#include "learn/vectorizer.h"
#include "predict/classical.h"
#include "train/splits.h"
#include "train/validation.h"

enum { TUNING_FOLDS = 5 };

static const lt_setting settings[] = {
    {"learner", LT_SETTING_TEXT, NULL,
     "Such as svm, knn, naive_bayes or random_forest (default: logistic, or ridge for numbers)",
     .placeholder = "NAME"},
    {"with", LT_SETTING_LIST, NULL, "The learner's settings, such as trees=300,min_leaf=2",
     .placeholder = "NAME=N,..."},
    {"tune", LT_SETTING_FLAG, NULL, "Choose its other settings by cross-validation on the training rows"},
    {"counts", LT_SETTING_FLAG, NULL, "Count words, in place of TF-IDF"},
    {"bigrams", LT_SETTING_FLAG, NULL, "Also count pairs of words"},
    {"min-count", LT_SETTING_COUNT, "1", "Leave out terms that occur less often", 1, 1e9},
    {"max-terms", LT_SETTING_COUNT, "0", "Keep only this many of the commonest terms; 0 for all", 0, 1e9},
    {0},
};

/* `given` is from parse_settings. */
static bool choose_learner(lt_learner_settings *chosen, const lt_train_request *request,
                           const lt_classical_part *p, lt_json *given, GError **error)
{
    const char *named = lt_setting_text(request->settings, "learner");
    *chosen = lt_learner_defaults(named ? named : p->n_classes ? "logistic" : "ridge");
    if (!lt_learner_check(chosen->name, p->n_classes > 0, error))
        return false;
    json_object_object_foreach (given, name, value)
        if (!lt_learner_set(chosen, name, json_object_get_double(value), error))
            return false;
    return true;
}

static lt_json *parse_settings(const char *text, GError **error)
{
    g_autoptr(lt_json) parsed = json_object_new_object();
    g_auto(GStrv) pairs = lt_list_split(text);
    for (char **pair = pairs; *pair; pair++) {
        char *equals = strchr(*pair, '=');
        double value = equals ? lt_number_parse(equals + 1) : NAN;
        if (isnan(value)) {
            lt_fail(error, LT_ERROR_USAGE, "--with takes NAME=NUMBER, split by commas");
            return NULL;
        }
        *equals = '\0';
        lt_json_set_number(parsed, g_strstrip(*pair), value, 9);
    }
    return g_steal_pointer(&parsed);
}

typedef struct {
    const lt_train_request *request;
    lt_examples examples;
    lt_learner_settings learner;
    bool is_settled; /* the user gave the setting that would be tuned */
} task;

static lt_learner_settings settings_of(const task *t, size_t trial)
{
    return t->is_settled ? t->learner : lt_learner_trial(t->learner, trial);
}

static bool run_fold(void *data, const lt_fold *fold, float *outputs, GError **error)
{
    const task *t = data;
    return lt_learner_run_fold(settings_of(t, fold->trial), t->examples, t->request->seed, t->request->pool,
                               fold, outputs, error);
}

/* Changes the task's learner, and gives what it chose. */
static lt_json *tune(task *t, const size_t *groups, lt_json *given, GError **error)
{
    const lt_examples *examples = &t->examples;
    const char *tuned = lt_learner_tuned_setting(t->learner.name);
    t->is_settled = tuned && json_object_object_get(given, tuned);
    lt_validation validation = {.plan = {.n_classes = examples->n_classes,
                                         .targets = examples->targets,
                                         .groups = groups,
                                         .n_folds = TUNING_FOLDS,
                                         .seed = t->request->seed},
                                .method = run_fold,
                                .data = t,
                                .metric = examples->n_classes ? LT_F1_MACRO : LT_RMSE,
                                .observer = t->request->observer};
    size_t n_trials = t->is_settled ? 1 : lt_learner_count_trials(t->learner.name), best = 0;
    g_autofree double *scores =
        lt_tune(&validation, examples->rows, examples->n_rows, n_trials, &best, error);
    t->learner = settings_of(t, best);
    return scores ? lt_learner_describe_trial(t->learner.name, best) : NULL;
}

/* Learns from the rows that have this part's label, and gives the settings that it used. */
static lt_json *fit_part(const lt_train_request *request, const lt_dataset *train, const lt_matrix *features,
                         lt_classical_part *p, lt_json *given, GError **error)
{
    size_t total = train->examples->len, count = 0;
    g_autofree size_t *rows = g_new(size_t, total);
    g_autofree float *targets = g_new(float, total);
    g_autofree const char **people = g_new(const char *, total);
    for (size_t row = 0; row < total; row++) {
        const lt_example *example = lt_dataset_at(train, row);
        float target = example->targets[p->offset];
        people[row] = example->person ? example->person : example->text;
        if (isnan(target))
            continue;
        targets[row] = p->head->kind == LT_ONE_LABEL ? (float)lt_head_best(p->head, example->targets)
                       : p->n_classes                ? roundf(target)
                                                     : target;
        rows[count++] = row;
    }
    if (count == 0) {
        lt_fail(error, LT_ERROR_INPUT, "no training row has a label in column `%s`",
                p->head->labels[p->offset - p->head->offset]);
        return NULL;
    }
    g_autofree size_t *groups = lt_groups_from_names(people, total);
    task t = {
        request,
        {.features = features, .targets = targets, .n_classes = p->n_classes, .rows = rows, .n_rows = count}};
    if (!choose_learner(&t.learner, request, p, given, error))
        return NULL;
    g_autoptr(lt_json) chosen = lt_setting_flag(request->settings, "tune") ? tune(&t, groups, given, error)
                                                                           : json_object_new_object();
    if (!chosen)
        return NULL;
    json_object_object_foreach (given, name, value)
        lt_json_set(chosen, name, json_object_get(value));
    p->learner = lt_learner_fit(t.learner, &t.examples, request->seed, request->pool, error);
    return p->learner ? g_steal_pointer(&chosen) : NULL;
}

static lt_matrix *fit_vectorizer(lt_vectorizer **vectorizer, const lt_train_request *request,
                                 const lt_dataset *train, GError **error)
{
    size_t count = train->examples->len;
    g_autofree const char **texts = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = lt_dataset_at(train, i)->text;
    lt_vectorizer_options options = {.bigrams = lt_setting_flag(request->settings, "bigrams"),
                                     .tf_idf = !lt_setting_flag(request->settings, "counts"),
                                     .min_count = lt_setting_count(request->settings, "min-count"),
                                     .max_terms = lt_setting_count(request->settings, "max-terms")};
    lt_matrix *rows = NULL;
    *vectorizer = lt_vectorizer_fit(texts, count, &options, &rows, error);
    return rows;
}

static bool fit(const lt_train_request *request, const lt_dataset *train, lt_json *given, lt_json *record,
                GError **error)
{
    if (train->heads.n_token_outputs > 0)
        return lt_fail(error, LT_ERROR_USAGE,
                       "a bag of words cannot tag words; --tags needs the recipe `text`");
    g_autoptr(GArray) list = lt_classical_parts(&train->heads);
    lt_classical_part *parts = (lt_classical_part *)list->data;
    for (size_t i = 0; i < list->len; i++)
        if (!choose_learner(&(lt_learner_settings){0}, request, &parts[i], given, error))
            return false;
    g_autoptr(lt_vectorizer) vectorizer = NULL;
    g_autoptr(lt_matrix) features = fit_vectorizer(&vectorizer, request, train, error);
    if (!features)
        return false;
    g_autoptr(lt_tensors) weights = lt_tensors_new();
    lt_json_set(record, "heads", lt_heads_to_json(&train->heads));
    lt_json_set(record, "vectorizer", lt_vectorizer_save(vectorizer, weights, "vectorizer"));
    lt_json *learners = lt_json_set_array(record, "learners");
    for (size_t i = 0; i < list->len; i++) {
        lt_json *used = fit_part(request, train, features, &parts[i], given, error);
        if (!used)
            return false;
        g_autofree char *prefix = g_strdup_printf("learner.%zu", i);
        lt_json *entry = lt_json_append_object(learners);
        lt_json_set(entry, "settings", used);
        lt_json_set(entry, "fitted", lt_learner_save(parts[i].learner, weights, prefix));
        lt_observer_progress(request->observer, "training", (double)i + 1, list->len, NULL);
    }
    return lt_folder_save(request->output, lt_classical_kind.kind, record, weights, NULL, error);
}

static bool run(const lt_train_request *request, lt_json *record, GError **error)
{
    g_autoptr(lt_json) given = parse_settings(lt_setting_text(request->settings, "with"), error);
    g_autoptr(lt_splits) splits = given ? lt_splits_load(request, NULL, record, error) : NULL;
    return splits && fit(request, splits->train, given, record, error) &&
           lt_splits_score(splits, request, record, error);
}

const lt_recipe lt_classical_recipe = {
    .name = "text-classical",
    .arguments = "TABLE...|DIR",
    .summary = "A bag of words under an SVM, k-NN, naive Bayes, a forest or a linear model",
    .settings = {settings, lt_target_settings, lt_split_settings},
    .run = run,
};
