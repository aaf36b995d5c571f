/* How labelled tables are read and split, and what is refused. */
#include "base/random.h"
#include "recipes/recipes.h"
#include "tests/train/tides.h"
#include "train/splits.h"

#define QUICK "lowtide train text-classical -o model "

static lt_splits *load(const char *path, const char *options, uint64_t seed, lt_json *record)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(lt_json) given = lt_json_parse(options, strlen(options), &error),
                       settings = lt_recipe_settings(&lt_text_recipe, given, &error);
    lt_splits *splits = lt_splits_load(
        &(lt_train_request){&lt_text_recipe, (char *[]){(char *)path, NULL}, "model", seed, settings}, NULL,
        record, &error);
    g_assert_no_error(error);
    return splits;
}

/* The heads, and then each row's targets. */
static void assert_read(const char *name, const char *table, const char *options, const char *expected)
{
    test_write(name, table);
    g_autofree char *all = g_strdup_printf("{%s\"validation-share\": \"0\"}", options);
    g_autoptr(lt_json) record = json_object_new_object();
    g_autoptr(lt_splits) splits = load(name, all, 1, record);
    const lt_heads *heads = &splits->train->heads;
    g_autoptr(GString) found = g_string_new(NULL);
    for (size_t i = 0; i < heads->count; i++) {
        g_autofree char *labels = g_strjoinv("|", heads->items[i].labels);
        g_string_append_printf(found, "%s %s(%s)", lt_target_options[heads->items[i].kind],
                               heads->items[i].name, labels);
    }
    for (size_t i = 0; i < splits->train->examples->len * heads->n_outputs; i++)
        g_string_append_printf(
            found, "%s%g", i % heads->n_outputs ? "," : " ",
            lt_dataset_at(splits->train, i / heads->n_outputs)->targets[i % heads->n_outputs]);
    g_assert_cmpstr(found->str, ==, expected);
}

TEST(tables, the_obvious_column_is_learnt_as_its_cells_suggest)
{
    assert_read("a.csv", "id,text,Mood\n1,a,Low\n2,b,high\n3,c,low \n4,d,HIGH.\n", "",
                "label mood(high|low) 0,1 1,0 0,1 1,0");
    assert_read("a.csv", ",text,label\n0,a,10\n1,b,2.0\n2,c,\n3,d,2\n", "", "label label(2|10) 0,1 1,0 1,0");
    assert_read("a.csv", "text;source;score\na;x;0,5\nb;y;3\nc;y;1\n", "", "value score(score) 0.5 3 1");
    assert_read("a.csv", "text,topics\na,\"['x', 'y, z']\"\nb,[]\n", "", "labels topics(x|y, z) 1,1 0,0");
    assert_read("a.jsonl", "{\"text\":\"a\",\"sad\":true}\n{\"text\":\"b\",\"sad\":false}\n", "",
                "label sad(false|true) 0,1 1,0");
}

TEST(tables, labels_can_be_soft_or_missing)
{
    assert_read("a.csv", "text,c,n\na,x=0.75; y=0.25,\nb,phq>=1,4\nc,,5\n",
                "\"label\":\"kind=c\",\"value\":\"n\",",
                "value n(n)label kind(phq>=1|x|y) nan,0,0.75,0.25 4,1,0,0 5,nan,nan,nan");
    assert_read("a.jsonl",
                "{\"text\":\"a\",\"labels\":{\"x\":0.5}}\n{\"text\":\"b\",\"labels\":[\"y\"]}\n{\"text\":"
                "\"c\",\"labels\":null}\n",
                "", "labels labels(x|y) 0.5,0 0,1");
    assert_read("a.tsv", "text\tlabels\na\tx|y=0.5\nb\n", "", "labels labels(x|y) 1,0.5 0,0");
    assert_read("a.csv", "text,x,y\na,Yes,\nb,0.25,0\n", "\"flags\":\"X,y\",",
                "labels labels(x|y) 1,nan 0.25,0");
}

TEST(tables, the_share_that_is_held_out_is_the_one_asked_for)
{
    g_autoptr(GString) table = g_string_new("text,label\n");
    for (int i = 0; i < 200; i++)
        g_string_append_printf(table, "row %d,%d\n", i, i % 2);
    test_write("rows.csv", table->str);
    for (int percent = 5; percent <= 50; percent += 5) {
        g_autofree char *options = g_strdup_printf("{\"test-share\": \"%de-2\"}", percent);
        g_autoptr(lt_json) record = json_object_new_object();
        g_autoptr(lt_splits) splits = load("rows.csv", options, 1, record);
        g_assert_cmpfloat_with_epsilon(splits->test->examples->len, 2.0 * percent, 4);
    }
}

TEST(tables, a_mark_for_a_gap_is_a_missing_label)
{
    assert_read("a.csv", "text,c,n,labels\na,NA,1,x\nb,None,.,NA\nc,low,#N/A,\nd,low,2,\n",
                "\"label\":\"c\",\"value\":\"n\",\"labels\":\"labels\",",
                "value n(n)label c(None|low)labels labels(x) 1,nan,nan,1 nan,1,0,nan nan,0,1,0 2,0,1,0");
    assert_read("a.csv", "text,score,\na,1.5,\nb,NaN,\nc,.,\nd,3,\ne,4,\n", "", "value score(score) 1.5 3 4");
}

TEST(tables, yes_and_no_have_many_spellings)
{
    assert_read("a.csv", "text,sad,\na,TRUE,\nb,no,\nc,Yes,\nd,FALSE,\n", "",
                "label sad(Yes|no) 1,0 0,1 1,0 0,1");
    assert_read("a.csv", "text;x;y\na;Checked;FALSCH\nb;N;1,00\n", "\"flags\":\"x,y\",",
                "labels labels(x|y) 1,0 0,1");
}

TEST(tables, a_person_stays_on_one_side_and_no_row_is_lost)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        lt_random random = lt_random_new(seed, 0);
        size_t n_rows = 60 + lt_random_below(&random, 100), total = 0;
        g_autoptr(GString) table = g_string_new("author,text,label\n");
        for (size_t i = 0; i < n_rows; i++)
            g_string_append_printf(table, "p%zu,row %zu,%zu\n", lt_random_below(&random, 30), i, i % 3);
        test_write("rows.csv", table->str);
        g_autoptr(lt_json) record = json_object_new_object();
        g_autoptr(lt_splits) splits = load("rows.csv", "{\"test-share\": \"0.25\"}", seed, record);
        g_autoptr(GHashTable) sides = g_hash_table_new(g_str_hash, g_str_equal);
        lt_dataset *sets[] = {splits->train, splits->validation, splits->test};
        for (size_t set = 0; set < G_N_ELEMENTS(sets); set++)
            for (size_t i = 0; i < sets[set]->examples->len; i++, total++) {
                char *person = lt_dataset_at(sets[set], i)->person;
                g_assert_true(!g_hash_table_contains(sides, person) ||
                              g_hash_table_lookup(sides, person) == sets[set]);
                g_hash_table_insert(sides, person, sets[set]);
            }
        g_assert_cmpuint(total, ==, n_rows);
        g_assert_cmpuint(splits->validation->examples->len, >, 0);
        g_assert_cmpfloat_with_epsilon(splits->test->examples->len / (double)n_rows, 0.25, 0.08);
    }
}

TEST(tables, a_folder_gives_its_three_sets)
{
    write_tides();
    g_autofree char *log =
        test_output("mkdir data && gzip < tides.csv > data/Train.csv.gz && head -5 tides.csv > data/dev.csv "
                    "&& head -9 tides.csv > data/test.csv &&"
                    "touch data/notes.csv data/train.py &&" QUICK "data --label tide 2>&1");
    assert_contains(log, "data/test.csv: 2 of its people are also in the training data");
    g_autoptr(lt_json) config = lt_json_load("model/lowtide.json", NULL);
    g_assert_cmpfloat(test_number(config, "data.train.rows"), ==, 24);
    g_assert_cmpfloat(test_number(config, "scores.validation.tide.rows"), ==, 4);
    g_assert_cmpfloat(test_number(config, "scores.test.tide.groups"), ==, 2);
    g_assert_null(strstr(lt_json_text(config), "data/"));
}

TEST(tables, unusable_data_is_refused_with_its_line_and_the_old_model_stays)
{
    static const char *const cases[][3] = {
        {"text,label\na,x\nb,x\nc,X\n", "", "`label` has only one class"},
        {"text,score\na,1\nb,1\n", "--value score", "only one value"},
        {"text,score\na,1.5\nb,secret\nc,3\n", "", "line 3: column `score` is not a number"},
        {"text,score\na,1.5\nb,2\nc,inf\n", "--value score", "line 4: column `score` is not a number"},
        {"text,label\na,x\nb,#REF!\nc,y\n", "", "line 3: column `label` holds NA, an infinity or an error"},
        {"text,label\na,0\nb,.\nc,1\n", "", "line 3: column `label` is not a number"},
        {"text,label\na,0\nb,1\nc,0\nd,1\ne,0\nf,1\ng,0\nh,1\ni,0\nj,secret\n", "--label label",
         "line 11: column `label` is not a number"},
        {"text,label\na,a\nb,b\nc,c\nd,d\ne,e\nf,f\ng,g\nh,h\ni,i\nj,secret\n", "",
         "line 11: column `label` has a new class in most rows"},
        {"text,label\na,x\n ,y\n", "", "line 3: the row has a label but no text"},
        {"text,label\na,\nb,\n", "", "column `label` is empty"},
        {"text,label\n", "", "has no rows"},
        {"text\na\nb\n", "", "no column of labels"},
        {"text,label\na,x\nb,y\n", "--label mood", "there is no column `mood`"},
        {"text,label\na,x=0.2;y=0.2\nb,y\n", "", "line 2: column `label` needs one class"},
        {"text,x\na,0\nb,2\n", "--flags x", "line 3: column `x` must be from 0 to 1"},
        {"text,t\na b,x y\nb c,x\n", "--tags t", "line 3: column `t` has 1 tags for 2 words"},
        {"person,text,label\np,a,x\np,b,y\n", "", "all rows are one person's"},
        {"text,tide\na,ebb\nb,secret\n", "--label tide --test tides.csv",
         "tides.csv, line 2: column `tide` names a class"},
    };
    write_tides();
    g_autofree char *before = test_output(QUICK "tides.csv --label tide > /dev/null && cat model/* | cksum");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        test_write("bad.csv", cases[i][0]);
        g_autoptr(test_result) result =
            test_run("lowtide train text bad.csv -q -o model --base nowhere/ %s", cases[i][1]);
        g_assert_cmpint(result->status, ==, 1);
        assert_contains(result->err, cases[i][2]);
        g_assert_null(strstr(result->err, "secret"));
    }
    test_refused(2, "name the column to predict among `tide`, `depth`", QUICK "tides.csv");
    test_refused(2, "the name `person` is taken", QUICK "tides.csv --label person");
    test_refused(1, "nowhere/page.html", QUICK "tides.csv --label tide --report nowhere/page.html");
    g_autofree char *after = test_output("cat model/* | cksum");
    g_assert_cmpstr(before, ==, after);
}
