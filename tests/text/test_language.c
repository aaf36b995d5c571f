#include "tests/support.h"

#include "tests/text/random_text.h"
#include "text/language.h"

static const char *language_of(const char *text)
{
    return lt_language_foreign(text, strlen(text));
}

/* Of the texts in a table's last column. */
static double share_foreign(const char *name)
{
    g_autofree char *table = test_read(test_source_path(name));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(table), "\n", -1);
    size_t n_foreign = 0;
    for (char **line = lines + 1; *line; line++)
        n_foreign += language_of(strchr(*line, '\t') ? strchr(*line, '\t') + 1 : *line) != NULL;
    return (double)n_foreign / (g_strv_length(lines) - 1);
}

TEST(language, names_short_foreign_texts)
{
    g_assert_cmpstr(language_of("Quiero morirme"), ==, "es");
    g_assert_cmpstr(language_of("Я хочу умереть"), ==, "ru");
    g_assert_cmpstr(language_of("Читаю про Петра I и совсем не могу уснуть"), ==, "ru");
    g_assert_cmpstr(language_of("我想死"), ==, "zh");
    g_assert_cmpstr(language_of("死にたい"), ==, "ja");
    g_assert_cmpfloat(share_foreign("tests/text/foreign.tsv"), >, 0.9);
}

TEST(language, lets_informal_english_pass)
{
    const char *texts[] = {"", "i feel so alone", "wanna die", "meh", "so tired累死了today", "¯\\_(ツ)_/¯"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_null(language_of(texts[i]));
    g_assert_cmpfloat(share_foreign("tests/text/english.tsv"), <, 0.02);
}

TEST(language, reads_no_further_than_the_size)
{
    lt_random random = lt_random_new(4, 0);
    for (int round = 0; round < 300; round++) {
        g_autofree char *text = random_text(&random);
        g_autofree char *longer = g_strconcat(text, " no tengo ganas de hacer nada en todo el día", NULL);
        g_assert_cmpstr(lt_language_foreign(longer, strlen(text)), ==, language_of(text));
    }
}
