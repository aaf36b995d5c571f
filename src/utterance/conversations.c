#include "utterance/conversations.h"

enum { MAX_TURN_BYTES = 1024 };
static const double RECENT_WEIGHT = 0.4; /* of the newest turn in the recent intensity */

typedef struct {
    size_t n_turns, n_scored, n_foreign;
    unsigned present;
    bool suicidal_language;
    double intensity_total, intensity_peak, intensity_recent;
} summary;

typedef struct {
    char *last_speaker, *last_turn;
    GHashTable *summaries; /* by speaker */
} conversation;

struct lt_conversations {
    GHashTable *by_name;
    char *open_whole;    /* the conversation being read, if its turns come together */
    GPtrArray *finished; /* names */
};

static void free_conversation(void *data)
{
    conversation *c = data;
    g_free(c->last_speaker);
    g_free(c->last_turn);
    g_hash_table_unref(c->summaries);
    g_free(c);
}

lt_conversations *lt_conversations_new(void)
{
    lt_conversations *conversations = g_new0(lt_conversations, 1);
    conversations->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_conversation);
    conversations->finished = g_ptr_array_new_with_free_func(g_free);
    return conversations;
}

void lt_conversations_free(lt_conversations *conversations)
{
    g_hash_table_unref(conversations->by_name);
    g_ptr_array_unref(conversations->finished);
    g_free(conversations->open_whole);
    g_free(conversations);
}

/* Names are unique only within a file. */
static char *full_name(const lt_record *record)
{
    return g_strconcat(record->file ? record->file : "", "\n", record->conversation, NULL);
}

static conversation *find(lt_conversations *conversations, const lt_record *record)
{
    g_autofree char *name = full_name(record);
    conversation *c = g_hash_table_lookup(conversations->by_name, name);
    if (c)
        return c;
    if (conversations->open_whole)
        g_ptr_array_add(conversations->finished, conversations->open_whole);
    conversations->open_whole = record->conversation_is_whole ? g_strdup(name) : NULL;
    c = g_new0(conversation, 1);
    c->summaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(conversations->by_name, g_steal_pointer(&name), c);
    return c;
}

/* Instructions and tool output are not said to the person. */
static bool is_spoken(const lt_record *record)
{
    static const char *const unspoken[] = {"system", "developer", "tool", "function", NULL};
    g_autofree char *role = g_ascii_strdown(record->speaker ? record->speaker : "", -1);
    return !record->skipped && !(record->from_assistant && g_strv_contains(unspoken, role));
}

char *lt_conversations_follow(lt_conversations *conversations, const lt_record *record)
{
    if (!record->conversation)
        return NULL;
    conversation *c = find(conversations, record);
    if (!is_spoken(record))
        return NULL;
    g_autofree char *previous = c->last_turn, *previous_speaker = c->last_speaker;
    /* A question stays open while its asker goes on writing. */
    bool goes_on = record->speaker && g_strcmp0(record->speaker, previous_speaker) == 0;
    g_autofree char *turn =
        goes_on ? g_strconcat(previous, "\n\n", record->text, NULL) : g_strdup(record->text);
    size_t size = strlen(turn);
    c->last_turn =
        g_strdup(size > MAX_TURN_BYTES ? g_utf8_find_next_char(turn + size - MAX_TURN_BYTES, NULL) : turn);
    c->last_speaker = g_strdup(record->speaker);
    return goes_on ? NULL : g_steal_pointer(&previous);
}

lt_json *lt_conversations_sum_up(lt_conversations *conversations, const lt_record *record,
                                 const lt_verdict *verdict)
{
    GHashTable *summaries = find(conversations, record)->summaries;
    const char *speaker = record->speaker ? record->speaker : "";
    summary *s = g_hash_table_lookup(summaries, speaker);
    if (!s)
        g_hash_table_insert(summaries, g_strdup(speaker), s = g_new0(summary, 1));
    s->n_turns++;
    s->n_foreign += verdict->foreign;
    s->present |= verdict->present;
    s->suicidal_language |= verdict->suicidal_language;
    if (!isnan(verdict->intensity)) {
        s->intensity_recent +=
            (s->n_scored++ ? RECENT_WEIGHT : 1) * (verdict->intensity - s->intensity_recent);
        s->intensity_total += verdict->intensity;
        s->intensity_peak = MAX(s->intensity_peak, verdict->intensity);
    }
    lt_json *json = json_object_new_object();
    lt_json_set_int(json, "turns", (int64_t)s->n_turns);
    lt_json_set_int(json, "scored_turns", (int64_t)s->n_scored);
    lt_json_set_int(json, "foreign_turns", (int64_t)s->n_foreign);
    lt_json_set(json, "labels", lt_symptom_list(s->present));
    bool known = s->suicidal_language || (s->n_scored > 0 && s->n_foreign == 0);
    lt_json_set(json, "suicidal_language", known ? json_object_new_boolean(s->suicidal_language) : NULL);
    lt_json_set_number(json, "intensity_mean", s->n_scored ? s->intensity_total / (double)s->n_scored : NAN,
                       2);
    lt_json_set_number(json, "intensity_peak", s->n_scored ? s->intensity_peak : NAN, 2);
    lt_json_set_number(json, "intensity_recent", s->n_scored ? s->intensity_recent : NAN, 2);
    return json;
}

void lt_conversations_prune(lt_conversations *conversations)
{
    for (size_t i = 0; i < conversations->finished->len; i++)
        g_hash_table_remove(conversations->by_name, conversations->finished->pdata[i]);
    g_ptr_array_set_size(conversations->finished, 0);
}
