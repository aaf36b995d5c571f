/* What the user's words mean for a job, and whose turns it measures. */
#include "jobs/voice/job.h"

#include "base/values.h"

#include <math.h>

#define DEFAULT_MIN_PAUSE_S 1.0

void lt_voice_job_clear(lt_voice_job *job)
{
    if (job->transcriber)
        lt_transcriber_clear(job->transcriber);
    g_clear_pointer(&job->transcriber, g_free);
    g_clear_pointer(&job->collections, g_ptr_array_unref);
}

static bool choose_channel(lt_voice_job *job, GError **error)
{
    job->each_channel = g_strcmp0(job->channel, "each") == 0;
    return job->each_channel || lt_channel_parse(job->channel, &job->options.channel) ||
           lt_fail(error, LT_ERROR_USAGE, "--channel takes a number from 1, each or mix");
}

static bool choose_families(lt_voice_job *job, bool *embeds, GError **error)
{
    g_auto(GStrv) names = lt_list_split(job->features);
    for (char **name = names; *name; name++) {
        if (g_str_equal(*name, LT_EMBEDDING_FAMILY)) {
            *embeds = true;
            job->options.families |= 1U << LT_FAMILY_PITCH;
            continue;
        }
        lt_voice_family family = 0;
        while (family < LT_N_FAMILIES && !g_str_equal(*name, lt_voice_family_names[family]))
            family++;
        if (family == LT_N_FAMILIES)
            return lt_fail(error, LT_ERROR_USAGE,
                           "--features takes any of pitch, glottal, creak, cepstrum, phase, formants, "
                           "clinical, " LT_EMBEDDING_FAMILY);
        job->options.families |= 1U << family;
    }
    return true;
}

static bool names_participant(const lt_interview_options *who)
{
    return who->speaker || who->interviewer || who->speech.n_speakers == 2;
}

/* A recording that was found in a folder has the transcript and the participant that the folder gives it. */
static const lt_interview_files *find_in_folders(const lt_voice_job *job, const char *path)
{
    for (guint i = 0; i < job->collections->len; i++) {
        const GPtrArray *interviews = ((const lt_collection *)job->collections->pdata[i])->interviews;
        for (guint j = 0; j < interviews->len; j++) {
            const lt_interview_files *files = interviews->pdata[j];
            const lt_file_ref *audio = files->files[LT_PART_AUDIO][LT_SIDE_UNKNOWN];
            if (audio && !audio->member && g_str_equal(audio->path, path))
                return files;
        }
    }
    return NULL;
}

static lt_interview_files *gather_files(const lt_voice_job *job, const char *path)
{
    const char *given = job->transcript;
    const lt_interview_files *found = given ? NULL : find_in_folders(job, path);
    if (found)
        return lt_interview_files_copy(found);
    lt_interview_files *files = g_new0(lt_interview_files, 1);
    files->files[LT_PART_AUDIO][LT_SIDE_UNKNOWN] = lt_file_ref_new(path, NULL);
    files->files[LT_PART_TRANSCRIPT][LT_SIDE_UNKNOWN] = given ? lt_file_ref_new(given, NULL) : NULL;
    files->id = g_filename_display_basename(given ? given : path);
    char *ending = strrchr(files->id, g_str_has_suffix(files->id, "_TRANSCRIPT.csv") ? '_' : '.');
    if (ending)
        *ending = '\0';
    return files;
}

/* Words are not needed to find the responses of one voice, or of a channel that holds only one. */
bool lt_voice_job_find_turns(const lt_voice_job *job, const char *path, const lt_audio *audio, GArray **turns,
                             int *channel, GError **error)
{
    const lt_voice_options *voice = &job->options;
    lt_interview_options options = job->participant;
    options.channel = *channel;
    options.times_only = true;
    bool needs_words = job->transcript || names_participant(&options);
    if (!needs_words && *channel > 0 && lt_audio_has_separate_speakers(audio))
        return true;
    g_autoptr(lt_interview_files) given = gather_files(job, path);
    g_autoptr(lt_interview_files) files = lt_transcriber_complete(
        job->transcriber, given, &options, voice->pool, voice->observer, voice->observer, error);
    if (!files)
        return false;
    if (!lt_interview_file(files, LT_PART_TRANSCRIPT))
        return !needs_words ||
               lt_fail_at(error, path, 0,
                          "without words, its speakers cannot be told apart; give --transcript");
    g_autoptr(lt_interview) interview = lt_interview_load(files, &options, NULL, voice->observer, error);
    if (!interview)
        return false;
    if (interview->sound == LT_SOUND_NONE)
        return lt_fail_at(error, interview->transcript, 0,
                          "has no times; it needs columns such as `start` and `end`");
    if (interview->has_one_voice && !needs_words && !lt_audio_has_separate_speakers(audio))
        return true;
    lt_interview_warn(interview, voice->observer);
    *channel = interview->channel;
    *turns = g_array_new(FALSE, FALSE, sizeof(lt_voice_turn));
    for (guint i = 0; i < interview->responses->len; i++)
        g_array_append_val(*turns, lt_response_at(interview, i)->time);
    return true;
}

/* Responses are the participant's, unless the options say how to find them in the sound. */
static bool choose_turns(lt_voice_job *job, char *const *paths, GError **error)
{
    const lt_interview_options *who = &job->participant;
    bool may_transcribe =
        g_strcmp0(who->speech.model, LT_NO_SPEECH_MODEL) != 0 && who->speech.n_speakers != 1;
    bool by_sound = job->each_channel || !isnan(job->min_pause_s) || g_str_equal(paths[0], "-");
    if (!job->transcript && (who->offset_s != 0 || (names_participant(who) && !may_transcribe)))
        return lt_fail(error, LT_ERROR_USAGE, "--speaker, --interviewer and --offset need --transcript");
    bool by_default = may_transcribe && job->unit == LT_VOICE_BY_RESPONSE && !by_sound;
    if (!job->transcript && !names_participant(who) && !by_default)
        return true;
    if (job->transcript && paths[1])
        return lt_fail(error, LT_ERROR_USAGE, "--transcript goes with one recording");
    if (job->each_channel || job->unit > LT_VOICE_BY_RESPONSE)
        return lt_fail(error, LT_ERROR_USAGE,
                       "a participant's responses go with one channel, by file or by response");
    if (g_str_equal(paths[0], "-"))
        return lt_fail(error, LT_ERROR_USAGE, "with a transcript, the audio must be a file");
    job->collections = g_ptr_array_new_with_free_func((GDestroyNotify)lt_collection_free);
    return fabs(who->offset_s) <= LT_MAX_OFFSET_S ||
           lt_fail(error, LT_ERROR_USAGE, "--offset takes seconds, up to a day");
}

static bool choose_embedding(lt_voice_job *job, GError **error)
{
    const char *name = job->participant.speech.model;
    if (job->unit > LT_VOICE_BY_RESPONSE)
        return lt_fail(error, LT_ERROR_USAGE, "an embedding is of a file or a response, and not of a frame");
    const lt_whisper *model =
        lt_transcriber_model(job->transcriber, g_strcmp0(name, LT_NO_SPEECH_MODEL) == 0 ? NULL : name,
                             job->options.observer, error);
    job->embedding_size = model ? model->width : 0;
    return model;
}

static bool survey_folders(lt_voice_job *job, char *const *arguments, GError **error)
{
    lt_read_options read = job->participant.read;
    read.observer = NULL; /* the files that it passes over are no concern of the voice */
    for (char *const *path = arguments; *path; path++) {
        if (!g_file_test(*path, G_FILE_TEST_IS_DIR))
            continue;
        lt_collection *collection = lt_collection_find((const char *[]){*path, NULL}, &read, error);
        if (!collection)
            return false;
        g_ptr_array_add(job->collections, collection);
    }
    return true;
}

bool lt_voice_job_prepare(lt_voice_job *job, char *const *arguments, char *const *paths, GError **error)
{
    if (job->min_pause_s <= 0)
        return lt_fail(error, LT_ERROR_USAGE, "--min-pause must be above 0");
    job->transcriber = g_new0(lt_transcriber, 1);
    job->transcriber->is_quiet = paths[0] && paths[1];
    bool embeds = false;
    bool is_sound = choose_channel(job, error) && choose_families(job, &embeds, error) &&
                    lt_voice_options_settle(&job->options, error) &&
                    (!paths[0] || choose_turns(job, paths, error)) &&
                    (!job->collections || survey_folders(job, arguments, error)) &&
                    (!embeds || choose_embedding(job, error));
    job->min_pause_s = isnan(job->min_pause_s) ? DEFAULT_MIN_PAUSE_S : job->min_pause_s;
    return is_sound;
}
