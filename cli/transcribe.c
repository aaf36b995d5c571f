/* lowtide transcribe: who said what, and when. */
#include "cli/commands.h"

#include "base/file.h"
#include "jobs/transcribe/subtitles.h"
#include "output/transcription.h"
#include "service/recordings.h"

typedef struct {
    const cli_call *call;
    lt_transcribe_options options;
    lt_transcription_layout layout;
    char **paths;
    const char *subtitles; /* "vtt" or "srt"; NULL for rows */
    GPtrArray *targets;    /* with a folder for --output: each recording's file in it */
    lt_whisper *model;
    lt_writer *writer;
} job;

static void clear_job(job *j)
{
    g_strfreev(j->paths);
    g_clear_pointer(&j->targets, g_ptr_array_unref);
    g_clear_pointer(&j->model, lt_whisper_free);
    g_clear_pointer(&j->writer, lt_writer_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, clear_job)

/* A recording that was found in a folder keeps its place under it. */
static char *name_target(const job *j, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    for (char **argument = j->call->arguments; *argument; argument++) {
        g_autofree char *folder = g_build_filename(*argument, "/", NULL);
        if (g_str_has_prefix(path, folder)) {
            g_free(name);
            name = g_strdup(path + strlen(folder));
        }
    }
    char *dot = strrchr(name, '.');
    if (dot && !strchr(dot, '/'))
        *dot = '\0';
    return g_strconcat(j->call->output, g_str_has_suffix(j->call->output, "/") ? "" : "/", name, ".",
                       j->subtitles, NULL);
}

static bool name_targets(job *j, GError **error)
{
    j->targets = g_ptr_array_new_with_free_func(g_free);
    for (char **path = j->paths; *path; path++) {
        char *target = name_target(j, *path);
        bool is_taken = g_ptr_array_find_with_equal_func(j->targets, target, g_str_equal, NULL);
        g_ptr_array_add(j->targets, target);
        if (is_taken)
            return lt_fail(error, LT_ERROR_USAGE, "two results would go to the same file, %s", target);
    }
    return true;
}

static bool choose_output(job *j, GError **error)
{
    const char *output = j->call->output ? j->call->output : "", *format = j->call->format;
    bool to_folder = g_str_has_suffix(output, "/") || g_file_test(output, G_FILE_TEST_IS_DIR);
    if (format ? g_str_equal(format, "srt") : g_str_has_suffix(output, ".srt"))
        j->subtitles = "srt";
    else if (format ? g_str_equal(format, "vtt") : to_folder || g_str_has_suffix(output, ".vtt"))
        j->subtitles = "vtt";
    j->layout.with_file = j->paths[1] != NULL;
    if (!j->subtitles)
        return (j->writer = cli_open_writer(j->call, error));
    if (j->layout.with_words)
        return lt_fail(error, LT_ERROR_USAGE, "--words goes with a table, jsonl or csv");
    if (to_folder)
        return name_targets(j, error);
    if (j->paths[1])
        return lt_fail(error, LT_ERROR_USAGE, "subtitles of several recordings need a folder: --output DIR/");
    return !*output || g_str_equal(output, "-") || lt_draft_check(output, error);
}

static bool make_room(const char *target, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(target);
    return g_mkdir_with_parents(folder, 0777) == 0 ? lt_draft_check(target, error)
                                                   : lt_fail_errno(error, folder);
}

static bool write_result(const job *j, const lt_transcription *result, const char *name, const char *target,
                         GError **error)
{
    if (j->writer)
        return lt_transcription_write(j->writer, result, name, j->layout, error);
    g_autofree char *text = lt_subtitles_write(
        result, g_str_equal(j->subtitles, "srt") ? LT_SUBTITLES_SRT : LT_SUBTITLES_VTT, NULL);
    return target ? lt_file_save(target, text, strlen(text), error)
                  : cli_write_text(j->call, text, strlen(text), error);
}

/* Among several, a recording that cannot be read is counted and passed over. */
static bool skip(const job *j, const char *name, const GError *fault, GError **error)
{
    if (!j->paths[1])
        return lt_pass_on(error, fault);
    g_autofree char *reason = g_utf8_make_valid(fault->message, -1);
    lt_observer_warn(j->call->observer, "%s", reason);
    return !j->writer || lt_transcription_write_skipped(j->writer, name, reason, j->layout, error);
}

static bool open_model(job *j, GError **error)
{
    const cli_call *call = j->call;
    return j->model || ((j->model = lt_whisper_open(call->model, call->precision, call->observer, error)) &&
                        lt_transcribe_check(j->model, &j->options, error));
}

static bool transcribe_one(job *j, size_t index, size_t *n_skipped, GError **error)
{
    const char *target = j->targets ? j->targets->pdata[index] : NULL;
    const lt_observer *observer = j->call->observer;
    if (target && g_file_test(target, G_FILE_TEST_EXISTS)) {
        lt_observer_warn(observer, "%s is there already, and is kept", target);
        return true;
    }
    g_autofree char *name = g_filename_display_name(j->paths[index]);
    g_autoptr(GError) fault = NULL;
    g_autoptr(lt_audio) audio = lt_audio_open(LT_FILE_AT(j->paths[index]), observer, &fault);
    if (audio && (!open_model(j, error) || (target && !make_room(target, error))))
        return false;
    g_autoptr(lt_transcription) result = audio ? lt_transcribe(j->model, audio, &j->options, &fault) : NULL;
    cli_progress_clear();
    *n_skipped += !result;
    if (!result)
        return skip(j, name, fault, error);
    lt_transcription_warn(result, name, observer);
    return write_result(j, result, name, target, error);
}

static bool transcribe_all(job *j, GError **error)
{
    size_t count = g_strv_length(j->paths), n_skipped = 0;
    j->options.pool = j->call->pool;
    j->options.observer = count == 1 ? j->call->observer : NULL;
    for (size_t i = 0; i < count; i++) {
        if (!transcribe_one(j, i, &n_skipped, error))
            return false;
        if (count > 1)
            lt_observer_progress(j->call->observer, "Recordings", (double)i + 1, (double)count, NULL);
    }
    return cli_outputs_end_batch(n_skipped, count, "recordings could not be transcribed", error);
}

bool cli_transcribe(cli_call *call, GError **error)
{
    g_auto(job) j = {.call = call};
    lt_transcribe_choices choices = {0};
    g_autoptr(GArray) table = lt_option_table_new();
    lt_options_add_transcribe(table, &choices);
    const lt_option entries[] = {
        {"model", .help = "A Whisper folder or hub name (default: " LT_WHISPER_DEFAULT ")"},
        {"format", LT_OPTION_CHOICES("table", "jsonl", "csv", "vtt", "srt")},
        {"output", .help = "A file, or a folder for subtitles (default: standard output)"},
        {0},
    };
    lt_option_table_add(table, entries);
    if (!cli_parse(call, CLI_MODEL | CLI_FORMAT | CLI_OUTPUT | CLI_THREADS,
                   &g_array_index(table, lt_option, 0),
                   "With --output DIR/, each recording gets a file of its own. Files that\n"
                   "are there already are kept, so a second run goes on where one stopped.",
                   error) ||
        !cli_expect_batch(call, error) || !lt_transcribe_choices_settle(&choices, error))
        return false;
    j.options = choices.options;
    j.layout.with_words = choices.with_words;
    return (j.paths = lt_recording_paths(call->arguments, error)) &&
           cli_protect_inputs(call, j.paths, error) && choose_output(&j, error) && transcribe_all(&j, error);
}
