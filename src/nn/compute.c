#include "nn/compute.h"

#include "base/random.h"
#include "kernels/kernels.h"

enum { DROPOUT_CHUNK = 4096 };

void lt_compute_clear(lt_compute *compute)
{
    lt_buffer_clear(&compute->packing);
    lt_buffer_clear(&compute->gradient);
}

typedef struct {
    void (*work)(void *data, size_t start, size_t end);
    void *data;
    size_t count, n_ranges;
} range_job;

static void run_range(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    const range_job *job = data;
    job->work(job->data, index * job->count / job->n_ranges, (index + 1) * job->count / job->n_ranges);
}

void lt_compute_ranges(const lt_compute *compute, size_t count,
                       void (*work)(void *data, size_t start, size_t end), void *data)
{
    range_job job = {work, data, count, MIN(count, lt_pool_size(compute->pool))};
    lt_pool_for(compute->pool, job.n_ranges, run_range, &job);
}

typedef struct {
    float *out;
    const float *x, *y;
    size_t n_rows, n_columns;
} sum_job;

static void sum_columns(void *data, size_t start, size_t end)
{
    const sum_job *job = data;
    const lt_kernels *kernels = lt_kernels_get();
    memset(job->out + start, 0, (end - start) * sizeof(float));
    for (size_t row = 0, at = start; row < job->n_rows; row++, at += job->n_columns)
        if (job->y)
            kernels->add_product(job->out + start, job->x + at, job->y + at, end - start);
        else
            kernels->add_scaled(job->out + start, job->x + at, 1, end - start);
}

void lt_sum_rows(const lt_compute *compute, float *out, const float *x, const float *y, size_t n_rows,
                 size_t n_columns)
{
    lt_compute_ranges(compute, n_columns, sum_columns, &(sum_job){out, x, y, n_rows, n_columns});
}

typedef struct {
    lt_activation activation;
    float *out;
    const float *x;
} activation_job;

static void activate_range(void *data, size_t start, size_t end)
{
    const activation_job *job = data;
    if (job->activation == LT_GELU) {
        lt_kernels_get()->gelu(job->out + start, job->x + start, end - start);
        return;
    }
    for (size_t i = start; i < end; i++)
        job->out[i] = job->activation == LT_TANH   ? tanhf(job->x[i])
                      : job->activation == LT_RELU ? MAX(job->x[i], 0)
                                                   : job->x[i];
}

static void activate_range_backward(void *data, size_t start, size_t end)
{
    const activation_job *job = data;
    if (job->activation == LT_GELU)
        lt_kernels_get()->gelu_backward(job->out + start, job->x + start, end - start);
    for (size_t i = start; job->activation == LT_TANH && i < end; i++)
        job->out[i] *= 1 - tanhf(job->x[i]) * tanhf(job->x[i]);
    for (size_t i = start; job->activation == LT_RELU && i < end; i++)
        job->out[i] = job->x[i] > 0 ? job->out[i] : 0;
}

void lt_activate(const lt_compute *compute, lt_activation activation, float *out, const float *x,
                 size_t count)
{
    lt_compute_ranges(compute, count, activate_range, &(activation_job){activation, out, x});
}

void lt_activate_backward(const lt_compute *compute, lt_activation activation, float *gradient,
                          const float *x, size_t count)
{
    lt_compute_ranges(compute, count, activate_range_backward, &(activation_job){activation, gradient, x});
}

uint32_t lt_dropout_key(const lt_compute *compute, uint64_t site)
{
    return (uint32_t)lt_random_new(compute->seed, site).state;
}

typedef struct {
    float *out;
    const float *x;
    size_t count;
    float rate;
    uint32_t key;
} dropout_job;

static void drop_chunks(void *data, size_t start, size_t end)
{
    const dropout_job *job = data;
    for (size_t chunk = start, at = start * DROPOUT_CHUNK; chunk < end; chunk++, at += DROPOUT_CHUNK)
        lt_kernels_get()->dropout(job->out + at, job->x + at, MIN(DROPOUT_CHUNK, job->count - at), job->rate,
                                  (uint32_t)lt_random_new(job->key, chunk).state);
}

const float *lt_dropout(const lt_compute *compute, float *out, const float *x, size_t count, float rate,
                        uint64_t site)
{
    if (!compute->dropout || rate == 0)
        return x;
    dropout_job job = {out, x, count, rate, lt_dropout_key(compute, site)};
    lt_compute_ranges(compute, lt_divide_up(count, DROPOUT_CHUNK), drop_chunks, &job);
    return out;
}
