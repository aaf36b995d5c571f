#include "tests/learn/reference.h"

#include "base/random.h"
#include "learn/distances.h"
#include "learn/kmeans.h"
#include "learn/lda.h"
#include "learn/pca.h"
#include "learn/repulsion.h"
#include "learn/tsne.h"
#include "learn/vectorizer.h"
#include "learn/word2vec.h"

static void assert_same(const lt_matrix *a, const lt_matrix *b)
{
    g_assert_cmpmem(a->values, lt_matrix_size(a) * sizeof(float), b->values,
                    lt_matrix_size(b) * sizeof(float));
    g_assert_true(lt_matrix_check(a, NULL));
}

/* The share of rows whose nearest other row is of their own class, i % n_classes. */
static double neighbour_agreement(const lt_matrix *points, size_t n_classes)
{
    g_autofree lt_neighbour *nearest = lt_nearest(points, points, 2, NULL);
    double n_agreeing = 0;
    for (size_t i = 0; i < points->n_rows; i++)
        n_agreeing += nearest[2 * i + (nearest[2 * i].index == i)].index % n_classes == i % n_classes;
    return n_agreeing / points->n_rows;
}

TEST(learn, neighbours_survive_a_large_offset)
{
    lt_matrix references = {4, 1, (float[]){100003, 100000, 100001, 100007}};
    g_autofree lt_neighbour *nearest =
        lt_nearest(&(lt_matrix){1, 1, (float[]){100002}}, &references, 3, NULL);
    g_assert_cmpmem(nearest, 3 * sizeof *nearest, ((lt_neighbour[]){{1, 0}, {1, 2}, {4, 1}}),
                    3 * sizeof *nearest);
}

TEST(learn, pca_matches_scikit_learn)
{
    g_autoptr(lt_json) reference = reference_load();
    g_autofree float *values = reference_floats(reference, "features");
    g_autofree float *expected = reference_floats(reference, "pca");
    g_autoptr(lt_matrix) projected =
        lt_pca(&(lt_matrix){REFERENCE_ROWS, REFERENCE_COLUMNS, values}, 2, NULL, NULL);
    assert_floats_near(projected->values, expected, 2 * REFERENCE_ROWS, 1e-3);
}

TEST(learn, kmeans_finds_the_planted_clusters)
{
    g_autoptr(lt_pool) pool = lt_pool_new(3);
    g_autoptr(lt_matrix) points = make_blobs(300, 8, 6, 1, NULL);
    g_autoptr(lt_matrix) centres = lt_kmeans_fit(points, 6, 1, pool, NULL);
    g_autoptr(lt_matrix) alone = lt_kmeans_fit(points, 6, 1, NULL, NULL);
    assert_same(centres, alone);
    g_autofree size_t *clusters = lt_kmeans_assign(centres, points, NULL);
    for (size_t i = 0; i < 300; i++)
        g_assert_cmpfloat(lt_matrix_row(centres, clusters[i]).values[i % 6], >, 4);
    g_assert_null(lt_kmeans_fit(points, 301, 1, NULL, NULL));
    g_autoptr(lt_matrix) identical = lt_matrix_new(5, 2);
    g_autoptr(lt_matrix) repeated = lt_kmeans_fit(identical, 5, 1, NULL, NULL);
    assert_same(repeated, identical);
}

TEST(learn, barnes_hut_is_close_to_the_exact_repulsion)
{
    enum { N = 701 };
    lt_point points[N], forces[N];
    lt_random random = lt_random_new(1, 0);
    for (size_t i = 0; i < N; i++)
        points[i] = (lt_point){10 * lt_random_normal(&random), 10 * lt_random_normal(&random)};
    g_autoptr(lt_repulsion) repulsion = lt_repulsion_new(N);
    double sum = lt_repulsion_measure(repulsion, points, forces, NULL), exact_sum = -N, miss = 0, size = 0;
    for (size_t i = 0; i < N; i++) {
        double x = 0, y = 0;
        for (size_t j = 0; j < N; j++) {
            double dx = points[i].x - points[j].x, dy = points[i].y - points[j].y,
                   q = 1 / (1 + dx * dx + dy * dy);
            exact_sum += q;
            x += q * q * dx;
            y += q * q * dy;
        }
        miss += hypot(forces[i].x - x, forces[i].y - y);
        size += hypot(x, y);
    }
    g_assert_cmpfloat_with_epsilon(sum / exact_sum, 1, 0.01);
    g_assert_cmpfloat(miss / size, <, 0.02);
}

TEST(learn, tsne_keeps_clusters_apart_and_repeats)
{
    g_autoptr(lt_pool) pool = lt_pool_new(3);
    g_autoptr(lt_matrix) points = make_blobs(300, 12, 10, 1, NULL);
    lt_tsne_options options = {.perplexity = 10, .n_iterations = 150};
    g_autoptr(lt_matrix) map = lt_tsne(points, &options, pool, NULL);
    g_autoptr(lt_matrix) alone = lt_tsne(points, &options, NULL, NULL);
    assert_same(map, alone);
    g_assert_cmpfloat(neighbour_agreement(map, 10), >, 0.99);
    for (size_t n = 2; n < 20; n += 8) {
        g_autoptr(lt_matrix) identical = lt_matrix_new(n, 1);
        g_autoptr(lt_matrix) small = lt_tsne(identical, &(lt_tsne_options){0}, NULL, NULL);
        g_assert_true(lt_matrix_check(small, NULL));
    }
    g_assert_null(lt_tsne(&(lt_matrix){1, 1, (float[]){1}}, &options, NULL, NULL));
}

enum { N_THEMES = 4, THEME_WORDS = 40 };

/* Text i draws its words evenly from those of theme i % N_THEMES: a0 to a39, b0 to b39, and so on. */
static char **make_texts(size_t count, size_t length, uint64_t seed)
{
    lt_random random = lt_random_new(seed, 0);
    char **texts = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        GString *text = g_string_new(NULL);
        for (size_t word = 0; word < length; word++)
            g_string_append_printf(text, "%c%zu ", (int)('a' + i % N_THEMES),
                                   lt_random_below(&random, THEME_WORDS));
        texts[i] = g_string_free(text, FALSE);
    }
    return texts;
}

/* `topics` has a row for each word. */
static double perplexity_of(const lt_matrix *topics, const lt_matrix *shares, const lt_matrix *counts)
{
    g_autofree double *means = lt_matrix_means(topics, NULL), *weights = g_new(double, topics->n_columns);
    double logs = 0, n_words = 0;
    for (size_t i = 0; i < counts->n_rows; i++) {
        for (size_t k = 0; k < topics->n_columns; k++)
            weights[k] = shares->values[i * shares->n_columns + k] / (means[k] * (double)topics->n_rows);
        lt_row document = lt_matrix_row(counts, i);
        for (size_t entry = 0; entry < document.count; entry++) {
            logs += document.values[entry] *
                    log(lt_row_dot(lt_matrix_row(topics, lt_row_column(document, entry)), weights));
            n_words += document.values[entry];
        }
    }
    return exp(-logs / n_words);
}

TEST(learn, lda_recovers_themes_and_their_perplexity)
{
    g_autoptr(lt_pool) pool = lt_pool_new(3);
    g_auto(GStrv) texts = make_texts(2200, 30, 1);
    const char *const *train = (const char *const *)texts, *const *unseen = train + 2100;
    g_autoptr(lt_vectorizer) vectorizer =
        lt_vectorizer_fit(train, 100, &(lt_vectorizer_options){0}, NULL, NULL);
    g_autoptr(lt_matrix) held_out = lt_vectorizer_apply(vectorizer, unseen, 100);
    for (size_t n_texts = 200; n_texts <= 2100; n_texts += 1900) { /* one batch, and two */
        g_autoptr(lt_matrix) counts = lt_vectorizer_apply(vectorizer, train, n_texts);
        lt_lda_options options = {6, n_texts > 200 ? 3 : 0, 1};
        g_autoptr(lt_lda) lda = lt_lda_fit(counts, &options, pool, NULL);
        g_autoptr(lt_lda) alone = lt_lda_fit(counts, &options, NULL, NULL);
        g_autoptr(lt_tensors) tensors = lt_tensors_new();
        g_autoptr(lt_json) saved = lt_lda_save(alone, tensors, "lda");
        g_autoptr(lt_lda) loaded = lt_lda_load(saved, tensors, "lda", NULL);
        g_autoptr(lt_matrix) shares = lt_lda_infer(lda, held_out, pool);
        g_autoptr(lt_matrix) again = lt_lda_infer(loaded, held_out, NULL);
        assert_same(shares, again);
        g_assert_cmpfloat(neighbour_agreement(shares, N_THEMES), >, 0.98);
        g_autoptr(lt_matrix) topics = lt_matrix_load(saved, tensors, "lda", NULL);
        /* No model can beat the number of words in a theme. */
        g_assert_cmpfloat(perplexity_of(topics, shares, held_out), >, THEME_WORDS);
        g_assert_cmpfloat(perplexity_of(topics, shares, held_out), <, 1.5 * THEME_WORDS);
    }
}

static lt_documents *make_documents(size_t count, size_t length)
{
    g_auto(GStrv) texts = make_texts(count, length, 1);
    lt_documents *documents = lt_documents_new();
    lt_documents_add(documents, "");
    for (size_t i = 0; i < count; i++)
        lt_documents_add(documents, texts[i]);
    lt_documents_add(documents, "rare");
    return documents;
}

TEST(learn, word2vec_finds_words_of_the_same_theme_and_repeats)
{
    g_autoptr(lt_pool) pool = lt_pool_new(3);
    for (int skip_gram = 0; skip_gram <= 1; skip_gram++) {
        g_autoptr(lt_documents) documents = skip_gram ? make_documents(600, 10) : make_documents(8, 1500);
        lt_word2vec_options options = {.dim = 20, .skip_gram = skip_gram};
        g_autoptr(lt_word_vectors) vectors = lt_word2vec_fit(documents, &options, pool, NULL);
        g_autoptr(lt_word_vectors) alone = lt_word2vec_fit(documents, &options, NULL, NULL);
        assert_same(vectors->vectors, alone->vectors);
        g_autoptr(GArray) similar = lt_word_vectors_neighbours(vectors, "B7", 30);
        g_assert_cmpuint(similar->len, ==, 30);
        for (size_t i = 0; i < similar->len; i++)
            g_assert_cmpint(g_array_index(similar, lt_similar_word, i).word[0], ==, 'b');
        g_assert_null(lt_word_vectors_neighbours(vectors, "b7 rare", 5));
        g_assert_null(lt_word2vec_fit(documents, &(lt_word2vec_options){.min_count = 9999}, NULL, NULL));
    }
}

TEST(learn, doc2vec_groups_unseen_texts_whatever_their_batch)
{
    g_autoptr(lt_pool) pool = lt_pool_new(3);
    g_autoptr(lt_documents) documents = make_documents(200, 15);
    g_autoptr(lt_doc2vec) model =
        lt_doc2vec_fit(documents, &(lt_word2vec_options){.window = 3, .n_epochs = 20}, pool, NULL);
    g_auto(GStrv) texts = make_texts(60, 15, 2);
    g_autoptr(lt_matrix) vectors = lt_doc2vec_infer(model, (const char *const *)texts, 60, pool);
    g_assert_cmpfloat(neighbour_agreement(vectors, N_THEMES), >, 0.95);
    g_autoptr(lt_tensors) tensors = lt_tensors_new();
    g_autoptr(lt_json) saved = lt_doc2vec_save(model, tensors, "text");
    tensors = reopen_tensors(tensors);
    g_autoptr(lt_doc2vec) loaded = lt_doc2vec_load(saved, tensors, "text", NULL);
    g_autoptr(lt_matrix) two = lt_doc2vec_infer(loaded, (const char *[]){"unknown", texts[9]}, 2, NULL);
    assert_floats_near(two->values, (float[100]){0}, 100, 0);
    assert_floats_near(two->values + 100, lt_matrix_row(vectors, 9).values, 100, 0);
}

TEST(learn, word_vector_files_of_each_kind_read_alike)
{
    const char *files[] = {
        "sad 1 0.5\ndown 0.75 0.25\ncafé -1 2\n",
        "6 2\n</s> 9 9 \nSad 1.0 5e-1 \nsad 7 7 \n. . . 3 3\ndown\t.75\t0.25\nCAFÉ -1 +2 ",
        "\xEF\xBB\xBF"
        "3 2\r\nsad 1 0.5\r\n\r\ndown 0.75 0.25\r\ncafe\u0301 -1 2\r\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        test_write("given.txt", files[i]);
        g_autoptr(lt_word_vectors) given = lt_word_vectors_read("given.txt", NULL);
        g_autoptr(lt_tensors) tensors = lt_tensors_new();
        g_autoptr(lt_json) saved = lt_word_vectors_save(given, tensors, "words");
        g_autoptr(lt_word_vectors) loaded = lt_word_vectors_load(saved, tensors, "words", NULL);
        g_assert_true(lt_word_vectors_write(loaded, "written.txt", NULL));
        g_autofree char *written = test_read("written.txt");
        g_assert_cmpstr(written, ==, "3 2\nsad 1.0 0.5\ndown 0.75 0.25\ncafé -1.0 2.0\n");
        g_autoptr(lt_matrix) means =
            lt_word_vectors_average(given, (const char *[]){"So SAD, café!", "?"}, 2);
        assert_floats_near(means->values, (float[]){0, 1.25F, 0, 0}, 4, 0);
        g_autoptr(GArray) similar = lt_word_vectors_neighbours(given, "sad", 10);
        g_assert_cmpuint(similar->len, ==, 2);
        g_assert_cmpfloat_with_epsilon(g_array_index(similar, lt_similar_word, 0).similarity, 0.98995, 1e-4);
    }
}

TEST(learn, broken_word_vector_files_are_refused_with_their_line)
{
    const char *files[] = {"a 1 2\nb 1\n", "a 1 2\nb 1 2 3\n", "a 1 2\nb 1 nan\n", "9 2\nb 1,5 2\n",
                           "a 1\n\xFF 1\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        test_write("broken.txt", files[i]);
        g_autoptr(GError) error = NULL;
        g_assert_null(lt_word_vectors_read("broken.txt", &error));
        assert_contains(error->message, "broken.txt, line 2");
    }
}
