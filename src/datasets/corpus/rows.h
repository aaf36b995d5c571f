/* The rows of the corpus jobs, which keep their input's columns. */
#pragma once

#include "formats/reader.h"

/* Takes rows as compact JSON. */
typedef struct {
    bool (*put)(void *data, const char *row, GError **error);
    /* Optional: a job that holds its rows first shows each of them here, so that all members get a column. */
    bool (*expect)(void *data, const char *row, GError **error);
    void *data;
} lt_row_sink;

typedef struct {
    const lt_record *record; /* of a flat row, with only its text and person */
    size_t file_index;
    GString *scratch;
    /* Of a flat row alone: */
    const char *json; /* without its closing brace */
    size_t size;
    const char *wanted; /* as from lt_record_field; NULL only where there is no such member */
} lt_corpus_row;

/* Whether the row has this column, even if it is blank. A flat row has none that its job adds. */
bool lt_corpus_row_has(const lt_corpus_row *row, const char *column);
/* A key for the row's author, or else for its conversation in its file; 0 when it has neither. */
uint64_t lt_corpus_row_author(const lt_corpus_row *row);
/* Appends a JSON object of every kept field, and of the record's text, person and so on where no field has
 * those names. The members of `added` (may be NULL) replace those of their names, or else come last. */
void lt_corpus_row_append(GString *out, const lt_corpus_row *row, lt_json *added);

/* Whether a field's text, which need not end with a NUL, is written as a number. */
bool lt_field_becomes_number(const char *name, const char *text, size_t size);
/* Appends a kept field's value as JSON. A table's cell that holds a plain number becomes that number. */
void lt_field_append(GString *out, const lt_record *record, const char *name, lt_json *value);
