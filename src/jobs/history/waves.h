/* Questionnaires that are answered again and again. A wave is named by a column of the writings, or by the
 * day on which the questionnaire was answered; its window then ends on that day. */
#pragma once

#include "formats/reader.h"
#include "jobs/history/timeline.h"

/* Owned: one key for the spellings of a person and a wave, which may be NULL. */
char *lt_wave_key(const char *person, const char *wave);

/* How to read a table of people's answers beside writings that are read with `options`, and whose a row is.
 */
lt_read_options lt_answer_table_options(const lt_read_options *options);
const char *lt_answer_table_person(const lt_record *record);

/* An array of days for each person, by lt_name_fold. */
typedef GHashTable lt_wave_days;

lt_wave_days *lt_wave_days_new(void);

void lt_wave_days_add(lt_wave_days *days, const char *person, double day);
/* From a table with a person and a date on each row. */
lt_wave_days *lt_wave_days_load(const char *path, const lt_read_options *options, GError **error);

/* Borrowed: a person's days (double), rising; NULL if there are none. `days` may be NULL. */
const GArray *lt_wave_days_of(const lt_wave_days *days, const char *person);
lt_dated_wave lt_dated_wave_at(const GArray *days, size_t index);
