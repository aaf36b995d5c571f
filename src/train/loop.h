/* The one training loop: shuffled batches, warm-up and decay, validation, early stopping and checkpoints.
 * The weights follow from the seed alone, whatever the thread count, and whether or not the run was resumed.
 */
#pragma once

#include "nn/optimizer.h"
#include "train/recipe.h"

typedef struct {
    lt_parameters *parameters;
    size_t n_examples;
    /* Sets the gradients for these examples and gives their mean loss. All chance comes from `seed`. */
    double (*step)(void *data, const size_t *examples, size_t count, uint64_t seed);
    /* May be NULL. Lower is better; the best epoch's weights are kept. */
    double (*validate)(void *data);
    void *data;
} lt_trainee;

typedef struct {
    size_t epochs, batch_size;
    size_t patience; /* stop after this many epochs without a better validation; 0: never */
    double learning_rate;
    double warmup; /* the share of the steps over which the rate rises */
    bool decay;    /* the rate then falls linearly to 0 */
    lt_optimizer_options optimizer;
    uint64_t seed;
    char *checkpoint; /* a path, or NULL */
    double checkpoint_interval_s;
    uint64_t fingerprint; /* of the data and settings: only a checkpoint of the same run is resumed */
} lt_schedule;

/* epochs, batch-size, learning-rate, warmup, weight-decay, clip, patience and checkpoint-every. */
extern const lt_setting lt_schedule_settings[];
/* The schedule that a request with those settings asks for. `record` must describe the data by now. */
lt_schedule lt_schedule_from(const lt_train_request *request, lt_json *record);
void lt_schedule_clear(lt_schedule *schedule);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_schedule, lt_schedule_clear)

/* Where the run that will write this model folder keeps its checkpoint. */
char *lt_checkpoint_path(const char *output);

/* Gives {"steps", "best_epoch", "epochs": [{"epoch", "loss", "validation"}], "curve": [{"step", "loss"}]}. */
lt_json *lt_train(const lt_trainee *trainee, const lt_schedule *schedule, lt_pool *pool,
                  const lt_observer *observer, GError **error);
