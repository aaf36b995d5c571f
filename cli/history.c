/* lowtide history: a questionnaire for each person, from their writings. */
#include "cli/commands.h"
#include "formats/bundles.h"
#include "jobs/history/estimator.h"
#include "output/history_columns.h"
#include "output/history_page.h"

#include <stdio.h>

typedef struct {
    const cli_call *call;
    lt_job_options options;
    const char *wave_dates;
    lt_wave_days *wave_days;
    bool shows_course;
    lt_history_estimator *estimator;
    lt_people *people;
    lt_history_report *report;
    lt_writer *writer;      /* NULL for a run file */
    lt_questionnaire *lone; /* of the only person, whose items follow all the rows of a table */
    GString *run_lines;
    size_t n_unanswered;
    bool any_suicidal;
} job;

static void clear_job(job *j)
{
    g_clear_pointer(&j->writer, lt_writer_free);
    g_clear_pointer(&j->lone, lt_questionnaire_unref);
    g_clear_pointer(&j->report, lt_history_report_free);
    g_clear_pointer(&j->people, lt_people_free);
    g_clear_pointer(&j->estimator, lt_history_estimator_free);
    g_clear_pointer(&j->wave_days, g_hash_table_unref);
    g_string_free(j->run_lines, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, clear_job)

static bool parse(cli_call *call, job *j, GError **error)
{
    const lt_option entries[] = {
        {"wave-dates", LT_OPTION_SOURCE, &j->wave_dates, "FILE",
         "A table of people and dates: gives a total up to each date"},
        {"format", LT_OPTION_CHOICES("table", "jsonl", "csv", "erisk")},
        {0},
    };
    call->job = &j->options;
    if (!cli_parse(call, CLI_MODEL | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS | CLI_SHARD, entries,
                   "--format erisk writes a run file: a line for each person, with the name and the answers.",
                   error))
        return false;
    j->options.whom.shard = call->shard;
    j->shows_course = j->options.history.course_days > 0;
    if (j->wave_dates && (j->shows_course || g_strcmp0(call->format, "erisk") == 0))
        return lt_fail(error, LT_ERROR_USAGE, "--wave-dates goes with neither --every nor --format erisk");
    if (call->report && !j->shows_course && !j->wave_dates)
        j->options.history.course_days = LT_COURSE_FITTED;
    return cli_expect_batch(call, error);
}

static bool open_outputs(job *j, GError **error)
{
    const cli_call *call = j->call;
    const lt_scale *scale = lt_history_estimator_scale(j->estimator);
    const lt_band_set *bands = lt_scale_bands(scale, j->options.history.bands, error);
    if (!bands)
        return false;
    j->report = call->report ? lt_history_report_new(scale, bands) : NULL;
    if (g_strcmp0(call->format, "erisk") == 0) {
        /* Finds a wrong path before the work begins. */
        g_autoptr(lt_writer) trial = lt_writer_open(&(lt_write_options){call->output}, error);
        return trial != NULL;
    }
    j->writer = cli_open_writer(call, error);
    return j->writer != NULL;
}

static bool write_row(job *j, lt_questionnaire *row, GError **error)
{
    if (!j->writer) {
        g_autofree char *line = row->total.known ? lt_questionnaire_run_line(row) : g_strdup("");
        g_string_append(j->run_lines, line);
        return true;
    }
    bool shows_items = lt_writer_is(j->writer, "table") && !j->shows_course && !j->wave_days &&
                       lt_people_count(j->people) == 1;
    if (shows_items && !j->lone)
        j->lone = lt_questionnaire_ref(row);
    return lt_questionnaire_write(j->writer, row, j->shows_course, error);
}

static bool take_rows(void *data, const GPtrArray *rows, GError **error)
{
    job *j = data;
    cli_progress_clear();
    for (size_t i = 0; i < rows->len; i++) {
        lt_questionnaire *row = rows->pdata[i];
        j->n_unanswered += !row->total.known;
        j->any_suicidal |= row->suicide.found;
        if (j->report)
            lt_history_report_add(j->report, row);
        if (!write_row(j, row, error))
            return false;
    }
    return !j->writer || lt_writer_flush(j->writer, error);
}

static bool write_run_file(const job *j, GError **error)
{
    if (j->n_unanswered > 0)
        lt_observer_warn(
            j->call->observer,
            "%zu people have no total, and get no line in the run file; --format csv gives the reasons",
            j->n_unanswered);
    return cli_write_text(j->call, j->run_lines->str, j->run_lines->len, error);
}

static bool finish(const job *j, const GPtrArray *faults, GError **error)
{
    if (j->lone &&
        !(lt_questionnaire_write_items(j->writer, j->lone, error) && lt_writer_flush(j->writer, error)))
        return false;
    if (j->any_suicidal && j->writer)
        cli_show_help_text(j->call, j->writer);
    g_autoptr(lt_page) page = j->report ? lt_history_page(j->report, j->call->help) : NULL;
    if ((!j->writer && !write_run_file(j, error)) || (page && !lt_page_save(page, j->call->report, error)))
        return false;
    return faults->len == 0 ||
           (cli_outputs_commit(error) &&
            lt_fail(error, LT_ERROR_INPUT, "%u of the files could not be read; the others were scored",
                    faults->len));
}

static bool gather(job *j, char *const *files, GPtrArray *faults, GError **error)
{
    lt_read_options options = j->call->read;
    /* A run file has one line for each person. */
    options.wave_column = j->wave_dates || !j->writer ? "none" : options.wave_column;
    if (j->wave_dates && !(j->wave_days = lt_wave_days_load(j->wave_dates, &options, error)))
        return false;
    j->options.history.wave_days = j->wave_days;
    j->people = lt_people_new(&j->options.whom);
    bool read = lt_people_read(j->people, files, &options, faults, error);
    cli_progress_clear();
    for (size_t i = 0; i < faults->len; i++)
        fprintf(stderr, "lowtide: %s\n", (char *)faults->pdata[i]);
    if (!read || lt_people_count(j->people) > 0 || j->call->shard.count > 0)
        return read;
    return lt_fail(error, LT_ERROR_INPUT, "the input has no writing by %s",
                   j->options.whom.person    ? "the person that --person names"
                   : j->options.whom.speaker ? "the speaker that --speaker names"
                                             : "a person");
}

bool cli_history(cli_call *call, GError **error)
{
    g_auto(job) j = {.call = call, .options = {LT_JOB_HISTORY}, .run_lines = g_string_new(NULL)};
    if (!parse(call, &j, error))
        return false;
    g_auto(GStrv) files = lt_input_files(call->arguments, call->observer, error);
    if (!files || !cli_protect_inputs(call, files, error))
        return false;
    j.estimator = lt_history_estimator_new(&(lt_history_setup){.model = call->model,
                                                               .scale = j.options.scale,
                                                               .symptom_model = NULL,
                                                               .precision = call->precision,
                                                               .pool = call->pool,
                                                               .observer = call->observer},
                                           error);
    g_autoptr(GPtrArray) faults = g_ptr_array_new_with_free_func(g_free);
    return j.estimator && open_outputs(&j, error) && gather(&j, files, faults, error) &&
           lt_history_run(j.estimator, j.people, &j.options.history, take_rows, &j, error) &&
           finish(&j, faults, error);
}
