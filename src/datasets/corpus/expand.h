/* Words that are used like a seed word, by word2vec. */
#pragma once

#include "datasets/corpus/rounds.h"
#include "learn/word2vec.h"

/* Trains on the writers' own words. With `n_epochs` at 0, a small corpus gets more than the usual 5. */
lt_word_vectors *lt_corpus_train_vectors(const lt_inputs *inputs, lt_word2vec_options options,
                                         GError **error);

typedef struct {
    const char *label; /* of the rule that has the word; or NULL */
    const char *word;
    const GArray *neighbours; /* lt_similar_word; NULL if the word has no vector */
} lt_seed_word;
