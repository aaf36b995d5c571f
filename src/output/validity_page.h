/* The report of `evaluate` for a questionnaire: what a paper on the estimates' validity needs. */
#pragma once

#include "output/provenance.h"
#include "train/scores.h"

lt_page *lt_validity_page(const lt_scores *scores, const lt_provenance *provenance);
