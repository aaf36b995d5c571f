/* A file of keyword rules. What loads can judge a text, its own included. */
#include "datasets/corpus/rules.h"
#include "tests/fuzz/fuzz.h"

#include <stdbool.h>

FUZZ(rules)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(lt_rules) rules = lt_rules_load(fuzz_file("in.ini", data, size), &error);
    fuzz_check_outcome(rules != NULL, error);
    if (!rules)
        return;
    g_assert_cmpuint(lt_rules_count(rules), >, 0);
    g_autofree lt_rule_verdict *verdicts = g_new(lt_rule_verdict, lt_rules_count(rules));
    g_autofree char *text = g_utf8_make_valid((const char *)data, (gssize)size);
    lt_rules_judge(rules, text, verdicts);
    lt_rules_judge(rules, "...", verdicts);
    for (size_t i = 0; i < lt_rules_count(rules); i++) {
        g_assert_cmpint(verdicts[i], ==, LT_RULE_SILENT);
        g_assert_true(*lt_rules_label(rules, i) && g_utf8_validate(lt_rules_label(rules, i), -1, NULL));
        for (char *const *seed = lt_rules_seeds(rules, i); seed && *seed; seed++)
            g_assert_true(**seed && g_utf8_validate(*seed, -1, NULL));
    }
}
