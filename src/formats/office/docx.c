/* A Word document as text, with a line for each paragraph. A table's row is a line too, with a colon before
 * its words, since a transcript in a table has the time and the speaker first. */
#include "base/regex.h"
#include "formats/format.h"
#include "formats/office/parts.h"

enum { MAX_TEXT_MIB = 64 };

/* A text box stands twice in the file. Words that were struck out with tracked changes are in `delText`. */
static void append_words(GString *text, const xmlNode *node)
{
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (child->type == XML_TEXT_NODE && lt_xml_is_named(node, "t"))
            g_string_append(text, (const char *)child->content);
        else if (lt_xml_is_named(child, "tab|br|cr|noBreakHyphen"))
            g_string_append(text, *child->name == 't' ? "\t" : *child->name == 'n' ? "-" : "\n");
        else if (child->type == XML_ELEMENT_NODE && !lt_xml_is_named(child, "pPr|Fallback|moveFrom"))
            append_words(text, child);
        if (lt_xml_is_named(child, "p"))
            g_string_append_c(text, '\n');
    }
}

static char *words_of(const xmlNode *node)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_words(text, node);
    return lt_text_trim(text->str);
}

/* `n_spoken` is how many of a row's cells reach up to its words, or 0 for all. A header such as "Speaker |
 * Text | Code" sets it, and gives nothing. The cells after the words go to `notes`. */
static char *line_of_row(const lt_columns *columns, const xmlNode *row, size_t *n_spoken, GString *notes)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    g_autofree char *last = NULL;
    size_t n_cells = 0;
    for (const xmlNode *cell = row->children; cell; cell = cell->next) {
        g_autofree char *words = lt_xml_is_named(cell, "tc|sdt") ? words_of(cell) : NULL;
        n_cells += words != NULL;
        if (!words || !*words)
            continue;
        if (*n_spoken && n_cells > *n_spoken) {
            g_string_append_printf(notes, "%s\n\n", words);
            continue;
        }
        g_string_append_printf(labels, "%s%s", labels->len ? " " : "", last ? last : "");
        g_free(last);
        last = g_steal_pointer(&words);
        if (!*n_spoken && n_cells > 1 && lt_column_kind_of(columns, last) == LT_COLUMN_TEXT &&
            !lt_text_is_prose(labels->str)) {
            *n_spoken = n_cells;
            return g_strdup("");
        }
    }
    if (!last)
        return g_strdup("");
    const char *between = labels->len == 0 ? "" : g_str_has_suffix(labels->str, ":") ? " " : ": ";
    return g_strconcat(labels->str, between, last, NULL);
}

static void check_size(lt_parts *xml, const GString *text)
{
    if (text->len > MAX_TEXT_MIB << 20)
        lt_parts_refuse(xml, "the document holds over 64 MiB of text; split it");
}

/* The head and foot of a page often name the study, so they make a row only where somebody says "I". */
static void add_margins(lt_collector *collector, lt_parts *xml, GString *notes)
{
    for (const char *const *part = lt_archive_members(xml->archive); *part; part++) {
        bool is_note = lt_matches("^word/(?:comments|footnotes|endnotes)\\.xml$", *part);
        if (!is_note && !lt_matches("^word/(?:head|foot)er\\d?\\.xml$", *part))
            continue;
        lt_parts_open(xml, *part);
        for (const xmlNode *node; (node = lt_parts_next(xml, "p"));) {
            g_autofree char *words = words_of(node);
            if (is_note ? *words : lt_text_says_i(words))
                g_string_append_printf(notes, "%s\n\n", words);
            else if (!xml->failure)
                lt_collector_put_margin(collector, words, &xml->failure);
            check_size(xml, notes);
        }
    }
}

static char *extract(lt_collector *collector, lt_archive *zip, GError **error)
{
    lt_parts xml = {zip, collector->file};
    g_autoptr(GString) text = g_string_new(NULL), notes = g_string_new(NULL);
    size_t n_spoken = 0;
    lt_parts_open(&xml, "word/document.xml");
    for (const xmlNode *node; (node = lt_parts_next(&xml, "p|tr"));) {
        bool is_row = lt_xml_is_named(node, "tr");
        n_spoken = is_row ? n_spoken : 0;
        g_autofree char *line =
            is_row ? line_of_row(&collector->columns, node, &n_spoken, notes) : words_of(node);
        g_string_append_printf(text, "%s%s", line, *line ? "\n" : "");
        check_size(&xml, text->len > notes->len ? text : notes);
    }
    add_margins(collector, &xml, notes);
    if (!xml.failure && !lt_reads_data_set(&collector->options))
        lt_collector_put_note(collector, g_strstrip(notes->str), "comments and footnotes", 1, &xml.failure);
    bool is_whole = lt_pass_on(error, xml.failure);
    lt_parts_clear(&xml);
    return is_whole ? g_string_free(g_steal_pointer(&text), FALSE) : NULL;
}

const lt_format lt_format_docx = {.extract = extract};
