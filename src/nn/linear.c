#include "nn/linear.h"

#include "kernels/gemm.h"

void lt_linear_init(lt_linear *layer, lt_parameters *parameters, size_t n_in, size_t n_out,
                    const char *name_format, ...)
{
    *layer = (lt_linear){.n_in = n_in, .n_out = n_out};
    va_list arguments;
    va_start(arguments, name_format);
    g_vsnprintf(layer->name, sizeof layer->name, name_format, arguments);
    va_end(arguments);
    layer->weight = lt_parameters_add(parameters, n_out, n_in, "%s.weight", layer->name);
    layer->weight->decays = true;
    layer->bias = lt_parameters_add(parameters, 1, n_out, "%s.bias", layer->name);
}

void lt_linear_start(lt_linear *layer, lt_random *random, double deviation)
{
    lt_parameter_draw(layer->weight, random, deviation);
    lt_parameter_draw(layer->bias, random, 0);
    lt_parameter_unfreeze(layer->weight);
    lt_parameter_unfreeze(layer->bias);
}

static void declare_adapter(lt_linear *layer, lt_parameters *parameters, size_t rank)
{
    layer->down = lt_parameters_add(parameters, rank, layer->n_in, "%s.down", layer->name);
    layer->up = lt_parameters_add(parameters, layer->n_out, rank, "%s.up", layer->name);
}

void lt_linear_add_adapter(lt_linear *layer, lt_parameters *parameters, size_t rank, lt_random *random)
{
    declare_adapter(layer, parameters, rank);
    lt_parameter_draw(layer->down, random, 1 / sqrt((double)layer->n_in));
    lt_parameter_draw(layer->up, random, 0);
    lt_parameter_unfreeze(layer->down);
    lt_parameter_unfreeze(layer->up);
}

bool lt_linear_merge_adapter(lt_linear *layer, const lt_tensors *tensors, GError **error)
{
    g_autofree char *name = g_strconcat(layer->name, ".down", NULL);
    const lt_tensor *down = lt_tensors_find(tensors, name);
    if (!down)
        return true;
    size_t rank = down->count / layer->n_in;
    g_autoptr(lt_parameters) parameters = lt_parameters_new();
    lt_linear stored = *layer;
    declare_adapter(&stored, parameters, rank);
    if (!lt_parameter_read(stored.down, tensors, error) || !lt_parameter_read(stored.up, tensors, error))
        return false;
    g_auto(lt_buffer) scratch = {0};
    lt_gemm(&(lt_product){layer->n_out,
                          layer->n_in,
                          rank,
                          {stored.up->values, rank},
                          {stored.down->values, layer->n_in},
                          layer->weight->values,
                          layer->n_in,
                          .accumulate = true},
            &scratch, NULL);
    return true;
}

/* out (+)= x weight' + bias */
static void multiply(lt_compute *compute, float *out, bool accumulate, const float *x, size_t n_rows,
                     const lt_parameter *weight, const float *bias)
{
    size_t n_out = weight->rows, n_in = weight->columns;
    lt_gemm(&(lt_product){n_rows,
                          n_out,
                          n_in,
                          {x, n_in},
                          {weight->values, n_in, true},
                          out,
                          n_out,
                          bias,
                          accumulate,
                          compute->narrow},
            &compute->packing, compute->pool);
}

static void multiply_backward(lt_compute *compute, float *x_gradient, bool accumulate,
                              const float *out_gradient, const float *x, size_t n_rows,
                              const lt_parameter *weight)
{
    size_t n_out = weight->rows, n_in = weight->columns;
    if (x_gradient)
        lt_gemm(&(lt_product){n_rows,
                              n_in,
                              n_out,
                              {out_gradient, n_out},
                              {weight->values, n_in},
                              x_gradient,
                              n_in,
                              NULL,
                              accumulate,
                              compute->narrow},
                &compute->packing, compute->pool);
    if (weight->gradient)
        lt_gemm(&(lt_product){n_out,
                              n_in,
                              n_rows,
                              {out_gradient, n_out, true},
                              {x, n_in},
                              weight->gradient,
                              n_in,
                              .narrow = compute->narrow},
                &compute->packing, compute->pool);
}

void lt_linear_forward(const lt_linear *layer, lt_compute *compute, float *out, const float *x, size_t n_rows,
                       lt_buffer *narrow)
{
    if (layer->packed) {
        lt_linear_i8_apply(&(lt_linear_i8){layer->n_in, layer->n_out, layer->packed}, out, x, n_rows, false,
                           &compute->packing, compute->pool);
        return;
    }
    if (layer->watch)
        layer->watch(layer, x, n_rows);
    multiply(compute, out, false, x, n_rows, layer->weight, layer->bias->values);
    if (layer->down) {
        float *inner = lt_buffer_floats(narrow, n_rows * layer->down->rows);
        multiply(compute, inner, false, x, n_rows, layer->down, NULL);
        multiply(compute, out, true, inner, n_rows, layer->up, NULL);
    }
}

void lt_linear_backward(const lt_linear *layer, lt_compute *compute, float *x_gradient, lt_write_mode mode,
                        const float *out_gradient, const float *x, size_t n_rows, const lt_buffer *narrow)
{
    if (layer->bias->gradient)
        lt_sum_rows(compute, layer->bias->gradient, out_gradient, NULL, n_rows, layer->n_out);
    multiply_backward(compute, x_gradient, mode == LT_ACCUMULATE, out_gradient, x, n_rows, layer->weight);
    if (layer->down) {
        float *inner_gradient = lt_buffer_floats(&compute->gradient, n_rows * layer->down->rows);
        multiply_backward(compute, inner_gradient, false, out_gradient, narrow->data, n_rows, layer->up);
        multiply_backward(compute, x_gradient, true, inner_gradient, x, n_rows, layer->down);
    }
}
