#include "base/file.h"
#include "cli/commands.h"
#include "cli/corpus.h"
#include "corpus/curate.h"
#include "corpus/names.h"
#include "input/columns.h"
#include "report/curation_page.h"

#include <malloc.h>

enum { HEAP_SLACK_BYTES = 32 << 20 };

static const char details[] = "Give a dump's posts and comments together, in any order. The steps that "
                              "--keep turns off are bots, crossposts,\n"
                              "link-posts, orphans, links, long, foreign, contacts, duplicates and names. "
                              "Names are found by " LT_NAME_MODEL ",\n"
                              "or by --model, which takes nearly all of the time.";

static bool check_options(const cli_call *call, lt_curate_options *options, char **keep, const char *personal,
                          GError **error)
{
    for (; keep && *keep; keep++)
        if (!lt_step_turn_off(options->off, *keep, error))
            return false;
    options->mask = g_strcmp0(personal, "mask") == 0;
    if (personal && !options->mask && !g_str_equal(personal, "drop"))
        return lt_fail(error, LT_ERROR_USAGE,
                       "--personal must be drop or mask; --keep names,contacts does neither");
    return lt_precision_parse(call->precision, &options->precision, error);
}

static bool save_reports(const cli_call *call, const char *summary_path, lt_json *summary, GError **error)
{
    cli_show_summary(call, lt_curation_columns, lt_json_get(summary, "steps", json_type_array));
    g_autofree char *text = g_strconcat(lt_json_pretty(summary), "\n", NULL);
    if (summary_path && !lt_file_save(summary_path, text, strlen(text), error))
        return false;
    g_autoptr(lt_page) page = call->report ? lt_curation_page(summary) : NULL;
    return !page || lt_page_save(page, call->report, error);
}

static bool run(cli_call *call, GError **error)
{
    g_auto(GStrv) keep = NULL, subreddits = NULL, columns = NULL;
    g_autofree char *personal = NULL, *summary_path = NULL;
    int min_words = 0, max_words = 0;
    gboolean whole = FALSE;
    const GOptionEntry entries[] = {
        {"personal", 0, 0, G_OPTION_ARG_STRING, &personal,
         "drop (the default) or mask sentences with personal data", "ACTION"},
        {"keep", 0, 0, G_OPTION_ARG_STRING_ARRAY, &keep, "Turn these steps off; --keep names needs no model",
         "STEP,..."},
        {"subreddit", 0, 0, G_OPTION_ARG_STRING_ARRAY, &subreddits, "Take only these subreddits", "NAME,..."},
        {"whole", 0, 0, G_OPTION_ARG_NONE, &whole, "Do not split texts into sentences", NULL},
        {"min-words", 0, 0, G_OPTION_ARG_INT, &min_words, "The shortest to keep (1)", "N"},
        {"max-words", 0, 0, G_OPTION_ARG_INT, &max_words, "The longest to keep (by the quartile rule)", "N"},
        {"column", 0, 0, G_OPTION_ARG_STRING_ARRAY, &columns,
         "Copy this column too, unmasked; may be repeated", "NAME"},
        {"summary", 0, 0, G_OPTION_ARG_FILENAME, &summary_path, "Also write the counts and lengths as JSON",
         "FILE"},
        {0},
    };
    if (!cli_parse(call, CLI_MODEL | CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS, entries,
                   details, error) ||
        !cli_expect_arguments(call, 1, SIZE_MAX, error) || !cli_expect_one_model(call, error) ||
        !cli_check_target(call, summary_path, error))
        return false;
    if (min_words < 0 || max_words < 0 || (max_words > 0 && max_words < min_words))
        return lt_fail(error, LT_ERROR_USAGE,
                       "--min-words and --max-words must be positive, and in that order");
    cli_split_commas(&keep);
    cli_split_commas(&subreddits);
    for (char **name = columns; name && *name; name++) {
        g_autofree char *given = *name;
        *name = lt_column_key(given);
    }
    lt_curate_options options = {call->arguments,
                                 call->read,
                                 subreddits,
                                 columns,
                                 .whole_texts = whole,
                                 .min_words = min_words,
                                 .max_words = max_words,
                                 .model = call->model,
                                 .pool = call->pool,
                                 .observer = call->observer};
    if (!check_options(call, &options, keep, personal, error))
        return false;
#ifdef M_TRIM_THRESHOLD
    /* The language check takes and frees large buffers for each text, which would be a system call each time.
     */
    mallopt(M_TRIM_THRESHOLD, HEAP_SLACK_BYTES);
    mallopt(M_MMAP_THRESHOLD, HEAP_SLACK_BYTES / 32);
#endif
    g_autoptr(cli_rows) rows = cli_rows_open(call, call->output, NULL, error);
    g_autoptr(lt_json) summary = rows ? lt_corpus_curate(&options, cli_rows_sink(rows), error) : NULL;
    return summary && lt_writer_flush(rows->writer, error) &&
           save_reports(call, summary_path, summary, error);
}

const cli_command cli_corpus_curate = {"corpus curate", "FILE...",
                                       "Take clean sentences from dumps, dialogues and tables", run};
