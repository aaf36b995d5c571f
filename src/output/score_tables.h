/* Scores as tables, for the terminal and for pages, and as flat rows for CSV and JSON Lines. */
#pragma once

#include "output/measure_names.h"
#include "output/writer.h"
#include "train/scores.h"

/* Each gives lt_cells. A summary without classes, or without a confusion matrix that fits, has none. */
GPtrArray *lt_measures_table(const lt_summary *summary);
GPtrArray *lt_classes_table(const lt_summary *summary);
GPtrArray *lt_confusion_table(const lt_summary *summary);
GPtrArray *lt_breakdown_table(const lt_summary *breakdown);
#define LT_CONFUSION_TITLE "Confusion: true classes down, chosen classes across"

/* "test, 320 rows", and in how many groups if some share a person. */
char *lt_summary_title(const lt_summary *summary);
/* Such as "0.60 to 0.80", or NULL. */
char *lt_measure_interval_text(const lt_measure *measure, int decimals);
/* Drops the columns that are empty, makes the others as wide as their cells, and gives `rows`. */
GPtrArray *lt_score_table_fit(GPtrArray *rows);

/* An array with a row for each figure. */
lt_json *lt_scores_to_rows(const lt_scores *scores);
/* Tables, or those rows. */
bool lt_scores_write(lt_writer *writer, const lt_scores *scores, GError **error);
