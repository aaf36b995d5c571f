/* A linear layer: in floats, with a low-rank adapter (LoRA) if it has one, or in int8 once it is packed. */
#pragma once

#include "kernels/linear_i8.h"
#include "nn/compute.h"
#include "nn/parameters.h"

typedef struct lt_linear lt_linear;
struct lt_linear {
    char name[32];
    size_t n_in, n_out;
    lt_parameter *weight, *bias; /* [n_out, n_in] and [n_out] */
    lt_parameter *down, *up;     /* the adapter adds up[n_out, rank] down[rank, n_in] to the weight */
    const void *packed;          /* the int8 form, borrowed */
    /* While set, each pass in floats shows it the inputs [n_rows, n_in]. */
    void (*watch)(const lt_linear *layer, const float *x, size_t n_rows);
    void *watched; /* for `watch` to gather into */
};

/* Adds the parameters NAME.weight and NAME.bias, without values. */
void lt_linear_init(lt_linear *layer, lt_parameters *parameters, size_t n_in, size_t n_out,
                    const char *name_format, ...) G_GNUC_PRINTF(5, 6);
/* Gives random weights and zero biases, and unfreezes both. */
void lt_linear_start(lt_linear *layer, lt_random *random, double deviation);

/* Adds a trainable adapter that changes nothing yet. */
void lt_linear_add_adapter(lt_linear *layer, lt_parameters *parameters, size_t rank, lt_random *random);
/* Adds the adapter that `tensors` holds for this layer, if any, into the weight. */
bool lt_linear_merge_adapter(lt_linear *layer, const lt_tensors *tensors, GError **error);

/* out[n_rows, n_out] from x[n_rows, n_in]. `narrow` keeps an adapter's inner values; NULL if there is none.
 */
void lt_linear_forward(const lt_linear *layer, lt_compute *compute, float *out, const float *x, size_t n_rows,
                       lt_buffer *narrow);

typedef enum { LT_OVERWRITE, LT_ACCUMULATE } lt_write_mode;

/* Sets the gradients of the layer's unfrozen parameters and, unless it is NULL, `x_gradient`. */
void lt_linear_backward(const lt_linear *layer, lt_compute *compute, float *x_gradient, lt_write_mode mode,
                        const float *out_gradient, const float *x, size_t n_rows, const lt_buffer *narrow);
