#include "base/random.h"
#include "nn/optimizer.h"
#include "tests/support.h"

static const char *const recipes[] = {"text-dnn", "text-lstm", "text-cnn"};
#define SMALL "--dimensions 12 --dense-units 16 --learning-rate 0.03 --label order --value amount"

/* `amount` can be read from the words alone, and `order` only from their order. */
static void write_table(const char *path, size_t count, uint64_t seed)
{
    static const char *const fillers[] = {"today", "so", "maybe", "again", "here"};
    g_autoptr(GString) table = g_string_new("text,order,amount\n");
    lt_random random = {seed};
    for (size_t row = 0; row < count; row++) {
        size_t rain_first = row % 2, much = lt_random_below(&random, 2);
        for (size_t left = lt_random_below(&random, 4); left > 0; left--)
            g_string_append_printf(table, "%s ", fillers[lt_random_below(&random, G_N_ELEMENTS(fillers))]);
        g_string_append_printf(table, "%s %s u%zu,%s,%d\n", rain_first ? "rain sun" : "sun rain",
                               much ? "much" : "little", row, rain_first ? "clearing" : "clouding",
                               much ? 900 : 100);
    }
    test_write(path, table->str);
}

static lt_json *train(const char *recipe, const char *options)
{
    write_table("train.csv", 300, 1);
    write_table("test.csv", 60, 2);
    g_free(test_output("lowtide train %s train.csv --test test.csv " SMALL " %s %s", recipe,
                       g_str_equal(recipe, "text-lstm") ? "--lstm-units 8" : "", options));
    return lt_json_load("model/lowtide.json", NULL);
}

TEST(word_network, the_lstm_and_the_cnn_read_order_and_the_dnn_does_not)
{
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++) {
        g_autoptr(lt_json) config = train(recipes[i], "-o model");
        g_assert_cmpfloat(test_number(config, "scores.test.amount.measures.0.value"), <, 120); /* RMSE */
        double accuracy = test_number(config, "scores.test.order.measures.0.value");
        g_assert_true(i == 0 ? accuracy < 0.7 : accuracy == 1);
    }
}

TEST(word_network, scores_long_unknown_and_wordless_texts)
{
    json_object_put(train("text-cnn", "-o model"));
    g_autoptr(GString) texts = g_string_new("text\nRain, sun! MUCH.\nwhat a lovely surprise\n?!\n");
    for (size_t i = 0; i < 700; i++)
        g_string_append(texts, "so sun rain little ");
    test_write("new.tsv", texts->str);
    g_autoptr(lt_json) rows = test_rows("lowtide analyze new.tsv --model model --format jsonl");
    g_assert_cmpuint(lt_json_length(rows), ==, 4);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.amount"), 900, 250);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "1.amount"), 500, 450);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "3.amount"), 100, 250);
}

TEST(word_network, a_seed_repeats_on_any_number_of_threads)
{
    json_object_put(train("text-lstm", "--epochs 2 --threads 1 -o model"));
    json_object_put(train("text-lstm", "--epochs 2 --threads 3 -o again"));
    json_object_put(train("text-lstm", "--epochs 2 --seed 99 -o other"));
    g_free(test_output("cmp model/weights.safetensors again/weights.safetensors && "
                       "! cmp model/weights.safetensors other/weights.safetensors"));
}

TEST(word_network, a_killed_run_resumes_to_the_same_weights)
{
    write_table("train.csv", 300, 1);
    g_autofree char *log = test_output(
        "options='text-dnn train.csv --min-count 1 --epochs 100 " SMALL "'\n"
        "lowtide train $options -o whole --threads 1 > /dev/null\n"
        "lowtide train $options -o resumed --checkpoint-every 0 > /dev/null &\n"
        "for i in {1..6000}; do [ -e resumed.checkpoint ] && break; sleep 0.005; done; kill -9 $!; wait\n"
        "lowtide train $options -o resumed --threads 3 2>&1 && cmp {whole,resumed}/weights.safetensors");
    assert_contains(log, "resuming after step");
}

TEST(word_network, a_step_moves_only_the_words_that_it_used)
{
    g_autoptr(lt_parameters) parameters = lt_parameters_new();
    lt_parameter *table = lt_parameters_add(parameters, 3, 1, "table");
    lt_parameter_draw(table, NULL, 0);
    lt_parameter_unfreeze_rows(table);
    table->lazy = true;
    g_autoptr(lt_optimizer) optimizer = lt_optimizer_new(parameters, &(lt_optimizer_options){0});
    lt_parameter_add_row_gradient(table, 0, (float[]){2});
    g_assert_true(lt_optimizer_step(optimizer, 1, 0.1, NULL));
    lt_parameter_add_row_gradient(table, 2, (float[]){-2});
    g_assert_true(lt_optimizer_step(optimizer, 2, 0.1, NULL));
    g_assert_cmpfloat_with_epsilon(table->values[0], -0.1, 1e-5); /* Adam's first step is its rate */
    g_assert_cmpfloat(table->values[1], ==, 0);
    g_assert_cmpfloat_with_epsilon(table->values[2], 0.1 * sqrt(1.999) / 1.9, 1e-5);
}

TEST(word_network, refuses_what_it_cannot_learn_or_load)
{
    json_object_put(train("text-dnn", "--epochs 1 -o model"));
    test_refused(1, "--min-count", "lowtide train text-dnn train.csv " SMALL " --min-count 999 -o model");
    test_write("tags.csv", "text,tags\nit rains,A B\nrains it,B A\n");
    test_refused(2, "cannot tag words",
                 "lowtide train text-cnn tags.csv --tags tags --validation-share 0 -o model");
    g_free(test_output("sed -i 's/\"vocabulary\": \"/&extra\\\\n/' model/lowtide.json"));
    test_refused(1, "bad vocabulary", "lowtide analyze test.csv --model model");
}
