#include "nn/batch.h"

void lt_batch_reset(lt_batch *batch)
{
    if (!batch->ids)
        *batch = (lt_batch){g_array_new(FALSE, FALSE, sizeof(int32_t)),
                            g_array_new(FALSE, FALSE, sizeof(lt_sequence))};
    g_array_set_size(batch->ids, 0);
    g_array_set_size(batch->sequences, 0);
}

void lt_batch_copy(lt_batch *copy, const lt_batch *batch)
{
    lt_batch_reset(copy);
    g_array_append_vals(copy->ids, batch->ids->data, batch->ids->len);
    g_array_append_vals(copy->sequences, batch->sequences->data, batch->sequences->len);
}

void lt_batch_clear(lt_batch *batch)
{
    g_clear_pointer(&batch->ids, g_array_unref);
    g_clear_pointer(&batch->sequences, g_array_unref);
}

static void append_closed(GArray *ids, const lt_tokenizer *tokenizer, const lt_token *tokens, size_t count)
{
    for (size_t i = 0; i < count; i++)
        g_array_append_val(ids, tokens[i].id);
    g_array_append_vals(ids, &(int32_t){lt_tokenizer_close_id(tokenizer)}, 1);
}

void lt_batch_add(lt_batch *batch, const lt_tokenizer *tokenizer, const lt_token *tokens, size_t n_tokens,
                  const GArray *context, size_t max_length)
{
    lt_sequence sequence = {.start = batch->ids->len, .n_own = n_tokens + 2};
    g_assert(sequence.n_own <= max_length);
    g_array_append_vals(batch->ids, &(int32_t){lt_tokenizer_open_id(tokenizer)}, 1);
    append_closed(batch->ids, tokenizer, tokens, n_tokens);
    if (context && context->len > 0 && sequence.n_own + 1 < max_length) {
        size_t count = MIN(context->len, max_length - sequence.n_own - 1);
        append_closed(batch->ids, tokenizer, &g_array_index(context, lt_token, context->len - count), count);
    }
    sequence.length = batch->ids->len - sequence.start;
    g_array_append_val(batch->sequences, sequence);
}
