#include "train/sequences.h"

/* An output is trained towards (target - mean) / deviation. */
typedef struct {
    float mean, deviation;
} scaling;

typedef struct {
    const lt_sequence_network *network;
    const lt_sequence_task *task;
    const scaling *scalings;
    float *targets; /* of one example, scaled */
    lt_sequence_pass *pass;
    lt_compute *compute;
} trainer;

static scaling measure_output(const lt_sequence_examples *examples, size_t output, size_t n_outputs)
{
    double count = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < examples->count; i++) {
        double target = examples->targets[i * n_outputs + output], change = target - mean;
        if (isnan(target))
            continue;
        mean += change / ++count;
        squares += change * (target - mean);
    }
    return (scaling){(float)mean, squares > 0 ? (float)sqrt(squares / count) : 1};
}

static scaling *measure_outputs(const lt_heads *heads, const lt_sequence_examples *examples)
{
    scaling *scalings = g_new(scaling, heads->n_outputs);
    for (const lt_head *head = heads->items; head < heads->items + heads->count; head++)
        for (size_t i = head->offset; i < head->offset + head->count; i++)
            scalings[i] =
                head->kind == LT_REGRESSION ? measure_output(examples, i, heads->n_outputs) : (scaling){0, 1};
    return scalings;
}

/* Makes the last layer give outputs on the targets' own scale. */
static void undo_scaling(lt_sequence_network *network, const scaling *scalings)
{
    const lt_linear *last = &network->dense[network->shape.dense.n_layers];
    for (size_t output = 0; output < last->n_out; output++) {
        for (size_t i = 0; i < last->n_in; i++)
            last->weight->values[output * last->n_in + i] *= scalings[output].deviation;
        float *bias = &last->bias->values[output];
        *bias = *bias * scalings[output].deviation + scalings[output].mean;
    }
}

/* An example's part in the mean loss of `count`. `gradient` may be NULL. */
static double loss_share(const trainer *t, const lt_sequence_examples *examples, size_t index, size_t count,
                         const float *outputs, float *gradient)
{
    const lt_heads *heads = &t->network->heads;
    for (size_t i = 0; i < heads->n_outputs; i++)
        t->targets[i] = (examples->targets[index * heads->n_outputs + i] - t->scalings[i].mean) /
                        t->scalings[i].deviation;
    float share = (examples->weights ? examples->weights[index] : 1) / (float)count;
    return share * lt_heads_loss(heads, false, outputs, t->targets, gradient, share);
}

static double take_step(void *data, const size_t *chosen, size_t count, uint64_t seed)
{
    const trainer *t = data;
    size_t n_outputs = t->network->heads.n_outputs;
    g_autofree lt_series *batch = g_new(lt_series, count);
    g_autofree float *gradient = g_new(float, count *n_outputs);
    for (size_t i = 0; i < count; i++)
        batch[i] = t->task->training.sequences[chosen[i]];
    t->compute->seed = seed;
    const float *outputs = lt_sequence_forward(t->pass, t->compute, batch, count);
    double loss = 0;
    for (size_t i = 0; i < count; i++)
        loss += loss_share(t, &t->task->training, chosen[i], count, outputs + i * n_outputs,
                           gradient + i * n_outputs);
    lt_sequence_backward(t->pass, t->compute, gradient);
    return loss;
}

static double validate(void *data)
{
    const trainer *t = data;
    const lt_sequence_examples *examples = &t->task->validation;
    size_t n_outputs = t->network->heads.n_outputs;
    g_autofree float *outputs = g_new(float, examples->count *n_outputs);
    lt_sequence_network_predict(t->network, t->compute->pool, examples->sequences, examples->count, outputs,
                                NULL);
    double loss = 0;
    for (size_t i = 0; i < examples->count; i++)
        loss += loss_share(t, examples, i, examples->count, outputs + i * n_outputs, NULL);
    return loss;
}

lt_json *lt_sequence_network_train(lt_sequence_network *network, const lt_sequence_task *task,
                                   const lt_schedule *schedule, lt_pool *pool, const lt_observer *observer,
                                   GError **error)
{
    g_autofree scaling *scalings = measure_outputs(&network->heads, &task->training);
    g_autofree float *targets = g_new(float, network->heads.n_outputs);
    g_autoptr(lt_sequence_pass) pass = lt_sequence_pass_new(network);
    g_auto(lt_compute) compute = {pool, .training = true, .dropout = true, .bf16 = task->bf16};
    trainer t = {network, task, scalings, targets, pass, &compute};
    lt_trainee trainee = {network->parameters, task->training.count, take_step,
                          task->validation.count > 0 ? validate : NULL, &t};
    lt_json *history = lt_train(&trainee, schedule, pool, observer, error);
    if (history)
        undo_scaling(network, scalings);
    return history;
}
