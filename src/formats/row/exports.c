#include "formats/row/exports.h"

#include "base/regex.h"
#include "record/asides.h"
#include "record/columns.h"

static bool is_one_of(const lt_json *row, const char *key, const char *const *values)
{
    return g_strv_contains(values, lt_json_get_string(row, key, values[0]));
}

/* Many logs have a `ts` and the type "message", but only Slack's is a text such as "1710430200.000100". A
 * person who posts through an app has a `bot_id` too. */
static lt_export_notes read_slack(lt_json *row)
{
    static const char *const written[] = {"thread_broadcast", "me_message",  "file_share", "file_comment",
                                          "reply_broadcast",  "bot_message", NULL};
    const char *stamp = lt_json_get_string(row, "ts", ""),
               *thread = lt_json_get_string(row, "thread_ts", stamp);
    if (!lt_matches("^\\d+\\.\\d{6}$", stamp) || !g_str_equal(lt_json_get_string(row, "type", ""), "message"))
        return (lt_export_notes){0};
    lt_json_set_string(row, "timestamp", stamp);
    g_autofree char *text = lt_member_text(lt_row_member(row, "text"));
    lt_entities_decode(text);
    lt_json_set_string(row, "text", text);
    bool is_bot = g_str_equal(lt_json_get_string(row, "subtype", ""), "bot_message") ||
                  (lt_row_member(row, "bot_id") && !lt_row_member(row, "user"));
    return (lt_export_notes){.is_known = true,
                             .has_accounts = true,
                             .from_bot = is_bot,
                             .is_turn = true,
                             .skipped = is_one_of(row, "subtype", written) ? NULL : "system message",
                             .link = thread,
                             .reply_to = g_str_equal(thread, stamp) ? NULL : lt_row_member(row, "thread_ts")};
}

/* As DiscordChatExporter writes it; and ChatGPT, whose `author` is a role. */
static lt_export_notes read_by_author(lt_json *row)
{
    const lt_json *author = lt_row_member(row, "author");
    bool is_discord = lt_row_member(author, "isBot") && lt_row_member(author, "discriminator");
    return (lt_export_notes){
        .is_known = is_discord || lt_row_member(author, "role"),
        .has_accounts = is_discord,
        .from_bot = lt_json_get_bool(author, "isBot", false),
        .skipped = is_discord && !is_one_of(row, "type", (const char *[]){"Default", "Reply", NULL})
                       ? "system message"
                       : NULL,
        .reply_to = lt_row_member(lt_row_member(row, "reference"), "messageId")};
}

/* A text with bold words or links comes as runs, which must not become lines. */
static lt_export_notes read_telegram(lt_json *row)
{
    const lt_json *runs = lt_json_get(row, "text", json_type_array);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < lt_json_length(runs); i++) {
        g_autofree char *run = lt_member_text(json_object_array_get_idx(runs, i));
        g_string_append(text, run);
    }
    if (runs)
        lt_json_set_string(row, "text", text->str);
    json_object_object_del(row, "text_entities");
    bool is_message = is_one_of(row, "type", (const char *[]){"message", NULL});
    return (lt_export_notes){.is_known = true,
                             .has_accounts = true,
                             .skipped = json_object_object_get_ex(row, "forwarded_from", NULL) ? "forwarded"
                                        : is_message                                           ? NULL
                                                     : "system message"};
}

/* Meta writes each byte of UTF-8 as a character of its own. */
static lt_export_notes read_messenger(lt_json *row)
{
    for (const char *const *key = (const char *[]){"content", "sender_name", NULL}; *key; key++) {
        const char *given = lt_json_get_string(row, *key, "");
        g_autofree char *bytes =
            g_str_is_ascii(given) ? NULL : g_convert(given, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL);
        if (bytes && g_utf8_validate(bytes, -1, NULL))
            lt_json_set_string(row, *key, bytes);
    }
    bool is_known = lt_row_member(row, "sender_name");
    return (lt_export_notes){.is_known = is_known, .has_accounts = is_known};
}

/* The `text` of a long one is cut short. */
static lt_export_notes read_tweet(lt_json *row)
{
    for (const char *const *key =
             (const char *[]){"full_text", "extended_tweet.full_text", "note_tweet.text", NULL};
         *key; key++)
        if (json_object_is_type(lt_row_find(row, *key).value, json_type_string) && lt_row_member(row, "text"))
            lt_json_set(row, "text", json_object_get(lt_row_find(row, *key).value));
    return (lt_export_notes){.is_known = true, .has_accounts = true};
}

/* ShareGPT declares these. Elsewhere they could be people. */
static lt_export_notes read_sharegpt(lt_json *row)
{
    return (lt_export_notes){.from_bot =
                                 g_strv_contains((const char *[]){"bing", "bard", "claude", "gemini", NULL},
                                                 lt_json_get_string(row, "from", ""))};
}

static lt_export_notes read_claude(lt_json *row)
{
    return (lt_export_notes){.is_known = lt_row_member(row, "uuid")};
}

static const struct {
    const char *sign;
    lt_export_notes (*read)(lt_json *row);
} exports[] = {{"text_entities", read_telegram},
               {"note_tweet", read_tweet},
               {"extended_tweet", read_tweet},
               {"id_str", read_tweet},
               {"edit_history_tweet_ids", read_tweet},
               {"author", read_by_author},
               {"ts", read_slack},
               {"timestamp_ms", read_messenger},
               {"value", read_sharegpt},
               {"sender", read_claude}};

bool lt_export_is_sign(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(exports); i++)
        if (g_str_equal(key, exports[i].sign))
            return true;
    return false;
}

lt_export_notes lt_export_read(lt_json *row)
{
    for (size_t i = 0; i < G_N_ELEMENTS(exports); i++)
        if (lt_row_member(row, exports[i].sign))
            return exports[i].read(row);
    return (lt_export_notes){0};
}

/* DiscordChatExporter's CSV is one channel. */
lt_export_notes lt_export_read_cells(const lt_json *row)
{
    bool is_discord = lt_row_member(row, "reactions") && lt_row_member(row, "authorid");
    return (lt_export_notes){.has_accounts = is_discord, .is_turn = is_discord};
}

void lt_export_join_days(lt_record *record, const char *file)
{
    g_autofree char *folder = g_path_get_dirname(file);
    record->file = g_ref_string_new(folder);
    g_free(record->conversation);
    record->conversation = g_filename_display_basename(folder);
}

bool lt_export_is_retweet(const char *text)
{
    return g_str_has_prefix(text, "RT @") && lt_matches("^RT @\\w*:", text);
}
