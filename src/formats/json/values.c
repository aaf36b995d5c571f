#include "formats/json/values.h"

#include "formats/json/shapes.h"
#include "formats/row/row.h"
#include "formats/row/unread.h"
#include "formats/transcript/cues.h"

/* What the rows inside a wrapper take from it. */
typedef struct {
    lt_choice owner; /* the rows of {"user": "ana", "posts": [...]} are that person's */
    char **heading;
} wrapper;

static bool put_value(lt_json_values *self, lt_json *value, const wrapper *around, GError **error);

void lt_json_values_clear(lt_json_values *values)
{
    g_clear_pointer(&values->array_chat, json_object_put);
}

/* What a conversation's turns share: the plain members of `around` (may be NULL), and a name. */
static lt_json *new_chat(lt_collector *collector, lt_json *around, bool *is_whole)
{
    lt_json *chat = json_object_new_object();
    if (around) {
        json_object_object_foreach (around, key, member) {
            bool is_read = lt_column_kind_of_key(&collector->columns, key) != LT_COLUMN_OTHER ||
                           collector->columns.kept || collector->columns.named[LT_COLUMN_PERSON] ||
                           collector->columns.named[LT_COLUMN_DATE] ||
                           collector->columns.named[LT_COLUMN_WAVE] ||
                           collector->columns.named[LT_COLUMN_CONVERSATION];
            if (member && is_read && !json_object_is_type(member, json_type_array) &&
                json_object_object_length(chat) < 100)
                lt_json_set(chat, key, json_object_get(member));
        }
    }
    *is_whole = !lt_row_has(&collector->columns, chat, LT_COLUMN_CONVERSATION);
    if (*is_whole) {
        lt_json *id = lt_member_value(lt_row_member(chat, "id"));
        g_autofree char *name = id ? lt_member_text(id) : lt_collector_name_conversation(collector);
        lt_json_set_string(chat, "conversation", name);
    }
    return chat;
}

/* `row` (may be NULL) has the turns as its member `holder`. */
static bool put_chat(lt_json_values *self, lt_json *row, lt_json *holder, const wrapper *around,
                     GError **error)
{
    lt_collector *collector = self->collector;
    g_autofree char *heading = around->heading ? g_steal_pointer(around->heading) : NULL;
    lt_row_place place = {.line = self->line, .heading = &heading};
    g_autoptr(lt_json) chat = new_chat(collector, row, &place.chat_is_whole);
    place.chat = chat;
    g_autoptr(lt_json) turns = lt_json_order_turns(row, holder, &place.in_order);
    if (row && !lt_unread_gather(collector, row, holder, "", self->line, &heading, error))
        return false;
    for (size_t i = 0; i < lt_json_length(turns); i++) {
        g_autoptr(lt_json) turn = lt_json_turn_row(&collector->columns, json_object_array_get_idx(turns, i));
        if (!(lt_json_find_turns(turn) ? put_value(self, turn, &(wrapper){.heading = &heading}, error)
                                       : lt_put_row(collector, turn, &place, error)))
            return false;
    }
    /* No person's turn has taken it. */
    return lt_collector_put_note(collector, heading, "beside the rows", self->line, error) &&
           (!place.chat_is_whole || lt_collector_flush(collector, error));
}

static bool put_row(lt_json_values *self, lt_json *row, const wrapper *around, GError **error)
{
    const lt_columns *columns = &self->collector->columns;
    if (lt_row_member(row, "additional_kwargs"))
        lt_json_add_role(columns, row);
    bool is_bare_turn = self->in_array && lt_row_member(row, "role") &&
                        !lt_row_has(columns, row, LT_COLUMN_CONVERSATION) &&
                        !lt_row_has(columns, row, LT_COLUMN_PERSON);
    if (is_bare_turn && !self->array_chat)
        self->array_chat = new_chat(self->collector, NULL, &(bool){0});
    lt_row_place place = {.line = self->line,
                          .chat = is_bare_turn ? self->array_chat : NULL,
                          .chat_is_guess = is_bare_turn,
                          .chat_is_whole = is_bare_turn,
                          .heading = around->heading};
    return lt_put_row(self->collector, row, &place, error);
}

static bool put_each(lt_json_values *self, const lt_json *list, const wrapper *around, GError **error)
{
    self->is_alone = false;
    for (size_t i = 0; i < lt_json_length(list); i++)
        if (!put_value(self, json_object_array_get_idx(list, i), around, error))
            return false;
    return true;
}

static bool put_wrapped(lt_json_values *self, lt_json *row, const lt_choice *chosen, const lt_json *rows,
                        GError **error)
{
    g_autofree char *heading = NULL;
    /* Under a post without words, such as a photo, the comments are other people's. */
    bool by_others = rows == lt_row_member(row, "replies") ||
                     (rows == lt_row_member(row, "comments") && chosen[LT_COLUMN_ID].key);
    wrapper inside = {.owner = by_others ? (lt_choice){0} : chosen[LT_COLUMN_PERSON], .heading = &heading};
    return lt_unread_gather(self->collector, row, rows, "", self->line, &heading, error) &&
           put_each(self, rows, &inside, error) &&
           lt_collector_put_note(self->collector, heading, "beside the rows", self->line, error);
}

static bool put_object(lt_json_values *self, lt_json *object, const wrapper *around, GError **error)
{
    lt_collector *collector = self->collector;
    const lt_columns *columns = &collector->columns;
    const lt_json *segments =
        self->is_alone && !self->has_plain_rows && !columns->texts && !lt_reads_data_set(&collector->options)
            ? lt_segments_find(object)
            : NULL;
    if (segments)
        return lt_segments_read(collector, segments, error);
    g_autoptr(lt_json) row = lt_json_open_row(columns, object);
    if (around->owner.key && !lt_row_has(columns, row, LT_COLUMN_PERSON))
        lt_json_set(row, around->owner.key, json_object_get(around->owner.value));
    lt_json *turns = lt_json_find_turns(row);
    if (turns && !lt_json_get(row, columns->texts ? *columns->texts : "text", json_type_string))
        return put_chat(self, row, turns, around, error);
    if (turns || self->has_plain_rows)
        return put_row(self, row, around, error);
    g_autoptr(lt_json) frame = self->is_alone ? lt_json_frame_rows(collector, row) : NULL;
    if (frame)
        return put_each(self, frame, around, error);
    lt_choices chosen;
    lt_row_choose(columns, row, chosen);
    /* Telegram's whole account has two lists of chats. */
    lt_json *chats = lt_row_find(row, "chats.list").value,
            *left_chats = lt_row_find(row, "left_chats.list").value;
    if (chats || left_chats)
        return lt_collector_put_note(
                   collector, json_object_get_string(lt_row_find(row, "personal_information.bio").value),
                   "profile", self->line, error) &&
               put_each(self, chats, around, error) && put_each(self, left_chats, around, error);
    const lt_json *wrapped = lt_json_wrapped_rows(collector, row, chosen);
    if (wrapped)
        return put_wrapped(self, row, chosen, wrapped, error);
    self->has_plain_rows =
        !around->heading && (chosen[LT_COLUMN_TEXT].key || collector->options.text_optional);
    return put_row(self, row, around, error);
}

static bool put_value(lt_json_values *self, lt_json *value, const wrapper *around, GError **error)
{
    const char *file = self->collector->file;
    if (json_object_is_type(value, json_type_object))
        return put_object(self, value, around, error);
    /* A list of texts is a dialogue. With a number among them, it is a table's row. */
    for (size_t i = 0; i < lt_json_length(value); i++) {
        json_type type = json_object_get_type(json_object_array_get_idx(value, i));
        if (type == json_type_int || type == json_type_double)
            return lt_fail_at(error, file, self->line,
                              "a row is a list of cells without names; write each row as an object");
    }
    if (json_object_is_type(value, json_type_array))
        return put_chat(self, NULL, value, around, error);
    if (value && !json_object_is_type(value, json_type_string))
        return lt_fail_at(error, file, self->line, "a JSON object or string is expected here");
    return lt_collector_put(self->collector, lt_record_new(lt_member_text(value), self->line), NULL, error);
}

/* A path goes through every element of a list that lies on its way. */
static bool put_at(lt_json_values *self, lt_json *value, const char *path, GError **error)
{
    for (size_t i = 0; i < lt_json_length(value); i++)
        if (!put_at(self, json_object_array_get_idx(value, i), path, error))
            return false;
    g_autofree char *name = g_strndup(path, strcspn(path, ".")), *key = lt_column_key(name);
    g_autoptr(lt_json) row = json_object_is_type(value, json_type_object) ? lt_row_with_keys(value) : NULL;
    lt_json *member = lt_row_member(row, key);
    if (!member || path[strlen(name)])
        return !member || put_at(self, member, path + strlen(name) + 1, error);
    self->met_rows_at = true;
    if (member == lt_json_find_turns(row))
        return put_chat(self, row, member, &(wrapper){0}, error);
    return json_object_is_type(member, json_type_array) ? put_each(self, member, &(wrapper){0}, error)
                                                        : put_value(self, member, &(wrapper){0}, error);
}

bool lt_json_put(lt_json_values *values, lt_json *value, GError **error)
{
    const char *path = values->collector->options.rows_at;
    return path ? put_at(values, value, path, error) : put_value(values, value, &(wrapper){0}, error);
}
