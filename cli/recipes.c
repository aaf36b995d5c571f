#include "cli/recipes.h"

#include "utterance/recipe.h"

// clang-format off
const lt_recipe *const cli_recipes[] = {
    &lt_symptoms_recipe,
    NULL,
};
// clang-format on
