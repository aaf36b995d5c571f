/* Texts to sparse rows of term counts or TF-IDF. Words are those of lt_word_next. A bigram is written
 * "first second" and never spans a line break, so put each sentence of a document on its own line. */
#pragma once

#include "learn/matrix.h"
#include "learn/vocabulary.h"

/* Zeroed options count every unigram. */
typedef struct {
    bool bigrams;
    bool tf_idf;      /* count * (1 + ln((1 + texts) / (1 + texts with the term))), in rows of length 1 */
    size_t min_count; /* occurrences in all the texts together */
    size_t max_terms; /* keep only the commonest; 0 for all */
} lt_vectorizer_options;

typedef struct lt_vectorizer lt_vectorizer;

/* Fails when no term is left. `rows`, unless NULL, gets the texts' own rows. */
lt_vectorizer *lt_vectorizer_fit(const char *const *texts, size_t n_texts,
                                 const lt_vectorizer_options *options, lt_matrix **rows, GError **error);
void lt_vectorizer_free(lt_vectorizer *vectorizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_vectorizer, lt_vectorizer_free)

lt_matrix *lt_vectorizer_apply(const lt_vectorizer *vectorizer, const char *const *texts, size_t n_texts);
/* The term of each column. */
const lt_vocabulary *lt_vectorizer_terms(const lt_vectorizer *vectorizer);

lt_json *lt_vectorizer_save(const lt_vectorizer *vectorizer, lt_tensors *tensors, const char *prefix);
lt_vectorizer *lt_vectorizer_load(const lt_json *saved, const lt_tensors *tensors, const char *prefix,
                                  GError **error);
