/* A stack of bidirectional LSTM layers that turns each sequence of vectors into one vector. Sequences may
 * differ in length, and nothing is padded. Without dropout, a sequence's result depends neither on its batch
 * nor on the thread count. */
#pragma once

#include "nn/compute.h"
#include "nn/parameters.h"

/* Borrowed, so windows of one matrix may overlap. An empty sequence gives zeros. */
typedef struct {
    const float *vectors; /* [length, n_inputs] */
    size_t length;
    const uint32_t *words; /* [length]: in place of `vectors`, for a network with a table of words */
} lt_time_series;

/* How a layer joins its two directions. */
typedef enum { LT_MERGE_CONCATENATE, LT_MERGE_PRODUCT, LT_MERGE_SUM, LT_MERGE_MEAN } lt_merge;

typedef struct {
    size_t n_layers, n_units;
    lt_merge merge;
    /* As in Keras: each sequence, layer and direction draws one mask for its inputs and one for its previous
     * output, and keeps them for all its steps. */
    float input_dropout, recurrent_dropout;
} lt_lstm_shape;

enum { LT_DIRECTIONS = 2, LT_GATES = 4 };

typedef struct {
    size_t n_inputs;
    lt_parameter *weights[LT_DIRECTIONS], *biases[LT_DIRECTIONS];
} lt_lstm_layer;

typedef struct {
    lt_lstm_shape shape;
    lt_lstm_layer layers[];
} lt_lstm;

/* Adds, without values, NAME.LAYER.forward.weight [4 x units, inputs + units] and .bias, and the same for
 * `backward`. The gates are in the order input, forget, candidate, output. */
lt_lstm *lt_lstm_new(size_t n_inputs, const lt_lstm_shape *shape, lt_parameters *parameters,
                     const char *name);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_lstm, g_free)

/* Gives random weights, with the forget gates open, and unfreezes them. */
void lt_lstm_start(lt_lstm *lstm, lt_random *random);
size_t lt_lstm_output_size(const lt_lstm_shape *shape);

/* Scratch, and what a forward pass leaves for the backward pass. One for each caller. */
typedef struct lt_lstm_pass lt_lstm_pass;

lt_lstm_pass *lt_lstm_pass_new(const lt_lstm *lstm);
void lt_lstm_pass_free(lt_lstm_pass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_lstm_pass, lt_lstm_pass_free)

/* out[count, output size]: the top layer's two directions, each after it has read the whole sequence. */
void lt_lstm_forward(lt_lstm_pass *pass, const lt_compute *compute, float *out,
                     const lt_time_series *sequences, size_t count);
/* Follows a forward pass in training. Sets the parameters' gradients and, unless it is NULL,
 * `input_gradient`, in which the sequences lie end to end. */
void lt_lstm_backward(lt_lstm_pass *pass, const lt_compute *compute, float *input_gradient,
                      const float *out_gradient);
