#include "tests/learn/reference.h"

#include "base/random.h"

lt_json *reference_load(void)
{
    return lt_json_load(test_source_path("tests/learn/reference.json"), NULL);
}

float *reference_floats(lt_json *json, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    g_autofree char *path = g_strdup_vprintf(path_format, arguments);
    va_end(arguments);
    lt_json *array = test_at(json, path);
    float *values = g_new(float, lt_json_length(array));
    for (size_t i = 0; i < lt_json_length(array); i++)
        values[i] = json_object_get_double(json_object_array_get_idx(array, i));
    return values;
}

void assert_floats_near(const float *actual, const float *expected, size_t count, double tolerance)
{
    for (size_t i = 0; i < count; i++)
        g_assert_cmpfloat(fabsf(actual[i] - expected[i]), <=, tolerance);
}

lt_matrix *make_blobs(size_t n_rows, size_t n_columns, size_t n_classes, uint64_t seed, float *classes)
{
    lt_random random = lt_random_new(seed, 0);
    lt_matrix *points = lt_matrix_new(n_rows, n_columns);
    for (size_t i = 0; i < n_rows; i++) {
        for (size_t j = 0; j < n_columns; j++)
            points->values[i * n_columns + j] = fmax(lt_random_normal(&random), 0) + 4 * (j == i % n_classes);
        if (classes)
            classes[i] = i % n_classes;
    }
    return points;
}

lt_tensors *reopen_tensors(lt_tensors *tensors)
{
    g_assert_true(lt_tensors_save(tensors, "weights.safetensors", NULL));
    lt_tensors_free(tensors);
    return lt_tensors_open("weights.safetensors", NULL);
}
