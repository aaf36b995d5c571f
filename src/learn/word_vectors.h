/* A vector for each word: trained by word2vec, or read from a file. */
#pragma once

#include "learn/matrix.h"
#include "learn/vocabulary.h"

typedef struct {
    lt_vocabulary *words;
    lt_matrix *vectors; /* dense, a row for each word */
} lt_word_vectors;

/* Reads the text form of word2vec, GloVe and fastText: a word and its numbers a line, with or without a first
 * line of sizes. Words are as for lt_word_next: the first of each is kept, and other entries are not. */
lt_word_vectors *lt_word_vectors_read(const char *path, GError **error);
/* Writes word2vec's text form. */
bool lt_word_vectors_write(const lt_word_vectors *vectors, const char *path, GError **error);
void lt_word_vectors_free(lt_word_vectors *vectors);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_word_vectors, lt_word_vectors_free)

/* For each text, the mean vector of its known words; zeros when it has none. */
lt_matrix *lt_word_vectors_average(const lt_word_vectors *vectors, const char *const *texts, size_t n_texts);

typedef struct {
    const char *word; /* borrowed from the vectors */
    float similarity; /* cosine */
} lt_similar_word;

/* Up to `count` lt_similar_word, nearest first, for a word or the mean of a phrase, without its own words.
 * NULL when one of its words is unknown. */
GArray *lt_word_vectors_neighbours(const lt_word_vectors *vectors, const char *phrase, size_t count);

lt_json *lt_word_vectors_save(const lt_word_vectors *vectors, lt_tensors *tensors, const char *prefix);
lt_word_vectors *lt_word_vectors_load(const lt_json *saved, const lt_tensors *tensors, const char *prefix,
                                      GError **error);
