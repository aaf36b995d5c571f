#include "nn/network.h"

enum { SITE_POOLED = 0xFFF0, SITE_TOKENS };

static void list_linear(lt_network *network, lt_linear *layer)
{
    if (layer->weight)
        g_ptr_array_add(network->linears, layer);
}

lt_network *lt_network_new(const lt_encoder_shape *shape, const lt_heads *heads, const lt_readout *readout)
{
    lt_network *network = g_new(lt_network, 1);
    *network = (lt_network){lt_parameters_new(), .readout = *readout, .linears = g_ptr_array_new()};
    lt_heads_copy(&network->heads, heads);
    lt_encoder_init(&network->encoder, network->parameters, shape);
    if (heads->n_outputs) {
        lt_linear_init(&network->pooler, network->parameters, shape->hidden, shape->hidden, "pooler");
        lt_linear_init(&network->classifier, network->parameters, shape->hidden, heads->n_outputs,
                       "classifier");
    }
    if (heads->n_token_outputs)
        lt_linear_init(&network->tagger, network->parameters, shape->hidden, heads->n_token_outputs,
                       "tagger");
    for (lt_layer *layer = network->encoder.layers; layer < network->encoder.layers + shape->n_layers;
         layer++) {
        lt_linear *all[] = {&layer->qkv,  &layer->out,          &layer->up,
                            &layer->down, &layer->distance_key, &layer->distance_query};
        for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
            list_linear(network, all[i]);
    }
    list_linear(network, &network->pooler);
    return network;
}

void lt_network_free(lt_network *network)
{
    lt_encoder_clear(&network->encoder);
    lt_heads_clear(&network->heads);
    g_ptr_array_unref(network->parameters);
    g_ptr_array_unref(network->linears);
    g_free(network);
}

lt_pass *lt_pass_new(const lt_network *network)
{
    lt_pass *pass = g_new0(lt_pass, 1);
    pass->tape = lt_encoder_tape_new(&network->encoder);
    lt_batch_reset(&pass->batch);
    return pass;
}

void lt_pass_free(lt_pass *pass)
{
    lt_buffer *buffers[] = {&pass->pooled,        &pass->dense,        &pass->activated,
                            &pass->output_buffer, &pass->token_buffer, &pass->embedding_buffer,
                            &pass->state_buffer,  &pass->gradient};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        lt_buffer_clear(buffers[i]);
    lt_encoder_tape_free(pass->tape);
    lt_compute_clear(&pass->compute);
    lt_batch_clear(&pass->batch);
    g_free(pass);
}

/* The rows of the states that stand for a sequence. A context is read, but is no part of them. */
static lt_span pooled_rows(const lt_pass *pass, lt_pooling pooling, size_t index)
{
    const lt_sequence *sequence = lt_batch_at(&pass->batch, index);
    size_t start = pass->first_only ? index : sequence->start;
    return (lt_span){start, start + (pooling == LT_POOL_MEAN ? sequence->n_own : 1)};
}

static const float *pool(const lt_pass *pass, lt_pooling pooling, size_t hidden, lt_buffer *buffer)
{
    size_t n_sequences = pass->batch.sequences->len;
    float *out =
        memset(lt_buffer_floats(buffer, n_sequences * hidden), 0, n_sequences * hidden * sizeof(float));
    for (size_t i = 0; i < n_sequences; i++) {
        lt_span rows = pooled_rows(pass, pooling, i);
        for (size_t row = rows.start; row < rows.end; row++)
            lt_kernels_get()->add_scaled(out + i * hidden, pass->states + row * hidden,
                                         1.0F / (float)(rows.end - rows.start), hidden);
    }
    return out;
}

static void pool_backward(const lt_pass *pass, lt_pooling pooling, size_t hidden, float *of_states,
                          const float *of_pooled)
{
    for (size_t i = 0; i < pass->batch.sequences->len; i++) {
        lt_span rows = pooled_rows(pass, pooling, i);
        for (size_t row = rows.start; row < rows.end; row++)
            lt_kernels_get()->add_scaled(of_states + row * hidden, of_pooled + i * hidden,
                                         1.0F / (float)(rows.end - rows.start), hidden);
    }
}

static void classify(const lt_network *network, lt_pass *pass)
{
    size_t n = pass->batch.sequences->len, hidden = network->encoder.shape.hidden;
    float *dense = lt_buffer_floats(&pass->dense, n * hidden),
          *activated = lt_buffer_floats(&pass->activated, n * hidden);
    float *outputs = lt_buffer_floats(&pass->output_buffer, n * network->heads.n_outputs);
    lt_linear_forward(&network->pooler, &pass->compute, dense,
                      pool(pass, network->readout.pooling, hidden, &pass->pooled), n, NULL);
    lt_activate(&pass->compute, network->readout.activation, activated, dense, n * hidden);
    lt_dropout(&pass->compute, activated, activated, n * hidden, network->readout.dropout, SITE_POOLED);
    lt_linear_forward(&network->classifier, &pass->compute, outputs, activated, n, NULL);
    pass->outputs = outputs;
}

static void classify_backward(const lt_network *network, lt_pass *pass, float *of_states,
                              const float *of_outputs)
{
    size_t n = pass->batch.sequences->len, hidden = network->encoder.shape.hidden;
    g_autofree float *of_dense = g_new(float, n *hidden), *of_pooled = g_new(float, n *hidden);
    lt_linear_backward(&network->classifier, &pass->compute, of_dense, LT_OVERWRITE, of_outputs,
                       pass->activated.data, n, NULL);
    lt_dropout(&pass->compute, of_dense, of_dense, n * hidden, network->readout.dropout, SITE_POOLED);
    lt_activate_backward(&pass->compute, network->readout.activation, of_dense, pass->dense.data, n * hidden);
    lt_linear_backward(&network->pooler, &pass->compute, of_pooled, LT_OVERWRITE, of_dense, pass->pooled.data,
                       n, NULL);
    pool_backward(pass, network->readout.pooling, hidden, of_states, of_pooled);
}

static void tag(const lt_network *network, lt_pass *pass)
{
    size_t n = pass->batch.ids->len, size = n * network->encoder.shape.hidden;
    float *outputs = lt_buffer_floats(&pass->token_buffer, n * network->heads.n_token_outputs);
    pass->dropped_states = lt_dropout(&pass->compute, lt_buffer_floats(&pass->state_buffer, size),
                                      pass->states, size, network->readout.dropout, SITE_TOKENS);
    lt_linear_forward(&network->tagger, &pass->compute, outputs, pass->dropped_states, n, NULL);
    pass->token_outputs = outputs;
}

static void tag_backward(const lt_network *network, lt_pass *pass, float *of_states, const float *of_outputs)
{
    size_t n = pass->batch.ids->len;
    lt_linear_backward(&network->tagger, &pass->compute, of_states, LT_OVERWRITE, of_outputs,
                       pass->dropped_states, n, NULL);
    lt_dropout(&pass->compute, of_states, of_states, n * network->encoder.shape.hidden,
               network->readout.dropout, SITE_TOKENS);
}

void lt_network_forward(const lt_network *network, lt_pass *pass, lt_wants wants)
{
    const lt_readout *readout = &network->readout;
    pass->first_only = !(wants & (LT_WANT_STATES | LT_WANT_ATTENTION)) && !network->heads.n_token_outputs &&
                       !(network->heads.n_outputs && readout->pooling == LT_POOL_MEAN) &&
                       !(wants & LT_WANT_EMBEDDING && readout->embedding_pooling == LT_POOL_MEAN);
    lt_encoder_extent extent = pass->first_only            ? LT_FIRST_STATES
                               : wants & LT_WANT_ATTENTION ? LT_STATES_AND_ATTENTION
                                                           : LT_ALL_STATES;
    pass->states = lt_encoder_forward(&network->encoder, &pass->compute, &pass->batch, extent, pass->tape);
    if (network->heads.n_outputs)
        classify(network, pass);
    if (network->heads.n_token_outputs)
        tag(network, pass);
    if (wants & LT_WANT_EMBEDDING)
        pass->embeddings =
            pool(pass, readout->embedding_pooling, network->encoder.shape.hidden, &pass->embedding_buffer);
}

void lt_network_backward(const lt_network *network, lt_pass *pass, const lt_network_gradients *gradients)
{
    size_t hidden = network->encoder.shape.hidden, size = pass->batch.ids->len * hidden;
    float *of_states = memset(lt_buffer_floats(&pass->gradient, size), 0, size * sizeof(float));
    if (gradients->token_outputs)
        tag_backward(network, pass, of_states, gradients->token_outputs);
    if (gradients->outputs)
        classify_backward(network, pass, of_states, gradients->outputs);
    if (gradients->embeddings)
        pool_backward(pass, network->readout.embedding_pooling, hidden, of_states, gradients->embeddings);
    lt_encoder_backward(&network->encoder, &pass->compute, of_states, pass->tape);
}
