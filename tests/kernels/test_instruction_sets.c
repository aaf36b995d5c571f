#include "kernels/kernels.h"
#include "tests/support.h"

#include <math.h>

TEST(kernels, each_set_of_this_cpu_equals_the_portable_one)
{
    g_autofree char *agreeing = test_output("'%s'", test_build_path("tests/kernels/compare"));
    for (size_t i = 0; lt_kernels_usable(i + 1); i++)
        assert_contains(agreeing, lt_kernels_usable(i)->name);
}

TEST(kernels, neon_equals_the_portable_set_under_emulation)
{
    g_autofree char *agreeing = test_output(
        "set -e; cc='aarch64-linux-gnu-gcc -std=c17 -O1 -ffp-contract=off -I'$SOURCE/src\n"
        "cat $SOURCE/src/kernels/isa/*.c > all.c\n"
        "$cc -c all.c -DLT_ISA=portable -o portable.o\n"
        "$cc -c all.c -DLT_ISA=neon -DLT_ISA_NEON -march=armv8.2-a+dotprod -o neon.o\n"
        "$cc -static $SOURCE/tests/kernels/compare.c $SOURCE/src/kernels/dispatch.c *.o -lm -o compare\n"
        "qemu-aarch64 -cpu neoverse-n1 compare; echo without:; qemu-aarch64 -cpu cortex-a53 compare");
    g_assert_cmpstr(agreeing, ==, "neon\nwithout:\n");
}

TEST(kernels, gelu_is_the_erf_form)
{
    for (int step = -900; step <= 900; step++) {
        float x = (float)step / 100, y = 0, slope = 1;
        lt_kernels_get()->gelu(&y, &x, 1);
        lt_kernels_get()->gelu_backward(&slope, &x, 1);
        double below = erfc(-x / G_SQRT2) / 2;
        g_assert_cmpfloat_with_epsilon(y, x * below, 1e-6);
        g_assert_cmpfloat_with_epsilon(slope, below + x * exp(-0.5 * x * x) / sqrt(2 * G_PI), 1e-6);
    }
}
