#include "recipes/recipes.h"

// clang-format off
const lt_evaluation_kind *const lt_evaluations[] = {
    &lt_interview_evaluation,
    &lt_symptom_evaluation,
    &lt_questionnaire_evaluation,
    &lt_text_evaluation, /* takes whatever is left */
    NULL,
};
// clang-format on
