/* Multi-head self-attention within each sequence of a packed batch. */
#pragma once

#include "nn/batch.h"
#include "nn/compute.h"

typedef struct {
    const lt_batch *batch;
    size_t n_heads, head_size;
    bool first_only; /* only each sequence's first token asks, and has a row of output */
    float dropout;
    uint64_t site;
    const float *qkv; /* [n_tokens, 3 x hidden] */
    /* DeBERTa's projections of the distances from 1 - span to span - 1, each [2 x span - 1, hidden]; or NULL.
     */
    const float *distance_keys, *distance_queries;
    size_t span;
} lt_attention;

typedef struct {
    bool keep; /* keep every head's weights, as a training step does anyway */
    lt_buffer weights, offsets, scratch;
} lt_attention_tape;

void lt_attention_forward(const lt_attention *attention, const lt_compute *compute, float *out,
                          lt_attention_tape *tape);

typedef struct {
    float *qkv, *distance_keys, *distance_queries;
} lt_attention_gradients;

void lt_attention_backward(const lt_attention *attention, const lt_compute *compute,
                           const lt_attention_gradients *gradients, const float *out_gradient,
                           lt_attention_tape *tape);

/* Copies one sequence's kept weights into out[head][query][key]. */
void lt_attention_copy_weights(const lt_attention *attention, const lt_attention_tape *tape, size_t sequence,
                               float *out);
