#include "cli/recipes.h"

// clang-format off
const lt_recipe *const cli_recipes[] = {
    NULL,
};
// clang-format on
