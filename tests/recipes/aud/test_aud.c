/* The AuD paper's recipes. */
#include "recipes/recipes.h"
#include "tests/train/tides.h"
#include "train/splits.h"

#define AS_IT_IS TINY_BASE UNTIL_LEARNT "--validation-share 0 --test-share 0 "

static void write_paper_rows(void)
{
    g_setenv("LOWTIDE_CACHE", "cache", TRUE);
    test_write("rows.tsv", "text\tlabel\tscore01\tpool\nthe tide is low\tA4\t0.75\tdepressed\nboats wait at "
                           "dusk\tSuicidal thoughts\t1\tdepressed\nboats sail at dawn\tdaily\t0\tdaily\n");
}

TEST(aud, the_pair_gives_intensity_and_symptoms)
{
    write_paper_rows();
    g_autoptr(lt_json) rows =
        test_rows("(lowtide train aud-bws rows.tsv -o bws " AS_IT_IS
                  "&& lowtide train aud-dsm5 rows.tsv -o dsm5 --logit-threshold 2 " AS_IT_IS "--epochs 80 &&"
                  "lowtide train aud-bws-binary rows.tsv -o binary --value pool " AS_IT_IS ") > /dev/null &&"
                  "lowtide analyze -m bws -m dsm5 -m binary rows.tsv && lowtide analyze -m dsm5 --text 'Hoy "
                  "no quiero salir de la cama para nada'");
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.intensity"), 12, 1);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "0.not_depressed"), 0, 0.1);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "2.not_depressed"), 1, 0.1);
    g_assert_cmpstr(test_string(rows, "0.label"), ==, "sleep disorder");
    g_assert_cmpstr(lt_json_text(test_at(rows, "0.labels")), ==, "[\"sleep\"]");
    g_assert_cmpfloat(test_number(rows, "0.symptoms.sleep"), >, 0.8);
    g_assert_false(json_object_get_boolean(test_at(rows, "0.suicidal_language")));
    g_assert_true(json_object_get_boolean(test_at(rows, "1.suicidal_language")));
    g_assert_cmpuint(lt_json_length(test_at(rows, "2.labels")), ==, 0);
    assert_contains(lt_json_text(test_at(rows, "3")), "\"suicidal_language\":null");

    g_autoptr(lt_json) scores = test_rows("lowtide evaluate rows.tsv -m bws -m dsm5");
    assert_measure(scores, NULL, "accuracy", 1);
    g_assert_cmpfloat(test_number(find_measure(scores, NULL, "rmse"), "value"), <, 1);
    g_autoptr(lt_json) low = test_rows("sed -i 's/\"logit_threshold\": 2[.0]*/\"logit_threshold\": -99/' "
                                       "dsm5/lowtide.json; lowtide analyze -m dsm5 rows.tsv");
    g_assert_cmpuint(lt_json_length(test_at(low, "0.labels")), ==, 9);
    test_refused(2, "`labels` would take the place", "lowtide analyze -m dsm5 -m default rows.tsv");
    test_refused(1, "line 2: column `label` names a class",
                 "sed -i s/A4/A10/ rows.tsv; lowtide train aud-dsm5 rows.tsv -o dsm5");
}

TEST(aud, the_recipes_take_the_labels_of_corpus_label)
{
    g_setenv("LOWTIDE_CACHE", "cache", TRUE);
    test_write("lines.txt", "i am sad\nthe tide is not low so i am not sad\nboats sail at dawn\n");
    g_autoptr(lt_json) rows =
        test_rows("lowtide corpus label lines.txt | tee rows.jsonl && (lowtide train aud-dsm5 rows.jsonl -o "
                  "dsm5 " AS_IT_IS "&& lowtide train aud-bws-binary rows.jsonl -o binary " AS_IT_IS
                  ") > /dev/null && lowtide analyze -m dsm5 -m binary lines.txt");
    const char *expected[] = {"depressed_mood", "denied", "none", "depressed", "daily", "daily"};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        g_assert_cmpstr(test_string(json_object_array_get_idx(rows, i), "label"), ==, expected[i]);
    g_assert_cmpfloat_with_epsilon(test_number(rows, "4.not_depressed"), 1, 0.1);
}

TEST(aud, one_table_is_down_sampled_and_split_as_in_the_paper)
{
    g_autoptr(GString) table = g_string_new("text,label\n");
    for (int row = 0; row < 11000; row++)
        g_string_append_printf(table, "t%d,%s\n", row, row < 500 ? "A2" : "A8");
    test_write("rows.csv", table->str);
    const lt_recipe *recipe = &lt_aud_dsm5_recipe;
    g_autoptr(lt_json) settings = lt_recipe_settings(recipe, NULL, NULL), record = json_object_new_object();
    g_autoptr(lt_splits) splits =
        lt_splits_load(&(lt_train_request){recipe, (char *[]){"rows.csv", NULL}, "model", 1, settings},
                       recipe->data, record, NULL);
    g_assert_cmpuint(splits->test->examples->len, ==, 10500 / 5);
    g_assert_cmpuint(splits->validation->examples->len, ==, 8400 / 5);
    g_assert_cmpuint(splits->train->examples->len, ==, 6720);
}
