/* A sequence network's forward and backward passes. */
#include "kernels/kernels.h"
#include "nn/sequence_network.h"

/* Prediction ends a batch at this many sequences, or once it has this many steps. */
enum { BATCH_SEQUENCES = 16 * LT_PANEL, BATCH_STEPS = 1 << 14 };

typedef struct {
    lt_buffer input, dropped, output;
    const float *read; /* `input` or `dropped` */
} dense_values;

struct lt_sequence_pass {
    const lt_sequence_network *network;
    const lt_time_series *given, *sequences; /* the second always holds vectors */
    size_t count, n_rows;
    lt_buffer looked_up, word_vectors, input_gradient;
    lt_lstm_pass *lstm;
    lt_buffer patches, responses, winners;
    dense_values *dense;
    lt_buffer gradients[2];
};

/* Turns each sequence into a row of `out`. `input_gradient` may be NULL; its sequences lie end to end. */
typedef struct {
    void (*forward)(lt_sequence_pass *pass, lt_compute *compute, float *out);
    void (*backward)(lt_sequence_pass *pass, lt_compute *compute, float *input_gradient,
                     const float *out_gradient);
} reduction;

lt_sequence_pass *lt_sequence_pass_new(const lt_sequence_network *network)
{
    lt_sequence_pass *pass = g_new0(lt_sequence_pass, 1);
    pass->network = network;
    pass->lstm = network->lstm ? lt_lstm_pass_new(network->lstm) : NULL;
    pass->dense = g_new0(dense_values, network->shape.dense.n_layers + 1);
    return pass;
}

void lt_sequence_pass_free(lt_sequence_pass *pass)
{
    lt_buffer *buffers[] = {&pass->looked_up,    &pass->word_vectors, &pass->input_gradient,
                            &pass->patches,      &pass->responses,    &pass->winners,
                            &pass->gradients[0], &pass->gradients[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        lt_buffer_clear(buffers[i]);
    for (size_t i = 0; i <= pass->network->shape.dense.n_layers; i++) {
        lt_buffer_clear(&pass->dense[i].input);
        lt_buffer_clear(&pass->dense[i].dropped);
        lt_buffer_clear(&pass->dense[i].output);
    }
    g_clear_pointer(&pass->lstm, lt_lstm_pass_free);
    g_free(pass->dense);
    g_free(pass);
}

static const lt_time_series *look_up(lt_sequence_pass *pass)
{
    const lt_parameter *table = pass->network->table;
    lt_time_series *sequences = lt_buffer_reserve(&pass->looked_up, pass->count * sizeof(lt_time_series));
    float *row = lt_buffer_floats(&pass->word_vectors, pass->n_rows * table->columns);
    for (size_t i = 0; i < pass->count; i++) {
        sequences[i] = (lt_time_series){row, pass->given[i].length};
        for (size_t step = 0; step < sequences[i].length; step++, row += table->columns)
            memcpy(row, table->values + pass->given[i].words[step] * table->columns,
                   table->columns * sizeof(float));
    }
    return sequences;
}

static void look_up_backward(const lt_sequence_pass *pass, const float *gradient)
{
    lt_parameter *table = pass->network->table;
    for (size_t i = 0; i < pass->count; i++)
        for (size_t step = 0; step < pass->given[i].length; step++, gradient += table->columns)
            lt_parameter_add_row_gradient(table, pass->given[i].words[step], gradient);
}

static void mean_forward(lt_sequence_pass *pass, G_GNUC_UNUSED lt_compute *compute, float *out)
{
    size_t size = pass->network->shape.n_inputs;
    memset(out, 0, pass->count * size * sizeof(float));
    for (const lt_time_series *s = pass->sequences; s < pass->sequences + pass->count; s++, out += size)
        for (size_t step = 0; step < s->length; step++)
            lt_kernels_get()->add_scaled(out, s->vectors + step * size, 1 / (float)s->length, size);
}

static void mean_backward(lt_sequence_pass *pass, G_GNUC_UNUSED lt_compute *compute, float *input_gradient,
                          const float *out_gradient)
{
    size_t size = pass->network->shape.n_inputs;
    for (size_t i = 0; input_gradient && i < pass->count; i++)
        for (size_t step = 0, length = pass->sequences[i].length; step < length;
             step++, input_gradient += size)
            lt_kernels_get()->add_scaled(input_gradient, out_gradient + i * size, 1 / (float)length, size);
}

static void lstm_forward(lt_sequence_pass *pass, lt_compute *compute, float *out)
{
    lt_lstm_forward(pass->lstm, compute, out, pass->sequences, pass->count);
}

static void lstm_backward(lt_sequence_pass *pass, lt_compute *compute, float *input_gradient,
                          const float *out_gradient)
{
    lt_lstm_backward(pass->lstm, compute, input_gradient, out_gradient);
}

/* The floats that a filter centred on a step covers, short of the sequence's ends. */
typedef struct {
    size_t in_sequence, in_filter, count;
} overlap;

static overlap overlap_at(const lt_sequence_shape *shape, size_t length, size_t step)
{
    size_t before = (shape->convolution.width - 1) / 2, first = step - MIN(step, before);
    size_t end = MIN(length, step + shape->convolution.width - before), size = shape->n_inputs;
    return (overlap){first * size, (first + before - step) * size, (end - first) * size};
}

static const float *cut_patches(lt_sequence_pass *pass)
{
    size_t size = pass->network->filters.n_in;
    float *patch = lt_buffer_floats(&pass->patches, pass->n_rows * size);
    for (const lt_time_series *s = pass->sequences; s < pass->sequences + pass->count; s++)
        for (size_t step = 0; step < s->length; step++, patch += size) {
            overlap part = overlap_at(&pass->network->shape, s->length, step);
            if (part.count < size)
                memset(patch, 0, size * sizeof(float));
            memcpy(patch + part.in_filter, s->vectors + part.in_sequence, part.count * sizeof(float));
        }
    return pass->patches.data;
}

static void convolution_forward(lt_sequence_pass *pass, lt_compute *compute, float *out)
{
    const lt_linear *filters = &pass->network->filters;
    size_t n = filters->n_out;
    float *responses = lt_buffer_floats(&pass->responses, pass->n_rows * n);
    uint32_t *winners = lt_buffer_reserve(&pass->winners, pass->count * n * sizeof(uint32_t));
    lt_linear_forward(filters, compute, responses, cut_patches(pass), pass->n_rows, NULL);
    memset(out, 0, pass->count * n * sizeof(float));
    memset(winners, 0, pass->count * n * sizeof(uint32_t));
    for (size_t i = 0; i < pass->count; i++, out += n, winners += n)
        for (uint32_t step = 0; step < pass->sequences[i].length; step++, responses += n)
            for (size_t filter = 0; filter < n; filter++) {
                winners[filter] = responses[filter] > out[filter] ? step : winners[filter];
                out[filter] = MAX(responses[filter], out[filter]);
            }
}

/* Only each filter's winning step has a gradient, so this needs no product. */
static void convolution_backward(lt_sequence_pass *pass, G_GNUC_UNUSED lt_compute *compute,
                                 float *input_gradient, const float *out_gradient)
{
    const lt_sequence_network *network = pass->network;
    const lt_parameter *weight = network->filters.weight, *bias = network->filters.bias;
    const float *peaks = pass->dense[0].input.data;
    const uint32_t *winners = pass->winners.data;
    memset(weight->gradient, 0, lt_parameter_size(weight) * sizeof(float));
    memset(bias->gradient, 0, lt_parameter_size(bias) * sizeof(float));
    for (size_t i = 0, at = 0, row = 0; i < pass->count; row += pass->sequences[i++].length)
        for (size_t filter = 0; filter < weight->rows; filter++, at++) {
            if (peaks[at] == 0 || out_gradient[at] == 0)
                continue;
            overlap part = overlap_at(&network->shape, pass->sequences[i].length, winners[at]);
            size_t in_weight = filter * weight->columns + part.in_filter;
            bias->gradient[filter] += out_gradient[at];
            lt_kernels_get()->add_scaled(weight->gradient + in_weight,
                                         pass->sequences[i].vectors + part.in_sequence, out_gradient[at],
                                         part.count);
            if (input_gradient)
                lt_kernels_get()->add_scaled(input_gradient + row * network->shape.n_inputs +
                                                 part.in_sequence,
                                             weight->values + in_weight, out_gradient[at], part.count);
        }
}

static const reduction reductions[] = {
    [LT_REDUCE_MEAN] = {mean_forward, mean_backward},
    [LT_REDUCE_LSTM] = {lstm_forward, lstm_backward},
    [LT_REDUCE_CONVOLUTION] = {convolution_forward, convolution_backward},
};

const float *lt_sequence_forward(lt_sequence_pass *pass, lt_compute *compute, const lt_time_series *sequences,
                                 size_t count)
{
    const lt_sequence_network *network = pass->network;
    const lt_sequence_shape *shape = &network->shape;
    g_assert(count > 0);
    pass->given = sequences;
    pass->count = count;
    pass->n_rows = 0;
    for (size_t i = 0; i < count; i++)
        pass->n_rows += sequences[i].length;
    pass->sequences = network->table ? look_up(pass) : sequences;
    for (size_t i = 0; i <= shape->dense.n_layers; i++) {
        const lt_linear *layer = &network->dense[i];
        dense_values *values = &pass->dense[i];
        size_t size = count * layer->n_in;
        float *input = lt_buffer_floats(&values->input, size);
        if (i == 0)
            reductions[shape->reduction].forward(pass, compute, input);
        else
            lt_activate(compute, shape->dense.activation, input, values[-1].output.data, size);
        values->read = lt_dropout(compute, lt_buffer_floats(&values->dropped, size), input, size,
                                  shape->dense.dropout, i);
        lt_linear_forward(layer, compute, lt_buffer_floats(&values->output, count * layer->n_out),
                          values->read, count, NULL);
    }
    return pass->dense[shape->dense.n_layers].output.data;
}

void lt_sequence_backward(lt_sequence_pass *pass, lt_compute *compute, const float *output_gradient)
{
    const lt_sequence_network *network = pass->network;
    const lt_sequence_shape *shape = &network->shape;
    for (size_t i = shape->dense.n_layers + 1; i-- > 0;) {
        size_t size = pass->count * network->dense[i].n_in;
        float *gradient = lt_buffer_floats(&pass->gradients[i % 2], size);
        lt_linear_backward(&network->dense[i], compute, gradient, LT_OVERWRITE, output_gradient,
                           pass->dense[i].read, pass->count, NULL);
        lt_dropout(compute, gradient, gradient, size, shape->dense.dropout, i);
        if (i > 0)
            lt_activate_backward(compute, shape->dense.activation, gradient, pass->dense[i - 1].output.data,
                                 size);
        output_gradient = gradient;
    }
    float *input_gradient =
        network->table ? lt_buffer_zeros(&pass->input_gradient, pass->n_rows * shape->n_inputs) : NULL;
    reductions[shape->reduction].backward(pass, compute, input_gradient, output_gradient);
    if (input_gradient)
        look_up_backward(pass, input_gradient);
}

static size_t batch_size(const lt_time_series *sequences, size_t count)
{
    size_t size = 0;
    for (size_t n_steps = 0; size < MIN(count, BATCH_SEQUENCES) && n_steps < BATCH_STEPS; size++)
        n_steps += sequences[size].length;
    return size;
}

void lt_sequence_network_predict(const lt_sequence_network *network, lt_pool *pool,
                                 const lt_time_series *sequences, size_t count, float *outputs, float *hidden)
{
    g_autoptr(lt_sequence_pass) pass = lt_sequence_pass_new(network);
    g_auto(lt_compute) compute = {pool};
    size_t n_outputs = network->heads.n_outputs, n_hidden = network->n_hidden;
    for (size_t first = 0, size; first < count; first += size) {
        size = batch_size(sequences + first, count - first);
        const float *results = lt_sequence_forward(pass, &compute, sequences + first, size);
        if (outputs)
            memcpy(outputs + first * n_outputs, results, size * n_outputs * sizeof(float));
        if (hidden)
            memcpy(hidden + first * n_hidden, pass->dense[network->shape.dense.n_layers].read,
                   size * n_hidden * sizeof(float));
    }
}
