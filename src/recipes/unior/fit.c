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

/* One way to fit. */
typedef struct {
    const char *learner;
    size_t learner_trial, size;
} choice;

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

static choice choice_of(const search *self, size_t trial)
{
    size_t n_own = lt_learner_count_trials(self->learner);
    return (choice){.learner = self->learner,
                    .learner_trial = trial % n_own,
                    .size = g_array_index(self->job->sizes, size_t, trial / n_own)};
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
    choice how;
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
        lt_learner_trial(lt_learner_defaults(self->how.learner), self->how.learner_trial),
        &(lt_examples){.features = self->features, .targets = options, .n_classes = lt_item_n_options(item)},
        self->job->request->seed + index, NULL, &self->errors[index]);
}

static bool fit_items(item_fitting *self, GError **error)
{
    const lt_unior_job *job = self->job;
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

static const fold_features *features_of_fold(search *self, const lt_fold *fold, size_t size, GError **error)
{
    const lt_unior_job *job = self->job;
    LT_FOR_EACH (const fold_features, known, self->features)
        if (known->fold == fold->index && known->size == size)
            return known;
    group train = {fold->train, fold->n_train};
    g_auto(lt_space) space = {0};
    if (!fit_space(job, &space, train, size, error))
        return NULL;
    fold_features made = {.fold = fold->index,
                          .size = size,
                          .train = features_of(job, &space, train),
                          .test = features_of(job, &space, (group){fold->test, fold->n_test})};
    return lt_array_add(self->features, &made);
}

static bool try_fold(void *data, const lt_fold *fold, float *options, GError **error)
{
    search *self = data;
    choice how = choice_of(self, fold->trial);
    const fold_features *features = features_of_fold(self, fold, how.size, error);
    if (!features)
        return false;
    g_auto(lt_unior_model) model = {0};
    item_fitting fitting = {.job = self->job,
                            .model = &model,
                            .people = {fold->train, fold->n_train},
                            .features = features->train,
                            .how = how};
    if (!fit_items(&fitting, error))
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

static void store_choice(lt_json *json, const lt_unior_job *job, choice how, double score)
{
    lt_json *settings = lt_learner_describe_trial(how.learner, how.learner_trial);
    if (job->system->space->size_name)
        lt_json_set_int(settings, job->system->space->size_name, (int64_t)how.size);
    lt_json_set(json, "settings", settings);
    lt_json_set_number(json, "score", score, 6);
}

/* With `tuning`, it shows its progress, and stores there the best choice and every trial. */
static bool tune(const lt_unior_job *job, group people, choice *best, lt_json *tuning, GError **error)
{
    g_autoptr(GArray) features = lt_array_new(sizeof(fold_features), clear_fold_features);
    g_autoptr(lt_json) all_trials = json_object_new_object();
    double top = -INFINITY;
    for (char **learner = job->learners; *learner; learner++) {
        search self = {.job = job, .people = people, .learner = *learner, .features = features};
        lt_validation validation = {.plan = lt_cohort_plan(job->cohort, job->n_folds, job->request->seed),
                                    .method = try_fold,
                                    .data = &self,
                                    .n_outputs = job->cohort->scale->n_items,
                                    .score = score_trial,
                                    .observer = tuning ? job->request->observer : NULL};
        size_t n_trials = lt_learner_count_trials(*learner) * job->sizes->len, won = 0;
        g_autofree double *scores = lt_tune(&validation, people.members, people.count, n_trials, &won, error);
        if (!scores)
            return false;
        lt_json *trials = lt_json_set_array(all_trials, *learner);
        for (size_t trial = 0; trial < n_trials; trial++)
            store_choice(lt_json_append_object(trials), job, choice_of(&self, trial), scores[trial]);
        if (scores[won] > top)
            *best = choice_of(&self, won);
        top = fmax(top, scores[won]);
    }
    if (tuning) {
        store_choice(tuning, job, *best, top);
        lt_json_set(tuning, "trials", g_steal_pointer(&all_trials));
        lt_json_set_string(tuning, "learner", best->learner);
    }
    return true;
}

static bool tune_and_fit(const lt_unior_job *job, group people, lt_unior_model *model, lt_json *tuning,
                         GError **error)
{
    choice best = {0};
    if (!tune(job, people, &best, tuning, error) || !fit_space(job, &model->space, people, best.size, error))
        return false;
    g_autoptr(lt_matrix) features = features_of(job, &model->space, people);
    return fit_items(
        &(item_fitting){.job = job, .model = model, .people = people, .features = features, .how = best},
        error);
}

static bool hold_out_fold(void *data, const lt_fold *fold, lt_answer *answers, GError **error)
{
    const lt_unior_job *job = data;
    g_auto(lt_unior_model) model = {0};
    if (!tune_and_fit(job, (group){fold->train, fold->n_train}, &model, NULL, error))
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
    return tune_and_fit(job, (group){everyone, count}, model, lt_json_set_object(record, "tuning"), error) &&
           lt_cohort_describe(job->cohort, hold_out_fold, (void *)job, job->n_folds, job->request, record,
                              error);
}
