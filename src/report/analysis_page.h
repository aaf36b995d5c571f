/* The page of `analyze --report`: summaries, the intensity curve, a symptom timeline and the highlighted
 * text. */
#pragma once

#include "report/analysis_digest.h"
#include "report/page.h"

/* `help` is the operator's text on where to get help, shown beside suicidal language; or NULL. */
lt_page *lt_analysis_page(const lt_digest *digest, const char *help);
