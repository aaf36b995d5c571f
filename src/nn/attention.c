/* A head's weights are held as [key][query], with rows padded to the widest vector. */
#include "nn/attention.h"

#include "kernels/kernels.h"

#include <math.h>

/* One head of one sequence. */
typedef struct {
    const lt_attention *attention;
    const lt_kernels *kernels;
    lt_rows queries, keys, values;
    size_t dim, hidden, stride, size;
    size_t qkv_at, out_at, distance_at; /* where its part of each matrix starts */
    float scale, dropout;
    uint32_t dropout_key;
    float *weights, *spare;
    float *by_distance; /* [distance][token], for DeBERTa */
} head;

typedef struct {
    const lt_attention *attention;
    const lt_compute *compute;
    const lt_attention_tape *tape;
    float *out;
    const float *out_gradient;
    const lt_attention_gradients *gradients;
    size_t square, scratch_size; /* the floats of the largest head's weights; and of a worker's scratch */
} attention_job;

static size_t weights_stride(const lt_attention *attention, const lt_sequence *sequence)
{
    return lt_round_up(attention->first_only ? 1 : sequence->length, LT_WIDEST_VECTOR);
}

static float *kept_weights(const lt_attention *attention, const lt_attention_tape *tape, size_t sequence,
                           size_t index)
{
    const lt_sequence *s = lt_batch_at(attention->batch, sequence);
    return (float *)tape->weights.data + ((const size_t *)tape->offsets.data)[sequence] +
           index * s->length * weights_stride(attention, s);
}

static head head_at(const attention_job *job, size_t sequence, size_t index, size_t worker)
{
    const lt_attention *a = job->attention;
    const lt_sequence *s = lt_batch_at(a->batch, sequence);
    head h = {a, lt_kernels_get(), .dim = a->head_size, .hidden = a->n_heads * a->head_size,
              .stride = weights_stride(a, s)};
    h.size = s->length * h.stride;
    h.qkv_at = s->start * 3 * h.hidden + index * h.dim;
    h.out_at = (a->first_only ? sequence : s->start) * h.hidden + index * h.dim;
    h.distance_at = a->span ? (a->span - s->length) * h.hidden + index * h.dim : 0;
    h.queries = (lt_rows){a->qkv + h.qkv_at, 3 * h.hidden, a->first_only ? 1 : s->length};
    h.keys = (lt_rows){h.queries.data + h.hidden, 3 * h.hidden, s->length};
    h.values = (lt_rows){h.keys.data + h.hidden, 3 * h.hidden, s->length};
    h.scale = 1 / sqrtf((float)(h.dim * (a->span ? 3 : 1)));
    h.dropout = job->compute->dropout ? a->dropout : 0;
    if (h.dropout > 0)
        h.dropout_key = lt_dropout_key(job->compute, a->site + ((sequence * a->n_heads + index + 1) << 16));
    h.spare = (float *)job->tape->scratch.data + worker * job->scratch_size;
    h.by_distance = h.spare + job->square;
    h.weights =
        job->tape->keep || job->compute->training ? kept_weights(a, job->tape, sequence, index) : h.spare;
    return h;
}

/* DeBERTa adds two terms to a score: the query against the key of their distance, and the key against the
 * query of their distance. */
typedef struct {
    lt_rows tokens, distances;
    size_t stride;
    bool by_query;
} distance_term;

static distance_term distance_term_of(const head *h, bool by_query)
{
    const float *distances = by_query ? h->attention->distance_keys : h->attention->distance_queries;
    lt_rows tokens = by_query ? h->queries : h->keys;
    return (distance_term){tokens,
                           {distances + h->distance_at, h->hidden, 2 * h->keys.count - 1},
                           lt_round_up(tokens.count, LT_WIDEST_VECTOR),
                           by_query};
}

static float *distance_cell(const head *h, const distance_term *term, size_t key, size_t query)
{
    return h->by_distance + (query + h->keys.count - 1 - key) * term->stride + (term->by_query ? query : key);
}

static void add_distance_term(const head *h, distance_term term)
{
    h->kernels->cross(h->by_distance, term.stride, term.distances, term.tokens, h->dim, h->scale);
    for (size_t key = 0; key < h->keys.count; key++)
        for (size_t query = 0; query < h->queries.count; query++)
            h->weights[key * h->stride + query] += *distance_cell(h, &term, key, query);
}

static void add_mix(const head *h, float *out, size_t out_stride, size_t n_out, size_t i_step, size_t j_step,
                    lt_rows rows)
{
    float row[LT_MAX_HEAD_SIZE];
    for (size_t i = 0; i < n_out; i++) {
        h->kernels->mix(row, h->dim, 1, h->by_distance + i * i_step, 0, j_step, rows, h->dim);
        h->kernels->add_scaled(out + i * out_stride, row, 1, h->dim);
    }
}

static void add_distance_term_backward(const head *h, distance_term term, float *token_gradient,
                                       float *distance_gradient)
{
    memset(h->by_distance, 0, term.distances.count * term.stride * sizeof(float));
    for (size_t key = 0; key < h->keys.count; key++)
        for (size_t query = 0; query < h->queries.count; query++)
            *distance_cell(h, &term, key, query) = h->spare[key * h->stride + query];
    add_mix(h, token_gradient, term.tokens.stride, term.tokens.count, 1, term.stride, term.distances);
    add_mix(h, distance_gradient + h->distance_at, h->hidden, term.distances.count, term.stride, 1,
            term.tokens);
}

static const float *dropped(const head *h, const float *weights)
{
    if (h->dropout == 0)
        return weights;
    h->kernels->dropout(h->spare, weights, h->size, h->dropout, h->dropout_key);
    return h->spare;
}

static void forward_head(void *data, size_t task, size_t worker)
{
    const attention_job *job = data;
    head h = head_at(job, task / job->attention->n_heads, task % job->attention->n_heads, worker);
    h.kernels->cross(h.weights, h.stride, h.keys, h.queries, h.dim, h.scale);
    if (job->attention->span) {
        add_distance_term(&h, distance_term_of(&h, true));
        add_distance_term(&h, distance_term_of(&h, false));
    }
    h.kernels->softmax_columns(h.weights, h.stride, h.keys.count);
    h.kernels->mix(job->out + h.out_at, h.hidden, h.queries.count, dropped(&h, h.weights), 1, h.stride,
                   h.values, h.dim);
}

/* Turns the gradient of the weights, in `spare`, into that of the unscaled scores. */
static void softmax_backward(const head *h)
{
    enum { WIDTH = LT_WIDEST_VECTOR };
    for (size_t column = 0; column < h->stride; column += WIDTH) {
        float *restrict gradient = h->spare + column, expected[WIDTH] = {0};
        const float *restrict weights = h->weights + column;
        for (size_t at = 0; at < h->size; at += h->stride)
            for (size_t i = 0; i < WIDTH; i++)
                expected[i] += gradient[at + i] * weights[at + i];
        for (size_t at = 0; at < h->size; at += h->stride)
            for (size_t i = 0; i < WIDTH; i++)
                gradient[at + i] = (gradient[at + i] - expected[i]) * weights[at + i] * h->scale;
    }
}

/* A task takes one head through all sequences, because they add to the same gradients of distances. */
static void backward_head(void *data, size_t index, size_t worker)
{
    const attention_job *job = data;
    for (size_t sequence = 0; sequence < job->attention->batch->sequences->len; sequence++) {
        head h = head_at(job, sequence, index, worker);
        lt_rows incoming = {job->out_gradient + h.out_at, h.hidden, h.queries.count};
        float *of_queries = job->gradients->qkv + h.qkv_at, *of_keys = of_queries + h.hidden;
        size_t stride = h.keys.stride;
        h.kernels->mix(of_keys + h.hidden, stride, h.keys.count, dropped(&h, h.weights), h.stride, 1,
                       incoming, h.dim);
        h.kernels->cross(h.spare, h.stride, h.values, incoming, h.dim, 1);
        dropped(&h, h.spare);
        softmax_backward(&h);
        h.kernels->mix(of_queries, stride, h.queries.count, h.spare, 1, h.stride, h.keys, h.dim);
        h.kernels->mix(of_keys, stride, h.keys.count, h.spare, h.stride, 1, h.queries, h.dim);
        for (size_t silent = h.queries.count; silent < h.keys.count; silent++)
            memset(of_queries + silent * stride, 0, h.dim * sizeof(float));
        if (job->attention->span) {
            add_distance_term_backward(&h, distance_term_of(&h, true), of_queries,
                                       job->gradients->distance_keys);
            add_distance_term_backward(&h, distance_term_of(&h, false), of_keys,
                                       job->gradients->distance_queries);
        }
    }
}

static attention_job prepare(const lt_attention *attention, const lt_compute *compute,
                             lt_attention_tape *tape)
{
    size_t n_sequences = attention->batch->sequences->len, total = 0, longest = 0;
    size_t *offsets = lt_buffer_reserve(&tape->offsets, n_sequences * sizeof(size_t));
    for (size_t i = 0; i < n_sequences; i++) {
        const lt_sequence *sequence = lt_batch_at(attention->batch, i);
        offsets[i] = total;
        total += attention->n_heads * sequence->length * weights_stride(attention, sequence);
        longest = MAX(longest, sequence->length);
    }
    if (tape->keep || compute->training)
        lt_buffer_floats(&tape->weights, total);
    attention_job job = {attention, compute, tape,
                         .square = longest * lt_round_up(longest, LT_WIDEST_VECTOR)};
    job.scratch_size = job.square * (attention->span ? 3 : 1);
    lt_buffer_floats(&tape->scratch, lt_pool_size(compute->pool) * job.scratch_size);
    return job;
}

void lt_attention_forward(const lt_attention *attention, const lt_compute *compute, float *out,
                          lt_attention_tape *tape)
{
    attention_job job = prepare(attention, compute, tape);
    job.out = out;
    lt_pool_for(compute->pool, attention->batch->sequences->len * attention->n_heads, forward_head, &job);
}

void lt_attention_backward(const lt_attention *attention, const lt_compute *compute,
                           const lt_attention_gradients *gradients, const float *out_gradient,
                           lt_attention_tape *tape)
{
    attention_job job = prepare(attention, compute, tape);
    job.gradients = gradients;
    job.out_gradient = out_gradient;
    if (attention->span) {
        size_t size = (2 * attention->span - 1) * attention->n_heads * attention->head_size * sizeof(float);
        memset(gradients->distance_keys, 0, size);
        memset(gradients->distance_queries, 0, size);
    }
    lt_pool_for(compute->pool, attention->n_heads, backward_head, &job);
}

void lt_attention_copy_weights(const lt_attention *attention, const lt_attention_tape *tape, size_t sequence,
                               float *out)
{
    const lt_sequence *s = lt_batch_at(attention->batch, sequence);
    for (size_t index = 0; index < attention->n_heads; index++) {
        const float *weights = kept_weights(attention, tape, sequence, index);
        for (size_t query = 0; query < s->length; query++)
            for (size_t key = 0; key < s->length; key++)
                *out++ = weights[key * weights_stride(attention, s) + query];
    }
}
