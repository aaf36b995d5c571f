/* Chats saved as text: `Name: text` lines, and WhatsApp's export. A line that starts no turn continues the
 * last one, so a turn is held until the next begins or the input pauses. */
#include "input/format.h"

enum { LINES_TO_JUDGE = 200, FEW_SPEAKERS = 3 };

#define LEFT_TO_RIGHT_MARK "\u200E"

static const char label_pattern[] =
    "^\\s*\\**(\\pL[\\pL\\pM\\pN._'’-]{0,23}(?: [\\p{Lu}\\pN][\\pL\\pM\\pN._'’-]{0,23}){0,2}|(?i:ai "
    "assistant))\\**:\\**(?:\\s+|$)";
/* What diaries and notes put before a colon. */
static const char heading_pattern[] =
    "^(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)?day|mon|tue|wed|thu|fri|sat|week|tomorrow|tonight|"
    "morning|"
    "afternoon|evening|night|date|time|notes?|edit|update|p\\.?s\\.?|tl;?dr|to-?do|reminder|entry|title|"
    "subject|"
    "mood|sleep|energy|appetite|meds|weather|goals?|plan|summary|thoughts?|feelings?|tip|step|example|"
    "warning|"
    "(?:january|february|march|april|may|june|july|august|september|october|november|december|"
    "jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec) \\pN.*)(?: |$)";
static const char whatsapp_pattern[] =
    "^" LEFT_TO_RIGHT_MARK
    "?\\[?([0-9]{1,4}[./-][0-9]{1,2}[./-][0-9]{1,4}),?\\h([0-9]{1,2}[:.][0-9]{2}(?:[:.][0-9]{2})?"
    "(?:\\h?[AaPp]\\.?\\h?[Mm]\\.?)?)(?:\\]|\\h[-–])\\h(?:([^:\"“]{1,60}):(?:\\h|$))?";
static const char media_pattern[] =
    "^" LEFT_TO_RIGHT_MARK "?(?:<Media omitted>|<attached: [^>]*>|.{1,120} \\(file attached\\)|null|"
    "(?:image|video|audio|sticker|GIF|document|Contact card) omitted)\\s*$";

typedef struct {
    lt_intake *intake;
    GRegex *opening, *exception; /* of a turn; and a heading, or a media placeholder */
    bool roles_only; /* between a user and a chatbot, whose long answers have labels of their own */
    char *conversation, *speaker, *date;
    GString *text;
    const char *skipped;
    size_t line; /* of the turn in hand; 0 without one */
} chat;

static chat *new_chat(const char *opening, const char *exception, GRegexCompileFlags exception_flags)
{
    chat *self = g_new(chat, 1);
    *self = (chat){.opening = g_regex_new(opening, 0, 0, NULL),
                   .exception = g_regex_new(exception, exception_flags, 0, NULL),
                   .text = g_string_new(NULL)};
    return self;
}

static void free_chat(void *state)
{
    chat *self = state;
    g_regex_unref(self->opening);
    g_regex_unref(self->exception);
    g_string_free(self->text, TRUE);
    g_free(self->conversation);
    g_free(self->speaker);
    g_free(self->date);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(chat, free_chat)

static bool end_turn(void *state, GError **error)
{
    chat *self = state;
    if (self->line == 0)
        return true;
    lt_record *record = lt_record_new(lt_text_trim(self->text->str), self->line);
    record->conversation = g_strdup(self->conversation);
    record->speaker = g_strdup(self->speaker);
    record->person = lt_speaker_role(self->speaker) == LT_ROLE_NONE ? g_strdup(self->speaker) : NULL;
    record->skipped = self->skipped;
    g_string_truncate(self->text, 0);
    self->line = 0;
    return lt_intake_put(self->intake, record, self->date, error);
}

static bool continue_turn(chat *self, const char *text, size_t line, GError **error)
{
    if (self->line == 0 && lt_text_is_blank(text))
        return true;
    self->line = self->line ? self->line : line;
    g_string_append_c(self->text, '\n');
    g_string_append(self->text, text);
    return self->text->len <= LT_RECORD_MAX_BYTES || lt_fail_too_long(error, self->intake->file, self->line);
}

/* Takes `speaker`. */
static void start_turn(chat *self, char *speaker, const char *text, size_t line)
{
    g_free(self->speaker);
    self->speaker = speaker;
    self->line = line;
    g_string_assign(self->text, text);
}

/* A chat copied from a terminal has colour codes, which would hide who speaks. */
static GString *without_colours(const char *line)
{
    GString *plain = g_string_new(NULL);
    for (const char *code; (code = strstr(line, "\033["));) {
        const char *end = code + 2 + strspn(code + 2, "0123456789;");
        g_string_append_len(plain, line, (*end == 'm' ? code : end) - line);
        line = end + (*end == 'm');
    }
    return g_string_append(plain, line);
}

static GStrv head_lines(const char *head)
{
    g_autoptr(GString) plain = without_colours(head);
    return lt_head_lines(plain->str, LINES_TO_JUDGE);
}

static const char *after_match(const GMatchInfo *match)
{
    int end;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    return g_match_info_get_string(match) + end;
}

/* The speaker that a line names, or NULL; moves `text` past the label. */
static char *take_label(const chat *self, const char **text)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(self->opening, *text, 0, &match))
        return NULL;
    g_autofree char *name = g_match_info_fetch(match, 1);
    if (self->roles_only ? lt_speaker_role(name) == LT_ROLE_NONE
                         : g_regex_match(self->exception, name, 0, NULL))
        return NULL;
    *text = after_match(match);
    return g_steal_pointer(&name);
}

typedef struct {
    size_t n_lines, n_labelled, n_speakers;
    size_t n_by_role[LT_ROLE_MACHINERY_OR_JOB + 1];
    bool opens_with_label;
} label_counts;

static label_counts count_labels(const chat *self, const char *head)
{
    g_auto(GStrv) lines = head_lines(head);
    g_autoptr(GHashTable) speakers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    label_counts counts = {0};
    for (; lines[counts.n_lines]; counts.n_lines++) {
        char *name = take_label(self, &(const char *){lines[counts.n_lines]});
        if (!name)
            continue;
        counts.opens_with_label |= counts.n_lines == 0;
        counts.n_labelled++;
        counts.n_by_role[lt_speaker_role(name)]++;
        counts.n_speakers += g_hash_table_add(speakers, name);
    }
    return counts;
}

static bool recognise_labels(G_GNUC_UNUSED const lt_intake *intake, const char *head)
{
    if (!strchr(head, ':'))
        return false;
    g_autoptr(chat) self = new_chat(label_pattern, heading_pattern, G_REGEX_CASELESS);
    label_counts counts = count_labels(self, head);
    size_t n_user = counts.n_by_role[LT_ROLE_USER], n_assistant = counts.n_by_role[LT_ROLE_ASSISTANT];
    if (counts.opens_with_label && n_assistant > 0 && n_user + counts.n_by_role[LT_ROLE_PERSON] > 0)
        return true;
    if (counts.n_labelled * 2 <= counts.n_lines)
        return false;
    bool take_turns = counts.n_labelled * 2 >= counts.n_speakers * 3 ||
                      (counts.n_speakers <= FEW_SPEAKERS && counts.n_labelled == counts.n_lines);
    return n_user + n_assistant > 0 || (counts.n_speakers > 1 && take_turns);
}

static chat *attach(chat *self, lt_intake *intake)
{
    self->intake = intake;
    self->conversation = lt_intake_name_conversation(intake);
    return self;
}

static void *open_labels(lt_intake *intake, const char *head)
{
    chat *self = new_chat(label_pattern, heading_pattern, G_REGEX_CASELESS);
    label_counts counts = count_labels(self, head);
    self->roles_only = counts.n_by_role[LT_ROLE_USER] > 0 && counts.n_by_role[LT_ROLE_ASSISTANT] > 0;
    return attach(self, intake);
}

static bool feed_labels(void *state, const char *given, G_GNUC_UNUSED size_t size, size_t line,
                        GError **error)
{
    chat *self = state;
    g_autoptr(GString) plain = without_colours(given);
    const char *text = plain->str;
    g_autofree char *speaker = take_label(self, &text);
    if (!speaker)
        return continue_turn(self, text, line, error);
    if (!end_turn(self, error))
        return false;
    start_turn(self, g_steal_pointer(&speaker), text, line);
    return true;
}

const lt_format lt_format_chat = {recognise_labels, open_labels, free_chat, feed_labels, end_turn};

/* A diary may have the same dates before its lines, but then no names after them. */
static bool recognise_whatsapp(G_GNUC_UNUSED const lt_intake *intake, const char *head)
{
    if (!strchr(head, ':'))
        return false;
    g_autoptr(GRegex) opening = g_regex_new(whatsapp_pattern, 0, 0, NULL);
    g_auto(GStrv) lines = head_lines(head);
    size_t n_named = 0, n_unnamed = 0;
    for (char **line = lines; *line; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(opening, *line, 0, &match) && line == lines)
            return false;
        n_named += g_match_info_get_match_count(match) == 4;
        n_unnamed += g_match_info_get_match_count(match) == 3;
    }
    return n_named > n_unnamed || (n_named + n_unnamed > 0 && strstr(lines[0], "end-to-end encrypted"));
}

static void *open_whatsapp(lt_intake *intake, G_GNUC_UNUSED const char *head)
{
    return attach(new_chat(whatsapp_pattern, media_pattern, 0), intake);
}

static const char *why_not_a_message(const chat *self, const char *text)
{
    if (self->speaker && g_regex_match(self->exception, text, 0, NULL))
        return "media";
    if (g_str_equal(text, "This message was deleted") || g_str_equal(text, "You deleted this message"))
        return "deleted";
    /* An iPhone files its notices under a name, and marks them. */
    return !self->speaker || g_str_has_prefix(text, LEFT_TO_RIGHT_MARK) ? "system message" : NULL;
}

static bool feed_whatsapp(void *state, const char *given, G_GNUC_UNUSED size_t size, size_t line,
                          GError **error)
{
    chat *self = state;
    g_autoptr(GString) text = without_colours(given);
    g_string_replace(text, LEFT_TO_RIGHT_MARK "<This message was edited>", "", 1);
    g_string_replace(text, "<This message was edited>", "", 1);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(self->opening, g_strchomp(text->str), 0, &match)) {
        bool caption = g_strcmp0(self->skipped, "media") == 0 && !lt_text_is_blank(text->str);
        if (caption) {
            self->skipped = NULL;
            g_string_truncate(self->text, 0);
        }
        return continue_turn(self, text->str, line, error);
    }
    if (!end_turn(self, error))
        return false;
    g_autofree char *day = g_match_info_fetch(match, 1), *clock = g_match_info_fetch(match, 2);
    for (char *p = clock; *p; p++)
        if (*p == '.' && g_ascii_isdigit(p[1]))
            *p = ':';
    g_free(self->date);
    self->date = g_strconcat(day, " ", clock, NULL);
    start_turn(self, g_match_info_get_match_count(match) == 4 ? g_match_info_fetch(match, 3) : NULL,
               after_match(match), line);
    self->skipped = why_not_a_message(self, self->text->str);
    return true;
}

const lt_format lt_format_whatsapp = {recognise_whatsapp, open_whatsapp, free_chat, feed_whatsapp, end_turn};
