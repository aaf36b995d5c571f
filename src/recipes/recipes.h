/* The recipes of `lowtide train`, and the kinds of truth that `lowtide evaluate` knows, by their folders. */
#pragma once

#include "recipes/alhanai/recipes.h"
#include "recipes/symptoms/evaluation.h"
#include "recipes/symptoms/recipe.h"

extern const lt_recipe lt_student_recipe; /* in symptoms/ */

extern const lt_recipe lt_aud_bws_recipe, lt_aud_binary_recipe, lt_aud_dsm5_recipe;

extern const lt_recipe lt_history_recipe, lt_history_constants_recipe;
extern const lt_evaluation_kind lt_questionnaire_evaluation;

extern const lt_recipe lt_text_recipe, lt_classical_recipe, lt_dnn_recipe, lt_lstm_recipe, lt_cnn_recipe;
extern const lt_evaluation_kind lt_text_evaluation;
/* The `run` of lt_text_recipe. A recipe that shares it has an lt_split_plan, or NULL, as its data. */
bool lt_text_recipe_run(const lt_train_request *request, lt_json *record, GError **error);

extern const lt_recipe lt_unior_a_recipe, lt_unior_b_recipe, lt_unior_c_recipe, lt_unior_d_recipe,
    lt_syntax_recipe;

/* Every kind of evaluation; ends with NULL. The first that fits a request takes it. */
extern const lt_evaluation_kind *const lt_evaluations[];
