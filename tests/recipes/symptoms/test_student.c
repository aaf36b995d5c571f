#include "nn/runner.h"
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
                       "lowtide train symptoms rows.tsv --base $SOURCE/tests/nn/fixtures/bert --lora 0 -q "
                       "--exit-every 1 --epochs 600 --learning-rate 0.003 --dropout 0 -o teacher"));
}

/* A copy of a model whose config a Python statement has changed. */
static void edit_model(const char *model, const char *copy, const char *statement)
{
    g_free(test_output("cp -rL %s %s && python3 -c 'import json; path = \"%s/lowtide.json\"; "
                       "config = json.load(open(path)); %s; json.dump(config, open(path, \"w\"))'",
                       model, copy, copy, statement));
}

TEST(student, with_every_head_and_column_it_starts_as_its_teacher)
{
    train_teacher();
    g_free(test_output(STUDENT "--heads 2 --columns 26 --learning-rate 1e-9 -o m"));
    g_autoptr(lt_model) model = lt_model_open("m", LT_FP32, NULL, NULL);
    g_autoptr(lt_runner) with = lt_runner_new(model, NULL), without = lt_runner_new(model, NULL);
    lt_text text = {"the tide is low", strlen("the tide is low")};
    const lt_result *of_student = lt_runner_run(with, &text, 1, 0),
                    *of_teacher = lt_runner_run(without, &text, 1, LT_WITHOUT_STUDENT);
    g_assert_true(of_student->by_student && !of_teacher->by_student);
    for (size_t i = 0; i < model->network->heads.n_outputs; i++)
        g_assert_cmpfloat_with_epsilon(of_student->outputs[i], of_teacher->outputs[i], 0.02);
}

static void assert_same(const char *command, bool same)
{
    g_autofree char *with = test_output("%s -m m", command), *without = test_output("%s -m teacher", command);
    g_assert_cmpint(g_str_equal(with, without), ==, same);
}

TEST(student, a_pruned_one_learns_symptoms_and_leaves_suicidal_language_and_answers_to_its_teacher)
{
    train_teacher();
    g_free(
        test_output(STUDENT "--heads 1 --columns 6 --epochs 300 --learning-rate 0.01 --keep-states 1 -o m"));
    g_autoptr(lt_json) rows = test_rows("lowtide analyze rows.tsv -m m");
    g_assert_cmpstr(lt_json_text(test_at(rows, "0.labels")), ==, "[\"sleep\"]");
    g_assert_cmpstr(lt_json_text(test_at(rows, "1.labels")), ==, "[\"suicidal\"]");
    g_assert_cmpstr(lt_json_text(test_at(rows, "2.labels")), ==, "[]");
    assert_same("echo 'the tide is low' | lowtide analyze -", false);
    assert_same("echo 'high at dawn' | lowtide analyze -", true);
    assert_same("lowtide embed rows.tsv", true);
    const char *chat =
        "printf 'conversation\\trole\\ttext\\n1\\tassistant\\tboats%s\\n1\\tuser\\tthe tide is low\\n'"
        " > chat.tsv; lowtide analyze chat.tsv";
    g_autofree char *reply = g_strdup_printf(chat, "."), *answer = g_strdup_printf(chat, "?");
    assert_same(reply, false);
    assert_same(answer, true);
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
    edit_model("m", "reckless", "del config[\"student\"][\"limits\"][\"suicidal\"]");
    test_refused(1, "`suicidal` needs a limit", "lowtide analyze rows.tsv -m reckless");
}
