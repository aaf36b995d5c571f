/* Labels from another symptom model. */
#pragma once

#include "nn/model.h"
#include "train/dataset.h"

/* A teacher gives a severity to absent symptoms too. This makes those targets missing. */
void lt_symptom_forget_severities(const lt_heads *heads, float *targets);

/* Fills the missing targets with the teacher's, and moves the others this share of the way towards them. */
void lt_symptom_corpus_teach(lt_dataset *dataset, const lt_model *teacher, double share, lt_pool *pool,
                             const lt_observer *observer);
