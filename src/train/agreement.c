#include "train/agreement.h"

#include "train/shares.h"

#include <math.h>

static const double LIMIT_DEVIATIONS = 1.96;

const char *const lt_agreement_names[LT_N_AGREEMENT_MEASURES] = {
    "pearson",     "spearman", "mae",         "rmse",        "icc", "bias", "lower_limit",
    "upper_limit", "roc_auc",  "sensitivity", "specificity", "ppv", "npv",  "kappa",
};

typedef struct {
    size_t n_rows;
    double cutoff;
    float *truth, *estimates;
    lt_scorer *of_values, *of_classes; /* the latter has them as a two-class problem */
} lt_agreement;

static lt_agreement *new_agreement(const lt_total_pair *rows, size_t n_rows, double cutoff)
{
    lt_agreement *self = g_new(lt_agreement, 1);
    *self = (lt_agreement){
        .n_rows = n_rows, .cutoff = cutoff, .truth = g_new(float, n_rows), .estimates = g_new(float, n_rows)};
    g_autofree float *classes = g_new(float, n_rows), *scores = g_new(float, 2 * n_rows);
    for (size_t i = 0; i < n_rows; i++) {
        self->truth[i] = rows[i].truth;
        classes[i] = rows[i].truth >= cutoff ? 1 : 0;
        scores[2 * i] = -rows[i].estimate;
        scores[2 * i + 1] = self->estimates[i] = rows[i].estimate;
    }
    self->of_values =
        lt_scorer_new(&(lt_predictions){.n_rows = n_rows, .truth = self->truth, .outputs = self->estimates});
    self->of_classes = lt_scorer_new(
        &(lt_predictions){.n_rows = n_rows, .n_classes = 2, .truth = classes, .outputs = scores});
    return self;
}

static void free_agreement(lt_agreement *self)
{
    lt_scorer_free(self->of_values);
    lt_scorer_free(self->of_classes);
    g_free(self->truth);
    g_free(self->estimates);
    g_free(self);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

typedef struct {
    double count, mean, variance;
} spread;

/* Of estimate + sign * truth. */
static spread measure_spread(const lt_agreement *self, const float *weights, double sign)
{
    double count = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < self->n_rows; i++) {
        count += weights[i];
        sum += weights[i] * (self->estimates[i] + sign * self->truth[i]);
    }
    double mean = ratio(sum, count);
    for (size_t i = 0; i < self->n_rows; i++) {
        double deviation = self->estimates[i] + sign * self->truth[i] - mean;
        squares += weights[i] * deviation * deviation;
    }
    return (spread){.count = count, .mean = mean, .variance = ratio(squares, count - 1)};
}

/* With two raters, the mean squares of the two-way analysis of variance follow from their sums and
 * differences. */
static void measure_differences(const lt_agreement *self, const float *weights, double *values)
{
    spread sums = measure_spread(self, weights, 1), differences = measure_spread(self, weights, -1);
    double n = sums.count, of_rows = sums.variance / 2, of_error = differences.variance / 2,
           of_raters = n * differences.mean * differences.mean / 2;
    values[LT_ICC] = ratio(of_rows - of_error, of_rows + of_error + 2 * (of_raters - of_error) / n);
    values[LT_BIAS] = differences.mean;
    values[LT_LOWER_LIMIT] = differences.mean - LIMIT_DEVIATIONS * sqrt(differences.variance);
    values[LT_UPPER_LIMIT] = differences.mean + LIMIT_DEVIATIONS * sqrt(differences.variance);
}

static void measure_screening(const lt_agreement *self, const float *weights, double *values)
{
    double counts[2][2] = {{0}}, ranked[LT_N_BINARY_VALUES];
    for (size_t i = 0; i < self->n_rows; i++)
        counts[self->truth[i] >= self->cutoff][self->estimates[i] >= self->cutoff] += weights[i];
    double hits = counts[1][1], misses = counts[1][0], alarms = counts[0][1], rejections = counts[0][0];
    lt_scorer_measure(self->of_classes, weights, ranked);
    values[LT_CUTOFF_AUC] = ranked[LT_POSITIVE_VALUES + LT_ROC_AUC];
    values[LT_SENSITIVITY] = ratio(hits, hits + misses);
    values[LT_CUTOFF_SPECIFICITY] = ratio(rejections, rejections + alarms);
    values[LT_POSITIVE_PREDICTIVE_VALUE] = ratio(hits, hits + alarms);
    values[LT_NEGATIVE_PREDICTIVE_VALUE] = ratio(rejections, rejections + misses);
    values[LT_KAPPA] =
        ratio(2 * (hits * rejections - misses * alarms),
              (hits + alarms) * (alarms + rejections) + (hits + misses) * (misses + rejections));
}

static void measure_all(const void *agreement, const float *weights, double *values)
{
    const lt_agreement *self = agreement;
    double plain[LT_N_METRICS];
    lt_scorer_measure(self->of_values, weights, plain);
    values[LT_AGREEMENT_PEARSON] = plain[LT_PEARSON];
    values[LT_AGREEMENT_SPEARMAN] = plain[LT_SPEARMAN];
    values[LT_AGREEMENT_MAE] = plain[LT_MAE];
    values[LT_AGREEMENT_RMSE] = plain[LT_RMSE];
    measure_differences(self, weights, values);
    for (size_t m = LT_CUTOFF_AUC; m < LT_N_AGREEMENT_MEASURES; m++)
        values[m] = NAN;
    if (!isnan(self->cutoff))
        measure_screening(self, weights, values);
}

static void widen_shares(const lt_agreement *self, const lt_resampling *resampling, lt_estimate *estimates)
{
    g_autofree lt_flag *truth = g_new(lt_flag, self->n_rows);
    g_autofree bool *chosen = g_new(bool, self->n_rows), *passed = g_new(bool, self->n_rows);
    for (size_t i = 0; i < self->n_rows; i++) {
        truth[i] = self->truth[i] >= self->cutoff ? LT_YES : LT_NO;
        chosen[i] = self->estimates[i] >= self->cutoff;
        passed[i] = !chosen[i];
    }
    lt_estimate of_class[LT_N_CLASS_METRICS] = {[LT_PRECISION] = estimates[LT_POSITIVE_PREDICTIVE_VALUE],
                                                [LT_RECALL] = estimates[LT_SENSITIVITY],
                                                [LT_SPECIFICITY] = estimates[LT_CUTOFF_SPECIFICITY],
                                                [LT_ROC_AUC] = estimates[LT_CUTOFF_AUC]};
    lt_widen_class(of_class, truth, chosen, resampling);
    estimates[LT_POSITIVE_PREDICTIVE_VALUE] = of_class[LT_PRECISION];
    estimates[LT_SENSITIVITY] = of_class[LT_RECALL];
    estimates[LT_CUTOFF_SPECIFICITY] = of_class[LT_SPECIFICITY];
    estimates[LT_CUTOFF_AUC] = of_class[LT_ROC_AUC];
    estimates[LT_NEGATIVE_PREDICTIVE_VALUE] =
        lt_widen_share(estimates[LT_NEGATIVE_PREDICTIVE_VALUE], passed, resampling);
}

lt_estimate *lt_agreement_estimate(const lt_total_pair *rows, double cutoff, const lt_resampling *resampling,
                                   lt_summary *keeper)
{
    lt_agreement *self = new_agreement(rows, resampling->n_rows, cutoff);
    lt_estimate *estimates = lt_bootstrap(resampling, measure_all, self, LT_N_AGREEMENT_MEASURES);
    widen_shares(self, resampling, estimates);
    lt_summary_keep(keeper, (lt_kept_statistic){.measure = measure_all,
                                                .data = self,
                                                .free_data = (GDestroyNotify)free_agreement,
                                                .n_values = LT_N_AGREEMENT_MEASURES,
                                                .names = lt_agreement_names,
                                                .n_names = LT_N_AGREEMENT_MEASURES});
    return estimates;
}
