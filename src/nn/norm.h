/* Layer normalisation, with the residual sum that comes before it. */
#pragma once

#include "nn/compute.h"
#include "nn/parameters.h"

typedef struct {
    lt_parameter *gain, *bias;
    float epsilon;
} lt_norm;

/* The caller fills `input`, which the pass leaves standardised. */
typedef struct {
    lt_buffer input, inverse_deviations;
} lt_norm_tape;

void lt_norm_init(lt_norm *norm, lt_parameters *parameters, size_t size, float epsilon, const char *name);

/* `residual` may be NULL, or the same as `out`. */
void lt_norm_forward(const lt_norm *norm, const lt_compute *compute, float *out, const float *residual,
                     size_t n_rows, lt_norm_tape *tape);
/* Turns the gradient of the output into that of the sum. */
void lt_norm_backward(const lt_norm *norm, const lt_compute *compute, float *gradient, size_t n_rows,
                      const lt_norm_tape *tape);
