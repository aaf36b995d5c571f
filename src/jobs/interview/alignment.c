/* Whether a transcript's times are those of the speech: the correlation between "a cue covers this frame" and
 * "someone speaks in it", at each offset. Running counts make an offset cost one step a cue. */
#include "jobs/interview/loader.h"

#include "base/array.h"
#include <math.h>

static const double FARTHEST_S = 120, STEP_S = 0.05, SHORTEST_PAUSE_S = 0.25;
static const double NOTICEABLE_S = 0.5, OVERRUN_S = 2, SHORTEST_JUDGED_S = 10;
static const double GOOD_AGREEMENT = 0.25, CLEAR_GAIN = 0.15, NO_AGREEMENT = 0.05, FULL_SHARE = 0.9;

/* From the corpus's manual and A. Bailey's daic_woz_process. */
static const struct {
    const char *id;
    double early_s;
    lt_time_span interruption;
} daic_woz_faults[] = {
    {"318", 34.32}, {"321", 3.84},          {"341", 6.19},
    {"362", 16.86}, {"373", 0, {395, 428}}, {"444", 0, {286, 387}},
};

GArray *lt_interview_loader_activity(const lt_interview_loader *loader, int channel)
{
    size_t n_frames = lt_interview_loader_n_frames(loader);
    GArray *activity = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), n_frames + 1);
    guint32 *counts = (guint32 *)activity->data;
    g_autoptr(GArray) speech =
        loader->audio ? lt_audio_speech(loader->audio, channel, SHORTEST_PAUSE_S) : NULL;
    for (guint i = 0; speech && i < speech->len; i++) {
        lt_time_span span = g_array_index(speech, lt_time_span, i);
        for (size_t frame = fmax(span.start_s, 0) * LT_VOICE_FRAMES_PER_S;
             frame < MIN(n_frames, span.end_s * LT_VOICE_FRAMES_PER_S); frame++)
            counts[frame + 1] = 1;
    }
    for (size_t frame = 0; loader->covarep && frame < loader->covarep->len / LT_VOICE_N_COVAREP; frame++)
        counts[frame + 1] =
            g_array_index(loader->covarep, float, frame *LT_VOICE_N_COVAREP + LT_VOICE_VOICED) == 1;
    for (size_t frame = 0; frame < n_frames; frame++)
        counts[frame + 1] += counts[frame];
    return activity;
}

static double speech_before_s(const GArray *activity, double time_s)
{
    size_t frame = CLAMP(time_s * LT_VOICE_FRAMES_PER_S, 0, activity->len - 1);
    return (double)g_array_index(activity, guint32, frame) / LT_VOICE_FRAMES_PER_S;
}

double lt_activity_share(const GArray *activity, double start_s, double end_s)
{
    return (speech_before_s(activity, end_s) - speech_before_s(activity, start_s)) / (end_s - start_s);
}

typedef struct {
    const GArray *activity;
    GArray *spans; /* without overlaps */
    double total_s, speech_share, cue_share;
} comparison;

static comparison compare(const GArray *activity, const GArray *cues, const char *speaker)
{
    comparison c = {.activity = activity,
                    .spans = g_array_new(FALSE, FALSE, sizeof(lt_time_span)),
                    .total_s = (double)MAX(activity->len - 1, 1) / LT_VOICE_FRAMES_PER_S};
    c.speech_share = lt_activity_share(activity, 0, c.total_s);
    double reached_s = -INFINITY;
    LT_FOR_EACH (const lt_speech_cue, cue, cues) {
        if ((speaker && g_strcmp0(cue->speaker, speaker) != 0) || cue->end_s <= reached_s)
            continue;
        if (cue->start_s - reached_s >= SHORTEST_PAUSE_S) {
            g_array_append_vals(c.spans, &(lt_time_span){cue->start_s}, 1);
            reached_s = cue->start_s;
        }
        c.cue_share += (cue->end_s - reached_s) / c.total_s;
        reached_s = g_array_index(c.spans, lt_time_span, c.spans->len - 1).end_s = cue->end_s;
    }
    return c;
}

static void clear_comparison(comparison *c)
{
    g_array_unref(c->spans);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(comparison, clear_comparison)

static double agreement_at(const comparison *c, double offset_s)
{
    double both_s = 0, cued = fmin(c->cue_share, FULL_SHARE), spoken = fmin(c->speech_share, FULL_SHARE);
    LT_FOR_EACH (const lt_time_span, span, c->spans)
        both_s += speech_before_s(c->activity, span->end_s + offset_s) -
                  speech_before_s(c->activity, span->start_s + offset_s);
    double spread = sqrt(cued * (1 - cued) * spoken * (1 - spoken));
    return spread > 0 ? (both_s / c->total_s - c->cue_share * c->speech_share) / spread : 0;
}

/* The nearest to 0 wins a tie. */
static double best_offset_s(const comparison *c)
{
    double best_s = 0, best = agreement_at(c, 0);
    for (int step = 2; step * STEP_S < 2 * fmin(FARTHEST_S, c->total_s); step++) {
        int distance = step / 2;
        double offset_s = (step % 2 ? -STEP_S : STEP_S) * distance, agreement = agreement_at(c, offset_s);
        if (agreement > best + 1e-9) {
            best = agreement;
            best_s = offset_s;
        }
    }
    return best_s;
}

double lt_activity_agreement(const GArray *activity, const GArray *cues, const char *speaker)
{
    g_auto(comparison) c = compare(activity, cues, speaker);
    return agreement_at(&c, 0);
}

/* In a shared recording the interviewer may be loud or hardly heard, so both are tried. */
static comparison compare_best(const lt_interview_loader *loader, const GArray *activity)
{
    comparison own = compare(activity, loader->cues, loader->interview->speaker),
               all = compare(activity, loader->cues, NULL);
    bool own_wins = agreement_at(&own, best_offset_s(&own)) >= agreement_at(&all, best_offset_s(&all));
    clear_comparison(own_wins ? &all : &own);
    return own_wins ? own : all;
}

void lt_interview_loader_shift(lt_interview_loader *loader, double offset_s)
{
    for (guint i = 0; i < loader->cues->len; i++) {
        g_array_index(loader->cues, lt_speech_cue, i).start_s += offset_s;
        g_array_index(loader->cues, lt_speech_cue, i).end_s += offset_s;
    }
    for (guint i = 0; i < loader->unusable->len; i++) {
        g_array_index(loader->unusable, lt_time_span, i).start_s += offset_s;
        g_array_index(loader->unusable, lt_time_span, i).end_s += offset_s;
    }
}

/* Only where the sound agrees, since some copies of the corpus have been mended already. */
static void mend_early(lt_interview_loader *loader, const GArray *activity, double early_s)
{
    g_auto(comparison) c = compare(activity, loader->cues, loader->interview->speaker);
    if (agreement_at(&c, early_s) <= agreement_at(&c, 0))
        return;
    lt_interview_loader_shift(loader, early_s);
    lt_observer_warn(&loader->observer, "this DAIC-WOZ transcript is known to be %.2f s early, and was moved",
                     early_s);
}

static void drop_interruption(lt_interview_loader *loader, lt_time_span span)
{
    guint n_before = loader->cues->len;
    for (guint i = loader->cues->len; i-- > 0;) {
        const lt_speech_cue *cue = &g_array_index(loader->cues, lt_speech_cue, i);
        if (cue->start_s >= span.start_s && cue->end_s <= span.end_s)
            g_array_remove_index(loader->cues, i);
    }
    g_array_append_val(loader->unusable, span);
    lt_observer_warn(
        &loader->observer,
        "this DAIC-WOZ interview is interrupted from %g to %g s; that sound and %u lines are left out",
        span.start_s, span.end_s, n_before - loader->cues->len);
}

static void check(const lt_interview_loader *loader, const GArray *activity)
{
    g_auto(comparison) c = compare_best(loader, activity);
    double offset_s = best_offset_s(&c), now = agreement_at(&c, 0), best = agreement_at(&c, offset_s);
    double end_s = c.spans->len ? g_array_index(c.spans, lt_time_span, c.spans->len - 1).end_s : 0;
    bool can_judge =
        c.total_s >= SHORTEST_JUDGED_S && c.cue_share < FULL_SHARE && c.speech_share < FULL_SHARE;
    const char *fault = "the transcript and the sound do not line up";
    if (fabs(offset_s) >= NOTICEABLE_S && best >= GOOD_AGREEMENT && best - now >= CLEAR_GAIN)
        lt_observer_warn(&loader->observer,
                         "%s: the speech fits best %.2f s %s; if they belong together, give --offset=%.2f",
                         fault, fabs(offset_s), offset_s > 0 ? "later" : "earlier",
                         loader->options->offset_s + offset_s);
    else if (end_s > c.total_s + OVERRUN_S)
        lt_observer_warn(&loader->observer, "%s: the words go on to %.0f s, and the sound ends at %.0f s",
                         fault, end_s, c.total_s);
    else if (can_judge && now < NO_AGREEMENT)
        lt_observer_warn(&loader->observer,
                         "%s: the speech is not where the words are; check that they belong together", fault);
}

void lt_interview_loader_align(lt_interview_loader *loader)
{
    g_autoptr(GArray) activity = loader->audio || loader->covarep
                                     ? lt_interview_loader_activity(loader, loader->interview->channel)
                                     : NULL;
    for (size_t i = 0; loader->is_daic_woz && i < G_N_ELEMENTS(daic_woz_faults); i++) {
        if (!g_str_equal(daic_woz_faults[i].id, loader->interview->id))
            continue;
        if (daic_woz_faults[i].early_s == 0)
            drop_interruption(loader, daic_woz_faults[i].interruption);
        else if (activity)
            mend_early(loader, activity, daic_woz_faults[i].early_s);
    }
    if (activity)
        check(loader, activity);
}
