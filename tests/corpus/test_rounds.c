/* The corpus commands on more rows than a round holds. */
#include "tests/support.h"

enum { N_ROWS = 3300 };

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
    test_refused(1, "line 3301", "lowtide corpus label rows.jsonl --threads 3 --quiet > labelled.jsonl");
    g_autoptr(lt_json) rows = test_rows("cat labelled.jsonl");
    g_assert_cmpuint(lt_json_length(rows), ==, N_ROWS);
    for (size_t i = 0; i < N_ROWS; i++) {
        lt_json *row = json_object_array_get_idx(rows, i);
        g_assert_cmpfloat(test_number(row, "id"), ==, i);
        g_assert_cmpstr(test_string(row, "label"), ==, i % 5 ? "none" : "depressed_mood");
    }
}
