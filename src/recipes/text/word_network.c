/* The recipes for small text networks over a table of words that is learnt from scratch. */
#include "recipes/recipes.h"

#include "predict/word_network.h"
#include "train/sequences.h"
#include "train/splits.h"

typedef struct {
    lt_word_windows windows;
    float *targets;
    lt_sequence_examples examples;
} labelled_windows;

static void clear_labelled_windows(labelled_windows *set)
{
    lt_word_windows_clear(&set->windows);
    g_free(set->targets);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(labelled_windows, clear_labelled_windows)

/* `dataset` may be NULL. */
static labelled_windows cut_dataset(const lt_dataset *dataset, const lt_vocabulary *vocabulary)
{
    lt_word_windows w = lt_word_windows_new();
    if (!dataset)
        return (labelled_windows){w};
    for (size_t i = 0; i < dataset->examples->len; i++)
        lt_word_windows_add(&w, vocabulary, lt_dataset_at(dataset, i)->text, i);
    size_t count = w.series->len, width = dataset->heads.n_outputs;
    float *targets = g_new(float, count *width), *weights = (float *)w.shares->data;
    for (size_t i = 0; i < count; i++) {
        const lt_example *example = lt_dataset_at(dataset, g_array_index(w.owners, size_t, i));
        memcpy(targets + i * width, example->targets, width * sizeof(float));
        weights[i] *= example->weight * (float)count / (float)dataset->examples->len;
    }
    return (labelled_windows){
        .windows = w,
        .targets = targets,
        .examples = {
            .count = count, .sequences = lt_word_windows_finish(&w), .targets = targets, .weights = weights}};
}

static lt_vocabulary *learn_vocabulary(const lt_train_request *request, const lt_dataset *train)
{
    g_autoptr(lt_vocabulary) all = lt_vocabulary_new();
    g_autoptr(GString) word = g_string_new(NULL);
    for (size_t i = 0; i < train->examples->len; i++)
        for (const char *text = lt_dataset_at(train, i)->text; lt_word_next(&text, word);)
            lt_vocabulary_add(all, word->str);
    return lt_vocabulary_prune(all, lt_setting_count(request->settings, "min-count"),
                               lt_setting_count(request->settings, "max-words"));
}

static lt_sequence_shape shape_of(const lt_train_request *request, const lt_vocabulary *vocabulary)
{
    const lt_json *settings = request->settings;
    lt_sequence_shape shape = {.n_words = lt_vocabulary_size(vocabulary) + 1,
                               .n_inputs = lt_setting_count(settings, "dimensions"),
                               .reduction = *(const lt_reduction *)request->recipe->data,
                               .lstm.merge = LT_MERGE_CONCATENATE,
                               .dense = {.n_layers = lt_setting_count(settings, "dense-layers"),
                                         .n_units = lt_setting_count(settings, "dense-units"),
                                         .activation = LT_RELU,
                                         .dropout = (float)lt_setting_number(settings, "dropout")}};
    if (shape.reduction == LT_REDUCE_LSTM) {
        shape.lstm.n_layers = lt_setting_count(settings, "lstm-layers");
        shape.lstm.n_units = lt_setting_count(settings, "lstm-units");
        shape.lstm.input_dropout = (float)lt_setting_number(settings, "input-dropout");
        shape.lstm.recurrent_dropout = (float)lt_setting_number(settings, "recurrent-dropout");
    } else if (shape.reduction == LT_REDUCE_CONVOLUTION) {
        shape.convolution.n_filters = lt_setting_count(settings, "filters");
        shape.convolution.width = lt_setting_count(settings, "filter-width");
    }
    return shape;
}

static bool fit(const lt_train_request *request, const lt_splits *splits, lt_json *record, GError **error)
{
    if (splits->train->heads.n_token_outputs > 0)
        return lt_fail(error, LT_ERROR_USAGE,
                       "this network cannot tag words; --tags needs the recipe `text`");
    g_autoptr(lt_vocabulary) vocabulary = learn_vocabulary(request, splits->train);
    if (lt_vocabulary_size(vocabulary) == 0)
        return lt_fail(error, LT_ERROR_INPUT,
                       "%s: no word occurs often enough to be learnt; lower --min-count", request->data[0]);
    g_auto(labelled_windows) train = cut_dataset(splits->train, vocabulary);
    g_auto(labelled_windows) validation = cut_dataset(splits->validation, vocabulary);
    lt_sequence_shape shape = shape_of(request, vocabulary);
    g_autoptr(lt_sequence_network) network =
        lt_sequence_network_new(&shape, &splits->train->heads, request->seed);
    g_auto(lt_schedule) schedule = lt_schedule_from(request, record);
    lt_sequence_task task = {.training = train.examples,
                             .validation = validation.examples,
                             .narrow = !lt_setting_flag(request->settings, "fp32")};
    lt_json *history =
        lt_sequence_network_train(network, &task, &schedule, request->pool, request->observer, error);
    if (!history)
        return false;
    g_autoptr(lt_tensors) weights = lt_tensors_new();
    lt_json_set(record, "training", history);
    lt_json_set(record, "network", lt_sequence_network_save(network, weights, "network"));
    lt_json_set(record, "vocabulary", lt_vocabulary_save(vocabulary));
    return lt_folder_save(request->output, lt_word_network_kind.kind, record, weights, NULL, error);
}

static bool run(const lt_train_request *request, lt_json *record, GError **error)
{
    g_autoptr(lt_splits) splits = lt_splits_load(request, NULL, record, error);
    return splits && fit(request, splits, record, error) && lt_splits_score(splits, request, record, error);
}

// clang-format off
#define COMMON_SETTINGS \
    {"dimensions", LT_SETTING_COUNT, "100", "The size of a word's vector", 1, 1024}, \
    {"min-count", LT_SETTING_COUNT, "2", "Words that occur less often count as unknown", 1, 1e9}, \
    {"max-words", LT_SETTING_COUNT, "50000", "Keep only this many of the commonest words", 1, 1e6}, \
    {"dense-layers", LT_SETTING_COUNT, "1", "Dense layers before the heads", 0, 8}, \
    {"dense-units", LT_SETTING_COUNT, "64", "Units in each dense layer", 1, 4096}, \
    {"dropout", LT_SETTING_NUMBER, "0.1", "The dropout rate before each dense layer and the heads", 0, 0.9}, \
    {"fp32", LT_SETTING_FLAG, NULL, "Multiply in fp32 even where 16 bits are faster"}
// clang-format on

static const lt_setting dnn_settings[] = {COMMON_SETTINGS, {0}};

static const lt_setting lstm_settings[] = {
    {"lstm-layers", LT_SETTING_COUNT, "1", "Bidirectional layers", 1, 8},
    {"lstm-units", LT_SETTING_COUNT, "64", "Units in each direction", 1, 1024},
    {"input-dropout", LT_SETTING_NUMBER, "0.2", "The dropout rate of a layer's inputs", 0, 0.9},
    {"recurrent-dropout", LT_SETTING_NUMBER, "0.2", "The dropout rate of its previous output", 0, 0.9},
    COMMON_SETTINGS,
    {0},
};

static const lt_setting cnn_settings[] = {
    {"filters", LT_SETTING_COUNT, "128", "Filters of the convolution", 1, 4096},
    {"filter-width", LT_SETTING_COUNT, "3", "The words that a filter spans", 1, 15},
    COMMON_SETTINGS,
    {0},
};

static const char DEFAULTS[] = "epochs=10 batch-size=32 learning-rate=0.01";

const lt_recipe lt_dnn_recipe = {
    .name = "text-dnn",
    .arguments = "TABLE...|DIR",
    .summary = "A dense network over the mean of learnt word vectors",
    .settings = {dnn_settings, lt_target_settings, lt_split_settings, lt_schedule_settings},
    .defaults = DEFAULTS,
    .run = run,
    .data = &(const lt_reduction){LT_REDUCE_MEAN},
};

const lt_recipe lt_lstm_recipe = {
    .name = "text-lstm",
    .arguments = "TABLE...|DIR",
    .summary = "A bi-LSTM and a dense network over learnt word vectors",
    .settings = {lstm_settings, lt_target_settings, lt_split_settings, lt_schedule_settings},
    .defaults = DEFAULTS,
    .run = run,
    .data = &(const lt_reduction){LT_REDUCE_LSTM},
};

const lt_recipe lt_cnn_recipe = {
    .name = "text-cnn",
    .arguments = "TABLE...|DIR",
    .summary = "A 1-D convolution and a dense network over learnt word vectors",
    .settings = {cnn_settings, lt_target_settings, lt_split_settings, lt_schedule_settings},
    .defaults = DEFAULTS,
    .run = run,
    .data = &(const lt_reduction){LT_REDUCE_CONVOLUTION},
};
