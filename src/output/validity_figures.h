/* The four figures of a validity study. */
#pragma once

#include "output/page.h"
#include "train/scores.h"

typedef enum { LT_SCATTER, LT_BLAND_ALTMAN, LT_ROC, LT_CHANGE, LT_N_VALIDITY_FIGURES } lt_validity_figure;

/* Their files' names. */
extern const char *const lt_validity_figure_names[LT_N_VALIDITY_FIGURES];

/* NULL where the study lacks the waves, or the positive and negative cases, for it. */
char *lt_validity_figure_svg(const lt_validity *validity, lt_validity_figure figure);
/* The cut-off, without needless decimals. */
lt_figure lt_cutoff_figure(const lt_validity *validity);
