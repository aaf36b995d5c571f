#include "nn/encoder.h"

/* Places of dropout. A layer's are counted from LAYER_SITES x (its index + 1). */
enum { SITE_EMBEDDING, SITE_DISTANCES, SITE_ATTENTION, SITE_OUT, SITE_DOWN, LAYER_SITES };

typedef struct {
    lt_attention attention;
    lt_attention_tape attention_tape;
    lt_norm_tape attention_norm, output_norm;
    const float *input, *distances;
    size_t n_rows; /* of output */
    lt_buffer qkv, mixed, attended, inner, activated, output;
    lt_buffer narrow_qkv, narrow_out, narrow_up, narrow_down;
    lt_buffer dropped_distances, distance_keys, distance_queries;
} layer_tape;

struct lt_encoder_tape {
    const lt_batch *batch;
    lt_norm_tape embedding_norm;
    lt_buffer embedded, projected;
    lt_buffer branch, wide, distance_gradients;
    size_t n_layers;
    layer_tape layers[]; /* inference uses the first for all */
};

/* That of all heads together. Only a pruned encoder's is below `hidden`. */
static size_t attention_width(const lt_encoder_shape *shape)
{
    return shape->n_heads * shape->head_size;
}

static void init_layer(lt_layer *layer, lt_parameters *parameters, const lt_encoder_shape *shape,
                       const char *name)
{
    size_t hidden = shape->hidden, width = attention_width(shape);
    lt_linear_init(&layer->qkv, parameters, hidden, 3 * width, "%s.qkv", name);
    lt_linear_init(&layer->out, parameters, width, hidden, "%s.out", name);
    lt_linear_init(&layer->up, parameters, hidden, shape->inner, "%s.up", name);
    lt_linear_init(&layer->down, parameters, shape->inner, hidden, "%s.down", name);
    if (shape->max_distance) {
        lt_linear_init(&layer->distance_key, parameters, hidden, hidden, "%s.distance_key", name);
        lt_linear_init(&layer->distance_query, parameters, hidden, hidden, "%s.distance_query", name);
    }
    g_autofree char *first = g_strconcat(name, ".attention_norm", NULL);
    g_autofree char *second = g_strconcat(name, ".output_norm", NULL);
    lt_norm_init(&layer->attention_norm, parameters, hidden, shape->epsilon, first);
    lt_norm_init(&layer->output_norm, parameters, hidden, shape->epsilon, second);
}

static lt_parameter *add_table(lt_parameters *parameters, size_t rows, size_t columns, const char *name)
{
    return rows ? lt_parameters_add(parameters, rows, columns, "%s.weight", name) : NULL;
}

static void init_embeddings(lt_encoder *encoder, lt_parameters *parameters)
{
    const lt_encoder_shape *shape = &encoder->shape;
    encoder->embedder = encoder;
    encoder->words = add_table(parameters, shape->n_words, shape->embedding_size, "words");
    encoder->positions = add_table(parameters, shape->n_positions, shape->embedding_size, "positions");
    encoder->types = add_table(parameters, shape->n_types, shape->embedding_size, "types");
    encoder->distances = add_table(parameters, 2 * shape->max_distance, shape->hidden, "distances");
    lt_norm_init(&encoder->embedding_norm, parameters, shape->embedding_size, shape->epsilon,
                 "embedding_norm");
    if (shape->embedding_size != shape->hidden)
        lt_linear_init(&encoder->projection, parameters, shape->embedding_size, shape->hidden, "projection");
}

void lt_encoder_init(lt_encoder *encoder, lt_parameters *parameters, const lt_encoder_shape *shape,
                     const lt_encoder *embedder, const char *prefix)
{
    *encoder =
        (lt_encoder){.shape = *shape, .embedder = embedder, .layers = g_new0(lt_layer, shape->n_layers)};
    if (!embedder)
        init_embeddings(encoder, parameters);
    for (size_t i = 0; i < shape->n_layers; i++) {
        g_autofree char *name = g_strdup_printf("%slayer.%zu", prefix, i);
        init_layer(&encoder->layers[i], parameters, shape, name);
    }
}

void lt_encoder_clear(lt_encoder *encoder)
{
    g_clear_pointer(&encoder->layers, g_free);
}

lt_encoder_tape *lt_encoder_tape_new(const lt_encoder *encoder)
{
    lt_encoder_tape *tape = g_malloc0(sizeof *tape + encoder->shape.n_layers * sizeof(layer_tape));
    tape->n_layers = encoder->shape.n_layers;
    return tape;
}

static void clear_buffers(lt_buffer *const *buffers)
{
    for (; *buffers; buffers++)
        lt_buffer_clear(*buffers);
}

void lt_encoder_tape_free(lt_encoder_tape *tape)
{
    for (layer_tape *t = tape->layers; t < tape->layers + tape->n_layers; t++)
        clear_buffers((lt_buffer *[]){&t->attention_tape.weights,
                                      &t->attention_tape.offsets,
                                      &t->attention_tape.scratch,
                                      &t->attention_norm.input,
                                      &t->attention_norm.inverse_deviations,
                                      &t->output_norm.input,
                                      &t->output_norm.inverse_deviations,
                                      &t->qkv,
                                      &t->mixed,
                                      &t->attended,
                                      &t->inner,
                                      &t->activated,
                                      &t->output,
                                      &t->narrow_qkv,
                                      &t->narrow_out,
                                      &t->narrow_up,
                                      &t->narrow_down,
                                      &t->dropped_distances,
                                      &t->distance_keys,
                                      &t->distance_queries,
                                      NULL});
    clear_buffers((lt_buffer *[]){&tape->embedding_norm.input, &tape->embedding_norm.inverse_deviations,
                                  &tape->embedded, &tape->projected, &tape->branch, &tape->wide,
                                  &tape->distance_gradients, NULL});
    g_free(tape);
}

static size_t type_of(const lt_encoder *encoder, const lt_sequence *sequence, size_t position)
{
    return position >= sequence->n_own && encoder->shape.n_types > 1;
}

static void look_up(const lt_encoder *encoder, float *restrict out, size_t word, size_t position, size_t type)
{
    size_t size = encoder->shape.embedding_size;
    if (encoder->words_bf16)
        for (size_t i = 0; i < size; i++)
            memcpy(out + i, &(uint32_t){(uint32_t)encoder->words_bf16[word * size + i] << 16}, sizeof(float));
    else
        memcpy(out, encoder->words->values + word * size, size * sizeof(float));
    if (encoder->types)
        lt_kernels_get()->add_scaled(out, encoder->types->values + type * size, 1, size);
    if (encoder->positions)
        lt_kernels_get()->add_scaled(
            out, encoder->positions->values + (encoder->shape.first_position + position) * size, 1, size);
}

float *lt_encoder_embed(const lt_encoder *encoder, lt_compute *compute, const lt_batch *batch,
                        lt_encoder_tape *tape)
{
    encoder = encoder->embedder;
    tape->batch = batch;
    size_t n_tokens = batch->ids->len, size = encoder->shape.embedding_size;
    float *sums = lt_buffer_floats(&tape->embedding_norm.input, n_tokens * size);
    for (const lt_sequence *s = lt_batch_at(batch, 0); s < lt_batch_at(batch, batch->sequences->len); s++)
        for (size_t i = 0; i < s->length; i++)
            look_up(encoder, sums + (s->start + i) * size, g_array_index(batch->ids, int32_t, s->start + i),
                    i, type_of(encoder, s, i));
    float *embedded = lt_buffer_floats(&tape->embedded, n_tokens * size);
    lt_norm_forward(&encoder->embedding_norm, compute, embedded, NULL, n_tokens, &tape->embedding_norm);
    lt_dropout(compute, embedded, embedded, n_tokens * size, encoder->shape.dropout, SITE_EMBEDDING);
    if (!encoder->projection.weight)
        return embedded;
    float *projected = lt_buffer_floats(&tape->projected, n_tokens * encoder->shape.hidden);
    lt_linear_forward(&encoder->projection, compute, projected, embedded, n_tokens, NULL);
    return projected;
}

static void embed_backward(const lt_encoder *encoder, lt_compute *compute, float *gradient,
                           lt_encoder_tape *tape)
{
    const lt_batch *batch = tape->batch;
    size_t n_tokens = batch->ids->len, size = encoder->shape.embedding_size;
    if (encoder->projection.weight) {
        float *narrow = lt_buffer_floats(&tape->branch, n_tokens * size);
        lt_linear_backward(&encoder->projection, compute, narrow, LT_OVERWRITE, gradient, tape->embedded.data,
                           n_tokens, NULL);
        gradient = narrow;
    }
    lt_dropout(compute, gradient, gradient, n_tokens * size, encoder->shape.dropout, SITE_EMBEDDING);
    lt_norm_backward(&encoder->embedding_norm, compute, gradient, n_tokens, &tape->embedding_norm);
    for (const lt_sequence *s = lt_batch_at(batch, 0); s < lt_batch_at(batch, batch->sequences->len); s++)
        for (size_t i = 0; i < s->length; i++, gradient += size) {
            lt_parameter_add_row_gradient(encoder->words, g_array_index(batch->ids, int32_t, s->start + i),
                                          gradient);
            if (encoder->types)
                lt_parameter_add_row_gradient(encoder->types, type_of(encoder, s, i), gradient);
            if (encoder->positions)
                lt_parameter_add_row_gradient(encoder->positions, encoder->shape.first_position + i,
                                              gradient);
        }
}

static void project_distances(const lt_encoder *encoder, const lt_layer *layer, lt_compute *compute,
                              size_t sites, layer_tape *t)
{
    lt_attention *attention = &t->attention;
    for (size_t i = 0; i < attention->batch->sequences->len; i++)
        attention->span = MAX(attention->span, lt_batch_at(attention->batch, i)->length);
    size_t n_rows = 2 * attention->span - 1, hidden = encoder->shape.hidden, size = n_rows * hidden;
    const float *rows =
        encoder->distances->values + (encoder->shape.max_distance + 1 - attention->span) * hidden;
    t->distances = lt_dropout(compute, lt_buffer_floats(&t->dropped_distances, size), rows, size,
                              encoder->shape.dropout, sites + SITE_DISTANCES);
    lt_linear_forward(&layer->distance_key, compute, lt_buffer_floats(&t->distance_keys, size), t->distances,
                      n_rows, NULL);
    lt_linear_forward(&layer->distance_query, compute, lt_buffer_floats(&t->distance_queries, size),
                      t->distances, n_rows, NULL);
    attention->distance_keys = t->distance_keys.data;
    attention->distance_queries = t->distance_queries.data;
}

static void project_distances_backward(const lt_encoder *encoder, const lt_layer *layer, lt_compute *compute,
                                       size_t sites, const lt_attention_gradients *gradients, float *spare,
                                       const layer_tape *t)
{
    size_t n_rows = 2 * t->attention.span - 1, hidden = encoder->shape.hidden;
    lt_linear_backward(&layer->distance_key, compute, spare, LT_OVERWRITE, gradients->distance_keys,
                       t->distances, n_rows, NULL);
    lt_linear_backward(&layer->distance_query, compute, spare, LT_ACCUMULATE, gradients->distance_queries,
                       t->distances, n_rows, NULL);
    lt_dropout(compute, spare, spare, n_rows * hidden, encoder->shape.dropout, sites + SITE_DISTANCES);
    for (size_t row = 0; row < n_rows; row++)
        lt_parameter_add_row_gradient(encoder->distances,
                                      encoder->shape.max_distance + 1 - t->attention.span + row,
                                      spare + row * hidden);
    /* DeBERTa's keys have no biases, so ours stay zero. */
    if (layer->qkv.bias->gradient)
        memset(layer->qkv.bias->gradient + hidden, 0, hidden * sizeof(float));
    if (layer->distance_key.bias->gradient)
        memset(layer->distance_key.bias->gradient, 0, hidden * sizeof(float));
}

static void attend(const lt_encoder *encoder, const lt_layer *layer, lt_compute *compute, size_t sites,
                   layer_tape *t)
{
    const lt_batch *batch = t->attention.batch;
    size_t hidden = encoder->shape.hidden, size = t->n_rows * hidden;
    float *qkv = lt_buffer_floats(&t->qkv, batch->ids->len * layer->qkv.n_out),
          *mixed = lt_buffer_floats(&t->mixed, t->n_rows * layer->out.n_in);
    lt_linear_forward(&layer->qkv, compute, qkv, t->input, batch->ids->len, &t->narrow_qkv);
    t->attention.qkv = qkv;
    if (encoder->distances)
        project_distances(encoder, layer, compute, sites, t);
    lt_attention_forward(&t->attention, compute, mixed, &t->attention_tape);

    float *branch = lt_buffer_floats(&t->attention_norm.input, size),
          *attended = lt_buffer_floats(&t->attended, size);
    lt_linear_forward(&layer->out, compute, branch, mixed, t->n_rows, &t->narrow_out);
    lt_dropout(compute, branch, branch, size, encoder->shape.dropout, sites + SITE_OUT);
    for (size_t i = 0; t->attention.first_only && i < t->n_rows; i++)
        memcpy(attended + i * hidden, t->input + lt_batch_at(batch, i)->start * hidden,
               hidden * sizeof(float));
    lt_norm_forward(&layer->attention_norm, compute, attended, t->attention.first_only ? attended : t->input,
                    t->n_rows, &t->attention_norm);
}

/* Moves each sequence's one row to the place of its first token, and zeroes the rest. */
static void spread_first_rows(float *rows, const lt_batch *batch, size_t hidden)
{
    for (size_t i = batch->sequences->len; i-- > 0;) {
        const lt_sequence *s = lt_batch_at(batch, i);
        memmove(rows + s->start * hidden, rows + i * hidden, hidden * sizeof(float));
        memset(rows + (s->start + 1) * hidden, 0, (s->length - 1) * hidden * sizeof(float));
    }
}

static void attend_backward(const lt_encoder *encoder, const lt_layer *layer, lt_compute *compute,
                            size_t sites, float *gradient, lt_encoder_tape *tape, layer_tape *t)
{
    size_t hidden = encoder->shape.hidden, size = t->n_rows * hidden, n_tokens = tape->batch->ids->len;
    size_t distances_size = 2 * t->attention.span * hidden;
    float *of_mixed = lt_buffer_floats(&tape->branch, size),
          *of_qkv = lt_buffer_floats(&tape->wide, n_tokens * 3 * hidden);
    float *of_distances = lt_buffer_floats(&tape->distance_gradients, 3 * distances_size);
    lt_norm_backward(&layer->attention_norm, compute, gradient, t->n_rows, &t->attention_norm);
    const float *branch =
        lt_dropout(compute, of_qkv, gradient, size, encoder->shape.dropout, sites + SITE_OUT);
    lt_linear_backward(&layer->out, compute, of_mixed, LT_OVERWRITE, branch, t->mixed.data, t->n_rows,
                       &t->narrow_out);
    lt_attention_gradients gradients = {of_qkv, of_distances, of_distances + distances_size};
    lt_attention_backward(&t->attention, compute, &gradients, of_mixed, &t->attention_tape);
    if (t->attention.first_only)
        spread_first_rows(gradient, tape->batch, hidden);
    lt_linear_backward(&layer->qkv, compute, gradient, LT_ACCUMULATE, of_qkv, t->input, n_tokens,
                       &t->narrow_qkv);
    if (encoder->distances)
        project_distances_backward(encoder, layer, compute, sites, &gradients,
                                   of_distances + 2 * distances_size, t);
}

static void feed_forward(const lt_encoder *encoder, const lt_layer *layer, lt_compute *compute, size_t sites,
                         layer_tape *t)
{
    size_t size = t->n_rows * encoder->shape.hidden, inner_size = t->n_rows * encoder->shape.inner;
    float *activated = lt_buffer_floats(&t->activated, inner_size);
    if (layer->up.packed) {
        lt_linear_i8_apply(&(lt_linear_i8){layer->up.n_in, layer->up.n_out, layer->up.packed}, activated,
                           t->attended.data, t->n_rows, true, &compute->packing, compute->pool);
    } else {
        float *inner = compute->training ? lt_buffer_floats(&t->inner, inner_size) : activated;
        lt_linear_forward(&layer->up, compute, inner, t->attended.data, t->n_rows, &t->narrow_up);
        lt_activate(compute, LT_GELU, activated, inner, inner_size);
    }
    float *branch = lt_buffer_floats(&t->output_norm.input, size);
    lt_linear_forward(&layer->down, compute, branch, activated, t->n_rows, &t->narrow_down);
    lt_dropout(compute, branch, branch, size, encoder->shape.dropout, sites + SITE_DOWN);
    lt_norm_forward(&layer->output_norm, compute, lt_buffer_floats(&t->output, size), t->attended.data,
                    t->n_rows, &t->output_norm);
}

static void feed_forward_backward(const lt_encoder *encoder, const lt_layer *layer, lt_compute *compute,
                                  size_t sites, float *gradient, lt_encoder_tape *tape, const layer_tape *t)
{
    size_t size = t->n_rows * encoder->shape.hidden, inner_size = t->n_rows * encoder->shape.inner;
    float *of_inner = lt_buffer_floats(&tape->wide, inner_size);
    lt_norm_backward(&layer->output_norm, compute, gradient, t->n_rows, &t->output_norm);
    const float *branch = lt_dropout(compute, lt_buffer_floats(&tape->branch, size), gradient, size,
                                     encoder->shape.dropout, sites + SITE_DOWN);
    lt_linear_backward(&layer->down, compute, of_inner, LT_OVERWRITE, branch, t->activated.data, t->n_rows,
                       &t->narrow_down);
    lt_activate_backward(compute, LT_GELU, of_inner, t->inner.data, inner_size);
    lt_linear_backward(&layer->up, compute, gradient, LT_ACCUMULATE, of_inner, t->attended.data, t->n_rows,
                       &t->narrow_up);
}

float *lt_encoder_forward(const lt_encoder *encoder, lt_compute *compute, const lt_batch *batch,
                          float *states, lt_span layers, lt_encoder_extent extent, lt_encoder_tape *tape)
{
    const lt_encoder_shape *shape = &encoder->shape;
    for (size_t i = layers.start; i < layers.end; i++) {
        layer_tape *t = &tape->layers[compute->training || extent == LT_STATES_AND_ATTENTION ? i : 0];
        size_t sites = LAYER_SITES * (i + 1);
        bool first_only = extent == LT_FIRST_STATES && i + 1 == shape->n_layers;
        t->input = states;
        t->n_rows = first_only ? batch->sequences->len : batch->ids->len;
        t->attention = (lt_attention){batch,      shape->n_heads,           shape->head_size,
                                      first_only, shape->attention_dropout, sites + SITE_ATTENTION};
        t->attention_tape.keep = extent == LT_STATES_AND_ATTENTION;
        attend(encoder, &encoder->layers[i], compute, sites, t);
        feed_forward(encoder, &encoder->layers[i], compute, sites, t);
        states = t->output.data;
    }
    return states;
}

void lt_encoder_backward(const lt_encoder *encoder, lt_compute *compute, float *gradient, lt_span layers,
                         lt_encoder_tape *tape)
{
    for (size_t i = layers.end; i-- > layers.start;) {
        if (!encoder->layers[i].output_norm.gain->gradient) /* frozen from here down */
            return;
        feed_forward_backward(encoder, &encoder->layers[i], compute, LAYER_SITES * (i + 1), gradient, tape,
                              &tape->layers[i]);
        attend_backward(encoder, &encoder->layers[i], compute, LAYER_SITES * (i + 1), gradient, tape,
                        &tape->layers[i]);
    }
    if (layers.start == 0 && encoder->words && encoder->words->gradient)
        embed_backward(encoder, compute, gradient, tape);
}

void lt_encoder_copy_attention(const lt_encoder *encoder, const lt_encoder_tape *tape, size_t sequence,
                               float *out)
{
    size_t length = lt_batch_at(tape->batch, sequence)->length;
    for (size_t i = 0; i < encoder->shape.n_layers; i++)
        lt_attention_copy_weights(&tape->layers[i].attention, &tape->layers[i].attention_tape, sequence,
                                  out + i * encoder->shape.n_heads * length * length);
}
