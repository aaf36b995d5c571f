#include "base/random.h"
#include "datasets/corpus/contacts.h"
#include "datasets/corpus/keys.h"
#include "tests/support.h"

static char *masked(const char *text)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(lt_mark));
    lt_contacts_find(text, strlen(text), marks);
    GString *out = g_string_new(NULL);
    lt_append_masked(out, text, (lt_span){0, strlen(text)}, (lt_mark *)marks->data, marks->len);
    return g_string_free(out, FALSE);
}

TEST(corpus, contacts_are_masked_as_people_write_them)
{
    const char *cases[][2] = {
        {"Mail Jo.Doe+x@mail.example.org.", "Mail [EMAIL]."},
        {"zoë@example.com or jo @ gmail.com", "[EMAIL] or [EMAIL]"},
        {"jo (at) example (dot) de, jo at example dot com", "[EMAIL], [EMAIL]"},
        {"write to jo99 at gmail.com now", "write to [EMAIL] now"},
        {"thanks u/night_owl, /u/Sad-Sack and @jo.doe!", "thanks [HANDLE], [HANDLE] and [HANDLE]!"},
        {"u/night\\_owl is nightowl#1234", "[HANDLE] is [HANDLE]"},
        {"my kik is jo_99, Skype: nightowl", "my kik is [HANDLE], Skype: [HANDLE]"},
        {"call (555) 123-4567 or 555.123.4567.", "call [PHONE] or [PHONE]."},
        {"+44 20 7946 0958, 07700900123, 555–0142", "[PHONE], [PHONE], [PHONE]"},
        {"tel:5551234567 or 555-123-1000", "tel:[PHONE] or [PHONE]"},
        {"see https://example.org/a_(b)?u=jo@x.org, ok", "see [LINK], ok"},
        {"[this](http://example.org/x) and www.example.de.", "[this]([LINK]) and [LINK]."},
        {"on example.com or youtu.be/abc", "on [LINK] or [LINK]"},
        {"I live at 12b Old Mill Lane, flat 3, now", "I live at [ADDRESS], now"},
        {"it's 350 w. 42nd st. or 4417 maple drive", "it's [ADDRESS]. or [ADDRESS]"},
        {"she is at 7 Oak Close, Leeds LS6 2AB", "she is at [ADDRESS], Leeds LS6 [ADDRESS]"},
        {"to 4410 n broadway apt 3, chicago il 60640", "to [ADDRESS]"},
        {"80 Elm Rd., Dayton, Ohio 45402.", "[ADDRESS]."},
        {"P.O. Box 120, Salem, OR 97301 or K1A 0B1", "[ADDRESS], Salem, [ADDRESS] or K1A [ADDRESS]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *result = masked(cases[i][0]);
        g_assert_cmpstr(result, ==, cases[i][1]);
    }
}

TEST(corpus, dates_doses_and_slang_are_no_contacts)
{
    const char *cases[] = {
        "since 2010-01-02 10:30, or 14.03.2024",
        "from 2008-2010 I ate 1500-2000 calories",
        "I owe $1234567 and 1,234,567 and 1000000 and £7654321",
        "pi is 3.14159265",
        "awake @ 3am, up @5, and/or w/e you/me",
        "my instagram is full of happy people",
        "I am so tired.It never ends",
        "I live in r/depression 24/7 on 150-300 mg",
        "5 years down the road, a 2 hour drive, 3 blocks from my street",
        "I have 2 friends close by and take b12 5mg on a 4 lane road",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *result = masked(cases[i]);
        g_assert_cmpstr(result, ==, cases[i]);
    }
}

TEST(corpus, a_contact_after_a_long_run_of_signs_is_still_found)
{
    const char *runs[] = {"a", "a.", "1 ", "1", "@", "a@", "(", "a dot ", "/u", "é"};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        while (text->len < 20000)
            g_string_append(text, runs[i]);
        g_autofree char *result = masked(g_string_append(text, ", jo@example.org, 555-123-4567")->str);
        g_assert_true(g_str_has_suffix(result, ", [EMAIL], [PHONE]"));
        g_assert_true(g_utf8_validate(result, -1, NULL));
    }
}

TEST(corpus, the_key_table_agrees_with_a_hash_table)
{
    g_autoptr(lt_key_table) table = lt_key_table_new(true);
    g_autoptr(GHashTable) reference = g_hash_table_new(NULL, NULL);
    lt_random random = lt_random_new(1, 0);
    for (uint32_t i = 1; i <= 100000; i++) {
        size_t number = lt_random_below(&random, 50000);
        uint64_t key = lt_name_key("key", number);
        uint32_t first = GPOINTER_TO_UINT(g_hash_table_lookup(reference, GSIZE_TO_POINTER(number)));
        g_assert_cmpint(lt_key_table_has(table, key), ==, first > 0);
        g_assert_cmpuint(lt_key_table_first(table, key, i), ==, first ? first : i);
        if (!first)
            g_hash_table_insert(reference, GSIZE_TO_POINTER(number), GUINT_TO_POINTER(i));
    }
}
