#include "train/predictor.h"

#include "train/classical.h"

static bool open_encoder(lt_predictor *predictor, lt_precision precision, const lt_observer *observer,
                         GError **error)
{
    lt_model *model = lt_model_open(predictor->name, precision, observer, error);
    if (!model)
        return false;
    predictor->encoder = predictor->state = model;
    predictor->heads = &model->network->heads;
    predictor->config = model->folder ? model->folder->config : NULL;
    return true;
}

static void close_encoder(void *model)
{
    lt_model_free(model);
}

static void *new_runner(const lt_predictor *predictor, lt_pool *pool)
{
    return lt_runner_new(predictor->encoder, pool);
}

static void free_runner(void *runner)
{
    lt_runner_free(runner);
}

static const lt_result *run_encoder(void *runner, const lt_text *texts, size_t count, lt_wants wants)
{
    return lt_runner_run(runner, texts, count, wants);
}

static const lt_predictor_kind encoder_kind = {LT_ENCODER_KIND, open_encoder, close_encoder,
                                               new_runner,      free_runner,  run_encoder};

static const lt_predictor_kind *const kinds[] = {
    &encoder_kind,
    &lt_classical_kind,
};

static const lt_predictor_kind *find_kind(const char *path, GError **error)
{
    if (!lt_folder_exists(path))
        return &encoder_kind;
    g_autoptr(lt_json) config = lt_folder_read_config(path, error);
    if (!config)
        return NULL;
    const char *kind = lt_json_get_string(config, "kind", "unknown");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kinds[i]->kind, kind))
            return kinds[i];
    lt_fail(error, LT_ERROR_MODEL, "%s: a model of the kind \"%s\" does not score single texts", path, kind);
    return NULL;
}

lt_predictor *lt_predictor_open(const char *name, lt_precision precision, const lt_observer *observer,
                                GError **error)
{
    g_autoptr(lt_predictor) predictor = g_new0(lt_predictor, 1);
    predictor->name = lt_folder_locate(name);
    predictor->kind = find_kind(predictor->name, error);
    if (!predictor->kind || !predictor->kind->open(predictor, precision, observer, error))
        return NULL;
    return g_steal_pointer(&predictor);
}

void lt_predictor_free(lt_predictor *predictor)
{
    if (predictor->state)
        predictor->kind->close(predictor->state);
    g_free(predictor->name);
    g_free(predictor);
}

GPtrArray *lt_predictors_open(char *const *names, lt_precision precision, const lt_observer *observer,
                              GError **error)
{
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func((GDestroyNotify)lt_predictor_free);
    for (size_t i = 0; i == 0 || (names && names[i]); i++) {
        lt_predictor *model = lt_predictor_open(names ? names[i] : NULL, precision, observer, error);
        if (!model)
            return NULL;
        g_ptr_array_add(models, model);
    }
    return g_steal_pointer(&models);
}

lt_inference *lt_inference_new(const lt_predictor *predictor, lt_pool *pool)
{
    return g_memdup2(&(lt_inference){predictor, predictor->kind->new_scratch(predictor, pool)},
                     sizeof(lt_inference));
}

void lt_inference_free(lt_inference *inference)
{
    inference->predictor->kind->free_scratch(inference->scratch);
    g_free(inference);
}

const lt_result *lt_inference_run(lt_inference *inference, const lt_text *texts, size_t count, lt_wants wants)
{
    return inference->predictor->kind->run(inference->scratch, texts, count, wants);
}
