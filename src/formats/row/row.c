#include "formats/row/row.h"

#include "formats/row/exports.h"
#include "formats/row/reddit.h"
#include "formats/row/unread.h"
#include "formats/transcript/cues.h"
#include "record/spelling.h"

#include <math.h>

/* A row with what is chosen from it, and from the chat around it. */
typedef struct {
    lt_collector *collector;
    lt_json *row;
    const lt_row_place *place;
    lt_choices own, shared;
    lt_export_notes export;
    const char *stray_role; /* the row's, or NULL */
} chosen_row;

static char *known_label(lt_json *member, bool exact)
{
    g_autofree char *label = lt_member_label(member);
    return label && !exact && lt_cell_says_nothing(label) ? NULL : g_steal_pointer(&label);
}

static char *choose_label(const chosen_row *in, lt_column_kind kind, bool exact)
{
    char *label = known_label(in->own[kind].value, exact);
    return label ? label : known_label(in->shared[kind].value, exact);
}

static char *choose_wave(const chosen_row *in)
{
    char *wave = choose_label(in, LT_COLUMN_WAVE, false);
    return !wave && (in->own[LT_COLUMN_WAVE].key || in->shared[LT_COLUMN_WAVE].key) ? g_strdup("") : wave;
}

/* Rows may share a value, and json-c does not count references atomically: a record gets its own, so that any
 * thread can take it. */
static lt_json *copy_of(lt_json *value)
{
    lt_json *copy = NULL;
    if (value && json_object_deep_copy(value, &copy, NULL) != 0)
        g_error("out of memory for JSON");
    return copy;
}

static bool may_need_mending(lt_json *value)
{
    size_t size = json_object_get_string_len(value); /* 0 for what is no string */
    const char *text = size > 0 ? json_object_get_string(value) : NULL;
    return size > 0 && (!g_ascii_isgraph(text[0]) || !g_ascii_isgraph(text[size - 1]) || strlen(text) < size);
}

static lt_json *keep_fields(const chosen_row *in)
{
    const lt_collector *collector = in->collector;
    const char *const *wanted = collector->options.only_fields;
    bool has_private = in->own[LT_COLUMN_PRIVATE].key;
    bool is_as_it_is =
        in->row == collector->spare_row && !has_private && !wanted && !collector->columns.texts;
    json_object_object_foreach (in->row, name, given)
        is_as_it_is = name && is_as_it_is && lt_member_value(given) == given && !may_need_mending(given);
    if (is_as_it_is)
        return json_object_get(in->row);
    lt_json *fields = json_object_new_object();
    json_object_object_foreach (in->row, key, member) {
        if ((wanted && !g_strv_contains(wanted, key)) ||
            (has_private && lt_column_kind_of_key(&collector->columns, key) == LT_COLUMN_PRIVATE))
            continue;
        lt_json *value = lt_member_value(member);
        g_autofree char *text = may_need_mending(value) ? lt_member_text(value) : NULL,
                        *trimmed = text ? lt_text_trim(text) : NULL;
        lt_json_set(fields, key, trimmed ? json_object_new_string(trimmed) : copy_of(value));
    }
    return fields;
}

/* Under the names that the user gave. */
static lt_json *keep_columns(const chosen_row *in, const char *text_column)
{
    const lt_columns *columns = &in->collector->columns;
    lt_json *kept = text_column || columns->kept ? json_object_new_object() : NULL;
    if (text_column)
        lt_json_set_string(kept, "column", text_column);
    for (size_t i = 0; columns->kept && columns->kept[i]; i++) {
        lt_choice found = lt_row_find(in->row, columns->kept[i]);
        found = found.key || !in->place->chat ? found : lt_row_find(in->place->chat, columns->kept[i]);
        bool is_private = lt_column_kind_of_key(columns, columns->kept[i]) == LT_COLUMN_PRIVATE;
        lt_json_set(kept, in->collector->options.keep_columns[i],
                    is_private ? NULL : copy_of(lt_member_value(found.value)));
    }
    return kept;
}

/* Of the marks for a gap, "null" is also a word for how one feels. */
static char *text_of(const chosen_row *in, lt_json *value)
{
    char *text = lt_member_text(value);
    if (in->collector->now.in_table && *text != '#' && lt_cell_marks_gap(text) && !g_str_equal(text, "null"))
        *text = '\0';
    return text;
}

/* One member may be empty or cut short where another has the whole text, and a title goes with its body. */
static char *whole_text(const chosen_row *in, lt_choice *chosen)
{
    static const char *const titles[] = {"title",      "subject",     "headline", "note_title",
                                         "post_title", "entry_title", NULL};
    g_autofree char *body = text_of(in, chosen->value);
    char *text = NULL;
    bool has_others = chosen->has_others;
    json_object_object_foreach (in->row, key, value) {
        bool is_title = lt_is_among(key, titles);
        g_autofree char *other =
            value != chosen->value && (is_title || (has_others && lt_column_surely_holds_text(key)))
                ? text_of(in, value)
                : NULL;
        if (other && is_title && lt_text_has_words(other) && !g_str_has_prefix(body, other)) {
            lt_text_append(&text, other);
        } else if (other && !is_title && g_str_has_prefix(other, body) &&
                   lt_text_has_words(other + strlen(body))) {
            *chosen = (lt_choice){.key = key, .value = value};
            g_free(body);
            body = g_steal_pointer(&other);
        }
    }
    if (!text)
        return g_steal_pointer(&body);
    lt_text_append(&text, body);
    return text;
}

/* With --text-column, a question beside the answer is known to be one. A `context` is what was said before.
 */
static char *find_question(const chosen_row *in, const char *text_key)
{
    const lt_columns *columns = &in->collector->columns;
    static const char *const keys[] = {"question", "question_text", "prompt"};
    for (size_t i = 0; columns->texts && i < G_N_ELEMENTS(keys); i++) {
        const char *question = lt_json_get_string(in->row, keys[i], "");
        if (lt_column_kind_of_key(columns, keys[i]) != LT_COLUMN_TEXT && lt_text_has_words(question))
            return g_strdup(question);
    }
    lt_json *before = lt_row_member(in->row, "context");
    g_autofree char *context = before ? lt_member_text(before) : NULL;
    if (context && lt_column_kind_of_key(columns, "context") != LT_COLUMN_TEXT &&
        lt_text_is_sentence(context))
        return g_steal_pointer(&context);
    return g_strdup(lt_question_of(text_key, in->place->questions));
}

/* Some logs have no column of speakers, but a role such as "user" or "bot" in another, or a flag. */
static const char *find_stray_role(const chosen_row *in)
{
    const lt_choice *person = &in->own[LT_COLUMN_PERSON];
    if (in->own[LT_COLUMN_SPEAKER].key || in->place->chat || in->export.is_known ||
        in->collector->options.keep_fields)
        return NULL;
    const char *name = json_object_get_string(
        lt_column_holds_accounts(person->key) ? person->value : lt_row_member(in->row, "name"));
    bool is_role = name && (lt_side_of(name) || g_str_equal(name, "ai")) && !strpbrk(name, G_CSET_DIGITS);
    const char *declared = is_role || person->key ? NULL : lt_row_declared_role(in->row);
    return is_role ? name : lt_speaker_role(declared) >= LT_ROLE_USER ? declared : NULL;
}

/* Rows with a speaker are turns, whether or not they name their conversation. */
static void set_speaker(const chosen_row *in, lt_record *record, bool from_reddit)
{
    lt_collector *collector = in->collector;
    record->conversation = choose_label(in, LT_COLUMN_CONVERSATION, false);
    record->conversation_is_whole = !in->own[LT_COLUMN_CONVERSATION].key && in->place->chat_is_whole;
    record->speaker = lt_member_label(in->own[LT_COLUMN_SPEAKER].value);
    if (!record->speaker && !from_reddit && (in->place->chat || record->conversation || in->export.is_turn))
        record->speaker = lt_member_label(in->own[LT_COLUMN_PERSON].value);
    bool is_turn = (in->own[LT_COLUMN_SPEAKER].key || in->export.is_turn || in->stray_role) && !from_reddit;
    if (is_turn && !record->speaker)
        record->speaker = g_strdup(in->stray_role);
    if (!is_turn || collector->options.keep_fields || collector->columns.named[LT_COLUMN_CONVERSATION] ||
        (record->conversation && !record->conversation_is_whole))
        return;
    char *session = known_label(in->own[LT_COLUMN_SESSION].value, false);
    if (session) {
        g_free(record->conversation);
        record->conversation = session;
        record->conversation_is_whole = false;
    } else if (!record->conversation && !in->own[LT_COLUMN_CONVERSATION].key) {
        char **implied = &collector->now.conversation;
        record->conversation =
            g_strdup(*implied = *implied ? *implied : lt_collector_name_conversation(collector));
        record->conversation_is_implied = true;
    }
}

static lt_naming naming_of(const chosen_row *in)
{
    const lt_choice *speaker =
        in->own[LT_COLUMN_SPEAKER].key ? &in->own[LT_COLUMN_SPEAKER] : &in->own[LT_COLUMN_PERSON];
    if (in->stray_role && !(speaker->key && in->own[LT_COLUMN_CONVERSATION].key))
        return LT_NAMED_AS_AUTHOR;
    if (in->export.has_accounts || !speaker->key)
        return LT_NAMED_AS_ACCOUNT;
    if (g_str_equal(speaker->key, "role") || lt_row_member(speaker->value, "role"))
        return in->place->chat && !in->place->chat_is_guess &&
                       (!in->own[LT_COLUMN_PERSON].key || speaker == &in->own[LT_COLUMN_PERSON])
                   ? LT_NAMED_BY_FORMAT
                   : LT_NAMED_BY_ROLE;
    return LT_NAMED_BY_LABEL;
}

#define FIRST_MEMBER(row, ...) lt_row_first_member(row, (const char *[]){__VA_ARGS__, NULL})

/* A phone's or a help desk's log mixes the messages of many, and says with whom each was exchanged. */
static char *find_thread(const chosen_row *in, const lt_record *record, bool has_direction)
{
    g_autofree char *to = record->speaker ? lt_member_label(FIRST_MEMBER(in->row, "to", "recipient")) : NULL;
    if (to)
        return strcmp(to, record->speaker) < 0 ? g_strjoin("\n", to, record->speaker, NULL)
                                               : g_strjoin("\n", record->speaker, to, NULL);
    if (in->own[LT_COLUMN_SESSION].key)
        return record->conversation ? NULL : lt_member_label(in->own[LT_COLUMN_SESSION].value);
    return has_direction || lt_row_member(in->row, "type")
               ? lt_member_label(FIRST_MEMBER(in->row, "chat session", "address", "phone", "phone_number",
                                              "phone number", "contact", "contact_name"))
               : NULL;
}

/* What tells its writer from the other party, if anything does. A turn needs it only in a thread. */
static char *find_side(const chosen_row *in, const lt_record *record, char **thread)
{
    lt_json *direction = FIRST_MEMBER(in->row, "direction", "is_from_me", "from_me", "fromme", "incoming");
    *thread = find_thread(in, record, direction);
    if (record->conversation && !*thread)
        return NULL;
    if (record->speaker || in->own[LT_COLUMN_SPEAKER].key)
        return g_strdup(record->speaker ? record->speaker : "-");
    if (!direction && record->person)
        return g_strdup(record->person);
    lt_json *name = FIRST_MEMBER(in->row, "name", "nick", "nickname", "displayname", "display name",
                                 "display_name"),
            *type =
                *thread && !(name && in->own[LT_COLUMN_SESSION].key) ? lt_row_member(in->row, "type") : NULL;
    return lt_member_label(direction ? direction : type ? type : name);
}

static bool put_record(const chosen_row *in, lt_record *record, bool from_reddit, GError **error)
{
    lt_collector *collector = in->collector;
    bool may_be_message = !collector->options.keep_fields && !from_reddit && !record->question &&
                          !in->own[LT_COLUMN_CONVERSATION].key;
    g_autofree char *thread = NULL, *side = may_be_message ? find_side(in, record, &thread) : NULL;
    bool is_turn = side || (record->conversation && !collector->options.keep_fields);
    g_autofree char *date = collector->options.read_dates ? choose_label(in, LT_COLUMN_DATE, false)
                            : is_turn                     ? lt_member_label(in->own[LT_COLUMN_DATE].value)
                                                          : NULL,
                    *id = is_turn ? lt_member_label(record->id) : NULL,
                    *reply_to = is_turn ? known_label(in->export.reply_to ? in->export.reply_to
                                                                          : in->own[LT_COLUMN_REPLY_TO].value,
                                                      !side)
                                        : NULL;
    lt_json *start = is_turn ? FIRST_MEMBER(in->row, "start_time", "start time", "start") : NULL,
            *number = is_turn ? FIRST_MEMBER(in->row, "turn", "turn_id", "turn_index", "turn_number",
                                             "utterance_idx", "seq", "sequence")
                              : NULL;
    double place = number || start ? lt_clock_read(json_object_get_string(number ? number : start)) : NAN;
    /* An object that yields no date is given as it is, to be refused and not to leave its writing undated. */
    lt_json *odd_date = lt_member_value(in->own[LT_COLUMN_DATE].value);
    lt_clues clues = {
        .date = date || !json_object_is_type(odd_date, json_type_object) ? date : lt_json_text(odd_date),
        .link = in->export.link ? in->export.link : id,
        .reply_to = reply_to,
        .side = side,
        .thread = thread,
        .place = place,
        .has_place = !isnan(place),
        .naming = naming_of(in),
        .in_order = in->place->in_order,
        .is_timed = start && record->conversation};
    return lt_collector_put(collector, record, &clues, error);
}

/* The members of a known export are known. Of any other row, prose that is not read is a question for the
 * user. */
static bool account_for_prose(const chosen_row *in, const lt_choice *text, lt_record *record,
                              bool from_reddit, GError **error)
{
    lt_collector *collector = in->collector;
    bool by_machine = record->from_assistant ||
                      (in->place->chat && !in->place->chat_is_guess &&
                       lt_speaker_role(record->speaker) >= LT_ROLE_ASSISTANT) ||
                      (record->speaker && lt_speaker_role(record->speaker) == LT_ROLE_ASSISTANT &&
                       g_ascii_islower(*record->speaker));
    g_autofree char *around = in->place->heading && !by_machine ? g_steal_pointer(in->place->heading) : NULL;
    lt_text_append(&record->heading, around);
    if (lt_reads_data_set(&collector->options))
        return !text->rival || from_reddit || collector->columns.texts || collector->options.text_optional ||
               lt_fail_at(error, collector->file, record->line,
                          "both `%s` and `%s` could be the text; choose with --text-column", text->key,
                          text->rival);
    /* Of a row's several texts, the first takes what stands beside them. */
    char **named = collector->columns.texts;
    if (by_machine || (named && named[1] && text->key != named[0]))
        return true;
    /* A text in parts may have some that are not text, such as a caption. */
    bool has_parts = json_object_is_type(text->value, json_type_array) ||
                     json_object_is_type(text->value, json_type_object);
    if (in->export.is_known)
        return lt_unread_gather(collector, in->row, has_parts ? NULL : text->value, record->text,
                                record->line, &record->heading, error);
    if (has_parts &&
        !lt_unread_gather(collector, text->value, NULL, record->text, record->line, &record->heading, error))
        return false;
    g_autoptr(lt_json) others = from_reddit ? lt_reddit_others(in->row, named) : json_object_get(in->row);
    return lt_unread_check(collector, others, text, record, in->place->questions, error);
}

static const char *why_skipped(const chosen_row *in, const lt_choice *chosen, const char *text)
{
    const lt_collector *collector = in->collector;
    if (in->place->skipped || in->export.skipped)
        return in->place->skipped ? in->place->skipped : in->export.skipped;
    if (collector->now.in_table && *text == '#' && lt_cell_marks_gap(text))
        return "spreadsheet error";
    if (in->place->chat || collector->options.text_optional)
        return NULL;
    if (!chosen->key)
        return *text ? NULL : "no text member";
    bool is_number = *text && !text[strspn(text, G_CSET_DIGITS ".,-")] && !collector->options.keep_fields &&
                     !collector->columns.texts && !g_str_equal(chosen->key, "text");
    return lt_export_is_retweet(text)                     ? "retweet"
           : is_number && !in->own[LT_COLUMN_SPEAKER].key ? "number"
                                                          : NULL;
}

/* Only a job that sums up people reads dates. To it, rows that name nobody are one person's. */
static bool is_person_in_doubt(const chosen_row *in, const lt_record *record)
{
    lt_collector *collector = in->collector;
    if (!collector->options.read_dates || collector->now.has_column[LT_COLUMN_PERSON] || record->person ||
        record->speaker || record->conversation || collector->columns.named[LT_COLUMN_PERSON])
        return false;
    json_object_object_foreach (in->row, key, value) {
        if (collector->now.n_rows > 1 || collector->now.unsure_key)
            break;
        bool is_coded_subject =
            value && g_str_equal(key, "subject") && !lt_text_has_words(json_object_get_string(value));
        collector->now.unsure_key = is_coded_subject || lt_column_may_name_people(key) ? g_strdup(key) : NULL;
        collector->now.unsure_name = collector->now.unsure_key ? lt_member_label(value) : NULL;
    }
    const char *unsure_key = collector->now.unsure_key;
    g_autofree char *name = unsure_key ? lt_member_label(lt_row_member(in->row, unsure_key)) : NULL;
    return name && !lt_same_person(name, collector->now.unsure_name);
}

/* `column` names the text's column where there are several. */
static bool put_text(const chosen_row *in, lt_choice text, const char *column, GError **error)
{
    lt_collector *collector = in->collector;
    bool from_reddit = text.key && lt_reddit_recognise(in->row, text.key);
    bool is_as_named = from_reddit || collector->columns.texts || collector->options.keep_fields;
    g_autoptr(lt_record) record =
        lt_record_new(is_as_named ? text_of(in, text.value) : whole_text(in, &text), in->place->line);
    record->skipped = why_skipped(in, &text, record->text);
    record->id = copy_of(lt_member_value(in->own[LT_COLUMN_ID].value));
    /* JSON has a null of its own, so there "nan" is somebody. */
    record->person = choose_label(in, LT_COLUMN_PERSON, !collector->now.in_table);
    record->person_is_account = lt_column_holds_accounts(
        in->own[LT_COLUMN_PERSON].key ? in->own[LT_COLUMN_PERSON].key : in->shared[LT_COLUMN_PERSON].key);
    record->wave = choose_wave(in);
    record->from_assistant = in->export.from_bot;
    record->question = text.key && !collector->options.keep_fields ? find_question(in, text.key) : NULL;
    set_speaker(in, record, from_reddit);
    lt_reddit_forget_deleted_author(record);
    if (from_reddit)
        lt_reddit_complete(record, in->row, text.key, !collector->columns.texts);
    if (in->export.link && record->conversation_is_implied && collector->in_archive)
        lt_export_join_days(record, collector->file);
    record->anonymous |= collector->now.has_column[LT_COLUMN_PERSON] && !record->person;
    record->person_in_doubt = is_person_in_doubt(in, record);
    record->kept = keep_columns(in, column);
    if (!account_for_prose(in, &text, record, from_reddit, error))
        return false;
    record->fields = collector->options.keep_fields ? keep_fields(in) : NULL;
    return put_record(in, g_steal_pointer(&record), from_reddit, error);
}

/* An object with a `type` is a part, such as an image. */
static bool hides_text(lt_json *member)
{
    g_autofree char *text = json_object_is_type(member, json_type_object) ? lt_member_text(member) : NULL;
    return text && !*text && json_object_object_length(member) > 0 && !lt_row_member(member, "type");
}

bool lt_put_row(lt_collector *collector, lt_json *row, const lt_row_place *place, GError **error)
{
    chosen_row in = {.collector = collector,
                     .row = row,
                     .place = place,
                     .export = collector->now.in_table ? lt_export_read_cells(row) : lt_export_read(row)};
    lt_row_choose(&collector->columns, row, in.own);
    lt_collector_meet_columns(collector, row);
    if (place->chat) {
        lt_row_choose(&collector->columns, place->chat, in.shared);
        lt_collector_meet_columns(collector, place->chat);
    }
    in.stray_role = find_stray_role(&in);
    const lt_choice *text = &in.own[LT_COLUMN_TEXT];
    if (!place->chat && !collector->options.text_optional && !collector->now.has_column[LT_COLUMN_TEXT] &&
        hides_text(text->value))
        return lt_fail_at(
            error, collector->file, place->line,
            "`%s` holds an object without a `text`; name a member of it with --text-column, as `%s.NAME`",
            text->key, text->key);
    collector->now.n_rows++;
    for (size_t kind = 0; kind < LT_COLUMN_KINDS; kind++)
        collector->now.has_column[kind] |= in.own[kind].key != NULL;
    if (collector->now.in_table && !lt_collector_check_columns(collector, place->line, error))
        return false;
    char **keys = collector->columns.texts;
    if (!keys || !keys[1])
        return put_text(&in, *text, NULL, error);
    for (size_t i = 0; keys[i]; i++)
        if (!put_text(&in, (lt_choice){.key = keys[i], .value = lt_row_find(row, keys[i]).value},
                      collector->options.text_columns[i], error))
            return false;
    return true;
}
