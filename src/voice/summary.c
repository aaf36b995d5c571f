/* Describes responses as their frames pass. Only the turns under way hold tallies. */
#include "voice/statistics.h"

#include <math.h>

/* Counts of frames, from a turn's first speech to its last. */
typedef struct {
    size_t n_talking, n_pausing, n_pauses, n_syllables;
} timing;

typedef struct {
    lt_tally features[LT_VOICE_N_FEATURES], semitones;
    guint8 reasons[LT_VOICE_N_FEATURES]; /* why the feature was last missing */
    size_t n_frames, n_speech, n_quiet;  /* the last counts since the latest speech */
    size_t n_voiced_runs, after_voiced;  /* the latter is the index that would go on with the latest run */
    timing timing;
    double first_speech_s;
    bool from_audio;
    size_t turn;
} account;

struct lt_voice_summary {
    lt_voice_turn *turns;
    size_t n_turns, n_begun;
    size_t *order; /* of the turns, by their start */
    GPtrArray *open;
    account all;
    size_t after_speech;  /* the frame after the latest speech in a turn, or 0 */
    size_t n_passed_over; /* frames of speech outside any turn, since then */
    lt_tally latencies;
    lt_voice_description *responses; /* and after them, all together */
};

static void clear_account(account *a)
{
    for (size_t i = 0; i < LT_VOICE_N_FEATURES; i++)
        lt_tally_clear(&a->features[i]);
    lt_tally_clear(&a->semitones);
}

static void free_account(void *data)
{
    clear_account(data);
    g_free(data);
}

static void add_features(account *a, const lt_voice_frame *frame)
{
    a->n_frames++;
    a->from_audio = frame->from_audio;
    if (!frame->speech)
        return;
    a->n_speech++;
    /* Without COVAREP's columns voicing is unknown, and formants count everywhere. */
    bool unvoiced = frame->values[LT_VOICE_VOICED] == 0;
    for (size_t i = 0; i < LT_VOICE_N_FEATURES; i++) {
        if (frame->reasons[i] && !unvoiced && frame->reasons[i] != LT_MISSING_SILENCE)
            a->reasons[i] = frame->reasons[i];
        if (frame->reasons[i] || (unvoiced && lt_voice_feature_at(i)->needs_voicing)) {
            if (!a->reasons[i])
                a->reasons[i] = frame->reasons[i] ? frame->reasons[i] : LT_MISSING_UNVOICED;
            continue;
        }
        lt_tally_add(&a->features[i], frame->values[i]);
    }
    if (!unvoiced && frame->values[LT_VOICE_F0] > 0) {
        a->n_voiced_runs += a->n_voiced_runs == 0 || frame->index != a->after_voiced;
        a->after_voiced = frame->index + 1;
        lt_tally_add(&a->semitones, 12 * log2f(frame->values[LT_VOICE_F0]));
    }
}

static void add_timing(account *a, const lt_voice_frame *frame)
{
    if (!frame->speech) {
        a->n_quiet++;
        return;
    }
    if (a->timing.n_talking == 0) {
        a->first_speech_s = (double)frame->index / LT_VOICE_FRAMES_PER_S;
    } else if (a->n_quiet >= LT_VOICE_SHORTEST_PAUSE_FRAMES) {
        a->timing.n_pausing += a->n_quiet;
        a->timing.n_pauses++;
    } else {
        a->timing.n_talking += a->n_quiet;
    }
    a->n_quiet = 0;
    a->timing.n_talking++;
    a->timing.n_syllables += frame->syllable;
}

static void set_measure(lt_voice_description *d, lt_voice_measure measure, double value,
                        lt_voice_reason reason)
{
    d->measures[measure] = reason ? NAN : (float)value;
    d->measure_reasons[measure] = reason;
}

static void describe_timing(const account *a, double latency_s, lt_voice_description *d)
{
    double talking_s = (double)a->timing.n_talking / LT_VOICE_FRAMES_PER_S;
    double pausing_s = (double)a->timing.n_pausing / LT_VOICE_FRAMES_PER_S;
    double n_syllables = (double)a->timing.n_syllables, n_pauses = (double)a->timing.n_pauses;
    lt_voice_reason uncounted = a->n_frames == 0 ? LT_MISSING_FRAMES : a->from_audio ? 0 : LT_MISSING_AUDIO;
    lt_voice_reason untimed = uncounted ? uncounted : a->n_speech == 0 ? LT_MISSING_SPEECH : 0;
    set_measure(d, LT_VOICE_SPEECH_S, talking_s, uncounted);
    set_measure(d, LT_VOICE_SYLLABLES, n_syllables, uncounted);
    set_measure(d, LT_VOICE_PAUSES, n_pauses, uncounted);
    set_measure(d, LT_VOICE_SPEAKING_RATE, n_syllables / (talking_s + pausing_s), untimed);
    set_measure(d, LT_VOICE_ARTICULATION_RATE, n_syllables / talking_s, untimed);
    set_measure(d, LT_VOICE_PAUSE_SHARE, pausing_s / (talking_s + pausing_s), untimed);
    set_measure(d, LT_VOICE_PAUSE_MEAN_S, pausing_s / fmax(n_pauses, 1), untimed);
    set_measure(d, LT_VOICE_LATENCY_S, latency_s,
                untimed || isfinite(latency_s) ? untimed : LT_MISSING_PROMPT);
}

/* A few frames of creak, an octave down, would outweigh the intonation. So this is the deviation of the
 * percentiles that lie within the speaker's range: from 0.75 times the lower quartile to 1.5 times the upper.
 */
static double intonation_sd(lt_tally *semitones)
{
    double low = lt_tally_quantile(semitones, 0.25) + 12 * log2(0.75);
    double high = lt_tally_quantile(semitones, 0.75) + 12 * log2(1.5), count = 0, sum = 0, squares = 0;
    for (int percent = 0; percent < 100; percent++) {
        double value = lt_tally_quantile(semitones, (percent + 0.5) / 100);
        if (value < low || value > high)
            continue;
        count++;
        sum += value;
        squares += value * value;
    }
    return sqrt(fmax(squares / count - pow(sum / count, 2), 0));
}

static void describe_pitch(account *a, lt_voice_description *d)
{
    lt_voice_reason reason = a->semitones.count > 0 ? 0 : d->feature_reasons[LT_VOICE_F0];
    set_measure(d, LT_VOICE_F0_SD_SEMITONES, reason ? NAN : intonation_sd(&a->semitones), reason);
    set_measure(d, LT_VOICE_F0_RANGE_SEMITONES,
                lt_tally_quantile(&a->semitones, 0.8) - lt_tally_quantile(&a->semitones, 0.2), reason);
    set_measure(d, LT_VOICE_VOICED_RUN_S,
                (double)a->semitones.count / (double)a->n_voiced_runs / LT_VOICE_FRAMES_PER_S, reason);
}

static void describe(account *a, double latency_s, lt_voice_description *d)
{
    lt_voice_reason empty = a->n_frames == 0 ? LT_MISSING_FRAMES : a->n_speech == 0 ? LT_MISSING_SPEECH : 0;
    for (size_t i = 0; i < LT_VOICE_N_FEATURES; i++) {
        lt_tally_describe(&a->features[i], d->statistics[i]);
        if (a->features[i].count == 0)
            d->feature_reasons[i] = empty ? empty : a->reasons[i];
        else if (isnan(d->statistics[i][LT_VOICE_SKEW]))
            d->feature_reasons[i] = LT_MISSING_SPREAD;
    }
    describe_pitch(a, d);
    describe_timing(a, latency_s, d);
}

static void begin_turn(lt_voice_summary *summary)
{
    account *a = g_new0(account, 1);
    a->turn = summary->order[summary->n_begun++];
    g_ptr_array_add(summary->open, a);
}

static void end_turn(lt_voice_summary *summary, guint position)
{
    account *a = summary->open->pdata[position];
    lt_voice_description *response = &summary->responses[a->turn];
    describe(a, a->first_speech_s - summary->turns[a->turn].prompt_end_s, response);
    if (!response->measure_reasons[LT_VOICE_LATENCY_S])
        lt_tally_add(&summary->latencies, response->measures[LT_VOICE_LATENCY_S]);
    timing *total = &summary->all.timing;
    total->n_talking += a->timing.n_talking;
    total->n_pausing += a->timing.n_pausing;
    total->n_pauses += a->timing.n_pauses;
    total->n_syllables += a->timing.n_syllables;
    g_ptr_array_remove_index_fast(summary->open, position);
}

static int compare_starts(const void *a, const void *b, void *data)
{
    const lt_voice_turn *turns = data;
    double first = turns[*(const size_t *)a].start_s, second = turns[*(const size_t *)b].start_s;
    return (first > second) - (first < second);
}

lt_voice_summary *lt_voice_summary_new(const lt_voice_turn *turns, size_t n_turns)
{
    lt_voice_summary *summary = g_new0(lt_voice_summary, 1);
    summary->turns = g_memdup2(turns, n_turns * sizeof *turns);
    summary->n_turns = n_turns;
    summary->order = g_new(size_t, n_turns);
    for (size_t i = 0; i < n_turns; i++)
        summary->order[i] = i;
    if (n_turns > 1)
        qsort_r(summary->order, n_turns, sizeof(size_t), compare_starts, summary->turns);
    summary->open = g_ptr_array_new_with_free_func(free_account);
    summary->responses = g_new0(lt_voice_description, n_turns + 1);
    return summary;
}

void lt_voice_summary_free(lt_voice_summary *summary)
{
    clear_account(&summary->all);
    lt_tally_clear(&summary->latencies);
    g_ptr_array_unref(summary->open);
    g_free(summary->turns);
    g_free(summary->order);
    g_free(summary->responses);
    g_free(summary);
}

/* A silence between two turns, in which nobody else spoke, is a pause of the whole though of neither turn. */
static void add_gap(lt_voice_summary *summary, const account *next, const lt_voice_frame *frame)
{
    bool opens_turn = frame->speech && next->timing.n_talking == 0 && summary->open->len == 1;
    /* A few frames spill over the edges of any turn. */
    bool other_spoke = summary->n_passed_over >= LT_VOICE_SHORTEST_PAUSE_FRAMES ||
                       !isnan(summary->turns[next->turn].prompt_end_s);
    if (!opens_turn || summary->after_speech == 0 || other_spoke)
        return;
    size_t n_quiet = frame->index - summary->after_speech;
    bool is_pause = n_quiet >= LT_VOICE_SHORTEST_PAUSE_FRAMES;
    timing *total = &summary->all.timing;
    *(is_pause ? &total->n_pausing : &total->n_talking) += n_quiet;
    total->n_pauses += is_pause;
}

void lt_voice_summary_pass_over(lt_voice_summary *summary, const lt_voice_frame *frame)
{
    summary->n_passed_over += frame->speech;
}

void lt_voice_summary_add(lt_voice_summary *summary, const lt_voice_frame *frame)
{
    double time_s = (double)frame->index / LT_VOICE_FRAMES_PER_S;
    while (summary->n_begun < summary->n_turns &&
           summary->turns[summary->order[summary->n_begun]].start_s <= time_s)
        begin_turn(summary);
    for (guint i = summary->open->len; i-- > 0;)
        if (time_s >= summary->turns[((account *)summary->open->pdata[i])->turn].end_s)
            end_turn(summary, i);
    for (guint i = 0; i < summary->open->len; i++) {
        account *a = summary->open->pdata[i];
        add_features(a, frame);
        add_gap(summary, a, frame);
        add_timing(a, frame);
    }
    if (summary->open->len == 0) {
        lt_voice_summary_pass_over(summary, frame);
        return;
    }
    add_features(&summary->all, frame);
    if (frame->speech) {
        summary->after_speech = frame->index + 1;
        summary->n_passed_over = 0;
    }
}

bool lt_voice_summary_take(void *summary, const lt_voice_batch *batch, G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < batch->n_frames; i++)
        lt_voice_summary_add(summary, &batch->frames[i]);
    return true;
}

const lt_voice_description *lt_voice_summary_finish(lt_voice_summary *summary)
{
    while (summary->open->len > 0 || summary->n_begun < summary->n_turns) {
        if (summary->open->len == 0)
            begin_turn(summary);
        end_turn(summary, 0);
    }
    describe(&summary->all, lt_tally_quantile(&summary->latencies, 0.5),
             &summary->responses[summary->n_turns]);
    return summary->responses;
}
