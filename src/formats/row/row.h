/* A row of a table, or a JSON object, as a record. */
#pragma once

#include "record/collector.h"

/* Where a row stands. All but the line may be missing. */
typedef struct {
    size_t line;
    lt_json *chat;         /* the members of the conversation around it: its name, person and date */
    bool chat_is_guess;    /* it is only a list of objects with a `role`, which may be a job */
    bool chat_is_whole;    /* no later row can belong to it */
    bool in_order;         /* that conversation's turns are */
    GHashTable *questions; /* by key: what a survey asked, where the key does not say */
    char **heading;        /* words that stand around the rows; the first row by a person takes them */
    const char *skipped;
} lt_row_place;

/* The row's names are keys. It may be changed. */
bool lt_put_row(lt_collector *collector, lt_json *row, const lt_row_place *place, GError **error);
