#include "jobs/interview/transcriber.h"

#include "base/file.h"
#include "jobs/interview/loader.h"
#include "jobs/transcribe/subtitles.h"
#include "model/checksum.h"

#include <sys/stat.h>

#define CHECKSUM_LABEL "Checksum of the recording: "

void lt_transcriber_clear(lt_transcriber *transcriber)
{
    g_clear_pointer(&transcriber->model, lt_whisper_free);
    g_clear_error(&transcriber->fault);
}

const lt_whisper *lt_transcriber_model(lt_transcriber *transcriber, const char *name,
                                       const lt_observer *observer, GError **error)
{
    if (!transcriber->model && !transcriber->fault)
        transcriber->model = lt_whisper_open(name, LT_INT8, observer, &transcriber->fault);
    return lt_pass_on(error, transcriber->fault) ? transcriber->model : NULL;
}

bool lt_interview_needs_transcribing(const lt_interview_files *files, const lt_speech_options *options)
{
    return g_strcmp0(options->model, LT_NO_SPEECH_MODEL) != 0 && lt_interview_file(files, LT_PART_AUDIO) &&
           !lt_interview_file(files, LT_PART_TRANSCRIPT);
}

typedef struct {
    lt_transcriber *transcriber;
    lt_interview_files *files;
    const lt_interview_options *options;
    lt_pool *pool;
    const lt_observer *observer, *notes;
} task;

static bool is_on_disk(const lt_file_ref *file)
{
    return !file->bytes && !file->member && g_file_test(file->path, G_FILE_TEST_IS_REGULAR);
}

/* NULL where there is no place for it: a pipe or an archive has nothing beside it. */
static char *kept_path(const task *t, lt_side side)
{
    const lt_file_ref *audio = t->files->files[LT_PART_AUDIO][side];
    if (t->options->speech.folder) {
        g_autofree char *name = g_strjoin("_", t->files->id, t->files->roles[side], NULL);
        return g_strconcat(t->options->speech.folder, "/", g_strdelimit(name, "/", '_'), LT_KEPT_ENDING,
                           NULL);
    }
    if (!is_on_disk(audio) || lt_file_is_stream(audio->path))
        return NULL;
    const char *dot = strrchr(audio->path, '.');
    int size = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - audio->path) : strlen(audio->path));
    return g_strdup_printf("%.*s" LT_KEPT_ENDING, size, audio->path);
}

/* NULL for a member of an archive. */
static char *checksum_line(const lt_file_ref *audio)
{
    g_autofree char *checksum = is_on_disk(audio) ? lt_file_xxh3(audio->path, NULL) : NULL;
    return checksum ? g_strconcat(CHECKSUM_LABEL, checksum, NULL) : NULL;
}

/* A transcript that was kept must not outlast its recording. */
static bool check_fresh(const lt_file_ref *transcript, const lt_file_ref *audio, GError **error)
{
    if (!transcript || !audio || !g_str_has_suffix(transcript->name, LT_KEPT_ENDING))
        return true;
    g_autoptr(lt_stream) stream = lt_file_ref_stream(transcript, NULL, NULL);
    const char *head = stream ? lt_stream_head(stream, NULL) : NULL;
    g_autofree char *line = head && strstr(head, CHECKSUM_LABEL) ? checksum_line(audio) : NULL;
    return !line || strstr(head, line) ||
           lt_fail_at(error, transcript->name, 0,
                      "was made from another recording than %s; delete it, or its line with the checksum",
                      audio->name);
}

/* Those may read it who may hear the recording. */
static bool save(const char *path, const char *text, const lt_file_ref *audio, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return lt_fail_errno(error, folder);
    g_autoptr(lt_draft) draft = lt_draft_open(path, error);
    if (!draft)
        return false;
    int descriptor = fileno(lt_draft_stream(draft));
    struct stat status;
    lt_file_copy_access(audio->path, descriptor);
    if (fstat(descriptor, &status) != 0 ||
        fchmod(descriptor, (status.st_mode & 0666) | S_IRUSR | S_IWUSR) != 0)
        return lt_fail_errno(error, path);
    fputs(text, lt_draft_stream(draft));
    return lt_draft_commit(draft, error);
}

static lt_file_ref *keep(const task *t, const lt_transcription *result, const lt_file_ref *audio,
                         const char *path)
{
    g_autofree char *checksum = checksum_line(audio);
    char *text = lt_subtitles_write(result, LT_SUBTITLES_VTT_ASKING, checksum);
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    g_autoptr(GError) fault = NULL;
    if (path && save(path, text, audio, &fault))
        return lt_file_ref_new(path, NULL);
    if (!audio->bytes)
        lt_observer_warn(t->notes, "the transcript is not kept (%s); name a folder with --transcripts",
                         fault ? fault->message : "the recording is in no folder");
    g_autofree char *name = g_strconcat(audio->name, LT_KEPT_ENDING, NULL);
    return lt_file_ref_of_bytes(bytes, name);
}

static const lt_whisper *open_model(const task *t, GError **error)
{
    g_autoptr(GError) fault = NULL;
    const lt_whisper *model =
        lt_transcriber_model(t->transcriber, t->options->speech.model, t->observer, &fault);
    if (!model)
        lt_fail(
            error, LT_ERROR_INPUT,
            "%s; to measure all the sound without words or speakers, give --speech-model " LT_NO_SPEECH_MODEL,
            fault->message);
    return model;
}

static bool transcribe(const task *t, lt_side side, const char *path, GError **error)
{
    const lt_file_ref *file = t->files->files[LT_PART_AUDIO][side];
    const lt_speech_options *speech = &t->options->speech;
    g_autoptr(lt_audio) audio = lt_audio_open(file, NULL, error);
    const lt_whisper *model = audio ? open_model(t, error) : NULL;
    if (!model)
        return false;
    bool has_one_side = side != LT_SIDE_UNKNOWN;
    lt_transcribe_options options = {.language = speech->language,
                                     .n_speakers = has_one_side ? 1 : speech->n_speakers,
                                     .channel = has_one_side ? LT_CHANNEL_MIX : t->options->channel,
                                     .pool = t->pool,
                                     .observer = t->transcriber->is_quiet ? NULL : t->observer};
    g_autoptr(lt_transcription) result = lt_transcribe(model, audio, &options, error);
    if (result && side == LT_SIDE_INTERVIEWER)
        result->roles.participant = -1;
    if (result && result->n_voices > 0)
        t->files->files[LT_PART_TRANSCRIPT][side] = keep(t, result, file, path);
    else if (result)
        lt_observer_warn(t->notes, "no speech was recognised in %s", file->name);
    return result;
}

static bool provide(const task *t, lt_side side, GError **error)
{
    lt_file_ref **transcript = &t->files->files[LT_PART_TRANSCRIPT][side];
    if (*transcript || !t->files->files[LT_PART_AUDIO][side])
        return true;
    g_autofree char *path = kept_path(t, side);
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
        return transcribe(t, side, path, error);
    *transcript = lt_file_ref_new(path, NULL);
    return true;
}

/* A recording of each side is better than one of both, and that better than the participant's alone. */
static bool provide_all(const task *t, GError **error)
{
    lt_file_ref *const *audio = t->files->files[LT_PART_AUDIO];
    if (audio[LT_SIDE_UNKNOWN] && !(audio[LT_SIDE_PARTICIPANT] && audio[LT_SIDE_INTERVIEWER]))
        return provide(t, LT_SIDE_UNKNOWN, error);
    return provide(t, LT_SIDE_INTERVIEWER, error) && provide(t, LT_SIDE_PARTICIPANT, error);
}

lt_interview_files *lt_transcriber_complete(lt_transcriber *transcriber, const lt_interview_files *files,
                                            const lt_interview_options *options, lt_pool *pool,
                                            const lt_observer *observer, const lt_observer *notes,
                                            GError **error)
{
    g_autoptr(lt_interview_files) copy = lt_interview_files_copy(files);
    task t = {.transcriber = transcriber,
              .files = copy,
              .options = options,
              .pool = pool,
              .observer = observer,
              .notes = notes};
    if (lt_interview_needs_transcribing(files, &options->speech) && !provide_all(&t, error))
        return NULL;
    for (lt_side side = 0; side < LT_N_SIDES; side++)
        if (!check_fresh(copy->files[LT_PART_TRANSCRIPT][side], copy->files[LT_PART_AUDIO][side], error))
            return NULL;
    return g_steal_pointer(&copy);
}
