#include "base/values.h"

#include <math.h>

double lt_number_parse(const char *text)
{
    char *end;
    double value = g_ascii_strtod(text, &end);
    bool is_decimal = !strpbrk(text, "xX");
    return end > text && !end[strspn(end, " \t")] && is_decimal && isfinite(value) ? value : NAN;
}

bool lt_option_number(const char *option, const char *text, lt_range range, double *value, GError **error)
{
    *value = lt_number_parse(text);
    double most = range.most != 0 ? range.most : range.whole ? G_MAXINT : G_MAXDOUBLE;
    if (*value >= range.least && *value <= most && (!range.whole || *value == floor(*value)))
        return true;
    const char *whole = range.whole ? "whole " : "";
    if (range.most == 0 && !(*value > most))
        return lt_fail_option(error, option, "takes a %snumber from %.10g up", whole, range.least);
    return lt_fail_option(error, option, "takes a %snumber from %.10g to %.10g", whole, range.least, most);
}

int lt_option_choice(const char *option, const char *text, const char *const *choices, GError **error)
{
    for (int i = 0; choices[i]; i++)
        if (g_str_equal(text, choices[i]))
            return i;
    g_autofree char *alternatives = lt_list_alternatives(choices);
    lt_fail_option(error, option, "takes %s", alternatives);
    return -1;
}

char **lt_list_split(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ",", -1);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part))
            g_strv_builder_add(kept, *part);
    return g_strv_builder_end(kept);
}

char *lt_list_alternatives(const char *const *words)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; words[i]; i++)
        g_string_append_printf(text, "%s%s", i == 0 ? "" : words[i + 1] ? ", " : " or ", words[i]);
    return g_string_free(text, FALSE);
}

bool lt_has_letter_or_digit(const char *text)
{
    for (; *text; text = g_utf8_next_char(text))
        if (g_unichar_isalnum(g_utf8_get_char(text)))
            return true;
    return false;
}
