/* Token sequences packed end to end, with no padding. */
#pragma once

#include "text/tokenizer.h"

typedef struct {
    size_t start, length;
    size_t n_own; /* the text's own tokens with their opening and closing ones; its context follows */
} lt_sequence;

typedef struct {
    GArray *ids;       /* int32_t */
    GArray *sequences; /* lt_sequence */
} lt_batch;

/* Empties a batch, which may be a zeroed one. */
void lt_batch_reset(lt_batch *batch);
/* Replaces what `copy` holds. */
void lt_batch_copy(lt_batch *copy, const lt_batch *batch);
void lt_batch_clear(lt_batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_batch, lt_batch_clear)

/* Adds "[CLS] tokens [SEP]", and "context [SEP]" when there is room: as much of its end as `max_length`
 * allows. */
void lt_batch_add(lt_batch *batch, const lt_tokenizer *tokenizer, const lt_token *tokens, size_t n_tokens,
                  const GArray *context, size_t max_length);

static inline const lt_sequence *lt_batch_at(const lt_batch *batch, size_t index)
{
    return &g_array_index(batch->sequences, lt_sequence, index);
}
