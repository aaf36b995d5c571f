#include "recipes/symptoms/teaching.h"

#include "jobs/utterance/symptoms.h"
#include "recipes/symptoms/labels.h"
#include "train/outputs.h"

static const float LEAST_PRESENCE_FOR_SEVERITY = 0.3F;

/* A row that only says "yes" has the teacher's odds among the stances. */
static void scale_to_one(float *stances)
{
    float total = 0;
    for (size_t i = 0; i < LT_N_STANCES; i++)
        total += stances[i];
    for (size_t i = 0; total > 0 && i < LT_N_STANCES; i++)
        stances[i] /= total;
}

void lt_symptom_forget_severities(const lt_heads *heads, float *targets)
{
    for (size_t i = 0; i <= LT_OVERALL; i++)
        if (targets[heads->items[i].offset + LT_PRESENT] < LEAST_PRESENCE_FOR_SEVERITY)
            targets[heads->items[LT_SEVERITY_HEAD].offset + i] = NAN;
}

void lt_symptom_corpus_teach(lt_dataset *dataset, const lt_model *teacher, double share, lt_pool *pool,
                             const lt_observer *observer)
{
    lt_dataset_teach(dataset, teacher, share, pool, observer);
    const lt_head *heads = dataset->heads.items;
    for (size_t row = 0; row < dataset->examples->len; row++) {
        float *targets = lt_dataset_at(dataset, row)->targets;
        scale_to_one(targets + heads[LT_SUICIDAL].offset);
        lt_symptom_forget_severities(&dataset->heads, targets);
        if (!lt_symptom_labels_disclose(&dataset->heads, targets))
            lt_symptom_labels_forget_kinds(&dataset->heads, targets);
    }
}
