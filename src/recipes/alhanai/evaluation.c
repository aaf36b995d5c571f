/* `lowtide evaluate LABELS CORPUS...`: a trained model on people it has not seen, or the estimate that needs
 * no training. */
#include "recipes/alhanai/recipes.h"

#include "jobs/interview/estimator.h"
#include "jobs/interview/trained/folder.h"
#include "recipes/alhanai/controls.h"
#include "recipes/alhanai/corpus.h"

#include <math.h>

enum { CONTROL_FOLDS = 5 };

static const lt_setting settings[] = {LT_PARTICIPANT_SETTINGS, {0}};

static bool fits(const lt_evaluation_request *request)
{
    if (!request->models)
        return false;
    return lt_is_interview_model(request->models[0]) ||
           (request->data[0] && lt_evaluation_has_column(request, "participant_id") &&
            (lt_evaluation_has_column(request, "phq8_binary") ||
             lt_evaluation_has_column(request, "phq_binary")));
}

typedef struct {
    const lt_evaluation_request *request;
    lt_trained_interview *trained;
    lt_interview_estimator *estimator;
} answerer;

/* NAN, with a warning, for an interview that must not be scored. */
static bool answer(const answerer *a, const lt_case *one, float *value, GError **error)
{
    const char *reason = "the model was trained on it";
    g_autoptr(lt_questionnaire) estimate = NULL;
    *value = NAN;
    if (a->estimator) {
        if (!(estimate = lt_interview_questionnaire(a->estimator, one->interview, error)))
            return false;
        *value = estimate->total.known ? (float)estimate->total.value : NAN;
        reason = estimate->reason;
    } else if (!lt_trained_interview_has_seen(a->trained, one->interview)) {
        *value = lt_trained_interview_bound(
            a->trained, lt_interview_model_predict(a->trained->model, one, a->request->pool));
    }
    if (isnan(*value))
        lt_observer_warn(a->request->observer, "%s is left out: %s", one->interview->id, reason);
    return true;
}

/* The estimate also has a class: 10 or more. */
static void score_as_classes(const lt_study *study, const float *totals, const lt_evaluation_request *request,
                             lt_scores *scores)
{
    size_t count = study->cases->len;
    g_autofree float *truth = g_new(float, count), *shares = g_new(float, count);
    for (size_t i = 0; i < count; i++) {
        truth[i] = study->targets[i] >= LT_PHQ_CUTOFF;
        shares[i] = (totals[i] + 0.5F) / (totals[i] + 0.5F + LT_PHQ_CUTOFF);
    }
    lt_study_score(
        &(lt_study){.cases = study->cases, .is_binary = true, .targets = truth, .people = study->people},
        shares, (lt_output_path){"ten_or_more"}, request->seed, request->pool, scores);
}

static bool score(const answerer *a, const lt_study *all, lt_scores *scores, GError **error)
{
    const lt_evaluation_request *request = a->request;
    g_autofree float *values = g_new(float, all->cases->len);
    g_autofree size_t *answered = g_new(size_t, all->cases->len);
    size_t count = 0;
    for (guint i = 0; i < all->cases->len; i++) {
        if (!answer(a, lt_case_at(all, i), &values[count], error))
            return false;
        if (!isnan(values[count]))
            answered[count++] = i;
    }
    if (count == 0)
        return lt_fail(error, LT_ERROR_INPUT, "no interview is left to score%s",
                       a->trained ? "; give the labels of people who were not in the training" : "");
    g_autoptr(lt_study) study = lt_study_part(all, answered, count);
    lt_study_score(study, values, (lt_output_path){"held_out"}, request->seed, request->pool, scores);
    if (a->estimator)
        score_as_classes(study, values, request, scores);
    lt_fold_plan plan = lt_study_plan(study, CONTROL_FOLDS, request->seed);
    const lt_folder *folder = a->trained ? a->trained->folder : NULL;
    g_autoptr(lt_controls) controls =
        folder ? lt_controls_load(json_object_object_get(folder->config, "controls"), folder->weights, error)
               : NULL;
    if (folder && !controls) {
        g_prefix_error(error, "%s: ", folder->path);
        return false;
    }
    lt_controls_score(controls, study, &plan, request->pool, request->observer, scores);
    return true;
}

static lt_outcomes *load_outcomes(const lt_evaluation_request *request, const lt_trained_interview *trained,
                                  GError **error)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)lt_file_ref_free);
    g_ptr_array_add(tables, lt_file_ref_new(request->truth, NULL));
    const lt_json *trained_for = trained ? trained->settings : NULL;
    g_autoptr(lt_outcomes) outcomes =
        lt_outcomes_load(tables, lt_json_get_string(trained_for, "outcome", "score"),
                         lt_json_get_string(trained_for, "positive", NULL), &request->read, error);
    bool is_binary = trained && trained->model->is_binary;
    if (!outcomes || (is_binary && !outcomes->is_binary &&
                      !lt_fail_at(error, request->truth, 0,
                                  "the model's outcome is 0 or 1, and here it has other values")))
        return NULL;
    outcomes->is_binary = is_binary;
    return g_steal_pointer(&outcomes);
}

static bool run(const lt_evaluation_request *request, lt_scores *scores, GError **error)
{
    if (!request->models || request->models[1] || !request->data[0])
        return lt_fail(
            error, LT_ERROR_USAGE,
            "interviews are evaluated as `lowtide evaluate LABELS CORPUS... --model MODEL`, with one model");
    const char *name = request->models[0];
    bool is_trained = lt_is_interview_model(name);
    g_autoptr(lt_trained_interview) trained =
        is_trained ? lt_trained_interview_open(name, request->pool, request->observer, error) : NULL;
    g_autoptr(lt_interview_estimator) estimator =
        is_trained ? NULL
                   : lt_interview_estimator_new(&(lt_interview_setup){.estimate_model = name,
                                                                      .precision = request->precision,
                                                                      .pool = request->pool,
                                                                      .observer = request->observer},
                                                error);
    g_autoptr(lt_outcomes) outcomes = trained || estimator ? load_outcomes(request, trained, error) : NULL;
    g_autoptr(lt_collection) collection =
        outcomes ? lt_collection_find((const char *const *)request->data, &request->read, error) : NULL;
    if (!collection)
        return false;
    gint64 started_us = g_get_monotonic_time();
    lt_corpus_request corpus = {
        .collection = collection,
        .outcomes = outcomes,
        .needs = trained ? trained->needs : (lt_interview_needs){.sound = LT_SOUND_NONE, .needs_words = true},
        .encoder = trained ? trained->encoder : NULL,
        .settings = request->settings,
        .read = request->read,
        .pool = request->pool,
        .observer = request->observer};
    g_autoptr(lt_study) study = lt_study_load(&corpus, error);
    if (!study || !score(&(answerer){.request = request, .trained = trained, .estimator = estimator}, study,
                         scores, error))
        return false;
    lt_evaluation_set_speed(scores, study->cases->len, started_us);
    return true;
}

const lt_evaluation_kind lt_interview_evaluation = {
    .name = "interview",
    .summary = "Interviews' outcomes, such as DAIC-WOZ's labels; the corpus follows them",
    .settings = {settings},
    .fits = fits,
    .run = run};
