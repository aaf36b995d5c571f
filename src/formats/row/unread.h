/* Prose in the members of a row that are not its text. All prose is read, or the user is asked. */
#pragma once

#include "record/collector.h"

/* Appends to `prose` what `text` does not hold, from any member but `except`. Fails where there is much. */
bool lt_unread_gather(lt_collector *collector, lt_json *row, const lt_json *except, const char *text,
                      size_t line, char **prose, GError **error);
/* Fails, and names the option, if a member beside the `chosen` one may be a text that a person wrote, unless
 * the user has named the texts. All other words become the record's `cells`. */
bool lt_unread_check(lt_collector *collector, lt_json *row, const lt_choice *chosen, lt_record *record,
                     GHashTable *questions, GError **error);

/* What a survey asked in this column, or NULL. `questions` may be NULL. */
const char *lt_question_of(const char *key, GHashTable *questions);
