#include "base/random.h"
#include "tests/support.h"

TEST(json, junk_and_cut_off_values_are_refused)
{
    const char *texts[] = {"{} x", "{\"a\": ", "", "{}{}", "null "};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(lt_json_parse(texts[i], strlen(texts[i]), &error));
        g_assert_error(error, LT_ERROR, LT_ERROR_INPUT);
    }
}

TEST(json, numbers_are_short_and_never_nan)
{
    g_autoptr(lt_json) array = json_object_new_array();
    const double values[] = {0, -0.00001, 0.25, -12.3456, 7, 1e30, NAN};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        json_object_array_add(array, lt_json_new_number(values[i], 3));
    g_assert_cmpstr(lt_json_text(array), ==, "[0.0,0.0,0.25,-12.346,7.0,1e+30,null]");
}

TEST(json, numbers_read_back_within_their_decimals)
{
    lt_random random = lt_random_new(1, 0);
    for (int i = 0; i < 10000; i++) {
        char text[LT_NUMBER_SIZE];
        double value = lt_random_normal(&random) * pow(10, i % 7 - 3);
        lt_number_format(text, value, i % 10);
        g_assert_cmpfloat_with_epsilon(g_ascii_strtod(text, NULL), value, 0.501 * pow(10, -(i % 10)));
    }
}
