/* `lowtide train student`: makes a symptom model faster. See nn/student.h. */
#include "nn/student.h"
#include "recipes/recipes.h"
#include "recipes/symptoms/exits.h"
#include "recipes/symptoms/public.h"
#include "recipes/symptoms/rows.h"
#include "recipes/symptoms/scores.h"
#include "recipes/symptoms/teaching.h"
#include "recipes/symptoms/variation.h"
#include "train/distillation.h"

/* The other stances weigh 1. The student never decides on kinds or urgency, which only help it to learn. */
static const float SUICIDAL_WEIGHT = 3, SEVERITY_WEIGHT = 4, INTENSITY_WEIGHT = 0.2F;
static const float KINDS_WEIGHT = 0.5F, URGENCY_WEIGHT = 0.1F;

static const lt_setting settings[] = {
    {"teacher", LT_SETTING_TEXT, "default", "The symptom model; a student that it has is trained further",
     .placeholder = "MODEL"},
    {"layers", LT_SETTING_COUNT, "8", "A new student's layers", 1, 256},
    {"heads", LT_SETTING_COUNT, "6", "Its attention heads in each layer", 1, 256},
    {"columns", LT_SETTING_COUNT, "512", "Its feed-forward columns in each layer", 1, 1e5},
    {"texts", LT_SETTING_SOURCES, NULL, "Tables of further texts, which need no labels",
     .placeholder = "FILE,..."},
    {"sentences", LT_SETTING_COUNT, "110000", "Sentences to add from --texts", 0, 1e8},
    {"keep-states", LT_SETTING_NUMBER, "20", "How strongly the student's states are held near the teacher's",
     0.01, 1000},
    {0},
};

static bool add_rows(const lt_train_request *request, const lt_symptom_rows *rows, GError **error)
{
    g_auto(GStrv) paths = lt_setting_list(request->settings, "texts");
    g_autoptr(GHashTable) texts = lt_public_texts_load(paths, request->observer, error);
    if (!texts || !lt_symptom_rows_add_derived(rows, request, error))
        return false;
    lt_public_texts_add_unlabelled(rows->public_texts, texts, rows->train,
                                   lt_setting_count(request->settings, "sentences"), request->seed);
    lt_head *heads = rows->train->heads.items;
    heads[LT_SUICIDAL].weight = SUICIDAL_WEIGHT;
    heads[LT_SEVERITY_HEAD].weight = SEVERITY_WEIGHT;
    heads[LT_INTENSITY_HEAD].weight = INTENSITY_WEIGHT;
    heads[LT_KINDS_HEAD].weight = KINDS_WEIGHT;
    heads[LT_URGENCY_HEAD].weight = URGENCY_WEIGHT;
    return true;
}

/* In fp32, with a student. */
static lt_model *open_trainee(const lt_train_request *request, GError **error)
{
    g_autoptr(lt_model) model = lt_symptom_model_open(request, "teacher", LT_FP32, error);
    if (!model)
        return NULL;
    lt_student_size size = {.n_layers = lt_setting_count(request->settings, "layers"),
                            .n_heads = lt_setting_count(request->settings, "heads"),
                            .inner = lt_setting_count(request->settings, "columns")};
    const lt_encoder_shape *has = model->network->student ? &model->network->student->encoder.shape : NULL;
    if (!lt_symptom_heads_have_kinds(&model->network->heads))
        lt_fail(error, LT_ERROR_MODEL, "%s: a student needs a teacher that tells kinds", model->name);
    else if (has &&
             (has->n_layers != size.n_layers || has->n_heads != size.n_heads || has->inner != size.inner))
        lt_fail(error, LT_ERROR_USAGE,
                "%s has a student already: train it further with --layers %zu --heads %zu --columns %zu",
                model->name, has->n_layers, has->n_heads, has->inner);
    else if (has || lt_student_add(model->network, size, error))
        return g_steal_pointer(&model);
    return NULL;
}

static void add_scores(const lt_train_request *request, const lt_validation_rows *validation,
                       const lt_findings *findings, const char *name, lt_json *record)
{
    lt_symptom_scores scores =
        lt_symptom_scores_measure(validation->dataset, findings, validation->thresholds);
    lt_symptom_scores_write(&scores, name, request->scores, record);
}

static bool train(const lt_train_request *request, lt_model *model, const lt_symptom_rows *rows,
                  lt_json *record, GError **error)
{
    g_autoptr(lt_model) teacher = lt_symptom_model_open(request, "teacher", LT_INT8, error);
    if (!teacher)
        return false;
    lt_thresholds thresholds = lt_thresholds_read(model->folder->config);
    g_autofree lt_findings *alone = lt_symptom_model_findings(teacher, rows->validation, request->pool);
    lt_validation_rows validation = {
        .dataset = rows->validation, .findings = alone, .thresholds = &thresholds};
    lt_distillation job = {.model = model,
                           .teacher = teacher,
                           .train = rows->train,
                           .vary = lt_vary_symptom_example,
                           .states_weight = (float)lt_setting_number(request->settings, "keep-states"),
                           .forget = lt_symptom_forget_severities};
    if (!lt_symptom_rows_suffice(&validation, error) || !add_rows(request, rows, error) ||
        !lt_distil(request, &job, record, error))
        return false;
    lt_symptom_student_calibrate(model, &validation, request->pool);
    g_autofree lt_findings *together = lt_symptom_model_findings(model, rows->validation, request->pool);
    add_scores(request, &validation, alone, "without_student", record);
    add_scores(request, &validation, together, "with_student", record);
    return true;
}

static bool run(const lt_train_request *request, lt_json *record, GError **error)
{
    g_autoptr(lt_model) model = open_trainee(request, error);
    g_auto(lt_symptom_rows) rows = {0};
    if (!model || !lt_symptom_rows_load(&rows, request, error) ||
        !train(request, model, &rows, record, error))
        return false;
    lt_symptom_settings_hide_paths(request);
    return lt_model_save_student(model, request->output, record, error);
}

const lt_recipe lt_student_recipe = {
    .name = "student",
    .arguments = "TABLE...",
    .summary = "Make a symptom model faster, with a small network that reads each sentence first",
    .settings = {settings, lt_symptom_rows_settings, lt_schedule_settings},
    .defaults = "learning-rate=3e-4 epochs=1 batch-size=32 warmup=0.02 weight-decay=0",
    .run = run,
};
