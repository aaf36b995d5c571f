/* Acoustic features. */
#include "api/api.h"

#include "output/voice_rows.h"

#include <math.h>

typedef struct {
    const lt_voice_job *job;
    lowtide_result *result;
} output;

static bool keep_row(void *data, const lt_voice_row *row, GError **error)
{
    const output *out = data;
    lt_api_result_take_row(out->result, lt_voice_row_to_json(out->job, row));
    return lt_api_check_stop(error);
}

static bool parse_unit(const char *name, lt_voice_unit *unit, GError **error)
{
    static const char *const names[] = {[LT_VOICE_BY_FILE] = "file",
                                        [LT_VOICE_BY_RESPONSE] = "response",
                                        [LT_VOICE_BY_FRAME] = "frame",
                                        [LT_VOICE_BY_CLOSURE] = "closure"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        *unit = (lt_voice_unit)i;
        if (!name || g_str_equal(name, names[i]))
            return true;
    }
    return lt_fail(error, LT_ERROR_USAGE, "`by` takes file, response, frame or closure");
}

static bool measure(lowtide_result *result, const char *const *paths, size_t count,
                    const lowtide_voice_options *given, GError **error)
{
    g_autoptr(lt_pool) pool = lt_pool_new(given->n_threads);
    lt_observer observer = lt_api_result_observer(result);
    g_auto(lt_voice_job) job = {.options = {.f0_min_hz = given->f0_min_hz,
                                            .f0_max_hz = given->f0_max_hz,
                                            .formant_max_hz = given->formant_max_hz,
                                            .pool = pool,
                                            .observer = &observer},
                                .all_statistics = given->all_statistics,
                                .min_pause_s = given->min_pause_s != 0 ? given->min_pause_s : NAN,
                                .channel = given->channel,
                                .features = given->features,
                                .transcript = given->transcript,
                                .participant = {.speaker = given->speaker,
                                                .interviewer = given->interviewer,
                                                .offset_s = given->offset_s,
                                                .read.observer = &observer},
                                .put = keep_row};
    output out = {&job, result};
    job.data = &out;
    g_autofree char **arguments = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        arguments[i] = (char *)paths[i];
    g_auto(GStrv) recordings = lt_recording_paths(arguments, error);
    size_t n_skipped; /* their rows and warnings say so already */
    return recordings && parse_unit(given->by, &job.unit, error) &&
           lt_voice_job_prepare(&job, arguments, recordings, error) &&
           lt_voice_run(&job, recordings, &n_skipped, error);
}

lowtide_result *lowtide_voice(const char *const *paths, size_t count, const lowtide_voice_options *options,
                              lowtide_error **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(lowtide_result) result = lt_api_result_new();
    if (measure(result, paths, count, options ? options : &(lowtide_voice_options){0}, &fault))
        return g_steal_pointer(&result);
    lt_api_report(error, fault);
    return NULL;
}
