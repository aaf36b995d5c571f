/* Opening a model: its description, then each weight from its own folder or else from its base. */
#include "nn/model.h"

#include "nn/exits.h"
#include "nn/packing.h"
#include "nn/student.h"
#include "text/clean.h"

bool lt_precision_parse(const char *name, lt_precision *precision, GError **error)
{
    *precision = g_strcmp0(name, "fp32") == 0 ? LT_FP32 : LT_INT8;
    if (name && *precision == LT_INT8 && !g_str_equal(name, "int8"))
        return lt_fail(error, LT_ERROR_USAGE, "the precision must be int8 or fp32");
    return true;
}

char *lt_model_base_weights(const lt_model *model)
{
    return g_build_filename(model->base_folder, "model.safetensors", NULL);
}

static bool read_embedding_pooling(const lt_model *model, lt_readout *readout, GError **error)
{
    g_autofree char *path = g_build_filename(model->base_folder, "1_Pooling", "config.json", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(lt_json) config = lt_json_load(path, error);
    if (lt_json_get_bool(config, "pooling_mode_cls_token", false) ||
        g_str_equal(lt_json_get_string(config, "pooling_mode", ""), "cls"))
        readout->embedding_pooling = LT_POOL_FIRST;
    return config != NULL;
}

/* Without `base`, the model's own folder is whole. Without `heads`, the checkpoint's own head is used. */
bool lt_model_read_base(lt_model *model, const lt_hub_model *base, const lt_heads *heads,
                        const lt_observer *observer, GError **error)
{
    if (!lt_kernels_wanted())
        return lt_fail(error, LT_ERROR_USAGE,
                       "LOWTIDE_KERNELS names no kernels that this CPU can run; its best are %s",
                       lt_kernels_usable(0)->name);
    model->base_folder = base ? lt_hub_resolve(base, observer, error) : g_strdup(model->folder->path);
    if (!model->base_folder)
        return false;
    g_autofree char *path = g_build_filename(model->base_folder, "config.json", NULL);
    model->base_config = lt_json_load(path, error);
    if (!model->base_config)
        return false;
    lt_encoder_shape shape;
    lt_readout readout;
    g_auto(lt_heads) own_heads = {0};
    model->family = lt_family_describe(model->base_config, &shape, &readout, &own_heads, error);
    if (!model->family) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    model->tokenizer = lt_tokenizer_load(model->base_folder, error);
    if (!model->tokenizer || !read_embedding_pooling(model, &readout, error))
        return false;
    if (lt_tokenizer_size(model->tokenizer) > shape.n_words)
        return lt_fail(error, LT_ERROR_MODEL, "%s: the tokenizer has more tokens than vocab_size", path);
    if (model->n_layers > shape.n_layers)
        return lt_fail(error, LT_ERROR_MODEL, "%s: there are only %zu layers", model->name, shape.n_layers);
    if (model->n_layers > 0)
        shape.n_layers = model->n_layers;
    model->network = lt_network_new(&shape, heads ? heads : &own_heads, &readout);
    return true;
}

bool lt_model_read_folder(lt_model *model, const lt_observer *observer, GError **error)
{
    model->folder = lt_folder_open(model->name, LT_ENCODER_KIND, error);
    if (!model->folder)
        return false;
    const lt_json *config = model->folder->config, *named = lt_json_get(config, "base", json_type_object);
    g_auto(lt_heads) heads = {0};
    if (!lt_heads_from_json(&heads, lt_json_get(config, "heads", json_type_array), error)) {
        g_prefix_error(error, "%s/lowtide.json: ", model->name);
        return false;
    }
    size_t n_stored = lt_json_get_int(config, "layers", 0);
    if (n_stored > 0 && model->n_layers > n_stored)
        return lt_fail(error, LT_ERROR_MODEL, "%s: there are only %zu layers", model->name, n_stored);
    if (model->n_layers == 0)
        model->n_layers = n_stored;
    lt_hub_model base = lt_hub_read_pin(named, LT_HUB_CACHE_FIRST);
    if (!lt_model_read_base(model, lt_json_get_bool(config, "needs_base", true) ? &base : NULL, &heads,
                            observer, error))
        return false;
    model->lower_case = lt_json_get_bool(config, "lower_case", false);
    lt_readout *readout = &model->network->readout;
    readout->pooling =
        g_str_equal(lt_json_get_string(config, "pooling", ""), "mean") ? LT_POOL_MEAN : LT_POOL_FIRST;
    readout->embedding_pooling = g_str_equal(lt_json_get_string(config, "embedding_pooling", ""), "first")
                                     ? LT_POOL_FIRST
                                     : LT_POOL_MEAN;
    if (lt_exits_read(model->network, config, error))
        return true;
    g_prefix_error(error, "%s/lowtide.json: ", model->name);
    return false;
}

static bool needs_base(const lt_model *model)
{
    return !model->folder || !g_str_equal(model->base_folder, model->folder->path);
}

bool lt_model_verify_base(const lt_model *model, GError **error)
{
    const lt_json *base = model->folder ? lt_json_get(model->folder->config, "base", json_type_object) : NULL;
    return lt_hub_verify_weights(model->base_folder, model->name, lt_json_get_string(base, "sha256", NULL),
                                 error);
}

static bool read_parameter(lt_model *model, lt_parameter *parameter, const lt_tensors *source, bool is_own,
                           lt_precision precision, GError **error)
{
    const lt_encoder *encoder = &model->network->encoder;
    if (parameter == encoder->words && precision == LT_INT8) {
        g_autofree char *name =
            is_own ? g_strdup(parameter->name) : lt_family_tensor_name(model->family, source, parameter);
        return lt_packing_read_words(model, source, name, error);
    }
    return is_own ? lt_parameter_read(parameter, source, error)
                  : lt_family_import(model->family, source, &encoder->shape, parameter, error);
}

static bool read_weights(lt_model *model, lt_precision precision, GError **error)
{
    g_autofree char *path = lt_model_base_weights(model);
    g_autoptr(lt_tensors) base = needs_base(model) ? lt_tensors_open(path, error) : NULL;
    if (needs_base(model) && (!base || !lt_model_verify_base(model, error)))
        return false;
    lt_network *network = model->network;
    const lt_tensors *own = model->folder ? model->folder->weights : NULL;
    for (size_t i = 0; i < network->parameters->len; i++) {
        lt_parameter *parameter = network->parameters->pdata[i];
        bool is_own = own && (!base || lt_tensors_find(own, parameter->name));
        if (!read_parameter(model, parameter, is_own ? own : base, is_own, precision, error))
            return false;
        lt_tensors_release_pages(is_own ? own : base);
    }
    for (size_t i = 0; own && i < network->linears->len; i++) {
        if (!lt_linear_merge_adapter(network->linears->pdata[i], own, error))
            return false;
        lt_tensors_release_pages(own);
    }
    return true;
}

lt_model *lt_model_open(const char *name, lt_precision precision, const lt_observer *observer, GError **error)
{
    g_autoptr(lt_model) model = g_new0(lt_model, 1);
    model->name = lt_folder_locate(name);
    if (lt_folder_exists(model->name)
            ? !lt_model_read_folder(model, observer, error)
            : !lt_model_read_base(model, &(lt_hub_model){model->name}, NULL, observer, error))
        return NULL;
    if (model->folder && !lt_student_read(model->network, model->folder->config, error)) {
        g_prefix_error(error, "%s/lowtide.json: ", model->name);
        return NULL;
    }
    if (precision == LT_INT8 && lt_packing_map(model))
        return g_steal_pointer(&model);
    if (!read_weights(model, precision, error))
        return NULL;
    if (precision == LT_INT8)
        lt_packing_pack(model, observer);
    return g_steal_pointer(&model);
}

GArray *lt_model_tokenize(const lt_model *model, const char *text, size_t size)
{
    GArray *tokens = g_array_sized_new(FALSE, FALSE, sizeof(lt_token), size / 4 + 4);
    g_autofree char *lower = model->lower_case ? g_strndup(text, size) : NULL;
    if (lower)
        lt_text_lower(lower);
    lt_tokenizer_encode(model->tokenizer, lower ? lower : text, size, tokens);
    return tokens;
}

size_t lt_model_count_windows(const lt_model *model, size_t n_tokens)
{
    return MAX(1, lt_divide_up(n_tokens, model->network->encoder.shape.max_length - 2));
}

size_t lt_token_of_word(const GArray *tokens, lt_span word, size_t from)
{
    while (from < tokens->len && g_array_index(tokens, lt_token, from).span.end <= word.start)
        from++;
    return from;
}

void lt_model_free(lt_model *model)
{
    g_clear_pointer(&model->network, lt_network_free);
    g_clear_pointer(&model->tokenizer, lt_tokenizer_free);
    g_clear_pointer(&model->folder, lt_folder_free);
    g_clear_pointer(&model->packed, lt_tensors_free);
    g_clear_pointer(&model->buffers, g_ptr_array_unref);
    json_object_put(model->base_config);
    g_free(model->base_folder);
    g_free(model->name);
    g_free(model);
}
