#include "train/finetune.h"

#include "train/outputs.h"
#include "train/standards.h"

const lt_setting lt_finetune_settings[] = {
    {"base", LT_SETTING_TEXT, "sentence-transformers/all-MiniLM-L6-v2",
     "The encoder to start from: a hub name or a folder", .placeholder = "MODEL"},
    {"lora", LT_SETTING_COUNT, "0", "Train adapters of this rank; 0 trains every weight", 0, 512},
    {"freeze", LT_SETTING_COUNT, "0", "Leave this many of the lowest layers as they are", 0, 256},
    {"mean-pooling", LT_SETTING_FLAG, NULL, "The heads read the mean of the tokens, not the first"},
    {"dropout", LT_SETTING_NUMBER, "-1", "The dropout rate; -1 for the base model's own", -1, 0.9},
    {"head-rate", LT_SETTING_NUMBER, "1", "Multiplies the learning rate of the heads", 1e-3, 1e3},
    {"fp32", LT_SETTING_FLAG, NULL, "Multiply in fp32 even where 16 bits are faster"},
    {0},
};

typedef struct {
    lt_objective *train, *validation;
} objectives;

static double step(void *data, const size_t *items, size_t count, uint64_t seed)
{
    return lt_objective_step(((objectives *)data)->train, items, count, seed);
}

static double validate(void *data)
{
    return lt_objective_measure(((objectives *)data)->validation);
}

static lt_standard *standards_of(const lt_dataset *dataset)
{
    lt_standard *standards = g_new0(lt_standard, dataset->heads.n_outputs);
    for (size_t i = 0; i < dataset->examples->len; i++)
        lt_standards_observe(standards, &dataset->heads, lt_dataset_at(dataset, i)->targets);
    return standards;
}

static void rescale_targets(const lt_finetune_job *job, const lt_standard *standards, bool back)
{
    const lt_dataset *sets[] = {job->train, job->validation};
    for (size_t set = 0; set < G_N_ELEMENTS(sets); set++)
        for (size_t row = 0; sets[set] && row < sets[set]->examples->len; row++)
            for (size_t i = 0; i < sets[set]->heads.n_outputs; i++) {
                float *target = &lt_dataset_at(sets[set], row)->targets[i];
                *target = (back ? lt_standard_undo : lt_standard_apply)(&standards[i], *target);
            }
}

/* An even sample of the examples holds the embedding in place, and each of them weighs for those it skips. */
static size_t embedding_stride(const lt_dataset *dataset)
{
    enum { SAMPLE_SIZE = 20000 };
    return dataset->examples->len / SAMPLE_SIZE + 1;
}

static bool add_base_embeddings(const lt_train_request *request, lt_dataset *dataset, GError **error)
{
    g_autoptr(lt_model) base =
        lt_model_open(lt_setting_text(request->settings, "base"), LT_INT8, request->observer, error);
    if (!base)
        return false;
    g_autoptr(lt_dataset) sample = lt_dataset_new(&dataset->heads);
    size_t stride = embedding_stride(dataset);
    for (size_t i = 0; i < dataset->examples->len; i += stride)
        lt_dataset_add_copy(sample, lt_dataset_at(dataset, i));
    lt_dataset_embed(sample, base, request->pool, request->observer);
    for (size_t i = 0; i < sample->examples->len; i++)
        lt_dataset_at(dataset, i * stride)->embedding = g_steal_pointer(&lt_dataset_at(sample, i)->embedding);
    return true;
}

static lt_json *fit(const lt_train_request *request, const lt_finetune_job *job, const lt_model *model,
                    lt_json *record, GError **error)
{
    bool narrow = !lt_setting_flag(request->settings, "fp32");
    double embedding_weight = job->embedding_weight * (double)embedding_stride(job->train);
    g_autoptr(lt_objective) train = lt_objective_new(
        model, job->train, &(lt_objective_options){job->vary, embedding_weight, narrow}, request->pool);
    g_autoptr(lt_objective) validation =
        job->validation ? lt_objective_new(model, job->validation, &(lt_objective_options){.narrow = narrow},
                                           request->pool)
                        : NULL;
    g_auto(lt_schedule) schedule = lt_schedule_from(request, record);
    lt_trainee trainee = {model->network->parameters, lt_objective_count(train), step,
                          validation ? validate : NULL, &(objectives){train, validation}};
    return lt_train(&trainee, &schedule, request->pool, request->observer, error);
}

/* NULL stands for a frozen parameter. */
static GPtrArray *copy_values(const lt_parameters *parameters)
{
    GPtrArray *copies = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < parameters->len; i++) {
        const lt_parameter *parameter = parameters->pdata[i];
        size_t bytes = parameter->gradient ? lt_parameter_size(parameter) * sizeof(float) : 0;
        g_ptr_array_add(copies, g_memdup2(parameter->values, bytes));
    }
    return copies;
}

static void average_with(const lt_parameters *parameters, const GPtrArray *earlier, float share)
{
    for (size_t i = 0; i < parameters->len; i++) {
        lt_parameter *parameter = parameters->pdata[i];
        const float *values = earlier->pdata[i];
        for (size_t j = 0; values && j < lt_parameter_size(parameter); j++)
            parameter->values[j] += share * (values[j] - parameter->values[j]);
    }
}

lt_model *lt_finetune(const lt_train_request *request, const lt_finetune_job *job, lt_json *record,
                      GError **error)
{
    const lt_json *settings = request->settings;
    lt_json *data = lt_json_get(record, "data", json_type_object);
    data = data ? data : lt_json_set_object(record, "data");
    lt_json_set(data, "train", lt_dataset_describe(job->train));
    if (job->validation)
        lt_json_set(data, "validation", lt_dataset_describe(job->validation));
    lt_adaptation adaptation = {
        .rank = (int)lt_setting_count(settings, "lora"),
        .frozen_layers = lt_setting_count(settings, "freeze"),
        .n_layers = job->n_layers,
        .mean_pooling = lt_setting_flag(settings, "mean-pooling"),
        .exit_every = job->exit_every,
        .lower_case = job->lower_case,
        .dropout = lt_setting_number(settings, "dropout"),
        .head_rate = lt_setting_number(settings, "head-rate"),
        .seed = request->seed,
    };
    g_autoptr(lt_model) model = lt_model_start(lt_setting_text(settings, "base"), &job->train->heads,
                                               &adaptation, request->observer, error);
    if (!model)
        return NULL;
    if (job->base_share > 0 && !model->folder) {
        lt_fail(error, LT_ERROR_USAGE, "--base-share needs a --base that Lowtide has trained");
        return NULL;
    }
    if (job->embedding_weight > 0 && !add_base_embeddings(request, job->train, error))
        return NULL;
    g_autofree lt_standard *standards = standards_of(job->train);
    const lt_network *network = model->network;
    for (size_t i = 0; model->folder && i <= network->n_exits; i++)
        lt_standards_remove_units(standards, &lt_network_classifier(network, i)->output);
    lt_json_set_int(request->settings, "lora", adaptation.rank);
    lt_json_set_int(request->settings, "freeze", (int64_t)adaptation.frozen_layers);
    g_autoptr(GPtrArray) of_base = job->base_share > 0 ? copy_values(network->parameters) : NULL;
    rescale_targets(job, standards, false);
    lt_json *history = fit(request, job, model, record, error);
    rescale_targets(job, standards, true);
    if (!history)
        return NULL;
    lt_json_set(record, "training", history);
    if (of_base)
        average_with(network->parameters, of_base, (float)job->base_share);
    for (size_t i = 0; i <= network->n_exits; i++)
        lt_standards_restore_units(standards, &lt_network_classifier(network, i)->output);
    return g_steal_pointer(&model);
}
