#include "nn/norm.h"

#include "kernels/kernels.h"

typedef struct {
    const lt_norm *norm;
    const lt_norm_tape *tape;
    float *out;
    const float *residual;
} norm_job;

void lt_norm_init(lt_norm *norm, lt_parameters *parameters, size_t size, float epsilon, const char *name)
{
    norm->gain = lt_parameters_add(parameters, 1, size, "%s.weight", name);
    norm->bias = lt_parameters_add(parameters, 1, size, "%s.bias", name);
    norm->epsilon = epsilon;
}

static void forward_rows(void *data, size_t start, size_t end)
{
    const norm_job *job = data;
    const lt_norm *norm = job->norm;
    float *input = job->tape->input.data, *inverse_deviations = job->tape->inverse_deviations.data;
    for (size_t row = start, n = norm->gain->columns; row < end; row++)
        inverse_deviations[row] = lt_kernels_get()->normalize(
            job->out + row * n, input + row * n, job->residual ? job->residual + row * n : NULL,
            norm->gain->values, norm->bias->values, n, norm->epsilon);
}

void lt_norm_forward(const lt_norm *norm, const lt_compute *compute, float *out, const float *residual,
                     size_t n_rows, lt_norm_tape *tape)
{
    lt_buffer_floats(&tape->inverse_deviations, n_rows);
    lt_compute_ranges(compute, n_rows, forward_rows, &(norm_job){norm, tape, out, residual});
}

static void backward_rows(void *data, size_t start, size_t end)
{
    const norm_job *job = data;
    const float *standardized = job->tape->input.data,
                *inverse_deviations = job->tape->inverse_deviations.data;
    for (size_t row = start, n = job->norm->gain->columns; row < end; row++)
        lt_kernels_get()->normalize_backward(job->out + row * n, standardized + row * n,
                                             job->norm->gain->values, inverse_deviations[row], n);
}

void lt_norm_backward(const lt_norm *norm, const lt_compute *compute, float *gradient, size_t n_rows,
                      const lt_norm_tape *tape)
{
    if (norm->gain->gradient) {
        lt_sum_rows(compute, norm->gain->gradient, gradient, tape->input.data, n_rows, norm->gain->columns);
        lt_sum_rows(compute, norm->bias->gradient, gradient, NULL, n_rows, norm->gain->columns);
    }
    lt_compute_ranges(compute, n_rows, backward_rows, &(norm_job){norm, tape, gradient, NULL});
}
