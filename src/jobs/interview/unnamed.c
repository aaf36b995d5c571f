/* In a transcript without names, the questions are taken for an interviewer's. They are then the context of
 * the replies and give no symptoms. Since that is a guess, they are still read for suicidal language. */
#include "jobs/interview/loader.h"

#include "base/array.h"
#include "base/regex.h"
#include "jobs/history/how_often.h"
#include "text/sentences.h"

/* A sentence, or the part of it that lies in one cue. */
typedef struct {
    const lt_speech_cue *cue;
    lt_span span;
    bool is_prompt;
} piece;

/* Whom an English question is about. "You know?" asks nothing. */
static const char ABOUT_SPEAKER[] = "(?i)\\b(i|me|my|myself)\\b",
                  ABOUT_HEARER[] = "(?i)\\b(you(?! know\\b)|your|yourself)\\b";

static char *text_of(const lt_speech_cue *cue, lt_span span)
{
    return g_strndup(cue->text + span.start, span.end - span.start);
}

static GArray *split_cues(const GArray *cues)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(piece));
    LT_FOR_EACH (const lt_speech_cue, cue, cues) {
        g_autoptr(GArray) sentences = lt_sentences_split(cue->text, strlen(cue->text), 0);
        LT_FOR_EACH (const lt_span, sentence, sentences)
            g_array_append_vals(pieces, &(piece){cue, *sentence}, 1);
    }
    return pieces;
}

/* A question takes in its start from earlier cues. One to the hearer also takes in what leads up to it in its
 * cue, unless that may be the reply to the question before. */
static void mark_question(piece *pieces, size_t index, bool is_to_hearer)
{
    size_t first = index;
    while (first > 0 && pieces[first].span.start == 0 &&
           g_unichar_islower(g_utf8_get_char(pieces[first].cue->text)) &&
           !lt_speech_ends_sentence(pieces[first - 1].cue->text) && !pieces[first - 1].is_prompt &&
           (first == 1 || !pieces[first - 2].is_prompt))
        first--;
    size_t opening = first;
    while (opening > 0 && pieces[opening - 1].cue == pieces[first].cue)
        opening--;
    if (is_to_hearer && (opening == 0 || !pieces[opening - 1].is_prompt))
        first = opening;
    for (; first <= index; first++)
        pieces[first].is_prompt = true;
}

/* Whether there are any. The last sentence has no reply, and stays the participant's. */
static bool mark_questions(GArray *all)
{
    piece *pieces = (piece *)all->data;
    for (size_t i = 0; i + 1 < all->len; i++) {
        g_autofree char *text = text_of(pieces[i].cue, pieces[i].span);
        bool is_question = lt_has_question_mark(text),
             is_to_hearer = is_question && lt_matches(ABOUT_HEARER, text);
        if (is_to_hearer || (is_question && !lt_matches(ABOUT_SPEAKER, text)))
            mark_question(pieces, i, is_to_hearer);
    }
    LT_FOR_EACH (const piece, one, all)
        if (one->is_prompt)
            return true;
    return false;
}

/* The pieces from `first` to `last`, of one cue. Their times follow their place in its text. */
static void add_cue(GArray *cues, const piece *first, const piece *last)
{
    const lt_speech_cue *whole = first->cue;
    double seconds_per_byte = (whole->end_s - whole->start_s) / (double)strlen(whole->text);
    lt_speech_cue cue = {.start_s = whole->start_s + seconds_per_byte * (double)first->span.start,
                         .end_s = whole->start_s + seconds_per_byte * (double)last->span.end,
                         .speaker = first->is_prompt ? g_strdup("Interviewer") : NULL,
                         .text = text_of(whole, (lt_span){first->span.start, last->span.end}),
                         .heading = first->span.start == 0 ? g_strdup(whole->heading) : NULL};
    if (first->is_prompt)
        lt_text_append(&cue.heading, cue.text);
    g_array_append_val(cues, cue);
}

void lt_interview_loader_find_questions(lt_interview_loader *loader)
{
    g_autoptr(GArray) all = split_cues(loader->cues);
    if (!mark_questions(all))
        return;
    GArray *cues = lt_speech_cues_new();
    const piece *first = (const piece *)all->data, *end = first + all->len;
    for (const piece *next = first + 1; first < end; next++) {
        if (next < end && next->cue == first->cue && next->is_prompt == first->is_prompt)
            continue;
        add_cue(cues, first, next - 1);
        first = next;
    }
    g_array_unref(loader->cues);
    loader->cues = cues;
}
