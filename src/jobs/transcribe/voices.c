/* A word's sound is the mean output of Whisper's convolutions; deeper layers tell more of where a word lies
 * in its window than of who says it. Nothing is trained beforehand:
 *   1. A phrase is nearly always one person's, so what varies within phrases is the words and not the voice.
 *      Sounds are compared with that variation whitened out.
 *   2. The direction in which phrases still differ most splits them in two, and 2-means refines the split.
 *   3. Each word is scored between the two means, and a hidden Markov model decides. Voices change readily
 *      after a sentence or a pause, and seldom elsewhere.
 * No phrase is ever compared with itself, or a short recording would confirm any split. */
#include "jobs/transcribe/voices.h"

#include "base/array.h"
#include "kernels/gemm.h"
#include "voice/dsp.h"

#include <lapacke.h>
#include <math.h>

enum { LEAST_PHRASES = 4, LONGEST_PHRASE = 16, POWER_STEPS = 60, REFINING_STEPS = 10, MOST_THREADS = 4 };
static const double PHRASE_PAUSE_S = 0.3;
/* Longer words and phrases count for no more. */
static const double FULL_WORD_S = 0.4, FULL_PHRASE_S = 1.5;
static const double PRIOR_WORDS = 100; /* shrinks the covariance towards its diagonal */
static const double MOST_EVIDENCE = 5; /* of one word, as log odds */

typedef struct {
    lt_span words;
    double weight;
    double own_product; /* of its mean with its whitened mean */
    double share;       /* its part in the difference between the two voices' means */
    double score;
    bool voice;
} phrase;

typedef struct {
    const lt_whisper *model;
    const lt_track *track;
    GArray *words, *windows, *phrases;
    size_t width;
    float *sounds;           /* [word, width] */
    float *means, *whitened; /* [phrase, width]; the latter through the inverse covariance */
    float *direction;        /* [width] */
    double centres[2];       /* of the two voices' scores */
    size_t n_tasks;
    GError *faults[MOST_THREADS];
} division;

static void division_clear(division *d)
{
    g_clear_pointer(&d->windows, g_array_unref);
    g_clear_pointer(&d->phrases, g_array_unref);
    g_free(d->sounds);
    g_free(d->means);
    g_free(d->whitened);
    g_free(d->direction);
    for (size_t i = 0; i < MOST_THREADS; i++)
        g_clear_error(&d->faults[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(division, division_clear)

static phrase *phrase_at(const division *d, size_t index)
{
    return &g_array_index(d->phrases, phrase, index);
}

static double word_weight(const division *d, size_t index)
{
    lt_time_span time = lt_spoken_word_at(d->words, index)->time;
    return CLAMP(time.end_s - time.start_s, 0.02, FULL_WORD_S);
}

static double pause_after(const GArray *words, size_t index)
{
    return lt_spoken_word_at(words, index + 1)->time.start_s - lt_spoken_word_at(words, index)->time.end_s;
}

static void add_to(const division *d, float *out, const float *x, double scale)
{
    lt_kernels_get()->add_scaled(out, x, (float)scale, d->width);
}

static double product(const division *d, const float *a, const float *b)
{
    return lt_dot(a, b, (int)d->width);
}

/* ---- Sounds ---- */

static void pool_words(const division *d, lt_span window, const float *states)
{
    for (guint i = 0; i < d->words->len; i++) {
        const lt_spoken_word *word = lt_spoken_word_at(d->words, i);
        size_t middle = (word->places.start + word->places.end) / 2;
        if (middle < window.start || middle >= window.end)
            continue;
        size_t first = (MAX(word->places.start, window.start) - window.start) / 2;
        size_t last = (MIN(word->places.end, window.end) - 1 - window.start) / 2;
        for (size_t at = first; at <= last; at++)
            add_to(d, d->sounds + i * d->width, states + at * d->width, 1 / (double)(last - first + 1));
    }
}

static void measure_sounds(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    division *d = data;
    g_auto(lt_whisper_scratch) scratch = {0};
    g_autofree float *mel = g_new(float, LT_WHISPER_FRAMES * d->model->n_mels);
    for (size_t i = task; i < d->windows->len; i += d->n_tasks) {
        lt_span window = g_array_index(d->windows, lt_span, i);
        size_t n_positions = lt_divide_up(window.end - window.start, 2);
        if (!lt_track_read(d->track, window, mel, 2 * n_positions, &d->faults[task]))
            return;
        pool_words(d, window, lt_whisper_encode(d->model, &scratch, mel, n_positions, 0));
    }
}

static void centre_sounds(const division *d)
{
    g_autofree float *sum = g_new0(float, d->width);
    double total = 0;
    for (guint i = 0; i < d->words->len; i++) {
        add_to(d, sum, d->sounds + i * d->width, word_weight(d, i));
        total += word_weight(d, i);
    }
    for (guint i = 0; i < d->words->len; i++)
        add_to(d, d->sounds + i * d->width, sum, -1 / total);
}

/* ---- Phrases ---- */

static GArray *find_phrases(const GArray *words)
{
    GArray *phrases = lt_array_new(sizeof(phrase), NULL);
    for (size_t start = 0, i = 0; i < words->len; i++) {
        bool goes_on = i + 1 < words->len && i + 1 - start < LONGEST_PHRASE &&
                       !lt_spoken_word_ends_sentence(lt_spoken_word_at(words, i)) &&
                       pause_after(words, i) <= PHRASE_PAUSE_S;
        if (goes_on)
            continue;
        g_array_append_vals(phrases, &(phrase){.words = {start, i + 1}}, 1);
        start = i + 1;
    }
    return phrases;
}

static void average_phrases(const division *d)
{
    for (guint p = 0; p < d->phrases->len; p++) {
        phrase *one = phrase_at(d, p);
        double total = 0;
        for (size_t i = one->words.start; i < one->words.end; i++)
            total += word_weight(d, i);
        for (size_t i = one->words.start; i < one->words.end; i++)
            add_to(d, d->means + p * d->width, d->sounds + i * d->width, word_weight(d, i) / total);
        one->weight = MIN(total, FULL_PHRASE_S);
    }
}

/* Of words around their phrase's mean. */
static float *measure_covariance(const division *d)
{
    enum { BATCH = 256 };
    size_t width = d->width, n_rows = 0;
    float *covariance = lt_floats_new(width * width);
    g_autofree float *rows = g_new(float, (BATCH + LONGEST_PHRASE) * width);
    g_auto(lt_buffer) scratch = {0};
    for (guint p = 0; p < d->phrases->len; p++) {
        for (size_t i = phrase_at(d, p)->words.start; i < phrase_at(d, p)->words.end; i++) {
            float *row = memset(rows + n_rows++ * width, 0, width * sizeof *rows);
            add_to(d, row, d->sounds + i * width, sqrt(word_weight(d, i)));
            add_to(d, row, d->means + p * width, -sqrt(word_weight(d, i)));
        }
        if (n_rows < BATCH && p + 1 < d->phrases->len)
            continue;
        lt_gemm(&(lt_product){.m = width,
                              .n = width,
                              .k = n_rows,
                              .a = {.data = rows, .stride = width, .transposed = true},
                              .b = {.data = rows, .stride = width},
                              .c = covariance,
                              .c_stride = width,
                              .accumulate = true},
                &scratch, NULL);
        n_rows = 0;
    }
    return covariance;
}

static bool whiten_phrases(division *d)
{
    size_t width = d->width, n_phrases = d->phrases->len;
    g_autofree float *covariance = measure_covariance(d);
    double usual = 0, growth = PRIOR_WORDS / (double)MAX(d->words->len - n_phrases, 1);
    for (size_t i = 0; i < width; i++)
        usual += covariance[i * width + i] / (double)width;
    for (size_t i = 0; i < width; i++)
        covariance[i * width + i] += (float)(growth * covariance[i * width + i] + 1e-3 * usual + 1e-9);
    d->whitened = g_memdup2(d->means, n_phrases * width * sizeof *d->means);
    if (LAPACKE_sposv_work(LAPACK_COL_MAJOR, 'L', (int)width, (int)n_phrases, covariance, (int)width,
                           d->whitened, (int)width) != 0)
        return false;
    for (size_t p = 0; p < n_phrases; p++)
        phrase_at(d, p)->own_product = product(d, d->means + p * width, d->whitened + p * width);
    return true;
}

/* Sets the direction from the phrases' shares, and scores each phrase along it without its own part. */
static void score_phrases(const division *d)
{
    memset(d->direction, 0, d->width * sizeof *d->direction);
    for (guint p = 0; p < d->phrases->len; p++)
        add_to(d, d->direction, d->whitened + p * d->width, phrase_at(d, p)->share);
    for (guint p = 0; p < d->phrases->len; p++) {
        phrase *one = phrase_at(d, p);
        one->score = product(d, d->means + p * d->width, d->direction) - one->share * one->own_product;
    }
}

/* The first eigenvector of the phrases' likeness, by power iteration. The shift keeps eigenvalues positive.
 */
static void split_phrases(const division *d)
{
    lt_random random = lt_random_new(1, 0);
    double shift = 0;
    LT_FOR_EACH (phrase, one, d->phrases) {
        one->share = lt_random_normal(&random);
        shift = MAX(shift, one->weight * one->own_product);
    }
    for (size_t step = 0; step < POWER_STEPS; step++) {
        score_phrases(d);
        double largest = 1e-30;
        LT_FOR_EACH (phrase, one, d->phrases) {
            one->share = one->weight * one->score + shift * one->share;
            largest = MAX(largest, fabs(one->share));
        }
        LT_FOR_EACH (phrase, one, d->phrases) {
            one->share /= largest;
            one->voice = one->share > 0;
        }
    }
}

/* A step of 2-means. False if one voice has nothing. */
static bool refine_split(division *d)
{
    double totals[2] = {0};
    LT_FOR_EACH (const phrase, one, d->phrases)
        totals[one->voice] += one->weight;
    if (totals[0] == 0 || totals[1] == 0)
        return false;
    LT_FOR_EACH (phrase, one, d->phrases)
        one->share = one->weight / (one->voice ? totals[1] : -totals[0]);
    score_phrases(d);
    d->centres[0] = d->centres[1] = 0;
    LT_FOR_EACH (const phrase, one, d->phrases)
        d->centres[one->voice] += one->score * fabs(one->share);
    LT_FOR_EACH (phrase, one, d->phrases)
        one->voice = one->score > (d->centres[0] + d->centres[1]) / 2;
    return d->centres[1] > d->centres[0];
}

/* A deviation from few phrases may be small by chance, so this is a lower bound at about 95%. */
static double measure_distinctness(const division *d)
{
    double squares = 0, total = 0;
    LT_FOR_EACH (const phrase, one, d->phrases) {
        squares += one->weight * pow(one->score - d->centres[one->voice], 2);
        total += one->weight;
    }
    double caution = 1 - 1.645 / sqrt(2.0 * (d->phrases->len - 2));
    return caution * (d->centres[1] - d->centres[0]) / sqrt(squares / total + 1e-30);
}

/* ---- Words ---- */

/* The log odds of voice 1 from each word's own sound. A word's variance falls with its length. */
static double *weigh_words(const division *d)
{
    double *odds = g_new(double, d->words->len), variance = 1e-30;
    double middle = (d->centres[0] + d->centres[1]) / 2, distance = d->centres[1] - d->centres[0];
    for (guint p = 0; p < d->phrases->len; p++) {
        const phrase *one = phrase_at(d, p);
        for (size_t i = one->words.start; i < one->words.end; i++) {
            const float *sound = d->sounds + i * d->width;
            odds[i] =
                product(d, sound, d->direction) - one->share * product(d, sound, d->whitened + p * d->width);
            variance += word_weight(d, i) * pow(odds[i] - d->centres[one->voice], 2) / d->words->len;
        }
    }
    for (guint i = 0; i < d->words->len; i++)
        odds[i] = MOST_EVIDENCE *
                  tanh((odds[i] - middle) * distance * word_weight(d, i) / variance / MOST_EVIDENCE);
    return odds;
}

/* The probability that the voice changes after a word. */
static double change_after(const GArray *words, size_t index)
{
    const lt_spoken_word *word = lt_spoken_word_at(words, index);
    bool pauses = pause_after(words, index) > PHRASE_PAUSE_S / 2;
    if (lt_spoken_word_ends_sentence(word))
        return lt_spoken_word_ends_question(word) ? 0.6 : 0.4;
    if (g_str_has_suffix(word->text, ","))
        return pauses ? 0.05 : 0.005;
    return pauses ? 0.02 : 0.0005;
}

/* What log odds on one side of a possible change say of the other side. */
static double carry(double odds, double change)
{
    double probability = 1 / (1 + exp(-odds)),
           carried = probability * (1 - change) + (1 - probability) * change;
    return log(carried / (1 - carried));
}

/* The forward-backward algorithm. */
static void decide_words(const division *d)
{
    size_t count = d->words->len;
    g_autofree double *odds = weigh_words(d), *from_before = g_new0(double, count);
    for (size_t i = 1; i < count; i++)
        from_before[i] = carry(from_before[i - 1] + odds[i - 1], change_after(d->words, i - 1));
    double from_after = 0;
    for (size_t i = count; i-- > 0;) {
        double all = from_before[i] + odds[i] + from_after;
        lt_spoken_word_at(d->words, i)->voice = all > 0;
        lt_spoken_word_at(d->words, i)->voice_probability = (float)(1 / (1 + exp(-fabs(all))));
        from_after = i > 0 ? carry(from_after + odds[i], change_after(d->words, i - 1)) : 0;
    }
    int first = lt_spoken_word_at(d->words, 0)->voice;
    LT_FOR_EACH (lt_spoken_word, word, d->words)
        word->voice = word->voice != first;
}

static double divide(division *d)
{
    centre_sounds(d);
    average_phrases(d);
    if (!whiten_phrases(d))
        return 0;
    split_phrases(d);
    for (size_t step = 0; step < REFINING_STEPS; step++)
        if (!refine_split(d))
            return 0;
    decide_words(d);
    return measure_distinctness(d);
}

bool lt_voices_divide(const lt_whisper *model, const lt_track *track, GArray *words, lt_pool *pool,
                      double *distinctness, GError **error)
{
    g_auto(division) d = {.model = model,
                          .track = track,
                          .words = words,
                          .windows = lt_track_windows(track),
                          .phrases = find_phrases(words),
                          .width = model->width,
                          .n_tasks = MIN(lt_pool_size(pool), MOST_THREADS)};
    *distinctness = 0;
    if (d.phrases->len < LEAST_PHRASES)
        return true;
    d.sounds = g_new0(float, words->len *d.width);
    d.means = g_new0(float, d.phrases->len *d.width);
    d.direction = g_new(float, d.width);
    lt_pool_for(pool, d.n_tasks, measure_sounds, &d);
    for (size_t i = 0; i < d.n_tasks; i++)
        if (d.faults[i])
            return lt_pass_on(error, d.faults[i]);
    *distinctness = divide(&d);
    return true;
}
