/* One streaming reader for every kind of text input. Memory does not grow with the file. */
#pragma once

#include "io/file_ref.h"
#include "record/options.h"
#include "record/record.h"

typedef struct lt_reader lt_reader;

/* "-" is standard input. `options` may be NULL. */
lt_reader *lt_reader_open(const char *path, const lt_read_options *options, GError **error);
/* Reads from memory. `name` stands in for the path: in messages, and as a hint of the format. */
lt_reader *lt_reader_open_bytes(GBytes *bytes, const char *name, const lt_read_options *options,
                                GError **error);
lt_reader *lt_reader_open_file(const lt_file_ref *file, const lt_read_options *options, GError **error);
void lt_reader_free(lt_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_reader, lt_reader_free)

/* The next record; NULL at the end, or on an error, which is then set. */
lt_record *lt_reader_next(lt_reader *reader, GError **error);
/* For a data set in JSON Lines. If the next row is a whole line that has not been read yet, shows it to
 * `take`, with its line break. True if that has taken it, and so no record is made of it. */
bool lt_reader_offer_line(lt_reader *reader, bool (*take)(void *data, const char *line, size_t size),
                          void *data);
/* False when the next record would have to wait for a pipe or a terminal: answer what is in hand first. */
bool lt_reader_ready(lt_reader *reader);
/* The share of the file that has been read, from 0 to 1; NAN for a pipe. */
double lt_reader_progress(const lt_reader *reader);

/* The records that are left, or every record of a file, in an array that owns them. */
GPtrArray *lt_reader_rest(lt_reader *reader, GError **error);
GPtrArray *lt_records_load(const char *path, const lt_read_options *options, GError **error);
/* The records of these tables, with their fields. More than `most` are an error. */
GPtrArray *lt_tables_load_at_most(char *const *paths, const lt_read_options *options, size_t most,
                                  GError **error);
static inline GPtrArray *lt_tables_load(char *const *paths, const lt_read_options *options, GError **error)
{
    return lt_tables_load_at_most(paths, options, G_MAXINT, error);
}
