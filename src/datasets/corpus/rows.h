/* What the corpus jobs share: reading several files as one, and rows that keep their input's columns. */
#pragma once

#include "formats/reader.h"

typedef struct {
    bool (*put)(void *data, lt_json *row, GError **error);
    void *data;
    /* Optional: a job that holds its rows first shows each of them here, so that all members get a column. */
    bool (*expect)(void *data, lt_json *row, GError **error);
    /* Optional: takes a row as compact JSON, which is faster. */
    bool (*put_text)(void *data, const char *row, GError **error);
} lt_row_sink;

/* Gives the sink a row of compact JSON, in the form that it takes. */
bool lt_row_sink_put_text(const lt_row_sink *sink, const char *row, GError **error);

/* The records of several files, one after another. Set the first two members, and zero the rest. */
typedef struct {
    char *const *paths; /* ends with NULL */
    lt_read_options options;
    size_t index; /* of the file being read */
    lt_reader *reader;
} lt_inputs;

/* Fails on the first file that cannot be read, before any work is spent on the others. */
bool lt_inputs_check(const lt_inputs *inputs, GError **error);
/* NULL at the end, or on an error, which is then set. */
lt_record *lt_inputs_next(lt_inputs *inputs, GError **error);
void lt_inputs_show_progress(const lt_inputs *inputs, const lt_observer *observer, const char *task);
/* Gives each record to `take`, showing progress under the name of `task`. */
bool lt_inputs_each(lt_inputs *inputs, const char *task,
                    bool (*take)(void *data, lt_record *record, GError **error), void *data, GError **error);
void lt_inputs_clear(lt_inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_inputs, lt_inputs_clear)

/* A key for the record's author, or else for its conversation in file `file_index`; 0 when it has neither. */
uint64_t lt_record_author_key(const lt_record *record, size_t file_index);

/* Whether a field's text, which need not end with a NUL, is written as a number. */
bool lt_field_becomes_number(const char *name, const char *text, size_t size);
/* Owned: a kept field's value. A table's cell that holds a plain number becomes that number. */
lt_json *lt_record_value(const lt_record *record, const char *name);
/* Appends a JSON object of every kept field, and of the record's text, person and so on where no field has
 * those names. The members of `added` (may be NULL) replace those of their names, or else come last. */
void lt_record_append_row(GString *out, const lt_record *record, lt_json *added);
