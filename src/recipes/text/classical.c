#include "recipes/text/classical.h"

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

static const char *learner_name(const lt_train_request *request, const lt_classical_part *p)
{
    const char *named = lt_setting_text(request->settings, "learner");
    return named ? named : p->n_classes ? "logistic" : "ridge";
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

static lt_json *tune(lt_learner_method *method, const size_t *groups, lt_json *fixed,
                     const lt_observer *observer, GError **error)
{
    const lt_examples *examples = &method->examples;
    g_autoptr(lt_json) grid = lt_learner_grid(method->name);
    json_object_object_foreach (fixed, name, value)
        lt_json_set(grid, name, json_object_get(value));
    lt_validation validation = {.plan = {.n_rows = examples->features->n_rows,
                                         .n_classes = examples->n_classes,
                                         .targets = examples->targets,
                                         .groups = groups,
                                         .n_folds = TUNING_FOLDS,
                                         .seed = method->seed},
                                .method = lt_learner_run_fold,
                                .data = method,
                                .metric = examples->n_classes ? LT_F1_MACRO : LT_RMSE,
                                .observer = observer};
    g_autoptr(lt_json) result = lt_tune(&validation, grid, error);
    return json_object_get(lt_json_get(result, "settings", json_type_object));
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
        if (isnan(target))
            continue;
        targets[count] = p->head->kind == LT_ONE_LABEL ? (float)lt_head_best(p->head, example->targets)
                         : p->n_classes                ? roundf(target)
                                                       : target;
        people[count] = example->person ? example->person : example->text;
        rows[count++] = row;
    }
    if (count == 0) {
        lt_fail(error, LT_ERROR_INPUT, "no training row has a label in column `%s`",
                p->head->labels[p->offset - p->head->offset]);
        return NULL;
    }
    g_autoptr(lt_matrix) own = lt_matrix_select(features, rows, count);
    g_autofree size_t *groups = lt_groups_from_names(people, count);
    lt_learner_method method = {.name = learner_name(request, p),
                                .examples = {.features = own, .targets = targets, .n_classes = p->n_classes},
                                .seed = request->seed,
                                .pool = request->pool};
    g_autoptr(lt_json) chosen = lt_setting_flag(request->settings, "tune")
                                    ? tune(&method, groups, given, request->observer, error)
                                    : json_object_get(given);
    p->learner =
        chosen ? lt_learner_fit(method.name, chosen, &method.examples, request->seed, request->pool, error)
               : NULL;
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
        if (!lt_learner_check(learner_name(request, &parts[i]), parts[i].n_classes > 0, given, error))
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
    .defaults = NULL,
    .run = run,
};
