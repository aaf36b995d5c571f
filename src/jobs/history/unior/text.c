#include "jobs/history/unior/text.h"

#include "text/clean.h"

enum { CLAUSES_PER_BATCH = 512 };

void lt_self_text_free(lt_self_text *text)
{
    g_clear_pointer(&text->embeddings, lt_matrix_free);
    g_free(text->lines);
    g_free(text);
}

void lt_self_reader_clear(lt_self_reader *reader)
{
    g_clear_pointer(&reader->filter, lt_self_filter_free);
    g_clear_pointer(&reader->word_vectors, lt_word_vectors_free);
    g_clear_pointer(&reader->encoder, lt_inference_free);
}

char *lt_self_reader_use_encoder(lt_self_reader *reader, const lt_predictor *model, GError **error)
{
    const char *checksum = lt_json_get_string(model->config, "weights_checksum", NULL);
    if (!model->encoder || !checksum) {
        lt_fail(error, LT_ERROR_MODEL, "%s: clauses are embedded by a symptom model that is an encoder",
                model->name);
        return NULL;
    }
    reader->encoder = lt_inference_new(model, reader->pool);
    return g_strdup(checksum);
}

size_t lt_self_reader_width(const lt_self_reader *reader)
{
    if (reader->word_vectors)
        return reader->word_vectors->vectors->n_columns;
    return reader->encoder ? reader->encoder->predictor->encoder->network->encoder.shape.hidden : 0;
}

typedef struct {
    const lt_self_filter *filter;
    const GArray *entries;
    char **selected;
} selection_job;

static void select_from_writing(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    const selection_job *job = data;
    const lt_record *record = &lt_entry_at(job->entries, index)->writing->record;
    g_autoptr(lt_clean) clean = lt_clean_without(record->text, record->asides);
    job->selected[index] = lt_self_filter_apply(job->filter, clean->text);
}

static lt_matrix *encode(const lt_self_reader *reader, char *const *clauses, size_t count)
{
    size_t width = lt_self_reader_width(reader);
    lt_matrix *embeddings = lt_matrix_new(count, width);
    for (size_t first = 0; first < count; first += CLAUSES_PER_BATCH) {
        lt_text texts[CLAUSES_PER_BATCH];
        size_t n_texts = MIN(count - first, CLAUSES_PER_BATCH);
        for (size_t i = 0; i < n_texts; i++)
            texts[i] = (lt_text){clauses[first + i], strlen(clauses[first + i])};
        const lt_result *results = lt_inference_run(reader->encoder, texts, n_texts, LT_WANT_EMBEDDING);
        for (size_t i = 0; i < n_texts; i++)
            memcpy(embeddings->values + (first + i) * width, results[i].embedding, width * sizeof(float));
    }
    return embeddings;
}

static lt_matrix *embed(const lt_self_reader *reader, const char *lines)
{
    g_auto(GStrv) clauses = g_strsplit(lines, "\n", -1);
    size_t count = *lines ? g_strv_length(clauses) - 1 : 0;
    return reader->encoder
               ? encode(reader, clauses, count)
               : lt_word_vectors_average(reader->word_vectors, (const char *const *)clauses, count);
}

lt_self_text *lt_self_reader_read(const lt_self_reader *reader, const lt_window *window)
{
    g_auto(GStrv) selected = g_new0(char *, window->entries->len + 1);
    lt_pool_for(reader->pool, window->entries->len, select_from_writing,
                &(selection_job){.filter = reader->filter, .entries = window->entries, .selected = selected});
    lt_self_text *text = g_new0(lt_self_text, 1);
    text->lines = g_strjoinv(NULL, selected);
    text->embeddings = lt_self_reader_width(reader) ? embed(reader, text->lines) : NULL;
    return text;
}
