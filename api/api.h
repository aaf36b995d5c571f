/* What the files behind lowtide.h share. */
#pragma once

#include "base/json.h"
#include "include/lowtide.h"
#include "jobs/utterance/analysis.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(lowtide_result, lowtide_result_free)

/* Hands `fault`, if there is one, to the caller. */
void lt_api_report(lowtide_error **error, const GError *fault);

lowtide_result *lt_api_result_new(void);
void lt_api_result_add_rows(lowtide_result *result, const lt_json *rows);
/* A request's warnings become the result's. */
void lt_api_result_share_warnings(lowtide_result *result, GPtrArray *messages);
/* Gives the rows so far their typed form: an lt_analysis for each. */
void lt_api_result_add_analyses(lowtide_result *result, const GPtrArray *analyses);
/* Its warnings go into the result. */
lt_observer lt_api_result_observer(lowtide_result *result);
/* Adds a row to a lowtide_result, and takes it. */
void lt_api_result_take_row(void *result, lt_json *row);

/* Refuses a text that is not UTF-8. A NULL one is fine. */
bool lt_api_check_texts(const char *const *texts, size_t count, GError **error);
/* A request or options; an empty object for NULL. */
lt_json *lt_api_parse_object(const char *text, GError **error);

/* Of a symptom model's analysis. */
lowtide_analysis *lt_api_analysis_new(const lt_analysis *analysis);
void lt_api_analysis_free(lowtide_analysis *row);

/* False once this thread's stop flag is set. The first is for an lt_pause, and the pool has that pause. */
bool lt_api_go_on(void *data);
bool lt_api_check_stop(GError **error);
lt_pool *lt_api_pool_new(size_t n_threads);
