/* The reports of `train`, `evaluate` and `evaluate compare`. */
#pragma once

#include "output/comparison.h"
#include "output/provenance.h"
#include "output/training_record.h"

lt_page *lt_training_page(const lt_training_record *record);
lt_page *lt_evaluation_page(const lt_scores *scores, const lt_provenance *provenance);
/* validity_page.c: what that gives for a questionnaire. */
lt_page *lt_validity_page(const lt_scores *scores, const lt_provenance *provenance);
lt_page *lt_comparison_page(const GPtrArray *groups, const lt_provenance *provenance);
