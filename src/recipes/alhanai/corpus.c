#include "recipes/alhanai/corpus.h"

typedef struct {
    const lt_corpus_request *request;
    const GPtrArray *file_sets;
    GPtrArray *cases;
    char *first_fault;
} gatherer;

static bool take(void *data, size_t index, lt_interview *interview, const GError *fault,
                 G_GNUC_UNUSED GError **error)
{
    gatherer *g = data;
    const lt_corpus_request *request = g->request;
    const char *id = ((const lt_interview_files *)g->file_sets->pdata[index])->id;
    const char *lack =
        interview ? lt_interview_lacks(&request->needs, interview, request->encoder) : fault->message;
    if (lack) {
        lt_observer_warn(request->observer, "%s is left out: %s", id, lack);
        g->first_fault = g->first_fault ? g->first_fault : g_strdup(lack);
        lt_interview_free(interview);
        return true;
    }
    lt_interview_warn(interview, request->observer);
    lt_case *one = lt_design_prepare(request->needs.design, interview, request->encoder);
    one->outcome = lt_outcomes_find(request->outcomes, id);
    g_ptr_array_add(g->cases, one);
    return true;
}

static GPtrArray *choose_labelled(const lt_corpus_request *request)
{
    const GPtrArray *all = request->collection->interviews;
    GPtrArray *labelled = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (lt_outcomes_find(request->outcomes, ((const lt_interview_files *)all->pdata[i])->id))
            g_ptr_array_add(labelled, all->pdata[i]);
    guint n_outcomes = g_hash_table_size(request->outcomes->by_interview);
    if (labelled->len > 0 && labelled->len < all->len)
        lt_observer_warn(request->observer,
                         "%u of the %u interviews have no outcome in these labels, and are left out",
                         all->len - labelled->len, all->len);
    if (labelled->len > 0 && labelled->len < n_outcomes)
        lt_observer_warn(request->observer, "%u of the %u labelled interviews have no files",
                         n_outcomes - labelled->len, n_outcomes);
    return labelled;
}

lt_speech_options lt_corpus_speech_options(const lt_json *settings)
{
    return (lt_speech_options){.model = lt_setting_text(settings, "speech-model"),
                               .folder = lt_setting_text(settings, "transcripts"),
                               .language = lt_setting_text(settings, "language"),
                               .n_speakers = (int)lt_setting_count(settings, "speakers")};
}

lt_study *lt_study_load(const lt_corpus_request *request, GError **error)
{
    g_autoptr(GPtrArray) file_sets = choose_labelled(request),
                         cases = g_ptr_array_new_with_free_func((GDestroyNotify)lt_case_free);
    if (file_sets->len == 0) {
        lt_fail(error, LT_ERROR_INPUT,
                "no interview has an outcome; the labels must name them as their files do, such as `%s`",
                ((const lt_interview_files *)request->collection->interviews->pdata[0])->id);
        return NULL;
    }
    lt_interview_options options = {.speaker = lt_setting_text(request->settings, "speaker"),
                                    .interviewer = lt_setting_text(request->settings, "interviewer"),
                                    .channel = (int)lt_setting_count(request->settings, "channel"),
                                    .sound = request->needs.sound,
                                    .legacy_voice = request->needs.legacy_voice,
                                    .read = request->read,
                                    .speech = lt_corpus_speech_options(request->settings)};
    lt_interview_needs_speech(&request->needs, &options.speech);
    /* Words alone still need the audio where a channel tells whose they are. */
    options.times_only = options.sound == LT_SOUND_NONE;
    if (options.times_only && options.channel > 0)
        options.sound = LT_SOUND_AUDIO;
    gatherer g = {.request = request, .file_sets = file_sets, .cases = cases};
    if (!lt_interviews_load(file_sets, &options, request->pool, request->observer, take, &g, error))
        return NULL;
    g_autofree char *first_fault = g.first_fault;
    if (cases->len > 0)
        return lt_study_new(g_steal_pointer(&cases), request->outcomes->is_binary);
    lt_fail(error, LT_ERROR_INPUT, "no interview can be used: %s", first_fault);
    return NULL;
}
