/* The page of `analyze --report`: summaries, the intensity curve, a symptom timeline and the highlighted text. */
#pragma once

#include "report/page.h"

/* Gathers rows of a symptom model. Past a few thousand it keeps only those with suicidal language. */
typedef struct lt_analysis_report lt_analysis_report;

lt_analysis_report *lt_analysis_report_new(void);
void lt_analysis_report_free(lt_analysis_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_analysis_report, lt_analysis_report_free)

void lt_analysis_report_add(lt_analysis_report *report, lt_json *row);
/* Writes the findings onto a page. `help` is the operator's text on where to get help, or NULL. */
void lt_analysis_report_write(const lt_analysis_report *report, lt_page *page, const char *help);
