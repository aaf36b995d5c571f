#include "jobs/utterance/context.h"

#include "text/clean.h"
#include "text/sentences.h"

enum {
    MAX_MESSAGES = 10,
    MAX_OWN_MESSAGES = 3,
    MAX_OWN_BYTES = 240,    /* of each message */
    MAX_OTHER_BYTES = 1400, /* of a turn: about what the model has room for */
    MAX_ANSWER_BYTES = 32,
};
static const char OWN_MARK[] = "\u2022 ", OTHER_MARK[] = "\u00BB ", DISCLOSED_MARK[] = "\u203B ";

typedef struct {
    char *speaker, *text;
} message;

struct lt_dialogue {
    GArray *messages; /* the oldest first */
};

static const char *last_bytes(const char *text, size_t size, size_t most)
{
    return size > most ? g_utf8_find_next_char(text + size - most - 1, NULL) : text;
}

static void add_part(GString *context, const char *mark, const char *start, const char *end)
{
    if (context->len > 0)
        g_string_append_c(context, ' ');
    /* A bullet must not pass for a mark. The clean-up has replaced the other mark already. */
    g_autoptr(GString) part = g_string_new_len(start, end - start);
    g_string_replace(part, OWN_MARK, "- ", 0);
    g_string_replace(part, DISCLOSED_MARK, "- ", 0);
    g_string_append(g_string_append(context, mark), part->str);
}

void lt_context_add_own(GString *context, const char *text, size_t size)
{
    add_part(context, OWN_MARK, last_bytes(text, size, MAX_OWN_BYTES), text + size);
}

void lt_context_add_other(GString *context, const char *text, size_t size)
{
    add_part(context, OTHER_MARK, last_bytes(text, size, MAX_OTHER_BYTES), text + size);
}

lt_disclosure *lt_disclosure_new(void)
{
    return g_rc_box_new0(lt_disclosure);
}

static void clear_disclosure(void *disclosure)
{
    g_free(((lt_disclosure *)disclosure)->context);
}

void lt_disclosure_unref(lt_disclosure *disclosure)
{
    g_rc_box_release_full(disclosure, clear_disclosure);
}

void lt_context_add_disclosure(GString *context, const char *disclosure)
{
    /* Its own words may stand in the midst of a message, with no mark before them. */
    if (!strstr(context->str, g_strrstr(disclosure, OWN_MARK) + strlen(OWN_MARK)))
        g_string_prepend(g_string_prepend(context, context->len > 0 ? " " : ""), disclosure);
    g_string_prepend(context, DISCLOSED_MARK);
}

void lt_context_unmark_disclosure(GString *context)
{
    g_string_replace(context, DISCLOSED_MARK, "", 1);
}

char *lt_context_of_disclosure(const char *context, const char *sentence, size_t size)
{
    GString *disclosure = g_string_new(NULL);
    const char *question = context && size <= MAX_ANSWER_BYTES ? g_strrstr(context, OTHER_MARK) : NULL;
    if (question && !strstr(question, OWN_MARK))
        g_string_append(disclosure, question);
    lt_context_add_own(disclosure, sentence, size);
    return g_string_free(disclosure, FALSE);
}

bool lt_context_opens_with_other(const char *context)
{
    return g_str_has_prefix(context, OTHER_MARK);
}

bool lt_context_holds_question(const char *context)
{
    const char *turn = context ? g_strrstr(context, OTHER_MARK) : NULL;
    if (!turn)
        return false;
    const char *own = strstr(turn, OWN_MARK);
    g_autofree char *words = own ? g_strndup(turn, own - turn) : g_strdup(turn);
    return lt_has_question_mark(words);
}

static void clear_message(void *data)
{
    g_free(((message *)data)->speaker);
    g_free(((message *)data)->text);
}

lt_dialogue *lt_dialogue_new(void)
{
    lt_dialogue *dialogue = g_new(lt_dialogue, 1);
    dialogue->messages = g_array_new(FALSE, FALSE, sizeof(message));
    g_array_set_clear_func(dialogue->messages, clear_message);
    return dialogue;
}

void lt_dialogue_free(lt_dialogue *dialogue)
{
    g_array_unref(dialogue->messages);
    g_free(dialogue);
}

void lt_dialogue_add(lt_dialogue *dialogue, const char *speaker, const char *text)
{
    g_autoptr(lt_clean) clean = lt_clean_new(last_bytes(text, strlen(text), MAX_OTHER_BYTES), NULL, 0);
    if (!*g_strstrip(clean->text))
        return;
    if (dialogue->messages->len == MAX_MESSAGES)
        g_array_remove_index(dialogue->messages, 0);
    g_array_append_vals(dialogue->messages, &(message){g_strdup(speaker), g_strdup(clean->text)}, 1);
}

static bool is_own(const lt_dialogue *dialogue, size_t index, const char *speaker)
{
    const char *said_by = g_array_index(dialogue->messages, message, index).speaker;
    return speaker || said_by ? g_strcmp0(speaker, said_by) == 0 : (dialogue->messages->len - index) % 2 == 0;
}

static const char *text_at(const lt_dialogue *dialogue, size_t index)
{
    return g_array_index(dialogue->messages, message, index).text;
}

/* Going back, it stops at the other party's turn before last, or at one message of the speaker's too many. */
static size_t first_in_context(const lt_dialogue *dialogue, const char *speaker)
{
    size_t first = dialogue->messages->len, n_own = 0, other_bytes = 0;
    for (bool later_is_own = true; first > 0; first--) {
        bool own = is_own(dialogue, first - 1, speaker);
        bool is_older_turn = !own && later_is_own && other_bytes > 0;
        n_own += own;
        other_bytes += own ? 0 : strlen(text_at(dialogue, first - 1));
        if (is_older_turn || n_own > MAX_OWN_MESSAGES || (!later_is_own && other_bytes > MAX_OTHER_BYTES))
            break;
        later_is_own = own;
    }
    return first;
}

/* Short answers such as "yes" do not say what the talk is about, so the speaker's messages reach further. */
static size_t first_own_in_context(const lt_dialogue *dialogue, const char *speaker, size_t first_of_both)
{
    size_t first = dialogue->messages->len, n_own = 0, own_bytes = 0;
    while (first > first_of_both || (first > 0 && n_own < MAX_OWN_MESSAGES && own_bytes <= MAX_ANSWER_BYTES))
        if (is_own(dialogue, --first, speaker)) {
            n_own++;
            own_bytes += strlen(text_at(dialogue, first));
        }
    return first;
}

char *lt_dialogue_context(const lt_dialogue *dialogue, const char *speaker)
{
    GString *context = g_string_new(NULL);
    size_t first = first_in_context(dialogue, speaker);
    for (size_t i = first_own_in_context(dialogue, speaker, first); i < dialogue->messages->len; i++) {
        const char *text = text_at(dialogue, i);
        if (is_own(dialogue, i, speaker))
            lt_context_add_own(context, text, strlen(text));
        else if (i > first && !is_own(dialogue, i - 1, speaker)) /* one turn, however many messages */
            add_part(context, "", text, text + strlen(text));
        else if (i >= first)
            lt_context_add_other(context, text, strlen(text));
    }
    return g_string_free(context, context->len == 0);
}

void lt_preceding_clear(lt_preceding *preceding)
{
    g_clear_pointer(&preceding->previous_turn, g_free);
    g_clear_pointer(&preceding->context, g_free);
    g_clear_pointer(&preceding->disclosure, lt_disclosure_unref);
}
