/* How estimated totals agree with the true ones, in the measures that a validity study reports. */
#pragma once

#include "train/summary.h"
#include "train/totals.h"

typedef enum {
    LT_AGREEMENT_PEARSON,
    LT_AGREEMENT_SPEARMAN,
    LT_AGREEMENT_MAE,
    LT_AGREEMENT_RMSE,
    LT_ICC, /* two-way, absolute agreement, single measure: McGraw and Wong's ICC(A,1) */
    /* Bland and Altman's: the mean of estimate - truth, and 1.96 standard deviations to either side. */
    LT_BIAS,
    LT_LOWER_LIMIT,
    LT_UPPER_LIMIT,
    /* A total from the cut-off up is positive, on both sides. */
    LT_CUTOFF_AUC,
    LT_SENSITIVITY,
    LT_CUTOFF_SPECIFICITY,
    LT_POSITIVE_PREDICTIVE_VALUE,
    LT_NEGATIVE_PREDICTIVE_VALUE,
    LT_KAPPA,
    LT_N_AGREEMENT_MEASURES,
} lt_agreement_measure;

extern const char *const lt_agreement_names[LT_N_AGREEMENT_MEASURES];

/* Owned: every measure, for as many rows as the resampling has. Intervals of shares are widened as in
 * shares.h. With a `cutoff` of NAN, the measures that need one are NAN. `keeper` is given the statistic. */
lt_estimate *lt_agreement_estimate(const lt_total_pair *rows, double cutoff, const lt_resampling *resampling,
                                   lt_summary *keeper);
