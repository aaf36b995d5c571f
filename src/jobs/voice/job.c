/* A long recording is shared among the threads and its rows stream out. Short clips would leave threads idle,
 * so each thread takes clips of its own, and their rows and warnings wait for their place in the order. */
#include "jobs/voice/job.h"

#include "base/array.h"
#include "jobs/transcribe/embedding.h"
#include "voice/turns.h"

#include <math.h>
#include <sys/stat.h>

enum { CLIP_BYTES = 2 << 20, CLIPS_PER_WORKER = 8 };

/* One channel of one recording on its way out. */
typedef struct {
    const lt_voice_job *job;
    const char *path;
    int channel;
    GArray *turns; /* the participant's; NULL: they are found from the sound */
    bool output_failed;
} source;

static bool put(source *s, lt_voice_row row, GError **error)
{
    row.path = s->path;
    row.channel = s->channel;
    s->output_failed = !s->job->put(s->job->data, &row, error);
    return !s->output_failed;
}

static bool put_batch(void *data, const lt_voice_batch *batch, GError **error)
{
    source *s = data;
    bool by_frame = s->job->unit == LT_VOICE_BY_FRAME;
    for (size_t i = 0; i < (by_frame ? batch->n_frames : batch->n_closures); i++) {
        const lt_voice_frame *frame = by_frame ? &batch->frames[i] : NULL;
        double time_s = by_frame ? (double)frame->index / LT_VOICE_FRAMES_PER_S : batch->closures_s[i];
        if (!put(s, (lt_voice_row){.time_s = time_s, .frame = frame}, error))
            return false;
    }
    return true;
}

static bool put_summaries(source *s, lt_audio *audio, const lt_voice_options *options, GError **error)
{
    const lt_voice_job *job = s->job;
    bool by_file = job->unit == LT_VOICE_BY_FILE;
    g_autoptr(GArray) found =
        s->turns ? NULL : lt_voice_find_turns(audio, s->channel, by_file ? INFINITY : job->min_pause_s);
    if (found && found->len == 0)
        lt_observer_warn(options->observer, "%s holds no speech", s->path);
    /* Without speech, one turn over the whole keeps the file's place and says why it has no values. */
    if (found && (found->len == 0 || (by_file && !lt_audio_has_separate_speakers(audio))))
        *(lt_voice_turn *)g_array_set_size(found, 1)->data =
            (lt_voice_turn){.start_s = 0, .end_s = lt_audio_duration_s(audio), .prompt_end_s = NAN};
    const GArray *list = found ? found : s->turns;
    const lt_voice_turn *turns = (const lt_voice_turn *)list->data;
    g_autoptr(lt_voice_summary) summary = lt_voice_summary_new(turns, list->len);
    if (!lt_voice_analyze(audio, options, lt_voice_summary_take, summary, error))
        return false;
    const lt_voice_description *voices = lt_voice_summary_finish(summary);
    size_t size = job->embedding_size;
    g_autofree float *embeddings = NULL;
    if (size > 0 &&
        !(embeddings = lt_speech_embed(job->transcriber->model, audio, turns, list->len, options, error)))
        return false;
    if (by_file)
        return put(s,
                   (lt_voice_row){.duration_s = lt_audio_duration_s(audio),
                                  .description = &voices[list->len],
                                  .embedding = embeddings ? embeddings + list->len * size : NULL},
                   error);
    for (size_t i = 0; i < list->len; i++) {
        lt_voice_row row = {.response = i,
                            .turn = turns[i],
                            .description = &voices[i],
                            .embedding = embeddings ? embeddings + i * size : NULL};
        if (!put(s, row, error))
            return false;
    }
    return true;
}

static bool put_recording(source *s, GError **error)
{
    const lt_voice_job *job = s->job;
    g_autoptr(lt_audio) audio = lt_audio_open(LT_FILE_AT(s->path), job->options.observer, error);
    if (!audio)
        return false;
    g_autoptr(GArray) turns = NULL;
    int channel = job->options.channel;
    if (job->collections && !lt_voice_job_find_turns(job, s->path, audio, &turns, &channel, error))
        return false;
    s->turns = turns;
    lt_voice_options options = job->options;
    if (job->unit == LT_VOICE_BY_CLOSURE)
        options.families = 1U << LT_FAMILY_CLINICAL; /* the cheapest that finds closures */
    for (int i = 1; i <= (job->each_channel ? lt_audio_channels(audio) : 1); i++) {
        s->channel = options.channel = job->each_channel ? i : channel;
        if (!lt_audio_check_channel(audio, s->channel, error))
            return false;
        if (job->unit <= LT_VOICE_BY_RESPONSE ? !put_summaries(s, audio, &options, error)
                                              : !lt_voice_analyze(audio, &options, put_batch, s, error))
            return false;
    }
    return true;
}

/* Fails only when the output does. */
static bool put_or_skip(const lt_voice_job *job, const char *path, size_t *n_skipped, GError **error)
{
    source s = {job, path};
    g_autoptr(GError) fault = NULL;
    if (put_recording(&s, &fault))
        return true;
    if (s.output_failed)
        return lt_pass_on(error, fault);
    ++*n_skipped;
    lt_observer_warn_of(job->options.observer, fault);
    g_autofree char *reason = g_utf8_make_valid(fault->message, -1);
    return put(&s, (lt_voice_row){.skipped = reason}, error);
}

/* A warning, or else a row that owns its description, its embedding and its reason. */
typedef struct {
    char *warning;
    lt_voice_row row;
} event;

typedef struct {
    const lt_voice_job *job;
    const char *path;
    GArray *events;
    size_t n_skipped;
} clip;

static void clear_event(void *data)
{
    event *held = data;
    g_free(held->warning);
    g_free((char *)held->row.skipped);
    g_free((lt_voice_description *)held->row.description);
    g_free((float *)held->row.embedding);
}

static bool hold_row(void *data, const lt_voice_row *row, G_GNUC_UNUSED GError **error)
{
    const clip *c = data;
    event held = {.row = *row};
    held.row.skipped = g_strdup(row->skipped);
    held.row.description = g_memdup2(row->description, sizeof *row->description);
    held.row.embedding = g_memdup2(row->embedding, c->job->embedding_size * sizeof *row->embedding);
    g_array_append_val(c->events, held);
    return true;
}

static void hold_warning(void *events, const char *message)
{
    g_array_append_vals(events, &(event){.warning = g_strdup(message)}, 1);
}

static void analyze_clip(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    clip *c = (clip *)data + index;
    const lt_observer *final = c->job->options.observer;
    lt_observer observer = {
        .warning = hold_warning, .data = c->events, .for_request = final && final->for_request};
    lt_voice_job alone = *c->job;
    alone.options.pool = NULL;
    alone.options.observer = &observer;
    alone.put = hold_row;
    alone.data = c;
    put_or_skip(&alone, c->path, &c->n_skipped, NULL);
}

static bool put_clips(const lt_voice_job *job, char *const *paths, size_t count, size_t *n_skipped,
                      GError **error)
{
    g_autofree clip *clips = g_new(clip, count);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++) {
        clips[i] = (clip){.job = job, .path = paths[i], .events = lt_array_new(sizeof(event), clear_event)};
        g_ptr_array_add(owned, clips[i].events);
    }
    lt_pool_for(job->options.pool, count, analyze_clip, clips);
    for (size_t i = 0; i < count; i++) {
        *n_skipped += clips[i].n_skipped;
        LT_FOR_EACH (const event, held, clips[i].events) {
            if (held->warning)
                lt_observer_warn(job->options.observer, "%s", held->warning);
            else if (!job->put(job->data, &held->row, error))
                return false;
        }
    }
    return true;
}

/* How many of the next paths to analyse side by side. Rows by frame are too many to hold. */
static size_t count_clips(const lt_voice_job *job, char *const *paths, size_t n_paths)
{
    size_t count = 0, most = MIN(n_paths, CLIPS_PER_WORKER * lt_pool_size(job->options.pool));
    struct stat status;
    while (job->unit <= LT_VOICE_BY_RESPONSE && !job->collections && count < most &&
           stat(paths[count], &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= CLIP_BYTES)
        count++;
    return count;
}

bool lt_voice_run(const lt_voice_job *job, char *const *paths, size_t *n_skipped, GError **error)
{
    *n_skipped = 0;
    size_t n_paths = g_strv_length((char **)paths);
    if (n_paths == 1)
        return put_recording(&(source){job, paths[0]}, error);
    for (size_t done = 0; done < n_paths;) {
        size_t count = count_clips(job, paths + done, n_paths - done);
        if (count > 1 ? !put_clips(job, paths + done, count, n_skipped, error)
                      : !put_or_skip(job, paths[done], n_skipped, error))
            return false;
        done += MAX(count, 1);
        lt_observer_progress(job->options.observer, "Recordings", (double)done, (double)n_paths, NULL);
    }
    return true;
}
