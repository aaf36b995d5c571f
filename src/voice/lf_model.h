/* The Liljencrants-Fant model of the glottal flow's derivative, shaped by the one parameter Rd (Fant 1995).
 */
#pragma once

#include <complex.h>

enum { LT_LF_HARMONICS = 8 };

/* Released with g_free. */
struct lt_lf_tables *lt_lf_tables_new(void);

typedef struct {
    float rd;         /* from 0.3, tense, to 2.7, lax */
    float confidence; /* the correlation of the fitted pulse with the given one */
} lt_lf_fit;

/* Fits the first harmonics of a flow derivative, whose phases are taken near a closure. */
lt_lf_fit lt_lf_fit_harmonics(const struct lt_lf_tables *tables,
                              const float complex harmonics[LT_LF_HARMONICS]);
