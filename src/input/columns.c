#include "input/columns.h"

#include "input/reddit.h"

#include <math.h>

enum { MAX_NAME_BYTES = 24 };

typedef struct {
    lt_column_kind kind;
    const char *names[20]; /* letters and digits alone, so that "User ID" and "userId" are both "userid" */
} name_group;

/* Of two columns of one kind, the one in the earlier group wins. Within a group the first column does, but
 * for the text that is a doubt which the user must settle. */
static const name_group groups[] = {
    {LT_COLUMN_TEXT, {"text"}},
    {LT_COLUMN_TEXT, {"selftext"}},
    {LT_COLUMN_TEXT,
     {"body", "message", "content", "utterance", "sentence", "comment", "post", "tweet", "msg", "fulltext",
      "messagetext", "posttext", "commenttext", "tweettext", "messagebody", "transcript"}},
    {LT_COLUMN_TEXT,
     {"entry", "response", "answer", "note", "notes", "statement", "phrase", "parts", "freetext", "prompt"}},
    {LT_COLUMN_TEXT, {"value", "title"}},
    {LT_COLUMN_ID, {"id"}},
    {LT_COLUMN_ID, {"messageid", "utteranceid", "commentid", "tweetid", "textid", "rowid"}},
    {LT_COLUMN_ID, {"postid", "responseid"}},
    {LT_COLUMN_PERSON, {"person", "personid"}},
    {LT_COLUMN_PERSON,
     {"author", "user", "userid", "username", "authorid", "participant", "participantid", "subjectid",
      "patient", "patientid", "respondent", "respondentid"}},
    {LT_COLUMN_CONVERSATION, {"conversation", "conversationid"}},
    {LT_COLUMN_CONVERSATION, {"convid", "dialogue", "dialogueid", "dialog", "dialogid", "chatid"}},
    {LT_COLUMN_SPEAKER, {"role"}},
    {LT_COLUMN_SPEAKER, {"speaker", "speakerid", "sender", "sendername", "from"}},
    {LT_COLUMN_DATE, {"createdutc", "datetime"}},
    {LT_COLUMN_DATE, {"date"}},
    {LT_COLUMN_DATE,
     {"timestamp", "timestampms", "createdat", "created", "createtime", "postedat", "sentat", "postdate",
      "entrydate"}},
    {LT_COLUMN_DATE, {"time"}},
    {LT_COLUMN_PRIVATE, {"ip", "ipaddress"}},
};

typedef struct {
    const name_group *group;
    const char *key, *rival;
    lt_json *value;
} choice;

GHashTable *lt_column_names_new(void)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (const name_group *group = groups; group < groups + G_N_ELEMENTS(groups); group++)
        for (const char *const *name = group->names; *name; name++)
            g_hash_table_insert(names, (char *)*name, (name_group *)group);
    return names;
}

char *lt_column_key(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1), *trimmed = lt_text_trim(valid);
    return g_utf8_strdown(trimmed, -1);
}

static const name_group *find_group(const lt_intake *intake, const char *key)
{
    const char *text_column = intake->options.text_column;
    if (text_column && g_str_equal(key, text_column))
        return &groups[0];
    char bare[MAX_NAME_BYTES];
    size_t length = 0;
    for (; *key; key++) {
        if (length == sizeof bare - 1)
            return NULL;
        if (*key != ' ' && *key != '_' && *key != '-')
            bare[length++] = *key;
    }
    bare[length] = '\0';
    const name_group *group = g_hash_table_lookup(intake->column_names, bare);
    return text_column && group && group->kind == LT_COLUMN_TEXT ? NULL : group;
}

lt_column_kind lt_column_kind_of(const lt_intake *intake, const char *name)
{
    g_autofree char *key = lt_column_key(name);
    const name_group *group = find_group(intake, key);
    return group ? group->kind : LT_COLUMN_OTHER;
}

static bool is_asked_for(const lt_intake *intake, const char *key)
{
    for (const char *const *name = intake->options.only_fields; name && *name; name++)
        if (**name == *key && g_str_equal(*name, key))
            return true;
    return false;
}

bool lt_column_is_read(const lt_intake *intake, const char *key)
{
    return find_group(intake, key) || lt_reddit_is_sign(key) || is_asked_for(intake, key);
}

static bool has_plain_keys(lt_json *object)
{
    json_object_object_foreach (object, name, member) {
        (void)member;
        for (const char *p = name; *p; p++)
            if (*p <= ' ' || *p > 'z' || (*p >= 'A' && *p <= 'Z'))
                return false;
    }
    return true;
}

lt_json *lt_row_with_keys(lt_json *object)
{
    if (has_plain_keys(object))
        return json_object_get(object);
    lt_json *row = json_object_new_object();
    json_object_object_foreach (object, name, member) {
        g_autofree char *key = lt_column_key(name);
        if (g_str_equal(key, name) || !json_object_object_get_ex(row, key, NULL))
            lt_json_set(row, key, json_object_get(member));
    }
    return row;
}

static void choose(const lt_intake *intake, lt_json *row, choice choices[LT_COLUMN_KINDS])
{
    json_object_object_foreach (row, key, value) {
        const name_group *group = find_group(intake, key);
        choice *best = group ? &choices[group->kind] : NULL;
        if (best && (!best->group || group < best->group))
            *best = (choice){group, key, NULL, value};
        else if (best && group == best->group)
            best->rival = key;
    }
}

bool lt_row_has(const lt_intake *intake, lt_json *row, lt_column_kind kind)
{
    choice choices[LT_COLUMN_KINDS] = {0};
    choose(intake, row, choices);
    return choices[kind].group;
}

static bool is_missing(lt_json *member)
{
    return !member ||
           (json_object_is_type(member, json_type_double) && !isfinite(json_object_get_double(member)));
}

/* What a tool returned comes inside the user's turn in some logs, and is not the user's words. */
static lt_json *part_content(lt_json *part)
{
    static const char *const keys[] = {"text", "content", "parts"};
    if (g_str_has_prefix(lt_json_get_string(part, "type", ""), "tool"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_object_object_get(part, keys[i]))
            return json_object_object_get(part, keys[i]);
    return NULL;
}

static char *join_parts(lt_json *parts)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < lt_json_length(parts); i++) {
        g_autofree char *part = lt_member_text(json_object_array_get_idx(parts, i));
        g_string_append(text, text->len > 0 && *part ? "\n" : "");
        g_string_append(text, part);
    }
    return g_string_free(text, FALSE);
}

char *lt_member_text(lt_json *member)
{
    if (json_object_is_type(member, json_type_array))
        return join_parts(member);
    if (json_object_is_type(member, json_type_object))
        return lt_member_text(part_content(member));
    if (!json_object_is_type(member, json_type_string))
        return g_strdup(is_missing(member) ? "" : json_object_get_string(member));
    /* json-c has already made half a surrogate pair into U+FFFD, but it keeps \u0000. */
    size_t size = json_object_get_string_len(member);
    char *text = g_memdup2(json_object_get_string(member), size + 1);
    for (char *nul = text; (nul = memchr(nul, '\0', text + size - nul));)
        *nul = ' ';
    return text;
}

/* Trimmed; NULL when blank. An object stands for its role, name or id. */
static char *label_of(lt_json *member)
{
    static const char *const keys[] = {"role", "username", "screen_name", "name", "id"};
    for (size_t i = 0; json_object_is_type(member, json_type_object) && i < G_N_ELEMENTS(keys); i++)
        if (json_object_object_get(member, keys[i]))
            return label_of(json_object_object_get(member, keys[i]));
    g_autofree char *text = member ? lt_member_text(member) : NULL;
    return !text || lt_text_is_blank(text) ? NULL : lt_text_trim(text);
}

static char *choose_label(const choice *own, const choice *shared, lt_column_kind kind)
{
    char *label = label_of(own[kind].value);
    return label ? label : label_of(shared[kind].value);
}

static lt_json *keep_fields(const lt_intake *intake, lt_json *row)
{
    lt_json *fields = json_object_new_object();
    json_object_object_foreach (row, key, value) {
        if (intake->options.only_fields && !is_asked_for(intake, key))
            continue;
        const name_group *group = find_group(intake, key);
        if (group && group->kind == LT_COLUMN_PRIVATE)
            continue;
        if (json_object_is_type(value, json_type_string)) {
            g_autofree char *text = lt_member_text(value), *trimmed = lt_text_trim(text);
            lt_json_set_string(fields, key, trimmed);
        } else {
            lt_json_set(fields, key, is_missing(value) ? NULL : json_object_get(value));
        }
    }
    return fields;
}

bool lt_fail_no_text(const lt_intake *intake, size_t line, GError **error)
{
    if (intake->options.text_column)
        return lt_fail_at(error, intake->file, line, "there is no column `%s`; check --text-column",
                          intake->options.text_column);
    return lt_fail_at(
        error, intake->file, line,
        "no column has a usual name for text, such as `text`, `body` or `message`; name it with "
        "--text-column, or give --input-format text if there is no header");
}

bool lt_intake_put_row(lt_intake *intake, lt_json *row, lt_json *chat, size_t line, GError **error)
{
    choice own[LT_COLUMN_KINDS] = {0}, shared[LT_COLUMN_KINDS] = {0};
    choose(intake, row, own);
    if (chat)
        choose(intake, chat, shared);
    const choice *text = &own[LT_COLUMN_TEXT];
    bool reddit = text->key && lt_reddit_recognise(row, text->key);
    if (text->rival && !reddit && !intake->options.text_optional)
        return lt_fail_at(error, intake->file, line,
                          "both `%s` and `%s` could be the text; choose with --text-column", text->key,
                          text->rival);
    intake->has_text_column |= text->key != NULL;
    if (!intake->has_text_column && !intake->options.text_optional)
        return lt_fail_no_text(intake, line, error);

    lt_record *record = lt_record_new(lt_member_text(text->value), line);
    record->skipped = text->key || intake->options.text_optional || chat ? NULL : "no text member";
    record->id = is_missing(own[LT_COLUMN_ID].value) ? NULL : json_object_get(own[LT_COLUMN_ID].value);
    record->person = choose_label(own, shared, LT_COLUMN_PERSON);
    record->conversation = choose_label(own, shared, LT_COLUMN_CONVERSATION);
    record->conversation_is_whole =
        !own[LT_COLUMN_CONVERSATION].key && lt_json_get_bool(chat, LT_CHAT_IS_WHOLE, false);
    record->speaker = label_of(own[LT_COLUMN_SPEAKER].value);
    if (!record->speaker && !reddit && (chat || record->conversation))
        record->speaker = label_of(own[LT_COLUMN_PERSON].value);
    g_autofree char *date = intake->options.read_dates ? choose_label(own, shared, LT_COLUMN_DATE) : NULL;
    if (reddit)
        lt_reddit_complete(record, row, text->key, !intake->options.text_column);
    intake->has_person_column |= own[LT_COLUMN_PERSON].key != NULL;
    record->anonymous |= intake->has_person_column && !record->person;
    if (intake->options.keep_fields)
        record->fields = keep_fields(intake, row);
    return lt_intake_put(intake, record, date, error);
}

static const char *role_of(const lt_intake *intake, const choice *chosen, const char *key)
{
    static const char *const roles[LT_COLUMN_KINDS] = {
        [LT_COLUMN_TEXT] = "text",       [LT_COLUMN_ID] = "id",
        [LT_COLUMN_PERSON] = "person",   [LT_COLUMN_CONVERSATION] = "conversation",
        [LT_COLUMN_SPEAKER] = "speaker", [LT_COLUMN_DATE] = "date"};
    lt_column_kind kind = lt_column_kind_of(intake, key);
    if (g_strcmp0(chosen[kind].key, key) == 0)
        return roles[kind];
    bool read = kind == LT_COLUMN_TEXT || lt_reddit_is_sign(key) || g_str_equal(key, LT_REDDIT_PARENTS);
    return read ? "other" : NULL;
}

static lt_json *describe(lt_intake *intake, const char *const *names, size_t count, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(lt_json) row = json_object_new_object();
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(keys, lt_column_key(names[i]));
        lt_json_set(row, keys->pdata[i], NULL);
    }
    choice chosen[LT_COLUMN_KINDS] = {0};
    choose(intake, row, chosen);
    lt_json *columns = json_object_new_array();
    for (size_t i = 0; i < count; i++)
        lt_json_set_string(lt_json_append_object(columns), "role", role_of(intake, chosen, keys->pdata[i]));
    if (lt_intake_put_row(intake, row, NULL, 0, error))
        return columns;
    json_object_put(columns);
    return NULL;
}

lt_json *lt_columns_describe(const char *const *names, size_t count, const char *text_column, GError **error)
{
    lt_intake intake;
    lt_intake_init(&intake, &(lt_read_options){.text_column = text_column}, NULL);
    lt_intake_start_file(&intake, "the table");
    lt_json *columns = describe(&intake, names, count, error);
    lt_intake_clear(&intake);
    return columns;
}
