/* What the four-lane instruction sets share. They have no masked loads or stores. */
#pragma once

#include "kernels/isa/vector_types.h"

INLINE vf vf_load_part(const float *p, size_t n)
{
    vf x = {0};
    memcpy(&x, p, n * sizeof(float));
    return x;
}

INLINE void vf_store_part(float *p, vf x, size_t n)
{
    memcpy(p, &x, n * sizeof(float));
}

INLINE void vf_zip(vf a, vf b, vf *low, vf *high)
{
    *low = (vf){a[0], b[0], a[1], b[1]};
    *high = (vf){a[2], b[2], a[3], b[3]};
}

INLINE void vi_store_low_bytes(uint8_t *p, vi x)
{
    typedef uint8_t bytes __attribute__((vector_size(LANES)));
    bytes low = __builtin_convertvector(x, bytes);
    memcpy(p, &low, LANES);
}
