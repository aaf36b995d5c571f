/* Each part of the zip is streamed through libxml2, one element of interest in memory at a time. Only the
 * shared strings are kept whole. Dates stay serial numbers, which the reader of dates knows. */
#include "input/workbook.h"

#include "input/grid.h"

#include <libxml/xmlreader.h>

/* Real workbooks unpack to 5-30 times their size; deflate can reach 1,000. */
enum {
    MAX_EXPANSION = 200,
    MAX_STRINGS_MIB = 512,
    MAX_COLUMNS = 16384,
    MAX_SHEETS_TRIED = 32,
    ESCAPE_BYTES = 7
};

static const char workbook_part[] = "xl/workbook.xml";

struct lt_workbook {
    lt_archive *archive;
    lt_intake *intake;
    GPtrArray *sheets; /* their parts, in the order of the tabs */
    size_t n_opened;
    GString *strings;      /* each ends with a NUL */
    GArray *string_starts; /* size_t */
    lt_grid *grid;
    GError *first_refusal; /* why the first sheet was not read */
    size_t row_number;
    /* The part being read. */
    lt_source *source;
    xmlTextReader *xml;
    bool on_element;
    size_t total_bytes, element_bytes;
    GError *failure;
};

bool lt_workbook_recognise(const lt_archive *archive)
{
    return g_strv_contains(lt_archive_members(archive), workbook_part);
}

static void refuse(lt_workbook *self, const char *cause)
{
    if (!self->failure)
        lt_fail_at(&self->failure, self->intake->file, 0, "%s", cause);
}

static void refuse_as_damaged(void *self, G_GNUC_UNUSED xmlError *detail)
{
    refuse(self, "the workbook is cut off or damaged");
}

static void count_bytes(lt_workbook *self, size_t count)
{
    self->total_bytes += count;
    self->element_bytes += count;
    if (self->total_bytes > LT_RECORD_MAX_BYTES + MAX_EXPANSION * lt_archive_size(self->archive))
        refuse(self, "the workbook unpacks to over 200 times its size; save it as CSV");
    if (self->element_bytes > LT_RECORD_MAX_BYTES && !self->failure)
        lt_fail_too_long(&self->failure, self->intake->file, self->row_number + 1);
}

static int read_part(void *data, char *buffer, int size)
{
    lt_workbook *self = data;
    gssize count = lt_source_read(self->source, buffer, size, NULL);
    if (count < 0)
        refuse_as_damaged(self, NULL);
    count_bytes(self, MAX(count, 0));
    /* An end, since libxml2 would print a failure. */
    return self->failure ? 0 : (int)count;
}

static void close_part(lt_workbook *self)
{
    g_clear_pointer(&self->xml, xmlFreeTextReader);
    g_clear_pointer(&self->source, lt_source_free);
}

static void open_part(lt_workbook *self, const char *part)
{
    close_part(self);
    self->on_element = false;
    self->source = self->failure ? NULL : lt_archive_open_member(self->archive, part, &self->failure);
    if (!self->source)
        return;
    self->xml = xmlReaderForIO(read_part, NULL, self, NULL, NULL, XML_PARSE_NONET | XML_PARSE_COMPACT);
    if (self->xml)
        xmlTextReaderSetStructuredErrorHandler(self->xml, (xmlStructuredErrorFunc)refuse_as_damaged, self);
    else
        refuse_as_damaged(self, NULL);
}

/* The part's next element of this name, with all that is in it; NULL at the end or on a failure. */
static const xmlNode *next_element(lt_workbook *self, const char *name)
{
    self->element_bytes = 0;
    while (!self->failure && (self->on_element ? xmlTextReaderNext : xmlTextReaderRead)(self->xml) == 1) {
        int type = xmlTextReaderNodeType(self->xml);
        if (type == XML_READER_TYPE_DOCUMENT_TYPE)
            refuse_as_damaged(self, NULL);
        self->on_element =
            type == XML_READER_TYPE_ELEMENT && g_str_equal(xmlTextReaderConstLocalName(self->xml), name);
        if (self->on_element)
            return xmlTextReaderExpand(self->xml);
    }
    return NULL;
}

static bool is_named(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && g_str_equal(node->name, name);
}

static const char *attribute(const xmlNode *node, const char *name)
{
    for (const xmlAttr *item = node->properties; item; item = item->next)
        if (g_str_equal(item->name, name) && item->children && item->children->content)
            return (const char *)item->children->content;
    return "";
}

/* Excel writes a control character as _x000D_. */
static void append_unescaped(GString *text, const char *p)
{
    while (*p) {
        bool escape =
            p[0] == '_' && p[1] == 'x' && strspn(p + 2, "0123456789ABCDEFabcdef") == 4 && p[6] == '_';
        gunichar c = escape ? g_ascii_strtoull(p + 2, NULL, 16) : 0;
        if (!escape)
            g_string_append_c(text, *p);
        else if (c != '\r' || p[ESCAPE_BYTES] != '\n')
            g_string_append_unichar(text, c && g_unichar_validate(c) ? c : ' ');
        p += escape ? ESCAPE_BYTES : 1;
    }
}

/* A cell's value or runs of text, without its formula and phonetic hints. */
static void append_text(GString *text, const xmlNode *node)
{
    bool holds_text = is_named(node, "t") || is_named(node, "v");
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (holds_text && (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE))
            append_unescaped(text, (const char *)child->content);
        else if (child->type == XML_ELEMENT_NODE && !is_named(child, "rPh"))
            append_text(text, child);
    }
}

static void read_strings(lt_workbook *self, const char *part)
{
    open_part(self, part);
    for (const xmlNode *item; (item = next_element(self, "si"));) {
        g_array_append_val(self->string_starts, self->strings->len);
        append_text(self->strings, item);
        g_string_append_c(self->strings, '\0');
        if (self->strings->len + self->string_starts->len * sizeof(size_t) > (size_t)MAX_STRINGS_MIB << 20)
            refuse(self, "the workbook holds over 512 MiB of text; save it as CSV");
    }
}

static void read_index(lt_workbook *self)
{
    g_autoptr(GHashTable) parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const char *strings_part = NULL;
    open_part(self, "xl/_rels/workbook.xml.rels");
    for (const xmlNode *link; (link = next_element(self, "Relationship"));) {
        const char *target = attribute(link, "Target"), *id = attribute(link, "Id");
        if (g_hash_table_contains(parts, id))
            continue;
        char *part = *target == '/' ? g_strdup(target + 1) : g_strconcat("xl/", target, NULL);
        g_hash_table_insert(parts, g_strdup(id), part);
        strings_part = g_str_has_suffix(attribute(link, "Type"), "/sharedStrings") ? part : strings_part;
    }
    open_part(self, workbook_part);
    const xmlNode *properties = next_element(self, "workbookPr");
    self->intake->dates.serials_from_1904 = properties && strpbrk(attribute(properties, "date1904"), "1t");
    open_part(self, workbook_part);
    for (const xmlNode *sheet; (sheet = next_element(self, "sheet"));) {
        const char *part = g_hash_table_lookup(parts, attribute(sheet, "id"));
        if (part && !strstr(attribute(sheet, "state"), "idden") && self->sheets->len < MAX_SHEETS_TRIED)
            g_ptr_array_add(self->sheets, g_strdup(part));
    }
    if (strings_part && g_strv_contains(lt_archive_members(self->archive), strings_part))
        read_strings(self, strings_part);
}

static void open_next_sheet(lt_workbook *self)
{
    g_clear_pointer(&self->grid, lt_grid_free);
    self->grid = lt_grid_new(self->intake, false);
    self->row_number = 0;
    open_part(self, self->sheets->pdata[self->n_opened++]);
}

lt_workbook *lt_workbook_open(lt_archive *archive, lt_intake *intake, GError **error)
{
    g_autoptr(lt_workbook) self = g_new(lt_workbook, 1);
    *self =
        (lt_workbook){archive, intake, g_ptr_array_new_with_free_func(g_free), .strings = g_string_new(NULL),
                      .string_starts = g_array_new(FALSE, FALSE, sizeof(size_t))};
    read_index(self);
    if (self->sheets->len > 0)
        open_next_sheet(self);
    else
        refuse(self, "the workbook has no visible sheet");
    if (!self->failure)
        return g_steal_pointer(&self);
    g_propagate_error(error, g_steal_pointer(&self->failure));
    return NULL;
}

void lt_workbook_free(lt_workbook *workbook)
{
    close_part(workbook);
    g_clear_pointer(&workbook->grid, lt_grid_free);
    g_ptr_array_unref(workbook->sheets);
    g_string_free(workbook->strings, TRUE);
    g_array_unref(workbook->string_starts);
    g_clear_error(&workbook->first_refusal);
    g_clear_error(&workbook->failure);
    g_free(workbook);
}

static char *cell_text(lt_workbook *self, const xmlNode *cell)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_text(text, cell);
    const char *type = attribute(cell, "t");
    if (text->len > 0 && g_str_equal(type, "b"))
        return g_strdup(*text->str == '0' ? "FALSE" : "TRUE");
    if (text->len == 0 || !g_str_equal(type, "s"))
        return g_strdup(text->str);
    guint64 index = g_ascii_strtoull(text->str, NULL, 10);
    if (index >= self->string_starts->len) {
        refuse_as_damaged(self, NULL);
        return g_strdup("");
    }
    const char *shared = self->strings->str + g_array_index(self->string_starts, size_t, index);
    count_bytes(self, strlen(shared));
    return g_strdup(shared);
}

/* Empty cells are left out of the file; a reference such as "AB12" says where the next one stands. */
static GPtrArray *row_cells(lt_workbook *self, const xmlNode *row)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (const xmlNode *cell = row->children; cell && !self->failure; cell = cell->next) {
        if (!is_named(cell, "c") || (!cell->children && *attribute(cell, "r")))
            continue;
        size_t column = 0;
        for (const char *p = attribute(cell, "r"); g_ascii_isupper(*p) && column <= MAX_COLUMNS; p++)
            column = column * 26 + (*p - 'A' + 1);
        if (MAX(column, cells->len) > MAX_COLUMNS)
            refuse_as_damaged(self, NULL);
        while (cells->len + 1 < column && !self->failure)
            g_ptr_array_add(cells, g_strdup(""));
        g_ptr_array_add(cells, cell_text(self, cell));
    }
    count_bytes(self, cells->len);
    return cells;
}

static bool put_row(lt_workbook *self, const xmlNode *row, GError **error)
{
    size_t number = MAX(g_ascii_strtoull(attribute(row, "r"), NULL, 10), self->row_number + 1);
    if (number > self->row_number + 1)
        lt_grid_put(self->grid, g_ptr_array_new(), number - 1, NULL);
    self->row_number = number;
    g_autoptr(GPtrArray) cells = row_cells(self, row);
    return self->failure || lt_grid_put(self->grid, g_steal_pointer(&cells), number, error);
}

bool lt_workbook_step(lt_workbook *workbook, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    const xmlNode *row = next_element(workbook, "row");
    if (row && put_row(workbook, row, &refusal))
        return true;
    if (!refusal)
        lt_grid_finish(workbook->grid, &refusal);
    if (workbook->failure) {
        g_propagate_error(error, g_steal_pointer(&workbook->failure));
        return false;
    }
    if (lt_grid_width(workbook->grid) == 0) {
        if (!workbook->first_refusal)
            workbook->first_refusal = g_steal_pointer(&refusal);
        if (workbook->n_opened < workbook->sheets->len) {
            open_next_sheet(workbook);
            return true;
        }
        g_clear_error(&refusal);
        refusal = g_steal_pointer(&workbook->first_refusal);
    }
    if (refusal)
        g_propagate_error(error, g_steal_pointer(&refusal));
    else if (workbook->sheets->len > 1)
        lt_observer_warn(workbook->intake->options.observer, "%s: only sheet %zu of %u was read",
                         workbook->intake->file, workbook->n_opened, workbook->sheets->len);
    return false;
}
