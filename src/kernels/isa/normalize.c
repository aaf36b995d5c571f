/* Layer normalisation of one row. */
#include "kernels/isa/operations.h"

#include <math.h>

float ISA(normalize)(float *out, float *x, const float *residual, const float *gain, const float *bias,
                     size_t n, float epsilon)
{
    vf sums[PARTS] = {0}, squares[PARTS] = {0};
    FOR_EACH_PART (at, part, n) {
        vf value = vf_load_at(x, at, n);
        if (residual) {
            value += vf_load_at(residual, at, n);
            vf_store_at(x, at, n, value);
        }
        sums[part] += value;
        squares[part] = vf_fma(value, value, squares[part]);
    }
    /* One pass is exact enough: hidden states have a mean far below their deviation. */
    float mean = parts_total(sums) / (float)n, variance = parts_total(squares) / (float)n - mean * mean;
    float inverse_deviation = 1 / sqrtf((variance > 0 ? variance : 0) + epsilon);
    for (size_t at = 0; at < n; at += LANES) {
        vf standardized = (vf_load_at(x, at, n) - mean) * inverse_deviation;
        vf_store_at(x, at, n, standardized);
        vf_store_at(out, at, n, vf_fma(standardized, vf_load_at(gain, at, n), vf_load_at(bias, at, n)));
    }
    return inverse_deviation;
}

void ISA(normalize_backward)(float *gradient, const float *standardized, const float *gain,
                             float inverse_deviation, size_t n)
{
    vf sums[PARTS] = {0}, products[PARTS] = {0};
    FOR_EACH_PART (at, part, n) {
        vf scaled = vf_load_at(gradient, at, n) * vf_load_at(gain, at, n);
        sums[part] += scaled;
        products[part] = vf_fma(scaled, vf_load_at(standardized, at, n), products[part]);
    }
    float mean = parts_total(sums) / (float)n, slope = parts_total(products) / (float)n;
    for (size_t i = 0; i < n; i++)
        gradient[i] = (gradient[i] * gain[i] - mean - standardized[i] * slope) * inverse_deviation;
}
