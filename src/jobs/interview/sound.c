/* The voice in each response, from the audio or from DAIC-WOZ's feature files. */
#include "jobs/interview/loader.h"

#include "formats/table/frame_table.h"
#include "jobs/transcribe/embedding.h"
#include "voice/turns.h"

#include <math.h>

enum {
    N_FORMANTS = LT_VOICE_N_PAPER - LT_VOICE_N_COVAREP,
    FRAMES_PER_POINT = LT_VOICE_FRAMES_PER_S / LT_CONTOUR_PER_S,
    PAUSE_S = 1, /* ends a response that is found from the sound */
};

static const lt_file_ref *choose_audio(lt_interview_loader *loader)
{
    lt_file_ref *const *files = loader->file_set->files[LT_PART_AUDIO];
    const char *speaker = loader->interview->speaker ? loader->interview->speaker : loader->options->speaker;
    lt_side side = lt_side_of(speaker) == LT_SIDE_INTERVIEWER ? LT_SIDE_INTERVIEWER : LT_SIDE_PARTICIPANT;
    loader->audio_is_own = files[side] && !(files[LT_SIDE_UNKNOWN] && loader->options->channel);
    if (!loader->audio_is_own && !files[LT_SIDE_UNKNOWN] &&
        (files[LT_SIDE_INTERVIEWER] || files[LT_SIDE_PARTICIPANT]))
        lt_observer_warn(&loader->observer,
                         "the only recording is named for the other speaker, and is not used");
    return files[loader->audio_is_own ? side : LT_SIDE_UNKNOWN];
}

static bool read_feature_files(lt_interview_loader *loader, const lt_file_ref *covarep, GError **error)
{
    const lt_file_ref *formants = lt_interview_file(loader->file_set, LT_PART_FORMANT);
    loader->covarep = lt_frame_table_read(covarep, LT_VOICE_N_COVAREP, error);
    if (!loader->covarep ||
        (formants && !(loader->formants = lt_frame_table_read(formants, N_FORMANTS, error))))
        return false;
    double gap = formants ? (double)loader->covarep->len / LT_VOICE_N_COVAREP -
                                (double)loader->formants->len / N_FORMANTS
                          : 0;
    if (fabs(gap) > LT_VOICE_FRAMES_PER_S)
        lt_observer_warn(&loader->observer,
                         "the COVAREP and FORMANT files differ in length by %.0f s; one may be cut off",
                         fabs(gap) / LT_VOICE_FRAMES_PER_S);
    return true;
}

bool lt_interview_loader_open_sound(lt_interview_loader *loader, GError **error)
{
    lt_interview *interview = loader->interview;
    lt_sound_source wanted = loader->options->sound;
    const lt_file_ref *audio =
        wanted == LT_SOUND_ANY || wanted == LT_SOUND_AUDIO ? choose_audio(loader) : NULL;
    const lt_file_ref *covarep = wanted == LT_SOUND_ANY || wanted == LT_SOUND_FILES
                                     ? lt_interview_file(loader->file_set, LT_PART_COVAREP)
                                     : NULL;
    interview->sound = LT_SOUND_NONE;
    if (!audio && !covarep)
        return true;
    if (loader->cues && !interview->is_timed) {
        lt_observer_warn(&loader->observer,
                         "the transcript has no times, so the sound cannot be matched to it and is not used");
        return true;
    }
    if (audio ? !(loader->audio = lt_audio_open(audio, &loader->observer, error))
              : !read_feature_files(loader, covarep, error))
        return false;
    interview->sound = audio ? LT_SOUND_AUDIO : LT_SOUND_FILES;
    interview->recording = lt_file_ref_copy(audio);
    interview->is_timed = true;
    interview->duration_s = (double)lt_interview_loader_n_frames(loader) / LT_VOICE_FRAMES_PER_S;
    return true;
}

size_t lt_interview_loader_n_frames(const lt_interview_loader *loader)
{
    if (loader->audio)
        return (size_t)ceil(lt_audio_duration_s(loader->audio) * LT_VOICE_FRAMES_PER_S);
    return MAX(loader->covarep->len / LT_VOICE_N_COVAREP,
               loader->formants ? loader->formants->len / N_FORMANTS : 0);
}

static GArray *find_voiced_turns(const lt_interview_loader *loader)
{
    GArray *turns = g_array_new(FALSE, FALSE, sizeof(lt_voice_turn));
    for (size_t frame = 0; frame < loader->covarep->len / LT_VOICE_N_COVAREP; frame++) {
        if (g_array_index(loader->covarep, float, frame *LT_VOICE_N_COVAREP + LT_VOICE_VOICED) != 1)
            continue;
        double time_s = (double)frame / LT_VOICE_FRAMES_PER_S;
        if (turns->len == 0 || time_s - g_array_index(turns, lt_voice_turn, turns->len - 1).end_s >= PAUSE_S)
            g_array_append_vals(turns,
                                &(lt_voice_turn){.start_s = time_s, .end_s = time_s, .prompt_end_s = NAN}, 1);
        g_array_index(turns, lt_voice_turn, turns->len - 1).end_s = time_s + 1.0 / LT_VOICE_FRAMES_PER_S;
    }
    return turns;
}

void lt_interview_loader_find_responses(lt_interview_loader *loader)
{
    g_autoptr(GArray) turns = loader->audio
                                  ? lt_voice_find_turns(loader->audio, loader->interview->channel, PAUSE_S)
                                  : find_voiced_turns(loader);
    for (guint i = 0; i < turns->len; i++)
        g_array_append_vals(loader->interview->responses,
                            &(lt_response){g_array_index(turns, lt_voice_turn, i)}, 1);
    if (!loader->audio_is_own)
        lt_observer_warn(
            &loader->observer,
            "without a transcript, all the speech counts as the participant's, any interviewer's too");
}

enum { OUTSIDE, INSIDE, UNUSABLE };

typedef struct {
    lt_voice_summary *summary;
    guint8 *states; /* of each frame */
    size_t n_frames;
    float *pitch_sums, *pitch_counts;
    GArray *pauses;
    size_t quiet_from; /* the frame after the response's latest speech; 0 before its first */
} meter;

static void mark(meter *to, double start_s, double end_s, guint8 state)
{
    size_t first = CLAMP(ceil(start_s * LT_VOICE_FRAMES_PER_S), 0, to->n_frames);
    size_t end = CLAMP(ceil(end_s * LT_VOICE_FRAMES_PER_S), first, to->n_frames);
    memset(to->states + first, state, end - first);
}

/* Where both talk into one microphone, the sound is neither's. */
static void mark_frames(meter *to, const lt_interview_loader *loader)
{
    for (guint i = 0; i < loader->interview->responses->len; i++)
        mark(to, lt_response_at(loader->interview, i)->time.start_s,
             lt_response_at(loader->interview, i)->time.end_s, INSIDE);
    for (guint i = 0; loader->cues && !loader->audio_is_own && i < loader->cues->len; i++) {
        const lt_speech_cue *cue = &g_array_index(loader->cues, lt_speech_cue, i);
        if (!lt_interview_loader_is_own(loader, cue))
            mark(to, cue->start_s, cue->end_s, UNUSABLE);
    }
    for (guint i = 0; i < loader->unusable->len; i++)
        mark(to, g_array_index(loader->unusable, lt_time_span, i).start_s,
             g_array_index(loader->unusable, lt_time_span, i).end_s, UNUSABLE);
}

static void take_frame(meter *to, const lt_voice_frame *frame)
{
    if (frame->index >= to->n_frames || to->states[frame->index] != INSIDE) {
        to->quiet_from = 0;
        lt_voice_summary_pass_over(to->summary, frame);
        return;
    }
    if (frame->speech && frame->from_audio) {
        lt_time_span pause = {(double)to->quiet_from / LT_VOICE_FRAMES_PER_S,
                              (double)frame->index / LT_VOICE_FRAMES_PER_S};
        if (to->quiet_from > 0 && frame->index - to->quiet_from >= LT_VOICE_SHORTEST_PAUSE_FRAMES)
            g_array_append_val(to->pauses, pause);
        to->quiet_from = frame->index + 1;
    }
    lt_voice_summary_add(to->summary, frame);
    if (frame->speech && frame->values[LT_VOICE_F0] > 0) {
        to->pitch_sums[frame->index / FRAMES_PER_POINT] += frame->values[LT_VOICE_F0];
        to->pitch_counts[frame->index / FRAMES_PER_POINT]++;
    }
}

static bool take_batch(void *data, const lt_voice_batch *batch, G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < batch->n_frames; i++)
        take_frame(data, &batch->frames[i]);
    return true;
}

static const float *row_at(const GArray *table, size_t width, size_t index)
{
    return table && index < table->len / width ? &g_array_index(table, float, index *width) : NULL;
}

static void take_files(meter *to, const lt_interview_loader *loader)
{
    for (size_t i = 0; i < to->n_frames; i++) {
        if (to->states[i] != INSIDE)
            continue;
        lt_voice_frame frame = lt_voice_frame_from_columns(i, row_at(loader->covarep, LT_VOICE_N_COVAREP, i),
                                                           row_at(loader->formants, N_FORMANTS, i));
        take_frame(to, &frame);
    }
}

bool lt_interview_loader_measure(lt_interview_loader *loader, lt_pool *pool, GError **error)
{
    lt_interview *interview = loader->interview;
    size_t count = interview->responses->len, n_frames = lt_interview_loader_n_frames(loader),
           n_points = n_frames / FRAMES_PER_POINT + 1;
    g_autofree lt_voice_turn *turns = g_new(lt_voice_turn, count);
    for (size_t i = 0; i < count; i++)
        turns[i] = lt_response_at(interview, i)->time;
    g_autoptr(lt_voice_summary) summary = lt_voice_summary_new(turns, count);
    g_autofree guint8 *states = g_new0(guint8, n_frames + 1);
    g_autofree float *counts = g_new0(float, n_points);
    interview->pitch_hz = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(float)), n_points);
    interview->pauses = g_array_new(FALSE, FALSE, sizeof(lt_time_span));
    meter to = {.summary = summary,
                .states = states,
                .n_frames = n_frames,
                .pitch_sums = (float *)interview->pitch_hz->data,
                .pitch_counts = counts,
                .pauses = interview->pauses};
    mark_frames(&to, loader);
    lt_voice_options options = {.channel = interview->channel,
                                .legacy = loader->options->legacy_voice,
                                .pool = pool,
                                .observer = &loader->observer};
    if (!loader->audio)
        take_files(&to, loader);
    else if (!lt_voice_analyze(loader->audio, &options, take_batch, &to, error))
        return false;
    interview->voices = g_memdup2(lt_voice_summary_finish(summary), (count + 1) * sizeof *interview->voices);
    for (size_t i = 0; i < n_points; i++)
        to.pitch_sums[i] = counts[i] > 0 ? to.pitch_sums[i] / counts[i] : NAN;
    if (!loader->embedder || !loader->audio)
        return true;
    interview->embedding_size = loader->embedder->width;
    return (interview->embeddings =
                lt_speech_embed(loader->embedder, loader->audio, turns, count, &options, error));
}
