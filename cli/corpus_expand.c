/* lowtide corpus expand: lists the neighbours of the rules' seed words. */
#include "cli/commands.h"
#include "cli/corpus.h"
#include "output/corpus_rows.h"

typedef struct {
    lt_writer *writer;
    const lt_word_vectors *vectors;
    size_t count;
    bool with_labels;
} job;

static bool write_words(const job *j, const char *label, char *const *words, GError **error)
{
    for (; words && *words; words++) {
        g_autoptr(GArray) nearest = lt_word_vectors_neighbours(j->vectors, *words, j->count);
        lt_seed_word seed = {.label = label, .word = *words, .neighbours = nearest};
        if (!lt_seed_word_write(j->writer, &seed, j->with_labels, error))
            return false;
    }
    return true;
}

bool cli_corpus_expand(cli_call *call, GError **error)
{
    char **words = NULL;
    const char *rules_name = NULL, *vectors_path = NULL, *save_path = NULL;
    int count, dim, window, min_count, n_epochs = 0;
    bool skip_gram = false;
    const lt_option entries[] = {
        {"word", LT_OPTION_LIST, &words, "WORD,...", "Seed words (default: those of the rules)",
         .letter = 'w'},
        CLI_RULES_OPTION(&rules_name),
        {"neighbours", LT_OPTION_COUNT, &count, "N", "How many for each word", "10", 1, .letter = 'n'},
        {"dimensions", LT_OPTION_COUNT, &dim, "N", "The size of a word's vector", "100", 1},
        {"window", LT_OPTION_COUNT, &window, "N", "Words of context on each side", "5", 1},
        {"min-count", LT_OPTION_COUNT, &min_count, "N", "Leave out words that occur less often", "5", 1},
        {"epochs", LT_OPTION_COUNT, &n_epochs, "N",
         "Passes over the text (default: 5, and up to 40 for little text)", .least = 1},
        {"skip-gram", LT_OPTION_FLAG, &skip_gram, NULL,
         "In place of CBOW: slower, and better for rare words"},
        {"save-vectors", LT_OPTION_TARGET, &save_path, "FILE",
         "Also write the vectors, in word2vec's text form"},
        {"word-vectors", LT_OPTION_SOURCE, &vectors_path, "FILE", "Use these word vectors, and train none"},
        {0},
    };
    if (!cli_parse(call, CLI_INPUT | CLI_FORMAT | CLI_OUTPUT | CLI_THREADS | CLI_SEED, entries, NULL,
                   error) ||
        !cli_expect_files(call, vectors_path ? 0 : 1, vectors_path ? 0 : SIZE_MAX, error))
        return false;
    bool by_rules = rules_name || !words;
    g_autoptr(lt_rules) rules = by_rules ? lt_rules_load(rules_name, error) : NULL;
    g_autoptr(lt_writer) writer = *error ? NULL : cli_open_writer(call, error);
    if (!writer)
        return false;
    lt_inputs inputs = cli_corpus_inputs(call);
    lt_word2vec_options options = {.dim = dim,
                                   .window = window,
                                   .min_count = min_count,
                                   .n_epochs = n_epochs,
                                   .skip_gram = skip_gram,
                                   .seed = call->seed,
                                   .observer = call->observer};
    g_autoptr(lt_word_vectors) vectors = vectors_path ? lt_word_vectors_read(vectors_path, error)
                                                      : lt_corpus_train_vectors(&inputs, options, error);
    if (!vectors || (save_path && !lt_word_vectors_write(vectors, save_path, error)))
        return false;
    job j = {.writer = writer, .vectors = vectors, .count = count, .with_labels = by_rules};
    for (size_t i = 0; rules && i < lt_rules_count(rules); i++)
        if (!write_words(&j, lt_rules_label(rules, i), lt_rules_seeds(rules, i), error))
            return false;
    return write_words(&j, NULL, words, error) && lt_writer_flush(writer, error);
}
