#include "recipes/unior/fit.h"

#include "recipes/history/measures.h"
#include "recipes/unior/spaces.h"

typedef struct {
    const size_t *members; /* their numbers in the cohort */
    size_t count;
} group;

/* A fold's features at one size, which every learner and setting shares. */
typedef struct {
    size_t fold, size;
    lt_matrix *train, *test;
} fold_features;

/* One search, among some of the members. */
typedef struct {
    const lt_unior_job *job;
    group people;
    const char *learner;
    GArray *features; /* fold_features */
} search;

static void clear_fold_features(void *data)
{
    fold_features *features = data;
    lt_matrix_free(features->train);
    lt_matrix_free(features->test);
}

static size_t *pick(group people, const size_t *rows, size_t count)
{
    size_t *members = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        members[i] = people.members[rows[i]];
    return members;
}

static const lt_self_text **texts_of(const lt_unior_job *job, group people)
{
    const lt_self_text **texts = g_new(const lt_self_text *, people.count);
    for (size_t i = 0; i < people.count; i++)
        texts[i] = job->texts[people.members[i]];
    return texts;
}

static lt_matrix *features_of(const lt_unior_job *job, const lt_space *space, group people)
{
    g_autofree const lt_self_text **texts = texts_of(job, people);
    return job->system->space->apply(space, (lt_self_texts){texts, people.count}, job->request->pool);
}

static size_t size_in(const lt_unior_job *job, const lt_json *settings)
{
    return job->sizes ? lt_setting_count(settings, job->system->space->size_name) : 0;
}

static bool fit_space(const lt_unior_job *job, lt_space *space, group people, size_t size, GError **error)
{
    g_autofree const lt_self_text **texts = texts_of(job, people);
    lt_space_job fitting = {.people = {texts, people.count},
                            .size = size,
                            .terms = job->system->terms,
                            .seed = job->request->seed,
                            .pool = job->request->pool};
    return lt_space_fit(space, job->system->space, &fitting, error);
}

typedef struct {
    const lt_unior_job *job;
    lt_unior_model *model;
    group people;
    const lt_matrix *features;
    const char *learner;
    const lt_json *settings;
    GError *errors[LT_MAX_ITEMS];
} item_fitting;

static void fit_item(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    item_fitting *self = data;
    const lt_cohort *cohort = self->job->cohort;
    const lt_item *item = &cohort->scale->items[index];
    g_autofree float *options = g_new(float, self->people.count);
    for (size_t i = 0; i < self->people.count; i++)
        options[i] =
            (float)lt_item_option_index(item, cohort->members[self->people.members[i]].truth->answers[index]);
    self->model->learners[index] = lt_learner_fit(
        self->learner, self->settings,
        &(lt_examples){.features = self->features, .targets = options, .n_classes = lt_item_n_options(item)},
        self->job->request->seed + index, NULL, &self->errors[index]);
}

/* `settings` is a point of the grid, with the size in it. */
static bool fit_items(item_fitting *self, const lt_json *settings, GError **error)
{
    const lt_unior_job *job = self->job;
    g_autoptr(lt_json) own = json_object_new_object();
    json_object_object_foreach (settings, name, value)
        if (g_strcmp0(name, job->system->space->size_name) != 0)
            lt_json_set(own, name, json_object_get(value));
    self->settings = own;
    self->model->system = job->system;
    self->model->scale = job->cohort->scale;
    lt_pool_for(job->request->pool, job->cohort->scale->n_items, fit_item, self);
    bool fitted = true;
    for (size_t item = 0; item < LT_MAX_ITEMS; item++) {
        if (fitted && self->errors[item]) {
            g_propagate_error(error, g_steal_pointer(&self->errors[item]));
            fitted = false;
        }
        g_clear_error(&self->errors[item]);
    }
    return fitted;
}

static const fold_features *features_of_fold(search *self, const lt_fold *fold, group train, GError **error)
{
    const lt_unior_job *job = self->job;
    size_t size = size_in(job, fold->settings);
    for (size_t i = 0; i < self->features->len; i++) {
        const fold_features *known = &g_array_index(self->features, fold_features, i);
        if (known->fold == fold->index && known->size == size)
            return known;
    }
    g_auto(lt_space) space = {0};
    if (!fit_space(job, &space, train, size, error))
        return NULL;
    g_autofree size_t *test = pick(self->people, fold->test, fold->n_test);
    fold_features made = {.fold = fold->index,
                          .size = size,
                          .train = features_of(job, &space, train),
                          .test = features_of(job, &space, (group){test, fold->n_test})};
    g_array_append_val(self->features, made);
    return &g_array_index(self->features, fold_features, self->features->len - 1);
}

static bool try_fold(void *data, const lt_fold *fold, float *options, GError **error)
{
    search *self = data;
    const lt_unior_job *job = self->job;
    g_autofree size_t *members = pick(self->people, fold->train, fold->n_train);
    group train = {members, fold->n_train};
    const fold_features *features = features_of_fold(self, fold, train, error);
    g_auto(lt_unior_model) model = {0};
    if (!features || !fit_items(&(item_fitting){.job = job,
                                                .model = &model,
                                                .people = train,
                                                .features = features->train,
                                                .learner = self->learner},
                                fold->settings, error))
        return false;
    lt_unior_predict(&model, features->test, options);
    return true;
}

static void read_options(const lt_scale *scale, const float *options, size_t n_people, lt_answer *answers)
{
    for (size_t i = 0; i < n_people * scale->n_items; i++)
        answers[i] = lt_item_option_at(&scale->items[i % scale->n_items], (size_t)options[i]);
}

static double score_trial(void *data, const float *options)
{
    const search *self = data;
    const lt_cohort *cohort = self->job->cohort;
    double sum = 0;
    for (size_t i = 0; i < self->people.count; i++) {
        lt_answer answers[LT_MAX_ITEMS];
        read_options(cohort->scale, options + i * cohort->scale->n_items, 1, answers);
        sum += lt_sheet_agreement(cohort->scale, cohort->members[self->people.members[i]].truth, answers);
    }
    return sum / (double)self->people.count;
}

static lt_json *grid_of(const lt_unior_job *job, const char *learner)
{
    lt_json *grid = lt_learner_grid(learner);
    if (job->sizes)
        lt_json_set(grid, job->system->space->size_name, json_object_get(job->sizes));
    return grid;
}

static lt_json *tune(const lt_unior_job *job, group people, const lt_observer *observer, GError **error)
{
    g_autofree float *totals = g_new(float, people.count);
    for (size_t i = 0; i < people.count; i++)
        totals[i] = job->cohort->totals[people.members[i]];
    g_autofree size_t *groups = lt_cohort_groups(job->cohort, people.members, people.count);
    g_autoptr(GArray) features = g_array_new(FALSE, FALSE, sizeof(fold_features));
    g_array_set_clear_func(features, clear_fold_features);
    g_autoptr(lt_json) best = NULL, trials = json_object_new_object();
    for (char **learner = job->learners; *learner; learner++) {
        search self = {.job = job, .people = people, .learner = *learner, .features = features};
        lt_validation validation = {.plan = {.n_rows = people.count,
                                             .n_classes = 0,
                                             .targets = totals,
                                             .groups = groups,
                                             .n_folds = job->n_folds,
                                             .seed = job->request->seed},
                                    .method = try_fold,
                                    .data = &self,
                                    .n_outputs = job->cohort->scale->n_items,
                                    .score = score_trial,
                                    .observer = observer};
        g_autoptr(lt_json) grid = grid_of(job, *learner), result = lt_tune(&validation, grid, error);
        if (!result)
            return NULL;
        lt_json_set(trials, *learner, json_object_get(json_object_object_get(result, "trials")));
        lt_json_set_string(result, "learner", *learner);
        if (!best || lt_json_get_number(result, "score", 0) > lt_json_get_number(best, "score", 0)) {
            json_object_put(best);
            best = g_steal_pointer(&result);
        }
    }
    lt_json_set(best, "trials", g_steal_pointer(&trials));
    return g_steal_pointer(&best);
}

static lt_json *tune_and_fit(const lt_unior_job *job, group people, lt_unior_model *model,
                             const lt_observer *observer, GError **error)
{
    g_autoptr(lt_json) tuning = tune(job, people, observer, error);
    const lt_json *settings = lt_json_get(tuning, "settings", json_type_object);
    if (!tuning || !fit_space(job, &model->space, people, size_in(job, settings), error))
        return NULL;
    g_autoptr(lt_matrix) features = features_of(job, &model->space, people);
    item_fitting fitting = {.job = job,
                            .model = model,
                            .people = people,
                            .features = features,
                            .learner = lt_json_get_string(tuning, "learner", NULL)};
    return fit_items(&fitting, settings, error) ? g_steal_pointer(&tuning) : NULL;
}

static bool hold_out_fold(void *data, const lt_fold *fold, lt_answer *answers, GError **error)
{
    const lt_unior_job *job = data;
    g_auto(lt_unior_model) model = {0};
    g_autoptr(lt_json) tuning = tune_and_fit(job, (group){fold->train, fold->n_train}, &model, NULL, error);
    if (!tuning)
        return false;
    g_autoptr(lt_matrix) features = features_of(job, &model.space, (group){fold->test, fold->n_test});
    g_autofree float *options = g_new(float, fold->n_test *model.scale->n_items);
    lt_unior_predict(&model, features, options);
    read_options(model.scale, options, fold->n_test, answers);
    return true;
}

bool lt_unior_fit(const lt_unior_job *job, lt_unior_model *model, lt_json *record, GError **error)
{
    size_t count = job->cohort->count;
    g_autofree size_t *everyone = lt_groups_renumber(NULL, count, &(size_t){0});
    lt_json *tuning = tune_and_fit(job, (group){everyone, count}, model, job->request->observer, error);
    lt_json_set(record, "tuning", tuning);
    return tuning && lt_cohort_describe(job->cohort, hold_out_fold, (void *)job, job->n_folds, job->request,
                                        record, error);
}
