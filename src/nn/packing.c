#include "nn/packing.h"

#include "nn/packed.h"

/* Shows which channels run large. That is a property of the model, and barely depends on the text. */
static const char *const calibration[] = {
    "I went to the shop on Monday, bought 3 loaves and some milk, and then I forgot them on the bus.",
    "honestly i don't know why i feel so tired and low all the time lol",
    "Is it true that Dr. Okafor's film (\"The Long Road\", 2019) won in Berlin? Wow! That's wonderful "
    "news...",
    "Thanks.",
    "you should talk to someone; things can get better, even if it seems awful right now. My mother never "
    "slept "
    "well either - she worked nights at the hospital for years, and we hardly saw her.",
    "no",
    "The committee's unanimous decision: prices will rise by 4.5% in the north/east, because nobody "
    "objected.",
};

static lt_packed form_of(lt_model *model)
{
    const lt_json *config = model->folder ? model->folder->config : NULL;
    const lt_json *base = lt_json_get(config, "base", json_type_object);
    lt_network *network = model->network;
    return (lt_packed){
        .weights_path = lt_model_base_weights(model),
        .description = g_strjoin(" ", lt_json_text(model->base_config),
                                 lt_json_get_string(config, "weights_checksum", ""),
                                 lt_json_get_string(base, "sha256", ""), NULL),
        .linears = network->linears,
        .parameters = network->parameters,
        .words = network->encoder.words,
        .words_bf16 = &network->encoder.words_bf16,
        .mapped = &model->packed,
        .buffers = &model->buffers,
    };
}

bool lt_packing_map(lt_model *model)
{
    g_auto(lt_packed) form = form_of(model);
    return lt_packed_map(&form);
}

bool lt_packing_read_words(lt_model *model, const lt_tensors *tensors, const char *name, GError **error)
{
    g_auto(lt_packed) form = form_of(model);
    return lt_packed_read_words(&form, tensors, name, error);
}

static void calibrate_network(const lt_model *model, const lt_network *network)
{
    g_autoptr(lt_pass) pass = lt_pass_new(network);
    size_t max_length = network->encoder.shape.max_length;
    for (size_t i = 0; i < G_N_ELEMENTS(calibration); i++) {
        g_autoptr(GArray) tokens = lt_model_tokenize(model, calibration[i], strlen(calibration[i]));
        lt_batch_reset(&pass->batch);
        lt_batch_add(&pass->batch, model->tokenizer, (lt_token *)tokens->data,
                     MIN(tokens->len, max_length - 2), NULL, max_length);
        lt_network_forward(network, pass, LT_WANT_STATES);
    }
}

static void calibrate(void *data)
{
    const lt_model *model = data;
    for (const lt_network *network = model->network; network; network = network->student)
        calibrate_network(model, network);
}

void lt_packing_pack(lt_model *model, const lt_observer *observer)
{
    g_auto(lt_packed) form = form_of(model);
    lt_packed_pack(&form, calibrate, model, observer);
}
