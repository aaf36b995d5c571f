#include "recipes/symptoms/recipe.h"

#include "jobs/utterance/symptoms.h"
#include "recipes/symptoms/adaptation.h"
#include "recipes/symptoms/calibration.h"
#include "recipes/symptoms/public.h"
#include "recipes/symptoms/rows.h"
#include "recipes/symptoms/sampling.h"
#include "recipes/symptoms/teaching.h"
#include "recipes/symptoms/variation.h"
#include "train/finetune.h"

/* The other symptoms' stances weigh 1. Severity and kinds are means over outputs that are mostly missing. */
static const float OVERALL_WEIGHT = 0.5F, SEVERITY_WEIGHT = 4, INTENSITY_WEIGHT = 1;
static const float SUICIDAL_WEIGHT = 2, KINDS_WEIGHT = 6, URGENCY_WEIGHT = 1;
/* A trained model needs smaller steps than fresh adapters do. */
static const double ADAPTATION_RATE_SHARE = 0.25;

static const lt_setting settings[] = {
    {"teacher", LT_SETTING_TEXT, NULL, "A symptom model to distil", .placeholder = "MODEL"},
    {"teacher-share", LT_SETTING_NUMBER, "0.4", "The teacher's share in a labelled row's targets", 0, 1},
    {"unlabelled", LT_SETTING_COUNT, "0", "Further --public sentences for the teacher to label", 0, 1e8},
    {"suicidal-threshold", LT_SETTING_NUMBER, "0.25", "The suicidal score from which a sentence is flagged",
     0.001, 1},
    {"rehearsal", LT_SETTING_COUNT, "2500",
     "With a Lowtide model as --base, rows of ours to rehearse; 0 trains on yours alone", 0, 1e8},
    {"hard-share", LT_SETTING_NUMBER, "1",
     "With --rehearsal 0, the share of rows to train on, mostly those that --base gets wrong", 0.2, 1},
    {"base-share", LT_SETTING_NUMBER, "0",
     "The share of a Lowtide --base in the result, whose weights are averaged with the trained ones", 0, 1},
    {"keep-embedding", LT_SETTING_NUMBER, "1", "How strongly the embedding is held near the base model's", 0,
     100},
    {"languages", LT_SETTING_LIST, "en", "The languages that the model will support",
     .placeholder = "CODE,..."},
    {"layers", LT_SETTING_COUNT, "0", "Keep only this many of the base's layers; 0 keeps all", 0, 256},
    {"exit-every", LT_SETTING_COUNT, "2", "Layers between early exits; 0 for none", 0, 256},
    {0},
};

static void weigh_heads(lt_dataset *dataset)
{
    dataset->heads.items[LT_SUICIDAL].weight = SUICIDAL_WEIGHT;
    dataset->heads.items[LT_KINDS_HEAD].weight = KINDS_WEIGHT;
    dataset->heads.items[LT_URGENCY_HEAD].weight = URGENCY_WEIGHT;
    dataset->heads.items[LT_OVERALL].weight = OVERALL_WEIGHT;
    dataset->heads.items[LT_SEVERITY_HEAD].weight = SEVERITY_WEIGHT;
    dataset->heads.items[LT_INTENSITY_HEAD].weight = INTENSITY_WEIGHT;
}

static bool distil(const lt_train_request *request, const lt_symptom_rows *rows, GError **error)
{
    const char *name = lt_setting_text(request->settings, "teacher");
    size_t n_unlabelled = lt_setting_count(request->settings, "unlabelled");
    if (!name)
        return n_unlabelled == 0 || lt_fail(error, LT_ERROR_USAGE, "--unlabelled needs --teacher");
    g_autoptr(lt_model) teacher = lt_symptom_model_open(request, "teacher", LT_INT8, error);
    if (!teacher)
        return false;
    lt_public_texts_add_unlabelled(rows->public_texts, rows->public_texts, rows->train, n_unlabelled,
                                   request->seed);
    lt_symptom_corpus_teach(rows->train, teacher, lt_setting_number(request->settings, "teacher-share"),
                            request->pool, request->observer);
    return true;
}

static bool check_variety(const lt_dataset *train, const char *path, GError **error)
{
    size_t n_present = 0;
    for (size_t row = 0; row < train->examples->len; row++)
        n_present +=
            lt_head_best(&train->heads.items[LT_OVERALL], lt_dataset_at(train, row)->targets) == LT_PRESENT;
    if (n_present == 0 || n_present == train->examples->len)
        return lt_fail(error, LT_ERROR_INPUT,
                       "%s: training needs rows with a present symptom and rows without one; with a yes or "
                       "no alone, adapt --base default",
                       path);
    return true;
}

static lt_model *fit(const lt_train_request *request, lt_dataset *train, lt_dataset *validation,
                     lt_json *record, GError **error)
{
    weigh_heads(train);
    if (validation)
        weigh_heads(validation);
    lt_finetune_job job = {.train = train,
                           .validation = validation,
                           .vary = lt_vary_symptom_example,
                           .embedding_weight = lt_setting_number(request->settings, "keep-embedding"),
                           .base_share = lt_setting_number(request->settings, "base-share"),
                           .n_layers = lt_setting_count(request->settings, "layers"),
                           .exit_every = lt_setting_count(request->settings, "exit-every"),
                           .lower_case = true};
    return lt_finetune(request, &job, record, error);
}

static lt_model *adapt(const lt_train_request *request, const lt_dataset *own, lt_json *record,
                       GError **error)
{
    double rate = ADAPTATION_RATE_SHARE * lt_setting_number(request->settings, "learning-rate");
    lt_json_set(request->settings, "learning-rate", json_object_new_double(rate));
    g_auto(lt_symptom_adaptation) adaptation = {0};
    g_autoptr(lt_model) model = lt_symptom_adaptation_start(&adaptation, request, own, error)
                                    ? fit(request, adaptation.train, NULL, record, error)
                                    : NULL;
    return model && lt_symptom_adaptation_finish(&adaptation, request, model, record, error)
               ? g_steal_pointer(&model)
               : NULL;
}

static bool keep_hard_rows(const lt_train_request *request, lt_dataset *train, GError **error)
{
    double share = lt_setting_number(request->settings, "hard-share");
    if (share >= 1)
        return true;
    g_autoptr(lt_model) base = lt_symptom_model_open(request, "base", LT_INT8, error);
    if (!base)
        return false;
    if (!lt_symptom_heads_have_kinds(&base->network->heads))
        return lt_fail(error, LT_ERROR_MODEL, "%s: --hard-share needs a base that tells kinds", base->name);
    weigh_heads(train);
    lt_symptom_corpus_keep_hard(train, base, share, request->seed, request->pool, request->observer);
    return true;
}

static lt_model *train_anew(const lt_train_request *request, const lt_symptom_rows *rows, lt_json *record,
                            GError **error)
{
    g_auto(GStrv) languages = lt_setting_list(request->settings, "languages");
    lt_dataset *train = rows->train, *validation = rows->validation;
    /* The teacher comes before the frames, since it may be no better at telling whose words a quotation
     * holds. */
    if (!check_variety(train, request->data[0], error) || !distil(request, rows, error) ||
        !lt_symptom_rows_add_derived(rows, request, error) || !keep_hard_rows(request, train, error))
        return NULL;
    lt_model *model = fit(request, train, validation->examples->len ? validation : NULL, record, error);
    if (model && validation->examples->len)
        lt_symptom_model_calibrate(model, validation,
                                   (float)lt_setting_number(request->settings, "suicidal-threshold"),
                                   request->scores, record, request->pool);
    lt_json *codes = lt_json_set_array(record, "languages");
    for (char **code = languages; *code; code++)
        lt_json_append_text(codes, *code);
    return model;
}

static bool is_adaptation(const lt_train_request *request)
{
    g_autofree char *base = lt_folder_locate(lt_setting_text(request->settings, "base"));
    return lt_folder_exists(base) && lt_setting_count(request->settings, "rehearsal") > 0;
}

static bool run(const lt_train_request *request, lt_json *record, GError **error)
{
    g_auto(lt_symptom_rows) rows = {0};
    if (!lt_symptom_rows_load(&rows, request, error))
        return false;
    g_autoptr(lt_model) model = is_adaptation(request) ? adapt(request, rows.train, record, error)
                                                       : train_anew(request, &rows, record, error);
    if (!model)
        return false;
    lt_symptom_settings_hide_paths(request);
    return lt_model_save(model, request->output, record, LT_F16, error);
}

const lt_recipe lt_symptoms_recipe = {
    "symptoms",
    "TABLE...",
    "Adapt the default model to your own rows (--base default), or train one like it",
    {lt_symptom_rows_settings, settings, lt_finetune_settings, lt_schedule_settings},
    "base=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 lora=48 mean-pooling=true dropout=0.05 "
    "learning-rate=5e-4 "
    "head-rate=3 batch-size=24",
    run,
};
