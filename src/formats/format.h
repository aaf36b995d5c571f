/* A kind of input. The reader pushes it the input and it puts records in the collector, so that no format
 * ever waits for input itself. */
#pragma once

#include "io/archive.h"
#include "record/collector.h"

typedef struct {
    /* Text, a line at a time. Without `open`, the state is the collector. */
    bool (*recognise)(const lt_collector *collector, const char *head); /* optional */
    void *(*open)(lt_collector *collector, const char *head);
    void (*free)(void *state);
    bool (*feed)(void *state, const char *text, size_t size, size_t line, GError **error);
    /* Optional: no more is coming for now, so give what is whole. It is also called before `finish`. */
    bool (*pause)(void *state, GError **error);
    bool (*finish)(void *state, GError **error);
    /* Optional: whether the next line would be a row of its own, if it is a flat JSON object with a text. */
    bool (*is_between_rows)(const void *state);
    bool takes_pieces; /* of lt_stream_piece, in place of lines */

    /* Or one of these. */
    bool (*read_text)(lt_collector *collector, const char *text, GError **error);
    bool (*read_bytes)(lt_collector *collector, lt_source *source, GError **error);
    /* Of a zip: its text, which is then of any format; or a state that each `step` reads a row from, until
     * false. */
    char *(*extract)(lt_collector *collector, lt_archive *zip, GError **error);
    void *(*open_zip)(lt_collector *collector, lt_archive *zip, GError **error);
    bool (*step)(void *state, GError **error);
} lt_format;

extern const lt_format lt_format_text, lt_format_csv, lt_format_tsv, lt_format_json, lt_format_chat,
    lt_format_whatsapp, lt_format_dailydialog, lt_format_erisk, lt_format_subtitles, lt_format_textgrid,
    lt_format_xlsx, lt_format_docx, lt_format_statistics, lt_format_encoded;
