/* Times the int8 product on one core, for each instruction set, beside a loop that only multiplies and adds
 * in registers, without saturating. */
#include "kernels/linear_i8.h"

#include <stdio.h>

enum { ROWS = 96, N_IN = 768, N_OUT = 768, ROUNDS = 50, LOOP_STEPS = 1 << 22 };

#if defined(__x86_64__)
#define EACH_OF_TWELVE(step) \
    step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7) step(8) step(9) step(10) step(11)
#define CLOBBERED \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm15"
#define VNNI_STEP(r) "vpdpbusd %%zmm12, %%zmm13, %%zmm" #r "\n"
#define AVX2_STEP(r) "vpmaddwd %%ymm12, %%ymm13, %%ymm15\n vpaddd %%ymm15, %%ymm" #r ", %%ymm" #r "\n"

/* Gives the multiply-adds that it did. */
static double bare_loop(const char *name)
{
    if (g_str_equal(name, "portable"))
        return 0;
    bool wide = g_str_has_prefix(name, "avx512");
    for (size_t i = 0; wide && i < LOOP_STEPS; i++)
        __asm__ volatile(EACH_OF_TWELVE(VNNI_STEP)::: CLOBBERED);
    for (size_t i = 0; !wide && i < LOOP_STEPS; i++)
        __asm__ volatile(EACH_OF_TWELVE(AVX2_STEP)::: CLOBBERED);
    __asm__ volatile("vzeroupper");
    return 12.0 * LOOP_STEPS * (wide ? 64 : 16);
}
#else
static double bare_loop(G_GNUC_UNUSED const char *name)
{
    return 0;
}
#endif

static double multiply(const lt_kernels *kernels, const char *panels, size_t panel_size)
{
    static uint8_t rows[ROWS * N_IN];
    static lt_quantum quanta[ROWS];
    static float out[ROWS * N_OUT];
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t panel = 0; panel < N_OUT / LT_PANEL; panel++)
            kernels->multiply_i8(&(lt_block_i8){rows, quanta, ROWS, N_IN / 4,
                                                (const lt_panel_i8 *)(panels + panel * panel_size), LT_PANEL,
                                                out + panel * LT_PANEL, N_OUT});
    return (double)ROUNDS * ROWS * N_IN * N_OUT;
}

int main(void)
{
    size_t panel_size = sizeof(lt_panel_i8) + N_IN * LT_PANEL;
    g_autofree char *panels = (char *)lt_floats_new(N_OUT / LT_PANEL * panel_size / sizeof(float));
    g_autoptr(GTimer) timer = g_timer_new();
    printf("%-12s %14s %16s\n", "kernels", "product, Gop/s", "bare loop, Gop/s");
    for (size_t i = 0; lt_kernels_usable(i); i++) {
        double rates[2] = {0};
        for (size_t attempt = 0; attempt < 6; attempt++) {
            g_timer_start(timer);
            double done = attempt % 2 ? bare_loop(lt_kernels_usable(i)->name)
                                      : multiply(lt_kernels_usable(i), panels, panel_size);
            double rate = 2e-9 * done / (g_timer_elapsed(timer, NULL) + 1e-9);
            rates[attempt % 2] = MAX(rates[attempt % 2], rate);
        }
        printf("%-12s %14.0f %16.0f\n", lt_kernels_usable(i)->name, rates[0], rates[1]);
    }
    return 0;
}
