/* Choosing among the kinds of evaluation, and running one. */
#pragma once

#include "train/evaluation.h"

/* A kind's settings, as those of a recipe. */
lt_recipe lt_evaluation_settings(const lt_evaluation_kind *kind);

/* The one of `kinds` (they end with NULL) that is named or, without a `name`, the first that fits the request
 * and has all of its settings. In these functions, the request's settings are the texts given. */
const lt_evaluation_kind *lt_evaluation_choose(const lt_evaluation_kind *const *kinds, const char *name,
                                               const lt_evaluation_request *request, GError **error);

/* The kind takes those of the settings that it has. */
lt_scores *lt_evaluation_run(const lt_evaluation_kind *kind, lt_evaluation_request request, GError **error);
/* The lt_scores of each model and then of each run file, as lt_scores_compare leaves them. Each is of its own
 * kind. Either array may be NULL. */
GPtrArray *lt_evaluation_compare(const lt_evaluation_kind *const *kinds, const char *name,
                                 lt_evaluation_request request, char **models, char **runs, GError **error);
