#include "input/json_prune.h"

#include "input/columns.h"

enum { MAX_KEY_BYTES = 64 };

/* The line ends with "\n", which stops every scan. Each gives the end of what it skipped, or NULL. */
static const char *skip_spaces(const char *p)
{
    while (*p == ' ')
        p++;
    return p;
}

static const char *skip_string(const char *p, const char *end)
{
    while ((p = memchr(p + 1, '"', end - p - 1))) {
        const char *escapes = p;
        while (escapes[-1] == '\\')
            escapes--;
        if ((p - escapes) % 2 == 0)
            return p + 1;
    }
    return NULL;
}

static const char *skip_nested(const char *p, const char *end)
{
    size_t depth = 0;
    while (p && *p != '\n') {
        depth += (*p == '{' || *p == '[') - (*p == '}' || *p == ']');
        p = *p == '"' ? skip_string(p, end) : p + 1;
        if (depth == 0)
            return p;
    }
    return NULL;
}

static const char *skip_literal(const char *start)
{
    const char *p = start;
    while (g_ascii_isalnum(*p) || *p == '.' || *p == '-' || *p == '+')
        p++;
    return p > start ? p : NULL;
}

static bool is_needed(const lt_intake *intake, const char *name, size_t size)
{
    char key[MAX_KEY_BYTES];
    if (size >= sizeof key)
        return true;
    for (size_t i = 0; i < size; i++) {
        key[i] = name[i];
        if (!g_ascii_islower(key[i]) && !g_ascii_isdigit(key[i]) && key[i] != '_')
            return true;
    }
    key[size] = '\0';
    return lt_column_is_read(intake, key);
}

/* Gives what follows the member: a comma or a brace. */
static const char *copy_member(const lt_intake *intake, const char *key, const char *end, GString *pruned)
{
    const char *key_end = *key == '"' ? skip_string(key, end) : NULL;
    if (!key_end || *skip_spaces(key_end) != ':')
        return NULL;
    const char *value = skip_spaces(skip_spaces(key_end) + 1);
    bool nested = *value == '{' || *value == '[';
    const char *value_end = nested || *value == '"' ? skip_nested(value, end) : skip_literal(value);
    if (!value_end)
        return NULL;
    if (nested || is_needed(intake, key + 1, key_end - key - 2)) {
        if (pruned->len > 1)
            g_string_append_c(pruned, ',');
        g_string_append_len(pruned, key, value_end - key);
    }
    return skip_spaces(value_end);
}

bool lt_json_prune(const lt_intake *intake, const char *line, const char *end, GString *pruned)
{
    if (*line != '{' || end[-1] != '\n' || (intake->options.keep_fields && !intake->options.only_fields))
        return false;
    g_string_assign(pruned, "{");
    const char *p = line;
    do
        p = copy_member(intake, skip_spaces(p + 1), end, pruned);
    while (p && *p == ',');
    g_string_append(pruned, "}\n");
    return p && *p == '}' && *skip_spaces(p + 1) == '\n';
}
