#include "tests/learn/reference.h"

#include "base/random.h"
#include "train/scores.h"
#include "train/validation.h"

TEST(eval, metrics_match_scikit_learn_and_scipy)
{
    g_autoptr(lt_json) reference = reference_load();
    int n_checked = 0;
    for (size_t n_classes = 0; n_classes <= 3; n_classes += 3) {
        g_autofree float *truth = reference_floats(reference, "targets%zu", n_classes);
        g_autofree float *outputs = reference_floats(reference, "outputs%zu", n_classes);
        g_autofree double *values =
            lt_metric_values(&(lt_predictions){REFERENCE_ROWS, n_classes, truth, outputs});
        for (size_t m = 0; m < LT_N_METRICS; m++) {
            lt_json *known = test_at(reference, n_classes ? "metrics3" : "metrics0");
            double expected = lt_json_get_number(known, lt_metric_names[m], NAN);
            if (isnan(expected))
                continue;
            g_assert_cmpfloat_with_epsilon(values[m], expected, 1e-5);
            n_checked++;
        }
    }
    g_assert_cmpint(n_checked, ==, LT_N_METRICS - 1);
}

TEST(eval, a_weight_is_the_same_as_repeating_the_row)
{
    g_autoptr(lt_json) reference = reference_load();
    for (size_t n_classes = 0; n_classes <= 3; n_classes += 3) {
        g_autofree float *truth = reference_floats(reference, "targets%zu", n_classes);
        g_autofree float *outputs = reference_floats(reference, "outputs%zu", n_classes);
        size_t width = MAX(n_classes, 1), count = 0;
        float weights[REFERENCE_ROWS], long_truth[REFERENCE_ROWS], long_outputs[3 * REFERENCE_ROWS];
        for (size_t i = 0; i < REFERENCE_ROWS; i++) {
            weights[i] = i % 3;
            for (size_t copy = 0; copy < i % 3; copy++, count++) {
                long_truth[count] = truth[i];
                memcpy(long_outputs + count * width, outputs + i * width, width * sizeof(float));
            }
        }
        g_autofree double *repeated =
            lt_metric_values(&(lt_predictions){count, n_classes, long_truth, long_outputs});
        g_autoptr(lt_scorer) scorer =
            lt_scorer_new(&(lt_predictions){REFERENCE_ROWS, n_classes, truth, outputs});
        g_autofree double *weighted = g_new(double, lt_scorer_n_values(scorer));
        lt_scorer_measure(scorer, weights, weighted);
        for (size_t m = 0; m < lt_scorer_n_values(scorer); m++)
            g_assert_true(fabs(weighted[m] - repeated[m]) < 1e-9 ||
                          (isnan(weighted[m]) && isnan(repeated[m])));
    }
}

/* As a model's folder stores it. */
static lt_json *summarize(lt_predictions predictions, const size_t *groups, lt_pool *pool)
{
    g_autoptr(lt_scores) scores = lt_scores_new("model");
    lt_resampling rows = {.n_rows = predictions.n_rows, .groups = groups, .pool = pool};
    lt_summarize(lt_scores_add(scores, (lt_output_path){"label"}, &rows), &predictions,
                 (const char *[]){"no", "yes"});
    g_autoptr(lt_json) config = json_object_new_object();
    lt_scores_store(scores, config);
    return json_object_get(test_at(config, "scores.label"));
}

TEST(eval, intervals_follow_people_rather_than_rows)
{
    enum { N_PEOPLE = 50, N = 16 * N_PEOPLE };
    float truth[N] = {0}, outputs[N];
    size_t people[N];
    for (size_t i = 0; i < N; i++) {
        people[i] = 300 + 7 * (i % N_PEOPLE);
        outputs[i] = i % 2;
    }
    g_autoptr(lt_pool) pool = lt_pool_new(3);
    lt_predictions predictions = {N, 0, truth, outputs};
    g_autoptr(lt_json) by_person = summarize(predictions, people, pool);
    g_autoptr(lt_json) alone = summarize(predictions, people, NULL);
    g_autoptr(lt_json) by_row = summarize(predictions, NULL, NULL);
    g_assert_cmpstr(lt_json_text(by_person), ==, lt_json_text(alone));
    g_assert_cmpfloat(test_number(by_person, "groups"), ==, N_PEOPLE);
    /* The MAE is a proportion, whose interval is 1.96 * sqrt(0.25 / n) each way. */
    g_assert_cmpfloat_with_epsilon(test_number(by_person, "measures.1.high"), 0.639, 0.025);
    g_assert_cmpfloat_with_epsilon(test_number(by_row, "measures.1.low"), 0.465, 0.006);
    assert_contains(lt_json_text(by_row), "\"pearson\",\"value\":null,\"low\":null");
}

TEST(eval, a_summary_has_the_confusion_matrix_and_the_best_constant)
{
    float truth[] = {0, 0, 0, 1}, probabilities[] = {0.9F, 0.1F, 0.8F, 0.2F, 0.4F, 0.6F, 0.3F, 0.7F};
    g_autoptr(lt_json) summary = summarize((lt_predictions){4, 2, truth, probabilities}, NULL, NULL);
    g_assert_cmpstr(lt_json_text(test_at(summary, "confusion")), ==, "[[2,1],[0,1]]");
    g_assert_cmpfloat(test_number(summary, "measures.0.constant"), ==, 0.75);
    g_assert_cmpstr(test_string(summary, "classes.1.class"), ==, "yes");
    g_assert_cmpfloat(test_number(summary, "classes.1.measures.0.value"), ==, 0.5);

    float values[] = {1, 2, 9};
    g_autoptr(lt_json) regression = summarize((lt_predictions){3, 0, values, values}, NULL, NULL);
    g_assert_cmpfloat_with_epsilon(test_number(regression, "measures.0.constant"), sqrt(38.0 / 3), 1e-4);
    g_assert_cmpfloat_with_epsilon(test_number(regression, "measures.1.constant"), 8.0 / 3, 1e-4);
}

TEST(eval, folds_keep_people_whole_and_share_out_a_rare_class)
{
    enum { N_PEOPLE = 24, N_FOLDS = 4, N = 200 };
    for (uint64_t seed = 0; seed < 30; seed++) {
        lt_random random = lt_random_new(seed, 1);
        size_t people[N], positives[N_FOLDS] = {0}, sizes[N_FOLDS] = {0};
        float targets[N];
        for (size_t i = 0; i < N; i++) {
            people[i] = i < N_PEOPLE ? i : lt_random_below(&random, N_PEOPLE);
            targets[i] = people[i] < N_FOLDS;
        }
        g_autofree size_t *folds =
            lt_folds_assign(&(lt_fold_plan){N, 2 * (seed % 2), targets, people, N_FOLDS, seed}, NULL);
        for (size_t i = 0; i < N; i++) {
            g_assert_cmpuint(folds[i], ==, folds[people[i]]);
            positives[folds[i]] += targets[i];
            sizes[folds[i]]++;
        }
        for (size_t fold = 0; fold < N_FOLDS; fold++)
            g_assert_true(positives[fold] > 0 && sizes[fold] > 35 && sizes[fold] < 65);
    }
    g_autoptr(GError) error = NULL;
    g_autofree size_t *few = lt_groups_from_names((const char *[]){"a", NULL, "a", NULL}, 4);
    g_assert_null(lt_folds_assign(&(lt_fold_plan){4, .groups = few, .n_folds = 4}, &error));
    assert_contains(error->message, "as many people, and the data has 3");
}

static bool grow_trees(void *examples, const lt_fold *fold, float *outputs, GError **error)
{
    return lt_learner_run_fold(lt_learner_defaults("extra_trees"), *(lt_examples *)examples, 0, NULL, fold,
                               outputs, error);
}

TEST(eval, validation_by_person_does_not_reward_recognising_people)
{
    enum { N_PEOPLE = 40, N = 5 * N_PEOPLE };
    float values[N], targets[N];
    size_t people[N];
    for (size_t i = 0; i < N; i++) {
        values[i] = people[i] = i % N_PEOPLE;
        targets[i] = people[i] % 2;
    }
    lt_examples examples = {&(lt_matrix){N, 1, values}, targets, 2};
    lt_validation validation = {{N, 2, targets, NULL, 4}, grow_trees, &examples};
    g_autofree float *leaky = lt_cross_validate(&validation, NULL);
    g_assert_cmpfloat(lt_metric_value(&(lt_predictions){N, 2, targets, leaky}, LT_ACCURACY), >, 0.95);
    validation.plan.groups = people;
    g_autofree float *fair = lt_cross_validate(&validation, NULL);
    g_assert_cmpfloat(lt_metric_value(&(lt_predictions){N, 2, targets, fair}, LT_ACCURACY), <, 0.5);
}

static bool try_ridge(void *examples, const lt_fold *fold, float *outputs, GError **error)
{
    lt_learner_settings ridge = lt_learner_trial(lt_learner_defaults("ridge"), fold->trial);
    return lt_learner_run_fold(ridge, *(lt_examples *)examples, 0, NULL, fold, outputs, error);
}

TEST(eval, tuning_tries_the_whole_grid_and_keeps_the_best)
{
    float targets[60];
    g_autoptr(lt_matrix) features = make_blobs(60, 3, 2, 1, targets);
    lt_examples examples = {features, targets};
    lt_validation validation = {{60, 0, targets, NULL, 3}, try_ridge, &examples, .metric = LT_RMSE};
    size_t n_trials = lt_learner_count_trials("ridge"), best = 0, rows[50];
    g_assert_cmpuint(n_trials, ==, 5);
    for (size_t i = 0; i < 50; i++)
        rows[i] = 10 + i;
    targets[9] = NAN; /* which is not among those rows */
    g_autofree double *errors = lt_tune(&validation, rows, 50, n_trials, &best, NULL);
    for (size_t trial = 0; trial < n_trials; trial++)
        g_assert_cmpfloat(errors[best], <=, errors[trial]);
    g_assert_cmpfloat(errors[best], <, errors[0] / 2);
    g_assert_cmpfloat(lt_learner_trial(lt_learner_defaults("ridge"), best).alpha, <, 100);

    features->values[3 * 41] = NAN;
    g_autoptr(GError) error = NULL;
    g_assert_null(lt_tune(&validation, rows, 50, n_trials, &best, &error));
    assert_contains(error->message, "row 42: feature 1");
}
