#include "train/finetune.h"

#include "train/outputs.h"

const lt_setting lt_finetune_settings[] = {
    {"base", LT_SETTING_TEXT, "sentence-transformers/all-MiniLM-L6-v2",
     "The encoder to start from: a hub name or a folder"},
    {"lora", LT_SETTING_COUNT, "0", "Train adapters of this rank; 0 trains every weight", 0, 512},
    {"freeze", LT_SETTING_COUNT, "0", "Leave this many of the lowest layers as they are", 0, 256},
    {"mean-pooling", LT_SETTING_FLAG, NULL, "The heads read the mean of the tokens, not the first"},
    {"dropout", LT_SETTING_NUMBER, "-1", "The dropout rate; -1 for the base model's own", -1, 0.9},
    {"head-rate", LT_SETTING_NUMBER, "1", "Multiplies the learning rate of the heads", 1e-3, 1e3},
    {"fp32", LT_SETTING_FLAG, NULL, "Multiply in fp32 even where the CPU has bfloat16"},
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

/* A regression output is learnt at mean 0 and deviation 1, whatever the units of its targets. */
typedef struct {
    float mean, deviation;
} standard;

static standard standard_of(const lt_dataset *dataset, size_t output)
{
    double count = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < dataset->examples->len; i++) {
        double target = lt_dataset_at(dataset, i)->targets[output];
        if (!isnan(target))
            count++, sum += target, squares += target * target;
    }
    double mean = sum / MAX(count, 1), variance = squares / MAX(count, 1) - mean * mean;
    return (standard){(float)mean, variance > 1e-12 ? (float)sqrt(variance) : 1};
}

static standard *standards_of(const lt_dataset *dataset)
{
    standard *standards = g_new(standard, dataset->heads.n_outputs);
    for (const lt_head *head = dataset->heads.items; head < dataset->heads.items + dataset->heads.count;
         head++)
        for (size_t i = head->offset; head->kind != LT_TOKEN_LABELS && i < head->offset + head->count; i++)
            standards[i] = head->kind == LT_REGRESSION ? standard_of(dataset, i) : (standard){0, 1};
    return standards;
}

static void rescale_targets(const lt_finetune_job *job, const standard *standards, bool back)
{
    const lt_dataset *sets[] = {job->train, job->validation};
    for (size_t set = 0; set < G_N_ELEMENTS(sets); set++)
        for (size_t row = 0; sets[set] && row < sets[set]->examples->len; row++)
            for (size_t i = 0; i < sets[set]->heads.n_outputs; i++) {
                float *target = &lt_dataset_at(sets[set], row)->targets[i];
                *target = back ? *target * standards[i].deviation + standards[i].mean
                               : (*target - standards[i].mean) / standards[i].deviation;
            }
}

static void restore_units(lt_linear *classifier, const standard *standards)
{
    for (size_t out = 0; out < classifier->n_out; out++) {
        for (size_t in = 0; in < classifier->n_in; in++)
            classifier->weight->values[out * classifier->n_in + in] *= standards[out].deviation;
        classifier->bias->values[out] =
            classifier->bias->values[out] * standards[out].deviation + standards[out].mean;
    }
}

static bool add_base_embeddings(const lt_train_request *request, lt_dataset *dataset, GError **error)
{
    g_autoptr(lt_model) base =
        lt_model_open(lt_json_get_string(request->settings, "base", NULL), LT_INT8, request->observer, error);
    if (!base)
        return false;
    lt_dataset_embed(dataset, base, request->pool, request->observer);
    return true;
}

static lt_json *fit(const lt_train_request *request, const lt_finetune_job *job, const lt_model *model,
                    lt_json *record, GError **error)
{
    bool bf16 = !lt_json_get_bool(request->settings, "fp32", false);
    g_autoptr(lt_objective) train = lt_objective_new(
        model, job->train, &(lt_objective_options){job->vary, job->embedding_weight, bf16}, request->pool);
    g_autoptr(lt_objective) validation =
        job->validation
            ? lt_objective_new(model, job->validation, &(lt_objective_options){.bf16 = bf16}, request->pool)
            : NULL;
    g_auto(lt_schedule) schedule = lt_schedule_from(request, record);
    lt_trainee trainee = {model->network->parameters, lt_objective_count(train), step,
                          validation ? validate : NULL, &(objectives){train, validation}};
    return lt_train(&trainee, &schedule, request->pool, request->observer, error);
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
    if (job->embedding_weight > 0 && !add_base_embeddings(request, job->train, error))
        return NULL;
    lt_adaptation adaptation = {
        .rank = (int)lt_json_get_int(settings, "lora", 0),
        .frozen_layers = lt_json_get_int(settings, "freeze", 0),
        .mean_pooling = lt_json_get_bool(settings, "mean-pooling", false),
        .dropout = lt_json_get_number(settings, "dropout", -1),
        .head_rate = lt_json_get_number(settings, "head-rate", 1),
        .seed = request->seed,
    };
    g_autoptr(lt_model) model = lt_model_start(lt_json_get_string(settings, "base", NULL), &job->train->heads,
                                               &adaptation, request->observer, error);
    if (!model)
        return NULL;
    g_autofree standard *standards = standards_of(job->train);
    rescale_targets(job, standards, false);
    lt_json *history = fit(request, job, model, record, error);
    rescale_targets(job, standards, true);
    if (!history)
        return NULL;
    lt_json_set(record, "training", history);
    restore_units(&model->network->classifier, standards);
    return g_steal_pointer(&model);
}
