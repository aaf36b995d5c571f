/* Matrices that stay packed between products: a recurrent layer multiplies by the same weights at each step,
 * and gathers the operands of its weights' gradient a step at a time. Sums run in order of depth, as in
 * gemm.h. Each call works on one thread. */
#pragma once

#include "kernels/gemm.h"
#include "kernels/kernels.h"

/* A matrix [depth, width]. Start it zeroed. */
typedef struct {
    const lt_float_kernels *kernels;
    size_t width, n_words;
    lt_buffer words;
} lt_panels;

/* Gives it a shape, and discards its contents. */
void lt_panels_reserve(lt_panels *panels, const lt_float_kernels *kernels, size_t depth, size_t width);
void lt_panels_clear(lt_panels *panels);

/* Sets `depth` rows from `first` on, which is a multiple of kernels->per_word. Zeros fill the last word. */
void lt_panels_put(const lt_panels *panels, size_t first, size_t depth, lt_operand source);

/* Sets the rows [start, end) of out[a.width, b.width] = a' b (+ bias[b.width]). `start` is a multiple of
 * LT_PANEL. */
void lt_panels_multiply(float *out, size_t start, size_t end, const lt_panels *a, const lt_panels *b,
                        const float *bias);
