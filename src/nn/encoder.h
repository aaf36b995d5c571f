/* The transformer encoder of BERT and its relatives: one forward pass for inference, in fp32 or int8, and for
 * training. The weights are read-only during a pass; what a pass writes is in its tape. */
#pragma once

#include "nn/attention.h"
#include "nn/linear.h"
#include "nn/norm.h"

typedef struct {
    size_t n_words, n_positions, n_types; /* rows of the lookup tables; the last two may be 0 */
    size_t first_position;                /* RoBERTa starts at 2 */
    size_t max_distance;                  /* of DeBERTa's relative positions; else 0 */
    size_t max_length;
    size_t embedding_size, hidden, inner, n_heads, head_size, n_layers;
    float epsilon, dropout, attention_dropout;
} lt_encoder_shape;

typedef struct {
    lt_linear qkv, out, up, down, distance_key, distance_query;
    lt_norm attention_norm, output_norm;
} lt_layer;

typedef struct lt_encoder lt_encoder;
struct lt_encoder {
    lt_encoder_shape shape;
    const lt_encoder *embedder;                          /* whose embeddings it reads: its own or another's */
    lt_parameter *words, *positions, *types, *distances; /* NULL where the shape has none */
    const uint16_t *words_bf16;                          /* in place of `words` in int8; borrowed */
    lt_norm embedding_norm;
    lt_linear projection; /* where embeddings are narrower than the layers */
    lt_layer *layers;
};

/* Adds the encoder's parameters, without values. With an `embedder` it has only layers, and their names start
 * with `prefix`. */
void lt_encoder_init(lt_encoder *encoder, lt_parameters *parameters, const lt_encoder_shape *shape,
                     const lt_encoder *embedder, const char *prefix);
void lt_encoder_clear(lt_encoder *encoder);

typedef struct lt_encoder_tape lt_encoder_tape;
lt_encoder_tape *lt_encoder_tape_new(const lt_encoder *encoder);
void lt_encoder_tape_free(lt_encoder_tape *tape);

typedef enum {
    LT_ALL_STATES,
    LT_FIRST_STATES, /* one row a sequence, which spares most of the last layer */
    LT_STATES_AND_ATTENTION,
} lt_encoder_extent;

/* A pass is the embeddings [n_tokens, hidden], and then each layer in turn. The states live in the tape. */
float *lt_encoder_embed(const lt_encoder *encoder, lt_compute *compute, const lt_batch *batch,
                        lt_encoder_tape *tape);
/* Takes the batch's states through some layers. With LT_FIRST_STATES, the last gives [n_sequences, hidden].
 */
float *lt_encoder_forward(const lt_encoder *encoder, lt_compute *compute, const lt_batch *batch,
                          float *states, lt_span layers, lt_encoder_extent extent, lt_encoder_tape *tape);
/* Sets the gradients of those layers' parameters, and of the embeddings with the first layer's. `gradient`
 * is that of their output and becomes that of their input; it needs room for [n_tokens, hidden]. */
void lt_encoder_backward(const lt_encoder *encoder, lt_compute *compute, float *gradient, lt_span layers,
                         lt_encoder_tape *tape);

/* Copies a sequence's attention into out[layer][head][query][key]. */
void lt_encoder_copy_attention(const lt_encoder *encoder, const lt_encoder_tape *tape, size_t sequence,
                               float *out);
