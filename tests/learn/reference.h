/* The fixture that make_reference.py writes, and data made up on the spot. */
#pragma once

#include "learn/matrix.h"
#include "tests/support.h"

enum { REFERENCE_ROWS = 60, REFERENCE_TRAIN = 50, REFERENCE_COLUMNS = 4 };

lt_json *reference_load(void);
/* Owned: the array at a path. */
float *reference_floats(lt_json *json, const char *path_format, ...) G_GNUC_PRINTF(2, 3);
void assert_floats_near(const float *actual, const float *expected, size_t count, double tolerance);

/* Row i lies near the unit vector of its class, i % n_classes, times 4. `classes` may be NULL. */
lt_matrix *make_blobs(size_t n_rows, size_t n_columns, size_t n_classes, uint64_t seed, float *classes);

/* Writes the tensors to a file, frees them, and opens the file. */
lt_tensors *reopen_tensors(lt_tensors *tensors);
