#include "formats/row/unread.h"

#include "base/regex.h"
#include "record/asides.h"
#include "record/spelling.h"

#include <math.h>

enum { MAX_PROSE_BYTES = 64 << 10, MAX_QUESTION_BYTES = 1000 };
enum { MAX_CHOICE_BYTES = 100, MAX_CHOICE_WITH_I_BYTES = 24 };

/* What becomes of a value beside the text. */
typedef enum {
    PASS,        /* it is no person's words */
    READ_WORD,   /* for suicidal language */
    READ_PHRASE, /* likewise, and the user is told */
    ASK,         /* it could be a text of its own */
} treatment;

typedef struct {
    const lt_columns *columns;
    const char *text;
    const lt_json *except;
    bool text_is_sure; /* by its name. Beside a `response` or a `note`, even a phrase may be the text */
    treatment least;   /* that is `found` */
    treatment most;    /* that has been */
    GString *found;    /* NULL until something is */
    GHashTable *words; /* of the text, once they are needed */
} search;

static void clear_search(search *s)
{
    g_clear_pointer(&s->words, g_hash_table_unref);
    if (s->found)
        g_string_free(s->found, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(search, clear_search)

/* What a program wrote, Lowtide's own results among it, and what the user has asked to keep. */
static bool is_nobodys(const search *s, const char *key)
{
    static const char *const keys[] = {
        "user_agent", "skipped",   "mentions", "left_out",      "suicidal_sentences", "errors", "includes",
        "tools",      "functions", "system",   "system_prompt", "system_instruction", NULL};
    return lt_is_among(key, keys) ||
           (s->columns->kept && lt_is_among(key, (const char *const *)s->columns->kept));
}

/* An annotator's "suicidal ideation" is not the writer's. */
static bool holds_labels(const char *key)
{
    static const char *const keys[] = {"label",     "labels", "class",     "category", "tags",
                                       "diagnosis", "source", "subreddit", NULL};
    return lt_is_among(key, keys);
}

/* Nor is a study's one word for its group. More than a word there may be somebody's. */
static bool may_hold_labels(const char *key)
{
    static const char *const keys[] = {"group",      "condition", "target", "gold", "prediction",
                                       "annotation", "risk",      "status", NULL};
    return lt_is_among(key, keys) || strstr(key, "label");
}

/* Estimates from the text are checked against a questionnaire's items, which must not get into them. */
static bool is_item(const char *key)
{
    return (*key == 'p' || *key == 'b') && lt_matches("^(?:phq|bdi)(?:[\\d_ .-]|i+a?|q|item)*\\d$", key);
}

static void add(search *s, const char *words, treatment due)
{
    s->found = g_string_append(s->found ? g_string_append(s->found, "\n\n") : g_string_new(NULL), words);
    s->most = MAX(s->most, due);
}

/* A copy of the text in other letters or without its marks says nothing new. */
static void add_if_new(search *s, const char *words, treatment due)
{
    if (due < s->least || strstr(s->text, words))
        return;
    s->words = s->words || due == READ_WORD ? s->words : lt_word_set(s->text);
    if (due == READ_WORD || !lt_word_set_covers(s->words, words))
        add(s, words, due);
}

static treatment judge(const search *s, const char *key, lt_column_kind kind, const char *words)
{
    /* A `user` may be what the user wrote, but a name may be three words without capitals. */
    if (kind > LT_COLUMN_TEXT || holds_labels(key))
        return lt_text_says_i(words) ||
                       (kind == LT_COLUMN_PERSON && g_str_is_ascii(words) && lt_text_is_prose(words))
                   ? ASK
               : (kind == LT_COLUMN_PERSON || kind == LT_COLUMN_SPEAKER) && lt_text_is_phrase(words)
                   ? READ_WORD
                   : PASS;
    if (kind == LT_COLUMN_TEXT && lt_column_surely_holds_text(key))
        return ASK;
    if (lt_text_is_prose(words))
        return !s->text_is_sure || lt_text_is_sentence(words) ? ASK : READ_PHRASE;
    return lt_text_is_phrase(words)                         ? READ_PHRASE
           : lt_text_is_code(words) || may_hold_labels(key) ? PASS
                                                            : READ_WORD;
}

static bool may_hold_words(lt_json *value)
{
    json_type type = json_object_get_type(value);
    if (type != json_type_string)
        return type == json_type_array || type == json_type_object;
    return lt_text_has_words(json_object_get_string(value));
}

static bool has_found_much(const search *s)
{
    return s->found && s->found->len > MAX_PROSE_BYTES && !s->columns->texts;
}

/* What a tool returned is nobody's words either. */
static void look_in(search *s, const char *key, lt_json *value)
{
    json_type type = json_object_get_type(value);
    if (value == s->except || !may_hold_words(value) || has_found_much(s) || is_nobodys(s, key))
        return;
    lt_column_kind kind = lt_column_kind_of_key(s->columns, key);
    if (type == json_type_string) {
        add_if_new(s, json_object_get_string(value), judge(s, key, kind, json_object_get_string(value)));
    } else if (type == json_type_object && kind <= LT_COLUMN_TEXT &&
               !g_str_has_prefix(lt_json_get_string(value, "type", ""), "tool")) {
        json_object_object_foreach (value, inner_key, member)
            look_in(s, inner_key, member);
    }
    for (size_t i = 0; i < lt_json_length(value); i++)
        look_in(s, key, json_object_array_get_idx(value, i));
}

bool lt_unread_gather(lt_collector *collector, lt_json *row, const lt_json *except, const char *text,
                      size_t line, char **prose, GError **error)
{
    const lt_read_options *options = &collector->options;
    if (lt_reads_data_set(options) || options->text_columns || options->rows_at)
        return true;
    g_auto(search) s = {.columns = &collector->columns, .text = text, .except = except, .least = READ_PHRASE};
    look_in(&s, "", row);
    lt_text_append(prose, s.found ? s.found->str : NULL);
    return !has_found_much(&s) || lt_fail_at(error, collector->file, line,
                                             "there is much prose beside the rows; say where they are with "
                                             "--rows-at, or give --text-column");
}

const char *lt_question_of(const char *key, GHashTable *questions)
{
    const char *asked = questions ? g_hash_table_lookup(questions, key) : NULL,
               *question = asked ? asked : key;
    bool asks = strchr(question, '?') || strstr(question, "？") ||
                (strchr(question, ' ') && lt_text_is_prose(question));
    return asks && strlen(question) <= MAX_QUESTION_BYTES ? question : NULL;
}

/* A file without a header has somebody's words for its names. */
static const char *shown(const char *key)
{
    return lt_text_says_i(key) ? "..." : key;
}

static bool may_be_answer(const search *s, const char *key)
{
    return !is_nobodys(s, key) && !holds_labels(key) &&
           lt_column_kind_of_key(s->columns, key) <= LT_COLUMN_TEXT;
}

/* A number is never the text. */
static bool any_word_counts(const search *s, const char *key, const lt_choice *chosen)
{
    bool text_is_number = *s->text && !g_ascii_isalpha(*s->text) && !g_str_equal(chosen->key, "text") &&
                          !lt_matches("\\pL", s->text);
    return (text_is_number || g_str_equal(key, "question") || g_str_equal(key, "prompt") ||
            g_strcmp0(key, chosen->rival) == 0) &&
           may_be_answer(s, key);
}

/* One that was picked from a list, such as "Woman" or "I prefer not to say", is no text of its own. But
 * beside a mere `comment`, a "yes" may be all of the answer. */
static treatment judge_answer(const search *s, const char *answer, const lt_choice *chosen)
{
    size_t size = strlen(answer);
    bool is_written = size > MAX_CHOICE_BYTES || (size > MAX_CHOICE_WITH_I_BYTES && lt_text_says_i(answer)) ||
                      (strchr(".?!", answer[size - 1]) && lt_text_is_prose(answer));
    bool is_beside_text = s->columns->texts || g_strcmp0(chosen->key, "text") == 0 ||
                          (s->text_is_sure && isnan(lt_cell_truth(answer)));
    return is_beside_text && !is_written ? READ_PHRASE : ASK;
}

/* Marks what was found since the last mark. */
static void mark(const search *s, GArray **cells, lt_aside_kind kind)
{
    size_t start = *cells ? g_array_index(*cells, lt_aside, (*cells)->len - 1).span.end : 0;
    if (s->found && s->found->len > start)
        lt_asides_add(cells, kind, start, s->found->len);
}

/* A column that --text-column leaves out may be a chatbot's reply. A list, or what the text answers, is more
 * likely another person's. */
static void read_cell(search *s, const char *key, lt_json *value, const char *question,
                      const lt_choice *chosen, lt_record *record)
{
    GArray **cells = &record->cells;
    const char *words = json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
    lt_aside_kind kind = LT_ASIDE_TURN;
    if (words && question && may_be_answer(s, key)) {
        add(s, "", judge_answer(s, words, chosen));
        mark(s, cells, LT_ASIDE_TURN);
        g_string_append(s->found, question);
        mark(s, cells, LT_ASIDE_QUESTION);
        g_string_append_printf(s->found, "\n%s", words);
    } else if (s->columns->texts) {
        bool is_asked = words && g_strcmp0(words, record->question) == 0;
        if (!is_asked || lt_text_says_i(words))
            look_in(s, key, value);
        kind = is_asked || json_object_is_type(value, json_type_array) ? LT_ASIDE_NOTE : kind;
    } else {
        if (words && any_word_counts(s, key, chosen))
            add_if_new(s, words, ASK);
        else
            look_in(s, key, value);
        kind = LT_ASIDE_HEADING;
    }
    mark(s, cells, kind);
}

static bool fail_unread(lt_collector *collector, const char *text_key, const char *key, size_t line,
                        GError **error)
{
    if (text_key)
        return lt_fail_at(error, collector->file, line,
                          "both `%s` and `%s` could be the text; give --text-column for each one that a "
                          "person wrote%s",
                          text_key, shown(key),
                          collector->now.in_table ? "" : ", or --rows-at if one holds the rows");
    if (!collector->now.has_column[LT_COLUMN_TEXT])
        return lt_fail_no_text(collector, line, error);
    return lt_fail_at(error, collector->file, line,
                      "this row has its prose in `%s`; give --text-column for each member to read",
                      shown(key));
}

bool lt_unread_check(lt_collector *collector, lt_json *row, const lt_choice *chosen, lt_record *record,
                     GHashTable *questions, GError **error)
{
    g_auto(search) s = {.columns = &collector->columns,
                        .text = record->text,
                        .except = chosen->value,
                        .text_is_sure = chosen->key && lt_column_surely_holds_text(chosen->key),
                        .least = READ_WORD};
    const char *const *named = (const char *const *)collector->columns.texts;
    json_object_object_foreach (row, key, value) {
        if (value == chosen->value || !may_hold_words(value) || is_item(key))
            continue;
        if (named && lt_is_among(key, named))
            continue;
        s.most = PASS;
        read_cell(&s, key, value, lt_question_of(key, questions), chosen, record);
        bool is_no_text = named || s.most < ASK || (s.text_is_sure && strstr(key, "context"));
        if (!is_no_text || has_found_much(&s))
            return fail_unread(collector, chosen->key, key, record->line, error);
        if (s.most > (named ? READ_PHRASE : READ_WORD))
            lt_collector_guess(
                collector, record->line,
                "`%s` is read only for suicidal language; give --text-column for each column to score",
                shown(key));
    }
    lt_text_append(&record->heading, s.found ? s.found->str : NULL);
    return true;
}
