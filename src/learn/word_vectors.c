#include "learn/word_vectors.h"

#include "learn/distances.h"
#include "learn/storage.h"

#include <math.h>

void lt_word_vectors_free(lt_word_vectors *vectors)
{
    if (!vectors)
        return;
    lt_vocabulary_free(vectors->words);
    lt_matrix_free(vectors->vectors);
    g_free(vectors);
}

static double *mean_vector(const lt_matrix *vectors, const GArray *words)
{
    double *mean = g_new0(double, vectors->n_columns);
    for (size_t i = 0; i < words->len; i++)
        lt_row_add_to(lt_matrix_row(vectors, g_array_index(words, uint32_t, i)), 1.0 / words->len, mean);
    return mean;
}

lt_matrix *lt_word_vectors_average(const lt_word_vectors *vectors, const char *const *texts, size_t n_texts)
{
    size_t dim = vectors->vectors->n_columns;
    lt_matrix *means = lt_matrix_new(n_texts, dim);
    for (size_t i = 0; i < n_texts; i++) {
        g_autoptr(GArray) words = lt_vocabulary_find_all(vectors->words, texts[i], NULL);
        g_autofree double *mean = mean_vector(vectors->vectors, words);
        for (size_t j = 0; j < dim; j++)
            means->values[i * dim + j] = mean[j];
    }
    return means;
}

GArray *lt_word_vectors_neighbours(const lt_word_vectors *vectors, const char *phrase, size_t count)
{
    bool all_known;
    g_autoptr(GArray) words = lt_vocabulary_find_all(vectors->words, phrase, &all_known);
    if (!all_known || words->len == 0)
        return NULL;
    const lt_matrix *table = vectors->vectors;
    g_autofree double *query = mean_vector(table, words);
    double query_square = 0;
    for (size_t j = 0; j < table->n_columns; j++)
        query_square += query[j] * query[j];
    g_autofree float *dissimilarities = g_new(float, table->n_rows);
    for (size_t word = 0; word < table->n_rows; word++) {
        lt_row row = lt_matrix_row(table, word);
        double lengths = sqrt(query_square * lt_row_squared_length(row));
        dissimilarities[word] = lengths > 0 ? -lt_row_dot(row, query) / lengths : 0;
    }
    for (size_t i = 0; i < words->len; i++)
        dissimilarities[g_array_index(words, uint32_t, i)] = INFINITY;
    size_t k = CLAMP(count, 1, table->n_rows);
    g_autofree lt_neighbour *nearest = g_new(lt_neighbour, k);
    lt_select_nearest(dissimilarities, table->n_rows, k, nearest);
    GArray *similar = g_array_new(FALSE, FALSE, sizeof(lt_similar_word));
    for (size_t i = 0; i < MIN(k, count) && isfinite(nearest[i].square); i++) {
        lt_similar_word found = {lt_vocabulary_word(vectors->words, nearest[i].index), -nearest[i].square};
        g_array_append_val(similar, found);
    }
    return similar;
}

lt_json *lt_word_vectors_save(const lt_word_vectors *vectors, lt_tensors *tensors, const char *prefix)
{
    lt_json *saved = lt_matrix_save(vectors->vectors, tensors, prefix);
    lt_json_set(saved, "words", lt_vocabulary_save(vectors->words));
    return saved;
}

lt_word_vectors *lt_word_vectors_load(const lt_json *saved, const lt_tensors *tensors, const char *prefix,
                                      GError **error)
{
    g_autoptr(lt_word_vectors) loaded = g_new0(lt_word_vectors, 1);
    if (!(loaded->words = lt_vocabulary_load(lt_json_get(saved, "words", json_type_string), error)) ||
        !(loaded->vectors = lt_matrix_load(saved, tensors, prefix, error)))
        return NULL;
    bool sound = !loaded->vectors->starts && loaded->vectors->n_columns > 0 &&
                 loaded->vectors->n_rows == lt_vocabulary_size(loaded->words);
    return sound || lt_stored_damaged(error, "word vectors") ? g_steal_pointer(&loaded) : NULL;
}
