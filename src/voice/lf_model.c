/* The model's harmonics, in closed form, for a grid of Rd; a fit searches that grid and the closure's time.
 */
#include "voice/lf_model.h"

#include "voice/dsp.h"

#include <glib.h>
#include <math.h>

enum { N_SHAPES = 25, N_SHIFTS = 32, N_PARTS = 2 * LT_LF_HARMONICS };
static const double LOWEST_RD = 0.3, RD_STEP = 0.1, SHIFT_STEP = 0.01; /* the last in periods */

struct lt_lf_tables {
    float shapes[N_SHAPES][N_PARTS]; /* real and imaginary parts, weighted, of unit length */
    float complex shifts[N_SHIFTS][LT_LF_HARMONICS];
};

/* Times are in periods. The pulse is a growing sinusoid up to `closure`, where it is -1, and then decays. */
typedef struct {
    double closure, return_time, frequency, growth, decay;
} pulse;

/* The Laplace transform, with time counted from the closure. */
static double complex transform(const pulse *p, double complex s)
{
    double complex net = p->growth - s;
    double w = p->frequency, sine = sin(w * p->closure), rest = 1 - p->closure;
    double complex opening =
        (net * sine - w * cos(w * p->closure) + w * cexp(-net * p->closure)) / (net * net + w * w);
    double complex baseline = s == 0 ? rest : (1 - cexp(-s * rest)) / s;
    double complex returning =
        (1 - cexp(-(p->decay + s) * rest)) / (p->decay + s) - exp(-p->decay * rest) * baseline;
    return -opening / sine - returning / (p->decay * p->return_time);
}

static pulse pulse_of(double rd)
{
    double ra = (4.8 * rd - 1) / 100, rk = (22.4 + 11.8 * rd) / 100;
    double rg = rk / (4 * (0.11 * rd / (0.5 + 1.2 * rk) - ra));
    pulse p = {
        .closure = (1 + rk) / (2 * rg), .return_time = ra, .frequency = 2 * G_PI * rg, .decay = 1 / ra};
    for (int i = 0; i < 20; i++)
        p.decay = (1 - exp(-p.decay * (1 - p.closure))) / ra;
    /* The growth is what brings the flow back to zero. */
    double low = -10, high = 60;
    for (int i = 0; i < 20; i++) {
        p.growth = (low + high) / 2;
        *(creal(transform(&p, 0)) > 0 ? &low : &high) = p.growth;
    }
    return p;
}

/* Weighting up the higher harmonics keeps the first from deciding alone. */
static void weigh(const float complex *harmonics, float complex *weighted)
{
    float energy = 0;
    for (int h = 0; h < LT_LF_HARMONICS; h++) {
        weighted[h] = harmonics[h] * sqrtf((float)h + 1);
        energy += crealf(weighted[h] * conjf(weighted[h]));
    }
    for (int h = 0; h < LT_LF_HARMONICS; h++)
        weighted[h] /= sqrtf(energy + 1e-30F);
}

struct lt_lf_tables *lt_lf_tables_new(void)
{
    struct lt_lf_tables *tables = g_new(struct lt_lf_tables, 1);
    float complex harmonics[LT_LF_HARMONICS], weighted[LT_LF_HARMONICS];
    for (int shape = 0; shape < N_SHAPES; shape++) {
        pulse p = pulse_of(LOWEST_RD + RD_STEP * shape);
        for (int h = 0; h < LT_LF_HARMONICS; h++)
            harmonics[h] = (float complex)transform(&p, 2 * G_PI * I * (h + 1));
        weigh(harmonics, weighted);
        memcpy(tables->shapes[shape], weighted, sizeof weighted);
    }
    for (int shift = 0, steps = -N_SHIFTS / 2; shift < N_SHIFTS; shift++, steps++)
        for (int h = 0; h < LT_LF_HARMONICS; h++)
            tables->shifts[shift][h] = (float complex)cexp(2 * G_PI * I * (h + 1) * SHIFT_STEP * steps);
    return tables;
}

/* The height and place of the highest point of a sampled curve. */
static lt_vertex summit(const float *values, int count)
{
    int best = lt_peak_position(values, count);
    lt_vertex peak = best == 0 || best == count - 1
                         ? (lt_vertex){0, values[best]}
                         : lt_parabola_peak(values[best - 1], values[best], values[best + 1]);
    return (lt_vertex){(float)best + peak.offset, peak.value};
}

lt_lf_fit lt_lf_fit_harmonics(const struct lt_lf_tables *tables,
                              const float complex harmonics[LT_LF_HARMONICS])
{
    float complex weighted[LT_LF_HARMONICS];
    float shifted[N_PARTS][N_SHIFTS], by_shape[N_SHAPES];
    weigh(harmonics, weighted);
    for (int h = 0; h < LT_LF_HARMONICS; h++)
        for (int shift = 0; shift < N_SHIFTS; shift++) {
            float complex value = weighted[h] * tables->shifts[shift][h];
            shifted[2 * h][shift] = crealf(value);
            shifted[2 * h + 1][shift] = cimagf(value);
        }
    for (int shape = 0; shape < N_SHAPES; shape++) {
        float by_shift[N_SHIFTS] = {0};
        for (int part = 0; part < N_PARTS; part++)
            for (int shift = 0; shift < N_SHIFTS; shift++)
                by_shift[shift] += tables->shapes[shape][part] * shifted[part][shift];
        by_shape[shape] = summit(by_shift, N_SHIFTS).value;
    }
    lt_vertex best = summit(by_shape, N_SHAPES);
    return (lt_lf_fit){(float)(LOWEST_RD + RD_STEP * best.offset), CLAMP(best.value, 0, 1)};
}
