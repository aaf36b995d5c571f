#include "record/turns.h"

#include "base/array.h"
#include "base/regex.h"
#include "record/words.h"

#include <math.h>

enum { DAY_S = 86400, MAX_QUESTION_BYTES = 1400, MAX_QUESTION_TURNS = 3 };

static bool has_role(const lt_cast *cast, lt_role least, lt_role most)
{
    return cast->roles & ((2U << most) - (1U << least));
}

/* A person with two roles is a user with their own chat. Otherwise a chat has two sides, and a survey many
 * jobs. */
static void settle_role_column(const GArray *held, lt_cast *cast)
{
    g_autoptr(GHashTable) role_of = g_hash_table_new(g_str_hash, g_str_equal),
                          human_roles = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_two_roles = false, has_other_job = false, has_conversations = false, has_role_column = false;
    bool has_title = false; /* such as Assistant or Developer, with its capital */
    LT_FOR_EACH (const lt_held_record, one, held) {
        const lt_record *record = one->record;
        if (!record->speaker)
            continue;
        lt_role role = lt_speaker_role(record->speaker);
        const char *other = record->person ? g_hash_table_lookup(role_of, record->person) : NULL;
        has_two_roles |= other && !lt_same_person(other, record->speaker);
        if (record->person)
            g_hash_table_insert(role_of, record->person, record->speaker);
        if (role < LT_ROLE_ASSISTANT)
            g_hash_table_add(human_roles, record->speaker);
        bool is_title = role >= LT_ROLE_ASSISTANT && !g_ascii_islower(*record->speaker);
        has_title |= is_title && held->len > 1;
        has_other_job |= role == LT_ROLE_NONE || (is_title && record->person);
        has_conversations |= record->conversation && !record->conversation_is_implied;
        has_role_column |= one->clues.naming == LT_NAMED_BY_ROLE;
    }
    size_t n_human_roles = g_hash_table_size(human_roles);
    bool has_machine = has_role(cast, LT_ROLE_ASSISTANT, LT_ROLE_MACHINE_WORD);
    bool has_two_sides = has_role(cast, LT_ROLE_PARTICIPANT, LT_ROLE_USER)
                             ? n_human_roles <= 2 || has_conversations
                             : n_human_roles == 0 && !has_title;
    bool is_chat = has_two_roles || (has_role(cast, LT_ROLE_USER, LT_ROLE_USER) && has_machine) ||
                   (has_two_sides && !has_other_job);
    cast->has_job_titles = has_role_column && !is_chat;
    cast->by_person = has_two_roles || (has_role_column && n_human_roles + has_machine == 1);
    cast->is_settled = true;
}

/* A job title says nothing of who speaks. Where a person is named beside it, the rows are theirs. */
static void drop_job_title(lt_record *record)
{
    g_free(record->speaker);
    record->speaker =
        record->conversation && !record->conversation_is_implied ? g_strdup(record->person) : NULL;
    if (record->conversation_is_implied)
        g_clear_pointer(&record->conversation, g_free);
}

static bool is_interviewer(const lt_held_record *one, const lt_cast *cast, const lt_read_options *options)
{
    const char *speaker = one->record->speaker;
    if (options->interviewer || !one->clues.is_timed)
        return lt_same_person(speaker, options->interviewer);
    bool is_other_side =
        speaker && !lt_side_of(speaker) && has_role(cast, LT_ROLE_PARTICIPANT, LT_ROLE_PARTICIPANT);
    return lt_side_of(speaker) == LT_SIDE_INTERVIEWER || is_other_side;
}

/* A label could be a person's name or job. A format's role is none, nor what a program's log sets against
 * `user`. */
static bool is_surely_machine(const lt_held_record *one, const lt_cast *cast, const lt_read_options *options)
{
    const char *speaker = one->record->speaker;
    bool is_log = has_role(cast, LT_ROLE_USER, LT_ROLE_USER) && !has_role(cast, LT_ROLE_NONE, LT_ROLE_SELF);
    return one->clues.naming == LT_NAMED_BY_FORMAT || (is_log && g_ascii_islower(*speaker)) ||
           lt_name_is_among(speaker, options->assistants);
}

void lt_turns_settle_speakers(GArray *held, lt_cast *cast, const lt_read_options *options)
{
    LT_FOR_EACH (const lt_held_record, one, held)
        cast->roles |= one->record->speaker ? 1U << lt_speaker_role(one->record->speaker) : 0;
    if (cast->roles && !cast->is_settled && !options->keep_fields)
        settle_role_column(held, cast);
    LT_FOR_EACH (const lt_held_record, one, held) {
        lt_record *record = one->record;
        bool is_job = cast->has_job_titles && one->clues.naming == LT_NAMED_BY_ROLE;
        bool has_user = has_role(cast, LT_ROLE_SELF, LT_ROLE_USER) && record->conversation;
        if (!record->from_assistant &&
            lt_speaker_is_machine(record->speaker, is_job ? LT_NAMED_AS_ACCOUNT : one->clues.naming, has_user,
                                  options)) {
            record->from_assistant = true;
            record->may_hide_words = !is_surely_machine(one, cast, options);
        }
        if (is_job && record->person && !record->from_assistant) {
            drop_job_title(record);
        } else if (cast->by_person && record->conversation_is_implied && record->person) {
            g_free(record->conversation);
            record->conversation = g_strdup(record->person);
        }
        if (!record->skipped && !record->from_assistant && !options->keep_fields &&
            is_interviewer(one, cast, options))
            record->skipped = LT_SKIP_INTERVIEWER;
    }
}

static bool is_same_side(const lt_held_record *a, const lt_held_record *b)
{
    return a->clues.side && b->clues.side ? lt_same_person(a->clues.side, b->clues.side)
                                          : lt_same_person(a->record->speaker, b->record->speaker);
}

/* The turns of one speaker that end with `last`, as the question of a turn by another. */
static char *question_for(const lt_held_record *answer, lt_held_record *const *first,
                          lt_held_record *const *last)
{
    char *question = g_strdup("");
    if (last < first || is_same_side(*last, answer))
        return question;
    lt_held_record *const *turn = last;
    while (turn > first && last - turn < MAX_QUESTION_TURNS && is_same_side(turn[-1], *last))
        turn--;
    for (; turn <= last; turn++) {
        const char *text = (*turn)->record->text, *end = text + strlen(text);
        lt_text_append(&question, end - text > MAX_QUESTION_BYTES
                                      ? g_utf8_find_next_char(end - MAX_QUESTION_BYTES, NULL)
                                      : text);
    }
    return question;
}

static void set_question(lt_held_record *answer, lt_held_record *const *first, lt_held_record *const *last)
{
    g_free(answer->record->question);
    answer->record->question = question_for(answer, first, last);
}

static int compare_times(const void *a, const void *b)
{
    double first = (*(lt_held_record *const *)a)->time_s, second = (*(lt_held_record *const *)b)->time_s;
    return (first > second) - (first < second);
}

/* Where times say nothing, places stand for them. In a file that names no conversations, places that go back
 * only now and then begin another one. */
static void take_places_for_times(lt_held_record **turns, size_t count)
{
    size_t n_back = 0, n_onward = 0;
    for (size_t i = 0; i < count; i++) {
        if (!turns[i]->clues.has_place || fabs(turns[i]->time_s - turns[0]->time_s) > 0)
            return;
        bool goes_back = i > 0 && turns[i]->clues.place < turns[i - 1]->clues.place;
        n_back += goes_back;
        n_onward += i > 0 && !goes_back && !is_same_side(turns[i], turns[i - 1]);
    }
    bool is_named = turns[0]->record->conversation && !turns[0]->record->conversation_is_implied;
    for (size_t i = 0; i < count && (is_named || n_back >= n_onward); i++)
        turns[i]->time_s = turns[i]->clues.place;
}

/* Gives how many of a conversation's turns went back in time. */
static size_t sort_by_time(GPtrArray *conversation)
{
    lt_held_record **turns = (lt_held_record **)conversation->pdata;
    size_t count = conversation->len, n_back = 0;
    take_places_for_times(turns, count);
    for (size_t i = 1; i < count; i++) {
        double back_s = turns[i - 1]->time_s - turns[i]->time_s;
        if (isnan(back_s))
            return 0;
        n_back += back_s > 0 && (back_s < DAY_S || !(turns[i]->day_is_unsure || turns[i - 1]->day_is_unsure));
    }
    if (n_back == 0)
        return 0;
    /* Where the newest comes first, so it does among turns of the same minute. */
    for (size_t i = 0, n_swaps = turns[0]->time_s > turns[count - 1]->time_s ? count / 2 : 0; i < n_swaps;
         i++) {
        lt_held_record *early = turns[count - 1 - i];
        turns[count - 1 - i] = turns[i];
        turns[i] = early;
    }
    g_ptr_array_sort(conversation, compare_times);
    return n_back;
}

static size_t link_by_time(GPtrArray *conversation)
{
    size_t n_back = sort_by_time(conversation);
    lt_held_record **turns = (lt_held_record **)conversation->pdata;
    for (size_t i = 0; n_back > 0 && i < conversation->len; i++)
        set_question(turns[i], turns + (i == 0), turns + i - (i > 0));
    return n_back;
}

/* A later turn may take over a link, as each reply in a thread does. */
static void link_by_replies(const GPtrArray *conversation, bool (*is_reply)(const char *text))
{
    lt_held_record **turns = (lt_held_record **)conversation->pdata;
    g_autoptr(GHashTable) by_link = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = conversation->len; i-- > 0;)
        if (turns[i]->clues.link)
            g_hash_table_insert(by_link, (char *)turns[i]->clues.link, &turns[i]);
    for (size_t i = 0; i < conversation->len; i++) {
        const lt_clues *clues = &turns[i]->clues;
        const lt_record *record = turns[i]->record;
        lt_held_record **asked = clues->reply_to ? g_hash_table_lookup(by_link, clues->reply_to) : NULL;
        bool follows_it = i > 0 && asked == &turns[i - 1] && record->conversation && !record->question;
        if (asked && !follows_it && !is_same_side(*asked, turns[i]) && (!is_reply || is_reply(record->text)))
            set_question(turns[i], asked, asked);
        if (clues->link)
            g_hash_table_insert(by_link, (char *)clues->link, &turns[i]);
    }
}

static GHashTable *new_threads(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void add_to_thread(GHashTable *threads, const char *name, lt_held_record *one)
{
    name = name ? name : "";
    if (!g_hash_table_contains(threads, name))
        g_hash_table_insert(threads, (char *)name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(threads, name), one);
}

bool lt_turns_link(GArray *held)
{
    g_autoptr(GHashTable) conversations = new_threads();
    LT_FOR_EACH (lt_held_record, one, held)
        if (one->record->conversation && !one->record->question && lt_record_is_spoken(one->record))
            add_to_thread(conversations, one->record->conversation, one);
    size_t n_back = 0;
    g_autoptr(GList) all = g_hash_table_get_values(conversations);
    for (const GList *one = all; one; one = one->next) {
        GPtrArray *turns = one->data;
        n_back += ((lt_held_record *)turns->pdata[0])->clues.in_order ? 0 : link_by_time(turns);
        link_by_replies(turns, NULL);
    }
    return n_back * 4 <= held->len;
}

#define GAP "(?:<[^<>]{1,200}>|[^\\pL\\pN]){0,40}+"
#define WORD "[\\pL'’]{1,16}+" GAP
#define YES_OR_NO "(?:y(?:es|eah?|ep|up)\\b|no(?:pe\\b|[,.]|$)|i (?:have|am|do|did)" GAP "$)"

/* It says little without the words before it. */
static bool is_bare_reply(const char *text)
{
    /* Most texts have four words or more and open with no yes or no, which spares them the pattern. */
    size_t n_words = g_ascii_isalpha(*text) && !strchr("YyNn", *text) && !strchr(text, '<');
    for (const char *space = text; n_words > 0 && (space = strchr(space + 1, ' '));)
        if (g_ascii_isalpha(space[1]) && ++n_words > 3)
            return false;
    return lt_matches("(?i)^" GAP "(?:" YES_OR_NO "|(?!i\\b)(?:" WORD "){0,3}$)", text);
}

/* More than a word or a short "yes" could be a post of its own, so it answers only what is asked of "you". */
static bool could_answer(const char *reply, const char *question)
{
    return lt_matches(lt_matches("(?i)^" GAP "(?:" YES_OR_NO GAP "(?:" WORD "){0,3}|" WORD ")$", reply)
                          ? "(?i)[?？]|\\b(?:yo)?u\\b"
                          : "(?i)\\b(?:yo)?u(?:rself)?\\b[^.?]{0,200}\\?",
                      question);
}

/* True if it was given a question. */
static bool link_to_other_side(lt_held_record *const *first, lt_held_record *const *reply)
{
    lt_record *record = (*reply)->record;
    lt_held_record *const *own = reply;
    while (own > first && reply - own < MAX_QUESTION_TURNS && is_same_side(own[-1], *reply) &&
           !lt_matches("(?i)^" GAP YES_OR_NO, own[-1]->record->text))
        own--;
    if (own == first || (!(*reply)->clues.thread && fabs((*reply)->time_s - own[-1]->time_s) >= DAY_S))
        return false;
    bool follows_it = record->conversation && !record->question && own[-1] + 1 == *own;
    g_autofree char *question = question_for(*reply, first, own - 1);
    if (follows_it || !could_answer(record->text, question))
        return false;
    g_free(record->question);
    record->question = g_steal_pointer(&question);
    return true;
}

static void keep_last(lt_cast *cast, const lt_held_record *last)
{
    lt_record *copy = lt_record_new(g_strdup(last->record->text), 0);
    copy->speaker = g_strdup(last->clues.side);
    copy->conversation = g_strdup(last->clues.thread);
    g_clear_pointer(&cast->last.record, lt_record_free);
    cast->last = (lt_held_record){copy, {.side = copy->speaker, .thread = copy->conversation}, last->time_s};
}

size_t lt_turns_link_replies(GArray *held, lt_cast *cast)
{
    g_autoptr(GHashTable) threads = new_threads();
    const lt_held_record *last = NULL;
    if (cast->last.record)
        add_to_thread(threads, cast->last.clues.thread, &cast->last);
    LT_FOR_EACH (lt_held_record, one, held) {
        if (one->clues.side && lt_record_is_spoken(one->record)) {
            add_to_thread(threads, one->clues.thread, one);
            last = one;
        }
    }
    size_t line = 0;
    g_autoptr(GList) all = g_hash_table_get_values(threads);
    for (const GList *one = all; one; one = one->next) {
        GPtrArray *thread = one->data;
        lt_held_record **turns = (lt_held_record **)thread->pdata;
        sort_by_time(thread);
        for (size_t i = 1; i < thread->len; i++)
            if (!turns[i]->clues.reply_to && is_bare_reply(turns[i]->record->text) &&
                link_to_other_side(turns, turns + i))
                line = MAX(line, turns[i]->record->line);
        link_by_replies(thread, is_bare_reply);
    }
    if (last)
        keep_last(cast, last);
    return line;
}
