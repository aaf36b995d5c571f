/* The state of a Best-Worst Scaling study, for `bws score --report` and for its owner's live page. */
#pragma once

#include "bws/study.h"
#include "report/page.h"

/* `summary` is from lt_bws_summary, and `progress` (may be NULL) from lt_bws_progress. It shows no text. */
lt_page *lt_bws_page(const lt_bws_study *study, const lt_json *summary, const lt_json *progress);

/* A member of a row with two decimals, for reading; "" where it is null. */
char *lt_bws_figure(const lt_json *row, const char *key);
