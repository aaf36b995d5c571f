/* lowtide bws design: balanced questions of four items. */
#include "cli/commands.h"

#include "datasets/bws/design.h"
#include "datasets/bws/tables.h"
#include "output/bws_rows.h"

static const char details[] =
    "ITEMS holds a text a row, with an optional `id`. Each set shows every item once.\n"
    "--mixed-sets 0 gives the AuD paper's design, in which short and long items never meet.";

static bool read_shared_words(const char *option, lt_bws_rules *rules, GError **error)
{
    guint64 limits[2] = {SIZE_MAX, SIZE_MAX};
    g_auto(GStrv) parts = g_strsplit(option, ",", 2);
    bool good =
        g_str_equal(option, "none") ||
        (parts[0] && g_ascii_string_to_unsigned(parts[0], 10, 0, SIZE_MAX, &limits[0], NULL) &&
         g_ascii_string_to_unsigned(parts[1] ? parts[1] : parts[0], 10, 0, SIZE_MAX, &limits[1], NULL));
    rules->max_shared_short = limits[0];
    rules->max_shared_long = limits[1];
    return good ||
           lt_fail(error, LT_ERROR_USAGE, "--shared-words takes a number, two such as 5,8, or `none`");
}

bool cli_bws_design(cli_call *call, GError **error)
{
    int n_appearances, n_mixed_sets = LT_BWS_MAX_APPEARANCES;
    bool no_length_rule = false;
    const char *shared_words;
    const lt_option options[] = {
        {"appearances", LT_OPTION_COUNT, &n_appearances, "N", "How often each item is shown", "8", 1,
         LT_BWS_MAX_APPEARANCES},
        {"shared-words", LT_OPTION_TEXT, &shared_words, "N,N",
         "The most words that two short, or two long, items share; or `none`", "5,8"},
        {"mixed-sets", LT_OPTION_COUNT, &n_mixed_sets, "N",
         "Only this many sets mix short and long items (default: all)"},
        {"no-length-rule", LT_OPTION_FLAG, &no_length_rule, NULL,
         "Every set mixes them, whatever --mixed-sets says"},
        {0},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_SEED, options, details, error) ||
        !cli_expect_files(call, 1, 1, error))
        return false;
    lt_bws_rules rules = {.n_appearances = n_appearances,
                          .n_mixed_sets = no_length_rule ? n_appearances : n_mixed_sets,
                          .seed = call->seed};
    if (!read_shared_words(shared_words, &rules, error))
        return false;
    g_autoptr(lt_writer) writer = cli_open_writer(call, error);
    g_autoptr(lt_bws_study) study = writer ? lt_bws_read_items(call->arguments[0], &call->read, error) : NULL;
    return study && lt_bws_design(study, &rules, call->observer, error) &&
           lt_bws_questions_write(writer, study, error) && lt_writer_flush(writer, error);
}
