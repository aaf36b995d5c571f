/* Fits the linear methods of jobs/interview/trained/linear.h. */
#include "jobs/interview/trained/linear.h"
#include "recipes/alhanai/fitting.h"

enum { INNER_FOLDS = 3 };

typedef struct {
    lt_examples examples;
    const lt_fitting *fitting;
    bool sparse;
} linear_task;

static lt_learner *fit_task(const linear_task *task, const lt_examples *examples, GError **error)
{
    double penalty = lt_setting_number(task->fitting->settings, examples->n_classes ? "penalty" : "ridge");
    return lt_linear_fit(examples, (lt_linear_options){penalty, task->sparse}, task->fitting->pool, error);
}

static linear_task response_task(const lt_model_inputs *inputs, const lt_response_labels *labels,
                                 const lt_fitting *fitting)
{
    return (linear_task){.examples = {.features = inputs->rows[0],
                                      .targets = labels->targets,
                                      .n_classes = fitting->study->is_binary ? 2 : 0,
                                      .weights = labels->weights},
                         .fitting = fitting,
                         .sparse = true};
}

bool lt_context_free_fit(lt_interview_model *model, const lt_model_inputs *inputs, const lt_fitting *fitting,
                         GError **error)
{
    g_auto(lt_response_labels) labels = lt_response_labels_of(fitting->study, model->design->views[0]);
    linear_task task = response_task(inputs, &labels, fitting);
    model->branches[0].window = model->branches[0].stride = 1;
    model->learner = fit_task(&task, &task.examples, error);
    return model->learner;
}

bool lt_pooled_fit(lt_interview_model *model, const lt_model_inputs *inputs, const lt_fitting *fitting,
                   GError **error)
{
    const lt_study *study = fitting->study;
    g_autoptr(lt_matrix) pooled = lt_matrix_new(study->cases->len, inputs->rows[0]->n_columns);
    lt_span span = {0};
    for (guint i = 0; i < study->cases->len; i++) {
        span = (lt_span){span.end, span.end + lt_case_at(study, i)->interview->responses->len};
        lt_pool_responses(model->branches[0].view, inputs->rows[0], span,
                          pooled->values + i * pooled->n_columns);
    }
    linear_task task = {{.features = pooled,
                         .targets = study->targets,
                         .n_classes = study->is_binary ? 2 : 0,
                         .weights = study->weights},
                        fitting};
    model->branches[0].window = model->branches[0].stride = G_MAXINT32;
    model->learner = fit_task(&task, &task.examples, error);
    return model->learner;
}

static bool run_inner_fold(void *data, const lt_fold *fold, float *outputs, GError **error)
{
    const linear_task *task = data;
    lt_examples train = task->examples;
    train.rows = fold->train;
    train.n_rows = fold->n_train;
    g_autoptr(lt_learner) learner = fit_task(task, &train, error);
    g_autoptr(lt_matrix) test = lt_matrix_select(train.features, fold->test, fold->n_test);
    if (learner)
        lt_linear_predict(learner, test, outputs);
    return learner;
}

/* A question is judged by the answers of people whom the learner has not seen. On those it was fitted to,
 * every question looks good. */
bool lt_weighted_fit(lt_interview_model *model, const lt_model_inputs *inputs, const lt_fitting *fitting,
                     GError **error)
{
    g_auto(lt_response_labels) labels = lt_response_labels_of(fitting->study, model->design->views[0]);
    linear_task task = response_task(inputs, &labels, fitting);
    lt_validation inner = {.plan = {.n_rows = inputs->rows[0]->n_rows,
                                    .n_classes = task.examples.n_classes,
                                    .targets = labels.targets,
                                    .groups = labels.people,
                                    .n_folds = INNER_FOLDS,
                                    .seed = fitting->seed},
                           .method = run_inner_fold,
                           .data = &task,
                           .n_outputs = 1};
    g_autofree float *values = lt_cross_validate(&inner, error);
    if (!values)
        return false;
    model->least_similarity = lt_setting_number(fitting->settings, "similarity");
    model->questions = lt_questions_fit(fitting, model->least_similarity, values, &labels, error);
    return model->questions && lt_context_free_fit(model, inputs, fitting, error);
}
