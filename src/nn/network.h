/* An encoder with its heads: outputs for each text and each token, and a sentence embedding, in one pass. */
#pragma once

#include "nn/encoder.h"
#include "nn/heads.h"

typedef enum { LT_POOL_FIRST, LT_POOL_MEAN } lt_pooling;

/* How states become a text's outputs: pooling, a dense layer with an activation, dropout, a linear layer. */
typedef struct {
    lt_pooling pooling, embedding_pooling;
    lt_activation activation;
    float dropout;
} lt_readout;

/* Gives a text's outputs from the states after `depth` layers. All but the last are early exits. */
typedef struct {
    size_t depth;
    lt_linear pooler, output; /* zeroed where no head needs them */
    /* A text without a context leaves by an early exit if its outputs are within these limits: see
     * lt_heads_within. NULL: none leaves. */
    float *limits;
    float *certainties; /* of a student's last classifier: see lt_student_is_sure */
} lt_classifier;

enum { LT_MAX_CLASSIFIERS = 8 };
#define LT_STUDENT_PREFIX "student."

typedef struct lt_network lt_network;
struct lt_network {
    lt_parameters *parameters;
    const char *prefix; /* of the names of its own */
    lt_encoder encoder;
    lt_heads heads;
    lt_readout readout;
    lt_classifier classifier, exits[LT_MAX_CLASSIFIERS - 1];
    size_t n_exits;
    lt_linear tagger;   /* zeroed where no head needs it */
    GPtrArray *linears; /* the lt_linear that can be packed into int8 */
    /* A smaller network that reads a text first: see nn/student.h. Its weights come last in the lists above.
     */
    lt_network *student;
};

/* The parameters have no values yet. The heads are copied. */
lt_network *lt_network_new(const lt_encoder_shape *shape, const lt_heads *heads, const lt_readout *readout);
void lt_network_free(lt_network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_network, lt_network_free)

/* Adds a student with other layers, which shares the embeddings. Add the network's own exits first. */
lt_network *lt_network_add_student(lt_network *network, const lt_encoder_shape *shape);

/* Adds an early exit, which lies deeper than the others and before the last layer. */
lt_classifier *lt_network_add_exit(lt_network *network, size_t depth);

/* The early exits in order and, at `n_exits`, the last classifier. */
static inline lt_classifier *lt_network_classifier(const lt_network *network, size_t index)
{
    return (lt_classifier *)(index < network->n_exits ? &network->exits[index] : &network->classifier);
}

/* What a pass computes beyond the heads' outputs. */
typedef enum {
    LT_WANT_EMBEDDING = 1 << 0,
    LT_WANT_STATES = 1 << 1,
    LT_WANT_ATTENTION = 1 << 2,
    /* Beside LT_WANT_EMBEDDING alone: a sequence in which nothing is found (see lt_heads_find_anything) may
     * still leave early, and its embedding is then all 0. */
    LT_ALLOW_EXITS = 1 << 3,
    LT_WITHOUT_STUDENT = 1 << 4, /* for a runner: the whole network gives the outputs */
} lt_wants;

typedef struct {
    const float *states; /* that it read; they last in training, and with LT_WANT_ATTENTION */
    lt_buffer pooled, dense, activated, outputs;
} lt_classifier_tape;

/* One thread's working memory. The results last until its next pass. */
typedef struct {
    lt_compute compute;
    lt_batch batch;
    const float *states;        /* [n_tokens, hidden] */
    const float *outputs;       /* [n_sequences, n_outputs] */
    const float *token_outputs; /* [n_tokens, n_token_outputs] */
    const float *embeddings;    /* [n_sequences, hidden], not normalised */

    bool first_only;
    lt_encoder_tape *tape;
    const float *dropped_states;
    lt_classifier_tape classifiers[LT_MAX_CLASSIFIERS]; /* in training, each has the outputs of all */
    lt_batch remaining;                                 /* the sequences that have not left */
    GArray *places; /* size_t: where each of them is in `batch`, until it has its outputs */
    lt_buffer output_buffer, token_buffer, pooled_buffer, embedding_buffer, state_buffer, gradient;
} lt_pass;

lt_pass *lt_pass_new(const lt_network *network);
void lt_pass_free(lt_pass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_pass, lt_pass_free)

/* Runs the pass's batch, which is not empty. */
void lt_network_forward(const lt_network *network, lt_pass *pass, lt_wants wants);

/* Each is shaped as its result; NULL where the network has no such result, or the loss no use for it. */
typedef struct {
    const float *outputs; /* [n_exits + 1, n_sequences, n_outputs] */
    const float *token_outputs, *embeddings;
    const float *states; /* [n_exits + 1, n_tokens, hidden]: of the states that each classifier reads */
} lt_network_gradients;

void lt_network_backward(const lt_network *network, lt_pass *pass, const lt_network_gradients *gradients);
