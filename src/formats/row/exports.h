/* The messages in the JSON that Slack, Discord, Telegram, Messenger, Twitter, ChatGPT and Claude export. */
#pragma once

#include "record/record.h"

/* What it points to is the row's. */
typedef struct {
    bool is_known;
    bool has_accounts; /* its speakers are people, whatever they are called */
    bool from_bot;
    bool is_turn;        /* though it has no speaker and stands in no chat */
    const char *skipped; /* static: why these are not the sender's words, or NULL */
    const char *link;
    lt_json *reply_to;
} lt_export_notes;

/* Gives such a row, whose names are keys, its whole text and its date under the usual names. Any other row
 * stays as it is. */
lt_export_notes lt_export_read(lt_json *row);
/* Whether a member of this name could make a row such a one. */
bool lt_export_is_sign(const char *key);
lt_export_notes lt_export_read_cells(const lt_json *row);
/* Slack's zip has a folder for each channel and a file for each day. The channel is the conversation. */
void lt_export_join_days(lt_record *record, const char *file);
/* Whether a text is someone else's tweet, as in "RT @name: ...". */
bool lt_export_is_retweet(const char *text);
