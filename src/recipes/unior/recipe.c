/* `lowtide train unior-a` to `unior-d`: the four systems of the UniOR NLP group at eRisk 2021.
 * jobs/history/unior runs what they fit. See docs/unior.md. */
#include "base/values.h"
#include "recipes/recipes.h"
#include "recipes/unior/fit.h"

enum { MAX_SIZE = 1024 };

static const lt_setting common_settings[] = {
    {"learners", LT_SETTING_LIST, NULL,
     "Classifiers to try; `all` is logistic, svm, extra_trees and gaussian_process",
     .placeholder = "NAME,..."},
    {"folds", LT_SETTING_COUNT, "4", "For tuning, and for scoring the tuned model", 2, 20},
    {"syntax", LT_SETTING_TEXT, NULL, "A model from `lowtide train syntax`, in place of Lowtide's own",
     .placeholder = "MODEL"},
    {0},
};

static const lt_setting topic_settings[] = {
    {"topics", LT_SETTING_LIST, NULL, "Numbers of LDA topics to try", .placeholder = "N,..."},
    {0},
};

static const lt_setting cluster_settings[] = {
    {"clusters", LT_SETTING_LIST, NULL, "Numbers of k-means clusters to try", .placeholder = "N,..."},
    {0},
};

static const lt_setting embedding_settings[] = {
    {"word-vectors", LT_SETTING_SOURCE, NULL, "Embed a clause as the mean of its words' vectors in this file",
     .placeholder = "FILE"},
    {"symptom-model", LT_SETTING_TEXT, NULL, "Or with this encoder, in place of the default model",
     .placeholder = "MODEL"},
    {0},
};

/* An empty list gets an empty item, for the caller to refuse. */
static char **read_list(const char *text)
{
    g_auto(GStrv) items = lt_list_split(text);
    return g_strdupv(items[0] ? items : (char *[]){"", NULL});
}

static char **read_learners(const char *text, GError **error)
{
    g_auto(GStrv) names =
        read_list(g_str_equal(text, "all") ? "logistic,svm,extra_trees,gaussian_process" : text);
    for (char **name = names; *name; name++)
        if (!lt_learner_check(*name, true, error))
            return NULL;
    return g_steal_pointer(&names);
}

/* `name` may be NULL. */
static GArray *read_sizes(const lt_train_request *request, const char *name, GError **error)
{
    g_autoptr(GArray) sizes = lt_array_new(sizeof(size_t), NULL);
    if (!name)
        return g_array_set_size(g_steal_pointer(&sizes), 1);
    g_auto(GStrv) texts = read_list(lt_setting_text(request->settings, name));
    for (char **text = texts; *text; text++) {
        gint64 size = 0;
        if (!g_ascii_string_to_signed(*text, 10, 2, MAX_SIZE, &size, NULL)) {
            lt_fail(error, LT_ERROR_USAGE, "--%s takes whole numbers from 2 to %d, split by commas", name,
                    MAX_SIZE);
            return NULL;
        }
        g_array_append_vals(sizes, &(size_t){size}, 1);
    }
    return g_steal_pointer(&sizes);
}

static bool open_embeddings(const lt_train_request *request, lt_self_reader *reader, lt_predictor **encoder,
                            lt_json *record, GError **error)
{
    const char *file = lt_setting_text(request->settings, "word-vectors"),
               *name = lt_setting_text(request->settings, "symptom-model");
    if (file && name)
        return lt_fail(error, LT_ERROR_USAGE, "give --word-vectors or --symptom-model, not both");
    if (file) {
        reader->word_vectors = lt_word_vectors_read(file, error);
        lt_json_set_bool(request->settings, "word-vectors", true);
        return reader->word_vectors != NULL;
    }
    *encoder = lt_cohort_open_symptom_model(request, record, error);
    g_autofree char *checksum = *encoder ? lt_self_reader_use_encoder(reader, *encoder, error) : NULL;
    lt_json_set_string(record, "symptom_model_checksum", checksum);
    return checksum != NULL;
}

static GPtrArray *read_texts(const lt_self_reader *reader, const lt_cohort *cohort,
                             const lt_observer *observer, GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)lt_self_text_free);
    size_t n_silent = 0;
    for (size_t i = 0; i < cohort->count; i++) {
        lt_self_text *text = lt_self_reader_read(reader, cohort->members[i].window);
        n_silent += !*text->lines;
        g_ptr_array_add(texts, text);
        lt_observer_progress(observer, "Parsing", (double)i + 1, (double)cohort->count, NULL);
    }
    if (n_silent == cohort->count) {
        lt_fail(error, LT_ERROR_INPUT,
                "nobody says anything about \"I\" or \"me\", which is all that this recipe reads");
        return NULL;
    }
    if (n_silent)
        lt_observer_warn(observer,
                         "%zu of %zu people say nothing about \"I\" or \"me\" that this recipe can use",
                         n_silent, cohort->count);
    return g_steal_pointer(&texts);
}

static bool check_cohort(const lt_cohort *cohort, size_t n_folds, GError **error)
{
    if (!cohort->has_items)
        return lt_fail(error, LT_ERROR_INPUT,
                       "this recipe needs everyone's answer to each item of the %s, not only a total",
                       cohort->scale->title);
    return cohort->n_people >= 2 * n_folds ||
           lt_fail(error, LT_ERROR_INPUT, "%zu people are too few for %zu --folds", cohort->n_people,
                   n_folds);
}

static bool train(lt_unior_job job, const lt_self_reader *reader, lt_json *record, GError **error)
{
    const lt_train_request *request = job.request;
    g_autoptr(lt_cohort) cohort = lt_cohort_load(request, NULL, error);
    if (!cohort || !check_cohort(cohort, job.n_folds, error))
        return false;
    g_autoptr(GPtrArray) texts = read_texts(reader, cohort, request->observer, error);
    if (!texts)
        return false;
    job.cohort = cohort;
    job.texts = (const lt_self_text *const *)texts->pdata;
    g_auto(lt_unior_model) model = {0};
    return lt_unior_fit(&job, &model, record, error) &&
           lt_unior_save(&model, reader, request->output, record, error);
}

static bool run(const lt_train_request *request, lt_json *record, GError **error)
{
    const lt_unior_system *system = request->recipe->data;
    const char *syntax = lt_setting_text(request->settings, "syntax");
    g_auto(GStrv) learners = read_learners(lt_setting_text(request->settings, "learners"), error);
    g_autoptr(GArray) sizes = learners ? read_sizes(request, system->space->size_name, error) : NULL;
    if (!sizes)
        return false;
    g_autoptr(lt_predictor) encoder = NULL;
    g_auto(lt_self_reader) reader = {lt_self_filter_new(syntax, system->selection, error),
                                     .pool = request->pool};
    if (!reader.filter ||
        (system->selection == LT_CLAUSES && !open_embeddings(request, &reader, &encoder, record, error)))
        return false;
    g_autofree char *whole_path = syntax ? g_canonicalize_filename(syntax, NULL) : NULL;
    lt_json_set_string(record, "syntax", whole_path);
    lt_unior_job job = {.request = request,
                        .system = system,
                        .learners = learners,
                        .sizes = sizes,
                        .n_folds = lt_setting_count(request->settings, "folds")};
    return train(job, &reader, record, error);
}

/* The first size and the learner of each are the paper's choice. */
#define AS_IN_ERISK "scale=bdi2 window=all "

const lt_recipe lt_unior_a_recipe = {
    .name = "unior-a",
    .arguments = "FILE|DIR...",
    .summary = "A questionnaire from topics of nouns and adjectives near \"I\", by a Gaussian process",
    .settings = {lt_cohort_settings, common_settings, topic_settings},
    .defaults = AS_IN_ERISK "topics=25,10 learners=gaussian_process",
    .run = run,
    .data = &lt_unior_systems[LT_UNIOR_A],
};

const lt_recipe lt_unior_b_recipe = {
    .name = "unior-b",
    .arguments = "FILE|DIR...",
    .summary = "A questionnaire from topics of content words and bigrams near \"I\", by logistic regression",
    .settings = {lt_cohort_settings, common_settings, topic_settings},
    .defaults = AS_IN_ERISK "topics=28,10 learners=logistic",
    .run = run,
    .data = &lt_unior_systems[LT_UNIOR_B],
};

const lt_recipe lt_unior_c_recipe = {
    .name = "unior-c",
    .arguments = "FILE|DIR...",
    .summary = "A questionnaire from clusters of clauses about \"I\", by extra trees",
    .settings = {lt_cohort_settings, common_settings, cluster_settings, embedding_settings},
    .defaults = AS_IN_ERISK "clusters=10,25 learners=extra_trees",
    .run = run,
    .data = &lt_unior_systems[LT_UNIOR_C],
};

const lt_recipe lt_unior_d_recipe = {
    .name = "unior-d",
    .arguments = "FILE|DIR...",
    .summary = "A questionnaire from the mean embedding of clauses about \"I\", by extra trees",
    .settings = {lt_cohort_settings, common_settings, embedding_settings},
    .defaults = AS_IN_ERISK "learners=extra_trees",
    .run = run,
    .data = &lt_unior_systems[LT_UNIOR_D],
};
