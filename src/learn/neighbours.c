/* Learners that average training labels: those of the nearest rows, or those of all rows. */
#include "learn/distances.h"
#include "learn/methods.h"

#include <math.h>
#include <string.h>

static void add_vote(const lt_fitted *model, float target, double weight, double *votes)
{
    if (model->n_classes > 0)
        votes[(size_t)target] += weight;
    else
        votes[0] += weight * target;
}

/* Parameters: the answer. */
bool lt_fit_constant(lt_fitted *model, const lt_fit_job *job, G_GNUC_UNUSED GError **error)
{
    const lt_examples *examples = &job->examples;
    g_autofree double *votes = g_new0(double, lt_fitted_n_outputs(model));
    double total = 0;
    for (size_t i = 0; i < examples->features->n_rows; i++) {
        add_vote(model, examples->targets[i], examples->weights[i], votes);
        total += examples->weights[i];
    }
    float *answer = lt_fitted_allocate(model, lt_fitted_n_outputs(model));
    for (size_t c = 0; c < model->n_parameters; c++)
        answer[c] = votes[c] / total;
    return true;
}

static void predict_constant(const lt_fitted *model, const lt_matrix *features, float *outputs,
                             G_GNUC_UNUSED lt_pool *pool)
{
    for (size_t i = 0; i < features->n_rows; i++)
        memcpy(outputs + i * model->n_parameters, model->parameters, model->n_parameters * sizeof(float));
}

static bool constant_is_sound(const lt_fitted *model)
{
    return model->n_parameters == lt_fitted_n_outputs(model);
}

const lt_fitted_kind lt_constant_predictor = {predict_constant, constant_is_sound};

/* The links. Parameters: each row's target, then each row's weight. */
enum { N_NEIGHBOURS, BY_DISTANCE, N_LINKS };

bool lt_fit_knn(lt_fitted *model, const lt_fit_job *job, G_GNUC_UNUSED GError **error)
{
    size_t n_rows = job->examples.features->n_rows;
    model->rows = lt_matrix_select(job->examples.features, NULL, n_rows);
    float *parameters = lt_fitted_allocate(model, 2 * n_rows);
    memcpy(parameters, job->examples.targets, n_rows * sizeof(float));
    memcpy(parameters + n_rows, job->examples.weights, n_rows * sizeof(float));
    model->n_links = N_LINKS;
    model->links = g_new(int32_t, N_LINKS);
    model->links[N_NEIGHBOURS] = MIN(job->settings.neighbours, n_rows);
    model->links[BY_DISTANCE] = job->settings.by_distance;
    return true;
}

static void predict_knn(const lt_fitted *model, const lt_matrix *features, float *outputs, lt_pool *pool)
{
    size_t k = model->links[N_NEIGHBOURS], n_outputs = lt_fitted_n_outputs(model);
    const float *targets = model->parameters, *weights = targets + model->rows->n_rows;
    g_autofree lt_neighbour *nearest = lt_nearest(features, model->rows, k, pool);
    for (size_t i = 0; i < features->n_rows; i++) {
        g_autofree double *votes = g_new0(double, n_outputs);
        double total = 0;
        for (const lt_neighbour *near = nearest + i * k; near < nearest + (i + 1) * k; near++) {
            double distance = model->links[BY_DISTANCE] ? sqrtf(CLAMP(near->square, 1e-20F, 1e30F)) : 1;
            add_vote(model, targets[near->index], weights[near->index] / distance, votes);
            total += weights[near->index] / distance;
        }
        for (size_t c = 0; c < n_outputs; c++)
            outputs[i * n_outputs + c] = votes[c] / total;
    }
}

static bool knn_is_sound(const lt_fitted *model)
{
    if (!model->rows || model->n_links != N_LINKS || model->n_parameters != 2 * model->rows->n_rows)
        return false;
    for (size_t i = 0; i < model->rows->n_rows && model->n_classes > 0; i++)
        if (model->parameters[i] < 0 || model->parameters[i] >= model->n_classes)
            return false;
    return model->links[N_NEIGHBOURS] > 0 && (size_t)model->links[N_NEIGHBOURS] <= model->rows->n_rows;
}

const lt_fitted_kind lt_knn_predictor = {predict_knn, knn_is_sound};
