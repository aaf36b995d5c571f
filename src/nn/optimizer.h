/* AdamW, or SGD with Nesterov momentum, over the parameters that are not frozen. */
#pragma once

#include "base/pool.h"
#include "nn/parameters.h"

typedef struct {
    double weight_decay; /* decoupled, on matrices */
    double clip;         /* the greatest norm of the whole gradient; 0: none */
    double momentum;     /* above 0: SGD with this momentum in place of AdamW */
} lt_optimizer_options;

typedef struct lt_optimizer lt_optimizer;

lt_optimizer *lt_optimizer_new(lt_parameters *parameters, const lt_optimizer_options *options);
void lt_optimizer_free(lt_optimizer *optimizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_optimizer, lt_optimizer_free)

/* Takes step number `step`, from 1. False, with nothing changed, if the gradient is not finite. */
bool lt_optimizer_step(lt_optimizer *optimizer, size_t step, double learning_rate, lt_pool *pool);

/* The moments, for a checkpoint. Storing borrows them. */
void lt_optimizer_store(const lt_optimizer *optimizer, lt_tensors *tensors);
bool lt_optimizer_restore(lt_optimizer *optimizer, const lt_tensors *tensors, GError **error);
