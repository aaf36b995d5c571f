/* Fine-tuning an encoder on any labelled table. */
#include "recipes/recipes.h"

#include "train/finetune.h"
#include "train/splits.h"

static bool train(const lt_train_request *request, const lt_splits *splits, lt_json *record, GError **error)
{
    g_autoptr(lt_model) model =
        lt_finetune(request, &(lt_finetune_job){splits->train, splits->validation}, record, error);
    return model && lt_model_save(model, request->output, record, LT_F32, error);
}

bool lt_text_recipe_run(const lt_train_request *request, lt_json *record, GError **error)
{
    g_autoptr(lt_splits) splits = lt_splits_load(request, request->recipe->data, record, error);
    return splits && train(request, splits, record, error) && lt_splits_score(splits, request, record, error);
}

const lt_recipe lt_text_recipe = {
    .name = "text",
    .arguments = "TABLE...|DIR",
    .summary = "Fine-tune an encoder on your own classes, numbers or word tags",
    .settings = {lt_target_settings, lt_split_settings, lt_finetune_settings, lt_schedule_settings},
    .defaults = "learning-rate=1e-4 head-rate=10", /* a few hundred rows are too few steps for lower rates */
    .run = lt_text_recipe_run,
};
