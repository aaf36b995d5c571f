/* The network under word2vec and doc2vec, and its training. Every variant is a run of one kind of step: the
 * mean of some input vectors learns to tell a target word from a few drawn at random. CBOW's inputs are the
 * words around the target, doc2vec adds the document's own vector, and skip-gram takes one word at a time. */
#pragma once

#include "kernels/lanes.h"
#include "learn/word2vec.h"

#include "base/random.h"

typedef struct {
    float keep;     /* the chance that an occurrence is used: common words are thinned out */
    float stay;     /* an alias table for drawing negatives: this word with this chance, */
    uint32_t alias; /* or else this one */
} lt_word_odds;

typedef struct {
    lt_word2vec_options options; /* with the defaults filled in */
    size_t n_words, n_vectors;   /* a row is n_vectors long, zero past `dim` */
    lt_lanes *inputs, *outputs;
    float *counts;
    lt_word_odds *odds;
} lt_word_network;

/* Zeroed weights for words with these positive counts, which are copied. */
lt_word_network *lt_word_network_new(const lt_word2vec_options *options, const float *counts, size_t n_words);
void lt_word_network_free(lt_word_network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_word_network, lt_word_network_free)

/* Document i is words[starts[i], starts[i + 1]). */
typedef struct {
    const uint32_t *words;
    const size_t *starts;
    size_t n_documents;
} lt_numbered_text;

/* Trains the words from a random start; with `by_document`, beside a vector for each document. */
void lt_word_network_train(lt_word_network *network, const lt_numbered_text *text, bool by_document,
                           lt_pool *pool);
/* Trains only the zeroed vector of a single document. */
void lt_word_network_infer(const lt_word_network *network, const lt_numbered_text *text, uint64_t seed,
                           lt_lanes *vector);
