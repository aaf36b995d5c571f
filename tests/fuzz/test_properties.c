/* Seeded properties, through the real command. */
#include "tests/support.h"
#include "tests/text/random_text.h"

#define STORED "$SOURCE/tests/released/0.1.0"
enum { N_TEXTS = 120 };

/* Plain words amid odd Unicode. `order` may be NULL. */
static void write_texts(const char *path, const size_t *order)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < N_TEXTS; i++) {
        size_t number = order ? order[i] : i;
        lt_random random = lt_random_new(1, number);
        g_autofree char *before = random_text(&random), *after = random_text(&random),
                        *text = g_strconcat(before, " the tide is low ", after, NULL);
        g_autoptr(lt_json) row = json_object_new_object();
        lt_json_set_int(row, "id", (int64_t)number);
        lt_json_set_string(row, "text", text);
        g_string_append_printf(lines, "%s\n", lt_json_text(row));
    }
    test_write(path, lines->str);
}

static char *quoted(lt_json *row, lt_json *place)
{
    const char *text = test_string(row, "text");
    long start = (long)test_number(place, "start"), end = (long)test_number(place, "end");
    g_assert_true(start >= 0 && start < end && end <= g_utf8_strlen(text, -1));
    return g_utf8_substring(text, start, end);
}

TEST(properties, a_words_offsets_are_code_points_of_the_text_as_given)
{
    g_setenv("LOWTIDE_CACHE", "cache", TRUE);
    write_texts("in.jsonl", NULL);
    g_autoptr(lt_json) rows =
        test_rows("ln -s " STORED "/checkpoint .; lowtide analyze in.jsonl -m " STORED "/text-adapter");
    g_assert_cmpuint(lt_json_length(rows), ==, N_TEXTS);
    for (size_t i = 0; i < N_TEXTS; i++) {
        lt_json *row = json_object_array_get_idx(rows, i), *words = test_at(row, "tags");
        size_t n_found = 0;
        for (size_t w = 0; w < lt_json_length(words); w++) {
            lt_json *word = json_object_array_get_idx(words, w);
            g_autofree char *found = quoted(row, word);
            if (g_str_equal(test_string(word, "word"), "tide")) {
                g_assert_cmpstr(found, ==, "tide");
                n_found++;
            }
        }
        g_assert_cmpuint(n_found, ==, 1);
    }
}

TEST(properties, a_sentence_cut_out_by_its_offsets_is_the_sentence)
{
    static const char *const sentences[] = {"I have barely slept for weeks.",
                                            "I have b\u200barely 𝘴𝘭𝘦𝘱𝘵 for weeks…"};
    lt_random random = lt_random_new(2, 0);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < 12; i++) {
        g_autofree char *noise = g_strdelimit(random_text(&random), "\"", '\''),
                        *text = g_strconcat(noise, " We went to the market.\r\n\r\n", sentences[i % 2], NULL);
        g_autoptr(lt_json) row = json_object_new_object();
        lt_json_set_string(row, "text", text);
        g_string_append_printf(lines, "%s\n", lt_json_text(row));
    }
    test_write("in.jsonl", lines->str);
    g_autoptr(lt_json) rows = test_rows("lowtide analyze in.jsonl");
    for (size_t i = 0; i < 12; i++) {
        lt_json *row = json_object_array_get_idx(rows, i), *mentions = test_at(row, "mentions");
        g_assert_cmpuint(lt_json_length(mentions), >, 0);
        g_autofree char *found =
            quoted(row, json_object_array_get_idx(mentions, lt_json_length(mentions) - 1));
        g_assert_cmpstr(found, ==, sentences[i % 2]);
    }
}

TEST(properties, no_kind_of_text_model_depends_on_order_batch_or_threads)
{
    g_setenv("LOWTIDE_CACHE", "cache", TRUE);
    lt_random random = lt_random_new(3, 0);
    g_autofree size_t *order = lt_random_permutation(&random, N_TEXTS);
    write_texts("in.jsonl", NULL);
    write_texts("shuffled.jsonl", order);
    g_free(test_output(
        "ln -s " STORED
        "/checkpoint .; head -37 shuffled.jsonl > a.jsonl; tail -n +38 shuffled.jsonl > b.jsonl"));
    const char *models[] = {"symptoms", "adapter",  "linear", "forest", "svm",
                            "knn",      "gaussian", "dnn",    "lstm",   "cnn"};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        g_autofree char *command = g_strdup_printf("lowtide analyze -m " STORED "/text-%s", models[i]);
        g_autofree char *whole = test_output("%s in.jsonl --threads 1 | sort", command);
        g_autofree char *parts =
            test_output("{ %s a.jsonl --threads 2 && %s b.jsonl --threads 3; } | sort", command, command);
        assert_contains(whole, "{\"id\":119,");
        g_assert_true(g_str_equal(whole, parts));
    }
}
