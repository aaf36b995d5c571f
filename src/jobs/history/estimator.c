/* Opens a history model, and takes people through it in batches that keep all threads busy. */
#include "jobs/history/estimator.h"

#include "base/paths.h"
#include "jobs/history/calibration.h"
#include "jobs/history/evidence.h"
#include "jobs/history/unior/model.h"

enum { WRITINGS_PER_BATCH = 2048, PEOPLE_PER_BATCH = 512 };

// clang-format off
static const lt_history_method *const methods[] = {
    &lt_evidence_method,
    &lt_calibrated_method,
    &lt_unior_method,
};
// clang-format on

struct lt_history_estimator {
    lt_history_setup setup;
    lt_folder *folder;
    const lt_history_method *method;
    lt_scale *scale;
    lt_period period; /* the model's own window */
    double spread;    /* of its interval */
    lt_predictor *own_symptom_model;
    lt_item_detector *detector;
    void *state;
};

static const lt_history_method *find_method(const char *kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        if (g_str_equal(methods[i]->kind, kind))
            return methods[i];
    return NULL;
}

/* A model that is no history model is left in `symptom_model`, for the default method. */
static bool open_folder(lt_history_estimator *estimator, const char **symptom_model, GError **error)
{
    const char *name = estimator->setup.model;
    g_autoptr(lt_json) config = name && lt_folder_exists(name) ? lt_folder_read_config(name, NULL) : NULL;
    bool is_history_model = config && find_method(lt_json_get_string(config, "kind", ""));
    g_autofree char *shipped = lt_data_path(LT_DEFAULT_HISTORY_MODEL);
    estimator->folder = is_history_model ? lt_folder_open(name, NULL, error)
                                         : lt_folder_open(shipped, lt_evidence_method.kind, error);
    if (!estimator->folder)
        return false;
    estimator->method = find_method(estimator->folder->kind);
    estimator->spread = lt_json_get_number(estimator->folder->config, "spread", 1);
    *symptom_model =
        is_history_model ? lt_json_get_string(estimator->folder->config, "symptom_model", NULL) : name;
    return lt_period_parse(&estimator->period, NULL, NULL,
                           lt_json_get_string(estimator->folder->config, "window", NULL), NULL, error);
}

static bool open_scale(lt_history_estimator *estimator, GError **error)
{
    const char *wanted = estimator->setup.scale, *path = estimator->folder->path;
    lt_json *own = lt_json_get(estimator->folder->config, "scale", json_type_object);
    g_autoptr(lt_scale) asked = wanted || !own ? lt_scale_load(wanted ? wanted : "phq9", error) : NULL;
    if (!own || (wanted && !asked))
        return (estimator->scale = g_steal_pointer(&asked)) != NULL;
    estimator->scale = lt_scale_from_json(own, error);
    if (!estimator->scale) {
        g_prefix_error(error, "%s/lowtide.json: ", path);
        return false;
    }
    return !asked || g_str_equal(asked->name, estimator->scale->name) ||
           lt_fail(error, LT_ERROR_USAGE, "%s was trained for the %s, not the %s", path,
                   estimator->scale->title, asked->title);
}

lt_history_estimator *lt_history_estimator_new(const lt_history_setup *setup, GError **error)
{
    g_autoptr(lt_history_estimator) estimator = g_new0(lt_history_estimator, 1);
    estimator->setup = *setup;
    const char *name;
    if (!open_folder(estimator, &name, error) || !open_scale(estimator, error))
        return NULL;
    g_autofree char *kept = lt_folder_find_dependency(
        estimator->folder, lt_json_get_string(estimator->folder->config, "symptom_model_checksum", NULL));
    name = kept ? kept : name;
    const lt_predictor *model = name ? NULL : setup->symptom_model;
    if (!model)
        model = estimator->own_symptom_model =
            lt_predictor_open(name, setup->precision, setup->observer, error);
    if (!model)
        return NULL;
    lt_scoring_options scoring = {lt_evidence_version(estimator->folder),
                                  estimator->method->needs_embeddings};
    estimator->detector = lt_item_detector_new(model, estimator->scale, scoring, setup->pool, error);
    lt_history_parts parts = {
        .folder = estimator->folder, .scale = estimator->scale, .symptom_model = model, .pool = setup->pool};
    estimator->state = estimator->detector ? estimator->method->open(&parts, error) : NULL;
    return estimator->state ? g_steal_pointer(&estimator) : NULL;
}

void lt_history_estimator_free(lt_history_estimator *estimator)
{
    if (estimator->state)
        estimator->method->close(estimator->state);
    g_clear_pointer(&estimator->detector, lt_item_detector_free);
    g_clear_pointer(&estimator->own_symptom_model, lt_predictor_free);
    g_clear_pointer(&estimator->scale, lt_scale_free);
    g_clear_pointer(&estimator->folder, lt_folder_free);
    g_free(estimator);
}

const lt_scale *lt_history_estimator_scale(const lt_history_estimator *estimator)
{
    return estimator->scale;
}

lt_detector *lt_history_estimator_detector(const lt_history_estimator *estimator)
{
    return lt_item_detector_symptoms(estimator->detector);
}

/* The timelines of the people from `*next` on, with their writings scored. */
static GPtrArray *score_batch(lt_history_estimator *estimator, const lt_people *people,
                              const lt_period *period, size_t *next, lt_scoring_progress *progress,
                              GError **error)
{
    g_autoptr(GPtrArray) timelines = g_ptr_array_new_with_free_func((GDestroyNotify)lt_timeline_free);
    for (size_t n_writings = 0; *next < lt_people_count(people) && n_writings < WRITINGS_PER_BATCH &&
                                timelines->len < PEOPLE_PER_BATCH;) {
        lt_person *person = lt_people_get(people, (*next)++, error);
        if (!person)
            return NULL;
        g_ptr_array_add(timelines, lt_timeline_new(person, period));
        n_writings += person->writings->len;
    }
    lt_timelines_score(timelines, estimator->detector, progress);
    return g_steal_pointer(&timelines);
}

/* Its `bands` are NULL if the options name an unknown set. */
static lt_questionnaire_setup set_up(const lt_history_estimator *estimator, lt_history_options options,
                                     GError **error)
{
    if (options.period.days == 0 && !isfinite(options.period.since_day))
        options.period.days = estimator->period.days;
    return (lt_questionnaire_setup){
        .scale = estimator->scale,
        .bands = lt_scale_bands(estimator->scale, options.bands, error),
        .method = estimator->method,
        .state = estimator->state,
        .spread = estimator->spread,
        .options = options,
        .pool = estimator->setup.pool,
    };
}

static bool count_course_steps(const GPtrArray *timelines, const lt_history_options *options, size_t *n_steps,
                               GError **error)
{
    for (size_t i = 0; options->course_days > 0 && i < timelines->len; i++) {
        const lt_timeline *timeline = timelines->pdata[i];
        const GArray *entries = timeline->entries;
        if (entries->len == timeline->n_undated)
            continue;
        double span =
            lt_entry_at(entries, timeline->n_undated)->day - lt_entry_at(entries, entries->len - 1)->day;
        *n_steps += (size_t)(span / options->course_days) + 1;
    }
    return options->max_course_steps == 0 || *n_steps <= options->max_course_steps ||
           lt_fail(error, LT_ERROR_INPUT,
                   "the courses would have over %zu steps; give a larger --every, or fewer people",
                   options->max_course_steps);
}

/* Words that are nobody's give a result only for their suicidal language. */
static void keep_suicidal(GPtrArray *results)
{
    for (size_t i = results->len; i-- > 0;) {
        lt_questionnaire *result = results->pdata[i];
        g_free(result->reason);
        result->reason = g_strdup("these words have no known author");
        if (!result->suicide.found)
            g_ptr_array_remove_index(results, i);
    }
}

static bool run_people(lt_history_estimator *estimator, const lt_people *people,
                       const lt_history_options *options, bool are_nobodies, lt_history_sink sink, void *data,
                       GError **error)
{
    lt_questionnaire_setup setup = set_up(estimator, options ? *options : LT_HISTORY_DEFAULTS, error);
    if (!setup.bands ||
        !lt_detector_choose(lt_history_estimator_detector(estimator), &setup.options.detection, error))
        return false;
    size_t n_steps = 0;
    lt_scoring_progress progress = {.observer = estimator->setup.observer,
                                    .total = lt_people_text_bytes(people)};
    for (size_t next = 0; next < lt_people_count(people) && lt_pool_go_on(setup.pool);) {
        g_autoptr(GPtrArray) timelines =
            score_batch(estimator, people, &setup.options.period, &next, &progress, error);
        if (!timelines || !count_course_steps(timelines, &setup.options, &n_steps, error))
            return false;
        g_autoptr(GPtrArray) results = lt_questionnaire_list_new();
        for (size_t i = 0; i < timelines->len; i++)
            lt_questionnaires_add(results, &setup, timelines->pdata[i]);
        if (are_nobodies)
            keep_suicidal(results);
        if (!sink(data, results, error))
            return false;
    }
    return true;
}

bool lt_history_run(lt_history_estimator *estimator, const lt_people *people,
                    const lt_history_options *options, lt_history_sink sink, void *data, GError **error)
{
    const lt_people *nobodies = lt_people_nobodies(people);
    return run_people(estimator, people, options, false, sink, data, error) &&
           (!nobodies || run_people(estimator, nobodies, options, true, sink, data, error));
}

static bool keep_results(void *all, const GPtrArray *results, G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < results->len; i++)
        g_ptr_array_add(all, lt_questionnaire_ref(results->pdata[i]));
    return true;
}

GPtrArray *lt_history_estimate(lt_history_estimator *estimator, lt_record *const *records, size_t count,
                               const lt_people_options *whom, const lt_history_options *options,
                               GError **error)
{
    g_autoptr(lt_people) people = lt_people_new(whom);
    if (!lt_people_add_all(people, records, count, error))
        return NULL;
    g_autoptr(GPtrArray) results = lt_questionnaire_list_new();
    return lt_history_run(estimator, people, options, keep_results, results, error)
               ? g_steal_pointer(&results)
               : NULL;
}

lt_questionnaire *lt_history_estimate_person(lt_history_estimator *estimator, lt_person *person)
{
    lt_questionnaire_setup setup = set_up(estimator, LT_HISTORY_DEFAULTS, NULL);
    g_autoptr(lt_timeline) timeline = lt_timeline_new(person, &setup.options.period);
    g_autoptr(GPtrArray) timelines = g_ptr_array_new();
    g_ptr_array_add(timelines, timeline);
    lt_timelines_score(timelines, estimator->detector, &(lt_scoring_progress){0});
    g_autoptr(GPtrArray) results = lt_questionnaire_list_new();
    lt_questionnaires_add(results, &setup, timeline);
    return lt_questionnaire_ref(results->pdata[0]);
}
