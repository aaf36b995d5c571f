#include "nn/parameters.h"

#include "base/memory.h"
#include "kernels/kernels.h"

static void free_parameter(void *data)
{
    lt_parameter *parameter = data;
    lt_parameter_drop_values(parameter);
    g_free(parameter->name);
    g_free(parameter->gradient);
    g_free(parameter->used_rows);
    g_free(parameter);
}

lt_parameters *lt_parameters_new(void)
{
    return g_ptr_array_new_with_free_func(free_parameter);
}

lt_parameter *lt_parameters_add(lt_parameters *parameters, size_t rows, size_t columns,
                                const char *name_format, ...)
{
    va_list arguments;
    va_start(arguments, name_format);
    lt_parameter *parameter = g_new(lt_parameter, 1);
    *parameter = (lt_parameter){g_strdup_vprintf(name_format, arguments), rows, columns, .decays = rows > 1,
                                .rate_scale = 1};
    va_end(arguments);
    g_ptr_array_add(parameters, parameter);
    return parameter;
}

void lt_parameters_store(const lt_parameters *parameters, lt_dtype dtype, lt_tensors *tensors)
{
    for (size_t i = 0; i < parameters->len; i++) {
        const lt_parameter *p = parameters->pdata[i];
        if (p->gradient && dtype == LT_F32)
            lt_tensors_add(tensors, p->name, dtype, p->rows, p->columns, p->values);
        else if (p->gradient)
            lt_tensors_add_floats(tensors, p->name, dtype, p->rows, p->columns, p->values);
    }
}

void lt_parameter_draw(lt_parameter *parameter, lt_random *random, double deviation)
{
    lt_parameter_drop_values(parameter);
    parameter->values = lt_floats_new(lt_parameter_size(parameter));
    for (size_t i = 0; deviation > 0 && i < lt_parameter_size(parameter); i++)
        parameter->values[i] = (float)(deviation * lt_random_normal(random));
}

bool lt_parameter_read(lt_parameter *parameter, const lt_tensors *tensors, GError **error)
{
    const lt_tensor *tensor = lt_tensors_find(tensors, parameter->name);
    if (tensor && tensor->count == lt_parameter_size(parameter)) /* else the read below says what is wrong */
        lt_parameter_draw(parameter, NULL, 0);
    return lt_tensors_read_floats(tensors, parameter->name, parameter->values, lt_parameter_size(parameter),
                                  error);
}

void lt_parameter_drop_values(lt_parameter *parameter)
{
    if (!parameter->borrowed)
        g_free(parameter->values);
    parameter->values = NULL;
    parameter->borrowed = false;
}

void lt_parameter_unfreeze(lt_parameter *parameter)
{
    if (!parameter->gradient)
        parameter->gradient = lt_floats_new(lt_parameter_size(parameter));
}

void lt_parameter_unfreeze_rows(lt_parameter *parameter)
{
    parameter->gradient = g_new0(float, lt_parameter_size(parameter)); /* unused rows never take memory */
    parameter->used_rows = g_new0(bool, parameter->rows);
    parameter->decays = false;
}

void lt_parameter_add_row_gradient(lt_parameter *parameter, size_t row, const float *gradient)
{
    if (!parameter->gradient)
        return;
    parameter->used_rows[row] = true;
    lt_kernels_get()->add_scaled(parameter->gradient + row * parameter->columns, gradient, 1,
                                 parameter->columns);
}
