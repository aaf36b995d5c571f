/* What a column or a JSON member means, by its usual names or by an option; and what its value holds. */
#pragma once

#include "base/json.h"
#include "record/options.h"

typedef enum {
    LT_COLUMN_OTHER,
    LT_COLUMN_TEXT,
    LT_COLUMN_ID,
    LT_COLUMN_PERSON,
    LT_COLUMN_CONVERSATION,
    LT_COLUMN_SESSION, /* a conversation only where there are speakers */
    LT_COLUMN_SPEAKER,
    LT_COLUMN_DATE,
    LT_COLUMN_WAVE,
    LT_COLUMN_REPLY_TO,
    LT_COLUMN_PRIVATE, /* never kept */
    LT_COLUMN_KINDS,
} lt_column_kind;

/* The keys of the columns that the options name. Zeroed, they name none. */
typedef struct {
    char **texts, **kept;
    char *named[LT_COLUMN_KINDS];
    bool may_lack_named; /* a table of answers need not call its columns what the writings do */
} lt_columns;

lt_columns lt_columns_named(const lt_read_options *options);
void lt_columns_clear(lt_columns *columns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_columns, lt_columns_clear)

/* A name as `fields` has it: lower-cased and trimmed, with single spaces. */
char *lt_column_key(const char *name);
/* With --text-column, no other name is the text's. */
lt_column_kind lt_column_kind_of_key(const lt_columns *columns, const char *key);
/* `name` may be in any case. */
lt_column_kind lt_column_kind_of(const lt_columns *columns, const char *name);
/* Whether a key is among the best names for a text, such as `body`, and not such as `note` or `value`. */
bool lt_column_surely_holds_text(const char *key);
/* Whether a key for a person is one under which programs write an account's name. */
bool lt_column_holds_accounts(const char *key);
/* Whether a key such as `name` or `client_id` may say whose a row is, though it is no usual name for that. */
bool lt_column_may_name_people(const char *key);

/* The member of a row that fills one kind. */
typedef struct {
    const char *key;   /* NULL if there is none */
    const char *rival; /* another with as good a name, or NULL */
    lt_json *value;
    bool has_others; /* of its kind, with any name */
} lt_choice;
typedef lt_choice lt_choices[LT_COLUMN_KINDS];

/* Owned: the object with its members' names as keys; itself where they already are. */
lt_json *lt_row_with_keys(lt_json *object);
/* Borrowed, or NULL. Most rows are so small that this is quicker than json-c's hashing. */
lt_json *lt_row_member(const lt_json *row, const char *key);
lt_json *lt_row_first_member(const lt_json *row, const char *const *keys); /* they end with NULL */
/* `key` may lead into an object, as `note.text` does. */
lt_choice lt_row_find(lt_json *row, const char *key);
void lt_row_choose(const lt_columns *columns, lt_json *row, lt_choices choices);
bool lt_row_has(const lt_columns *columns, lt_json *row, lt_column_kind kind);
/* Borrowed: what a flag such as `is_user` says of who speaks, or else the row's `type`; NULL without either.
 */
const char *lt_row_declared_role(const lt_json *row);

/* Borrowed: the member, or what MongoDB's {"$date": ...} and the like hold; NULL for null and NaN. */
lt_json *lt_member_value(lt_json *member);
/* A member as valid UTF-8: a string, a number, or the text parts of a chat message. "" for the rest. */
char *lt_member_text(lt_json *member);
/* Trimmed; NULL when blank. An object stands for its role, name, id or seconds. */
char *lt_member_label(lt_json *member);
