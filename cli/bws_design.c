/* lowtide bws design: balanced questions of four items. */
#include "cli/commands.h"

#include "bws/design.h"
#include "bws/tables.h"

static const char details[] =
    "ITEMS holds a text a row, with an optional `id`. Each set shows every item once. A question's\n"
    "items are all short or all long, so the two halves are never compared: where length may go with\n"
    "what is judged, give --mixed-sets or --no-length-rule.";

static const lt_column table_columns[] = {
    {"set", NULL, 4},
    {"question", NULL, 8},
    {"item1", NULL, 12},
    {"item2", NULL, 12},
    {"item3", NULL, 12},
    {"item4", NULL, 12},
    {NULL},
};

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

static bool run(cli_call *call, GError **error)
{
    int n_appearances = 8, n_mixed_sets = 0;
    gboolean no_length_rule = FALSE;
    g_autofree char *shared_words = NULL;
    const GOptionEntry entries[] = {
        {"appearances", 0, 0, G_OPTION_ARG_INT, &n_appearances, "How often each item is shown (8)", "N"},
        {"shared-words", 0, 0, G_OPTION_ARG_STRING, &shared_words,
         "The most words that two short, or two long, items may share, or `none` for no limit (5,8)", "N,N"},
        {"mixed-sets", 0, 0, G_OPTION_ARG_INT, &n_mixed_sets, "Sets that mix short and long items (0)", "N"},
        {"no-length-rule", 0, 0, G_OPTION_ARG_NONE, &no_length_rule, "Mix them in every set", NULL},
        {NULL},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_SEED, entries, details, error) ||
        !cli_expect_arguments(call, 1, 1, error))
        return false;
    if (n_mixed_sets < 0)
        return lt_fail(error, LT_ERROR_USAGE, "--mixed-sets cannot be negative");
    lt_bws_rules rules = {n_appearances, no_length_rule ? n_appearances : n_mixed_sets, .seed = call->seed};
    if (!read_shared_words(shared_words ? shared_words : "5,8", &rules, error))
        return false;
    g_autoptr(lt_writer) writer = cli_open_writer(call, table_columns, NULL, error);
    g_autoptr(lt_bws_study) study = writer ? lt_bws_read_items(call->arguments[0], &call->read, error) : NULL;
    if (!study || !lt_bws_design(study, &rules, call->observer, error))
        return false;
    for (size_t i = 0; i < study->questions->len; i++) {
        g_autoptr(lt_json) row = lt_bws_question_row(study, i);
        if (!lt_writer_put(writer, row, error))
            return false;
    }
    return lt_writer_flush(writer, error);
}

const cli_command cli_bws_design = {"bws design", "ITEMS", "Make balanced questions for Best-Worst Scaling",
                                    run};
