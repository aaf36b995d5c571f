#include "tests/support.h"

#define STUDENT "lowtide train student rows.tsv -q --teacher teacher --validation validation.tsv --layers 2 "

/* In this corpus a low tide is a present symptom, and a high one suicidal language. */
static void train_teacher(void)
{
    g_setenv("LOWTIDE_CACHE", "cache", TRUE);
    test_write("rows.tsv", "intensity\tmentions\tkinds\turgent\ttext\n"
                           "8\tsleep:present:2\t\t\tthe tide is low\n"
                           "12\tsuicidal:present:2\tthoughts\t0\thigh at dawn\n"
                           "0\t\t\t\tboats sail at dusk\n");
    g_free(test_output("(cat rows.tsv; for i in {1..200}; do tail -n 3 rows.tsv; done) > validation.tsv &&"
                       "lowtide train symptoms rows.tsv --base $SOURCE/tests/nn/fixtures/bert --lora 4 -q "
                       "--exit-every 1 --epochs 300 --learning-rate 0.01 --dropout 0 -o teacher"));
}

/* A copy of a model whose config a Python statement has changed. */
static void edit_model(const char *model, const char *copy, const char *statement)
{
    g_free(test_output("cp -rL %s %s && python3 -c 'import json; path = \"%s/lowtide.json\"; "
                       "config = json.load(open(path)); %s; json.dump(config, open(path, \"w\"))'",
                       model, copy, copy, statement));
}

#define TRUST_WHOLLY "s = config[\"student\"]; s[\"limits\"] = {}; s[\"exits\"] = [{\"depth\": 1}]"

TEST(student, with_every_head_and_column_it_starts_as_its_teacher)
{
    train_teacher();
    g_free(test_output(STUDENT "--heads 2 --columns 26 --learning-rate 1e-9 -o m"));
    edit_model("m", "trusted", TRUST_WHOLLY);
    g_autoptr(lt_json) rows = test_rows("for m in teacher trusted; do echo 'low boats wait' | lowtide "
                                        "analyze - -m $m --precision fp32; done");
    g_assert_cmpfloat_with_epsilon(test_number(rows, "1.intensity"), test_number(rows, "0.intensity"), 0.05);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "1.symptoms.sleep"),
                                   test_number(rows, "0.symptoms.sleep"), 0.01);
}

TEST(student, a_pruned_one_learns_its_teachers_answers_and_leaves_suicidal_language_to_it)
{
    train_teacher();
    g_free(
        test_output(STUDENT "--heads 1 --columns 6 --epochs 300 --learning-rate 0.01 --keep-states 1 -o m"));
    edit_model("m", "trusted", TRUST_WHOLLY);
    g_autoptr(lt_json) teacher = test_rows("lowtide analyze rows.tsv -m teacher"),
                       alone = test_rows("lowtide analyze rows.tsv -m trusted"),
                       both = test_rows("lowtide analyze rows.tsv -m m");
    const char *labels[] = {"0.labels", "1.labels", "2.labels"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_assert_true(json_object_equal(test_at(alone, labels[i]), test_at(teacher, labels[i])));
        g_assert_true(json_object_equal(test_at(both, labels[i]), test_at(teacher, labels[i])));
    }
    g_assert_cmpstr(test_string(teacher, "1.labels.0"), ==, "suicidal");
    g_assert_true(json_object_equal(test_at(both, "1"), test_at(teacher, "1")));
    g_assert_true(!json_object_equal(test_at(alone, "1"), test_at(teacher, "1")));
    g_assert_true(!json_object_equal(test_at(both, "0"), test_at(teacher, "0")));
    g_free(test_output("cmp <(lowtide embed rows.tsv -m m) <(lowtide embed rows.tsv -m teacher)"));
}

TEST(student, one_that_does_not_fit_its_teacher_or_cannot_be_calibrated_is_refused)
{
    train_teacher();
    test_refused(1, "1 to 2 heads", STUDENT "--heads 3 --columns 6 -o m");
    test_refused(1, "early exits", "lowtide train student rows.tsv --teacher teacher --layers 3 -o m");
    test_refused(1, "it has 2 and 1",
                 "lowtide train student rows.tsv -q --teacher teacher --validation rows.tsv --layers 1 "
                 "--heads 1 --columns 6 -o m");
    g_free(test_output(STUDENT "--heads 1 --columns 6 -o m"));
    test_refused(2, "--layers 2 --heads 1 --columns 6",
                 "lowtide train student rows.tsv --teacher m -o again");
    edit_model("m", "damaged", "config[\"student\"][\"columns\"] = 7");
    test_refused(1, "student.layer.0.up", "lowtide analyze rows.tsv -m damaged");
}
