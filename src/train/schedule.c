/* A schedule from a recipe's settings. */
#include "train/loop.h"

#include <xxhash.h>

const lt_setting lt_schedule_settings[] = {
    {"epochs", LT_SETTING_COUNT, "4", "Passes over the training data", 1, 1e5},
    {"batch-size", LT_SETTING_COUNT, "16", "Examples a step", 1, 1e5},
    {"learning-rate", LT_SETTING_NUMBER, "5e-5", "The highest learning rate", 1e-9, 10},
    {"warmup", LT_SETTING_NUMBER, "0.06", "The share of steps over which the rate rises; it then falls to 0",
     0, 1},
    {"weight-decay", LT_SETTING_NUMBER, "0.01", "Decoupled weight decay", 0, 10},
    {"clip", LT_SETTING_NUMBER, "1", "The greatest gradient norm; 0 for no limit", 0, 1e6},
    {"patience", LT_SETTING_COUNT, "0",
     "Stop after this many epochs without a better validation; 0 for never", 0, 1e5},
    {"checkpoint-every", LT_SETTING_NUMBER, "120", "Seconds between checkpoints", 0, 1e9},
    {0},
};

lt_schedule lt_schedule_from(const lt_train_request *request, lt_json *record)
{
    const lt_json *settings = request->settings;
    lt_schedule schedule = {
        .epochs = lt_setting_count(settings, "epochs"),
        .batch_size = lt_setting_count(settings, "batch-size"),
        .patience = lt_setting_count(settings, "patience"),
        .learning_rate = lt_setting_number(settings, "learning-rate"),
        .warmup = lt_setting_number(settings, "warmup"),
        .decay = true,
        .optimizer = {lt_setting_number(settings, "weight-decay"), lt_setting_number(settings, "clip")},
        .seed = request->seed,
        .checkpoint = lt_checkpoint_path(request->output),
        .checkpoint_interval_s = lt_setting_number(settings, "checkpoint-every"),
    };
    json_object_object_del(request->settings, "checkpoint-every"); /* it has no bearing on the model */
    const char *identity = lt_json_text(record);
    schedule.fingerprint = XXH3_64bits(identity, strlen(identity));
    return schedule;
}

void lt_schedule_clear(lt_schedule *schedule)
{
    g_clear_pointer(&schedule->checkpoint, g_free);
}
