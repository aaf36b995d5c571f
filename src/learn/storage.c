#include "learn/storage.h"

void lt_stored_add(lt_tensors *tensors, const char *prefix, const char *name, lt_dtype dtype, size_t count,
                   const void *data)
{
    g_autofree char *key = g_strconcat(prefix, ".", name, NULL);
    if (count > 0)
        lt_tensors_add(tensors, key, dtype, 0, count, data);
}

void *lt_stored_copy(const lt_tensors *tensors, const char *prefix, const char *name, lt_dtype dtype,
                     size_t count, GError **error)
{
    if (count == 0)
        return g_new0(int64_t, 1);
    g_autofree char *key = g_strconcat(prefix, ".", name, NULL);
    const lt_tensor *tensor = lt_tensors_require(tensors, key, dtype, count, error);
    if (!tensor)
        return NULL;
    if (dtype != LT_F32)
        return g_memdup2(tensor->data, count * lt_dtype_size(dtype));
    g_autofree float *values = g_new(float, count);
    return lt_tensors_read_floats(tensors, key, values, count, error) ? g_steal_pointer(&values) : NULL;
}

bool lt_stored_size(const lt_json *saved, const char *key, size_t *size, GError **error)
{
    int64_t value = lt_json_get_int(saved, key, -1);
    *size = (size_t)value;
    return (value >= 0 && value <= INT32_MAX) || lt_stored_damaged(error, key);
}

bool lt_stored_damaged(GError **error, const char *part)
{
    return lt_fail(error, LT_ERROR_MODEL, "the model is damaged (bad %s); train or copy it again", part);
}
