#include "cli/commands.h"
#include "cli/corpus.h"
#include "corpus/expand.h"
#include "corpus/rules.h"

static char *neighbours_text(const lt_json *row)
{
    const lt_json *words = lt_json_get(row, "neighbours", json_type_array);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < lt_json_length(words); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               json_object_get_string(json_object_array_get_idx(words, i)));
    if (text->len == 0)
        g_string_printf(text, "(%s)", lt_json_get_string(row, "skipped", "none"));
    return g_string_free(text, FALSE);
}

/* Without rules, each starts at its second column. */
static const lt_column table_columns[] = {{"label"}, {"word"}, {"neighbours", .text = neighbours_text}, {0}};
static const lt_column csv_columns[] = {{"label"},        {"word"},    {"neighbours"},
                                        {"similarities"}, {"skipped"}, {0}};

static bool write_words(lt_writer *writer, const lt_word_vectors *vectors, const char *label,
                        char *const *words, size_t count, GError **error)
{
    for (; words && *words; words++) {
        g_autoptr(lt_json) row = lt_corpus_neighbours(vectors, label, *words, count);
        if (!lt_writer_put(writer, row, error))
            return false;
    }
    return true;
}

static bool run(cli_call *call, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autofree char *rules_name = NULL, *vectors_path = NULL, *save_path = NULL;
    int count = 10, dim = 0, window = 0, min_count = 0, n_epochs = 0;
    gboolean skip_gram = FALSE;
    const GOptionEntry entries[] = {
        {"word", 'w', 0, G_OPTION_ARG_STRING_ARRAY, &words, "Seed words (those of the rules)", "WORD,..."},
        CLI_RULES_OPTION(&rules_name),
        {"neighbours", 'n', 0, G_OPTION_ARG_INT, &count, "How many for each word (10)", "N"},
        {"dimensions", 0, 0, G_OPTION_ARG_INT, &dim, "The size of a vector (100)", "N"},
        {"window", 0, 0, G_OPTION_ARG_INT, &window, "Words of context on each side (5)", "N"},
        {"min-count", 0, 0, G_OPTION_ARG_INT, &min_count, "Leave out rarer words (5)", "N"},
        {"epochs", 0, 0, G_OPTION_ARG_INT, &n_epochs,
         "Passes over the text (5, and up to 40 for little text)", "N"},
        {"skip-gram", 0, 0, G_OPTION_ARG_NONE, &skip_gram,
         "In place of CBOW: slower, and better for rare words", NULL},
        {"save-vectors", 0, 0, G_OPTION_ARG_FILENAME, &save_path,
         "Also write the vectors, in word2vec's text form", "FILE"},
        {"vectors", 0, 0, G_OPTION_ARG_FILENAME, &vectors_path, "Use these vectors, and train none", "FILE"},
        {0},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_THREADS | CLI_SEED, entries, NULL,
                   error) ||
        !cli_expect_arguments(call, vectors_path ? 0 : 1, vectors_path ? 0 : SIZE_MAX, error) ||
        !cli_check_target(call, save_path, error) ||
        !cli_protect_inputs(call, (char *[]){rules_name, NULL}, error) ||
        !cli_protect_inputs(call, (char *[]){vectors_path, NULL}, error))
        return false;
    if (count < 1 || dim < 0 || window < 0 || min_count < 0 || n_epochs < 0)
        return lt_fail(error, LT_ERROR_USAGE,
                       "--neighbours, --dimensions, --window, --min-count and --epochs must be positive");
    cli_split_commas(&words);
    bool by_rules = rules_name || !words;
    g_autoptr(lt_rules) rules = by_rules ? lt_rules_load(rules_name, error) : NULL;
    g_autoptr(lt_writer) writer =
        *error ? NULL : cli_open_writer(call, table_columns + !by_rules, csv_columns + !by_rules, error);
    if (!writer)
        return false;
    g_auto(lt_inputs) inputs = {call->arguments, call->read};
    lt_word2vec_options options = {dim, window, min_count, n_epochs, skip_gram, call->seed, call->observer};
    g_autoptr(lt_word_vectors) vectors = vectors_path
                                             ? lt_word_vectors_read(vectors_path, error)
                                             : lt_corpus_train_vectors(&inputs, options, call->pool, error);
    if (!vectors || (save_path && !lt_word_vectors_write(vectors, save_path, error)))
        return false;
    for (size_t i = 0; rules && i < lt_rules_count(rules); i++)
        if (!write_words(writer, vectors, lt_rules_label(rules, i), lt_rules_seeds(rules, i), count, error))
            return false;
    return write_words(writer, vectors, NULL, words, count, error) && lt_writer_flush(writer, error);
}

const cli_command cli_corpus_expand = {"corpus expand", "FILE...",
                                       "Find words that are used like your seed words", run};
