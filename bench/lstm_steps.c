/* Trains one of the interview paper's LSTMs on random windows, for bench/lstm.py, and prints the median
 * seconds of a step. */
#include "learn/order.h"
#include "train/sequences.h"

#include <stdio.h>

enum { MAX_STEPS = 400 };

typedef struct {
    const char *name;
    lt_sequence_shape shape;
    size_t window, batch_size, n_steps;
} size;

static const size sizes[] = {
    {"audio", {279, LT_REDUCE_LSTM, {3, 128, LT_MERGE_PRODUCT, 0.2F, 0.2F}}, 30, 128, 15},
    {"text", {100, LT_REDUCE_LSTM, {2, 4, LT_MERGE_CONCATENATE, 0.1F, 0.8F}}, 7, 64, MAX_STEPS},
};

typedef struct {
    gint64 last_us;
    float steps_s[MAX_STEPS];
    size_t count;
} stopwatch;

static void note_step(void *data, G_GNUC_UNUSED const char *task, G_GNUC_UNUSED double done,
                      G_GNUC_UNUSED double total, G_GNUC_UNUSED const char *note)
{
    stopwatch *watch = data;
    gint64 now_us = g_get_monotonic_time();
    watch->steps_s[watch->count++] = (float)(now_us - watch->last_us) / G_USEC_PER_SEC;
    watch->last_us = now_us;
}

static double time_steps(const size *s, bool bf16, lt_pool *pool)
{
    size_t count = s->batch_size, n_floats = s->window * s->shape.n_inputs;
    g_autofree float *vectors = g_new(float, count *n_floats), *targets = g_new(float, count);
    g_autofree lt_time_series *windows = g_new(lt_time_series, count);
    lt_random random = {1};
    for (size_t i = 0; i < count * n_floats; i++)
        vectors[i] = (float)lt_random_normal(&random);
    for (size_t i = 0; i < count; i++) {
        windows[i] = (lt_time_series){vectors + i * n_floats, s->window};
        targets[i] = (float)(i % 2);
    }
    g_auto(lt_heads) heads = {0};
    lt_heads_add(&heads, "outcome", LT_MANY_LABELS, NULL);
    g_autoptr(lt_sequence_network) network = lt_sequence_network_new(&s->shape, &heads, 1);
    lt_schedule schedule = {s->n_steps, count, .learning_rate = 1e-3, .optimizer.momentum = 0.8};
    stopwatch watch = {.last_us = g_get_monotonic_time()};
    lt_json_release(lt_sequence_network_train(
        network, &(lt_sequence_task){{count, windows, targets}, .bf16 = bf16}, &schedule, pool,
        &(lt_observer){.progress = note_step, .data = &watch}, NULL));
    g_autofree uint32_t *order = lt_order(watch.steps_s, watch.count);
    return watch.steps_s[order[watch.count / 2]];
}

int main(int argc, char **argv)
{
    g_autoptr(lt_pool) pool = lt_pool_new(0);
    for (size_t i = 0; argc == 3 && i < G_N_ELEMENTS(sizes); i++)
        if (g_str_equal(sizes[i].name, argv[1]))
            return printf("%.9f\n", time_steps(&sizes[i], g_str_equal(argv[2], "bf16"), pool)) < 0;
    fputs("usage: lstm-steps audio|text fp32|bf16\n", stderr);
    return EXIT_FAILURE;
}
