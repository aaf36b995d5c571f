/* From cues to what was said, and from that to responses. */
#include "jobs/interview/loader.h"

#include "base/array.h"
#include "base/regex.h"
#include "base/values.h"
#include "jobs/utterance/suicide.h"

#include <math.h>

enum { MAX_NOTES_BYTES = 1 << 16 };
static const double PAUSE_S = 1; /* ends an unpunctuated sentence, and a response that nobody prompts */
static const double LONG_SILENCE_S = 20;                            /* ends any response */
static const double USUAL_RESPONSE_S = 15, LONGEST_RESPONSE_S = 60; /* where nobody prompts */

/* A transcriber's notes are short: [laughter], <sync>, (sighs), xxx, or a cue such as (door closes). */
static const char NOTES[] =
    "\\[ ?[^\\[\\] ]*+( [^\\[\\] ]++){0,3} ?\\]|</?[A-Za-z][^<> ]*+( [^<> ]++){0,3}>|"
    "^\\([^() ]++( [^() ]++){0,3}\\)$|\\([a-z]+(s|ing|ter|ible)\\)|\\bxxx+\\b|\\bscrubbed_entry\\b";

/* DAIC-WOZ's later prompts read `prompt_id (the words)`. */
static const char *prompt_words(char *text)
{
    size_t name = strcspn(text, " "), size = strlen(text);
    if (!g_str_has_prefix(text + name, " (") || text[size - 1] != ')')
        return text;
    text[size - 1] = '\0';
    return text + name + 2;
}

static char *spoken_words(const char *text)
{
    char *words = g_regex_replace_literal(lt_regex(NOTES), text, -1, 0, " ", 0, NULL), *out = words;
    for (const char *in = words; *in; in++)
        if (!g_ascii_isspace(*in) || (out > words && out[-1] != ' '))
            *out++ = g_ascii_isspace(*in) ? ' ' : *in;
    *out = '\0';
    return g_strchomp(words);
}

/* What was taken for a note may have been said. A mark of unheard words stays one. */
static void add_notes(char **heading, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(lt_regex(NOTES), text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *note = g_match_info_fetch(match, 0);
        if (!g_ascii_isalpha(*note) && (!*heading || strlen(*heading) < MAX_NOTES_BYTES))
            lt_text_append(
                heading, lt_marks_unheard_words(note) ? note : g_strstrip(g_strdelimit(note, "[]<>()", ' ')));
    }
}

static void add_spoken(lt_interview_loader *loader, const GArray *cues, const char *speaker)
{
    g_autofree char *heading = NULL;
    for (guint i = 0; i < cues->len; i++) {
        lt_speech_cue cue = g_array_index(cues, lt_speech_cue, i);
        lt_text_append(&heading, cue.heading);
        add_notes(&heading, cue.text);
        if (strstr(cue.text, "scrubbed_entry"))
            g_array_append_vals(loader->unusable, &(lt_time_span){cue.start_s, cue.end_s}, 1);
        loader->is_daic_woz |= g_strcmp0(cue.speaker, "Participant") == 0 &&
                               g_str_has_suffix(loader->transcript_name, "_TRANSCRIPT.csv");
        g_autofree char *words =
            spoken_words(g_strcmp0(cue.speaker, "Ellie") == 0 ? prompt_words(cue.text) : cue.text);
        if (!lt_has_letter_or_digit(words))
            continue;
        cue.speaker = g_strdup(speaker ? speaker : cue.speaker);
        cue.text = g_steal_pointer(&words);
        cue.heading = g_steal_pointer(&heading);
        g_array_append_val(loader->cues, cue);
    }
    if (loader->cues->len > 0)
        lt_text_append(&g_array_index(loader->cues, lt_speech_cue, loader->cues->len - 1).heading, heading);
}

bool lt_interview_loader_read_words(lt_interview_loader *loader, GError **error)
{
    lt_file_ref *const *files = loader->file_set->files[LT_PART_TRANSCRIPT];
    bool file_for_each = !files[LT_SIDE_UNKNOWN] && files[LT_SIDE_PARTICIPANT] && files[LT_SIDE_INTERVIEWER];
    lt_read_options options = loader->options->read;
    options.observer = &loader->observer;
    for (lt_side side = 0; side < LT_N_SIDES && (file_for_each || !loader->cues); side++) {
        if (!files[side])
            continue;
        g_autoptr(GArray) cues = lt_transcript_read(files[side], &options, error);
        if (!cues)
            return false;
        if (!loader->cues) {
            loader->cues = lt_speech_cues_new();
            loader->transcript_name = files[side]->name;
            loader->interview->transcript = files[side]->bytes ? NULL : g_strdup(files[side]->name);
        }
        lt_interview_loader_note_recognised(loader, files[side], cues);
        add_spoken(loader, cues, file_for_each ? loader->file_set->roles[side] : NULL);
    }
    if (!loader->cues)
        return true;
    lt_speech_cues_sort(loader->cues);
    loader->interview->has_words = loader->interview->is_timed = true;
    for (guint i = 0; i < loader->cues->len; i++)
        loader->interview->is_timed &= !isnan(g_array_index(loader->cues, lt_speech_cue, i).start_s);
    return loader->cues->len > 0 ||
           lt_fail_at(error, loader->transcript_name, 0, "holds notes such as [noise], but no words");
}

typedef struct {
    lt_interview *interview;
    bool punctuated, has_prompts;
    GString *text, *prompt; /* of the response in hand, and for the next */
    double prompt_end_s;
} builder;

static lt_response *last_response(const builder *b)
{
    return b->text->len ? lt_response_at(b->interview, b->interview->responses->len - 1) : NULL;
}

static void close_response(builder *b)
{
    if (last_response(b))
        last_response(b)->text = g_strdup(b->text->str);
    g_string_truncate(b->text, 0);
}

static bool goes_on(const builder *b, const lt_speech_cue *cue)
{
    const lt_response *last = last_response(b);
    if (!last || b->prompt->len > 0)
        return false;
    double gap_s = cue->start_s - last->time.end_s, length_s = last->time.end_s - last->time.start_s;
    if (b->has_prompts)
        return !(gap_s >= LONG_SILENCE_S);
    return gap_s < PAUSE_S &&
           length_s < (lt_speech_ends_sentence(b->text->str) ? USUAL_RESPONSE_S : LONGEST_RESPONSE_S);
}

static void add_own(builder *b, const lt_speech_cue *cue)
{
    if (goes_on(b, cue)) {
        lt_voice_turn *time = &last_response(b)->time;
        g_string_append_c(b->text, b->punctuated || cue->start_s - time->end_s < PAUSE_S ? ' ' : '\n');
        time->end_s = fmax(time->end_s, cue->end_s);
    } else {
        close_response(b);
        lt_response response = {
            .time = {.start_s = cue->start_s, .end_s = cue->end_s, .prompt_end_s = b->prompt_end_s},
            .lines = g_array_new(FALSE, FALSE, sizeof(lt_response_line)),
            .prompt = b->prompt->len ? g_strdup(b->prompt->str) : NULL};
        g_array_append_val(b->interview->responses, response);
        g_string_truncate(b->prompt, 0);
        b->prompt_end_s = NAN;
    }
    lt_response_line line = {b->text->len, {cue->start_s, cue->end_s}};
    g_string_append(b->text, cue->text);
    g_array_append_val(last_response(b)->lines, line);
}

static void add_other(builder *b, const lt_speech_cue *cue)
{
    /* An "mm-hm" while the participant talks takes no turn. */
    if (last_response(b) && cue->end_s < last_response(b)->time.end_s && !strchr(cue->text, '?'))
        return;
    if (last_response(b) && b->punctuated && b->prompt->len == 0 && !lt_speech_ends_sentence(b->text->str) &&
        lt_speech_is_interjection(cue->text))
        return;
    bool is_one_word = !strchr(cue->text, ' ');
    if (b->prompt->len > 0)
        g_string_append_c(b->prompt,
                          b->punctuated || (is_one_word && cue->start_s - b->prompt_end_s < PAUSE_S) ? ' '
                                                                                                     : '\n');
    g_string_append(b->prompt, cue->text);
    b->prompt_end_s = fmax(b->prompt_end_s, cue->end_s);
}

static size_t count_of(GHashTable *counts, const char *speaker)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(counts, speaker));
}

/* A line with no speaker, or with a third one, may be the participant's. So may one whose label comes only
 * once. */
static bool may_be_own(const lt_interview_loader *loader, const lt_speech_cue *cue, GHashTable *counts,
                       size_t most)
{
    if (!cue->speaker || g_str_has_suffix(cue->text, "?") || cue->speaker_is_guess)
        return !g_str_has_suffix(cue->text, "?");
    bool is_interviewer = lt_side_of(cue->speaker) == LT_SIDE_INTERVIEWER ||
                          lt_same_person(cue->speaker, loader->options->interviewer);
    return !is_interviewer && (count_of(counts, cue->speaker) < most || most == 1);
}

/* A pause ends a recognised cue even within a sentence, and half a sentence is easily misread. */
static void add_others_turn(lt_response *response, const lt_speech_cue *cue)
{
    if (cue->is_labelled || !response->others_turns) {
        lt_text_append(&response->others_turns, cue->text);
        return;
    }
    g_autofree char *before = response->others_turns;
    response->others_turns = g_strjoin(" ", before, cue->text, NULL);
}

/* Each goes to the response before it, or else to the first. */
static void add_headings(const lt_interview_loader *loader, const size_t *n_responses_by_cue)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    size_t most = 0;
    LT_FOR_EACH (const lt_speech_cue, cue, loader->cues) {
        if (!cue->speaker || lt_interview_loader_is_own(loader, cue))
            continue;
        g_hash_table_insert(counts, cue->speaker, GSIZE_TO_POINTER(count_of(counts, cue->speaker) + 1));
        most = MAX(most, count_of(counts, cue->speaker));
    }
    for (guint i = 0; loader->interview->responses->len > 0 && i < loader->cues->len; i++) {
        const lt_speech_cue *cue = &g_array_index(loader->cues, lt_speech_cue, i);
        lt_response *response = lt_response_at(loader->interview, MAX(n_responses_by_cue[i], 1) - 1);
        lt_text_append(&response->heading, cue->heading);
        if (lt_interview_loader_is_own(loader, cue))
            continue;
        if (may_be_own(loader, cue, counts, most))
            lt_text_append(&response->heading, cue->text);
        else if ((cue->is_labelled || loader->interview->is_recognised) && !lt_marks_unheard_words(cue->text))
            add_others_turn(response, cue);
    }
}

void lt_interview_loader_make_responses(lt_interview_loader *loader)
{
    g_autoptr(GString) text = g_string_new(NULL), prompt = g_string_new(NULL);
    builder b = {.interview = loader->interview, .text = text, .prompt = prompt, .prompt_end_s = NAN};
    const lt_speech_cue *cues = (const lt_speech_cue *)loader->cues->data;
    size_t n_unnamed = 0;
    g_autofree size_t *n_responses_by_cue = g_new(size_t, loader->cues->len);
    for (guint i = 0; i < loader->cues->len; i++) {
        b.has_prompts |= cues[i].speaker && !lt_interview_loader_is_own(loader, &cues[i]);
        loader->interview->duration_s = fmax(loader->interview->duration_s, cues[i].end_s);
    }
    b.punctuated = lt_speech_is_punctuated(loader->cues);
    for (guint i = 0; i < loader->cues->len; i++) {
        bool own = lt_interview_loader_is_own(loader, &cues[i]);
        n_unnamed += !own && !cues[i].speaker;
        if (own)
            add_own(&b, &cues[i]);
        else if (cues[i].speaker)
            add_other(&b, &cues[i]);
        n_responses_by_cue[i] = loader->interview->responses->len;
    }
    close_response(&b);
    add_headings(loader, n_responses_by_cue);
    if (n_unnamed > 0)
        lt_observer_warn(
            &loader->observer,
            "%zu of the transcript's %u lines name no speaker, and are read only for suicidal language",
            n_unnamed, loader->cues->len);
}
