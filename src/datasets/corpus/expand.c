#include "datasets/corpus/expand.h"

#include "text/clean.h"

/* Five passes over less than a few million words leave all vectors pointing much the same way. */
enum { WORDS_TO_SEE = 10000000, FEWEST_EPOCHS = 5, MOST_EPOCHS = 40 };

static void clean_row(G_GNUC_UNUSED void *documents, const lt_corpus_row *row, GString *out)
{
    if (row->record->skipped || row->record->from_assistant)
        return;
    g_autoptr(lt_clean) clean = lt_clean_without(row->record->text, row->record->asides);
    g_string_append_len(out, clean->text, (gssize)clean->size + 1);
}

static bool add_text(void *documents, const void *text, G_GNUC_UNUSED GError **error)
{
    lt_documents_add(documents, text);
    return true;
}

lt_word_vectors *lt_corpus_train_vectors(const lt_inputs *inputs, lt_word2vec_options options, GError **error)
{
    g_autoptr(lt_documents) documents = lt_documents_new();
    lt_rounds rounds = {.task = "reading", .work = clean_row, .collect = add_text, .data = documents};
    if (!lt_rounds_run(&rounds, inputs, error))
        return NULL;
    if (options.n_epochs == 0)
        options.n_epochs =
            CLAMP(WORDS_TO_SEE / (1 + lt_documents_count_words(documents)), FEWEST_EPOCHS, MOST_EPOCHS);
    return lt_word2vec_fit(documents, &options, inputs->pool, error);
}
