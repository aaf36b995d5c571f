/* The part of curation that looks at one text alone. What passes is packed into an entry, to wait for the
 * steps that need the whole corpus. */
#pragma once

#include "datasets/corpus/contacts.h"
#include "datasets/corpus/curate_options.h"

typedef struct {
    uint64_t key;
    uint64_t start; /* of its text, in `texts` */
    uint32_t n_words;
    uint32_t faults; /* a bit for each lt_step that objects to it, of those that can tell */
    bool is_masked;
} lt_packed_sentence;

/* Followed by its texts, each with a NUL: first its copied columns as members of JSON, then its sentences. */
typedef struct {
    uint64_t post, author; /* keys, or 0; `post` is what a comment replies under */
    uint32_t file_index, n_sentences;
    lt_packed_sentence sentences[];
} lt_packed_text;

static inline const char *lt_packed_texts(const lt_packed_text *text)
{
    return (const char *)(text->sentences + text->n_sentences);
}

/* The fields that the sieve asks of a record. Ends with NULL. */
extern const char *const lt_sieve_fields[];
/* Gives the step that removes the row, or else packs it. Sets `post` to its key if it is a post, kept or not.
 */
lt_step lt_sieve_sift(const lt_curate_options *options, const lt_corpus_row *row, GString *out,
                      uint64_t *post);
