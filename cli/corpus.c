#include "cli/corpus.h"

#include "report/cells.h"
#include "report/table.h"

#include <stdio.h>

enum { SUMMARY_CELLS = 100, LABEL_CELLS = 24 };

static bool put_row(void *writer, lt_json *row, GError **error)
{
    if (g_str_equal(lt_writer_format(writer), "table"))
        cli_progress_clear();
    return lt_writer_put(writer, row, error);
}

lt_row_sink cli_writer_sink(lt_writer *writer)
{
    return (lt_row_sink){put_row, writer};
}

void cli_split_commas(char ***values)
{
    g_autofree char *joined = *values ? g_strjoinv(",", *values) : NULL;
    g_strfreev(*values);
    *values = joined && *joined ? g_strsplit(joined, ",", -1) : NULL;
    for (char **value = *values; value && *value; value++)
        g_strstrip(*value);
}

void cli_show_summary(const cli_call *call, const lt_column *columns, const lt_json *rows)
{
    if (!call->observer)
        return;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (size_t i = 0; i < lt_json_length(rows); i++)
        g_ptr_array_add(all, json_object_array_get_idx(rows, i));
    g_autoptr(GArray) own_columns = columns ? NULL : lt_columns_of_row(all->pdata[0]);
    if (own_columns)
        g_array_index(own_columns, lt_column, 0).width = LABEL_CELLS;
    lt_table *table =
        lt_table_new(columns ? columns : (lt_column *)own_columns->data, all, SUMMARY_CELLS, false);
    g_autoptr(GString) text = g_string_new(NULL);
    lt_table_append_header(table, text);
    for (size_t i = 0; i < all->len; i++)
        lt_table_append_row(table, all->pdata[i], text);
    lt_table_free(table);
    cli_progress_clear();
    fputs(text->str, stderr);
}
