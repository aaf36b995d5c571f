/* A sequence network's layers, and how it is stored. */
#include "nn/sequence_network.h"

#include "learn/storage.h"

enum { MAX_LAYERS = 64, MAX_SIZE = 1 << 24 };
static const double TABLE_DEVIATION = 0.3; /* with smaller vectors, an LSTM is slow to start learning */

/* The members of a shape that are stored. Dropout has no bearing on a trained network. */
static const struct {
    const char *key;
    size_t offset, most;
} sizes[] = {
    {"inputs", offsetof(lt_sequence_shape, n_inputs), MAX_SIZE},
    {"words", offsetof(lt_sequence_shape, n_words), MAX_SIZE},
    {"lstm_layers", offsetof(lt_sequence_shape, lstm.n_layers), MAX_LAYERS},
    {"lstm_units", offsetof(lt_sequence_shape, lstm.n_units), MAX_SIZE},
    {"filters", offsetof(lt_sequence_shape, convolution.n_filters), MAX_SIZE},
    {"filter_width", offsetof(lt_sequence_shape, convolution.width), MAX_LAYERS},
    {"dense_layers", offsetof(lt_sequence_shape, dense.n_layers), MAX_LAYERS},
    {"dense_units", offsetof(lt_sequence_shape, dense.n_units), MAX_SIZE},
};

static const char *const reductions[] = {"mean", "lstm", "convolution", NULL};
static const char *const merges[] = {"concatenate", "product", "sum", "mean", NULL};
static const char *const activations[] = {"identity", "gelu", "relu", "tanh", NULL};

static bool is_whole(const lt_sequence_shape *shape, const lt_heads *heads)
{
    return shape->n_inputs > 0 && heads->n_outputs > 0 && heads->n_token_outputs == 0 &&
           (shape->reduction != LT_REDUCE_LSTM || (shape->lstm.n_layers > 0 && shape->lstm.n_units > 0)) &&
           (shape->reduction != LT_REDUCE_CONVOLUTION ||
            (shape->convolution.n_filters > 0 && shape->convolution.width > 0)) &&
           (shape->dense.n_layers == 0 || shape->dense.n_units > 0);
}

/* The parameters have no values yet. */
static lt_sequence_network *declare(const lt_sequence_shape *shape, const lt_heads *heads)
{
    lt_sequence_network *network = g_new(lt_sequence_network, 1);
    lt_parameters *parameters = lt_parameters_new();
    *network = (lt_sequence_network){*shape, .parameters = parameters,
                                     .dense = g_new(lt_linear, shape->dense.n_layers + 1)};
    lt_heads_copy(&network->heads, heads);
    size_t size = shape->n_inputs;
    if (shape->n_words > 0)
        network->table = lt_parameters_add(parameters, shape->n_words, size, "words");
    if (shape->reduction == LT_REDUCE_LSTM) {
        network->lstm = lt_lstm_new(size, &shape->lstm, parameters, "lstm");
        size = lt_lstm_output_size(&shape->lstm);
    } else if (shape->reduction == LT_REDUCE_CONVOLUTION) {
        lt_linear_init(&network->filters, parameters, shape->convolution.width * size,
                       shape->convolution.n_filters, "filters");
        size = shape->convolution.n_filters;
    }
    for (size_t i = 0; i < shape->dense.n_layers; i++, size = shape->dense.n_units)
        lt_linear_init(&network->dense[i], parameters, size, shape->dense.n_units, "dense.%zu", i);
    lt_linear_init(&network->dense[shape->dense.n_layers], parameters, size, heads->n_outputs, "heads");
    network->n_hidden = size;
    return network;
}

/* Glorot's scale. */
static void start_linear(lt_linear *layer, lt_random *random)
{
    lt_linear_start(layer, random, sqrt(2.0 / (double)(layer->n_in + layer->n_out)));
}

lt_sequence_network *lt_sequence_network_new(const lt_sequence_shape *shape, const lt_heads *heads,
                                             uint64_t seed)
{
    g_assert(is_whole(shape, heads));
    lt_sequence_network *network = declare(shape, heads);
    lt_random random = lt_random_new(seed, 0);
    if (network->table) {
        lt_parameter_draw(network->table, &random, TABLE_DEVIATION);
        lt_parameter_unfreeze_rows(network->table);
        network->table->lazy = true;
    }
    if (network->lstm)
        lt_lstm_start(network->lstm, &random);
    if (network->filters.weight)
        start_linear(&network->filters, &random);
    for (size_t i = 0; i <= shape->dense.n_layers; i++)
        start_linear(&network->dense[i], &random);
    return network;
}

void lt_sequence_network_free(lt_sequence_network *network)
{
    lt_heads_clear(&network->heads);
    g_ptr_array_unref(network->parameters);
    g_free(network->lstm);
    g_free(network->dense);
    g_free(network);
}

lt_json *lt_sequence_network_save(const lt_sequence_network *network, lt_tensors *tensors, const char *prefix)
{
    const lt_sequence_shape *shape = &network->shape;
    lt_json *saved = json_object_new_object();
    lt_json_set_string(saved, "reduction", reductions[shape->reduction]);
    lt_json_set_string(saved, "merge", merges[shape->lstm.merge]);
    lt_json_set_string(saved, "activation", activations[shape->dense.activation]);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        lt_json_set_int(saved, sizes[i].key, (int64_t)G_STRUCT_MEMBER(size_t, shape, sizes[i].offset));
    lt_json_set(saved, "heads", lt_heads_to_json(&network->heads));
    for (size_t i = 0; i < network->parameters->len; i++) {
        const lt_parameter *p = network->parameters->pdata[i];
        lt_stored_add(tensors, prefix, p->name, LT_F32, lt_parameter_size(p), p->values);
    }
    return saved;
}

/* The name's index, or -1. */
static int read_choice(const lt_json *saved, const char *key, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (g_str_equal(names[i], lt_json_get_string(saved, key, "")))
            return i;
    return -1;
}

static bool read_shape(lt_sequence_shape *shape, const lt_json *saved)
{
    int reduction = read_choice(saved, "reduction", reductions), merge = read_choice(saved, "merge", merges),
        activation = read_choice(saved, "activation", activations);
    *shape = (lt_sequence_shape){.reduction = reduction, .lstm.merge = merge, .dense.activation = activation};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        size_t *size = G_STRUCT_MEMBER_P(shape, sizes[i].offset);
        if (!lt_stored_size(saved, sizes[i].key, size, NULL) || *size > sizes[i].most)
            return false;
    }
    return reduction >= 0 && merge >= 0 && activation >= 0;
}

lt_sequence_network *lt_sequence_network_load(const lt_json *saved, const lt_tensors *tensors,
                                              const char *prefix, GError **error)
{
    lt_sequence_shape shape;
    g_auto(lt_heads) heads = {0};
    if (!read_shape(&shape, saved) ||
        !lt_heads_from_json(&heads, lt_json_get(saved, "heads", json_type_array), NULL) ||
        !is_whole(&shape, &heads)) {
        lt_stored_damaged(error, "network shape");
        return NULL;
    }
    g_autoptr(lt_sequence_network) network = declare(&shape, &heads);
    for (size_t i = 0; i < network->parameters->len; i++) {
        lt_parameter *p = network->parameters->pdata[i];
        p->values = lt_stored_copy(tensors, prefix, p->name, LT_F32, lt_parameter_size(p), error);
        if (!p->values)
            return NULL;
    }
    return g_steal_pointer(&network);
}
