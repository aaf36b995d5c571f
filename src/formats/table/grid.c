#include "formats/table/grid.h"

#include "base/array.h"
#include "formats/row/row.h"
#include "formats/row/unread.h"
#include "formats/table/margins.h"
#include "record/spelling.h"

enum { ROWS_TO_JUDGE = 30, NO_ROW = ROWS_TO_JUDGE };

struct lt_grid {
    lt_collector *collector;
    lt_grid_row held[ROWS_TO_JUDGE]; /* while the header is not known; then, what may be a footer */
    size_t n_held, held_bytes;
    bool can_shift, after_gap;
    GPtrArray *keys;
    GHashTable *questions; /* by key, from a second header */
    GArray *text_columns;  /* size_t */
    size_t n_rows;
    size_t named_extent; /* of the header, up to its last name */
};

lt_grid *lt_grid_new(lt_collector *collector, bool can_shift)
{
    lt_grid *grid = g_new0(lt_grid, 1);
    grid->collector = collector;
    grid->can_shift = can_shift;
    grid->questions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    collector->now.in_table = true;
    collector->now.dates.in_workbook = !can_shift;
    grid->text_columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    return grid;
}

static void drop_held(lt_grid *grid)
{
    for (; grid->n_held > 0; grid->n_held--)
        g_ptr_array_unref(grid->held[grid->n_held - 1].cells);
    grid->held_bytes = 0;
}

void lt_grid_free(lt_grid *grid)
{
    drop_held(grid);
    g_clear_pointer(&grid->keys, g_ptr_array_unref);
    g_array_unref(grid->text_columns);
    g_hash_table_unref(grid->questions);
    g_free(grid);
}

size_t lt_grid_width(const lt_grid *grid)
{
    return grid->keys ? grid->keys->len : 0;
}

/* LT_COLUMN_OTHER asks for any usual name. */
static bool names_column(const lt_grid *grid, const lt_grid_row *row, lt_column_kind wanted)
{
    for (size_t i = 0; i < row->extent; i++) {
        lt_column_kind kind = lt_column_kind_of(&grid->collector->columns, row->cells->pdata[i]);
        if (kind != LT_COLUMN_OTHER && (kind == wanted || wanted == LT_COLUMN_OTHER))
            return true;
    }
    return false;
}

static size_t count_filled(const lt_grid_row *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->extent; i++)
        count += !lt_text_is_blank(row->cells->pdata[i]);
    return count;
}

/* A title is narrower than most of the rows under it. */
static bool is_title(const lt_grid *grid, size_t index)
{
    size_t n_wider = 0;
    for (size_t i = index + 1; i < grid->n_held; i++)
        n_wider += grid->held[i].extent > grid->held[index].extent;
    return n_wider * 2 > grid->n_held - index - 1;
}

/* Under a row as full as itself, a row is data, whatever its cells say. */
static bool could_be_header(const lt_grid *grid, size_t index)
{
    const lt_grid_row *row = &grid->held[index];
    return index == 0 || row->after_gap ||
           (count_filled(row - 1) < count_filled(row) && !lt_row_names_answer_kinds(row));
}

static size_t find_header(const lt_grid *grid)
{
    bool optional = grid->collector->options.text_optional;
    size_t first_wide = NO_ROW, first_named = NO_ROW;
    if (grid->collector->options.header_line && grid->n_held > 0)
        return 0;
    for (size_t i = 0; i < grid->n_held; i++) {
        if (!could_be_header(grid, i))
            continue;
        bool wide = !is_title(grid, i),
             named = names_column(grid, &grid->held[i], optional ? LT_COLUMN_OTHER : LT_COLUMN_TEXT);
        bool under_a_table =
            first_wide != NO_ROW && !grid->held[i].after_gap && (optional || i > first_wide + 1);
        if (wide && named && !under_a_table)
            return i;
        first_wide = wide ? MIN(first_wide, i) : first_wide;
        first_named = named && !under_a_table ? MIN(first_named, i) : first_named;
        /* Names on the first row, with no gap after them, head rows that have too many cells. */
        if (first_named == 0 && grid->held[0].extent > 1 && grid->n_held > 1 && !grid->held[1].after_gap)
            return 0;
    }
    return optional ? first_wide : first_named;
}

static bool set_keys(lt_grid *grid, const lt_grid_row *header, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    grid->keys = g_ptr_array_new_with_free_func(g_free);
    grid->named_extent = header->extent;
    const char *first_repeated = NULL;
    for (size_t i = 0; i < header->cells->len; i++) {
        g_autofree char *key = lt_column_key(header->cells->pdata[i]);
        bool repeated = g_hash_table_contains(seen, key);
        bool text = lt_column_kind_of(&grid->collector->columns, key) == LT_COLUMN_TEXT;
        if (text && !repeated)
            g_array_append_val(grid->text_columns, i);
        if (text && repeated && !grid->collector->options.text_optional)
            return lt_fail_at(error, grid->collector->file, header->line,
                              "two columns are named `%s`; rename one", key);
        if (repeated && !first_repeated)
            first_repeated = g_hash_table_lookup(seen, key);
        g_ptr_array_add(grid->keys,
                        *key && !repeated ? g_steal_pointer(&key) : g_strdup_printf("column_%zu", i + 1));
        g_hash_table_add(seen, grid->keys->pdata[i]);
    }
    if (first_repeated && grid->collector->options.keep_fields)
        lt_collector_guess(grid->collector, 0,
                           "two columns are named `%s`; the first is the one that is read", first_repeated);
    return true;
}

/* As where files were joined. */
static bool repeats_header(const lt_grid *grid, const lt_grid_row *row)
{
    if (row->extent != grid->named_extent || row->extent < 2)
        return false;
    for (size_t i = 0; i < row->extent; i++) {
        const char *cell = row->cells->pdata[i];
        cell += g_str_has_prefix(cell, "\uFEFF") ? 3 : 0;
        if (g_ascii_strcasecmp(cell, grid->keys->pdata[i]) != 0)
            return false;
    }
    return true;
}

/* A blank last cell hides that a comma in the text has shifted the rest, but the space after it shows. */
static bool is_shifted(const lt_grid *grid, const lt_grid_row *row)
{
    if (!grid->can_shift || row->cells->len <= grid->keys->len)
        return false;
    for (size_t i = 0; i < grid->text_columns->len; i++) {
        size_t column = g_array_index(grid->text_columns, size_t, i);
        char *const *cells = (char **)row->cells->pdata + column;
        if (column + 1 < row->extent && *cells[0] != ' ' && *cells[1] == ' ' && !lt_text_is_blank(cells[1]))
            return true;
    }
    return row->extent > grid->keys->len;
}

static lt_json *new_fields(lt_grid *grid, const lt_grid_row *row)
{
    lt_json *fields = json_object_new_object();
    /* Only the first row is padded in full, so that time follows the file's size and not the header's width.
     * Separators at the ends of lines make no columns. */
    size_t width = grid->n_rows++ == 0 ? grid->named_extent : MIN(grid->named_extent, row->cells->len);
    width = MAX(width, MIN(row->extent, grid->keys->len));
    /* Only a record that keeps its fields outlives the keys. */
    unsigned flags = grid->collector->options.keep_fields ? 0 : JSON_C_OBJECT_KEY_IS_CONSTANT;
    for (size_t i = 0; i < width; i++)
        json_object_object_add_ex(fields, grid->keys->pdata[i],
                                  json_object_new_string(i < row->cells->len ? row->cells->pdata[i] : ""),
                                  flags);
    LT_FOR_EACH (const size_t, column, grid->text_columns)
        if (*column >= width)
            lt_json_set_string(fields, grid->keys->pdata[*column], "");
    return fields;
}

static bool starts_with_text(const lt_grid *grid)
{
    return grid->text_columns->len > 0 && g_array_index(grid->text_columns, size_t, 0) == 0;
}

/* Where a text with a line break has no quotes, the rest of it looks like a row. */
static bool is_rest_of_text(const lt_grid *grid, const lt_grid_row *row)
{
    const char *first = row->extent ? row->cells->pdata[0] : "";
    if (!grid->can_shift || starts_with_text(grid) || lt_reads_data_set(&grid->collector->options))
        return false;
    if (row->cells->len < grid->named_extent)
        return row->cells->len == 1 ? lt_text_has_words(first) : lt_text_is_prose(first);
    return lt_text_says_i(first) &&
           lt_column_kind_of_key(&grid->collector->columns, grid->keys->pdata[0]) != LT_COLUMN_OTHER;
}

static bool put_data(lt_grid *grid, const lt_grid_row *row, GError **error)
{
    if (is_shifted(grid, row))
        return lt_fail_at(error, grid->collector->file, row->line,
                          "the row has %u cells but the header has %u; put quotes around text that holds the "
                          "separator, or name every column",
                          row->cells->len, grid->keys->len);
    if (is_rest_of_text(grid, row))
        return lt_fail_at(
            error, grid->collector->file, row->line,
            "this looks like the rest of the text above it; put quotes around text that holds a line break");
    if (repeats_header(grid, row))
        return true;
    /* In a worksheet, a remark may stand beside the table. */
    while (grid->keys->len < row->extent && !grid->collector->options.keep_fields)
        g_ptr_array_add(grid->keys, g_strdup_printf("column_%u", grid->keys->len + 1));
    g_autoptr(lt_json) fields = new_fields(grid, row);
    grid->collector->spare_row = fields;
    bool is_put = lt_put_row(
        grid->collector, fields,
        &(lt_row_place){.line = row->line, .questions = grid->questions, .skipped = row->skipped}, error);
    grid->collector->spare_row = NULL;
    return is_put;
}

/* A title or a footer is nobody's row. One that may be somebody's words keeps its place, to be read as a
 * note. */
static bool put_margin(lt_grid *grid, const lt_grid_row *row, bool (*may_be_own)(const char *),
                       GError **error)
{
    g_autofree char *text = NULL;
    for (size_t i = 0; i < row->extent && !lt_reads_data_set(&grid->collector->options); i++) {
        if (may_be_own && may_be_own(row->cells->pdata[i]))
            lt_text_append(&text, row->cells->pdata[i]);
        else if (!lt_collector_put_margin(grid->collector, row->cells->pdata[i], error))
            return false;
    }
    return lt_collector_put_note(grid->collector, text, "outside the table", row->line, error);
}

/* A total, or a remark in the first cell that stands apart. In the text's column, "Total" may be an answer.
 */
static bool could_be_footer(const lt_grid *grid, const lt_grid_row *row)
{
    bool under_text = starts_with_text(grid);
    bool stands_apart = row->after_gap || grid->n_held > 0;
    bool is_remark = row->extent == 1 && grid->named_extent > 1 && !under_text &&
                     (strchr(row->cells->pdata[0], ' ') || lt_text_is_phrase(row->cells->pdata[0])) &&
                     (stands_apart || strchr("#(", *(char *)row->cells->pdata[0]));
    return grid->n_rows > 0 &&
           (is_remark || ((stands_apart || !under_text) && lt_row_is_total(row, stands_apart)));
}

static void hold(lt_grid *grid, const lt_grid_row *row)
{
    for (size_t i = 0; i < row->extent; i++)
        grid->held_bytes += strlen(row->cells->pdata[i]);
    grid->held[grid->n_held++] = *row;
    g_ptr_array_ref(row->cells);
}

static bool can_hold_more(const lt_grid *grid)
{
    return grid->n_held < ROWS_TO_JUDGE && grid->held_bytes < LT_RECORD_MAX_BYTES;
}

/* `next` is the row after it, if that has come. */
static bool put_under_header(lt_grid *grid, const lt_grid_row *row, const lt_grid_row *next, GError **error)
{
    if (grid->n_rows == 0 && lt_row_is_subheader(row, next)) {
        for (size_t i = 0; i < MIN(row->extent, grid->keys->len); i++)
            if (lt_question_of(row->cells->pdata[i], NULL))
                g_hash_table_insert(grid->questions, g_strdup(grid->keys->pdata[i]),
                                    g_strdup(row->cells->pdata[i]));
        return true;
    }
    if (can_hold_more(grid) && could_be_footer(grid, row)) {
        hold(grid, row);
        return true;
    }
    bool good = true;
    for (size_t i = 0; good && i < grid->n_held; i++)
        good = put_data(grid, &grid->held[i], error);
    drop_held(grid);
    return good && put_data(grid, row, error);
}

bool lt_grid_pause(lt_grid *grid, GError **error)
{
    size_t header = grid->keys ? NO_ROW : find_header(grid), count = grid->n_held;
    if (header == NO_ROW)
        return true;
    if (header > 0)
        lt_collector_guess(
            grid->collector, 0,
            "the header is on line %zu, and what is above it gets no scores; see --header-line",
            grid->held[header].line);
    g_autofree lt_grid_row *rows = g_memdup2(grid->held, sizeof grid->held);
    grid->n_held = grid->held_bytes = 0;
    bool good = set_keys(grid, &rows[header], error);
    for (size_t i = 0; good && i < header; i++)
        good = put_margin(grid, &rows[i], lt_text_says_i, error);
    for (size_t i = header + 1; good && i < count; i++)
        good = put_under_header(grid, &rows[i], i + 1 < count ? &rows[i + 1] : NULL, error);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_unref(rows[i].cells);
    return good;
}

static bool settle_header(lt_grid *grid, GError **error)
{
    return lt_grid_pause(grid, error) &&
           (grid->keys || grid->n_held == 0 || lt_fail_no_text(grid->collector, grid->held[0].line, error));
}

bool lt_grid_finish(lt_grid *grid, GError **error)
{
    if (!settle_header(grid, error))
        return false;
    if (grid->n_held > 0)
        lt_collector_guess(grid->collector, 0, "the totals or notes from line %zu on get no scores",
                           grid->held[0].line);
    bool good = true;
    for (size_t i = 0; good && i < grid->n_held; i++)
        good = put_margin(grid, &grid->held[i], lt_text_is_prose, error);
    drop_held(grid);
    return good;
}

static void take_off_guards(GPtrArray *cells)
{
    for (size_t i = 0; i < cells->len; i++) {
        char *cell = cells->pdata[i];
        if (*cell == '\'' && lt_cell_needs_guard(cell + 1))
            memmove(cell, cell + 1, strlen(cell));
    }
}

/* Blank rows and comments above the header count for nothing. But pandas writes "" for a missing text in a
 * table of one column, and that row keeps its place. */
static bool is_gap(const lt_grid *grid, const lt_grid_row *row)
{
    if (row->extent > 0)
        return !grid->keys && grid->n_held == 0 && g_str_has_prefix(row->cells->pdata[0], "# ") &&
               !lt_text_says_i(row->cells->pdata[0]) && !names_column(grid, row, LT_COLUMN_OTHER);
    if (!grid->can_shift || row->cells->len != 1 || *(char *)row->cells->pdata[0])
        return true;
    return grid->keys ? grid->keys->len > 1
                      : grid->n_held == 0 || grid->held[0].cells->len > 1 ||
                            !names_column(grid, grid->held, LT_COLUMN_TEXT);
}

bool lt_grid_put(lt_grid *grid, GPtrArray *cells, size_t line, const char *skipped, GError **error)
{
    g_autoptr(GPtrArray) owned = cells;
    lt_grid_row row = {
        .cells = cells, .line = line, .extent = cells->len, .after_gap = grid->after_gap, .skipped = skipped};
    while (row.extent > 0 && lt_text_is_blank(cells->pdata[row.extent - 1]))
        row.extent--;
    grid->after_gap = is_gap(grid, &row) || line < (size_t)grid->collector->options.header_line;
    if (grid->after_gap)
        return row.extent == 0 || line < (size_t)grid->collector->options.header_line ||
               put_margin(grid, &row, NULL, error);
    take_off_guards(cells);
    if (grid->keys)
        return put_under_header(grid, &row, NULL, error);
    hold(grid, &row);
    return can_hold_more(grid) || settle_header(grid, error);
}
