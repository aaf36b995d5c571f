#include "tests/support.h"
#include "train/sequences.h"

enum { INPUTS = 7, WORDS = 11, LONGEST = 6, COUNT = 141, OUTPUTS = 3 };

/* Overlapping windows of every length from 0 on. */
typedef struct {
    float vectors[COUNT + LONGEST][INPUTS], targets[COUNT][OUTPUTS];
    uint32_t words[COUNT + LONGEST];
    lt_time_series sequences[COUNT];
} sample;

static const lt_sequence_shape shapes[] = {
    {INPUTS, LT_REDUCE_LSTM, {3, 17, LT_MERGE_PRODUCT, 0.2F, 0.3F}},
    {INPUTS, LT_REDUCE_LSTM, {1, 50, LT_MERGE_MEAN}},
    {INPUTS, LT_REDUCE_LSTM, {2, 4, LT_MERGE_CONCATENATE, 0.1F, 0.8F}, .dense = {2, 5, LT_TANH, 0.2F}, WORDS},
    {INPUTS, LT_REDUCE_CONVOLUTION, .convolution = {6, 3}, .dense = {1, 5, LT_GELU, 0.2F}, WORDS},
    {INPUTS, LT_REDUCE_CONVOLUTION, .convolution = {6, 4}},
    {INPUTS, LT_REDUCE_MEAN, .dense = {1, 9, LT_TANH, 0.2F}, WORDS},
};

/* The label says whether the first feature ends above where it starts; the score is on a scale of its own. */
static sample *new_sample(void)
{
    sample *s = g_new0(sample, 1);
    lt_random random = {1};
    for (size_t row = 0; row < COUNT + LONGEST; row++) {
        s->words[row] = lt_random_below(&random, WORDS);
        for (size_t i = 0; i < INPUTS; i++)
            s->vectors[row][i] = (float)lt_random_normal(&random);
    }
    for (size_t i = 0; i < COUNT; i++) {
        size_t length = i % (LONGEST + 1);
        s->sequences[i] = (lt_time_series){s->vectors[i], length, s->words + i};
        s->targets[i][length > 0 && s->vectors[i + length - 1][0] > s->vectors[i][0]] = 1;
        s->targets[i][2] = length > 0 ? 500 + 100 * s->vectors[i][1] : NAN;
    }
    return s;
}

static lt_sequence_network *new_network(const lt_sequence_shape *shape)
{
    g_auto(lt_heads) heads = {0};
    lt_heads_add(&heads, "trend", LT_ONE_LABEL, (const char *[]){"down", "up", NULL});
    lt_heads_add(&heads, "score", LT_REGRESSION, NULL);
    return lt_sequence_network_new(shape, &heads, 1);
}

static double weighted_outputs(lt_sequence_pass *pass, lt_compute *compute, const sample *s, size_t count)
{
    const float *outputs = lt_sequence_forward(pass, compute, s->sequences, count),
                *weights = (const float *)s->vectors;
    double total = 0;
    for (size_t i = 0; i < count * OUTPUTS; i++)
        total += (double)outputs[i] * weights[i];
    return total;
}

/* Along a random direction, which takes in every element of the parameter. */
static void check_gradient(lt_sequence_pass *pass, lt_compute *compute, const sample *s, size_t count,
                           lt_parameter *p)
{
    const double step = 3e-4;
    size_t size = lt_parameter_size(p);
    g_autofree float *original = g_memdup2(p->values, size * sizeof(float));
    double sides[2], expected = 0, squares = 0;
    for (int side = 0; side < 2; side++) {
        lt_random random = {2};
        for (size_t i = 0; i < size; i++) {
            double direction = lt_random_normal(&random);
            p->values[i] = (float)(original[i] + (side ? step : -step) * direction);
            expected += side * direction * p->gradient[i];
            squares += side * p->gradient[i] * p->gradient[i];
        }
        sides[side] = weighted_outputs(pass, compute, s, count);
    }
    memcpy(p->values, original, size * sizeof(float));
    g_assert_cmpfloat_with_epsilon((sides[1] - sides[0]) / (2 * step), expected, 0.01 * sqrt(squares));
}

TEST(sequence_network, gradients_match_finite_differences_under_dropout)
{
    g_autofree sample *s = new_sample();
    for (const lt_sequence_shape *shape = shapes; shape < shapes + G_N_ELEMENTS(shapes); shape++) {
        g_autoptr(lt_sequence_network) network = new_network(shape);
        lt_random random = {3}; /* large weights, so that no layer's gradient is lost in rounding */
        for (size_t i = 0; i < network->parameters->len; i++)
            lt_parameter_draw(network->parameters->pdata[i], &random, 0.6);
        g_autoptr(lt_sequence_pass) pass = lt_sequence_pass_new(network);
        g_auto(lt_compute) compute = {.training = true, .dropout = true, .seed = 5};
        /* A maximum has corners, and with many sequences a step would cross one. */
        size_t count = shape->reduction == LT_REDUCE_CONVOLUTION ? LONGEST + 2 : COUNT;
        weighted_outputs(pass, &compute, s, count);
        lt_sequence_backward(pass, &compute, (const float *)s->vectors);
        for (size_t i = 0; i < network->parameters->len; i++)
            check_gradient(pass, &compute, s, count, network->parameters->pdata[i]);
    }
}

static lt_sequence_network *train(const lt_sequence_shape *shape, const sample *s, size_t epochs,
                                  size_t n_threads)
{
    lt_sequence_network *network = new_network(shape);
    g_autoptr(lt_pool) pool = lt_pool_new(n_threads);
    lt_sequence_examples examples = {COUNT, s->sequences, (const float *)s->targets};
    lt_schedule schedule = {.epochs = epochs, .batch_size = 80, .learning_rate = 0.03, .decay = true};
    g_autoptr(lt_json) history = lt_sequence_network_train(
        network, &(lt_sequence_task){examples, examples, true}, &schedule, pool, NULL, NULL);
    g_assert_nonnull(history);
    return network;
}

TEST(sequence_network, learns_order_and_scores_on_their_own_scale)
{
    g_autofree sample *s = new_sample();
    g_autoptr(lt_sequence_network) network =
        train(&(lt_sequence_shape){INPUTS, LT_REDUCE_LSTM, {1, 16}}, s, 60, 1);
    float outputs[COUNT][OUTPUTS];
    lt_sequence_network_predict(network, NULL, s->sequences, COUNT, (float *)outputs, NULL);
    for (size_t i = 0; i < COUNT; i++)
        if (s->sequences[i].length > 0) {
            g_assert_cmpfloat(s->targets[i][lt_head_best(network->heads.items, outputs[i])], ==, 1);
            g_assert_cmpfloat_with_epsilon(outputs[i][2], s->targets[i][2], 25);
        }
}

TEST(sequence_network, results_outlast_threads_batching_and_storage)
{
    g_autofree sample *s = new_sample();
    for (const lt_sequence_shape *shape = shapes; shape < shapes + G_N_ELEMENTS(shapes); shape++) {
        g_autoptr(lt_sequence_network) alone = train(shape, s, 2, 1), shared = train(shape, s, 2, 3);
        g_autoptr(lt_tensors) tensors = lt_tensors_new();
        g_autoptr(lt_json) saved = lt_sequence_network_save(shared, tensors, "audio");
        g_autoptr(lt_sequence_network) loaded = lt_sequence_network_load(saved, tensors, "audio", NULL);
        size_t n_hidden = alone->n_hidden;
        float outputs[COUNT][OUTPUTS], one_output[OUTPUTS];
        g_autofree float *hidden = g_new(float, COUNT *n_hidden), *one_hidden = g_new(float, n_hidden);
        lt_sequence_network_predict(alone, NULL, s->sequences, COUNT, (float *)outputs, hidden);
        for (size_t i = 0; i < COUNT; i += 5) {
            lt_sequence_network_predict(loaded, NULL, &s->sequences[i], 1, one_output, one_hidden);
            g_assert_cmpmem(one_output, sizeof one_output, outputs[i], sizeof one_output);
            g_assert_cmpmem(one_hidden, n_hidden * sizeof(float), hidden + i * n_hidden,
                            n_hidden * sizeof(float));
        }
    }
}

TEST(sequence_network, refuses_a_damaged_description)
{
    static const char *const keys[] = {"inputs",      "words", "lstm_layers", "lstm_units",
                                       "dense_units", "heads", "merge",       "reduction"};
    static const int64_t values[] = {-1, 60, 1 << 24, INT64_MAX};
    g_autoptr(lt_sequence_network) network = new_network(&shapes[2]);
    for (size_t trial = 0; trial < G_N_ELEMENTS(keys) * G_N_ELEMENTS(values); trial++) {
        g_autoptr(lt_tensors) tensors = lt_tensors_new();
        g_autoptr(lt_json) saved = lt_sequence_network_save(network, tensors, "text");
        lt_json_set_int(saved, keys[trial / G_N_ELEMENTS(values)], values[trial % G_N_ELEMENTS(values)]);
        g_autoptr(GError) error = NULL;
        g_assert_null(lt_sequence_network_load(saved, tensors, "text", &error));
        g_assert_error(error, LT_ERROR, LT_ERROR_MODEL);
    }
}
