/* Paired differences between models. Two summaries of one outcome are measured again, on the same resamples
 * of the rows that both have. */
#pragma once

#include "train/scores.h"

/* Sets the `outcome` and `difference` of the outputs in an array of lt_scores. */
void lt_scores_compare(const GPtrArray *all);
