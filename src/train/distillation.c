#include "train/distillation.h"

#include "nn/pruning.h"

enum { VARY_STREAM = 0xFFFF, PRUNING_BATCHES = 24, PRUNING_BATCH_SIZE = 32 };
/* Softened odds show how unlikely the teacher holds a label to be, which decides what is left to it. */
static const float TEMPERATURE = 2;
static const float EXIT_WEIGHT = 0.15F;

typedef struct {
    const lt_distillation *job;
    lt_pass *of_teacher, *of_student;
    lt_buffer of_outputs, of_states;
} lesson;

static void add_example(const lt_distillation *job, lt_batch *batch, size_t index, uint64_t seed)
{
    const lt_example *example = lt_dataset_at(job->train, index);
    g_autoptr(GString) text = g_string_new(example->text), context = g_string_new(example->context);
    lt_random random = lt_random_new(seed, VARY_STREAM + index);
    if (text->len > 0)
        job->vary(job->train, example, &random, text, context);
    g_autoptr(GArray) tokens = lt_model_tokenize(job->model, text->str, text->len),
                      context_tokens = lt_model_tokenize(job->model, context->str, context->len);
    size_t max_length = job->model->network->encoder.shape.max_length;
    lt_batch_add(batch, job->model->tokenizer, (lt_token *)tokens->data, MIN(tokens->len, max_length - 2),
                 context_tokens, max_length);
}

static void fill_batch(const lt_distillation *job, lt_pass *pass, const size_t *examples, size_t count,
                       uint64_t seed)
{
    lt_batch_reset(&pass->batch);
    for (size_t i = 0; i < count; i++)
        add_example(job, &pass->batch, examples[i], seed);
}

static void run_sample(void *data)
{
    const lesson *self = data;
    lt_random random = lt_random_new(0, 0);
    for (size_t batch = 0; batch < PRUNING_BATCHES; batch++) {
        size_t examples[PRUNING_BATCH_SIZE];
        for (size_t i = 0; i < PRUNING_BATCH_SIZE; i++)
            examples[i] = lt_random_below(&random, self->job->train->examples->len);
        fill_batch(self->job, self->of_teacher, examples, PRUNING_BATCH_SIZE, batch);
        lt_network_forward(self->job->model->network, self->of_teacher, LT_WANT_STATES);
    }
}

static void soften(float *softened, const lt_heads *heads, const float *outputs)
{
    for (size_t i = 0; i < heads->n_outputs; i++)
        softened[i] = outputs[i] / TEMPERATURE;
}

/* What is lost beyond the teacher's own uncertainty. */
static double outputs_loss(const lt_distillation *job, const float *outputs, const float *taught,
                           float *gradient, float weight)
{
    const lt_heads *heads = &job->train->heads;
    g_autofree float *softened = g_new(float, heads->n_outputs), *targets = g_new(float, heads->n_outputs);
    soften(softened, heads, taught);
    for (const lt_head *head = heads->items; head < heads->items + heads->count; head++)
        lt_head_predict(head, targets + head->offset, softened);
    job->forget(heads, targets);
    double least = lt_heads_loss(heads, false, softened, targets, NULL, 0);
    soften(softened, heads, outputs);
    double loss = lt_heads_loss(heads, false, softened, targets, gradient, weight * TEMPERATURE);
    return weight * TEMPERATURE * TEMPERATURE * (loss - least);
}

/* The squared error, as a share of the squares of the teacher's states. */
static double states_loss(const float *states, const float *taught, size_t size, float *gradient,
                          float weight)
{
    const lt_kernels *kernels = lt_kernels_get();
    float scale = weight / kernels->sum_squares(taught, size);
    for (size_t i = 0; i < size; i++)
        gradient[i] = 2 * scale * (states[i] - taught[i]);
    return kernels->sum_squares(gradient, size) / (4 * scale);
}

static double step(void *data, const size_t *examples, size_t count, uint64_t seed)
{
    lesson *self = data;
    const lt_distillation *job = self->job;
    const lt_network *teacher = job->teacher->network, *student = job->model->network->student;
    fill_batch(job, self->of_teacher, examples, count, seed);
    lt_batch_copy(&self->of_student->batch, &self->of_teacher->batch);
    lt_network_forward(teacher, self->of_teacher, LT_WANT_ATTENTION);
    lt_network_forward(student, self->of_student, LT_WANT_STATES);

    size_t width = student->heads.n_outputs, n_classifiers = student->n_exits + 1,
           size = self->of_student->batch.ids->len * student->encoder.shape.hidden;
    float *of_outputs = lt_buffer_floats(&self->of_outputs, n_classifiers * count * width),
          *of_states = lt_buffer_floats(&self->of_states, n_classifiers * size);
    const float *taught = self->of_teacher->classifiers[teacher->n_exits].outputs.data;
    double loss = 0;
    for (size_t index = 0; index < n_classifiers; index++) {
        const lt_classifier_tape *tape = &self->of_student->classifiers[index];
        loss += states_loss(tape->states, self->of_teacher->classifiers[index].states, size,
                            of_states + index * size, job->states_weight);
        float weight = (index < student->n_exits ? EXIT_WEIGHT : 1) / (float)count;
        for (size_t i = 0; i < count; i++)
            loss += outputs_loss(job, (float *)tape->outputs.data + i * width, taught + i * width,
                                 of_outputs + (index * count + i) * width, weight);
    }
    lt_network_backward(student, self->of_student,
                        &(lt_network_gradients){.outputs = of_outputs, .states = of_states});
    return loss;
}

bool lt_distil(const lt_train_request *request, const lt_distillation *job, lt_json *record, GError **error)
{
    lt_network *network = job->model->network;
    g_autoptr(lt_pass) of_teacher = lt_pass_new(network), of_student = lt_pass_new(network->student);
    of_teacher->compute.pool = request->pool;
    of_student->compute = (lt_compute){.pool = request->pool, .training = true, .narrow = true};
    lesson self = {.job = job, .of_teacher = of_teacher, .of_student = of_student};
    if (!network->student->classifier.output.weight->values)
        lt_prune_into_student(network, run_sample, &self);
    for (size_t i = 0; i < network->parameters->len; i++) {
        lt_parameter *parameter = network->parameters->pdata[i];
        if (g_str_has_prefix(parameter->name, LT_STUDENT_PREFIX))
            lt_parameter_unfreeze(parameter);
    }
    lt_json_set(lt_json_set_object(record, "data"), "train", lt_dataset_describe(job->train));
    g_auto(lt_schedule) schedule = lt_schedule_from(request, record);
    lt_trainee trainee = {.parameters = network->parameters,
                          .n_examples = job->train->examples->len,
                          .step = step,
                          .data = &self};
    lt_json *history = lt_train(&trainee, &schedule, request->pool, request->observer, error);
    lt_buffer_clear(&self.of_outputs);
    lt_buffer_clear(&self.of_states);
    if (history)
        lt_json_set(record, "training", history);
    return history != NULL;
}
