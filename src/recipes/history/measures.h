/* How well estimated questionnaires agree with the true ones: eRisk's measures, and those of the total. */
#pragma once

#include "recipes/history/sheets.h"
#include "train/scores.h"

typedef struct {
    const lt_sheet *truth, *run; /* both have a total */
} lt_sheet_pair;

/* Adds an output, with a row for each person and wave. Intervals resample people. The measures are
 *
 *   ahr, ahr_any_letter, acr   if everyone has items; the second, for a scale with lettered options
 *   adodl, dchr_BANDS          the latter for each set of bands, or `dchr` for the only one
 *   pearson, spearman, mae, rmse
 *   interval_coverage, interval_width   if every run has an interval
 *
 * `constant` is the best that the same answers for everyone could do on that measure. Each also has `all_0`
 * and `all_1`, for answering so to every item. */
lt_summary *lt_questionnaire_summarize(lt_scores *scores, lt_output_path path, const lt_scale *scale,
                                       const lt_sheet_pair *pairs, size_t count, uint64_t seed,
                                       lt_pool *pool);

/* One number to tune by: the mean of a person's AHR, ACR, ADODL and DCHR, in eRisk's bands if the scale has
 * them. */
double lt_sheet_agreement(const lt_scale *scale, const lt_sheet *truth, const lt_answer *answers);
