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

TEST(json, appended_text_is_what_the_library_writes)
{
    const char given[] =
        "{\"a\\n\":[1,-20,9007199254740993,18446744073709551615,1.50,true,null,{},[]],\"\":{\"b\":false}}";
    g_autoptr(lt_json) json = lt_json_parse(given, strlen(given), NULL);
    lt_json_set(json, "plain", json_object_new_double(0.25));
    lt_json_set(json, "floats", lt_json_new_floats((const float[]){1, 0.5F}, 2, 3));
    lt_json *strings = lt_json_set_array(json, "strings");
    for (size_t i = 0; i < 256 * 19; i++) {
        char text[] = "nineteen characters";
        text[i % 19] = (char)(i / 19);
        json_object_array_add(strings, json_object_new_string_len(text, 19));
    }
    g_autoptr(GString) out = g_string_new(NULL);
    lt_json_append(out, json);
    g_assert_cmpstr(out->str, ==, lt_json_text(json));
}
