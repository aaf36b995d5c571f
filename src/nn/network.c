#include "nn/network.h"

enum { SITE_POOLED = 0xFFF0, SITE_TOKENS, SITE_EXITS };
static const size_t SETTLED = SIZE_MAX;

static void list_linear(lt_network *network, lt_linear *layer)
{
    if (layer->weight)
        g_ptr_array_add(network->linears, layer);
}

static lt_network *make_network(const lt_encoder_shape *shape, const lt_heads *heads,
                                const lt_readout *readout, const lt_network *teacher)
{
    lt_network *network = g_new(lt_network, 1);
    *network =
        (lt_network){.parameters = teacher ? g_ptr_array_ref(teacher->parameters) : lt_parameters_new(),
                     .readout = *readout,
                     .linears = teacher ? g_ptr_array_ref(teacher->linears) : g_ptr_array_new()};
    lt_heads_copy(&network->heads, heads);
    const char *prefix = network->prefix = teacher ? LT_STUDENT_PREFIX : "";
    lt_encoder_init(&network->encoder, network->parameters, shape, teacher ? &teacher->encoder : NULL,
                    prefix);
    network->classifier.depth = shape->n_layers;
    if (heads->n_outputs) {
        lt_linear_init(&network->classifier.pooler, network->parameters, shape->hidden, shape->hidden,
                       "%spooler", prefix);
        lt_linear_init(&network->classifier.output, network->parameters, shape->hidden, heads->n_outputs,
                       "%sclassifier", prefix);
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
    list_linear(network, &network->classifier.pooler);
    return network;
}

lt_network *lt_network_new(const lt_encoder_shape *shape, const lt_heads *heads, const lt_readout *readout)
{
    return make_network(shape, heads, readout, NULL);
}

lt_network *lt_network_add_student(lt_network *network, const lt_encoder_shape *shape)
{
    g_assert(!network->student);
    return network->student = make_network(shape, &network->heads, &network->readout, network);
}

lt_classifier *lt_network_add_exit(lt_network *network, size_t depth)
{
    g_assert(network->n_exits < G_N_ELEMENTS(network->exits) && depth < network->classifier.depth);
    lt_classifier *exit = &network->exits[network->n_exits++];
    size_t hidden = network->encoder.shape.hidden;
    exit->depth = depth;
    lt_linear_init(&exit->pooler, network->parameters, hidden, hidden, "%sexit.%zu.pooler", network->prefix,
                   depth);
    lt_linear_init(&exit->output, network->parameters, hidden, network->heads.n_outputs,
                   "%sexit.%zu.classifier", network->prefix, depth);
    list_linear(network, &exit->pooler);
    return exit;
}

void lt_network_free(lt_network *network)
{
    for (size_t i = 0; i < network->n_exits; i++)
        g_free(network->exits[i].limits);
    g_free(network->classifier.limits);
    g_free(network->classifier.certainties);
    g_clear_pointer(&network->student, lt_network_free);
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
    pass->places = g_array_new(FALSE, FALSE, sizeof(size_t));
    lt_batch_reset(&pass->batch);
    return pass;
}

void lt_pass_free(lt_pass *pass)
{
    lt_buffer *buffers[] = {&pass->output_buffer,    &pass->token_buffer, &pass->pooled_buffer,
                            &pass->embedding_buffer, &pass->state_buffer, &pass->gradient};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        lt_buffer_clear(buffers[i]);
    for (lt_classifier_tape *tape = pass->classifiers; tape < pass->classifiers + LT_MAX_CLASSIFIERS;
         tape++) {
        lt_buffer_clear(&tape->pooled);
        lt_buffer_clear(&tape->dense);
        lt_buffer_clear(&tape->activated);
        lt_buffer_clear(&tape->outputs);
    }
    g_array_unref(pass->places);
    lt_batch_clear(&pass->remaining);
    lt_encoder_tape_free(pass->tape);
    lt_compute_clear(&pass->compute);
    lt_batch_clear(&pass->batch);
    g_free(pass);
}

/* The rows of the states that stand for a sequence. A context is read, but is no part of them. */
static lt_span pooled_rows(const lt_pass *pass, lt_pooling pooling, size_t index)
{
    const lt_sequence *sequence = lt_batch_at(&pass->remaining, index);
    size_t start = pass->first_only ? index : sequence->start;
    return (lt_span){start, start + (pooling == LT_POOL_MEAN ? sequence->n_own : 1)};
}

static const float *pool(const lt_pass *pass, lt_pooling pooling, size_t hidden, lt_buffer *buffer)
{
    size_t n_sequences = pass->remaining.sequences->len;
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

static size_t dropout_site(const lt_network *network, size_t index)
{
    return index < network->n_exits ? SITE_EXITS + index : SITE_POOLED;
}

static const float *classify(const lt_network *network, size_t index, lt_pass *pass)
{
    const lt_classifier *classifier = lt_network_classifier(network, index);
    lt_classifier_tape *tape = &pass->classifiers[index];
    tape->states = pass->states;
    size_t n = pass->remaining.sequences->len, hidden = network->encoder.shape.hidden;
    float *dense = lt_buffer_floats(&tape->dense, n * hidden),
          *activated = lt_buffer_floats(&tape->activated, n * hidden);
    float *outputs = lt_buffer_floats(&tape->outputs, n * network->heads.n_outputs);
    lt_linear_forward(&classifier->pooler, &pass->compute, dense,
                      pool(pass, network->readout.pooling, hidden, &tape->pooled), n, NULL);
    lt_activate(&pass->compute, network->readout.activation, activated, dense, n * hidden);
    lt_dropout(&pass->compute, activated, activated, n * hidden, network->readout.dropout,
               dropout_site(network, index));
    lt_linear_forward(&classifier->output, &pass->compute, outputs, activated, n, NULL);
    return outputs;
}

static void classify_backward(const lt_network *network, size_t index, lt_pass *pass, float *of_states,
                              const float *of_outputs)
{
    const lt_classifier *classifier = lt_network_classifier(network, index);
    const lt_classifier_tape *tape = &pass->classifiers[index];
    size_t n = pass->batch.sequences->len, hidden = network->encoder.shape.hidden;
    g_autofree float *of_dense = g_new(float, n *hidden), *of_pooled = g_new(float, n *hidden);
    lt_linear_backward(&classifier->output, &pass->compute, of_dense, LT_OVERWRITE, of_outputs,
                       tape->activated.data, n, NULL);
    lt_dropout(&pass->compute, of_dense, of_dense, n * hidden, network->readout.dropout,
               dropout_site(network, index));
    lt_activate_backward(&pass->compute, network->readout.activation, of_dense, tape->dense.data, n * hidden);
    lt_linear_backward(&classifier->pooler, &pass->compute, of_pooled, LT_OVERWRITE, of_dense,
                       tape->pooled.data, n, NULL);
    pool_backward(pass, network->readout.pooling, hidden, of_states, of_pooled);
}

static bool may_leave(const lt_network *network, size_t index, const lt_sequence *sequence,
                      const float *outputs)
{
    if (index == network->n_exits)
        return true;
    const float *limits = network->exits[index].limits;
    return limits && sequence->length == sequence->n_own && lt_heads_within(&network->heads, outputs, limits);
}

/* Each sequence gets the outputs of the first classifier that it may leave by. */
static void settle(const lt_network *network, size_t index, lt_pass *pass)
{
    const float *outputs = classify(network, index, pass);
    size_t width = network->heads.n_outputs, *places = (size_t *)pass->places->data;
    for (size_t i = 0; i < pass->places->len; i++, outputs += width) {
        if (places[i] == SETTLED || !may_leave(network, index, lt_batch_at(&pass->remaining, i), outputs))
            continue;
        memcpy((float *)pass->output_buffer.data + places[i] * width, outputs, width * sizeof *outputs);
        places[i] = SETTLED;
    }
}

/* Closes the gaps that the settled sequences leave. The layers use only the number of the batch's ids. */
static void drop_settled(lt_pass *pass, float *states, size_t hidden)
{
    size_t *places = (size_t *)pass->places->data, n_kept = 0, n_tokens = 0;
    lt_sequence *sequences = (lt_sequence *)pass->remaining.sequences->data;
    for (size_t i = 0; i < pass->places->len; i++) {
        lt_sequence sequence = sequences[i];
        if (places[i] == SETTLED)
            continue;
        memmove(states + n_tokens * hidden, states + sequence.start * hidden,
                sequence.length * hidden * sizeof *states);
        sequence.start = n_tokens;
        n_tokens += sequence.length;
        places[n_kept] = places[i];
        sequences[n_kept++] = sequence;
    }
    g_array_set_size(pass->places, n_kept);
    g_array_set_size(pass->remaining.sequences, n_kept);
    g_array_set_size(pass->remaining.ids, n_tokens);
}

static void start_pass(const lt_network *network, lt_pass *pass)
{
    const lt_batch *batch = &pass->batch;
    lt_batch_copy(&pass->remaining, batch);
    g_array_set_size(pass->places, 0);
    for (size_t i = 0; i < batch->sequences->len; i++)
        g_array_append_val(pass->places, i);
    pass->outputs = lt_buffer_floats(&pass->output_buffer, batch->sequences->len * network->heads.n_outputs);
}

static lt_span layers_before(const lt_network *network, size_t index)
{
    return (lt_span){index ? network->exits[index - 1].depth : 0,
                     lt_network_classifier(network, index)->depth};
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

/* `places` are those of the sequences that went through every layer. */
static void embed(const lt_network *network, lt_pass *pass, const GArray *places)
{
    size_t hidden = network->encoder.shape.hidden, size = pass->batch.sequences->len * hidden;
    float *all = memset(lt_buffer_floats(&pass->embedding_buffer, size), 0, size * sizeof(float));
    const float *pooled =
        places ? pool(pass, network->readout.embedding_pooling, hidden, &pass->pooled_buffer) : NULL;
    for (size_t i = 0; places && i < places->len; i++)
        memcpy(all + g_array_index(places, size_t, i) * hidden, pooled + i * hidden, hidden * sizeof(float));
    pass->embeddings = all;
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
    bool needs_last_states = (wants && !(wants & LT_ALLOW_EXITS)) || network->heads.n_token_outputs;
    g_autoptr(GArray) embedded = NULL;
    start_pass(network, pass);
    float *states = lt_encoder_embed(&network->encoder, &pass->compute, &pass->remaining, pass->tape);
    for (size_t i = 0; i <= network->n_exits && pass->places->len > 0; i++) {
        pass->states = states = lt_encoder_forward(&network->encoder, &pass->compute, &pass->remaining,
                                                   states, layers_before(network, i), extent, pass->tape);
        if (wants & LT_WANT_EMBEDDING && i == (needs_last_states ? 0 : network->n_exits))
            embedded = g_array_copy(pass->places);
        if (network->heads.n_outputs)
            settle(network, i, pass);
        if (i < network->n_exits && !needs_last_states)
            drop_settled(pass, states, network->encoder.shape.hidden);
    }
    if (network->heads.n_token_outputs)
        tag(network, pass);
    if (wants & LT_WANT_EMBEDDING)
        embed(network, pass, embedded);
}

void lt_network_backward(const lt_network *network, lt_pass *pass, const lt_network_gradients *gradients)
{
    size_t hidden = network->encoder.shape.hidden, size = pass->batch.ids->len * hidden;
    float *of_states = memset(lt_buffer_floats(&pass->gradient, size), 0, size * sizeof(float));
    if (gradients->token_outputs)
        tag_backward(network, pass, of_states, gradients->token_outputs);
    if (gradients->embeddings)
        pool_backward(pass, network->readout.embedding_pooling, hidden, of_states, gradients->embeddings);
    size_t n_outputs = pass->batch.sequences->len * network->heads.n_outputs;
    for (size_t i = network->n_exits + 1; i-- > 0;) {
        if (gradients->states)
            lt_kernels_get()->add_scaled(of_states, gradients->states + i * size, 1, size);
        if (gradients->outputs)
            classify_backward(network, i, pass, of_states, gradients->outputs + i * n_outputs);
        lt_encoder_backward(&network->encoder, &pass->compute, of_states, layers_before(network, i),
                            pass->tape);
    }
}
