#include "recipes/history/calibration.h"

#include "base/paths.h"
#include "jobs/history/calibration.h"
#include "recipes/history/cohort.h"
#include "train/verdict.h"

enum { N_FOLDS = 10, N_TUNING_FOLDS = 5 };

/* The first wins a tie. The largest alpha leaves the constant, for labels that the writings do not predict.
 */
static const char GRID[] =
    "{\"pooling\": [\"telling\", \"all\", \"none\"], \"alpha\": [1e6, 30, 10, 3, 1, 0.3, 0.1]}";

typedef struct {
    lt_calibration_basis basis;
    const lt_cohort *cohort;
    GPtrArray *evidence;  /* for each member */
    GHashTable *features; /* by pooling: a matrix with a row for each member */
    uint64_t seed;
    const size_t *members; /* those being fitted on; NULL for all */
} fitting;

static const lt_matrix *features_of(const fitting *f, const char *pooling)
{
    lt_matrix *features = g_hash_table_lookup(f->features, pooling);
    if (features)
        return features;
    features = lt_matrix_new(f->cohort->count, LT_N_CALIBRATION_SIGNS + f->basis.width);
    for (size_t i = 0; i < f->cohort->count; i++)
        lt_calibration_features(features->values + i * features->n_columns, &f->basis, pooling,
                                f->cohort->members[i].window, f->evidence->pdata[i]);
    g_hash_table_insert(f->features, g_strdup(pooling), features);
    return features;
}

/* The members behind some rows of the fit in hand; NULL `rows` are the first `count`. */
static size_t *members_at(const fitting *f, const size_t *rows, size_t count)
{
    size_t *members = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        members[i] = f->members ? f->members[rows ? rows[i] : i] : rows ? rows[i] : i;
    return members;
}

static float *totals_of(const fitting *f, const size_t *members, size_t count)
{
    float *totals = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        totals[i] = f->cohort->totals[members[i]];
    return totals;
}

static lt_learner *fit_ridge(const fitting *f, const lt_json *choice, const size_t *members, size_t count,
                             GError **error)
{
    g_autoptr(lt_matrix) features =
        lt_matrix_select(features_of(f, lt_json_get_string(choice, "pooling", "")), members, count);
    g_autofree float *totals = totals_of(f, members, count);
    g_autoptr(lt_json) settings = json_object_new_object();
    lt_json_set_number(settings, "alpha", lt_json_get_number(choice, "alpha", 1), 3);
    lt_json_set_int(settings, "standardize", 0);
    return lt_learner_fit("ridge", settings, &(lt_examples){features, totals}, f->seed, NULL, error);
}

static bool run_tuning_fold(void *data, const lt_fold *fold, float *outputs, GError **error)
{
    const fitting *f = data;
    g_autofree size_t *train = members_at(f, fold->train, fold->n_train),
                      *test = members_at(f, fold->test, fold->n_test);
    g_autoptr(lt_learner) ridge = fit_ridge(f, fold->settings, train, fold->n_train, error);
    if (!ridge)
        return false;
    g_autoptr(lt_matrix) features =
        lt_matrix_select(features_of(f, lt_setting_text(fold->settings, "pooling")), test, fold->n_test);
    g_autofree float *totals = lt_learner_predict(ridge, features, NULL);
    memcpy(outputs, totals, fold->n_test * sizeof *outputs);
    return true;
}

/* Each item's mean beside the mean of all, drawn towards the scale's own weight as by a few more people. */
static void fit_item_weights(const fitting *f, const size_t *members, size_t count, float *weights)
{
    enum { PRIOR_PEOPLE = 5 };
    const lt_scale *scale = f->basis.scale;
    double shares[LT_MAX_ITEMS] = {0}, mean = 0;
    for (size_t item = 0; f->cohort->has_items && item < scale->n_items; item++) {
        for (size_t i = 0; i < count; i++)
            shares[item] +=
                (double)f->cohort->members[members[i]].truth->answers[item].value / scale->items[item].most;
        mean += shares[item] / (double)scale->n_items;
    }
    for (size_t item = 0; item < scale->n_items; item++) {
        double prior = scale->items[item].weight;
        weights[item] = (float)(mean > 0 ? ((double)count * shares[item] / mean + PRIOR_PEOPLE * prior) /
                                               (double)(count + PRIOR_PEOPLE)
                                         : prior);
    }
}

static bool fit(lt_calibration *c, fitting f, const size_t *subset, size_t count, GError **error)
{
    f.members = subset;
    g_autofree size_t *members = members_at(&f, NULL, count);
    g_autofree float *totals = totals_of(&f, members, count);
    g_autofree size_t *groups = lt_cohort_groups(f.cohort, members, count);
    g_autoptr(lt_json) grid = json_tokener_parse(GRID);
    lt_validation validation = {.plan = {.n_rows = count,
                                         .n_classes = 0,
                                         .targets = totals,
                                         .groups = groups,
                                         .n_folds = N_TUNING_FOLDS,
                                         .seed = f.seed},
                                .method = run_tuning_fold,
                                .data = &f,
                                .metric = LT_RMSE};
    g_autoptr(lt_json) tuned = lt_tune(&validation, grid, error);
    if (!tuned)
        return false;
    const lt_json *choice = json_object_object_get(tuned, "settings");
    *c = (lt_calibration){.basis = f.basis,
                          .pooling = g_strdup(lt_json_get_string(choice, "pooling", "")),
                          .ridge = fit_ridge(&f, choice, members, count, error)};
    fit_item_weights(&f, members, count, c->weights);
    return c->ridge != NULL;
}

static bool run_fold(void *data, const lt_fold *fold, lt_answer *answers, GError **error)
{
    const fitting *f = data;
    size_t n_items = f->basis.scale->n_items;
    g_auto(lt_calibration) c = {0};
    if (!fit(&c, *f, fold->train, fold->n_train, error))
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
    g_autoptr(GHashTable) features =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)lt_matrix_free);
    fitting f = {.basis = {.scale = cohort->scale,
                           .constants = constants,
                           .width = lt_predictor_embedding_size(model)},
                 .cohort = cohort,
                 .evidence = evidence,
                 .features = features,
                 .seed = request->seed};
    g_auto(lt_calibration) c = {0};
    if (!lt_cohort_describe(cohort, run_fold, &f, N_FOLDS, request, record, error) ||
        !fit(&c, f, NULL, cohort->count, error))
        return false;
    g_autofree float *totals = lt_learner_predict(c.ridge, features_of(&f, c.pooling), NULL);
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
    .defaults = NULL,
    .run = run,
};
