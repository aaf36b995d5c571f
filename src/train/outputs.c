#include "train/outputs.h"

enum { CHUNK = 1024 };

/* The outputs of each example or, with LT_WANT_EMBEDDING, the embedding of its text alone. */
static float *run(const lt_dataset *dataset, const lt_model *model, lt_wants wants, lt_pool *pool,
                  const lt_observer *observer)
{
    size_t total = dataset->examples->len,
           width = wants ? model->network->encoder.shape.hidden : model->network->heads.n_outputs;
    float *all = g_new(float, total *width);
    g_autoptr(lt_runner) runner = lt_runner_new(model, pool);
    for (size_t first = 0; width > 0 && first < total; first += CHUNK) {
        lt_text texts[CHUNK];
        size_t count = MIN(CHUNK, total - first);
        for (size_t i = 0; i < count; i++) {
            const lt_example *example = lt_dataset_at(dataset, first + i);
            const char *context = wants || example->context_optional ? NULL : example->context;
            texts[i] =
                (lt_text){example->text, strlen(example->text), context, context ? strlen(context) : 0};
        }
        const lt_result *results = lt_runner_run(runner, texts, count, wants);
        for (size_t i = 0; i < count; i++)
            memcpy(all + (first + i) * width, wants ? results[i].embedding : results[i].outputs,
                   width * sizeof(float));
        lt_observer_progress(observer, "reading the examples", (double)(first + count), (double)total, NULL);
    }
    return all;
}

float *lt_dataset_run(const lt_dataset *dataset, const lt_model *model, lt_pool *pool,
                      const lt_observer *observer)
{
    return run(dataset, model, 0, pool, observer);
}

void lt_dataset_embed(lt_dataset *dataset, const lt_model *model, lt_pool *pool, const lt_observer *observer)
{
    g_autofree float *embeddings = run(dataset, model, LT_WANT_EMBEDDING, pool, observer);
    for (size_t i = 0, size = model->network->encoder.shape.hidden; i < dataset->examples->len; i++)
        lt_dataset_at(dataset, i)->embedding = g_memdup2(embeddings + i * size, size * sizeof(float));
}

void lt_dataset_teach(lt_dataset *dataset, const lt_model *teacher, double share, lt_pool *pool,
                      const lt_observer *observer)
{
    const lt_heads *heads = &teacher->network->heads;
    g_autofree float *outputs = lt_dataset_run(dataset, teacher, pool, observer),
                     *predicted = g_new(float, heads->n_outputs);
    for (size_t row = 0; row < dataset->examples->len; row++) {
        for (const lt_head *head = heads->items; head < heads->items + heads->count; head++)
            lt_head_predict(head, predicted + head->offset, outputs + row * heads->n_outputs);
        float *targets = lt_dataset_at(dataset, row)->targets;
        for (size_t i = 0; i < heads->n_outputs; i++)
            targets[i] =
                isnan(targets[i]) ? predicted[i] : (float)(targets[i] + share * (predicted[i] - targets[i]));
    }
}
