/* What a validity study reports of estimated totals: agreement, screening at a cut-off, subgroups, and change
 * between waves. */
#pragma once

#include "train/evaluation.h"
#include "train/totals.h"

/* by and cutoff. */
extern const lt_setting lt_validity_settings[];

/* The first output must be the summary of these rows, in this order. It gains the measures of agreement.h
 * that it lacks, and breakdowns by cut-off, wave and subgroup. The scores gain their `validity` and, if
 * people have several waves, the output "change". */
bool lt_validity_add(lt_scores *scores, const lt_totals *totals, const lt_evaluation_request *request,
                     GError **error);
