#include "cli/recipes.h"

#include "recipes/recipes.h"

// clang-format off
#define HEADING(words) &(const lt_recipe){.summary = (words)}

const lt_recipe *const cli_recipes[] = {
    HEADING("Most people want one of these"),
    &lt_symptoms_recipe,
    &lt_text_recipe,
    &lt_history_recipe,
    &lt_interview_recipes[0],
    HEADING("The AuD paper: single utterances"),
    &lt_aud_bws_recipe,
    &lt_aud_binary_recipe,
    &lt_aud_dsm5_recipe,
    &lt_classical_recipe,
    &lt_dnn_recipe,
    &lt_lstm_recipe,
    &lt_cnn_recipe,
    HEADING("The UniOR paper: writing histories"),
    &lt_unior_a_recipe,
    &lt_unior_b_recipe,
    &lt_unior_c_recipe,
    &lt_unior_d_recipe,
    &lt_syntax_recipe,
    HEADING("The paper of Alhanai and others: interviews"),
    &lt_interview_recipes[1],
    &lt_interview_recipes[2],
    &lt_interview_recipes[3],
    &lt_interview_recipes[4],
    &lt_interview_recipes[5],
    &lt_interview_recipes[6],
    &lt_interview_recipes[7],
    HEADING("After training a symptom model"),
    &lt_student_recipe,
    &lt_history_constants_recipe,
    NULL,
};
// clang-format on
