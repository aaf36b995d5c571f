#include "tests/learn/reference.h"

#include "base/random.h"
#include "learn/learner.h"
#include "learn/vectorizer.h"
#include "train/metrics.h"

static lt_matrix *to_sparse(const lt_matrix *matrix)
{
    lt_matrix *sparse = lt_matrix_new_sparse(matrix->n_rows, matrix->n_columns, lt_matrix_size(matrix));
    for (size_t i = 0, at = 0; i < matrix->n_rows; i++) {
        lt_row row = lt_matrix_row(matrix, i);
        for (size_t entry = 0; entry < row.count; entry++)
            if (row.values[entry] != 0) {
                sparse->columns[at] = lt_row_column(row, entry);
                sparse->values[at++] = row.values[entry];
            }
        sparse->starts[i + 1] = at;
    }
    return sparse;
}

static lt_learner *try_fit(const char *name, const char *settings, lt_examples examples, GError **error)
{
    g_autoptr(lt_json) parsed = lt_json_parse(settings, strlen(settings), NULL);
    lt_learner_settings chosen = lt_learner_defaults(name);
    json_object_object_foreach (parsed, setting, value)
        if (!lt_learner_set(&chosen, setting, json_object_get_double(value), error))
            return NULL;
    return lt_learner_fit(chosen, &examples, 1, NULL, error);
}

/* All those for a task, as a refusal lists them. */
static char **learner_names(bool classifies)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(lt_learner_check("", classifies, &error));
    char **names = g_strsplit(strstr(error->message, "constant"), ", ", -1);
    g_assert_cmpuint(g_strv_length(names), >=, 7);
    return names;
}

static float *fit_predict(const char *name, const char *settings, lt_examples examples, const lt_matrix *test)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(lt_learner) learner = try_fit(name, settings, examples, &error);
    g_assert_no_error(error);
    return lt_learner_predict(learner, test, NULL);
}

TEST(learn, learners_match_scikit_learn_on_dense_and_sparse_rows)
{
    g_autoptr(lt_json) reference = reference_load();
    g_autofree float *values = reference_floats(reference, "features");
    g_autofree float *weights = reference_floats(reference, "weights");
    lt_matrix train = {REFERENCE_TRAIN, REFERENCE_COLUMNS, values};
    lt_matrix test = {REFERENCE_ROWS - REFERENCE_TRAIN, REFERENCE_COLUMNS, values + lt_matrix_size(&train)};
    g_autoptr(lt_matrix) sparse_train = to_sparse(&train), sparse_test = to_sparse(&test);
    lt_json *cases = test_at(reference, "cases");
    for (size_t i = 0; i < 4 * lt_json_length(cases); i++) {
        lt_json *one = json_object_array_get_idx(cases, i / 4);
        g_test_message("%s", lt_json_text(one));
        size_t n_classes = test_number(one, "classes");
        g_autofree float *targets = reference_floats(reference, "targets%zu", n_classes);
        g_autofree float *expected = reference_floats(one, "outputs");
        lt_examples examples = {i & 1 ? sparse_train : &train, targets, n_classes,
                                lt_json_get_bool(one, "weighted", false) ? weights : NULL};
        g_autofree float *outputs =
            fit_predict(test_string(one, "learner"), lt_json_text(test_at(one, "settings")), examples,
                        i & 2 ? sparse_test : &test);
        assert_floats_near(outputs, expected, test.n_rows * MAX(n_classes, 1), test_number(one, "tolerance"));
    }
}

static void check_learner(const char *name, size_t n_classes, lt_pool *pool)
{
    enum { N = 120 };
    float classes[N];
    g_autoptr(lt_matrix) dense = make_blobs(N, 5, MAX(n_classes, 2), 1, classes);
    g_autoptr(lt_matrix) test = make_blobs(N, 5, MAX(n_classes, 2), 2, NULL);
    g_autoptr(lt_matrix) sparse = to_sparse(dense);
    g_autofree float *alone = fit_predict(name, "{}", (lt_examples){sparse, classes, n_classes}, test);
    g_autofree float *from_dense = fit_predict(name, "{}", (lt_examples){dense, classes, n_classes}, test);
    if (strcmp(name, "random_forest") != 0 &&
        strcmp(name, "extra_trees") != 0) /* they draw in another order */
        assert_floats_near(from_dense, alone, N * MAX(n_classes, 1), 0.01);
    lt_predictions predictions = {N, n_classes, classes, alone};
    if (strcmp(name, "constant") != 0)
        g_assert_cmpfloat(lt_metric_value(&predictions, n_classes ? LT_ACCURACY : LT_R2), >, 0.9);

    g_autoptr(lt_learner) threaded =
        lt_learner_fit(lt_learner_defaults(name), &(lt_examples){sparse, classes, n_classes}, 1, pool, NULL);
    g_autoptr(lt_tensors) tensors = lt_tensors_new();
    g_autoptr(lt_json) saved = lt_learner_save(threaded, tensors, "item.1");
    tensors = reopen_tensors(tensors);
    g_autoptr(lt_learner) loaded = lt_learner_load(saved, tensors, "item.1", NULL);
    g_autofree float *again = lt_learner_predict(loaded, test, pool);
    assert_floats_near(again, alone, N * MAX(n_classes, 1), 0);
}

TEST(learn, every_learner_learns_and_repeats_across_threads_and_storage)
{
    g_autoptr(lt_pool) pool = lt_pool_new(3);
    for (size_t n_classes = 0; n_classes <= 3; n_classes += n_classes ? 1 : 2) {
        g_auto(GStrv) names = learner_names(n_classes > 0);
        for (char **name = names; *name; name++) {
            g_test_message("%s, %zu classes", *name, n_classes);
            check_learner(*name, n_classes, pool);
        }
    }
}

TEST(learn, tiny_samples_with_missing_classes_give_probabilities)
{
    enum { N_CLASSES = 5 };
    lt_random random = lt_random_new(3, 0);
    for (size_t trial = 0; trial < 12; trial++) {
        size_t n_rows = 1 + trial;
        g_autoptr(lt_matrix) features = make_blobs(n_rows, 3, 2, trial, NULL);
        if (trial % 3 == 2)
            memset(features->values, 0, lt_matrix_size(features) * sizeof(float));
        float classes[12], weights[12];
        for (size_t i = 0; i < n_rows; i++) {
            classes[i] = 1 + lt_random_below(&random, N_CLASSES - 1);
            weights[i] = i % 4 == 3 ? 0 : exp(2 * lt_random_normal(&random));
        }
        g_auto(GStrv) names = learner_names(true);
        for (char **name = names; *name; name++) {
            g_autofree float *outputs =
                fit_predict(*name, trial % 2 ? "{\"balanced\": true}" : "{}",
                            (lt_examples){features, classes, N_CLASSES, weights}, features);
            for (const float *p = outputs; p < outputs + n_rows * N_CLASSES; p += N_CLASSES) {
                g_assert_cmpfloat(p[0], ==, 0);
                g_assert_cmpfloat_with_epsilon(p[1] + p[2] + p[3] + p[4], 1, 1e-5);
            }
        }
    }
}

TEST(learn, weights_decide_between_contradicting_rows)
{
    enum { N = 60 };
    float values[N], classes[N], weights[N];
    for (size_t i = 0; i < N; i++) {
        values[i] = 1;
        classes[i] = i % 2;
        weights[i] = i % 2 ? 9 : 1;
    }
    lt_matrix features = {N, 1, values};
    g_auto(GStrv) names = learner_names(true);
    for (char **name = names; *name; name++) {
        g_autofree float *outputs =
            fit_predict(*name, "{}", (lt_examples){&features, classes, 2, weights}, &features);
        g_assert_cmpfloat_with_epsilon(outputs[1], 0.9, 0.08);
    }
}

TEST(learn, an_svm_gives_a_class_with_one_row_little_probability)
{
    enum { N = 61 };
    float classes[N];
    g_autoptr(lt_matrix) features = make_blobs(N, 4, 1, 1, classes);
    for (size_t i = 0; i < N; i++)
        classes[i] = i == 0 ? 4 : i % 4;
    g_autoptr(lt_matrix) test = make_blobs(N, 4, 1, 2, NULL);
    g_autofree float *outputs = fit_predict("svm", "{}", (lt_examples){features, classes, 5}, test);
    for (size_t i = 0; i < N; i++)
        g_assert_cmpfloat(outputs[5 * i + 4], <, 0.1);
}

TEST(learn, an_svm_learns_on_either_side_of_the_size_for_a_kernel_matrix)
{
    enum { FEW = 300, MANY = 8200 };
    float values[MANY], classes[MANY], probes[] = {-3, 0, 3};
    for (size_t i = 0; i < MANY; i++) {
        values[i] = probes[i % 3] + (float)(i % 101) / 1000;
        classes[i] = i % 3 == 1;
    }
    for (size_t n = FEW; n <= MANY; n += MANY - FEW) {
        g_autofree float *outputs = fit_predict(
            "svm", "{}", (lt_examples){&(lt_matrix){n, 1, values}, classes, 2}, &(lt_matrix){3, 1, probes});
        assert_floats_near(outputs, (float[]){1, 0, 0, 1, 1, 0}, 6, 0.05);
    }
}

/* With every feature tried and no ties between splits, the order of the draws does not matter. */
TEST(learn, forests_on_sparse_rows_are_those_on_dense_ones)
{
    enum { N = 600, WIDTH = 300 };
    const char *settings = "{\"trees\": 3, \"feature_share\": 1, \"min_leaf\": 8}";
    float values[N] = {0};
    g_autoptr(lt_matrix) dense = lt_matrix_new(N, WIDTH);
    lt_random random = lt_random_new(1, 0);
    for (size_t i = 0; i < lt_matrix_size(dense); i++) { /* as with words, a few columns are common */
        dense->values[i] = lt_random_below(&random, 2 + i % WIDTH) == 0 ? lt_random_normal(&random) : 0;
        values[i / WIDTH] += dense->values[i];
    }
    g_autoptr(lt_matrix) sparse = to_sparse(dense);
    g_autofree float *expected = fit_predict("random_forest", settings, (lt_examples){dense, values}, dense);
    g_autofree float *found = fit_predict("random_forest", settings, (lt_examples){sparse, values}, dense);
    assert_floats_near(found, expected, N, 1e-5);
}

TEST(learn, a_tree_on_sparse_rows_loses_no_feature_that_could_split_a_node)
{
    enum { N = 500 };
    float classes[N];
    g_autoptr(lt_matrix) dense = lt_matrix_new(N, N + 20);
    lt_random random = lt_random_new(1, 0);
    for (size_t i = 0; i < N; i++) { /* a column of its own, of either sign, and a shared one */
        dense->values[i * dense->n_columns + i] = i % 2 ? 1 : -1;
        dense->values[i * dense->n_columns + N + lt_random_below(&random, 20)] = 1;
        classes[i] = lt_random_below(&random, 3);
    }
    g_autoptr(lt_matrix) sparse = to_sparse(dense);
    g_autofree float *found =
        fit_predict("extra_trees", "{\"trees\": 5}", (lt_examples){sparse, classes, 3}, sparse);
    for (size_t i = 0; i < N; i++)
        g_assert_cmpfloat(found[3 * i + (size_t)classes[i]], ==, 1);
}

TEST(learn, a_tree_splits_halfway_and_heeds_its_limits)
{
    float values[] = {1, 2, 3, 7, 8, 9}, targets[] = {0, 0, 3, 10, 10, 16}, probes[] = {-5, 50};
    lt_examples examples = {&(lt_matrix){6, 1, values}, targets};
    g_autofree float *exact = fit_predict("extra_trees", "{}", examples, examples.features);
    assert_floats_near(exact, targets, 6, 1e-6);
    g_autofree float *stump =
        fit_predict("extra_trees", "{\"min_leaf\": 4}", examples, &(lt_matrix){2, 1, probes});
    assert_floats_near(stump, (float[]){6.5F, 6.5F}, 2, 1e-6);

    float many[40], sides[40];
    for (size_t i = 0; i < 40; i++) {
        many[i] = i % 2 ? 7 : 3;
        sides[i] = i % 2;
    }
    g_autofree float *halves =
        fit_predict("random_forest", "{\"max_depth\": 1}", (lt_examples){&(lt_matrix){40, 1, many}, sides},
                    &(lt_matrix){2, 1, (float[]){4.9F, 5.1F}});
    assert_floats_near(halves, (float[]){0, 1}, 2, 0);
}

TEST(learn, the_l1_penalty_drops_useless_features)
{
    float classes[100];
    g_autoptr(lt_matrix) features = make_blobs(100, 8, 2, 1, classes);
    features->values[5] = NAN;
    g_autoptr(lt_learner) learner =
        try_fit("logistic_l1", "{\"c\": 0.1, \"standardize\": 1}", (lt_examples){features, classes, 2}, NULL);
    g_autofree float *weights = lt_learner_coefficients(learner);
    g_assert_true(weights[0] < 0 && weights[1] > 0);
    assert_floats_near(weights + 2, (float[6]){0}, 6, 0);
}

static void assert_refused(const char *name, const char *settings, lt_examples examples, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(try_fit(name, settings, examples, &error));
    assert_contains(error->message, cause);
}

TEST(learn, unusable_requests_are_refused_with_their_cause)
{
    lt_matrix features = {2, 1, (float[]){1, -1}};
    lt_examples good = {&features, (float[]){0, 1}, 2};
    assert_refused("ridge", "{}", good, "no learner 'ridge' for classification; choose from constant");
    assert_refused("knn", "{\"k\": 3}", good, "no setting 'k'");
    assert_refused("knn", "{\"neighbours\": 1.5}", good, "whole number from 1");
    assert_refused("svm", "{\"c\": \"big\"}", good, "'c' must be a number");
    assert_refused("naive_bayes", "{}", good, "negative");
    assert_refused("knn", "{}", (lt_examples){&features, (float[]){0, 2}, 2}, "row 2: the label");
    assert_refused("knn", "{}", (lt_examples){&features, (float[]){NAN, 2}}, "row 1: the label");
    assert_refused("knn", "{}", (lt_examples){&features, good.targets, 2, (float[]){0, 0}},
                   "nothing to learn");
    features.values[1] = INFINITY;
    assert_refused("knn", "{}", good, "row 2: feature 1");
}

TEST(learn, a_damaged_learner_is_refused_or_harmless)
{
    float classes[20];
    g_autoptr(lt_matrix) dense = make_blobs(20, 3, 3, 1, classes);
    g_autoptr(lt_matrix) features = to_sparse(dense);
    lt_random random = lt_random_new(1, 0);
    size_t n_refused = 0;
    g_auto(GStrv) names = learner_names(true);
    for (char **name = names; *name; name++) {
        g_autoptr(lt_learner) learner = try_fit(*name, "{}", (lt_examples){features, classes, 3}, NULL);
        for (size_t trial = 0; trial < 40 && learner; trial++) {
            g_autoptr(lt_tensors) tensors = lt_tensors_new();
            g_autoptr(lt_json) saved = lt_learner_save(learner, tensors, "m");
            const lt_tensor *victim = lt_tensors_at(tensors, trial % lt_tensors_count(tensors));
            int32_t *word = (int32_t *)victim->data + lt_random_below(&random, victim->count), before = *word;
            *word = trial % 3 ? -1 : 1 << 30;
            g_autoptr(lt_learner) loaded = lt_learner_load(saved, tensors, "m", NULL);
            *word = before;
            n_refused += !loaded;
            if (loaded)
                g_free(lt_learner_predict(loaded, features, NULL));
        }
    }
    g_assert_cmpuint(n_refused, >, 250);
}

TEST(learn, tf_idf_matches_scikit_learn_after_storage)
{
    g_autoptr(lt_json) reference = reference_load();
    const char *texts[4];
    for (size_t i = 0; i < 4; i++)
        texts[i] = json_object_get_string(json_object_array_get_idx(test_at(reference, "texts"), i));
    g_autoptr(lt_vectorizer) fitted =
        lt_vectorizer_fit(texts, 4, &(lt_vectorizer_options){.bigrams = true, .tf_idf = true}, NULL, NULL);
    g_autoptr(lt_tensors) tensors = lt_tensors_new();
    g_autoptr(lt_json) saved = lt_vectorizer_save(fitted, tensors, "words");
    g_autoptr(lt_vectorizer) loaded = lt_vectorizer_load(saved, tensors, "words", NULL);
    g_autoptr(lt_matrix) rows = lt_vectorizer_apply(loaded, texts, 1);
    lt_json *expected = test_at(reference, "tf_idf");
    g_assert_cmpuint(lt_matrix_size(rows), ==, json_object_object_length(expected));
    for (size_t entry = 0; entry < lt_matrix_size(rows); entry++) {
        const char *term = lt_vocabulary_word(lt_vectorizer_terms(loaded), rows->columns[entry]);
        g_assert_cmpfloat_with_epsilon(rows->values[entry], test_number(expected, term), 1e-5);
    }
}

TEST(learn, terms_are_plain_words_and_bigrams_stay_on_their_line)
{
    const char *texts[] = {"I don’t 𝘴𝘭𝘦𝘦𝘱😭\nCafe\u0301 once", "'i DON'T sl\u200beep'\ncafé", ""};
    g_autoptr(lt_vectorizer) vectorizer =
        lt_vectorizer_fit(texts, 3, &(lt_vectorizer_options){.bigrams = true, .min_count = 2}, NULL, NULL);
    g_autoptr(lt_json) terms = lt_vocabulary_save(lt_vectorizer_terms(vectorizer));
    g_assert_cmpstr(json_object_get_string(terms), ==, "i\ndon't\ni don't\nsleep\ndon't sleep\ncafé\n");
    g_assert_null(lt_vectorizer_fit(texts, 3, &(lt_vectorizer_options){.min_count = 3}, NULL, NULL));
}
