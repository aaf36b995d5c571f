/* Rules as people type them. */
#include "tests/support.h"

#include "datasets/corpus/rules.h"

TEST(corpus, every_way_to_type_a_list_gives_the_same_rule)
{
    static const char *const files[] = {
        "[low]\nseeds = sad, worn out, cry*\n",
        "; mine\n[Rules]\nVersion = 1\n[ low ] # A1\nSeeds: sad; worn out; cry*  # more later\n",
        "[low]\nseeds = sad,\nworn out\n    cry*\n",
        "[low]\nseeds =\n  - sad\n  - worn out\n  - cry*\n",
        "[low]\nseeds = [\"sad\", 'worn out', “cry*”] ; three\n",
        "[low]\nseeds\u00A0=\u00A0sad | worn\u00A0out，cry*\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        test_write("my.ini", files[i]);
        g_autoptr(GError) error = NULL;
        g_autoptr(lt_rules) rules = lt_rules_load("my.ini", &error);
        g_assert_no_error(error);
        g_assert_cmpuint(lt_rules_count(rules), ==, 1);
        g_assert_cmpstr(lt_rules_label(rules, 0), ==, "low");
        g_autofree char *seeds = g_strjoinv("/", (char **)lt_rules_seeds(rules, 0));
        g_assert_cmpstr(seeds, ==, "sad/worn out/cry*");
        lt_rule_verdict verdict;
        lt_rules_judge(rules, "I keep crying", &verdict);
        g_assert_cmpint(verdict, ==, LT_RULE_APPLIES);
    }
}

TEST(corpus, what_a_rule_would_pass_over_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        {"[a]\nwords = x,\n  sleep(less)?\n", "line 3: entry 2 of `words`"},
        {"[a]\nwords = sad / low\n", "line 2: entry 1"},
        {"[a]\nwords = x\nwords[fr] = y\n", "line 3: [a] has `words[fr]`"},
        {"[a]\nwords = x\ndeny not\n", "line 3: this is not a rules file's line"},
        {"[rules]\nwords = x\n", "line 2: `words` must stand under a label"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_write("my.ini", cases[i][0]);
        test_refused(1, cases[i][1], "echo hello | lowtide corpus label - --rules my.ini");
    }
}

TEST(corpus, each_of_many_rules_finds_its_own_words_and_stems_of_any_length)
{
    enum { N_RULES = 70 };
    g_autoptr(GString) file = g_string_new("[stem]\nwords = z*, sle*, tire*\n");
    for (size_t i = 1; i < N_RULES; i++)
        g_string_append_printf(file, "[rule%zu]\nwords = w%zu\n", i, i);
    test_write("my.ini", file->str);
    g_autoptr(lt_rules) rules = lt_rules_load("my.ini", NULL);
    const struct {
        const char *text;
        size_t rule;
    } cases[] = {{"Fine. Zonked.", 0}, {"sleepy", 0},    {"tired", 0}, {"w1", 1},
                 {"so W65", 65},       {"w650", N_RULES}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        lt_rule_verdict verdicts[N_RULES];
        lt_rules_judge(rules, cases[i].text, verdicts);
        for (size_t rule = 0; rule < N_RULES; rule++)
            g_assert_cmpint(verdicts[rule], ==, rule == cases[i].rule ? LT_RULE_APPLIES : LT_RULE_SILENT);
    }
}
