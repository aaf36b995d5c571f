/* The pulses are computed in time, at eight times the rate, and share no code with the analysis. */
#include "tests/voice/vowel.h"

#include "base/random.h"

#include <complex.h>
#include <soxr.h>

enum { OVERSAMPLING = 8, PULSE_POINTS = 1000 };

typedef struct {
    double closure;
    double derivative[PULSE_POINTS + 1];
} pulse;

/* Fant (1995), with the growth found by bisection on the pulse's area. */
static pulse make_pulse(double rd)
{
    double ta = (-1 + 4.8 * rd) / 100, rk = (22.4 + 11.8 * rd) / 100;
    double tp = 2 * (0.11 * rd / (0.5 + 1.2 * rk) - ta) / rk, te = tp * (1 + rk), epsilon = 1 / ta;
    for (int i = 0; i < 30; i++)
        epsilon = (1 - exp(-epsilon * (1 - te))) / ta;
    pulse p = {te};
    for (double low = -10, high = 60; high - low > 1e-3;) {
        double alpha = (low + high) / 2, area = 0;
        for (int i = 0; i <= PULSE_POINTS; i++) {
            double t = (double)i / PULSE_POINTS;
            area += p.derivative[i] =
                t < te ? -exp(alpha * (t - te)) * sin(G_PI * t / tp) / sin(G_PI * te / tp)
                       : (exp(-epsilon * (1 - te)) - exp(-epsilon * (t - te))) / (epsilon * ta);
        }
        *(area > 0 ? &low : &high) = alpha;
    }
    return p;
}

pulse_shape vowel_pulse_shape(double rd)
{
    pulse p = make_pulse(rd);
    double flow[PULSE_POINTS], sum = 0, peak = 0, open = 0;
    double complex first = 0, second = 0;
    for (int i = 0; i < PULSE_POINTS; i++) {
        flow[i] = sum += p.derivative[i] / PULSE_POINTS;
        peak = fmax(peak, sum);
        first += p.derivative[i] * cexp(2 * G_PI * I * i / PULSE_POINTS);
        second += p.derivative[i] * cexp(4 * G_PI * I * i / PULSE_POINTS);
    }
    for (int i = 0; i < PULSE_POINTS; i++)
        open += flow[i] > peak / 2;
    return (pulse_shape){peak, open / PULSE_POINTS, 20 * log10(cabs(first) / cabs(second))};
}

static float *resample(const float *samples, size_t count, double from_hz, double to_hz, size_t *n_out)
{
    *n_out = (size_t)round((double)count * to_hz / from_hz);
    float *out = g_new0(float, *n_out + 1);
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
    g_assert_null(
        soxr_oneshot(from_hz, to_hz, 1, samples, count, NULL, out, *n_out, NULL, NULL, &quality, NULL));
    return out;
}

/* Each pulse keeps its shape and only its time is perturbed, so that the jitter is exactly that of the times.
 */
static float *make_source(const vowel *v, double start_s, GArray *closures_s, size_t *count)
{
    const double rate_hz = OVERSAMPLING * VOWEL_RATE_HZ, mean_difference = 2 / sqrt(G_PI);
    size_t n_fine = (size_t)(v->duration_s * rate_hz);
    g_autofree float *fine = g_new0(float, n_fine);
    pulse p = make_pulse(v->rd);
    lt_random random = lt_random_new(1, 0);
    for (double time_s = 0;;) {
        double period_s = 1 / (v->f0_hz * (1 + v->glide * time_s / v->duration_s));
        if (time_s + period_s >= v->duration_s)
            break;
        double amplitude = 1 + v->shimmer / mean_difference * lt_random_normal(&random);
        for (size_t i = (size_t)ceil(time_s * rate_hz); i < n_fine; i++) {
            double point = fmax((double)i / rate_hz - time_s, 0) / period_s * PULSE_POINTS;
            if (point >= PULSE_POINTS)
                break;
            const double *near = &p.derivative[(int)point];
            fine[i] += amplitude * (near[0] + (point - floor(point)) * (near[1] - near[0]));
        }
        if (closures_s)
            g_array_append_vals(closures_s, &(double){start_s + time_s + p.closure * period_s}, 1);
        time_s += period_s * (1 + v->jitter / mean_difference * lt_random_normal(&random));
    }
    return resample(fine, n_fine, rate_hz, VOWEL_RATE_HZ, count);
}

static void resonate(float *samples, size_t count, double frequency_hz)
{
    double radius = exp(-G_PI * (60 + frequency_hz / 20) / VOWEL_RATE_HZ);
    double b = 2 * radius * cos(2 * G_PI * frequency_hz / VOWEL_RATE_HZ), c = -radius * radius, y1 = 0,
           y2 = 0;
    for (size_t i = 0; i < count; i++) {
        double y = (1 - b - c) * samples[i] + b * y1 + c * y2;
        y2 = y1;
        samples[i] = y1 = y;
    }
}

GArray *sound_new(void)
{
    return g_array_new(FALSE, TRUE, sizeof(float));
}

void sound_add_vowel(GArray *sound, vowel v, GArray *closures_s)
{
    v.duration_s = v.duration_s ? v.duration_s : 1;
    v.f0_hz = v.f0_hz ? v.f0_hz : 120;
    v.rd = v.rd ? v.rd : 1;
    const double *formants_hz = v.formants_hz[0] ? v.formants_hz : (const double[]){730, 1090, 2440};
    size_t count;
    g_autofree float *samples = make_source(&v, (double)sound->len / VOWEL_RATE_HZ, closures_s, &count);
    for (int n = 0; n < 8; n++)
        resonate(samples, count, n < 3 ? formants_hz[n] : 500 + 1000 * n);
    double energy = 0;
    for (size_t i = 0; i < count; i++)
        energy += samples[i] * samples[i];
    lt_random random = lt_random_new(2, 0);
    double scale = 1 / sqrt(energy / (double)count), noise = v.hnr_db ? pow(10, -v.hnr_db / 20) : 0;
    for (size_t i = 0; i < count; i++) {
        double swell = v.syllables_per_s
                           ? 0.55 - 0.45 * cos(2 * G_PI * v.syllables_per_s * (double)i / VOWEL_RATE_HZ)
                           : 1;
        samples[i] = 0.1 * swell * (scale * samples[i] + (noise ? noise * lt_random_normal(&random) : 0));
    }
    g_array_append_vals(sound, samples, count);
}

void sound_add_noise(GArray *sound, double duration_s, double amplitude)
{
    size_t start = sound->len;
    lt_random random = lt_random_new(3, start);
    g_array_set_size(sound, start + (size_t)round(duration_s * VOWEL_RATE_HZ));
    for (size_t i = start; amplitude && i < sound->len; i++)
        g_array_index(sound, float, i) = amplitude * lt_random_normal(&random);
}

void sound_save(const char *path, const GArray *left, const GArray *right, int rate_hz, int format)
{
    SF_INFO info = {.samplerate = rate_hz, .channels = right ? 2 : 1, .format = format};
    g_autoptr(GArray) interleaved = sound_new();
    for (int channel = 0; channel < info.channels; channel++) {
        const GArray *sound = channel ? right : left;
        size_t count = sound->len;
        g_autofree float *converted =
            rate_hz == VOWEL_RATE_HZ ? NULL
                                     : resample((float *)sound->data, count, VOWEL_RATE_HZ, rate_hz, &count);
        g_array_set_size(interleaved, MAX(interleaved->len, count * info.channels));
        for (size_t i = 0; i < count; i++)
            g_array_index(interleaved, float, i *info.channels + channel) =
                converted ? converted[i] : g_array_index(sound, float, i);
    }
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    g_assert_nonnull(file);
    g_assert_cmpint(sf_write_float(file, (float *)interleaved->data, interleaved->len), ==, interleaved->len);
    sf_close(file);
}

void sound_save_wav(const char *path, const GArray *sound)
{
    sound_save(path, sound, NULL, VOWEL_RATE_HZ, SF_FORMAT_WAV | SF_FORMAT_PCM_16);
}

lt_json *vowel_measure(vowel v, const char *features)
{
    g_autoptr(GArray) sound = sound_new();
    sound_add_vowel(sound, v, NULL);
    sound_save_wav("vowel.wav", sound);
    g_autoptr(lt_json) rows = test_rows("lowtide voice vowel.wav --features '%s'", features);
    return json_object_get(test_at(rows, "0"));
}
