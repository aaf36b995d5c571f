/* How well a text model's answers agree with a dataset's labels, head by head. */
#pragma once

#include "predict/predictor.h"
#include "train/dataset.h"
#include "train/scores.h"

/* Values and probabilities, laid out as the dataset's targets. NAN is no answer: the row is not scored. */
typedef struct {
    float *values;      /* [n_examples, n_outputs] */
    float *choices;     /* the same shape, where the classes chosen are not just the likeliest; or NULL */
    float *word_values; /* [words of all examples, n_token_outputs] */
} lt_answers;

void lt_answers_clear(lt_answers *answers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_answers, lt_answers_clear)

/* The model has a head for each of the dataset's, by name. The dataset's may have further classes at its end,
 * which the model never chooses. */
lt_answers lt_dataset_answer(const lt_dataset *dataset, const lt_predictor *model, lt_pool *pool,
                             const lt_observer *observer);

/* Adds an output for each head, under `set` unless that is NULL. Intervals resample people. A soft label
 * counts as its likeliest class. */
void lt_dataset_score(const lt_dataset *dataset, const lt_answers *answers, const char *set, uint64_t seed,
                      lt_pool *pool, lt_scores *scores);
