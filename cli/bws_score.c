/* lowtide bws score: scores, reliability and agreement from a study's answers. */
#include "cli/commands.h"

#include "base/values.h"
#include "datasets/bws/database.h"
#include "datasets/bws/tables.h"
#include "output/bws_page.h"
#include "output/bws_rows.h"

#include <math.h>
#include <stdio.h>

static const char details[] =
    "FILE is a database of `bws serve`, a table of judgements (item1 to item4, best, worst, and perhaps\n"
    "annotator), or a table of counts (item or text, shown, strongest, weakest). Among several tables,\n"
    "each file's name stands in for a missing annotator. Train on the result with --value intensity.";

static bool write_rows(lt_writer *writer, const char *rows, const lt_bws_study *study,
                       const lt_bws_summary *summary, lt_range range, GError **error)
{
    if (g_str_equal(rows, "study"))
        return lt_bws_summary_write(writer, study, summary, error);
    if (g_str_equal(rows, "annotators"))
        return study->annotators.names->len > 0
                   ? lt_bws_annotators_write(writer, study, error)
                   : lt_fail(error, LT_ERROR_INPUT,
                             "--rows annotators needs judgements with an `annotator` column");
    if (g_str_equal(rows, "judgements"))
        return study->only_counts ? lt_fail(error, LT_ERROR_INPUT, "a table of counts holds no judgements")
                                  : lt_bws_judgements_write(writer, study, error);
    g_autofree lt_bws_score *scores = lt_bws_scores(study, range.least, range.most);
    return lt_bws_scores_write(writer, study, scores, error);
}

static bool read_range(const char *option, lt_range *range, GError **error)
{
    g_auto(GStrv) ends = lt_list_split(option);
    bool is_pair = g_strv_length(ends) == 2;
    range->least = is_pair ? lt_number_parse(ends[0]) : NAN;
    range->most = is_pair ? lt_number_parse(ends[1]) : NAN;
    return (range->least < range->most && isfinite(range->most - range->least)) ||
           lt_fail(error, LT_ERROR_USAGE, "--range takes a lower and a higher number, such as 0,16");
}

static bool read_file(const cli_call *call, const char *path, lt_bws_study *study, lt_bws_progress **progress,
                      GError **error)
{
    bool alone = call->n_arguments == 1;
    if (!lt_bws_is_database(path)) {
        g_autofree char *name = alone ? NULL : g_filename_display_name(path);
        return lt_bws_read_answers(study, path, name, &call->read, error);
    }
    g_autoptr(lt_bws_database) database = lt_bws_database_open(path, NULL, error);
    if (!database || !lt_bws_database_read(database, study, error))
        return false;
    return !alone || !call->report || (*progress = lt_bws_progress_read(database, error));
}

static void tell_summary(const cli_call *call, const lt_bws_summary *summary)
{
    if (summary->n_scored < summary->n_items)
        lt_observer_warn(call->observer, "items that nobody has judged, and that have no score: %zu",
                         summary->n_items - summary->n_scored);
    if (summary->n_groups > 1)
        lt_observer_warn(call->observer,
                         "the items fall into %zu groups that no question ties together; scores compare only "
                         "within a group",
                         summary->n_groups);
    if (call->observer && !isnan(summary->split_half_pearson))
        fprintf(stderr, "%zu judgements; split-half r %.3f\n", summary->n_judgements,
                summary->split_half_pearson);
}

bool cli_bws_score(cli_call *call, GError **error)
{
    const char *items = NULL, *range_text, *rows;
    const lt_option entries[] = {
        {"items", LT_OPTION_SOURCE, &items, "FILE", "Take each item's text and person from here"},
        {"range", LT_OPTION_TEXT, &range_text, "LOW,HIGH", "The least and greatest `intensity`", "0,1"},
        {"rows", LT_OPTION_TEXT, &rows, "KIND", "What to list", "items",
         LT_OPTION_CHOICES("items", "study", "annotators", "judgements")},
        {0},
    };
    lt_range range;
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS | CLI_SEED, entries,
                   details, error) ||
        !read_range(range_text, &range, error) || !cli_expect_files(call, 1, SIZE_MAX, error))
        return false;
    g_autoptr(lt_writer) writer = cli_open_writer(call, error);
    if (!writer)
        return false;
    g_autoptr(lt_bws_study) study = lt_bws_study_new();
    g_autoptr(lt_bws_progress) progress = NULL;
    for (char **path = call->arguments; *path; path++)
        if (!read_file(call, *path, study, &progress, error))
            return false;
    if (items && !lt_bws_describe_items(study, items, &call->read, error))
        return false;
    lt_bws_summary summary = lt_bws_summarize(study, call->seed, call->pool);
    if (!write_rows(writer, rows, study, &summary, range, error) || !lt_writer_flush(writer, error))
        return false;
    tell_summary(call, &summary);
    g_autoptr(lt_page) page = call->report ? lt_bws_page(study, &summary, progress) : NULL;
    return !page || lt_page_save(page, call->report, error);
}
