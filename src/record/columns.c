#include "record/columns.h"

#include "base/regex.h"
#include "record/words.h"

#include <math.h>
#include <pthread.h>

enum { MAX_NAME_BYTES = 24, FEW_MEMBERS = 12 };

typedef struct {
    lt_column_kind kind;
    const char *names; /* letters and digits alone, so that "User ID" and "userId" are both "userid" */
    bool is_plain;     /* of a text, the name says nothing else; of a person, it is an account's */
} name_group;

/* Of two columns of one kind, the one in the earlier group wins, and within a group the first. */
static const name_group groups[] = {
    {LT_COLUMN_TEXT, "text", true},
    {LT_COLUMN_TEXT, "selftext", true},
    {LT_COLUMN_TEXT,
     "body message content utterance sentence comment post tweet msg fulltext messagetext posttext "
     "commenttext tweettext messagebody transcript usermessage caption",
     true},
    {LT_COLUMN_TEXT, "entry response answer note notes statement phrase parts freetext prompt"},
    {LT_COLUMN_TEXT, "contents"},
    {LT_COLUMN_TEXT, "value title"},
    {LT_COLUMN_ID, "id"},
    {LT_COLUMN_ID, "messageid utteranceid commentid tweetid textid rowid"},
    {LT_COLUMN_ID, "postid responseid"},
    {LT_COLUMN_PERSON, "person personid"},
    {LT_COLUMN_PERSON, "author user userid username authorid", true},
    {LT_COLUMN_PERSON, "participant participantid subjectid patient patientid respondent respondentid"},
    {LT_COLUMN_PERSON, "prolificpid prolificid workerid participantnumber participantcode subjectnumber"},
    {LT_COLUMN_PERSON, "screenname userscreenname authorname creator", true},
    {LT_COLUMN_CONVERSATION, "conversation conversationid"},
    {LT_COLUMN_CONVERSATION, "convid dialogue dialogueid dialog dialogid chatid"},
    {LT_COLUMN_SESSION,
     "sessionid threadid ticketid callid interviewid transcriptid channelid roomid session thread"},
    {LT_COLUMN_SESSION, "caseid contactid visitid encounterid interactionid meetingid"},
    {LT_COLUMN_SPEAKER, "role"},
    {LT_COLUMN_SPEAKER, "speaker speakerid sender sendername from"},
    {LT_COLUMN_SPEAKER, "speakername speakerlabel speakerrole senderrole sendertype authorrole authortype"},
    {LT_COLUMN_DATE, "createdutc datetime"},
    {LT_COLUMN_DATE, "date"},
    {LT_COLUMN_DATE, "timestamp timestampms createdat created createtime postedat sentat postdate entrydate"},
    {LT_COLUMN_DATE,
     "datecreated createddate creationdate createdtime createdon dateposted posteddate publishedat "
     "createddatetime absolutetime datesent sentdate messagedate recordeddate submittedat submitdate "
     "datesubmitted"},
    {LT_COLUMN_DATE, "time"},
    {LT_COLUMN_WAVE, "wave"},
    {LT_COLUMN_WAVE, "timepoint redcapeventname"},
    {LT_COLUMN_REPLY_TO, "replyto replytoid replytomessageid inreplyto inreplytoid parentid parentmessageid"},
    {LT_COLUMN_PRIVATE, "ip ipaddress"},
};

static GHashTable *groups_by_name;

static void index_groups(void)
{
    groups_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (const name_group *group = groups; group < groups + G_N_ELEMENTS(groups); group++) {
        g_autofree char **names = g_strsplit(group->names, " ", -1);
        for (char **name = names; *name; name++)
            g_hash_table_insert(groups_by_name, *name, (name_group *)group);
    }
}

static const name_group *usual_group(const char *key)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_groups);
    char bare[MAX_NAME_BYTES];
    size_t length = 0;
    for (; *key; key++) {
        if (length == sizeof bare - 1)
            return NULL;
        if (*key != ' ' && *key != '_' && *key != '-' && *key != '.')
            bare[length++] = *key;
    }
    bare[length] = '\0';
    return g_hash_table_lookup(groups_by_name, bare);
}

static const name_group *find_group(const lt_columns *columns, const char *key)
{
    if (columns->texts && g_strv_contains((const char *const *)columns->texts, key))
        return &groups[0];
    const name_group *group = usual_group(key);
    return columns->texts && group && group->kind == LT_COLUMN_TEXT ? NULL : group;
}

static char **keys_of(char **names)
{
    char **keys = names && *names ? g_new0(char *, g_strv_length(names) + 1) : NULL;
    for (size_t i = 0; keys && names[i]; i++)
        keys[i] = lt_column_key(names[i]);
    return keys;
}

lt_columns lt_columns_named(const lt_read_options *options)
{
    lt_columns columns = {.texts = keys_of(options->text_columns),
                          .kept = keys_of(options->keep_columns),
                          .may_lack_named = options->text_optional};
    const char *names[LT_COLUMN_KINDS] = {[LT_COLUMN_PERSON] = options->person_column,
                                          [LT_COLUMN_CONVERSATION] = options->conversation_column,
                                          [LT_COLUMN_DATE] = options->date_column,
                                          [LT_COLUMN_WAVE] = options->wave_column};
    for (size_t kind = 0; kind < LT_COLUMN_KINDS; kind++)
        columns.named[kind] = names[kind] ? lt_column_key(names[kind]) : NULL;
    return columns;
}

void lt_columns_clear(lt_columns *columns)
{
    g_strfreev(columns->texts);
    g_strfreev(columns->kept);
    for (size_t kind = 0; kind < LT_COLUMN_KINDS; kind++)
        g_free(columns->named[kind]);
}

char *lt_column_key(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1), *plain = lt_text_collapse(valid);
    return g_utf8_strdown(plain, -1);
}

lt_column_kind lt_column_kind_of_key(const lt_columns *columns, const char *key)
{
    const name_group *group = find_group(columns, key);
    return group ? group->kind : LT_COLUMN_OTHER;
}

lt_column_kind lt_column_kind_of(const lt_columns *columns, const char *name)
{
    g_autofree char *key = lt_column_key(name);
    return lt_column_kind_of_key(columns, key);
}

bool lt_column_surely_holds_text(const char *key)
{
    const name_group *group = usual_group(key);
    return group && group->kind == LT_COLUMN_TEXT && group->is_plain;
}

bool lt_column_holds_accounts(const char *key)
{
    const name_group *group = key ? usual_group(key) : NULL;
    return group && group->is_plain;
}

bool lt_column_may_name_people(const char *key)
{
    return lt_matches(
        "^(?:(?:(?:your|full|first|last|nick)[ _.-]?)?name|e-?mail(?:[ "
        "_.-]?address)?|[pu]id|mrn|phone|handle|"
        "(?:client|customer|student|employee|member|caller|texter|account|study|participant|patient|"
        "respondent)"
        "(?:[ _.-]?(?:id|no|number|code|name))?|(?:record|case)[ _.-]?id)$",
        key);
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

lt_json *lt_row_member(const lt_json *row, const char *key)
{
    const struct lh_table *table = json_object_get_object(row);
    if (!table || table->count > FEW_MEMBERS)
        return json_object_object_get(row, key);
    for (const struct lh_entry *entry = table->head; entry; entry = entry->next)
        if (*(const char *)entry->k == *key && strcmp(entry->k, key) == 0)
            return lh_entry_v(entry);
    return NULL;
}

lt_json *lt_row_first_member(const lt_json *row, const char *const *keys)
{
    for (; *keys; keys++)
        if (lt_row_member(row, *keys))
            return lt_row_member(row, *keys);
    return NULL;
}

lt_choice lt_row_find(lt_json *row, const char *key)
{
    lt_json *value;
    if (json_object_object_get_ex(row, key, &value))
        return (lt_choice){.key = key, .value = value};
    g_autofree char *outer = g_strndup(key, strcspn(key, "."));
    lt_json *inner = key[strlen(outer)] ? lt_json_get(row, outer, json_type_object) : NULL;
    g_autoptr(lt_json) keyed = inner ? lt_row_with_keys(inner) : NULL;
    lt_choice found = keyed ? lt_row_find(keyed, key + strlen(outer) + 1) : (lt_choice){0};
    return (lt_choice){.key = found.key ? key : NULL, .value = found.value};
}

/* Where a survey tool names nobody, each response or record is a person's. Elsewhere these number rows. */
static lt_choice choose_respondent(lt_json *row)
{
    static const char *const signs[][2] = {{"redcap_event_name", "record_id"},
                                           {"redcap_repeat_instance", "record_id"},
                                           {"redcap_survey_identifier", "record_id"},
                                           {"responseid", "responseid"},
                                           {"response id", "response id"},
                                           {"response_id", "response_id"}};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (json_object_object_get_ex(row, signs[i][0], NULL))
            return lt_row_find(row, signs[i][1]);
    return (lt_choice){0};
}

void lt_row_choose(const lt_columns *columns, lt_json *row, lt_choices choices)
{
    const name_group *best[LT_COLUMN_KINDS] = {0};
    memset(choices, 0, sizeof(lt_choices));
    json_object_object_foreach (row, key, value) {
        const name_group *group = find_group(columns, key);
        if (!group)
            continue;
        bool has_others = best[group->kind];
        if (!has_others || group < best[group->kind]) {
            best[group->kind] = group;
            choices[group->kind] = (lt_choice){.key = key, .value = value};
        } else if (group == best[group->kind]) {
            choices[group->kind].rival = key;
        }
        choices[group->kind].has_others = has_others;
    }
    if (!best[LT_COLUMN_PERSON] && !best[LT_COLUMN_SPEAKER])
        choices[LT_COLUMN_PERSON] = choose_respondent(row);
    if (columns->texts && !best[LT_COLUMN_TEXT])
        choices[LT_COLUMN_TEXT] = lt_row_find(row, *columns->texts);
    for (size_t kind = 0; kind < LT_COLUMN_KINDS; kind++) {
        lt_choice named = columns->named[kind] ? lt_row_find(row, columns->named[kind]) : choices[kind];
        if (named.key || !columns->may_lack_named || g_strcmp0(columns->named[kind], "none") == 0)
            choices[kind] = named;
    }
}

bool lt_row_has(const lt_columns *columns, lt_json *row, lt_column_kind kind)
{
    lt_choices choices;
    lt_row_choose(columns, row, choices);
    return choices[kind].key;
}

const char *lt_row_declared_role(const lt_json *row)
{
    static const char *const flags[] = {"is_user", "isuser", "is_bot", "isbot", "is_ai"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        const char *flag = json_object_get_string(lt_row_member(row, flags[i]));
        if (flag && lt_matches("(?i)^(?:true|false|[01])$", flag))
            return (strchr("tT1", *flag) != NULL) == g_str_has_suffix(flags[i], "user") ? "user"
                                                                                        : "assistant";
    }
    return lt_json_get_string(row, "type", NULL);
}

static bool is_missing(lt_json *member)
{
    return !member ||
           (json_object_is_type(member, json_type_double) && !isfinite(json_object_get_double(member)));
}

lt_json *lt_member_value(lt_json *member)
{
    if (json_object_is_type(member, json_type_object) && json_object_object_length(member) == 1) {
        json_object_object_foreach (member, key, inner)
            if (*key == '$')
                return lt_member_value(inner);
    }
    return is_missing(member) ? NULL : member;
}

/* What a tool returned comes inside the user's turn in some logs, and is not the user's words. */
static lt_json *part_content(lt_json *part)
{
    static const char *const keys[] = {"text", "content", "parts"};
    if (g_str_has_prefix(lt_json_get_string(part, "type", ""), "tool"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (lt_row_member(part, keys[i]))
            return lt_row_member(part, keys[i]);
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

char *lt_member_label(lt_json *member)
{
    static const char *const keys[] = {"role", "username", "screen_name", "name",   "displayName",
                                       "user", "id",       "_seconds",    "seconds"};
    member = lt_member_value(member);
    for (size_t i = 0; json_object_is_type(member, json_type_object) && i < G_N_ELEMENTS(keys); i++)
        if (lt_row_member(member, keys[i]))
            return lt_member_label(lt_row_member(member, keys[i]));
    g_autofree char *text = member ? lt_member_text(member) : NULL;
    if (!text || lt_text_is_blank(text))
        return NULL;
    bool is_trimmed = g_ascii_isgraph(*text) && g_ascii_isgraph(text[strlen(text) - 1]);
    return is_trimmed ? g_steal_pointer(&text) : lt_text_trim(text);
}
