/* Fits the bi-LSTMs and the fusion of jobs/interview/trained/sequence.h. */
#include "jobs/interview/trained/sequence.h"

#include "base/memory.h"
#include "recipes/alhanai/fitting.h"
#include "train/sequences.h"

enum {
    HELD_OUT_PARTS = 5,
    LEAST_PEOPLE_TO_HOLD_OUT = 20,
    FUSION_UNITS = 16,
    FUSION_BATCH = 32,
    LEAST_STEPS_AN_EPOCH = 8
};
static const double FUSION_RATE = 3e-3, FUSION_DROPOUT = 0.2, ADAM_DECAY = 0.01, GRADIENT_CLIP = 1;

/* Of one kind of example, those to learn from and those that choose the best epoch. */
typedef struct {
    GArray *series[2], *targets[2], *weights[2];
} examples;

static examples start_examples(void)
{
    examples e;
    for (int side = 0; side < 2; side++) {
        e.series[side] = g_array_new(FALSE, FALSE, sizeof(lt_time_series));
        e.targets[side] = g_array_new(FALSE, FALSE, sizeof(float));
        e.weights[side] = g_array_new(FALSE, FALSE, sizeof(float));
    }
    return e;
}

static void clear_examples(examples *e)
{
    for (int side = 0; side < 2; side++) {
        g_array_unref(e->series[side]);
        g_array_unref(e->targets[side]);
        g_array_unref(e->weights[side]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(examples, clear_examples)

typedef struct {
    lt_interview_model *model;
    const lt_model_inputs *inputs;
    const lt_fitting *fitting;
    size_t *parts; /* of each case; part 0 is held out. NULL in a small study */
} training;

/* Each of a case's `n_windows` gets an equal share of its weight. */
static void add_example(examples *e, const training *t, size_t index, lt_time_series series, size_t n_windows)
{
    int side = t->parts && t->parts[index] == 0;
    float weight = t->fitting->study->weights[index] / (float)n_windows;
    g_array_append_val(e->series[side], series);
    g_array_append_val(e->targets[side], t->fitting->study->targets[index]);
    g_array_append_val(e->weights[side], weight);
}

static lt_sequence_examples finish_side(examples *e, int side)
{
    size_t count = e->series[side]->len;
    float *weights = (float *)e->weights[side]->data;
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    for (size_t i = 0; i < count; i++)
        weights[i] *= (float)((double)count / total);
    return (lt_sequence_examples){.count = count,
                                  .sequences = (lt_time_series *)e->series[side]->data,
                                  .targets = (float *)e->targets[side]->data,
                                  .weights = weights};
}

static lt_sequence_network *train_network(const training *t, const lt_sequence_shape *shape, examples *e,
                                          lt_schedule schedule, GError **error)
{
    const lt_fitting *fitting = t->fitting;
    g_auto(lt_heads) heads = {0};
    lt_heads_add(&heads, "outcome", t->model->is_binary ? LT_MANY_LABELS : LT_REGRESSION,
                 (const char *[]){"outcome", NULL});
    g_autoptr(lt_sequence_network) network = lt_sequence_network_new(shape, &heads, fitting->seed);
    lt_sequence_task task = {.training = finish_side(e, 0), .validation = finish_side(e, 1), .narrow = true};
    if (task.training.count == 0) {
        lt_fail(error, LT_ERROR_INPUT, "too few interviews have both words and sound to fuse them");
        return NULL;
    }
    /* Short interviews give one window each, and an epoch would be a single step. */
    schedule.batch_size = MIN(schedule.batch_size, lt_divide_up(task.training.count, LEAST_STEPS_AN_EPOCH));
    schedule.epochs = lt_setting_count(fitting->settings, "epochs");
    schedule.patience = lt_setting_count(fitting->settings, "patience");
    schedule.seed = fitting->seed;
    schedule.optimizer.clip = GRADIENT_CLIP;
    schedule.optimizer.weight_decay = schedule.optimizer.momentum > 0 ? 0 : ADAM_DECAY;
    g_autoptr(lt_json) history =
        lt_sequence_network_train(network, &task, &schedule, fitting->pool, fitting->observer, error);
    return history ? g_steal_pointer(&network) : NULL;
}

static double setting_of(const training *t, size_t branch, const char *name)
{
    g_autofree char *key =
        g_strconcat(t->model->design->views[branch] == LT_VIEW_VOICE ? "audio-" : "text-", name, NULL);
    return lt_setting_number(t->fitting->settings, key);
}

static bool fit_branch(const training *t, size_t index, GError **error)
{
    lt_branch *branch = &t->model->branches[index];
    const lt_study *study = t->fitting->study;
    branch->window = (size_t)setting_of(t, index, "window");
    branch->stride = MIN((size_t)setting_of(t, index, "stride"), branch->window);
    g_auto(examples) e = start_examples();
    for (size_t i = 0, row = 0; i < study->cases->len; i++) {
        const lt_interview *interview = lt_case_at(study, i)->interview;
        g_autoptr(GArray) windows = lt_response_windows_cut(branch, 1, interview->responses->len);
        for (guint k = 0; lt_response_view_sees(branch->view->kind, interview) && k < windows->len; k++)
            add_example(&e, t, i,
                        lt_response_series(t->inputs->rows[index], row,
                                           g_array_index(windows, lt_response_window, k).spans[0]),
                        windows->len);
        row += interview->responses->len;
    }
    lt_sequence_shape shape = {
        .n_inputs = branch->view->width,
        .reduction = LT_REDUCE_LSTM,
        .lstm = {.n_layers = (size_t)setting_of(t, index, "layers"),
                 .n_units = (size_t)setting_of(t, index, "units"),
                 .merge = branch->view->kind == LT_VIEW_VOICE ? LT_MERGE_PRODUCT : LT_MERGE_CONCATENATE,
                 .input_dropout = (float)setting_of(t, index, "dropout"),
                 .recurrent_dropout = (float)setting_of(t, index, "recurrent-dropout")}};
    lt_schedule schedule = {.batch_size = (size_t)setting_of(t, index, "batch"),
                            .learning_rate = setting_of(t, index, "rate"),
                            .optimizer.momentum = setting_of(t, index, "momentum")};
    branch->network = train_network(t, &shape, &e, schedule, error);
    return branch->network;
}

static bool fit_fusion(const training *t, GError **error)
{
    lt_interview_model *model = t->model;
    const lt_study *study = t->fitting->study;
    size_t width = lt_fusion_width(model);
    g_autoptr(GArray) joined = g_array_new(FALSE, FALSE, width * sizeof(float));
    g_autofree size_t *starts = g_new0(size_t, study->cases->len + 1);
    for (size_t i = 0, row = 0; i < study->cases->len; i++) {
        const lt_interview *interview = lt_case_at(study, i)->interview;
        g_autoptr(GArray) windows =
            lt_response_windows_cut(model->branches, LT_MAX_BRANCHES, interview->responses->len);
        lt_model_inputs inputs = *t->inputs;
        for (size_t branch = 0; branch < LT_MAX_BRANCHES; branch++)
            inputs.seen[branch] = lt_response_view_sees(model->design->views[branch], interview);
        g_array_set_size(joined, starts[i + 1] = starts[i] + windows->len);
        lt_fusion_join(model, &inputs, row, (lt_response_window *)windows->data, windows->len,
                       (float *)joined->data + starts[i] * width, t->fitting->pool);
        row += interview->responses->len;
    }
    lt_matrix all = {.n_rows = joined->len, .n_columns = width, .values = (float *)joined->data};
    model->fusion_scaler = lt_scaler_fit(&all);
    g_autoptr(lt_matrix) scaled = lt_scaler_apply(model->fusion_scaler, &all);
    g_auto(examples) e = start_examples();
    for (size_t i = 0; i < study->cases->len; i++)
        for (size_t k = starts[i]; k < starts[i + 1]; k++)
            add_example(&e, t, i, lt_response_series(scaled, k, (lt_span){0, 1}), starts[i + 1] - starts[i]);
    lt_sequence_shape shape = {
        .n_inputs = width,
        .reduction = LT_REDUCE_MEAN,
        .dense = {.n_layers = 1, .n_units = FUSION_UNITS, .activation = LT_TANH, .dropout = FUSION_DROPOUT}};
    model->fusion = train_network(
        t, &shape, &e, (lt_schedule){.batch_size = FUSION_BATCH, .learning_rate = FUSION_RATE}, error);
    return model->fusion;
}

bool lt_sequence_fit(lt_interview_model *model, const lt_model_inputs *inputs, const lt_fitting *fitting,
                     GError **error)
{
    lt_fold_plan plan = lt_study_plan(fitting->study, HELD_OUT_PARTS, fitting->seed);
    g_autofree size_t *parts = lt_groups_count(plan.groups, plan.n_rows) >= LEAST_PEOPLE_TO_HOLD_OUT
                                   ? lt_folds_assign(&plan, NULL)
                                   : NULL;
    training t = {.model = model, .inputs = inputs, .fitting = fitting, .parts = parts};
    return fit_branch(&t, 0, error) &&
           (model->design->n_branches == 1 || (fit_branch(&t, 1, error) && fit_fusion(&t, error)));
}
