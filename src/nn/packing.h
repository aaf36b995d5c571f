/* A model's int8 form: packed once, kept in the cache, and mapped from there. */
#pragma once

#include "nn/model.h"

/* Points the network at its cached weights. False if there are none, or they are stale or damaged. */
bool lt_packing_map(lt_model *model);

/* Replaces the word table by its bfloat16 form. It comes first, so that the whole model is never in fp32. */
void lt_packing_narrow_words(lt_model *model);
/* Replaces the linear layers by their int8 form, and fills the cache if it can be written. */
void lt_packing_pack(lt_model *model, const lt_observer *observer);
