/* Chooses the kernels at run time. */
#include "kernels/kernels.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

extern const lt_kernels lt_table_avx512bf16, lt_table_avx512vnni, lt_table_avx2, lt_table_neon,
    lt_table_portable;

static bool always(void)
{
    return true;
}

#if defined(__x86_64__)
static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512vnni(void)
{
    return has_avx2() && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vnni");
}

static bool has_avx512bf16(void)
{
    return has_avx512vnni() && __builtin_cpu_supports("avx512bf16");
}
#elif defined(__aarch64__)
static bool has_dot_product(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}
#endif

static const struct {
    const lt_kernels *kernels;
    bool (*usable)(void);
} candidates[] = {
#if defined(__x86_64__)
    {&lt_table_avx512bf16, has_avx512bf16},
    {&lt_table_avx512vnni, has_avx512vnni},
    {&lt_table_avx2, has_avx2},
#elif defined(__aarch64__)
    {&lt_table_neon, has_dot_product},
#endif
    {&lt_table_portable, always},
};

const lt_kernels *lt_kernels_usable(size_t index)
{
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++)
        if (candidates[i].usable() && index-- == 0)
            return candidates[i].kernels;
    return NULL;
}

const lt_kernels *lt_kernels_wanted(void)
{
    const char *name = getenv("LOWTIDE_KERNELS");
    const lt_kernels *kernels = lt_kernels_usable(0);
    for (size_t i = 1; name && *name && kernels && strcmp(kernels->name, name) != 0; i++)
        kernels = lt_kernels_usable(i);
    return kernels;
}

const lt_kernels *lt_kernels_get(void)
{
    static _Atomic(const lt_kernels *) chosen;
    if (!chosen) {
        const lt_kernels *wanted = lt_kernels_wanted();
        chosen = wanted ? wanted : &lt_table_portable;
    }
    return chosen;
}
