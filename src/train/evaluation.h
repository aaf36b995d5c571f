/* Models, or a file of their answers, against the truth. Each job defines its own kind of evaluation; the
 * command lists them, and prints, draws and compares the scores of any. */
#pragma once

#include "predict/predictor.h"
#include "train/recipe.h"

typedef struct {
    const char *truth; /* a file, which can be read more than once */
    char **data;       /* what the models read, for kinds whose truth does not hold it; ends with NULL */
    /* Either the models that answer together, at least one and ending with NULL, or a run file. */
    char **models;
    const char *run;
    lt_precision precision;
    uint64_t seed;
    lt_json *settings; /* as for a recipe */
    lt_read_options read;
    lt_pool *pool;
    const lt_observer *observer;
} lt_evaluation_request;

typedef struct {
    const char *name, *summary;
    const lt_setting *settings[3]; /* tables; kinds may share a setting by name */
    /* Whether a request without --kind is of this kind. NULL: any request is. */
    bool (*fits)(const lt_evaluation_request *request);
    /* Adds the outputs, and the speed where a model ran. `compare` shows all the measures of an output that
     * has six or fewer, and the interval of the first. */
    bool (*run)(const lt_evaluation_request *request, lt_scores *scores, GError **error);
} lt_evaluation_kind;

/* With its fields. NULL if the file cannot be read, or is a pipe, which a look would empty. */
lt_record *lt_evaluation_first_row(const char *path, lt_read_options options);
/* Whether the truth is a table whose first row has this column. */
bool lt_evaluation_has_column(const lt_evaluation_request *request, const char *column);
/* `started_us` is from g_get_monotonic_time, once the models were open. */
void lt_evaluation_set_speed(lt_scores *scores, size_t n_rows, gint64 started_us);

/* For the kinds whose truth is a table with a text in each row. */

/* where. */
extern const lt_setting lt_row_evaluation_settings[];

/* Arrays of lt_record, row for row. Without a run file the second is NULL. */
typedef struct {
    GPtrArray *truth, *run;
} lt_paired_rows;

/* Pairs by `id` where both files have one, and else by order. Then keeps the rows that `where` asks for. */
bool lt_paired_rows_load(lt_paired_rows *rows, const lt_evaluation_request *request, GError **error);
void lt_paired_rows_clear(lt_paired_rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_paired_rows, lt_paired_rows_clear)
