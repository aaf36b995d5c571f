#include "tests/support.h"

#include "tests/text/random_text.h"
#include "text/sentences.h"

static char *join(const char *text, GArray *taken_spans)
{
    g_autoptr(GArray) spans = taken_spans;
    GString *joined = g_string_new(NULL);
    for (size_t i = 0; i < spans->len; i++) {
        lt_span span = g_array_index(spans, lt_span, i);
        g_string_append(joined, i > 0 ? "|" : "");
        g_string_append_len(joined, text + span.start, (gssize)(span.end - span.start));
    }
    return g_string_free(joined, FALSE);
}

static char *split(const char *text, size_t max_words)
{
    return join(text, lt_sentences_split(text, strlen(text), max_words));
}

/* In `marked`, "|" stands for a space between sentences. */
static void assert_splits(const char *marked, size_t max_words)
{
    g_autofree char *text = g_strdelimit(g_strdup(marked), "|", ' ');
    g_autofree char *found = split(text, max_words);
    g_assert_cmpstr(found, ==, marked);
}

static void assert_becomes(const char *text, const char *expected)
{
    g_autofree char *found = split(text, 0);
    g_assert_cmpstr(found, ==, expected);
}

TEST(sentences, end_at_punctuation_in_any_case)
{
    assert_splits("I'm tired.|i can't sleep!!|why?|no idea", 0);
    assert_splits("No.|I want to stop.|So do I.|It was 2019.|Then it ended.", 0);
    assert_splits("Why not ?|See Mr . Smith .|It costs 3 . 5 dollars .", 0);
    assert_splits("She said \"go home.\"|\"Why?\" he asked.|(I left.)|Fine.", 0);
    assert_splits("\"Go away!\"|i felt awful", 0);
    assert_becomes("so tired.I can't go on.what now?nothing", "so tired.|I can't go on.what now?|nothing");
    assert_becomes("累了。想睡", "累了。|想睡");
}

TEST(sentences, go_on_past_abbreviations_numbers_and_addresses)
{
    assert_splits("Dr. Lee gave me 2.5 mg, e.g. Zoloft, at 3 a.m. on Monday.|It helped.", 0);
    assert_splits("I woke at 4 a.m.|I never slept again.", 0);
    assert_splits(
        "Work, bills, etc. are too much, pets etc., and so on.|J. K. Rowling lives in the U.K. now.", 0);
    assert_splits("See https://a.org/x?y=1.Z and notes.txt or me@a.It now.|Thanks.", 0);
    assert_splits("I. Don't. Want. To. Die.|That is all.", 0);
    assert_splits("1. Sleep more.|2. Take .5 of it.", 0);
}

TEST(sentences, treat_ellipses_and_emoji_as_pauses_unless_a_clause_begins)
{
    assert_splits("I don't... want to die", 0);
    assert_splits("I just... I feel so . . . empty...|Nothing helps", 0);
    assert_splits("so tired 😭😭|i can't sleep", 0);
    assert_splits("I ❤ New York and 🍕 a lot.|Great day! 🎉|went out :)|I slept", 0);
}

TEST(sentences, end_at_lines_unless_the_line_was_wrapped)
{
    assert_becomes(" no energy\nno sleep\n\n- item\n", "no energy|no sleep|- item");
    assert_becomes("I do not\nwant to die\nno i don't\ni want to rest",
                   "I do not\nwant to die|no i don't|i want to rest");
    assert_splits("Over the last few weeks my manager has been handing out enormous\npiles of work.", 0);
    assert_becomes(" \n ", "");
    assert_becomes(" ?! ", "?!");
}

TEST(sentences, run_ons_are_cut_between_clauses)
{
    assert_splits(
        "we went to the market on saturday morning|and then we had lunch with my sister|but i really "
        "do not think i want to die|i just cannot sleep at night any more",
        16);
}

TEST(sentences, an_alarm_after_600_words_without_a_stop_stands_alone)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 40; i++)
        g_string_append(text,
                        "the weather was nice so we walked along the river and bought some fresh bread ");
    g_string_append(text, "i want to end my life tonight");
    g_autofree char *found = split(text->str, 40);
    g_assert_cmpstr(strrchr(found, '|'), ==, "|i want to end my life tonight");
}

TEST(sentences, lose_nothing_and_keep_to_the_limit)
{
    lt_random random = lt_random_new(3, 0);
    for (int round = 0; round < 3000; round++) {
        g_autofree char *text = random_text(&random);
        size_t size = strlen(text), max_words = lt_random_below(&random, 6), covered = 0;
        g_autofree char *exact = g_memdup2(text, MAX(size, 1));
        g_autoptr(GArray) sentences = lt_sentences_split(exact, size, max_words);
        for (size_t i = 0; i < sentences->len; i++) {
            lt_span span = g_array_index(sentences, lt_span, i);
            g_assert_cmpuint(span.start, ==, covered + strspn(text + covered, " \r\n"));
            g_autoptr(GArray) words = lt_words_split(text + span.start, span.end - span.start);
            g_assert_true(max_words == 0 || words->len <= max_words);
            covered = span.end;
        }
        g_assert_cmpuint(covered + strspn(text + covered, " \r\n"), ==, size);
    }
}

TEST(words, keep_apostrophes_accents_and_whole_emoji)
{
    const char *text = "'I can't' re-do cafe\u0301 3x👍🏽👩\u200D👧🇳🇿🇫🇷!";
    g_autofree char *found = join(text, lt_words_split(text, strlen(text)));
    g_assert_cmpstr(found, ==, "I|can't|re|do|cafe\u0301|3x|👍🏽|👩\u200D👧|🇳🇿|🇫🇷");
}
