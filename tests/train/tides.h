/* Labelled tables in the words that the tiny checkpoints know. */
#pragma once

#include "tests/support.h"

#define TINY_BASE "--base $SOURCE/tests/nn/fixtures/distilbert "
#define UNTIL_LEARNT "--epochs 40 --batch-size 4 --learning-rate 0.01 --head-rate 1 --dropout 0 "

/* Writes tides.csv: 24 rows by 6 people. Whether the tide is low decides `tide` and `depth`, and the time of
 * day `times` and the columns `dawn` and `dusk`. */
static inline void write_tides(void)
{
    static const char *const times[] = {"", " at dawn", " at dusk", " at dawn and dusk"};
    static const char *const lists[] = {"", "dawn", "dusk", "dawn; dusk"}, *const tags[] = {"", " _ t",
                                                                                            " _ t",
                                                                                            " _ t _ t"};
    static const char *const openings[] = {"the tide is", "boats wait and", "boats sail at"};
    g_setenv("LOWTIDE_CACHE", "cache", TRUE);
    g_autoptr(GString) table = g_string_new("person,text,tide,depth,times,dawn,dusk,parts\n");
    for (int row = 0; row < 24; row++) {
        int low = row % 2, time = row / 2 % 4;
        g_string_append_printf(table, "p%d,%s %s%s,%s,%d,%s,%d,%s,o o o h%s\n", row / 4, openings[row / 8],
                               low ? "low" : "high", times[time], low ? "ebb" : "flood", low ? 100 : 900,
                               lists[time], time % 2, time / 2 ? "yes" : "no", tags[time]);
    }
    test_write("tides.csv", table->str);
}

/* A measure's entry in a summary, or among the flat rows of `evaluate`. `class` is NULL for the whole. */
static inline lt_json *find_measure(lt_json *measures, const char *class, const char *name)
{
    for (size_t i = 0; i < lt_json_length(measures); i++) {
        lt_json *entry = json_object_array_get_idx(measures, i);
        if (g_strcmp0(lt_json_get_string(entry, "class", NULL), class) == 0 &&
            g_str_equal(test_string(entry, "measure"), name))
            return entry;
    }
    g_error("no measure %s in %s", name, lt_json_text(measures));
}

#define assert_measure(measures, class, name, expected) \
    g_assert_cmpfloat_with_epsilon(test_number(find_measure(measures, class, name), "value"), expected, 1e-4)
