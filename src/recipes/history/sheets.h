/* Filled-in questionnaires: the truth, or a run. */
#pragma once

#include "base/numbering.h"
#include "jobs/history/questionnaire.h"
#include "recipes/history/sheet_columns.h"

typedef struct {
    char *person;
    char *wave;       /* NULL without waves; for a dated one, such as 2024-03-31 */
    double day;       /* of a dated wave; else NAN */
    size_t group;     /* the person's number: what folds and resampling keep together */
    double total;     /* NAN when there is none */
    double low, high; /* of a run's interval, or NAN */
    bool has_items;   /* every item is answered, and `total` is their sum */
    lt_answer answers[LT_MAX_ITEMS];
    lt_json *fields; /* its row of a table, if the source keeps them; else NULL */
} lt_sheet;

typedef struct {
    const lt_scale *scale; /* borrowed */
    GPtrArray *list;       /* lt_sheet, one for each person and wave, in order */
    GHashTable *by_key;    /* by lt_wave_key */
    lt_numbering people;   /* by lt_name_fold */
    lt_sheet_source source;
    bool has_wave_column;
    lt_wave_days *wave_days; /* where dates make the waves; else NULL */
} lt_sheets;

lt_sheets *lt_sheets_new(const lt_scale *scale);
/* However the names are spelt; NULL if there is none. `wave` may be NULL. */
const lt_sheet *lt_sheets_find(const lt_sheets *sheets, const char *person, const char *wave);
/* Adds an estimate on the same scale. */
void lt_sheets_add_estimate(lt_sheets *sheets, const lt_questionnaire *estimate);

/* Rows for a table of lt_setting. */
#define LT_SHEET_SETTINGS                                                                                  \
    {"total-column", LT_SETTING_TEXT, NULL, "The column with the true total", .placeholder = "COLUMN"},    \
        {"item-columns", LT_SETTING_LIST, NULL, "The columns with the true answers, in the scale's order", \
         .placeholder = "COLUMN,..."},                                                                     \
    {                                                                                                      \
        "coded-from", LT_SETTING_COUNT, "0", "The number for an item's lowest answer: 0 or 1", .most = 1   \
    }

/* From settings with those rows. */
lt_sheet_source lt_sheet_source_from(char *const *paths, const lt_json *settings,
                                     const lt_read_options *read);

/* Reads eRisk's truth and run files, what `lowtide history` writes, and tables with a person and the items or
 * a total. A person and wave may have many rows, if their answers agree. Without a wave column, answers that
 * differ are told apart by their dates. */
lt_sheets *lt_sheets_load(const lt_sheet_source *source, const lt_scale *scale, GError **error);
void lt_sheets_free(lt_sheets *sheets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_sheets, lt_sheets_free)

/* Reads the writings that go with the truth. A wave column counts if both have one. Otherwise the dates of a
 * truth that is apart from the writings make its waves, so it may be loaded again. */
bool lt_sheets_read_people(lt_sheets **truth, lt_people *people, char *const *files, GError **error);
/* Likewise for a run, whose waves may be the dates of the truth. */
bool lt_sheets_fit_run(lt_sheets **truth, const lt_sheets *run, GError **error);

/* The name of the scale that ships with Lowtide and that a file's columns, or its number of answers, point
 * to; or NULL. */
const char *lt_sheets_guess_scale(const char *path, const lt_read_options *options);
