/* A whole evaluation: every measure with its interval, beside the constant baseline. */
#pragma once

#include "base/json.h"
#include "eval/bootstrap.h"
#include "eval/metrics.h"

typedef struct {
    const size_t *groups;
    const char *const *class_names; /* NULL: "0", "1" and so on */
    /* The constant answer: a value, or a probability for each class. NULL: the best constant for the rows
     * being scored, which is their mean (for MAE, their median) or their class shares. */
    const float *constant;
    uint64_t seed;
} lt_summary_options;

/* {"rows": N, "groups": N,
 *  "measures":  [{"measure", "value", "low", "high", "constant"}],
 *  "classes":   [{"class", "rows", "measures": [the same]}],
 *  "confusion": [[count for each chosen class] for each true class]}
 * The last two are for classification. Intervals are 95%; undefined values are null. */
lt_json *lt_summarize(const lt_predictions *predictions, const lt_summary_options *options, lt_pool *pool);
