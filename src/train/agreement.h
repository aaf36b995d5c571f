/* How estimated totals agree with the true ones, in the measures that a validity study reports. */
#pragma once

#include "train/bootstrap.h"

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

typedef struct lt_agreement lt_agreement;

/* Copies the arrays. With a `cutoff` of NAN, the measures that need one are NAN. */
lt_agreement *lt_agreement_new(const float *truth, const float *estimates, size_t n_rows, double cutoff);
void lt_agreement_free(lt_agreement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_agreement, lt_agreement_free)

/* An lt_statistic that fills LT_N_AGREEMENT_MEASURES values. */
void lt_agreement_measure_all(const void *agreement, const float *weights, double *values);
/* Owned: the same with intervals. Those of shares are widened as in shares.h. */
lt_estimate *lt_agreement_estimate(const lt_agreement *self, const lt_resampling *resampling);
