/* The models of "Are You Depressed? Analyze User Utterances to Detect Depressive Emotions Using DistilBERT".
 * Each recipe is the general text recipe with the paper's labels and settings. The paper's everyday sentences
 * have capitals and its symptom sentences have none, so every model reads lower case. */
#include "recipes/recipes.h"

#include "jobs/utterance/symptoms.h"
#include "train/finetune.h"
#include "train/splits.h"

#define PAPER_SETTINGS                                                                                  \
    "base=distilbert/distilbert-base-uncased epochs=5 batch-size=8 learning-rate=5e-5 lower-case=true " \
    "test-share=0.2"

/* In the order of lt_symptom_names, which is the DSM-5's. */
static const char *const class_names[LT_N_SYMPTOMS + 1] = {"depressed",
                                                           "lethargic",
                                                           "appetite/weight problem",
                                                           "sleep disorder",
                                                           "emotional instability",
                                                           "fatigue",
                                                           "excessive guilt/worthlessness",
                                                           "cognitive problems",
                                                           "suicidal thoughts",
                                                           "daily"};
static const size_t most_rows[LT_N_SYMPTOMS + 1] = {30000, 0, 0, 0, 0, 0, 20000, 10000, 25000, 20000};

static const lt_setting value_settings[] = {
    {"value", LT_SETTING_TEXT, NULL, "The column to learn, if it has none of the usual names",
     .placeholder = "COLUMN"},
    {0},
};

static const lt_setting class_settings[] = {
    {"label", LT_SETTING_TEXT, NULL,
     "The column of classes: A1 to A9 and daily, or their names (default: label)", .placeholder = "COLUMN"},
    {"logit-threshold", LT_SETTING_NUMBER, "3", "`labels` lists each symptom whose logit is above this", -100,
     100},
    {0},
};

/* The recipe's one target: in the column that the user named, or else in the first of `usual` that there is.
 */
static lt_target *only_target(lt_targets *targets, const char *name, lt_head_kind kind,
                              const char *const *usual, const GPtrArray *records)
{
    while (usual[1] && !lt_records_have_column(records, *usual))
        usual++;
    g_autofree char *column = g_strdup(targets->len ? ((lt_target *)targets->pdata[0])->column : *usual);
    g_ptr_array_set_size(targets, 0);
    return lt_targets_add(targets, name, kind, column);
}

/* Scores from 0 to 1, or raw Best-Worst scores from -1 to 1, go onto the scale of 0 to 16. */
static bool choose_intensity(lt_targets *targets, const GPtrArray *records, GError **error)
{
    lt_target *target =
        only_target(targets, "intensity", LT_REGRESSION,
                    (const char *[]){"score16", "intensity", "score01", "score", NULL}, records);
    double least = 0, most = 0;
    for (size_t i = 0; i < records->len; i++) {
        double value;
        if (!lt_record_number(records->pdata[i], target->column, &value, error))
            return false;
        least = fmin(least, value);
        most = fmax(most, fabs(value));
    }
    if (most <= 1) {
        target->shift = least < 0 ? LT_MAX_INTENSITY / 2.0 : 0;
        target->scale = LT_MAX_INTENSITY - target->shift;
    }
    return true;
}

/* `lowtide corpus label` writes the last two. The paper counts a denied symptom as not depressed. */
static void add_not_depressed(lt_target *target, const char *meaning)
{
    static const char *const names[] = {"not depressed", "daily", "none", "denied"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        lt_json_set_string(target->aliases, names[i], meaning);
}

/* The paper fits a regression here too, with 0 for depressed. */
static bool choose_pool(lt_targets *targets, const GPtrArray *records, G_GNUC_UNUSED GError **error)
{
    lt_target *target = only_target(targets, "not_depressed", LT_REGRESSION,
                                    (const char *[]){"label", "pool", NULL}, records);
    target->aliases = json_object_new_object();
    lt_json_set_string(target->aliases, "depressed", "0");
    lt_json_set_string(target->aliases, "depressed_mood", "0");
    add_not_depressed(target, "1");
    return true;
}

static bool choose_classes(lt_targets *targets, const GPtrArray *records, GError **error)
{
    lt_target *target = only_target(targets, "label", LT_ONE_LABEL, (const char *[]){"label", NULL}, records);
    target->aliases = json_object_new_object();
    for (size_t i = 0; i <= LT_N_SYMPTOMS; i++)
        lt_target_add_class(target, class_names[i]);
    for (size_t i = 0; i < LT_N_SYMPTOMS; i++) {
        lt_json_set_string(target->aliases, (char[]){'a', (char)('1' + i), '\0'}, class_names[i]);
        lt_json_set_string(target->aliases, lt_symptom_names[i], class_names[i]);
    }
    add_not_depressed(target, class_names[LT_N_SYMPTOMS]);
    target->settled = true;
    /* Reading now, with the classes fixed, refuses any other. */
    g_autoptr(lt_dataset) trial = lt_targets_read_all(targets, records, NULL, NULL, error);
    return trial != NULL;
}

static bool run(const lt_train_request *request, lt_json *record, GError **error)
{
    lt_json_set_string(record, "language", "en");
    if (request->recipe == &lt_aud_dsm5_recipe) {
        lt_json_set_number(record, "logit_threshold", lt_setting_number(request->settings, "logit-threshold"),
                           9);
        lt_json *symptoms = lt_json_set_object(record, "symptom_classes");
        for (size_t i = 0; i < LT_N_SYMPTOMS; i++)
            lt_json_set_string(symptoms, lt_symptom_names[i], class_names[i]);
    }
    return lt_text_recipe_run(request, record, error);
}

const lt_recipe lt_aud_bws_recipe = {
    .name = "aud-bws",
    .arguments = "TABLE...|DIR",
    .summary = "The AuD paper's depressive intensity, from 0 to 16",
    .settings = {value_settings, lt_split_settings, lt_finetune_settings, lt_schedule_settings},
    .defaults = PAPER_SETTINGS,
    .run = run,
    .data = &(const lt_split_plan){choose_intensity},
};

const lt_recipe lt_aud_binary_recipe = {
    .name = "aud-bws-binary",
    .arguments = "TABLE...|DIR",
    .summary = "The AuD paper's control: 0 for depressed and 1 for not",
    .settings = {value_settings, lt_split_settings, lt_finetune_settings, lt_schedule_settings},
    .defaults = PAPER_SETTINGS,
    .run = run,
    .data = &(const lt_split_plan){choose_pool},
};

const lt_recipe lt_aud_dsm5_recipe = {
    .name = "aud-dsm5",
    .arguments = "TABLE...|DIR",
    .summary = "The AuD paper's ten classes: nine symptoms and everyday talk",
    .settings = {class_settings, lt_split_settings, lt_finetune_settings, lt_schedule_settings},
    .defaults = PAPER_SETTINGS " validation-share=0.2",
    .run = run,
    .data = &(const lt_split_plan){choose_classes, most_rows},
};
