#include "nn/family.h"

/* Our name of a module, or of one tensor, and theirs. Theirs may be several, stacked: "a|b|c", where an empty
 * one is zeros. A leading slash puts it outside the base model's prefix. */
typedef struct {
    const char *ours, *theirs;
} renaming;

struct lt_family {
    const char *type, *class_name;
    lt_activation activation;
    const renaming *renamings; /* where it differs from BERT; those for config keys begin with a colon */
    bool interleaved_heads;    /* the rows of qkv go head by head */
    bool positions_follow_padding;
};

static const renaming bert[] = {
    {"words", "embeddings.word_embeddings"},
    {"positions", "embeddings.position_embeddings"},
    {"types", "embeddings.token_type_embeddings"},
    {"embedding_norm", "embeddings.LayerNorm"},
    {"projection", "embeddings_project"},
    {"layer", "encoder.layer"},
    {"qkv", "attention.self.query|attention.self.key|attention.self.value"},
    {"out", "attention.output.dense"},
    {"attention_norm", "attention.output.LayerNorm"},
    {"up", "intermediate.dense"},
    {"down", "output.dense"},
    {"output_norm", "output.LayerNorm"},
    {"pooler", "pooler.dense"},
    {"classifier", "/classifier"},
    {"tagger", "/classifier"},
    {":hidden", "hidden_size"},
    {":inner", "intermediate_size"},
    {":n_heads", "num_attention_heads"},
    {":n_layers", "num_hidden_layers"},
    {":activation", "hidden_act"},
    {":dropout", "hidden_dropout_prob"},
    {":attention_dropout", "attention_probs_dropout_prob"},
    {":readout_dropout", "classifier_dropout"},
    {0},
};

static const renaming distilbert[] = {
    {"layer", "transformer.layer"},
    {"qkv", "attention.q_lin|attention.k_lin|attention.v_lin"},
    {"out", "attention.out_lin"},
    {"attention_norm", "sa_layer_norm"},
    {"up", "ffn.lin1"},
    {"down", "ffn.lin2"},
    {"output_norm", "output_layer_norm"},
    {"pooler", "/pre_classifier"},
    {":hidden", "dim"},
    {":inner", "hidden_dim"},
    {":n_heads", "n_heads"},
    {":n_layers", "n_layers"},
    {":activation", "activation"},
    {":dropout", "dropout"},
    {":attention_dropout", "attention_dropout"},
    {":readout_dropout", "seq_classif_dropout"},
    {0},
};

static const renaming two_layer_classifier[] = {
    {"pooler", "/classifier.dense"},
    {"classifier", "/classifier.out_proj"},
    {0},
};

static const renaming deberta[] = {
    {"distances", "encoder.rel_embeddings"},
    {"qkv", "attention.self.in_proj"},
    {"qkv.bias", "attention.self.q_bias||attention.self.v_bias"},
    {"distance_key", "attention.self.pos_proj"},
    {"distance_key.bias", ""},
    {"distance_query", "attention.self.pos_q_proj"},
    {"pooler", "/pooler.dense"},
    {0},
};

static const lt_family families[] = {
    {"bert", "Bert", LT_TANH, bert},
    {"distilbert", "DistilBert", LT_RELU, distilbert},
    {"roberta", "Roberta", LT_TANH, two_layer_classifier, .positions_follow_padding = true},
    {"electra", "Electra", LT_GELU, two_layer_classifier},
    {"deberta", "Deberta", LT_GELU, deberta, .interleaved_heads = true},
};

static const char *const problem_types[] = {"regression", "single_label_classification",
                                            "multi_label_classification"};

static const char *renamed(const lt_family *family, const char *ours)
{
    const renaming *tables[] = {family->renamings, bert};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const renaming *row = tables[i]; row->ours; row++)
            if (g_str_equal(row->ours, ours))
                return row->theirs;
    return NULL;
}

static bool read_distances(const lt_json *config, lt_encoder_shape *shape, GError **error)
{
    const char *terms = json_object_get_string(json_object_object_get(config, "pos_att_type"));
    if (!lt_json_get_bool(config, "relative_attention", false) || !terms || !strstr(terms, "c2p") ||
        !strstr(terms, "p2c") || lt_json_get_bool(config, "talking_head", false))
        return lt_fail(error, LT_ERROR_MODEL,
                       "only DeBERTa with c2p and p2c relative attention is supported");
    int64_t distance = lt_json_get_int(config, "max_relative_positions", -1);
    shape->max_distance = distance > 0 ? (size_t)distance : shape->n_positions;
    shape->max_length = MIN(shape->max_length, shape->max_distance);
    if (!lt_json_get_bool(config, "position_biased_input", true))
        shape->n_positions = 0;
    return true;
}

static bool read_shape(const lt_family *family, const lt_json *config, lt_encoder_shape *shape,
                       GError **error)
{
    *shape = (lt_encoder_shape){
        .n_words = lt_json_get_int(config, "vocab_size", 0),
        .n_positions = lt_json_get_int(config, "max_position_embeddings", 0),
        .n_types = lt_json_get_int(config, "type_vocab_size", 0),
        .first_position =
            family->positions_follow_padding ? (size_t)lt_json_get_int(config, "pad_token_id", 1) + 1 : 0,
        .hidden = lt_json_get_int(config, renamed(family, ":hidden"), 0),
        .inner = lt_json_get_int(config, renamed(family, ":inner"), 0),
        .n_heads = lt_json_get_int(config, renamed(family, ":n_heads"), 0),
        .n_layers = lt_json_get_int(config, renamed(family, ":n_layers"), 0),
        .epsilon = (float)lt_json_get_number(config, "layer_norm_eps", 1e-12),
        .dropout = (float)lt_json_get_number(config, renamed(family, ":dropout"), 0.1),
        .attention_dropout = (float)lt_json_get_number(config, renamed(family, ":attention_dropout"), 0.1),
    };
    shape->head_size =
        shape->n_heads && shape->hidden % shape->n_heads == 0 ? shape->hidden / shape->n_heads : 0;
    shape->embedding_size = lt_json_get_int(config, "embedding_size", (int64_t)shape->hidden);
    shape->max_length = shape->n_positions - MIN(shape->first_position, shape->n_positions);
    if (family->interleaved_heads && !read_distances(config, shape, error))
        return false;
    const struct {
        const char *what;
        size_t value, least, most;
    } limits[] = {
        {"vocabulary", shape->n_words, 1, 1 << 22},
        {"number of positions", shape->max_length, 8, 1 << 14},
        {"number of positions", shape->n_positions, 0, 1 << 15},
        {"number of token types", shape->n_types, 0, 1 << 10},
        {"greatest distance", shape->max_distance, 0, 1 << 14},
        {"embedding size", shape->embedding_size, 1, 1 << 13},
        {"hidden size", shape->hidden, 1, 1 << 13},
        {"feed-forward size", shape->inner, 1, LT_MAX_I8_INPUTS},
        {"number of layers", shape->n_layers, 1, 256},
        {"head size", shape->head_size, 1, LT_MAX_HEAD_SIZE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (limits[i].value < limits[i].least || limits[i].value > limits[i].most)
            return lt_fail(error, LT_ERROR_MODEL, "the %s must be a whole number from %zu to %zu",
                           limits[i].what, limits[i].least, limits[i].most);
    /* Otherwise every score would be NaN, or the same for every text. */
    if (!(shape->epsilon > 0 && shape->epsilon < 1))
        return lt_fail(error, LT_ERROR_MODEL, "layer_norm_eps must lie between 0 and 1");
    if (!g_str_equal(lt_json_get_string(config, renamed(family, ":activation"), "gelu"), "gelu") ||
        !g_str_equal(lt_json_get_string(config, "position_embedding_type", "absolute"), "absolute") ||
        lt_json_get_bool(config, "is_decoder", false))
        return lt_fail(error, LT_ERROR_MODEL,
                       "only encoders with GELU and their family's usual positions are supported");
    return true;
}

static void read_head(const lt_json *config, lt_heads *heads)
{
    const char *classes = json_object_get_string(json_object_object_get(config, "architectures"));
    bool of_tokens = classes && strstr(classes, "ForTokenClassification");
    if (!of_tokens && !(classes && strstr(classes, "ForSequenceClassification")))
        return;
    lt_json *names = lt_json_get(config, "id2label", json_type_object);
    size_t count = names ? MAX(json_object_object_length(names), 1) : 2;
    g_auto(GStrv) labels = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *key = g_strdup_printf("%zu", i), *unnamed = g_strdup_printf("LABEL_%zu", i);
        labels[i] = g_utf8_make_valid(lt_json_get_string(names, key, unnamed), -1);
    }
    lt_head_kind kind = count == 1 ? LT_REGRESSION : LT_ONE_LABEL;
    for (size_t i = 0; i < G_N_ELEMENTS(problem_types); i++)
        if (g_str_equal(lt_json_get_string(config, "problem_type", ""), problem_types[i]))
            kind = i;
    const char *const names_by_kind[] = {"score", "label", "labels", "tags"};
    kind = of_tokens ? LT_TOKEN_LABELS : kind;
    lt_heads_add(heads, names_by_kind[kind], kind, (const char *const *)labels);
}

const lt_family *lt_family_describe(const lt_json *config, lt_encoder_shape *shape, lt_readout *readout,
                                    lt_heads *heads, GError **error)
{
    const char *type = lt_json_get_string(config, "model_type", "missing");
    for (const lt_family *family = families; family < families + G_N_ELEMENTS(families); family++) {
        if (!g_str_equal(family->type, type))
            continue;
        if (!read_shape(family, config, shape, error))
            return NULL;
        *readout = (lt_readout){
            LT_POOL_FIRST, LT_POOL_MEAN, family->activation,
            (float)lt_json_get_number(config, renamed(family, ":readout_dropout"), shape->dropout)};
        read_head(config, heads);
        return family;
    }
    lt_fail(error, LT_ERROR_MODEL,
            "model_type is %s; Lowtide runs bert, distilbert, roberta, electra and deberta", type);
    return NULL;
}

/* The checkpoint's names for the parts of a parameter, with the base model's prefix. */
static char **part_names(const lt_family *family, const char *name)
{
    g_auto(GStrv) words = g_strsplit(name, ".", 4);
    bool in_layer = g_str_equal(words[0], "layer");
    char **module = words + (in_layer ? 2 : 0);
    g_autofree char *tensor = g_strjoinv(".", module);
    g_autofree char *prefix =
        in_layer ? g_strdup_printf("%s.%s.%s.", family->type, renamed(family, "layer"), words[1])
                 : g_strconcat(family->type, ".", NULL);
    const char *whole = renamed(family, tensor), *theirs = whole ? whole : renamed(family, module[0]);
    char **parts = *theirs ? g_strsplit(theirs, "|", -1) : g_strdupv((char *[]){"", NULL});
    for (char **part = parts; *part; part++) {
        if (!**part)
            continue;
        g_autofree char *bare = *part;
        *part = g_strconcat(bare[0] == '/' ? "" : prefix, bare + (bare[0] == '/'), whole ? NULL : ".",
                            module[1], NULL);
    }
    return parts;
}

/* A checkpoint of the bare encoder has no prefix, and an old one calls a norm's tensors gamma and beta. */
static const lt_tensor *find_part(const lt_family *family, const lt_tensors *checkpoint, const char *name)
{
    g_autoptr(GString) old = g_string_new(name);
    g_string_replace(old, "LayerNorm.weight", "LayerNorm.gamma", 1);
    g_string_replace(old, "LayerNorm.bias", "LayerNorm.beta", 1);
    size_t prefix = g_str_has_prefix(name, family->type) ? strlen(family->type) + 1 : 0;
    const char *spellings[] = {name, name + prefix, old->str, old->str + prefix};
    const lt_tensor *tensor = NULL;
    for (size_t i = 0; !tensor && i < G_N_ELEMENTS(spellings); i++)
        tensor = lt_tensors_find(checkpoint, spellings[i]);
    return tensor;
}

bool lt_family_holds(const lt_family *family, const lt_tensors *checkpoint, const lt_parameter *parameter)
{
    g_auto(GStrv) parts = part_names(family, parameter->name);
    return find_part(family, checkpoint, parts[0]) != NULL;
}

static bool is_interleaved(const lt_family *family, const lt_parameter *parameter)
{
    return family->interleaved_heads && g_str_has_suffix(parameter->name, "qkv.weight");
}

/* Reads `values` as a [rows, columns] matrix of blocks, and gives its transpose. */
static float *transpose_blocks(const float *values, size_t size, size_t rows, size_t columns)
{
    float *out = lt_alloc_aligned(size * sizeof(float));
    size_t block = size / rows / columns;
    for (size_t i = 0; i < rows * columns; i++)
        memcpy(out + (i % columns * rows + i / columns) * block, values + i * block, block * sizeof(float));
    return out;
}

char *lt_family_tensor_name(const lt_family *family, const lt_tensors *checkpoint,
                            const lt_parameter *parameter)
{
    g_auto(GStrv) parts = part_names(family, parameter->name);
    const lt_tensor *tensor = find_part(family, checkpoint, parts[0]);
    return g_strdup(tensor ? tensor->name : parts[0]);
}

bool lt_family_import(const lt_family *family, const lt_tensors *checkpoint, const lt_encoder_shape *shape,
                      lt_parameter *parameter, GError **error)
{
    g_auto(GStrv) parts = part_names(family, parameter->name);
    size_t size = lt_parameter_size(parameter), part_size = size / g_strv_length(parts);
    for (size_t i = 0; parts[i]; i++) {
        const lt_tensor *tensor = find_part(family, checkpoint, parts[i]);
        if (i == 0 &&
            (!*parts[i] || (tensor && tensor->count == part_size))) /* else the read says what is wrong */
            lt_parameter_draw(parameter, NULL, 0);
        if (*parts[i] && !lt_tensors_read_floats(checkpoint, tensor ? tensor->name : parts[i],
                                                 i ? parameter->values + i * part_size : parameter->values,
                                                 part_size, error))
            return false;
    }
    if (is_interleaved(family, parameter)) {
        g_autofree float *interleaved = parameter->values;
        parameter->values = transpose_blocks(interleaved, size, shape->n_heads, 3);
    }
    return true;
}

static void describe_head(const lt_family *family, const lt_head *head, lt_json *config)
{
    g_autofree char *class_name =
        g_strconcat(family->class_name, "For", head->kind == LT_TOKEN_LABELS ? "Token" : "Sequence",
                    "Classification", NULL);
    json_object_array_add(lt_json_set_array(config, "architectures"), json_object_new_string(class_name));
    lt_json_set_string(config, "problem_type",
                       head->kind == LT_TOKEN_LABELS ? NULL : problem_types[head->kind]);
    json_object_object_del(config, "torch_dtype");
    lt_json_set_string(config, "dtype", "float32");
    lt_json *names = lt_json_set_object(config, "id2label"),
            *indices = lt_json_set_object(config, "label2id");
    for (size_t i = 0; i < head->count; i++) {
        g_autofree char *key = g_strdup_printf("%zu", i);
        lt_json_set_string(names, key, head->labels[i]);
        lt_json_set_int(indices, head->labels[i], (int64_t)i);
    }
}

void lt_family_export(const lt_family *family, const lt_network *network, lt_json *config,
                      lt_tensors *checkpoint)
{
    describe_head(family, &network->heads.items[0], config);
    for (size_t i = 0; i < network->parameters->len; i++) {
        const lt_parameter *p = network->parameters->pdata[i];
        g_auto(GStrv) parts = part_names(family, p->name);
        size_t size = lt_parameter_size(p), n_parts = g_strv_length(parts);
        g_autofree float *interleaved =
            is_interleaved(family, p) ? transpose_blocks(p->values, size, 3, network->encoder.shape.n_heads)
                                      : NULL;
        bool is_vector = p->rows == 1 && (g_str_has_suffix(p->name, ".bias") || strstr(p->name, "norm"));
        size_t rows = is_vector ? 0 : p->rows / n_parts,
               columns = is_vector ? p->columns / n_parts : p->columns;
        for (size_t part = 0; part < n_parts; part++)
            if (*parts[part] && interleaved)
                lt_tensors_add_floats(checkpoint, parts[part], LT_F32, rows, columns,
                                      interleaved + part * size / n_parts);
            else if (*parts[part])
                lt_tensors_add(checkpoint, parts[part], LT_F32, rows, columns,
                               p->values + part * size / n_parts);
    }
}
