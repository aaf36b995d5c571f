#include "jobs/transcribe/recognition.h"

#include "base/array.h"

#include <math.h>

enum {
    MOST_WINDOWS = 12,       /* in a round. It must not follow the thread count, or the results would */
    ROUND_BYTES = 240 << 20, /* a larger model has fewer */
    MOST_GROUPS = 6,         /* of windows that share a thread, and its scratch */
    MOST_TRIES = 3,
    LEAST_GAP_FRAMES = 150, /* of clear sound; Whisper leaves out a short "um" on purpose */
    EDGE_FRAMES = 40,       /* a gap's edge moves this far to find a pause */
    SURE_LANGUAGE_FRAMES = 300,
    CLOSING_POSITIONS = 48,
    LEAST_POSITIONS = LT_WHISPER_POSITIONS / 2,
};
/* Words are taken for noise where a typical token is less likely than this, or than that nobody speaks. */
static const float LEAST_PROBABILITY = 0.25F;
/* A window leaves the recording's language only if the model is this sure. */
static const float SURE_LANGUAGE = 0.9F;

typedef struct {
    lt_span places;
    int n_tries;
} window;

typedef struct {
    window window;
    lt_search search;
    GArray *words;
    GError *fault;
} slot;

typedef struct {
    const lt_recogniser *options;
    const lt_track *track;
    GArray *waiting; /* window */
    slot slots[MOST_WINDOWS];
    lt_whisper_scratch scratch[MOST_GROUPS];
    size_t n_slots, n_groups; /* of this round */
    double *language_votes;
} recognition;

static void recognition_free(recognition *self)
{
    for (slot *s = self->slots; s < self->slots + MOST_WINDOWS; s++) {
        lt_search_clear(&s->search);
        g_clear_pointer(&s->words, g_array_unref);
        g_clear_error(&s->fault);
    }
    for (size_t i = 0; i < MOST_GROUPS; i++)
        lt_whisper_scratch_clear(&self->scratch[i]);
    g_array_unref(self->waiting);
    g_free(self->language_votes);
    g_free(self);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recognition, recognition_free)

int lt_language_index(const lt_whisper *model, const char *code)
{
    for (guint i = 0; i < model->vocabulary.languages->len; i++)
        if (g_strcmp0(code, g_array_index(model->vocabulary.languages, lt_whisper_language, i).code) == 0)
            return (int)i;
    return -1;
}

static size_t list_searches(recognition *self, size_t group, lt_search **searches)
{
    size_t count = 0;
    for (size_t i = group; i < self->n_slots; i += self->n_groups)
        searches[count++] = &self->slots[i].search;
    return count;
}

/* Whisper learnt on windows that silence fills up to 30 s. A second of it shows that the speech has ended,
 * and the rest is not encoded, though a window keeps half the length that the model knows. */
static size_t count_positions(lt_span places)
{
    size_t needed = lt_divide_up(places.end - places.start, 2) + CLOSING_POSITIONS;
    return CLAMP(needed, LEAST_POSITIONS, LT_WHISPER_POSITIONS);
}

static void listen(void *data, size_t group, G_GNUC_UNUSED size_t worker)
{
    recognition *self = data;
    const lt_whisper *model = self->options->model;
    g_autofree float *mel = g_new(float, LT_WHISPER_FRAMES * model->n_mels);
    for (size_t i = group; i < self->n_slots; i += self->n_groups) {
        slot *s = &self->slots[i];
        size_t n_positions = count_positions(s->window.places);
        if (!lt_track_read(self->track, s->window.places, mel, 2 * n_positions, &s->fault))
            return;
        lt_whisper_listen(model, &self->scratch[group], &s->search.window, mel, n_positions);
    }
    lt_search *searches[MOST_WINDOWS];
    size_t count = list_searches(self, group, searches);
    lt_search_begin(model, &self->scratch[group], searches, count);
}

/* The recording's language is the one with most votes so far. */
static void choose_languages(recognition *self)
{
    size_t n_languages = self->options->model->vocabulary.languages->len, usual = 0;
    int given = lt_language_index(self->options->model, self->options->language);
    size_t n_frames[MOST_WINDOWS];
    for (size_t i = 0; i < self->n_slots; i++)
        n_frames[i] = lt_track_count(self->track, self->slots[i].window.places, LT_HEARD_CLEAR);
    for (size_t language = 0; language < n_languages; language++) {
        for (size_t i = 0; i < self->n_slots; i++) {
            const lt_search *search = &self->slots[i].search;
            self->language_votes[language] +=
                search->languages[language] * (1 - search->no_speech) * (double)n_frames[i];
        }
        usual = self->language_votes[language] > self->language_votes[usual] ? language : usual;
    }
    for (size_t i = 0; i < self->n_slots; i++) {
        lt_search *search = &self->slots[i].search;
        search->language = given >= 0 ? (size_t)given : usual;
        for (size_t language = 0; given < 0 && language < n_languages; language++)
            if (search->languages[language] > SURE_LANGUAGE && n_frames[i] >= SURE_LANGUAGE_FRAMES)
                search->language = language;
    }
}

static bool holds_speech(const lt_search *search)
{
    float surprise = 0;
    for (size_t i = 0; i < search->n_tokens; i++)
        surprise -= search->tokens[i].log_probability / (float)search->n_tokens;
    return expf(-surprise) >= MAX(LEAST_PROBABILITY, search->no_speech);
}

static void write_words(void *data, size_t group, G_GNUC_UNUSED size_t worker)
{
    recognition *self = data;
    const lt_whisper *model = self->options->model;
    lt_search *searches[MOST_WINDOWS];
    size_t count = list_searches(self, group, searches);
    lt_search_finish(model, &self->scratch[group], searches, count);
    for (size_t i = group; i < self->n_slots; i += self->n_groups) {
        slot *s = &self->slots[i];
        s->words = holds_speech(&s->search)
                       ? lt_spoken_words_align(model, &s->search, self->track, s->window.places)
                       : lt_spoken_words_new();
    }
}

static void try_again(recognition *self, lt_span places, int n_tries)
{
    g_array_append_vals(self->waiting, &(window){places, n_tries}, 1);
}

/* A whole window would fail in the same way again, so it is halved. */
static void follow_gap(recognition *self, const slot *s, lt_span gap, GArray *unrecognised)
{
    const lt_track *track = self->track;
    lt_span whole = s->window.places;
    if (gap.start >= gap.end ||
        lt_track_count(track, gap, LT_HEARD_CLEAR) < (s->words->len ? LEAST_GAP_FRAMES : 1))
        return;
    size_t n_tries = s->window.n_tries + 1, third = (gap.end - gap.start) / 3;
    if (n_tries == MOST_TRIES || (s->words->len == 0 && third < LEAST_GAP_FRAMES)) {
        lt_time_span time = lt_track_time(track, lt_track_trim(track, gap));
        g_array_append_val(unrecognised, time);
    } else if (s->words->len == 0) {
        size_t middle = lt_track_best_cut(track, (lt_span){gap.start + third, gap.end - third});
        try_again(self, (lt_span){gap.start, middle}, (int)n_tries);
        try_again(self, (lt_span){middle, gap.end}, (int)n_tries);
    } else {
        if (gap.start > whole.start)
            gap.start = lt_track_best_cut(track, (lt_span){gap.start, gap.start + EDGE_FRAMES});
        if (gap.end < whole.end)
            gap.end = lt_track_best_cut(track, (lt_span){gap.end - EDGE_FRAMES, gap.end});
        try_again(self, gap, (int)n_tries);
    }
}

static void follow_gaps(recognition *self, slot *s, GArray *unrecognised)
{
    enum { HALF_WORD_FRAMES = 20 };
    size_t start = s->window.places.start;
    LT_FOR_EACH (const lt_spoken_word, word, s->words) {
        follow_gap(
            self, s,
            (lt_span){start, MAX(word->places.start, word->anchor - MIN(word->anchor, HALF_WORD_FRAMES))},
            unrecognised);
        start = MIN(word->places.end, word->anchor + HALF_WORD_FRAMES);
    }
    follow_gap(self, s, (lt_span){start, s->window.places.end}, unrecognised);
}

static bool run_round(recognition *self, GArray *words, GArray *unrecognised, GError **error)
{
    lt_pool *pool = self->options->pool;
    self->n_groups = MIN(MIN(lt_pool_size(pool), MOST_GROUPS), self->n_slots);
    lt_pool_for(pool, self->n_groups, listen, self);
    for (slot *s = self->slots; s < self->slots + self->n_slots; s++)
        if (s->fault)
            return lt_pass_on(error, s->fault);
    choose_languages(self);
    lt_pool_for(pool, self->n_groups, write_words, self);
    for (slot *s = self->slots; s < self->slots + self->n_slots; s++) {
        follow_gaps(self, s, unrecognised);
        g_array_append_vals(words, s->words->data, s->words->len);
        g_array_set_clear_func(s->words, NULL);
        g_clear_pointer(&s->words, g_array_unref);
    }
    return true;
}

static int compare_words(const void *a, const void *b)
{
    const lt_spoken_word *first = a, *second = b;
    return (first->anchor > second->anchor) - (first->anchor < second->anchor);
}

bool lt_recognise(const lt_recogniser *recogniser, const lt_track *track, GArray *words, GArray *unrecognised,
                  GError **error)
{
    const lt_whisper *model = recogniser->model;
    g_autoptr(recognition) self = g_new0(recognition, 1);
    self->options = recogniser;
    self->track = track;
    self->waiting = lt_array_new(sizeof(window), NULL);
    self->language_votes = g_new0(double, model->vocabulary.languages->len);
    g_autoptr(GArray) windows = lt_track_windows(track);
    LT_FOR_EACH (const lt_span, places, windows)
        g_array_append_vals(self->waiting, &(window){*places, 0}, 1);
    size_t most = CLAMP(ROUND_BYTES / lt_whisper_window_size(model), 2, MOST_WINDOWS);
    for (size_t done = 0; done < self->waiting->len && lt_pool_go_on(recogniser->pool);
         done += self->n_slots) {
        lt_observer_progress(recogniser->observer, "Transcribing", (double)done, self->waiting->len, NULL);
        self->n_slots = MIN(most, self->waiting->len - done);
        for (size_t i = 0; i < self->n_slots; i++)
            self->slots[i].window = g_array_index(self->waiting, window, done + i);
        if (!run_round(self, words, unrecognised, error))
            return false;
    }
    lt_observer_progress(recogniser->observer, "Transcribing", 1, 1, NULL);
    g_array_sort(words, compare_words);
    return true;
}
