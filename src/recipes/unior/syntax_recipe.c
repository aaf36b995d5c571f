/* `lowtide train syntax`: trains the tagger and parser of src/syntax on a treebank. */
#include "recipes/recipes.h"

#include "syntax/syntax.h"

static const lt_setting settings[] = {
    {"validation", LT_SETTING_SOURCE, NULL, "A CoNLL-U file to score, for choosing the options",
     .placeholder = "FILE"},
    {"test", LT_SETTING_SOURCE, NULL, "A CoNLL-U file to score, once they are chosen", .placeholder = "FILE"},
    {"epochs", LT_SETTING_COUNT, "3", "Passes over each sentence as written, in lower case and plain", 1,
     100},
    {"margin", LT_SETTING_COUNT, "40", "By how many updates the right choice must lead", 0, 1000},
    {"dropout", LT_SETTING_NUMBER, "0.15", "The share of features left out of each choice", 0, 0.9},
    {0},
};

static const char *const held_out[] = {"validation", "test"};

/* `paths` ends with NULL. */
static GPtrArray *read_trees(const char *const *paths, const lt_train_request *request, GError **error)
{
    g_autoptr(GPtrArray) trees = g_ptr_array_new_with_free_func((GDestroyNotify)lt_parse_free);
    for (; *paths; paths++)
        if (!lt_conllu_read(*paths, request->read.encoding, trees, error))
            return NULL;
    return g_steal_pointer(&trees);
}

static void add_scores(lt_scores *scores, const char *set, const lt_syntax *syntax, const GPtrArray *trees)
{
    static const char *const views[LT_N_VIEWS] = {"as_written", "lower_case", "plain"};
    for (lt_view view = 0; trees->len > 0 && view < LT_N_VIEWS; view++) {
        lt_syntax_scores found = lt_syntax_score(syntax, trees, view);
        lt_summary *figures =
            lt_scores_add(scores, (lt_output_path){.set = set, .output = views[view]}, NULL);
        lt_summary_add_figure(figures, "words", (double)found.n_words, 0);
        if (view != LT_VIEW_PLAIN)
            lt_summary_add_figure(figures, "splitting_f1", found.splitting_f1, 2);
        lt_summary_add_figure(figures, "upos", found.upos, 2);
        lt_summary_add_figure(figures, "xpos", found.xpos, 2);
        lt_summary_add_figure(figures, "lemmas", found.lemmas, 2);
        lt_summary_add_figure(figures, "uas", found.uas, 2);
        lt_summary_add_figure(figures, "las", found.las, 2);
    }
}

static bool run(const lt_train_request *request, lt_json *record, GError **error)
{
    g_autoptr(GPtrArray) trees = read_trees((const char *const *)request->data, request, error);
    if (!trees)
        return false;
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(held_out); i++) {
        const char *paths[] = {lt_setting_text(request->settings, held_out[i]), NULL};
        GPtrArray *set = read_trees(paths, request, error);
        if (!set)
            return false;
        g_ptr_array_add(sets, set);
        json_object_object_del(request->settings,
                               held_out[i]); /* a model does not tell of its maker's folders */
    }
    lt_syntax_options options = {.n_epochs = lt_setting_count(request->settings, "epochs"),
                                 .margin = (int)lt_setting_count(request->settings, "margin"),
                                 .dropout = lt_setting_number(request->settings, "dropout"),
                                 .seed = request->seed};
    g_autoptr(lt_syntax) syntax = lt_syntax_train(trees, &options, request->pool, request->observer);
    lt_json_set_int(lt_json_set_object(record, "data"), "sentences", trees->len);
    for (size_t i = 0; i < G_N_ELEMENTS(held_out); i++)
        add_scores(request->scores, held_out[i], syntax, sets->pdata[i]);
    lt_scores_store(request->scores, record);
    return lt_syntax_save(syntax, request->output, record, error);
}

const lt_recipe lt_syntax_recipe = {
    .name = "syntax",
    .arguments = "CONLLU...",
    .summary = "The word splitter, tagger, lemmatiser and parser that the UniOR recipes use",
    .settings = {settings},
    .run = run,
};
