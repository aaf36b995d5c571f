/* `lowtide train history`: calibrates the default method to people with known questionnaires. */
#include "recipes/recipes.h"

#include "base/paths.h"
#include "jobs/history/calibration.h"
#include "recipes/history/cohort.h"
#include "train/verdict.h"

enum { N_FOLDS = 10, N_TUNING_FOLDS = 5, N_POOLINGS = 3 };

/* A trial is a pooling and an alpha, and the first wins a tie. The largest alpha leaves the constant, for
 * labels that the writings do not predict. */
static const char *const poolings[N_POOLINGS] = {"telling", "all", "none"};
static const double alphas[] = {1e6, 30, 10, 3, 1, 0.3, 0.1};

typedef struct {
    lt_calibration_basis basis;
    const lt_cohort *cohort;
    GPtrArray *evidence; /* for each member */
    GPtrArray *features; /* for each pooling, a matrix with a row for each member */
    uint64_t seed;
} fitting;

static lt_matrix *features_of(const fitting *f, const char *pooling)
{
    lt_matrix *features = lt_matrix_new(f->cohort->count, LT_N_CALIBRATION_SIGNS + f->basis.width);
    for (size_t i = 0; i < f->cohort->count; i++)
        lt_calibration_features(features->values + i * features->n_columns, &f->basis, pooling,
                                f->cohort->members[i].window, f->evidence->pdata[i]);
    return features;
}

static lt_learner_settings ridge_of(size_t trial)
{
    lt_learner_settings ridge = lt_learner_defaults("ridge");
    ridge.alpha = alphas[trial / N_POOLINGS];
    return ridge;
}

static bool run_tuning_fold(void *data, const lt_fold *fold, float *outputs, GError **error)
{
    const fitting *f = data;
    lt_examples examples = {f->features->pdata[fold->trial % N_POOLINGS], f->cohort->totals};
    return lt_learner_run_fold(ridge_of(fold->trial), examples, f->seed, NULL, fold, outputs, error);
}

/* Each item's mean beside the mean of all, drawn towards the scale's own weight as by a few more people. */
static void fit_item_weights(const fitting *f, const size_t *members, size_t count, float *weights)
{
    enum { PRIOR_PEOPLE = 5 };
    const lt_scale *scale = f->basis.scale;
    double shares[LT_MAX_ITEMS] = {0}, mean = 0;
    for (size_t item = 0; f->cohort->has_items && item < scale->n_items; item++) {
        for (size_t i = 0; i < count; i++)
            shares[item] += (double)f->cohort->members[members ? members[i] : i].truth->answers[item].value /
                            scale->items[item].most;
        mean += shares[item] / (double)scale->n_items;
    }
    for (size_t item = 0; item < scale->n_items; item++) {
        double prior = scale->items[item].weight;
        weights[item] = (float)(mean > 0 ? ((double)count * shares[item] / mean + PRIOR_PEOPLE * prior) /
                                               (double)(count + PRIOR_PEOPLE)
                                         : prior);
    }
}

/* NULL `members` are all. */
static bool fit(lt_calibration *c, fitting *f, const size_t *members, size_t count, GError **error)
{
    lt_validation validation = {.plan = lt_cohort_plan(f->cohort, N_TUNING_FOLDS, f->seed),
                                .method = run_tuning_fold,
                                .data = f,
                                .metric = LT_RMSE};
    size_t best = 0;
    g_autofree double *scores =
        lt_tune(&validation, members, count, N_POOLINGS * G_N_ELEMENTS(alphas), &best, error);
    if (!scores)
        return false;
    lt_examples examples = {.features = f->features->pdata[best % N_POOLINGS],
                            .targets = f->cohort->totals,
                            .rows = members,
                            .n_rows = count};
    *c = (lt_calibration){.basis = f->basis,
                          .pooling = g_strdup(poolings[best % N_POOLINGS]),
                          .ridge = lt_learner_fit(ridge_of(best), &examples, f->seed, NULL, error)};
    fit_item_weights(f, members, count, c->weights);
    return c->ridge != NULL;
}

static bool run_fold(void *data, const lt_fold *fold, lt_answer *answers, GError **error)
{
    fitting *f = data;
    size_t n_items = f->basis.scale->n_items;
    g_auto(lt_calibration) c = {0};
    if (!fit(&c, f, fold->train, fold->n_train, error))
        return false;
    for (size_t i = 0; i < fold->n_test; i++) {
        lt_answers given = {0};
        lt_calibration_answer(&c, f->cohort->members[fold->test[i]].window, f->evidence->pdata[fold->test[i]],
                              &given);
        memcpy(answers + i * n_items, given.answers, n_items * sizeof *answers);
    }
    return true;
}

static bool save(const lt_calibration *c, const lt_predictor *model, const char *path, lt_json *record,
                 GError **error)
{
    g_autoptr(lt_tensors) tensors = lt_tensors_new();
    lt_evidence_constants_write(&c->basis.constants, record);
    lt_json_set_string(record, "symptom_model_checksum", lt_predictor_checksum(model));
    lt_json_set_string(record, "pooling", c->pooling);
    lt_json_set(record, "ridge", lt_learner_save(c->ridge, tensors, "ridge"));
    lt_tensors_add(tensors, "item_weights", LT_F32, 0, c->basis.scale->n_items, c->weights);
    return lt_folder_save_dependent(path, lt_calibrated_method.kind, record, tensors, model->name, error);
}

static bool run(const lt_train_request *request, lt_json *record, GError **error)
{
    g_autofree char *shipped = lt_data_path(LT_DEFAULT_HISTORY_MODEL);
    g_autoptr(lt_folder) folder = lt_folder_open(shipped, lt_evidence_method.kind, error);
    g_autoptr(lt_predictor) model = folder ? lt_cohort_open_symptom_model(request, record, error) : NULL;
    g_autoptr(lt_cohort) cohort = model ? lt_cohort_load(request, model, error) : NULL;
    lt_evidence_constants constants;
    if (!cohort || !lt_evidence_constants_read(&constants, folder, error))
        return false;
    g_autoptr(GPtrArray) evidence = lt_evidence_gather_all(cohort, &constants);
    g_autoptr(GPtrArray) features = g_ptr_array_new_with_free_func((GDestroyNotify)lt_matrix_free);
    fitting f = {.basis = {.scale = cohort->scale,
                           .constants = constants,
                           .width = lt_predictor_embedding_size(model)},
                 .cohort = cohort,
                 .evidence = evidence,
                 .features = features,
                 .seed = request->seed};
    for (size_t i = 0; i < N_POOLINGS; i++)
        g_ptr_array_add(features, features_of(&f, poolings[i]));
    g_auto(lt_calibration) c = {0};
    if (!lt_cohort_describe(cohort, run_fold, &f, N_FOLDS, request, record, error) ||
        !fit(&c, &f, NULL, cohort->count, error))
        return false;
    g_autoptr(lt_matrix) own = features_of(&f, c.pooling);
    g_autofree float *totals = lt_learner_predict(c.ridge, own, NULL);
    lt_warn_if_constant(
        request, record,
        &(lt_predictions){.n_rows = cohort->count, .truth = cohort->totals, .outputs = totals});
    return save(&c, model, request->output, record, error);
}

const lt_recipe lt_history_recipe = {
    .name = "history",
    .arguments = "FILE|DIR...",
    .summary = "Calibrate `history` to your own people, from their known questionnaires",
    .settings = {lt_cohort_settings, lt_symptom_model_settings},
    .run = run,
};
