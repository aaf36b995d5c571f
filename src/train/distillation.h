/* Trains a model's student on texts alone: its classifiers learn the model's outputs, and its states the
 * model's states at the same depths. */
#pragma once

#include "train/loop.h"
#include "train/objective.h"

typedef struct {
    lt_model *model;         /* in fp32. A student without values starts as a pruned copy of it */
    const lt_model *teacher; /* the same model in int8 */
    const lt_dataset *train; /* its heads weigh the losses */
    lt_vary vary;
    float states_weight; /* above 0 */
    /* Sets those of the teacher's predictions to NAN that mean nothing for this text. */
    void (*forget)(const lt_heads *heads, float *targets);
} lt_distillation;

/* Adds `data` and `training` to the record. */
bool lt_distil(const lt_train_request *request, const lt_distillation *job, lt_json *record, GError **error);
