/* word2vec (CBOW and skip-gram) and doc2vec (distributed memory), with negative sampling. */
#pragma once

#include "base/observer.h"
#include "base/pool.h"
#include "learn/word_vectors.h"

/* Texts to train on, kept as four bytes a word. */
typedef struct lt_documents lt_documents;

lt_documents *lt_documents_new(void);
void lt_documents_add(lt_documents *documents, const char *text);
size_t lt_documents_count_words(const lt_documents *documents);
void lt_documents_free(lt_documents *documents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_documents, lt_documents_free)

enum { LT_WORD2VEC_MAX_DIM = 1024 };

/* Zeroed options are the defaults. */
typedef struct {
    size_t dim;       /* 100 */
    size_t window;    /* 5 */
    size_t min_count; /* 5 */
    size_t n_epochs;  /* 5 */
    bool skip_gram;   /* word2vec only */
    uint64_t seed;
    const lt_observer *observer;
} lt_word2vec_options;

lt_word_vectors *lt_word2vec_fit(const lt_documents *documents, const lt_word2vec_options *options,
                                 lt_pool *pool, GError **error);

typedef struct lt_doc2vec lt_doc2vec;

lt_doc2vec *lt_doc2vec_fit(const lt_documents *documents, const lt_word2vec_options *options, lt_pool *pool,
                           GError **error);
void lt_doc2vec_free(lt_doc2vec *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_doc2vec, lt_doc2vec_free)

size_t lt_doc2vec_dim(const lt_doc2vec *model);
/* [n_texts, dim]. A text's vector depends only on its known words, and is zero without any. Use this for the
 * training texts too, so that a learner sees the same kind of vector in training and afterwards. */
lt_matrix *lt_doc2vec_infer(const lt_doc2vec *model, const char *const *texts, size_t n_texts, lt_pool *pool);

lt_json *lt_doc2vec_save(const lt_doc2vec *model, lt_tensors *tensors, const char *prefix);
lt_doc2vec *lt_doc2vec_load(const lt_json *saved, const lt_tensors *tensors, const char *prefix,
                            GError **error);
