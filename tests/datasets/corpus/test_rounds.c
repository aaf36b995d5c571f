/* The corpus commands on more rows than a round holds. */
#include "base/random.h"
#include "tests/support.h"

enum { N_ROWS = 7000 };

static void write_rows(const char *ending)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < N_ROWS; i++)
        g_string_append_printf(text,
                               "{\"id\": %zu, \"author\": \"u%zu\", %s\"text\": \"I am %s on day %zu.\"}\n",
                               i, i / 3, i % 7 ? "" : "\"split\": \"old\", ", i % 5 ? "fine" : "sad", i);
    test_write("rows.jsonl", g_string_append(text, ending)->str);
}

TEST(corpus, rows_keep_their_order_whatever_the_threads)
{
    write_rows("");
    static const char *const commands[] = {"label", "split", "curate --keep names"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *alone = test_output("lowtide corpus %s rows.jsonl --threads 1", commands[i]);
        g_autofree char *shared = test_output("lowtide corpus %s rows.jsonl --threads 3", commands[i]);
        g_assert_true(g_str_equal(alone, shared));
        g_assert_null(strstr(i == 0 ? "" : shared, "\"old\""));
    }
}

TEST(corpus, the_rows_before_a_fault_are_labelled)
{
    write_rows("{\"text\": oops}\n");
    test_refused(1, "line 7001", "lowtide corpus label rows.jsonl --threads 3 --quiet > labelled.jsonl");
    g_autoptr(lt_json) rows = test_rows("cat labelled.jsonl");
    g_assert_cmpuint(lt_json_length(rows), ==, N_ROWS);
    for (size_t i = 0; i < N_ROWS; i++) {
        lt_json *row = json_object_array_get_idx(rows, i);
        g_assert_cmpfloat(test_number(row, "id"), ==, i);
        g_assert_cmpstr(test_string(row, "label"), ==, i % 5 ? "none" : "depressed_mood");
    }
}

/* An indented line is never flat, so it shows what parsing every member gives. */
TEST(corpus, flat_rows_are_carried_as_if_parsed)
{
    static const char *const members[] = {"\"a\":null",
                                          "\"a\": 12",
                                          "\"b\":\"x y\"",
                                          "\"b\":\" padded \"",
                                          "\"c\":\"15\"",
                                          "\"c\":007",
                                          "\"d\":-0",
                                          "\"d\":1.50",
                                          "\"e\":NaN",
                                          "\"e\":\"\\u00e9\\/\"",
                                          "\"A\":true",
                                          "\"f\":[]",
                                          "\"f\":[1,\"a\",null]",
                                          "\"f\":[1, 2]",
                                          "\"b\":\"a\\n\"",
                                          "\"b\":\"\\\"a\\\"\\tb\"",
                                          "\"b\":\"é\u00A0\"",
                                          "\"id\":\"007\"",
                                          "\"id\":null",
                                          "\"id\":4",
                                          "\"person\":\"Ana\"",
                                          "\"person\":\"ANA\"",
                                          "\"person\":7.0",
                                          "\"person\":\"[deleted]\"",
                                          "\"person\":\"\"",
                                          "\"user\":\"bo\"",
                                          "\"label\":\"NA\"",
                                          "\"label\":1",
                                          "\"label\":null",
                                          "\"date\":\"2020-01-01\"",
                                          "\"role\":\"assistant\"",
                                          "\"redcap_repeat_instance\":1",
                                          "\"f\":{\"$oid\":1}",
                                          "\"g\":\"\"",
                                          "\"g\":\"a\tb\"",
                                          "\"ip\":\"a\"",
                                          "\"label\":\"b\"",
                                          "\"denied\":null",
                                          "\"split\":\"old\"",
                                          "\"h\":99999999999999999999",
                                          "\"record_id\":7",
                                          "\"turns\":[]",
                                          "\"i\":{}",
                                          "\"extended_tweet\":{}",
                                          "\"redcap_event_name\":\"x\"",
                                          "\"is_bot\":true,\"additional_kwargs\":[]",
                                          "\"forwarded_from\":null,\"text_entities\":[]",
                                          "\"data\":{\"text\":\"inner\",\"k0\":1}"};
    static const char *const openings[] = {"\"body\":\"",         "\"text\":\"RT @a: ",    "\"text\":\" ",
                                           "\"text\": \"Well\\n", "\"text\":\"I’m fine. ", "\"text\":\""};
    g_autoptr(GString) text = g_string_new(NULL);
    lt_random random = lt_random_new(1, 0);
    for (size_t i = 0; i < 3000; i++) {
        g_string_append_printf(text, "{%sI am sad on day %zu\"", openings[i % G_N_ELEMENTS(openings)], i);
        for (size_t k = 0; k < 4; k++) {
            g_string_append_printf(text, ",\"k%zu\":%s", k, k % 2 ? "false" : "\"t2_x\"");
            if (lt_random_below(&random, 3) == 0)
                g_string_append_printf(text, ",%s", members[lt_random_below(&random, G_N_ELEMENTS(members))]);
        }
        g_string_append(text, "}\n");
    }
    test_write("wide.jsonl", text->str);
    static const char *const commands[] = {"label", "split", "label -f csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *carried = test_output("lowtide corpus %s wide.jsonl", commands[i]);
        g_autofree char *parsed = test_output("sed 's/^/ /' wide.jsonl | lowtide corpus %s -", commands[i]);
        g_assert_nonnull(strstr(carried, "t2_x"));
        g_assert_true(g_str_equal(carried, parsed));
    }
}
