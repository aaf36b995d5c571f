/* What every command shares: help, usage errors and the files that it writes. */
#include "tests/support.h"

#define EMBED "lowtide embed -m $SOURCE/tests/nn/fixtures/bert "

TEST(command, help_puts_the_main_job_first_and_a_wrong_command_gets_one_line)
{
    g_autofree char *help = test_output("lowtide --help"), *own = test_output("lowtide help bws score");
    g_assert_true(g_str_has_prefix(strstr(help, "\n  "), "\n  analyze "));
    assert_contains(own, "lowtide bws score [OPTION");
    test_refused(2, "design, serve, score", "lowtide bws");
    test_refused(2, "must be a command", "lowtide analyse in.txt");
    test_refused(2, "unknown option --fast", "lowtide analyze --fast");
    test_refused(2, "one --model", EMBED "-m other --text hi");
}

TEST(command, a_text_given_in_place_of_a_file_is_not_repeated)
{
    g_autoptr(test_result) result = test_run("lowtide analyze 'I feel hollow.'");
    assert_contains(result->err, "--text");
    g_assert_null(strstr(result->err, "hollow"));
    test_refused(1, "my diary.txt", "lowtide analyze 'my diary.txt'");
}

TEST(command, wrong_targets_are_refused_before_the_work)
{
    test_refused(2, "same file", "lowtide analyze --text hi -o ./a.html --report a.html");
    test_refused(1, "is a folder", "lowtide analyze --text hi --report . -o rows.jsonl");
    test_refused(2, "--report", "lowtide analyze --text hi --report -");
    test_refused(2, ".csv", "lowtide analyze --text hi -o rows.xlsx");
    g_autofree char *listing = test_output("ls");
    g_assert_cmpstr(listing, ==, "");
}

TEST(command, a_page_follows_a_link_stays_private_and_can_go_to_a_pipe)
{
    g_autofree char *kept = test_output("touch real; chmod 600 real; ln -s real link\n"
                                        "lowtide analyze --text hi -o rows.jsonl --report link\n"
                                        "stat -c %%a real; readlink link; head -1 real");
    g_assert_cmpstr(kept, ==, "600\nreal\n<!DOCTYPE html>\n");
    g_autofree char *piped = test_output("lowtide analyze --text hi -o rows.jsonl --report >(cat) | cat");
    assert_contains(piped, "</html>");
}

TEST(command, embeddings_go_to_csv_and_name_their_file)
{
    test_write("a.txt", "the day\n\nthe night\n");
    g_autoptr(lt_json) rows = test_rows(EMBED "a.txt a.txt");
    g_assert_cmpstr(test_string(rows, "0.file"), ==, "a.txt");
    g_autofree char *csv = test_output(EMBED "a.txt -o e.csv; cat e.csv"),
                    *first = g_strdup_printf(",the day,,%s,", test_string(rows, "0.embedding.0"));
    assert_contains(csv, "text,skipped,e0,e1,");
    assert_contains(csv, first);
    assert_contains(csv, ",empty,,");
    test_refused(2, "jsonl or csv", EMBED "a.txt -f table");
    test_refused(2, "no such file", EMBED "a.txt -o e.parquet");
}
