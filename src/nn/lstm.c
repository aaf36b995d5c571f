/* An LSTM's weights, and their starting values, which are drawn as Keras draws them. */
#include "nn/lstm.h"

#include "kernels/kernels.h"

size_t lt_lstm_output_size(const lt_lstm_shape *shape)
{
    return shape->n_units * (shape->merge == LT_MERGE_CONCATENATE ? LT_DIRECTIONS : 1);
}

lt_lstm *lt_lstm_new(size_t n_inputs, const lt_lstm_shape *shape, lt_parameters *parameters, const char *name)
{
    static const char *const directions[] = {"forward", "backward"};
    g_assert(n_inputs > 0 && shape->n_layers > 0 && shape->n_units > 0);
    lt_lstm *lstm = g_malloc(sizeof(lt_lstm) + shape->n_layers * sizeof(lt_lstm_layer));
    lstm->shape = *shape;
    for (size_t i = 0, n_gates = LT_GATES * shape->n_units; i < shape->n_layers; i++) {
        lt_lstm_layer *layer = &lstm->layers[i];
        layer->n_inputs = i == 0 ? n_inputs : lt_lstm_output_size(shape);
        for (size_t d = 0; d < LT_DIRECTIONS; d++) {
            layer->weights[d] = lt_parameters_add(parameters, n_gates, layer->n_inputs + shape->n_units,
                                                  "%s.%zu.%s.weight", name, i, directions[d]);
            layer->biases[d] =
                lt_parameters_add(parameters, 1, n_gates, "%s.%zu.%s.bias", name, i, directions[d]);
        }
    }
    return lstm;
}

/* Makes the columns from `first` on orthonormal (Gram-Schmidt), so that the recurrence starts neither growing
 * nor fading. */
static void orthonormalize(lt_parameter *weight, size_t first)
{
    const lt_kernels *kernels = lt_kernels_get();
    size_t size = weight->rows, count = weight->columns - first;
    g_autofree float *basis = g_new(float, count *size);
    for (size_t column = 0; column < count; column++) {
        float *vector = basis + column * size, *values = weight->values + first + column;
        for (size_t i = 0; i < size; i++)
            vector[i] = values[i * weight->columns];
        for (const float *earlier = basis; earlier < vector; earlier += size) {
            float overlap = 0;
            for (size_t i = 0; i < size; i++)
                overlap += vector[i] * earlier[i];
            kernels->add_scaled(vector, earlier, -overlap, size);
        }
        float length = sqrtf(kernels->sum_squares(vector, size));
        for (size_t i = 0; i < size; i++)
            values[i * weight->columns] = vector[i] /= length;
    }
}

void lt_lstm_start(lt_lstm *lstm, lt_random *random)
{
    size_t n_units = lstm->shape.n_units;
    for (const lt_lstm_layer *layer = lstm->layers; layer < lstm->layers + lstm->shape.n_layers; layer++)
        for (size_t d = 0; d < LT_DIRECTIONS; d++) {
            lt_parameter_draw(layer->weights[d], random,
                              sqrt(2.0 / (double)(layer->n_inputs + LT_GATES * n_units)));
            orthonormalize(layer->weights[d], layer->n_inputs);
            lt_parameter_draw(layer->biases[d], random, 0);
            for (size_t forget = n_units; forget < 2 * n_units; forget++)
                layer->biases[d]->values[forget] = 1;
            lt_parameter_unfreeze(layer->weights[d]);
            lt_parameter_unfreeze(layer->biases[d]);
        }
}
