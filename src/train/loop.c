#include "base/memory.h"
#include "train/run.h"

enum { CURVE_POINTS = 100, RECENT_STEPS = 50 };
static const uint64_t SHUFFLE_STREAMS = 1ULL << 48;

static void clear_run(lt_run *run)
{
    for (size_t i = 0; i < run->trainee->parameters->len; i++)
        g_free(run->best[i]);
    g_free(run->best);
    g_array_unref(run->losses);
    g_array_unref(run->validations);
    lt_optimizer_free(run->optimizer);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_run, clear_run)

static size_t steps_per_epoch(const lt_run *run)
{
    return lt_divide_up(run->trainee->n_examples, run->schedule->batch_size);
}

static double rate_at(const lt_schedule *schedule, size_t step, size_t n_steps)
{
    double rising = floor(schedule->warmup * (double)n_steps);
    if ((double)step < rising)
        return schedule->learning_rate * (double)(step + 1) / rising;
    return schedule->learning_rate *
           (schedule->decay ? (double)(n_steps - step) / ((double)n_steps - rising) : 1);
}

static double mean_loss(const lt_run *run, size_t start, size_t end)
{
    double total = 0;
    for (size_t i = start; i < end; i++)
        total += g_array_index(run->losses, float, i);
    return total / (double)(end - start);
}

/* From 1; 0 before any validation. */
static size_t best_epoch(const lt_run *run)
{
    const float *validations = (const float *)run->validations->data;
    size_t best = 0;
    for (size_t epoch = 1; epoch <= run->validations->len; epoch++)
        if (best == 0 || validations[epoch - 1] < validations[best - 1])
            best = epoch;
    return best;
}

static bool has_ended(const lt_run *run)
{
    size_t patience = run->schedule->patience;
    return run->losses->len >= run->schedule->epochs * steps_per_epoch(run) ||
           (patience > 0 && run->validations->len >= best_epoch(run) + patience);
}

static void end_epoch(lt_run *run)
{
    float validation = (float)run->trainee->validate(run->trainee->data);
    g_array_append_val(run->validations, validation);
    for (size_t i = 0; best_epoch(run) == run->validations->len && i < run->trainee->parameters->len; i++) {
        const lt_parameter *p = run->trainee->parameters->pdata[i];
        g_clear_pointer(&run->best[i], g_free);
        if (p->gradient && !has_ended(run))
            run->best[i] = g_memdup2(p->values, lt_parameter_size(p) * sizeof(float));
    }
}

static void report_progress(const lt_run *run, const lt_observer *observer)
{
    size_t done = run->losses->len, per_epoch = steps_per_epoch(run);
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "epoch %zu, loss %.4f", (done - 1) / per_epoch + 1,
                    mean_loss(run, done - MIN(done, RECENT_STEPS), done));
    if (run->validations->len > 0)
        g_string_append_printf(note, ", validation %.4f",
                               g_array_index(run->validations, float, run->validations->len - 1));
    size_t total = has_ended(run) ? done : per_epoch * run->schedule->epochs;
    lt_observer_progress(observer, "training", (double)done, (double)total, note->str);
}

static bool take_step(lt_run *run, const size_t *order, lt_pool *pool, GError **error)
{
    const lt_schedule *schedule = run->schedule;
    size_t step = run->losses->len, per_epoch = steps_per_epoch(run),
           first = step % per_epoch * schedule->batch_size;
    float loss = (float)run->trainee->step(run->trainee->data, order + first,
                                           MIN(schedule->batch_size, run->trainee->n_examples - first),
                                           lt_random_new(schedule->seed, step + 1).state);
    if (!isfinite(loss) || !lt_optimizer_step(run->optimizer, step + 1,
                                              rate_at(schedule, step, schedule->epochs * per_epoch), pool))
        return lt_fail(error, LT_ERROR_INPUT, "training diverged at step %zu; lower --learning-rate",
                       step + 1);
    g_array_append_val(run->losses, loss);
    if (run->trainee->validate && run->losses->len % per_epoch == 0)
        end_epoch(run);
    return true;
}

static lt_json *describe(const lt_run *run)
{
    size_t n_steps = run->losses->len, per_epoch = steps_per_epoch(run),
           span = lt_divide_up(n_steps, CURVE_POINTS);
    lt_json *history = json_object_new_object();
    lt_json_set_int(history, "steps", (int64_t)n_steps);
    lt_json_set_int(history, "best_epoch",
                    (int64_t)(best_epoch(run) ? best_epoch(run) : n_steps / per_epoch));
    lt_json *epochs = lt_json_set_array(history, "epochs"), *curve = lt_json_set_array(history, "curve");
    for (size_t epoch = 0; epoch < n_steps / per_epoch; epoch++) {
        lt_json *entry = lt_json_append_object(epochs);
        lt_json_set_int(entry, "epoch", (int64_t)epoch + 1);
        lt_json_set_number(entry, "loss", mean_loss(run, epoch * per_epoch, (epoch + 1) * per_epoch), 6);
        lt_json_set_number(
            entry, "validation",
            epoch < run->validations->len ? g_array_index(run->validations, float, epoch) : NAN, 6);
    }
    for (size_t start = 0; start < n_steps; start += span) {
        lt_json *point = lt_json_append_object(curve);
        lt_json_set_int(point, "step", (int64_t)MIN(start + span, n_steps));
        lt_json_set_number(point, "loss", mean_loss(run, start, MIN(start + span, n_steps)), 6);
    }
    return history;
}

/* A checkpoint is several times the model's size, and lies outside its folder: the model may yet be saved. */
static void try_to_save(const lt_run *run, const lt_observer *observer)
{
    g_autoptr(GError) error = NULL;
    if (!lt_run_save(run, &error))
        lt_observer_warn(observer, "%s; training goes on without this checkpoint", error->message);
}

lt_json *lt_train(const lt_trainee *trainee, const lt_schedule *schedule, lt_pool *pool,
                  const lt_observer *observer, GError **error)
{
    g_assert(trainee->n_examples > 0 && schedule->epochs > 0);
    lt_parameters *parameters = trainee->parameters;
    g_auto(lt_run) run = {trainee,
                          schedule,
                          lt_optimizer_new(parameters, &schedule->optimizer),
                          g_array_new(FALSE, FALSE, sizeof(float)),
                          g_array_new(FALSE, FALSE, sizeof(float)),
                          g_new0(float *, parameters->len)};
    if (!lt_run_resume(&run, observer, error))
        return NULL;
    g_autoptr(GTimer) since_checkpoint = g_timer_new();
    while (!has_ended(&run)) {
        lt_random random =
            lt_random_new(schedule->seed, SHUFFLE_STREAMS + run.losses->len / steps_per_epoch(&run));
        g_autofree size_t *order = lt_random_permutation(&random, trainee->n_examples);
        do {
            if (!take_step(&run, order, pool, error))
                return NULL;
            report_progress(&run, observer);
            if (schedule->checkpoint &&
                g_timer_elapsed(since_checkpoint, NULL) >= schedule->checkpoint_interval_s) {
                try_to_save(&run, observer);
                g_timer_start(since_checkpoint);
            }
        } while (run.losses->len % steps_per_epoch(&run) != 0);
    }
    for (size_t i = 0; i < parameters->len; i++) {
        lt_parameter *p = parameters->pdata[i];
        if (run.best[i])
            memcpy(p->values, run.best[i], lt_parameter_size(p) * sizeof(float));
    }
    return describe(&run);
}
