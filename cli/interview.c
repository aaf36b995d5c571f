/* lowtide interview: an estimate for each interview, from transcript and audio. */
#include "cli/commands.h"

#include "output/interview_columns.h"
#include "output/interview_page.h"
#include "service/interview.h"

typedef struct {
    lt_job_options options;
    const char *help;
    lt_interview_layout layout;
    lt_writer *writer;
    bool is_alone;
    bool owes_help;  /* a row has suicidal language, and the operator's text does not stand beside it */
    GPtrArray *kept; /* the results, for a report */
} job;

static void clear_job(job *j)
{
    g_clear_pointer(&j->writer, lt_writer_free);
    g_clear_pointer(&j->kept, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, clear_job)

static bool put_result(void *data, lt_interview_result *result, GError **error)
{
    job *j = data;
    cli_progress_clear();
    if (j->kept)
        g_ptr_array_add(j->kept, lt_interview_result_ref(result));
    bool in_full = j->is_alone && !j->layout.by_response && lt_writer_is(j->writer, "table");
    j->owes_help |= !in_full && lt_interview_result_estimate(result)->suicide.found;
    return lt_interview_write(j->writer, result, j->layout, error) &&
           (!in_full || lt_interview_write_details(j->writer, result, j->help, error));
}

/* The files in the folders are inputs too. */
static bool protect_files(const cli_call *call, const GPtrArray *file_sets, GError **error)
{
    for (guint i = 0; i < file_sets->len; i++)
        for (lt_part part = 0; part < LT_N_PARTS; part++)
            for (lt_side side = 0; side < LT_N_SIDES; side++) {
                const lt_file_ref *file =
                    ((const lt_interview_files *)file_sets->pdata[i])->files[part][side];
                if (file && !cli_protect_inputs(call, (char *[]){file->path, NULL}, error))
                    return false;
            }
    return true;
}

static bool estimate(const cli_call *call, job *j, GError **error)
{
    lt_interview_setup setup = {.precision = call->precision,
                                .with_responses = call->report,
                                .with_clips = call->report,
                                .pool = call->pool,
                                .observer = call->observer};
    g_autoptr(lt_interview_estimator) estimator =
        lt_interview_prepare(call->models, &setup, &j->options, error);
    if (!estimator)
        return false;
    g_autoptr(lt_collection) collection =
        lt_collection_find((const char *const *)call->arguments, &call->read, error);
    if (!collection || !protect_files(call, collection->interviews, error))
        return false;
    j->layout = (lt_interview_layout){j->options.by_response, setup.trained_model != NULL};
    j->writer = cli_open_writer(call, error);
    j->help = call->help;
    j->is_alone = collection->interviews->len == 1;
    j->kept = call->report ? g_ptr_array_new_with_free_func((GDestroyNotify)lt_interview_result_unref) : NULL;
    size_t n_skipped = 0;
    bool done = j->writer &&
                lt_interview_run(estimator, collection->interviews, &j->options.interview, put_result, j,
                                 &n_skipped, error) &&
                lt_writer_flush(j->writer, error);
    if (done && j->owes_help)
        cli_show_help_text(call, j->writer);
    g_clear_pointer(&j->writer, lt_writer_free);
    g_autoptr(lt_page) page = done && j->kept ? lt_interview_page(j->kept, call->help) : NULL;
    return done && (!page || lt_page_save(page, call->report, error)) &&
           cli_outputs_end_batch(n_skipped, collection->interviews->len, "interviews could not be read",
                                 error);
}

bool cli_interview(cli_call *call, GError **error)
{
    g_auto(job) j = {{LT_JOB_INTERVIEW}};
    call->job = &j.options;
    return cli_parse(
               call, CLI_MODELS | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS, NULL,
               "Files with one stem are one interview: talk.wav and talk.vtt, or DAIC-WOZ's 300_P.zip.\n"
               "A recording alone is transcribed, and the transcript is kept beside it.\n"
               "The estimate comes from the participant's words. The voice is only described,\n"
               "unless --model names a model that you trained with `lowtide train interview-...`.",
               error) &&
           cli_expect_files(call, 1, SIZE_MAX, error) && estimate(call, &j, error);
}
