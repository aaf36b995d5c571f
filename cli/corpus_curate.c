/* lowtide corpus curate: cleans and filters the rows of a corpus. */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/corpus.h"
#include "datasets/corpus/curate.h"
#include "datasets/corpus/names.h"
#include "output/curation_page.h"
#include "record/columns.h"

#include <malloc.h>

enum { HEAP_SLACK_BYTES = 32 << 20 };

static const char details[] =
    "Give a dump's posts and comments together, in any order. The steps that --keep turns off are\n"
    "bots, crossposts, link-posts, orphans, links, long, foreign, contacts, duplicates and names.\n"
    "Finding names takes nearly all of the time, and --keep names needs no model.";

static bool save_reports(const cli_call *call, const char *summary_path, const lt_curation *curation,
                         GError **error)
{
    g_autoptr(GPtrArray) steps = lt_curation_table(curation);
    cli_show_table(call, steps);
    g_autoptr(lt_json) summary = lt_curation_to_json(curation);
    g_autofree char *text = g_strconcat(lt_json_pretty(summary), "\n", NULL);
    if (summary_path && !lt_file_save(summary_path, text, strlen(text), error))
        return false;
    g_autoptr(lt_page) page = call->report ? lt_curation_page(curation) : NULL;
    return !page || lt_page_save(page, call->report, error);
}

bool cli_corpus_curate(cli_call *call, GError **error)
{
    char **keep = NULL, **subreddits = NULL, **columns = NULL;
    const char *personal, *summary_path = NULL;
    int min_words, max_words = 0;
    bool whole = false;
    const lt_option entries[] = {
        {"personal", LT_OPTION_TEXT, &personal, "ACTION", "For sentences with personal data", "drop",
         LT_OPTION_CHOICES("drop", "mask")},
        {"keep", LT_OPTION_LIST, &keep, "STEP,...", "Turn these steps off"},
        {"subreddit", LT_OPTION_LIST, &subreddits, "NAME,...", "Only these subreddits"},
        {"whole", LT_OPTION_FLAG, &whole, NULL, "Do not split texts into sentences"},
        {"min-words", LT_OPTION_COUNT, &min_words, "N", "The shortest to keep", "1"},
        {"max-words", LT_OPTION_COUNT, &max_words, "N",
         "The longest to keep (default: by the quartile rule)"},
        {"column", LT_OPTION_TEXTS, &columns, "COLUMN", "Copy this column too, unmasked; may be repeated"},
        {"summary", LT_OPTION_TARGET, &summary_path, "FILE", "Also write the counts and lengths as JSON"},
        {"model", .help = "The model that finds names (default: " LT_NAME_MODEL ")"},
        {0},
    };
    if (!cli_parse(call, CLI_MODEL | CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_REPORT | CLI_THREADS, entries,
                   details, error) ||
        !cli_expect_files(call, 1, SIZE_MAX, error))
        return false;
    if (max_words > 0 && max_words < min_words)
        return lt_fail(error, LT_ERROR_USAGE, "--min-words is above --max-words");
    for (char **name = columns; name && *name; name++) {
        g_autofree char *given = *name;
        *name = lt_column_key(given);
    }
    lt_curate_options options = {.inputs = cli_corpus_inputs(call),
                                 .subreddits = subreddits,
                                 .columns = columns,
                                 .whole_texts = whole,
                                 .min_words = min_words,
                                 .max_words = max_words,
                                 .mask = g_str_equal(personal, "mask"),
                                 .model = call->model,
                                 .precision = call->precision};
    for (; keep && *keep; keep++)
        if (!lt_step_turn_off(options.off, *keep, error))
            return false;
#ifdef M_TRIM_THRESHOLD
    /* The language check takes and frees large buffers for each text, which would be a system call each time.
     */
    mallopt(M_TRIM_THRESHOLD, HEAP_SLACK_BYTES);
    mallopt(M_MMAP_THRESHOLD, HEAP_SLACK_BYTES / 32);
#endif
    g_autoptr(cli_rows) rows = cli_rows_open(call, call->output, error);
    g_auto(lt_curation) curation = {0};
    return rows && lt_corpus_curate(&options, cli_rows_sink(rows), &curation, error) &&
           lt_writer_flush(rows->writer, error) && save_reports(call, summary_path, &curation, error);
}
