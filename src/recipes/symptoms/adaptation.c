#include "recipes/symptoms/adaptation.h"

#include "base/paths.h"
#include "base/random.h"
#include "recipes/symptoms/corpus.h"
#include "recipes/symptoms/exits.h"
#include "recipes/symptoms/rows.h"
#include "recipes/symptoms/scores.h"
#include "recipes/symptoms/teaching.h"
#include "train/groups.h"

#include <glob.h>

enum { N_FOLDS = 5, REHEARSED_PER_OWN_ROW = 8, MOST_REPEATS = 6, REHEARSAL_STREAM = 4 };
/* What the model may lose on our validation rows. */
static const double MOST_RECALL_LOST = 0.01, MOST_F1_LOST = 0.02, MOST_FALSE_ALARMS_GAINED = 0.03;

/* The tables of ours that hold their texts. */
static lt_dataset *load_ours(const char *pattern, GError **error)
{
    g_autofree char *folder = lt_data_path("training"), *paths = g_build_filename(folder, pattern, NULL);
    glob_t found;
    lt_dataset *dataset = NULL;
    if (glob(paths, GLOB_BRACE, NULL, &found) == 0)
        dataset = lt_symptom_corpus_load(found.gl_pathv, NULL, &(lt_read_options){0}, error);
    else
        lt_fail(error, LT_ERROR_MODEL, "%s: the corpus to rehearse on is not installed", folder);
    globfree(&found);
    return dataset;
}

static bool add_rehearsal(lt_symptom_adaptation *self, const lt_train_request *request, GError **error)
{
    g_autoptr(lt_dataset) corpus = load_ours("{corpus/*,languages/*,hard/support,hard/vague}.tsv", error);
    if (!corpus)
        return false;
    lt_random random = lt_random_new(request->seed, REHEARSAL_STREAM);
    g_autofree size_t *order = lt_random_permutation(&random, corpus->examples->len);
    for (size_t i = 0; i < MIN(lt_setting_count(request->settings, "rehearsal"), corpus->examples->len); i++)
        lt_dataset_add_copy(self->train, lt_dataset_at(corpus, order[i]));
    lt_symptom_corpus_teach(self->train, self->base, 1, request->pool, request->observer);
    return true;
}

/* Owned: each row's fold. A person or a conversation stays whole. */
static size_t *assign_folds(const lt_dataset *own, uint64_t seed, GError **error)
{
    size_t count = own->examples->len;
    g_autofree const char **people = g_new(const char *, count);
    g_autofree float *flags = g_new(float, count);
    for (size_t i = 0; i < count; i++) {
        people[i] = lt_dataset_at(own, i)->person;
        flags[i] = lt_dataset_at(own, i)->targets[own->heads.items[LT_SUICIDAL].offset + LT_NO_MENTION] < 0.5F
                       ? 1
                       : 0;
    }
    g_autofree size_t *groups = lt_groups_from_names(people, count);
    return lt_folds_assign(&(lt_fold_plan){.n_rows = count,
                                           .n_classes = 2,
                                           .targets = flags,
                                           .groups = groups,
                                           .n_folds = N_FOLDS,
                                           .seed = seed},
                           error);
}

/* A few rows are repeated, or the rehearsal would drown them. */
static bool add_own(lt_symptom_adaptation *self, const lt_train_request *request, const lt_dataset *own,
                    GError **error)
{
    g_autofree size_t *folds = assign_folds(own, request->seed, error);
    if (!folds)
        return false;
    g_autoptr(lt_dataset) learnt = lt_dataset_new(&own->heads);
    for (size_t i = 0; i < own->examples->len; i++)
        lt_dataset_add_copy(folds[i] == 0 ? self->held_out : learnt, lt_dataset_at(own, i));
    lt_symptom_corpus_teach(learnt, self->base, 0, request->pool, request->observer);
    size_t count = learnt->examples->len,
           repeats = self->train->examples->len / REHEARSED_PER_OWN_ROW / count;
    for (size_t i = 0; i < count * CLAMP(repeats, 1, MOST_REPEATS); i++)
        lt_dataset_add_copy(self->train, lt_dataset_at(learnt, i % count));
    return true;
}

bool lt_symptom_adaptation_start(lt_symptom_adaptation *self, const lt_train_request *request,
                                 const lt_dataset *own, GError **error)
{
    const char *name = lt_setting_text(request->settings, "base");
    *self = (lt_symptom_adaptation){.base = lt_symptom_model_open(request, "base", LT_INT8, error),
                                    .train = lt_dataset_new(&own->heads),
                                    .held_out = lt_dataset_new(&own->heads)};
    if (!self->base)
        return false;
    if (!lt_heads_equal(&self->base->network->heads, &own->heads))
        return lt_fail(error, LT_ERROR_MODEL, "%s: only a symptom model that tells kinds can be adapted",
                       name);
    self->validation = load_ours("validation/{written,crisis,languages}.tsv", error);
    return self->validation && add_rehearsal(self, request, error) && add_own(self, request, own, error);
}

void lt_symptom_adaptation_clear(lt_symptom_adaptation *self)
{
    g_clear_pointer(&self->base, lt_model_free);
    g_clear_pointer(&self->train, lt_dataset_free);
    g_clear_pointer(&self->held_out, lt_dataset_free);
    g_clear_pointer(&self->validation, lt_dataset_free);
}

static lt_symptom_scores add_scores(const lt_model *model, const lt_dataset *dataset,
                                    const lt_thresholds *thresholds, const lt_train_request *request,
                                    lt_json *record, const char *name)
{
    g_autofree lt_findings *findings = lt_symptom_model_findings(model, dataset, request->pool);
    lt_symptom_scores scores = lt_symptom_scores_measure(dataset, findings, thresholds);
    lt_symptom_scores_write(&scores, name, request->scores, record);
    return scores;
}

/* The user's rows count too, so that what they taught does not leave by an early exit. */
static void calibrate_exits(const lt_symptom_adaptation *self, lt_model *model,
                            const lt_thresholds *thresholds, lt_pool *pool)
{
    g_autoptr(lt_dataset) both = lt_dataset_new(&self->validation->heads);
    const lt_dataset *parts[] = {self->validation, self->held_out};
    for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
        for (size_t i = 0; i < parts[part]->examples->len; i++)
            lt_dataset_add_copy(both, lt_dataset_at(parts[part], i));
    g_autofree lt_findings *findings = lt_symptom_model_findings(model, both, pool);
    lt_symptom_exits_calibrate(
        model, &(lt_validation_rows){.dataset = both, .findings = findings, .thresholds = thresholds}, pool);
}

bool lt_symptom_adaptation_finish(const lt_symptom_adaptation *self, const lt_train_request *request,
                                  lt_model *model, lt_json *record, GError **error)
{
    const lt_json *config = self->base->folder->config;
    lt_thresholds thresholds = lt_thresholds_read(config);
    lt_thresholds_write(&thresholds, record);
    lt_json_set(record, "languages", json_object_get(json_object_object_get(config, "languages")));
    calibrate_exits(self, model, &thresholds, request->pool);
    add_scores(self->base, self->held_out, &thresholds, request, record, "yours_before");
    add_scores(model, self->held_out, &thresholds, request, record, "yours_after");
    lt_symptom_scores before = add_scores(self->base, self->validation, &thresholds, request, record,
                                          "ours_before"),
                      after = add_scores(model, self->validation, &thresholds, request, record, "ours_after");
    bool is_as_good = after.recall >= before.recall - MOST_RECALL_LOST &&
                      after.macro_f1 >= before.macro_f1 - MOST_F1_LOST &&
                      after.false_alarms <= before.false_alarms + MOST_FALSE_ALARMS_GAINED;
    return is_as_good || lt_fail(error, LT_ERROR_INPUT,
                                 "the adapted model is not saved, because it is worse on our validation "
                                 "rows: suicidal recall went from %.3f to %.3f, "
                                 "false alarms from %.3f to %.3f and macro F1 from %.3f to %.3f; check your "
                                 "labels, or raise --rehearsal",
                                 before.recall, after.recall, before.false_alarms, after.false_alarms,
                                 before.macro_f1, after.macro_f1);
}
