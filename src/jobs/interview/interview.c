/* The steps from an interview's files to its responses. */
#include "jobs/interview/loader.h"

#include "jobs/interview/transcriber.h"
#include "jobs/utterance/symptoms.h"

const char *const lt_sound_names[] = {"auto", "audio", "covarep", "none", NULL};

enum { MAX_RESPONSES = 10000, INTERVIEWS_PER_WORKER = 4 };

bool lt_sound_source_parse(const char *name, lt_sound_source *source, GError **error)
{
    int index = name ? lt_name_index(lt_sound_names, name) : LT_SOUND_ANY;
    *source = MAX(index, 0);
    return index >= 0 || lt_fail(error, LT_ERROR_USAGE, "--sound takes auto, audio, covarep or none");
}

static void clear_response(void *data)
{
    lt_response *response = data;
    g_free(response->text);
    g_free(response->prompt);
    g_free(response->heading);
    g_free(response->others_turns);
    g_clear_pointer(&response->lines, g_array_unref);
}

void lt_interview_free(lt_interview *interview)
{
    if (!interview)
        return;
    g_free(interview->id);
    g_free(interview->speaker);
    g_array_unref(interview->responses);
    g_free(interview->voices);
    g_free(interview->embeddings);
    g_free(interview->transcript);
    lt_file_ref_free(interview->recording);
    g_clear_pointer(&interview->pitch_hz, g_array_unref);
    g_clear_pointer(&interview->pauses, g_array_unref);
    g_ptr_array_unref(interview->notes);
    g_free(interview);
}

static void clear_material(lt_interview_loader *loader)
{
    g_clear_pointer(&loader->cues, g_array_unref);
    g_array_unref(loader->unusable);
    g_clear_pointer(&loader->audio, lt_audio_free);
    g_clear_pointer(&loader->covarep, g_array_unref);
    g_clear_pointer(&loader->formants, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_interview_loader, clear_material)

typedef struct {
    GPtrArray *notes;
    const lt_observer *observer;
} note_taker;

static void take_note(void *data, const char *message)
{
    g_ptr_array_add(((note_taker *)data)->notes, g_utf8_make_valid(message, -1));
}

static void pass_progress(void *data, const char *task, double done, double total, const char *note)
{
    lt_observer_progress(((note_taker *)data)->observer, task, done, total, note);
}

static bool find_responses(lt_interview_loader *loader, GError **error)
{
    lt_interview *interview = loader->interview;
    g_autoptr(GError) fault = NULL;
    bool named = lt_interview_loader_name_participant(loader, &fault);
    if (fault)
        return lt_pass_on(error, fault);
    if (loader->cues)
        lt_interview_loader_shift(loader, loader->options->offset_s);
    if (!lt_interview_loader_open_sound(loader, error) ||
        !lt_interview_loader_settle_participant(loader, named, error))
        return false;
    if (loader->cues) {
        lt_interview_loader_align(loader);
        lt_interview_loader_make_responses(loader);
    } else if (interview->sound != LT_SOUND_NONE) {
        lt_interview_loader_find_responses(loader);
    } else {
        return lt_fail_at(error, interview->id, 0, "has no transcript, and no sound that can be used here");
    }
    if (interview->responses->len > MAX_RESPONSES)
        return lt_fail_at(error, interview->id, 0, "has over %d responses; split it", MAX_RESPONSES);
    return interview->responses->len > 0 ||
           lt_fail_at(error, interview->id, 0, "the participant says nothing");
}

/* A table of participants knows better than an option for all interviews. */
static lt_interview_options options_for(const lt_interview_files *file_set,
                                        const lt_interview_options *options)
{
    lt_interview_options own = *options;
    if (file_set->speaker) {
        own.speaker = file_set->speaker;
        own.interviewer = NULL;
    }
    own.channel = file_set->channel ? file_set->channel : own.channel;
    return own;
}

static lt_interview *load(const lt_interview_files *file_set, const lt_interview_options *given,
                          const lt_whisper *embedder, lt_pool *pool, const lt_observer *observer,
                          GError **error)
{
    lt_interview_options options = options_for(file_set, given);
    g_autoptr(lt_interview) interview = g_new(lt_interview, 1);
    *interview = (lt_interview){.id = g_strdup(file_set->id),
                                .responses = g_array_new(FALSE, FALSE, sizeof(lt_response)),
                                .notes = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(interview->responses, clear_response);
    note_taker taker = {interview->notes, observer};
    g_auto(lt_interview_loader) loader = {
        .file_set = file_set,
        .options = &options,
        .embedder = embedder,
        .interview = interview,
        .observer = {.progress = pass_progress, .warning = take_note, .data = &taker},
        .unusable = g_array_new(FALSE, FALSE, sizeof(lt_time_span))};
    if (!lt_interview_loader_read_words(&loader, error))
        return NULL;
    if (interview->is_recognised)
        lt_interview_loader_settle_recognised(&loader, &options);
    if (!find_responses(&loader, error))
        return NULL;
    if (interview->sound != LT_SOUND_NONE && !options.times_only &&
        !lt_interview_loader_measure(&loader, pool, error))
        return NULL;
    return g_steal_pointer(&interview);
}

lt_interview *lt_interview_load(const lt_interview_files *file_set, const lt_interview_options *options,
                                lt_pool *pool, const lt_observer *observer, GError **error)
{
    return load(file_set, options, NULL, pool, observer, error);
}

void lt_interview_warn(const lt_interview *interview, const lt_observer *observer)
{
    for (guint i = 0; i < interview->notes->len; i++)
        lt_observer_warn(observer, "%s: %s", interview->id, (const char *)interview->notes->pdata[i]);
}

typedef struct {
    lt_interview_files *file_set; /* with the transcripts that were made for it */
    GPtrArray *notes;             /* from making them */
    lt_interview *interview;
    GError *fault;
} loading;

typedef struct {
    const lt_interview_options *options;
    lt_transcriber transcriber, embedder;
    lt_pool *pool;
    const lt_observer *observer;
    bool is_parallel;
    loading *loads;
} batch;

static void batch_clear(batch *b)
{
    lt_transcriber_clear(&b->transcriber);
    lt_transcriber_clear(&b->embedder);
    g_free(b->loads);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(batch, batch_clear)

static void prepare(batch *b, const lt_interview_files *file_set, loading *one)
{
    *one = (loading){.notes = g_ptr_array_new_with_free_func(g_free)};
    lt_observer notes = {.warning = take_note, .data = &(note_taker){.notes = one->notes}};
    lt_interview_options options = options_for(file_set, b->options);
    one->file_set = lt_transcriber_complete(&b->transcriber, file_set, &options, b->pool, b->observer, &notes,
                                            &one->fault);
}

static void load_one(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    const batch *b = data;
    loading *one = &b->loads[index];
    if (one->file_set)
        one->interview = load(one->file_set, b->options, b->embedder.model, b->is_parallel ? NULL : b->pool,
                              b->is_parallel ? NULL : b->observer, &one->fault);
    for (guint i = 0; one->interview && i < one->notes->len; i++)
        g_ptr_array_add(one->interview->notes, g_strdup(one->notes->pdata[i]));
    g_ptr_array_unref(one->notes);
    g_clear_pointer(&one->file_set, lt_interview_files_free);
}

bool lt_interviews_load(const GPtrArray *file_sets, const lt_interview_options *options, lt_pool *pool,
                        const lt_observer *observer, lt_interview_sink sink, void *data, GError **error)
{
    /* A few long recordings are quicker one at a time, each on all threads. */
    size_t most = INTERVIEWS_PER_WORKER * lt_pool_size(pool);
    g_auto(batch) b = {.options = options,
                       .transcriber.is_quiet = file_sets->len > 1,
                       .pool = pool,
                       .observer = observer,
                       .is_parallel = file_sets->len >= most,
                       .loads = g_new(loading, most)};
    const char *embedding_model = options->speech.embedding_model;
    bool good = !embedding_model || lt_transcriber_model(&b.embedder, embedding_model, observer, error);
    for (size_t first = 0, count; good && first < file_sets->len; first += count) {
        count = b.is_parallel ? MIN(most, file_sets->len - first) : 1;
        for (size_t i = 0; i < count; i++) {
            if (file_sets->len > 1 &&
                lt_interview_needs_transcribing(file_sets->pdata[first + i], &options->speech))
                lt_observer_progress(observer, "Interviews", (double)(first + i), file_sets->len,
                                     "transcribing");
            prepare(&b, file_sets->pdata[first + i], &b.loads[i]);
        }
        lt_pool_for(b.is_parallel ? pool : NULL, count, load_one, &b);
        for (size_t i = 0; i < count; i++) {
            if (good)
                good = sink(data, first + i, b.loads[i].interview, b.loads[i].fault, error);
            else
                lt_interview_free(b.loads[i].interview);
            g_clear_error(&b.loads[i].fault);
        }
        lt_observer_progress(observer, "Interviews", (double)(first + count), file_sets->len, NULL);
    }
    return good;
}
