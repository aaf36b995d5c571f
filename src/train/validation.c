#include "train/validation.h"

#include <math.h>
#include <string.h>

static size_t count_outputs(const lt_validation *validation)
{
    return validation->n_outputs ? validation->n_outputs : MAX(validation->plan.n_classes, 1);
}

/* `rows` has the number by which the method knows each of the plan's rows, or is NULL. */
static bool run_fold(const lt_validation *validation, const size_t *rows, const size_t *folds, lt_fold fold,
                     float *outputs, GError **error)
{
    size_t n_rows = validation->plan.n_rows, width = count_outputs(validation);
    g_autofree size_t *train = g_new(size_t, n_rows), *test = g_new(size_t, n_rows);
    for (size_t i = 0; i < n_rows; i++)
        *(folds[i] == fold.index ? &test[fold.n_test++] : &train[fold.n_train++]) = rows ? rows[i] : i;
    fold.train = train;
    fold.test = test;
    g_autofree float *held_out = g_malloc0_n(fold.n_test, width * sizeof(float));
    if (!validation->method(validation->data, &fold, held_out, error)) {
        g_prefix_error(error, "fold %zu of %zu: ", fold.index + 1, validation->plan.n_folds);
        return false;
    }
    for (size_t i = 0, next = 0; i < n_rows; i++)
        if (folds[i] == fold.index)
            memcpy(outputs + i * width, held_out + next++ * width, width * sizeof(float));
    return true;
}

static float *run_trial(const lt_validation *validation, const size_t *rows, const size_t *folds,
                        size_t trial, size_t n_trials, GError **error)
{
    size_t n_folds = validation->plan.n_folds;
    g_autofree float *outputs =
        g_malloc_n(validation->plan.n_rows, count_outputs(validation) * sizeof(float));
    for (size_t index = 0; index < n_folds; index++) {
        if (!run_fold(validation, rows, folds, (lt_fold){index, .trial = trial}, outputs, error))
            return NULL;
        lt_observer_progress(validation->observer, n_trials > 1 ? "Tuning" : "Cross-validating",
                             trial * n_folds + index + 1, n_trials * n_folds, NULL);
    }
    return g_steal_pointer(&outputs);
}

float *lt_cross_validate(const lt_validation *validation, GError **error)
{
    g_autofree size_t *folds = lt_folds_assign(&validation->plan, error);
    return folds ? run_trial(validation, NULL, folds, 0, 1, error) : NULL;
}

static double score_outputs(const lt_validation *validation, const float *outputs)
{
    if (validation->score)
        return validation->score(validation->data, outputs);
    const lt_fold_plan *plan = &validation->plan;
    g_assert((validation->metric >= LT_ACCURACY) == (plan->n_classes > 0));
    return lt_metric_value(&(lt_predictions){plan->n_rows, plan->n_classes, plan->targets, outputs},
                           validation->metric);
}

double *lt_tune(const lt_validation *validation, const size_t *rows, size_t count, size_t n_trials,
                size_t *best, GError **error)
{
    g_autofree float *targets = g_new(float, count);
    g_autofree size_t *groups = validation->plan.groups ? g_new(size_t, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        targets[i] = validation->plan.targets[rows ? rows[i] : i];
        if (groups)
            groups[i] = validation->plan.groups[rows ? rows[i] : i];
    }
    lt_validation part = *validation;
    part.plan.n_rows = count;
    part.plan.targets = targets;
    part.plan.groups = groups;
    g_autofree size_t *folds = lt_folds_assign(&part.plan, error);
    g_autofree double *scores = g_new(double, n_trials);
    double sign = !part.score && lt_metric_is_loss(part.metric) ? -1 : 1, top = -INFINITY;
    for (size_t trial = 0; trial < n_trials; trial++) {
        g_autofree float *outputs = folds ? run_trial(&part, rows, folds, trial, n_trials, error) : NULL;
        if (!outputs)
            return NULL;
        scores[trial] = score_outputs(&part, outputs);
        if (trial == 0 || sign * scores[trial] > top)
            *best = trial;
        top = fmax(top, sign * scores[trial]);
    }
    return g_steal_pointer(&scores);
}

bool lt_learner_run_fold(lt_learner_settings settings, lt_examples examples, uint64_t seed, lt_pool *pool,
                         const lt_fold *fold, float *outputs, GError **error)
{
    examples.rows = fold->train;
    examples.n_rows = fold->n_train;
    g_autoptr(lt_learner) learner = lt_learner_fit(settings, &examples, seed, pool, error);
    if (!learner)
        return false;
    g_autoptr(lt_matrix) test = lt_matrix_select(examples.features, fold->test, fold->n_test);
    g_autofree float *predicted = lt_learner_predict(learner, test, pool);
    memcpy(outputs, predicted, fold->n_test * MAX(examples.n_classes, 1) * sizeof(float));
    return true;
}
