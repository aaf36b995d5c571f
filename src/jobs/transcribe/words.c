/* Times come from where the decoder listened as it chose each token: the path through time that gathers most
 * of that focus, by dynamic time warping, as in Whisper's own code. */
#include "jobs/transcribe/words.h"

#include "base/array.h"
#include "base/values.h"

#include <math.h>

enum {
    FRAMES_PER_POSITION = LT_WHISPER_FRAMES / LT_WHISPER_POSITIONS,
    LONGEST_DIP_FRAMES = 15,
    REACH_FRAMES = 100
};

static void clear_word(void *data)
{
    g_free(((lt_spoken_word *)data)->text);
}

GArray *lt_spoken_words_new(void)
{
    return lt_array_new(sizeof(lt_spoken_word), clear_word);
}

/* Gives each position to one row, in order; a row may get none. Sets starts[n_rows + 1]. */
static void warp(const float *focus, size_t n_rows, size_t n_positions, size_t *starts)
{
    g_autofree float *best = g_new0(float, n_positions + 1); /* of the rows so far, up to each position */
    g_autofree bool *stays = g_new(bool, n_rows *n_positions);
    for (size_t row = 0; row < n_rows; row++)
        for (size_t at = 0; at < n_positions; at++) {
            float staying = best[at] + focus[row * LT_WHISPER_POSITIONS + at];
            stays[row * n_positions + at] = row == 0 || staying > best[at + 1];
            best[at + 1] = MAX(best[at + 1], staying);
        }
    size_t at = starts[n_rows] = n_positions;
    for (size_t row = n_rows; row-- > 0; starts[row] = at)
        while (at > 0 && stays[row * n_positions + at - 1])
            at--;
}

/* Chinese, Japanese and Thai put no space between words, so there each whole token is one. */
static bool begins_word(const GString *word, const GString *token)
{
    if (word->len == 0 || token->str[0] == ' ')
        return word->len > 0;
    gunichar first = g_utf8_get_char_validated(token->str, (gssize)token->len);
    GUnicodeBreakType kind = g_unichar_break_type(first);
    return g_utf8_validate_len(word->str, word->len, NULL) &&
           (kind == G_UNICODE_BREAK_IDEOGRAPHIC || kind == G_UNICODE_BREAK_COMPLEX_CONTEXT);
}

typedef struct {
    const lt_search *search;
    const lt_track *track;
    lt_span window;
    const size_t *starts;
    const char *language;
} aligned;

/* The place where these tokens were heard most. */
static size_t find_anchor(const aligned *a, lt_span tokens)
{
    size_t best = a->starts[tokens.start];
    float most = 0;
    for (size_t token = tokens.start; token < tokens.end; token++)
        for (size_t at = a->starts[token]; at < a->starts[token + 1]; at++) {
            float focus = a->search->focus[token * LT_WHISPER_POSITIONS + at];
            best = focus > most ? at : best;
            most = MAX(most, focus);
        }
    return MIN(a->window.start + best * FRAMES_PER_POSITION, a->window.end - 1);
}

/* A word's share of the path takes in the pauses around it. It keeps the stretch of sound that is nearest to
 * its anchor. */
static lt_span find_sound(const lt_track *track, lt_span share, size_t anchor)
{
    lt_span near = {MAX(share.start, anchor - MIN(anchor, REACH_FRAMES)),
                    MIN(share.end, anchor + REACH_FRAMES)};
    lt_span best = {anchor, anchor + 1};
    size_t least_distance = SIZE_MAX;
    for (size_t start = near.start, end; start < near.end; start = end) {
        end = start + 1;
        if (!track->places[start].heard)
            continue;
        for (size_t at = end; at < MIN(near.end, end + LONGEST_DIP_FRAMES); at++)
            end = track->places[at].heard ? at + 1 : end;
        size_t distance = anchor < start ? start - anchor : anchor - MIN(anchor, end);
        if (distance < least_distance) {
            best = (lt_span){start, end};
            least_distance = distance;
        }
    }
    return best;
}

/* `spoken` leaves out the tokens of closing punctuation. */
static void add_word(GArray *words, const aligned *a, const GString *text, lt_span spoken, size_t end)
{
    lt_span share = {a->window.start + a->starts[spoken.start] * FRAMES_PER_POSITION,
                     MIN(a->window.start + a->starts[end] * FRAMES_PER_POSITION, a->window.end)};
    if (words->len > 0) /* it may have what the word before did not keep, since its own share can be empty */
        share.start = MIN(share.start, lt_spoken_word_at(words, words->len - 1)->places.end);
    lt_spoken_word word = {.text = g_utf8_make_valid(text->str, (gssize)text->len),
                           .language = a->language,
                           .voice_probability = 1,
                           .anchor = find_anchor(a, spoken)};
    word.places = find_sound(a->track, share, word.anchor);
    word.time = lt_track_time(a->track, word.places);
    for (size_t token = spoken.start; token < spoken.end; token++)
        word.probability +=
            expf(a->search->tokens[token].log_probability) / (float)(spoken.end - spoken.start);
    if (lt_has_letter_or_digit(word.text))
        g_array_append_val(words, word);
    else
        clear_word(&word);
}

GArray *lt_spoken_words_align(const lt_whisper *model, const lt_search *search, const lt_track *track,
                              lt_span window)
{
    const GArray *languages = model->vocabulary.languages;
    size_t starts[LT_WHISPER_MAX_TOKENS + 2];
    warp(search->focus, search->n_tokens + 1, lt_divide_up(window.end - window.start, FRAMES_PER_POSITION),
         starts);
    aligned a = {.search = search, .track = track, .window = window, .starts = starts};
    a.language = languages->len ? g_array_index(languages, lt_whisper_language, search->language).code : "en";
    GArray *words = lt_spoken_words_new();
    g_autoptr(GString) word = g_string_new(NULL), token = g_string_new(NULL);
    lt_span spoken = {0};
    for (size_t i = 0; i < search->n_tokens; i++) {
        lt_whisper_append_token(&model->vocabulary, search->tokens[i].id, g_string_truncate(token, 0));
        if (begins_word(word, token)) {
            add_word(words, &a, word, spoken, i);
            g_string_truncate(word, 0);
        }
        spoken.start = word->len == 0 ? i : spoken.start;
        bool is_punctuation = g_utf8_validate(token->str, -1, NULL) && !lt_has_letter_or_digit(token->str);
        spoken.end = word->len == 0 || !is_punctuation ? i + 1 : spoken.end;
        g_string_append(word, token->str);
    }
    if (word->len > 0)
        add_word(words, &a, word, spoken, search->n_tokens);
    return words;
}

static bool ends_with_any(const lt_spoken_word *word, const char *marks)
{
    gunichar last = g_utf8_get_char(g_utf8_prev_char(word->text + strlen(word->text)));
    return g_utf8_strchr(marks, -1, last) != NULL;
}

bool lt_spoken_word_ends_question(const lt_spoken_word *word)
{
    return ends_with_any(word, "?？؟");
}

bool lt_spoken_word_ends_sentence(const lt_spoken_word *word)
{
    return lt_spoken_word_ends_question(word) || ends_with_any(word, ".!。！।");
}
