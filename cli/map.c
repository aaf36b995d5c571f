/* lowtide map: the texts as points in a plane. */
#include "jobs/utterance/map.h"
#include "cli/commands.h"
#include "formats/reader.h"
#include "learn/tsne.h"
#include "output/model_pages.h"
#include "record/columns.h"
#include "train/targets.h"

/* Sets `*column` to the one that the user named, or else to the table's one column of labels, if any. */
static bool choose_labels(const cli_call *call, const GPtrArray *records, const char *named, char **column,
                          GError **error)
{
    *column = named ? lt_column_key(named)
                    : g_strdup(lt_records_label_column(records, call->read.text_columns, NULL));
    return !*column || lt_records_have_column(records, *column) ||
           lt_fail(error, LT_ERROR_INPUT, "%s: there is no column `%s`; check --label",
                   ((lt_record *)records->pdata[0])->file, *column);
}

bool cli_map(cli_call *call, GError **error)
{
    const char *label = NULL;
    double perplexity;
    const lt_option entries[] = {
        {"label", LT_OPTION_TEXT, &label, "COLUMN",
         "The column to colour by (default: the labels, else the model's answer)"},
        {"perplexity", LT_OPTION_NUMBER, &perplexity, "N", "About how many neighbours each text keeps near",
         "30", 2, 200},
        {0},
    };
    if (!cli_parse(call,
                   CLI_MODEL | CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS | CLI_SEED,
                   entries,
                   "--output map.html writes the picture alone. Otherwise each row gets `x` and `y`,\n"
                   "and --report adds the picture.",
                   error) ||
        !cli_expect_files(call, 1, SIZE_MAX, error))
        return false;
    bool page_alone = call->output && !call->report && g_str_has_suffix(call->output, ".html");
    const char *page_path = page_alone ? call->output : call->report;
    g_autoptr(lt_writer) writer = cli_open_writer(call, error);
    g_autoptr(GPtrArray) records =
        writer ? lt_tables_load_at_most(call->arguments, &call->read, LT_TSNE_MAX_POINTS, error) : NULL;
    g_autoptr(lt_predictor) model =
        records ? lt_predictor_open(call->model, call->precision, call->observer, error) : NULL;
    g_autofree char *column = NULL;
    if (!model || !choose_labels(call, records, label, &column, error))
        return false;
    lt_map_options options = {.label_column = column,
                              .perplexity = perplexity,
                              .seed = call->seed,
                              .pool = call->pool,
                              .observer = call->observer};
    g_autoptr(lt_text_map) map = lt_text_map_new(model, records, &options, error);
    if (!map)
        return false;
    g_autoptr(lt_page) page =
        page_path ? lt_map_page(map, call->model ? call->model : "the default model") : NULL;
    return (!page || lt_page_save(page, page_path, error)) &&
           (page_alone || lt_map_write(writer, map, error));
}
