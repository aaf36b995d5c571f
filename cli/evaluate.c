/* `lowtide evaluate` and `lowtide evaluate compare`. The settings of every kind become their options. */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/settings.h"
#include "output/score_pages.h"
#include "output/validity_figures.h"
#include "recipes/recipes.h"
#include "train/kinds.h"
#include "train/provenance.h"

#include <sys/stat.h>

typedef struct {
    cli_settings options;
    const char *kind_name, *figures;
    char **runs;
    char **arguments; /* as they were given */
    lt_evaluation_request request;
    lt_writer *writer;
} job;

static void clear_job(job *j)
{
    cli_settings_clear(&j->options);
    g_strfreev(j->arguments);
    json_object_put(j->request.settings);
    g_clear_pointer(&j->writer, lt_writer_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, clear_job)

static bool parse(cli_call *call, job *j, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) details = g_string_new("Kinds of truth:");
    for (const lt_evaluation_kind *const *kind = lt_evaluations; *kind; kind++) {
        lt_recipe recipe = lt_evaluation_settings(*kind);
        cli_settings_add(&j->options, &recipe);
        g_ptr_array_add(names, (char *)(*kind)->name);
        g_string_append_printf(details, "\n  %-12s%s", (*kind)->name, (*kind)->summary);
    }
    g_ptr_array_add(names, NULL);
    cli_settings_add_own(&j->options, (lt_option){.name = "run",
                                                  .kind = LT_OPTION_SOURCES,
                                                  .value = &j->runs,
                                                  .placeholder = "FILE",
                                                  .help = "A file of answers, in place of a model"});
    cli_settings_add_own(&j->options, (lt_option){.name = "kind",
                                                  .kind = LT_OPTION_TEXT,
                                                  .value = &j->kind_name,
                                                  .placeholder = "KIND",
                                                  .help = "What the truth is, where that is in doubt",
                                                  .choices = (const char *const *)names->pdata});
    cli_groups groups =
        CLI_MODELS | CLI_INPUT | CLI_DATES | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS | CLI_SEED;
    if (!cli_parse(call, groups, j->options.options, details->str, error) ||
        !cli_settings_protect(&j->options, call, error) || !cli_expect_files(call, 1, SIZE_MAX, error))
        return false;
    const char *truth = call->arguments[0];
    struct stat status;
    if (g_str_equal(truth, "-") || (stat(truth, &status) == 0 && S_ISFIFO(status.st_mode)))
        return lt_fail(error, LT_ERROR_USAGE,
                       "the truth is read more than once, so it must be a file and not a pipe");
    return true;
}

static bool prepare(cli_call *call, job *j, GError **error)
{
    static char *default_model[] = {"default", NULL};
    j->arguments = g_new0(char *, call->argc);
    for (int i = 1; i < call->argc; i++)
        j->arguments[i - 1] = g_strdup(call->argv[i]);
    if (!parse(call, j, error))
        return false;
    j->request = (lt_evaluation_request){.truth = call->arguments[0],
                                         .data = call->arguments + 1,
                                         .models = j->runs        ? NULL
                                                   : call->models ? call->models
                                                                  : default_model,
                                         .run = j->runs ? j->runs[0] : NULL,
                                         .precision = call->precision,
                                         .seed = call->seed,
                                         .settings = cli_settings_given(&j->options),
                                         .read = call->read,
                                         .pool = call->pool,
                                         .observer = call->observer};
    return true;
}

static bool claim_figures(const cli_call *call, const char *folder, const lt_evaluation_kind *kind,
                          GError **error)
{
    if (kind != &lt_questionnaire_evaluation)
        return lt_fail(error, LT_ERROR_USAGE, "--figures is for questionnaires; --report has other charts");
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return lt_fail_errno(error, folder);
    for (lt_validity_figure figure = 0; figure < LT_N_VALIDITY_FIGURES; figure++) {
        g_autofree char *path = g_build_filename(folder, lt_validity_figure_names[figure], NULL);
        if (!cli_claim_target(call, path, error) || !lt_draft_check(path, error))
            return false;
    }
    return true;
}

static bool save_figures(const cli_call *call, const char *folder, const lt_scores *scores, GError **error)
{
    for (lt_validity_figure figure = 0; figure < LT_N_VALIDITY_FIGURES; figure++) {
        g_autofree char *path = g_build_filename(folder, lt_validity_figure_names[figure], NULL),
                        *svg = lt_validity_figure_svg(&scores->validity, figure);
        if (svg && !lt_file_save(path, svg, strlen(svg), error))
            return false;
        if (!svg && g_file_test(path, G_FILE_TEST_EXISTS))
            lt_observer_warn(call->observer, "%s is left from another run; this truth gives no such figure",
                             path);
    }
    return true;
}

/* `scores` are those of one evaluation; a comparison has `groups` instead. */
static bool save_report(const cli_call *call, const job *j, const lt_scores *scores, const GPtrArray *groups,
                        GError **error)
{
    if (!call->report)
        return true;
    g_autoptr(lt_provenance) provenance = lt_provenance_new(
        &j->request, scores ? j->request.models : call->models, j->runs, j->arguments, error);
    g_autoptr(lt_page) page = !provenance ? NULL
                              : scores    ? lt_evaluation_page(scores, provenance)
                                          : lt_comparison_page(groups, provenance);
    return page && lt_page_save(page, call->report, error);
}

bool cli_evaluate(cli_call *call, GError **error)
{
    g_auto(job) j = {0};
    cli_settings_add_own(&j.options, (lt_option){.name = "figures",
                                                 .kind = LT_OPTION_FOLDER,
                                                 .value = &j.figures,
                                                 .placeholder = "DIR",
                                                 .help = "Write a questionnaire's figures here, as SVG"});
    if (!prepare(call, &j, error))
        return false;
    if (j.runs && (j.runs[1] || call->models))
        return lt_fail(error, LT_ERROR_USAGE,
                       "give models or one run file; `lowtide evaluate compare` takes several");
    const lt_evaluation_kind *kind = lt_evaluation_choose(lt_evaluations, j.kind_name, &j.request, error);
    if (!kind || (j.figures && !claim_figures(call, j.figures, kind, error)) ||
        !(j.writer = cli_open_writer(call, error)))
        return false;
    g_autoptr(lt_scores) scores = lt_evaluation_run(kind, j.request, error);
    cli_progress_clear();
    return scores && lt_scores_write(j.writer, scores, error) && save_report(call, &j, scores, NULL, error) &&
           (!j.figures || save_figures(call, j.figures, scores, error));
}

bool cli_evaluate_compare(cli_call *call, GError **error)
{
    g_auto(job) j = {0};
    if (!prepare(call, &j, error))
        return false;
    if (!call->models && !j.runs)
        return lt_fail(error, LT_ERROR_USAGE, "name what to compare, each with --model or --run");
    if (!(j.writer = cli_open_writer(call, error)))
        return false;
    g_autoptr(GPtrArray) results =
        lt_evaluation_compare(lt_evaluations, j.kind_name, j.request, call->models, j.runs, error);
    cli_progress_clear();
    if (!results)
        return false;
    g_autoptr(GPtrArray) groups = lt_comparison_groups(results);
    return lt_comparison_write(j.writer, groups, error) && save_report(call, &j, NULL, groups, error);
}
