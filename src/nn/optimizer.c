/* The work is cut into fixed chunks, so that the gradient's norm does not depend on the thread count. */
#include "nn/optimizer.h"

#include "base/memory.h"
#include "kernels/kernels.h"

enum { CHUNK_FLOATS = 1 << 16 };

typedef struct {
    lt_parameter *parameter;
    float *moments[2];
} state;

typedef struct {
    state *of;
    size_t first_row, end_row;
    double squares;
} chunk;

struct lt_optimizer {
    lt_optimizer_options options;
    state *states;
    size_t n_states;
    GArray *chunks;
    size_t step;
    double learning_rate, gradient_scale;
};

lt_optimizer *lt_optimizer_new(lt_parameters *parameters, const lt_optimizer_options *options)
{
    lt_optimizer *optimizer = g_new(lt_optimizer, 1);
    *optimizer =
        (lt_optimizer){*options, g_new(state, parameters->len), 0, g_array_new(FALSE, FALSE, sizeof(chunk))};
    for (size_t i = 0; i < parameters->len; i++) {
        lt_parameter *p = parameters->pdata[i];
        if (!p->gradient)
            continue;
        state *s = &optimizer->states[optimizer->n_states++];
        s->parameter = p;
        for (size_t m = 0; m < 2; m++) /* a table's unused rows never take memory */
            s->moments[m] =
                p->used_rows ? g_new0(float, lt_parameter_size(p)) : lt_floats_new(lt_parameter_size(p));
        for (size_t row = 0, count = lt_divide_up(CHUNK_FLOATS, p->columns); row < p->rows; row += count)
            g_array_append_vals(optimizer->chunks, &(chunk){s, row, MIN(row + count, p->rows)}, 1);
    }
    return optimizer;
}

void lt_optimizer_free(lt_optimizer *optimizer)
{
    for (size_t i = 0; i < optimizer->n_states; i++)
        for (size_t m = 0; m < 2; m++)
            g_free(optimizer->states[i].moments[m]);
    g_free(optimizer->states);
    g_array_unref(optimizer->chunks);
    g_free(optimizer);
}

static size_t find_mark(const chunk *c, size_t row, bool used)
{
    const bool *marks = c->of->parameter->used_rows, *found = memchr(marks + row, used, c->end_row - row);
    return found ? (size_t)(found - marks) : c->end_row;
}

/* Finds the next run of rows in use, from `*row` on, and gives its size in floats. */
static size_t next_run(const chunk *c, size_t *row, size_t *at)
{
    const lt_parameter *p = c->of->parameter;
    size_t first = p->used_rows ? find_mark(c, *row, true) : *row;
    *row = p->used_rows ? find_mark(c, first, false) : c->end_row;
    *at = first * p->columns;
    return *row * p->columns - *at;
}

static void measure_chunk(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    const lt_optimizer *optimizer = data;
    chunk *c = &g_array_index(optimizer->chunks, chunk, index);
    c->squares = 0;
    for (size_t row = c->first_row, at, size; (size = next_run(c, &row, &at));)
        c->squares += lt_kernels_get()->sum_squares(c->of->parameter->gradient + at, size);
}

static void nesterov(float *restrict values, float *restrict velocity, const float *restrict gradient,
                     size_t size, float momentum, float rate, const lt_adamw_step *step)
{
    for (size_t i = 0; i < size; i++) {
        float g = gradient[i] * step->gradient_scale;
        velocity[i] = momentum * velocity[i] + g;
        values[i] = values[i] * step->keep - rate * (g + momentum * velocity[i]);
    }
}

static void update_chunk(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    const lt_optimizer *optimizer = data;
    const chunk *c = &g_array_index(optimizer->chunks, chunk, index);
    lt_parameter *p = c->of->parameter;
    const double beta1 = 0.9, beta2 = 0.999, rate = optimizer->learning_rate * p->rate_scale;
    const lt_adamw_step step = {
        .gradient_scale = (float)optimizer->gradient_scale,
        .beta1 = (float)beta1,
        .beta2 = (float)beta2,
        .epsilon = 1e-8F,
        .step_size = (float)(rate / (1 - pow(beta1, (double)optimizer->step))),
        .root_scale = (float)(1 / sqrt(1 - pow(beta2, (double)optimizer->step))),
        .keep = (float)(1 - (p->decays ? rate * optimizer->options.weight_decay : 0)),
    };
    for (size_t row = c->first_row, at, size; (size = next_run(c, &row, &at));) {
        if (optimizer->options.momentum > 0)
            nesterov(p->values + at, c->of->moments[0] + at, p->gradient + at, size,
                     (float)optimizer->options.momentum, (float)rate, &step);
        else
            lt_kernels_get()->adamw(p->values + at, c->of->moments[0] + at, c->of->moments[1] + at,
                                    p->gradient + at, size, &step);
        if (p->used_rows)
            memset(p->gradient + at, 0, size * sizeof(float));
    }
    if (p->lazy)
        memset(p->used_rows + c->first_row, 0, c->end_row - c->first_row);
}

bool lt_optimizer_step(lt_optimizer *optimizer, size_t step, double learning_rate, lt_pool *pool)
{
    lt_pool_for(pool, optimizer->chunks->len, measure_chunk, optimizer);
    double squares = 0, clip = optimizer->options.clip;
    for (size_t i = 0; i < optimizer->chunks->len; i++)
        squares += g_array_index(optimizer->chunks, chunk, i).squares;
    if (!isfinite(squares))
        return false;
    optimizer->gradient_scale = clip > 0 ? MIN(1, clip / (sqrt(squares) + 1e-6)) : 1;
    optimizer->step = step;
    optimizer->learning_rate = learning_rate;
    lt_pool_for(pool, optimizer->chunks->len, update_chunk, optimizer);
    return true;
}

/* The parts of a state: its two moments, then a table's used rows. */
static char *part_name(const state *s, size_t part)
{
    return g_strdup_printf("optimizer.%zu.%s", part, s->parameter->name);
}

void lt_optimizer_store(const lt_optimizer *optimizer, lt_tensors *tensors)
{
    for (const state *s = optimizer->states; s < optimizer->states + optimizer->n_states; s++) {
        g_autofree char *first = part_name(s, 0), *second = part_name(s, 1), *used = part_name(s, 2);
        const lt_parameter *p = s->parameter;
        lt_tensors_add(tensors, first, LT_F32, p->rows, p->columns, s->moments[0]);
        lt_tensors_add(tensors, second, LT_F32, p->rows, p->columns, s->moments[1]);
        if (p->used_rows)
            lt_tensors_add(tensors, used, LT_U8, 0, p->rows, p->used_rows);
    }
}

bool lt_optimizer_restore(lt_optimizer *optimizer, const lt_tensors *tensors, GError **error)
{
    for (const state *s = optimizer->states; s < optimizer->states + optimizer->n_states; s++) {
        g_autofree char *first = part_name(s, 0), *second = part_name(s, 1), *used = part_name(s, 2);
        lt_parameter *p = s->parameter;
        if (!lt_tensors_read_floats(tensors, first, s->moments[0], lt_parameter_size(p), error) ||
            !lt_tensors_read_floats(tensors, second, s->moments[1], lt_parameter_size(p), error))
            return false;
        if (!p->used_rows)
            continue;
        const lt_tensor *rows = lt_tensors_require(tensors, used, LT_U8, p->rows, error);
        if (!rows)
            return false;
        for (size_t row = 0; row < p->rows; row++)
            p->used_rows[row] = ((const uint8_t *)rows->data)[row] != 0;
    }
    return true;
}
