/* Brings each feature to mean 0 and standard deviation 1. NaN and infinity count as missing: they are left
 * out of the fit and become the mean. Fitted on sparse rows, it only scales, which keeps them sparse. */
#pragma once

#include "learn/matrix.h"

typedef struct lt_scaler lt_scaler;

lt_scaler *lt_scaler_fit(const lt_matrix *features);
void lt_scaler_free(lt_scaler *scaler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_scaler, lt_scaler_free)

size_t lt_scaler_n_features(const lt_scaler *scaler);
lt_matrix *lt_scaler_apply(const lt_scaler *scaler, const lt_matrix *features);

lt_json *lt_scaler_save(const lt_scaler *scaler, lt_tensors *tensors, const char *prefix);
lt_scaler *lt_scaler_load(const lt_json *saved, const lt_tensors *tensors, const char *prefix,
                          GError **error);
