/* `lowtide evaluate` for questionnaires: a history model on people's writings, or a run file, against their
 * own answers. */
#include "recipes/recipes.h"

#include "formats/bundles.h"
#include "jobs/history/estimator.h"
#include "recipes/history/measures.h"
#include "train/validity.h"

#include <math.h>

static const lt_setting settings[] = {
    {"scale", LT_SETTING_TEXT, NULL,
     "The questionnaire: phq9, phq8, bdi2, bdi1a, or a scale's file (default: the model's or the truth's)",
     .placeholder = "SCALE"},
    LT_SHEET_SETTINGS,
    {"window", LT_SETTING_TEXT, NULL, "How many days up to each person's last writing count, or `all`",
     .placeholder = "DAYS"},
    {0},
};

static lt_json *config_of_model(const lt_evaluation_request *request)
{
    return request->models && lt_folder_exists(request->models[0])
               ? lt_folder_read_config(request->models[0], NULL)
               : NULL;
}

/* A text model may well be scored on a column named phq9. History models have a spread, and symptom models
 * thresholds. */
static bool fits(const lt_evaluation_request *request)
{
    g_autoptr(lt_json) config = config_of_model(request);
    if (json_object_object_get(config, "spread"))
        return true;
    return (!config || json_object_object_get(config, "thresholds")) &&
           (lt_setting_text(request->settings, "scale") ||
            lt_setting_text(request->settings, "item-columns") ||
            lt_sheets_guess_scale(request->truth, &request->read));
}

static bool keep_sheets(void *sheets, const GPtrArray *estimates, G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < estimates->len; i++)
        lt_sheets_add_estimate(sheets, estimates->pdata[i]);
    return true;
}

/* Without data of its own, the truth's rows hold the writings too. */
static lt_sheets *run_model(const lt_evaluation_request *request, lt_history_estimator *estimator,
                            lt_sheets **truth, lt_scores *scores, GError **error)
{
    lt_history_options options = LT_HISTORY_DEFAULTS;
    if (!lt_period_parse(&options.period, NULL, NULL, lt_setting_text(request->settings, "window"), NULL,
                         error))
        return NULL;
    gint64 started_us = g_get_monotonic_time();
    g_auto(GStrv) files = lt_input_files(
        *request->data ? request->data : (char *[]){(char *)request->truth, NULL}, request->observer, error);
    g_autoptr(lt_people) people = lt_people_new(NULL);
    g_autoptr(lt_sheets) sheets = lt_sheets_new(lt_history_estimator_scale(estimator));
    if (!files || !lt_sheets_read_people(truth, people, files, error))
        return NULL;
    options.wave_days = (*truth)->wave_days;
    if (!lt_history_run(estimator, people, &options, keep_sheets, sheets, error))
        return NULL;
    lt_evaluation_set_speed(scores, lt_people_count(people), started_us);
    return g_steal_pointer(&sheets);
}

/* Where the middle band starts: 10 on the PHQ-9. */
static double cutoff_of(const lt_scale *scale)
{
    const lt_band_set *bands = lt_scale_bands(scale, NULL, NULL);
    const lt_band *middle = &bands->bands[bands->count / 2];
    return bands->count > 1 ? (double)middle->from : NAN;
}

static bool score(const lt_evaluation_request *request, const lt_sheets *truth, const lt_sheets *run,
                  lt_scores *scores, GError **error)
{
    g_autofree lt_sheet_pair *pairs = g_new(lt_sheet_pair, truth->list->len);
    g_autofree lt_total_pair *rows = g_new(lt_total_pair, truth->list->len);
    size_t count = 0, n_known = 0;
    for (size_t i = 0; i < truth->list->len; i++) {
        const lt_sheet *known = truth->list->pdata[i],
                       *estimate = lt_sheets_find(run, known->person, known->wave);
        n_known += !isnan(known->total);
        if (isnan(known->total) || !estimate || isnan(estimate->total))
            continue;
        rows[count] = (lt_total_pair){.key = n_known - 1,
                                      .person = known->group,
                                      .wave = isnan(known->day) ? known->wave : NULL,
                                      .day = known->day,
                                      .truth = (float)known->total,
                                      .estimate = (float)estimate->total,
                                      .fields = known->fields};
        pairs[count++] = (lt_sheet_pair){known, estimate};
    }
    if (count == 0)
        return lt_fail(
            error, LT_ERROR_INPUT,
            "%s: none of its people has an estimate; give the writings after the truth, or --run, "
            "with the same names for people and waves%s",
            request->truth,
            truth->wave_days
                ? ". Only writings up to a questionnaire's date count, unless --wave-column is none"
                : "");
    if (count < n_known)
        lt_observer_warn(request->observer,
                         "%zu of the %zu %s in the truth have no estimate, and are left out", n_known - count,
                         n_known, truth->people.names->len < truth->list->len ? "questionnaires" : "people");
    lt_summary *summary =
        lt_questionnaire_summarize(scores, (lt_output_path){truth->scale->name}, truth->scale, pairs, count,
                                   request->seed, request->pool);
    for (size_t i = 0; i < count; i++)
        summary->rows[i].key = rows[i].key;
    lt_summary_add_figure(lt_scores_add(scores, (lt_output_path){"scores"}, NULL), "answered",
                          (double)count / (double)n_known, 4);
    lt_totals totals = {.title = truth->scale->title,
                        .most = truth->scale->most,
                        .cutoff = cutoff_of(truth->scale),
                        .rows = rows,
                        .count = count,
                        .n_unanswered = n_known - count};
    return lt_validity_add(scores, &totals, request, error);
}

static bool run(const lt_evaluation_request *request, lt_scores *scores, GError **error)
{
    if (request->models && request->models[1])
        return lt_fail(error, LT_ERROR_USAGE, "give one model; `lowtide evaluate compare` takes several");
    g_autoptr(lt_json) config = config_of_model(request);
    const char *name = lt_setting_text(request->settings, "scale");
    if (!name && !json_object_object_get(config, "scale") &&
        !(name = lt_sheets_guess_scale(request->truth, &request->read)))
        return lt_fail(error, LT_ERROR_USAGE, "%s does not show which questionnaire it answers; give --scale",
                       request->truth);
    lt_history_setup setup = {.model = request->models ? request->models[0] : NULL,
                              .scale = name,
                              .precision = request->precision,
                              .pool = request->pool,
                              .observer = request->observer};
    g_autoptr(lt_history_estimator) estimator = request->run ? NULL : lt_history_estimator_new(&setup, error);
    g_autoptr(lt_scale) loaded = request->run ? lt_scale_load(name, error) : NULL;
    if (!estimator && !loaded)
        return false;
    const lt_scale *scale = estimator ? lt_history_estimator_scale(estimator) : loaded;
    char *truth_paths[] = {(char *)request->truth, NULL}, *run_paths[] = {(char *)request->run, NULL};
    lt_sheet_source source = lt_sheet_source_from(truth_paths, request->settings, &request->read);
    source.keeps_fields = lt_setting_text(request->settings, "by") != NULL;
    g_autoptr(lt_sheets) truth = lt_sheets_load(&source, scale, error);
    if (!truth)
        return false;
    g_autoptr(lt_sheets) estimates =
        estimator
            ? run_model(request, estimator, &truth, scores, error)
            : lt_sheets_load(&(lt_sheet_source){.paths = run_paths, .read = request->read}, scale, error);
    if (estimates && !estimator && !lt_sheets_fit_run(&truth, estimates, error))
        return false;
    return estimates && score(request, truth, estimates, scores, error);
}

const lt_evaluation_kind lt_questionnaire_evaluation = {
    .name = "history",
    .summary = "people's questionnaires: an eRisk file, or a table of items or totals",
    .settings = {settings, lt_validity_settings},
    .fits = fits,
    .run = run,
};
