/* A base model on its way to a new one: choosing what learns, and writing the result. */
#include "nn/model.h"

#include "base/file.h"
#include "nn/exits.h"
#include "nn/student.h"

static const double FRESH_DEVIATION = 0.02;

static void unfreeze_layer(lt_network *network, lt_layer *layer, int rank, lt_random *random)
{
    lt_linear *linears[] = {&layer->qkv, &layer->out, &layer->up, &layer->down};
    for (size_t i = 0; i < G_N_ELEMENTS(linears); i++) {
        lt_parameter_unfreeze(linears[i]->bias);
        if (rank > 0)
            lt_linear_add_adapter(linears[i], network->parameters, rank, random);
        else
            lt_parameter_unfreeze(linears[i]->weight);
    }
    lt_parameter *norms[] = {layer->attention_norm.gain, layer->attention_norm.bias, layer->output_norm.gain,
                             layer->output_norm.bias};
    for (size_t i = 0; i < G_N_ELEMENTS(norms); i++)
        lt_parameter_unfreeze(norms[i]);
}

static void unfreeze(lt_network *network, const lt_adaptation *adaptation, lt_random *random)
{
    lt_encoder *encoder = &network->encoder;
    for (size_t i = adaptation->frozen_layers; i < encoder->shape.n_layers; i++)
        unfreeze_layer(network, &encoder->layers[i], adaptation->rank, random);
    if (adaptation->rank > 0 || adaptation->frozen_layers > 0)
        return;
    lt_parameter *tables[] = {encoder->words, encoder->positions, encoder->types, encoder->distances};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        if (tables[i])
            lt_parameter_unfreeze_rows(tables[i]);
    for (size_t i = 0; i < network->parameters->len; i++)
        lt_parameter_unfreeze(network->parameters->pdata[i]);
}

static void start_head_layer(lt_linear *layer, bool is_fresh, const lt_adaptation *adaptation,
                             lt_random *random)
{
    if (!layer->weight)
        return;
    if (is_fresh)
        lt_linear_start(layer, random, FRESH_DEVIATION);
    lt_parameter_unfreeze(layer->weight);
    lt_parameter_unfreeze(layer->bias);
    layer->weight->rate_scale = layer->bias->rate_scale = (float)adaptation->head_rate;
}

/* A base model's pooler is kept, as `transformers` keeps it, unless the heads read something else. */
static void start_heads(lt_model *model, const lt_tensors *checkpoint, const lt_adaptation *adaptation,
                        lt_random *random)
{
    lt_network *network = model->network;
    for (size_t i = 0; network->heads.n_outputs && i <= network->n_exits; i++) {
        lt_classifier *classifier = lt_network_classifier(network, i);
        bool keeps_pooler = !adaptation->mean_pooling &&
                            lt_family_holds(model->family, checkpoint, classifier->pooler.weight);
        start_head_layer(&classifier->pooler, !keeps_pooler, adaptation, random);
        start_head_layer(&classifier->output, true, adaptation, random);
        g_clear_pointer(&classifier->limits, g_free);
    }
    start_head_layer(&network->tagger, true, adaptation, random);
}

static bool describe_fresh(lt_model *model, const lt_heads *heads, const lt_adaptation *adaptation,
                           const lt_observer *observer, GError **error)
{
    if (!lt_model_read_base(model, &(lt_hub_model){model->name}, heads, observer, error))
        return false;
    lt_network *network = model->network;
    size_t every = adaptation->exit_every;
    if (every &&
        (!adaptation->mean_pooling || lt_divide_up(network->classifier.depth, every) > LT_MAX_CLASSIFIERS))
        return lt_fail(error, LT_ERROR_USAGE, "early exits need mean pooling, and there can be at most %d",
                       LT_MAX_CLASSIFIERS - 1);
    for (size_t depth = every; every && depth < network->classifier.depth; depth += every)
        lt_network_add_exit(network, depth);
    network->readout.pooling = adaptation->mean_pooling ? LT_POOL_MEAN : LT_POOL_FIRST;
    model->lower_case = adaptation->lower_case;
    return true;
}

/* What learns is what the folder holds. */
static bool describe_continued(lt_model *model, const lt_heads *heads, lt_adaptation *adaptation,
                               const lt_observer *observer, GError **error)
{
    if (!lt_model_read_folder(model, observer, error))
        return false;
    const lt_json *config = model->folder->config,
                  *settings = lt_json_get(config, "settings", json_type_object);
    if (!lt_json_get_bool(config, "needs_base", true) || !lt_heads_equal(heads, &model->network->heads))
        return lt_fail(
            error, LT_ERROR_USAGE,
            "%s is a Lowtide model that cannot be trained further for this; a base is a hub name or a "
            "checkpoint folder, such as `lowtide model export` writes",
            model->name);
    adaptation->rank = (int)lt_json_get_int(settings, "lora", 0);
    adaptation->frozen_layers = lt_json_get_int(settings, "freeze", 0);
    adaptation->mean_pooling = model->network->readout.pooling == LT_POOL_MEAN;
    return true;
}

static bool import_base(lt_model *model, const lt_adaptation *adaptation, lt_random *random, GError **error)
{
    g_autofree char *path = lt_model_base_weights(model);
    g_autoptr(lt_tensors) checkpoint = lt_tensors_open(path, error);
    if (!checkpoint || !lt_model_verify_base(model, error))
        return false;
    lt_network *network = model->network;
    start_heads(model, checkpoint, adaptation, random);
    for (size_t i = 0; i < network->parameters->len; i++) {
        lt_parameter *parameter = network->parameters->pdata[i];
        if (!parameter->values &&
            !lt_family_import(model->family, checkpoint, &network->encoder.shape, parameter, error))
            return false;
        lt_tensors_release_pages(checkpoint);
    }
    return true;
}

static bool read_learnt(lt_model *model, GError **error)
{
    for (size_t i = 0; i < model->network->parameters->len; i++) {
        lt_parameter *parameter = model->network->parameters->pdata[i];
        if (parameter->gradient && !lt_parameter_read(parameter, model->folder->weights, error))
            return false;
    }
    return true;
}

lt_model *lt_model_start(const char *base, const lt_heads *heads, lt_adaptation *adaptation,
                         const lt_observer *observer, GError **error)
{
    g_autoptr(lt_model) model = g_new0(lt_model, 1);
    model->name = lt_folder_locate(base);
    model->n_layers = adaptation->n_layers;
    lt_random random = lt_random_new(adaptation->seed, 0);
    if (lt_folder_exists(model->name) ? !describe_continued(model, heads, adaptation, observer, error)
                                      : !describe_fresh(model, heads, adaptation, observer, error))
        return NULL;
    if (!import_base(model, adaptation, &random, error))
        return NULL;
    lt_network *network = model->network;
    unfreeze(network, adaptation, &random);
    if (model->folder && !read_learnt(model, error))
        return NULL;
    if (adaptation->dropout >= 0)
        network->readout.dropout = network->encoder.shape.dropout = network->encoder.shape.attention_dropout =
            (float)adaptation->dropout;
    return g_steal_pointer(&model);
}

/* What a checkpoint needs beside its weights. */
static GHashTable *base_files(const lt_model *model, lt_json *base_config, GError **error)
{
    GHashTable *files = lt_tokenizer_files(model->base_folder, error);
    const char *config = lt_json_pretty(base_config);
    if (files)
        g_hash_table_insert(files, g_strdup("config.json"), g_bytes_new(config, strlen(config)));
    return files;
}

static bool describe_base(const lt_model *model, lt_json *config, GError **error)
{
    if (model->folder) {
        lt_json_set(config, "base",
                    json_object_get(lt_json_get(model->folder->config, "base", json_type_object)));
        return true;
    }
    lt_json *base = lt_json_set_object(config, "base");
    g_autofree char *path = g_canonicalize_filename(model->name, NULL);
    lt_json_set_string(base, "name", g_file_test(path, G_FILE_TEST_IS_DIR) ? path : model->name);
    return lt_hub_write_pin(model->base_folder, base, error);
}

bool lt_model_save(const lt_model *model, const char *path, lt_json *config, lt_dtype dtype, GError **error)
{
    const lt_network *network = model->network;
    bool whole = network->encoder.words->gradient != NULL;
    g_autoptr(GHashTable) files = whole ? base_files(model, model->base_config, error) : NULL;
    if ((whole && !files) || !describe_base(model, config, error))
        return false;
    lt_json_set_bool(config, "needs_base", !whole);
    lt_json_set_string(config, "pooling", network->readout.pooling == LT_POOL_MEAN ? "mean" : "first");
    lt_json_set_string(config, "embedding_pooling",
                       network->readout.embedding_pooling == LT_POOL_MEAN ? "mean" : "first");
    if (model->lower_case)
        lt_json_set_bool(config, "lower_case", true);
    if (model->n_layers > 0)
        lt_json_set_int(config, "layers", (int64_t)model->n_layers);
    lt_exits_write(network, config);
    lt_json_set(config, "heads", lt_heads_to_json(&network->heads));
    g_autoptr(lt_tensors) weights = lt_tensors_new();
    lt_parameters_store(network->parameters, dtype, weights);
    return lt_folder_save_public(path, LT_ENCODER_KIND, config, weights, files, error);
}

bool lt_model_save_student(const lt_model *model, const char *path, lt_json *record, GError **error)
{
    bool whole = !lt_json_get_bool(model->folder->config, "needs_base", true);
    g_autoptr(GHashTable) files = whole ? base_files(model, model->base_config, error) : NULL;
    if (whole && !files)
        return false;
    g_autoptr(lt_json) config = NULL;
    json_object_deep_copy(model->folder->config, &config, NULL);
    lt_json_set(lt_student_write(model->network->student, config), "record", json_object_get(record));
    g_autoptr(lt_tensors) weights = lt_tensors_new();
    for (size_t i = 0; i < lt_tensors_count(model->folder->weights); i++) {
        const lt_tensor *own = lt_tensors_at(model->folder->weights, i);
        if (!g_str_has_prefix(own->name, LT_STUDENT_PREFIX))
            lt_tensors_add(weights, own->name, own->dtype, 0, own->count, own->data);
    }
    lt_parameters_store(model->network->parameters, LT_F16, weights);
    return lt_folder_save_public(path, LT_ENCODER_KIND, config, weights, files, error);
}

static bool write_checkpoint(const lt_model *model, const char *folder, GError **error)
{
    g_autoptr(lt_json) config = NULL;
    json_object_deep_copy(model->base_config, &config, NULL);
    g_autoptr(lt_tensors) checkpoint = lt_tensors_new();
    lt_family_export(model->family, model->network, config, checkpoint);
    g_autoptr(GHashTable) files = base_files(model, config, error);
    g_autofree char *weights = g_build_filename(folder, "model.safetensors", NULL);
    if (!files || !lt_tensors_save(checkpoint, weights, error))
        return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *name, *bytes; g_hash_table_iter_next(&each, &name, &bytes);) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!lt_file_save(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error))
            return false;
    }
    return true;
}

bool lt_model_export(const lt_model *model, const char *path, GError **error)
{
    const lt_network *network = model->network;
    if (network->heads.count != 1 || (network->heads.n_outputs && network->readout.pooling != LT_POOL_FIRST))
        return lt_fail(error, LT_ERROR_MODEL,
                       "%s: `transformers` takes only a model with one head, trained without --mean-pooling",
                       model->name);
    g_autofree char *target = g_canonicalize_filename(path, NULL),
                    *draft = g_strconcat(target, ".part-XXXXXX", NULL);
    if (!g_mkdtemp_full(draft, 0777))
        return lt_fail_errno(error, path);
    bool written =
        write_checkpoint(model, draft, error) && (rename(draft, target) == 0 || lt_fail_errno(error, path));
    lt_file_remove_tree(draft);
    return written;
}
