/* Synthetic speech whose properties are known: LF glottal pulses through formant resonators, at 16 kHz. */
#pragma once

#include "tests/support.h"

#include <math.h>
#include <sndfile.h>

enum { VOWEL_RATE_HZ = 16000 };

/* Zero gives 1 s of [a] at 120 Hz, with Rd 1 and no perturbation or noise. */
typedef struct {
    double duration_s, f0_hz, rd;
    double glide;           /* the pitch at the end over that at the start, less 1 */
    double jitter, shimmer; /* mean difference between neighbouring cycles, as a share */
    double hnr_db;
    double syllables_per_s; /* at which the level swells and fades */
    double formants_hz[3];
} vowel;

/* The shape of the pulse itself, measured before any filter. */
typedef struct {
    double naq, qoq, h1h2_db;
} pulse_shape;

pulse_shape vowel_pulse_shape(double rd);

/* Sounds are arrays of float. */
GArray *sound_new(void);
/* `closures_s` may be NULL; it gets the time of each closure as a double. */
void sound_add_vowel(GArray *sound, vowel v, GArray *closures_s);
/* White noise; an amplitude of 0 is digital silence. */
void sound_add_noise(GArray *sound, double duration_s, double amplitude);
/* Resamples and writes one channel, or two when `right` is given. `format` is libsndfile's. */
void sound_save(const char *path, const GArray *left, const GArray *right, int rate_hz, int format);
void sound_save_wav(const char *path, const GArray *sound);

/* The row of `lowtide voice` for one vowel. */
lt_json *vowel_measure(vowel v, const char *features);
