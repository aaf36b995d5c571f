#include "cli/corpus.h"

#include "output/table.h"

#include <stdio.h>

enum { SUMMARY_CELLS = 100 };

cli_rows *cli_rows_open(const cli_call *call, const char *path, GError **error)
{
    lt_writer *writer = cli_open_writer_at((lt_write_options){path, call->format}, error);
    if (!writer)
        return NULL;
    cli_rows *rows = g_new(cli_rows, 1);
    *rows = (cli_rows){.writer = writer,
                       .observer = call->observer,
                       .is_table = lt_writer_is(writer, "table"),
                       .is_csv = lt_writer_is(writer, "csv")};
    return rows;
}

static bool has_other_members(lt_json *row, const lt_json *first_row)
{
    json_object_object_foreach (row, name, value) {
        lt_json *known;
        if (!json_object_object_get_ex(first_row, name, &known)) {
            if (value)
                return true;
        } else if (json_object_is_type(known, json_type_object) && value &&
                   (!json_object_is_type(value, json_type_object) || has_other_members(value, known))) {
            return true;
        }
    }
    return false;
}

static void check_members(cli_rows *rows, lt_json *row)
{
    if (!rows->first_row)
        rows->first_row = json_object_get(row);
    if (!has_other_members(row, rows->first_row))
        return;
    lt_observer_warn(
        rows->observer,
        "later rows have columns that the first has not, and CSV leaves them out; use --format jsonl");
    rows->observer = NULL;
}

static bool put_row(void *data, const char *text, GError **error)
{
    cli_rows *rows = data;
    if (!rows->is_table && !rows->is_csv)
        return lt_writer_put_text(rows->writer, text, error);
    g_autoptr(lt_json) row = lt_json_parse(text, strlen(text), error);
    if (rows->is_table)
        cli_progress_clear();
    if (row && rows->is_csv && rows->observer)
        check_members(rows, row);
    return row && lt_writer_put(rows->writer, row, error);
}

static bool expect_row(void *data, const char *text, GError **error)
{
    cli_rows *rows = data;
    rows->observer = NULL;
    g_autoptr(lt_json) row = lt_json_parse(text, strlen(text), error);
    return row && lt_writer_expect(rows->writer, row, error);
}

lt_row_sink cli_rows_sink(cli_rows *rows)
{
    return (lt_row_sink){.put = put_row, .expect = rows->is_csv ? expect_row : NULL, .data = rows};
}

lt_inputs cli_corpus_inputs(const cli_call *call)
{
    return (lt_inputs){.paths = call->arguments, .options = call->read, .pool = call->pool};
}

void cli_rows_free(cli_rows *rows)
{
    lt_writer_free(rows->writer);
    json_object_put(rows->first_row);
    g_free(rows);
}

void cli_show_table(const cli_call *call, const GPtrArray *rows)
{
    if (!call->observer || rows->len == 0)
        return;
    lt_table *table = lt_table_new(rows, SUMMARY_CELLS, false);
    g_autoptr(GString) text = g_string_new(NULL);
    lt_table_append_header(table, rows->pdata[0], text);
    for (size_t i = 0; i < rows->len; i++)
        lt_table_append_row(table, rows->pdata[i], text);
    lt_table_free(table);
    cli_progress_clear();
    fputs(text->str, stderr);
}
