/* Latent Dirichlet allocation by online variational Bayes (Hoffman, Blei and Bach, 2010), over the sparse
 * term counts that lt_vectorizer gives. */
#pragma once

#include "base/pool.h"
#include "learn/matrix.h"

typedef struct {
    size_t n_topics;
    size_t n_passes; /* 0: 10, or 30 when the documents fit in one batch */
    uint64_t seed;
} lt_lda_options;

typedef struct lt_lda lt_lda;

lt_lda *lt_lda_fit(const lt_matrix *counts, const lt_lda_options *options, lt_pool *pool, GError **error);
void lt_lda_free(lt_lda *lda);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_lda, lt_lda_free)

/* [n_terms, n_topics]: each column is in proportion to a topic's distribution over the terms. */
const lt_matrix *lt_lda_topics(const lt_lda *lda);
/* [n_documents, n_topics], each row summing to 1. */
lt_matrix *lt_lda_infer(const lt_lda *lda, const lt_matrix *counts, lt_pool *pool);

lt_json *lt_lda_save(const lt_lda *lda, lt_tensors *tensors, const char *prefix);
lt_lda *lt_lda_load(const lt_json *saved, const lt_tensors *tensors, const char *prefix, GError **error);
