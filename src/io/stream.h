/* A file as UTF-8 text: decompressed, converted from its charset, with every line ending as "\n" and every
 * NUL as a space. A fault is reported when the reader gets to it, after the good lines before it. */
#pragma once

#include "io/source.h"

/* The most that one line, row or JSON value may take. */
enum { LT_RECORD_MAX_MIB = 16, LT_RECORD_MAX_BYTES = LT_RECORD_MAX_MIB << 20 };

/* Refuses compressed data that has grown more than any text or recording does. Names no file. */
bool lt_check_expansion(double stored_bytes, double unpacked_bytes, GError **error);

typedef struct lt_stream lt_stream;

/* "-" is standard input. A byte-order mark names the charset; else `encoding` does, and NULL is UTF-8. */
lt_stream *lt_stream_open(const char *path, const char *encoding, GError **error);
/* Takes `source`, even on failure. `name` is for messages. */
lt_stream *lt_stream_new(lt_source *source, const char *name, const char *encoding, GError **error);
void lt_stream_free(lt_stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_stream, lt_stream_free)

/* The first 64 KiB or so of an unread stream, to tell its kind by; of a pipe, as many lines as have come. An
 * empty or binary file is an error. The text lasts until the next call on the stream. */
const char *lt_stream_head(lt_stream *stream, GError **error);

/* The next line without its ending, until the next call; NULL at the end, or on an error, which is then set.
 * `size` may be NULL. */
const char *lt_stream_line(lt_stream *stream, size_t *size, GError **error);
/* Likewise, but with the ending and no NUL after it, and a long or unfinished line comes in pieces. */
const char *lt_stream_piece(lt_stream *stream, size_t *size, GError **error);
/* Likewise, but the line stays unread, and it is NULL unless it has come whole. */
const char *lt_stream_peek_line(lt_stream *stream, size_t *size);
/* All that is left, for formats that are parsed whole. */
char *lt_stream_rest(lt_stream *stream, size_t max_mib, GError **error);

/* The line of what was read last, from 1. */
size_t lt_stream_line_number(const lt_stream *stream);
/* False when the next line would have to wait for a pipe or a terminal. */
bool lt_stream_ready(lt_stream *stream);
/* Whether part of a line has come, so that its writer is still at work. */
bool lt_stream_in_mid_line(const lt_stream *stream);
double lt_stream_progress(const lt_stream *stream);

/* Sets "FILE, line N: ..." as an input error, and returns false. Line 0 names the file alone. */
bool lt_fail_at(GError **error, const char *file, size_t line, const char *format, ...) G_GNUC_PRINTF(4, 5);
void lt_error_add_place(GError **error, const char *file, size_t line);
/* The error for a record past LT_RECORD_MAX_BYTES. */
bool lt_fail_too_long(GError **error, const char *file, size_t line);
