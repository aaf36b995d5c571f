#include "formats/table/frame_table.h"

#include "record/spelling.h"

#include <math.h>

enum { MAX_HOURS = 4, MAX_ROWS = MAX_HOURS * 3600 * 100, MAX_EXACT_DIGITS = 15 };

/* A corpus holds a billion of these, nearly all short decimals, for which this is exact and several times
 * quicker than strtod. */
static float read_number(const char *text, const char **end)
{
    static const double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *p = text + (*text == '-');
    guint64 digits = 0;
    int n_digits = 0, n_decimals = 0;
    for (; *p >= '0' && *p <= '9'; n_digits++)
        digits = 10 * digits + (*p++ - '0');
    if (*p == '.')
        for (p++; *p >= '0' && *p <= '9'; n_decimals++)
            digits = 10 * digits + (*p++ - '0');
    n_digits += n_decimals;
    if (n_digits == 0 || n_digits > MAX_EXACT_DIGITS || (*p | ' ') == 'e')
        return (float)g_ascii_strtod(text, (char **)end);
    *end = p;
    return (float)((double)(gint64)digits / (*text == '-' ? -powers[n_decimals] : powers[n_decimals]));
}

/* A gap as R writes it, -Inf as Excel saves it, or NaN as C on Windows prints it. */
static bool is_no_number(const char *cell, size_t size)
{
    g_autofree char *text = g_strndup(cell, size);
    return lt_cell_marks_gap(text) || g_str_equal(text, "#NAME?") || strstr(text, "1.#");
}

/* An empty cell is NaN. */
static bool read_row(const char *line, char separator, float *row, size_t n_columns)
{
    for (size_t i = 0; i < n_columns; i++) {
        const char *end = line;
        float value = *line == separator ? NAN : read_number(line, &end);
        row[i] = end == line ? NAN : value;
        while (*end == ' ')
            end++;
        if (*end && *end != separator) {
            end = strchrnul(end, separator);
            row[i] = NAN;
            if (!is_no_number(line, end - line))
                return false;
        }
        if (!*end)
            return i + 1 == n_columns;
        line = end + 1;
    }
    return !*line;
}

/* As a data frame adds one: names, or the columns' numbers from 0. */
static bool is_header(const char *line, char separator, size_t n_columns)
{
    g_auto(GStrv) cells = g_strsplit(line, (char[]){separator, '\0'}, (int)n_columns + 1);
    bool names = g_strv_length(cells) == n_columns, numbers = names;
    for (size_t i = 0; cells[i]; i++) {
        g_autofree char *number = g_strdup_printf("%zu", i);
        const char *end;
        read_number(cells[i], &end);
        names &= *cells[i] && end == cells[i] && !is_no_number(cells[i], strlen(cells[i]));
        numbers &= g_str_equal(cells[i], number);
    }
    return names || numbers;
}

GArray *lt_frame_table_read(const lt_file_ref *file, size_t n_columns, GError **error)
{
    g_autoptr(lt_stream) stream = lt_file_ref_stream(file, NULL, error);
    const char *head = stream ? lt_stream_head(stream, error) : NULL;
    if (!head)
        return NULL;
    char separator = strchr(head, ',') || !strpbrk(head, "\t;") ? ',' : *strpbrk(head, "\t;");
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(float));
    g_autoptr(GError) fault = NULL;
    for (const char *line; !fault && (line = lt_stream_line(stream, NULL, &fault));) {
        size_t start = values->len, number = lt_stream_line_number(stream);
        if (!line[strspn(line, " ")] || (start == 0 && is_header(line, separator, n_columns)))
            continue;
        if (number > MAX_ROWS)
            lt_fail_at(&fault, file->name, 0, "is longer than %d hours; split it, or give the audio",
                       MAX_HOURS);
        else if (!read_row(line, separator,
                           &g_array_index(g_array_set_size(values, start + n_columns), float, start),
                           n_columns))
            lt_fail_at(&fault, file->name, number,
                       "a row must be %zu numbers with commas between, without a column that numbers the "
                       "rows; unpack the file again",
                       n_columns);
    }
    return lt_pass_on(error, fault) ? g_steal_pointer(&values) : NULL;
}
