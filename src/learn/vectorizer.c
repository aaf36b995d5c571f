#include "learn/vectorizer.h"

#include "learn/storage.h"

#include <math.h>
#include <string.h>

struct lt_vectorizer {
    lt_vocabulary *terms;
    bool bigrams;
    float *rarities; /* inverse document frequencies; NULL for plain counts */
};

typedef void (*term_visitor)(void *data, const char *term);

static void visit_terms(const char *text, bool bigrams, term_visitor visit, void *data)
{
    g_autoptr(GString) word = g_string_new(NULL), pair = g_string_new(NULL);
    for (const char *before = text; lt_word_next(&text, word); before = text) {
        visit(data, word->str);
        if (!bigrams)
            continue;
        if (pair->len > 0 && !memchr(before, '\n', text - before))
            visit(data, g_string_append(g_string_append_c(pair, ' '), word->str)->str);
        g_string_assign(pair, word->str);
    }
}

static void count_term(void *vocabulary, const char *term)
{
    lt_vocabulary_add(vocabulary, term);
}

static float *measure_rarities(const lt_matrix *counts)
{
    g_autofree size_t *n_texts_with = g_new0(size_t, counts->n_columns);
    for (size_t entry = 0; entry < lt_matrix_size(counts); entry++)
        n_texts_with[counts->columns[entry]]++;
    float *rarities = g_new(float, counts->n_columns);
    for (size_t j = 0; j < counts->n_columns; j++)
        rarities[j] = 1 + log((1.0 + counts->n_rows) / (1.0 + n_texts_with[j]));
    return rarities;
}

lt_vectorizer *lt_vectorizer_fit(const char *const *texts, size_t n_texts,
                                 const lt_vectorizer_options *options, GError **error)
{
    g_autoptr(lt_vocabulary) seen = lt_vocabulary_new();
    for (size_t i = 0; i < n_texts; i++)
        visit_terms(texts[i], options->bigrams, count_term, seen);
    g_autoptr(lt_vectorizer) vectorizer = g_new0(lt_vectorizer, 1);
    vectorizer->terms = lt_vocabulary_prune(seen, options->min_count, options->max_terms);
    vectorizer->bigrams = options->bigrams;
    if (lt_vocabulary_size(vectorizer->terms) == 0) {
        lt_fail(error, LT_ERROR_INPUT,
                "no word occurs %zu or more times in the training texts; give more text",
                MAX(options->min_count, 1));
        return NULL;
    }
    if (options->tf_idf) {
        g_autoptr(lt_matrix) counts = lt_vectorizer_apply(vectorizer, texts, n_texts);
        vectorizer->rarities = measure_rarities(counts);
    }
    return g_steal_pointer(&vectorizer);
}

void lt_vectorizer_free(lt_vectorizer *vectorizer)
{
    if (!vectorizer)
        return;
    lt_vocabulary_free(vectorizer->terms);
    g_free(vectorizer->rarities);
    g_free(vectorizer);
}

typedef struct {
    const lt_vocabulary *terms;
    GArray *columns;
} term_finder;

static void find_term(void *data, const char *term)
{
    term_finder *finder = data;
    gssize index = lt_vocabulary_find(finder->terms, term);
    if (index >= 0)
        g_array_append_vals(finder->columns, &(uint32_t){index}, 1);
}

static int compare_columns(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

lt_matrix *lt_vectorizer_apply(const lt_vectorizer *vectorizer, const char *const *texts, size_t n_texts)
{
    g_autoptr(GArray) found = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 1);
    g_autofree size_t *starts = g_new0(size_t, n_texts + 1);
    for (size_t i = 0; i < n_texts; i++) {
        visit_terms(texts[i], vectorizer->bigrams, find_term, &(term_finder){vectorizer->terms, found});
        starts[i + 1] = found->len;
    }
    uint32_t *columns = (uint32_t *)found->data;
    lt_matrix *rows = lt_matrix_new_sparse(n_texts, lt_vocabulary_size(vectorizer->terms), found->len);
    for (size_t i = 0, n_entries = 0; i < n_texts; i++) {
        qsort(columns + starts[i], starts[i + 1] - starts[i], sizeof *columns, compare_columns);
        for (size_t at = starts[i]; at < starts[i + 1]; at++) {
            if (at == starts[i] || columns[at] != columns[at - 1])
                rows->columns[n_entries++] = columns[at];
            rows->values[n_entries - 1]++;
        }
        rows->starts[i + 1] = n_entries;
    }
    if (vectorizer->rarities) {
        for (size_t entry = 0; entry < lt_matrix_size(rows); entry++)
            rows->values[entry] *= vectorizer->rarities[rows->columns[entry]];
        lt_matrix_normalize_rows(rows);
    }
    return rows;
}

const lt_vocabulary *lt_vectorizer_terms(const lt_vectorizer *vectorizer)
{
    return vectorizer->terms;
}

lt_json *lt_vectorizer_save(const lt_vectorizer *vectorizer, lt_tensors *tensors, const char *prefix)
{
    lt_json *saved = json_object_new_object();
    lt_json_set_bool(saved, "bigrams", vectorizer->bigrams);
    lt_json_set_bool(saved, "tf_idf", vectorizer->rarities != NULL);
    lt_json_set(saved, "terms", lt_vocabulary_save(vectorizer->terms));
    if (vectorizer->rarities)
        lt_stored_add(tensors, prefix, "idf", LT_F32, lt_vocabulary_size(vectorizer->terms),
                      vectorizer->rarities);
    return saved;
}

lt_vectorizer *lt_vectorizer_load(const lt_json *saved, const lt_tensors *tensors, const char *prefix,
                                  GError **error)
{
    g_autoptr(lt_vectorizer) vectorizer = g_new0(lt_vectorizer, 1);
    vectorizer->bigrams = lt_json_get_bool(saved, "bigrams", false);
    vectorizer->terms = lt_vocabulary_load(lt_json_get(saved, "terms", json_type_string), error);
    if (!vectorizer->terms)
        return NULL;
    size_t size = lt_vocabulary_size(vectorizer->terms);
    if (lt_json_get_bool(saved, "tf_idf", false) &&
        !(vectorizer->rarities = lt_stored_copy(tensors, prefix, "idf", LT_F32, size, error)))
        return NULL;
    return g_steal_pointer(&vectorizer);
}
