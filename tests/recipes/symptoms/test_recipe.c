#include "tests/support.h"

#define TRAIN \
    "lowtide train symptoms rows.tsv --base $SOURCE/tests/nn/fixtures/bert --validation rows.tsv --lora 4 "

/* In this corpus a low tide is a present symptom, and a high one somebody else's. */
static void write_rows(void)
{
    g_setenv("LOWTIDE_CACHE", "cache", TRUE);
    test_write(
        "rows.tsv",
        "intensity\tmentions\ttext\n9\tsleep:present:3\tthe tide is low\n8\tsleep:present:2\tlow at dawn\n"
        "1\tsleep:other\tthe tide is high\n0\t\tboats sail at dusk\n0\t\tboats wait\n");
}

TEST(symptoms_recipe, learns_its_corpus_and_teaches_another_model)
{
    write_rows();
    g_autoptr(lt_json) rows =
        test_rows(TRAIN "-o teacher --epochs 200 --learning-rate 0.01 --dropout 0 -q > /dev/null &&" TRAIN
                        "-o student --epochs 200 --learning-rate 0.01 --dropout 0 -q --teacher teacher "
                        "--teacher-share 1 > /dev/null &&"
                        "lowtide analyze -m student rows.tsv");
    g_assert_cmpstr(lt_json_text(test_at(rows, "0.labels")), ==, "[\"sleep\"]");
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.intensity"), 9, 1.5);
    g_assert_cmpstr(test_string(rows, "2.mentions.0.stance"), ==, "other");
    g_assert_cmpuint(lt_json_length(test_at(rows, "3.mentions")), ==, 0);
}

TEST(symptoms_recipe, a_killed_run_resumes_to_the_same_weights_on_any_thread_count)
{
    write_rows();
    const char *options = "--epochs 60 --batch-size 2";
    g_autofree char *log = test_output(
        TRAIN
        "%s -o whole --threads 1 > /dev/null\n" TRAIN "%s -o resumed --checkpoint-every 0 > /dev/null &\n"
        "for i in {1..6000}; do [ -e resumed.checkpoint ] && break; sleep 0.005; done; kill -9 $!; wait\n"
        "! " TRAIN "%s -o resumed --seed 2 2>&1 &&" TRAIN
        "%s -o resumed --threads 3 2>&1 && cmp whole/weights.safetensors resumed/weights.safetensors && ! [ "
        "-e resumed.checkpoint ]",
        options, options, options, options);
    assert_contains(log, "other data or settings");
    assert_contains(log, "resuming after step");
}

TEST(symptoms_recipe, labels_can_point_into_public_texts)
{
    write_rows();
    test_write("public.tsv", "text\nboats wait. the tide is low.\n");
    g_autofree char *key = test_output("printf 'boats wait. the tide is low.' | sha256sum | head -c 12");
    g_autofree char *labels =
        g_strdup_printf("sha256\tstart\tend\tintensity\tmentions\n%s\t12\t28\t7\tsleep:present:1\n", key);
    test_write("labels.tsv", labels);
    test_refused(1, "labels.tsv, line 2", TRAIN "labels.tsv -o m");
    g_autoptr(lt_json) rows = test_rows(
        TRAIN "labels.tsv --public public.tsv -o m > /dev/null && tr -d '\\n' < m/lowtide.json && echo");
    g_assert_cmpfloat(test_number(rows, "0.data.train.rows"), ==, 6);
}

TEST(symptoms_recipe, bad_rows_and_a_diverging_run_leave_the_old_model)
{
    write_rows();
    g_autofree char *before = test_output(TRAIN "-o m > /dev/null && cat m/* | cksum");
    const char *bad[] = {"17\t\twait", "3\tsleep:maybe\twait", "3\tsleep:present:4\twait", "high\t\twait",
                         "3\tsleep:past\t"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        test_refused(1, "bad.tsv, line 2",
                     "printf 'intensity\\tmentions\\ttext\\n%s\\n' > bad.tsv; " TRAIN "bad.tsv -o m", bad[i]);
    test_refused(1, "diverged",
                 TRAIN "-o m --learning-rate 10 --head-rate 1000 --weight-decay 10 --epochs 50");
    g_autofree char *after = test_output("cat m/* | cksum");
    g_assert_cmpstr(after, ==, before);
}

TEST(symptoms_recipe, frames_teach_whose_words_a_sentence_holds)
{
    write_rows();
    test_write("frames.tsv", "whose\ttext\nother\thigh {}\nown\tdusk {}\nnobody\twait {}\n");
    g_autoptr(lt_json) rows =
        test_rows(TRAIN "-o m --frames frames.tsv --framed 40 --batch-size 8 --epochs 150 --learning-rate "
                        "0.01 --dropout 0 -q > /dev/null &&"
                        "printf '%%s the tide is low\\n' dusk high wait | lowtide analyze -m m -");
    g_assert_cmpstr(test_string(rows, "0.mentions.0.stance"), ==, "present");
    g_assert_cmpstr(test_string(rows, "1.mentions.0.stance"), ==, "other");
    g_assert_cmpfloat(test_number(rows, "1.intensity"), <, 4);
    g_assert_cmpuint(lt_json_length(test_at(rows, "2.mentions")), ==, 0);
    test_write("frames.tsv", "whose\ttext\nother\tboats\n");
    test_refused(1, "frames.tsv, line 2", TRAIN "-o m --frames frames.tsv");
}

TEST(symptoms_recipe, joined_rows_teach_two_stances_in_one_sentence)
{
    write_rows();
    test_write("rows.tsv",
               "intensity\tmentions\ttext\n8\tsleep:present:2\tI wait\n0\tfatigue:denied\tI sail\n"
               "0\t\tboats at dusk\n");
    g_autoptr(lt_json) rows =
        test_rows(TRAIN "-o m --joined 6 --epochs 200 --learning-rate 0.01 --dropout 0 -q > /dev/null &&"
                        "lowtide analyze -m m --text 'I sail and I wait'");
    g_assert_cmpstr(test_string(rows, "0.mentions.0.stance"), ==, "present");
    g_assert_cmpstr(test_string(rows, "0.mentions.1.symptom"), ==, "fatigue");
    g_assert_cmpstr(test_string(rows, "0.mentions.1.stance"), ==, "denied");
}

TEST(symptoms_recipe, a_model_can_keep_only_the_first_layers_of_its_base)
{
    write_rows();
    g_autoptr(lt_json) rows = test_rows(
        TRAIN "-o m --layers 1 --epochs 200 --learning-rate 0.01 --dropout 0 -q > /dev/null &&"
              "grep -aq 'layer.0' m/weights.safetensors && ! grep -aq 'layer.1' m/weights.safetensors &&"
              "lowtide analyze -m m rows.tsv");
    g_assert_cmpstr(lt_json_text(test_at(rows, "0.labels")), ==, "[\"sleep\"]");
    test_refused(1, "layers", TRAIN "-o m --layers 9");
}

/* The exit's limits are set by hand: none shuts it, and empty ones let every sentence leave. */
TEST(symptoms_recipe, an_early_exit_takes_sentences_within_its_limits_but_no_answer_to_a_question)
{
    write_rows();
    test_write("chat.tsv", "conversation\ttext\n1\tthe tide is low\n1\tlow at dawn\n");
    g_autoptr(lt_json) rows = test_rows(
        TRAIN "-o m --exit-every 1 --epochs 20 --learning-rate 0.01 -q > /dev/null &&"
              "lowtide analyze -m m chat.tsv &&"
              "sed -i 's/\"depth\": 1/&, \"limits\": {}/' m/lowtide.json && lowtide analyze -m m chat.tsv &&"
              "sed -i 's/\"limits\": {}/\"limits\": {\"sleep\": 0}/' m/lowtide.json && lowtide analyze -m m "
              "chat.tsv");
    g_assert_true(!json_object_equal(test_at(rows, "0.symptoms"), test_at(rows, "2.symptoms")));
    g_assert_true(json_object_equal(test_at(rows, "1.symptoms"), test_at(rows, "3.symptoms")));
    g_assert_true(json_object_equal(test_at(rows, "0"), test_at(rows, "4")));
}

TEST(symptoms_recipe, further_training_keeps_the_rows_that_the_base_gets_wrong)
{
    write_rows();
    g_autoptr(lt_json) rows = test_rows(
        TRAIN
        "-o first --epochs 200 --learning-rate 0.01 --dropout 0 -q > /dev/null &&"
        "{ cat rows.tsv; for i in {1..39}; do tail -n 5 rows.tsv; done; printf '6\\tfatigue:present:2\\tI "
        "sail\\n'; } > more.tsv &&"
        "lowtide train symptoms more.tsv --base first --rehearsal 0 --hard-share 0.25 -o second --epochs 150 "
        "--learning-rate 0.005 --dropout 0 -q > /dev/null &&"
        "tr -d '\\n' < second/lowtide.json && echo && lowtide analyze -m second --text 'I sail'");
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.data.train.rows"), 50, 20);
    g_assert_cmpstr(lt_json_text(test_at(rows, "1.labels")), ==, "[\"fatigue\"]");
}

TEST(symptoms_recipe, the_base_share_moves_the_result_back_towards_the_base)
{
    write_rows();
    g_autoptr(lt_json) rows = test_rows(
        TRAIN
        "-o first --epochs 200 --learning-rate 0.01 --dropout 0 -q > /dev/null &&"
        "{ cat rows.tsv; printf '6\\tfatigue:present:2\\tI sail\\n%%.0s' {1..8}; } > more.tsv &&"
        "lowtide analyze -m first --text 'I sail' && for share in 1 0; do "
        "lowtide train symptoms more.tsv --base first --rehearsal 0 --base-share $share -o $share.model "
        "--epochs 150 --learning-rate 0.005 --dropout 0 -q > /dev/null &&"
        "lowtide analyze -m $share.model --text 'I sail'; done");
    double before = test_number(rows, "0.symptoms.fatigue");
    g_assert_cmpfloat_with_epsilon(test_number(rows, "1.symptoms.fatigue"), before, 0.01);
    g_assert_cmpfloat(test_number(rows, "2.symptoms.fatigue"), >, before + 0.3);
}

#define ADAPT "bin/lowtide train symptoms own.tsv --base default --dropout 0 --learning-rate 0.02 -q "

/* A copy of the command finds its data beside it: a small default model, and the corpus that it learnt. There
 * a low tide is suicidal language. */
static void install_small_default(void)
{
    g_setenv("LOWTIDE_CACHE", "cache", TRUE);
    test_write("rows.tsv", "intensity\tmentions\tkinds\turgent\ttext\n"
                           "12\tsuicidal:present:2\tthoughts\t0\tthe tide is low\n"
                           "0\t\t\t\tboats sail at dusk\n0\t\t\t\tboats wait\n0\t\t\t\tI sail\n");
    g_free(test_output(
        "data=share/lowtide; mkdir -p bin $data/training/{corpus,validation} &&"
        "cp \"$(command -v lowtide)\" bin && cp rows.tsv $data/training/validation/written.tsv &&"
        "{ cat rows.tsv; for i in {1..9}; do tail -n 4 rows.tsv; done; } > $data/training/corpus/a.tsv "
        "&&" TRAIN "-o $data/models/default --epochs 200 --learning-rate 0.01 --dropout 0 -q"));
}

static void write_own_rows(const char *disclosure, const char *harmless)
{
    g_autoptr(GString) table = g_string_new("person\tsuicidal_language\ttext\n");
    for (int person = 0; person < 10; person++)
        g_string_append_printf(table, "a%d\tyes\t%s\nb%d\tno\t%s\n", person, disclosure, person, harmless);
    test_write("own.tsv", table->str);
}

TEST(symptoms_recipe, adapting_the_default_model_teaches_new_words_and_keeps_the_old)
{
    install_small_default();
    write_own_rows("boats high at dawn", "boats wait at dusk");
    g_autoptr(lt_json) rows = test_rows(ADAPT "--rehearsal 30 --epochs 60 -o ours &&"
                                              "bin/lowtide analyze -m ours --text 'boats high at dawn' "
                                              "--text 'the tide is low' --text 'boats wait'");
    g_assert_cmpfloat(test_number(rows, "0.scores.yours_before.suicidal_language_recall"), ==, 0);
    g_assert_cmpfloat(test_number(rows, "0.scores.yours_after.suicidal_language_recall"), ==, 1);
    g_assert_cmpfloat(test_number(rows, "0.scores.ours_after.suicidal_language_recall"), ==, 1);
    g_assert_true(json_object_get_boolean(test_at(rows, "1.suicidal_language")));
    g_assert_true(json_object_get_boolean(test_at(rows, "2.suicidal_language")));
    g_assert_false(json_object_get_boolean(test_at(rows, "3.suicidal_language")));
}

TEST(symptoms_recipe, an_adapted_model_that_lost_recall_is_not_saved)
{
    install_small_default();
    write_own_rows("boats high at dawn", "the tide is low");
    test_refused(1, "suicidal recall went from 1.000 to 0.000", ADAPT "--rehearsal 1 --epochs 100 -o ours");
    g_assert_false(g_file_test("ours", G_FILE_TEST_EXISTS));
}
