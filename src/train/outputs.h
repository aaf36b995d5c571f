/* An encoder's results on a whole dataset. */
#pragma once

#include "nn/runner.h"
#include "train/dataset.h"

/* The outputs [n_examples, heads.n_outputs]. */
float *lt_dataset_run(const lt_dataset *dataset, const lt_model *model, lt_pool *pool,
                      const lt_observer *observer);

/* Gives each example the model's embedding of its text. */
void lt_dataset_embed(lt_dataset *dataset, const lt_model *model, lt_pool *pool, const lt_observer *observer);

/* Distillation: moves each target by `share` towards the teacher's prediction, which also stands in for a
 * missing target. The teacher has the dataset's heads. */
void lt_dataset_teach(lt_dataset *dataset, const lt_model *teacher, double share, lt_pool *pool,
                      const lt_observer *observer);
