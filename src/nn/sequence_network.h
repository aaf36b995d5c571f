/* A small network over sequences: an optional table of words, a reduction of each sequence to one vector,
 * dense layers, and heads. With the mean as reduction and sequences of one vector it is a plain dense
 * network. train/sequences.h trains it. */
#pragma once

#include "nn/heads.h"
#include "nn/linear.h"
#include "nn/lstm.h"

typedef enum { LT_REDUCE_MEAN, LT_REDUCE_LSTM, LT_REDUCE_CONVOLUTION } lt_reduction;

typedef struct {
    size_t n_inputs;
    lt_reduction reduction;
    lt_lstm_shape lstm;
    struct {
        size_t n_filters, width;
    } convolution; /* keeps each filter's largest rectified response */
    struct {
        size_t n_layers, n_units; /* there may be no layers */
        lt_activation activation;
        float dropout; /* on the input of each layer, and of the heads */
    } dense;
    size_t n_words; /* above 0: the sequences hold words, and a table gives their vectors */
} lt_sequence_shape;

/* Read-only once it is trained. */
typedef struct {
    lt_sequence_shape shape;
    lt_heads heads;
    size_t n_hidden; /* the size of what the heads read */
    lt_parameters *parameters;
    lt_parameter *table;
    lt_lstm *lstm;
    lt_linear filters;
    lt_linear *dense; /* the dense layers, then that of the heads */
} lt_sequence_network;

/* With random weights. The heads are copied; none may label tokens. */
lt_sequence_network *lt_sequence_network_new(const lt_sequence_shape *shape, const lt_heads *heads,
                                             uint64_t seed);
void lt_sequence_network_free(lt_sequence_network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_sequence_network, lt_sequence_network_free)

/* As lt_matrix_save and lt_matrix_load. */
lt_json *lt_sequence_network_save(const lt_sequence_network *network, lt_tensors *tensors,
                                  const char *prefix);
lt_sequence_network *lt_sequence_network_load(const lt_json *saved, const lt_tensors *tensors,
                                              const char *prefix, GError **error);

/* Sets outputs[count, heads.n_outputs], for lt_head_predict, and hidden[count, n_hidden]; either may be NULL.
 * Takes any number of sequences, a batch at a time. */
void lt_sequence_network_predict(const lt_sequence_network *network, lt_pool *pool,
                                 const lt_time_series *sequences, size_t count, float *outputs,
                                 float *hidden);

/* Scratch, and what a forward pass leaves for the backward pass. One for each caller. */
typedef struct lt_sequence_pass lt_sequence_pass;

lt_sequence_pass *lt_sequence_pass_new(const lt_sequence_network *network);
void lt_sequence_pass_free(lt_sequence_pass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_sequence_pass, lt_sequence_pass_free)

/* The outputs of one batch, which last until the next call. `sequences` must last until the backward pass. */
const float *lt_sequence_forward(lt_sequence_pass *pass, lt_compute *compute, const lt_time_series *sequences,
                                 size_t count);
/* Follows a forward pass in training, and sets the parameters' gradients. */
void lt_sequence_backward(lt_sequence_pass *pass, lt_compute *compute, const float *output_gradient);
