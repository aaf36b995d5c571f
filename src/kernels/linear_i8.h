/* A linear layer in int8: weights with a scale per output, packed once; inputs with a scale per row, so that
 * a row's result does not depend on the other rows. The packed form is the same for every instruction set. */
#pragma once

#include "base/memory.h"
#include "base/pool.h"
#include "kernels/kernels.h"

/* The most inputs whose products are sure to fit 32 bits. */
enum { LT_MAX_I8_INPUTS = 1 << 15 };

typedef struct {
    size_t n_in, n_out;
    const void *packed; /* lt_linear_i8_size bytes */
} lt_linear_i8;

size_t lt_linear_i8_size(size_t n_in, size_t n_out);

/* Packs weights[n_out, n_in] and a bias. `input_peaks` holds the largest size that each input usually
 * reaches: where one stands out, part of its range moves into the weights. */
void lt_linear_i8_pack(void *packed, const float *weights, const float *bias, const float *input_peaks,
                       size_t n_in, size_t n_out);

/* out[n_rows, n_out] = x[n_rows, n_in] through the layer, and through GELU if asked. */
void lt_linear_i8_apply(const lt_linear_i8 *layer, float *out, const float *x, size_t n_rows, bool gelu,
                        lt_buffer *scratch, lt_pool *pool);
