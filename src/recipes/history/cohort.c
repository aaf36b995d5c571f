#include "recipes/history/cohort.h"

#include "formats/bundles.h"
#include "recipes/history/measures.h"

enum { LEAST_PEOPLE = 8 };

const lt_setting lt_cohort_settings[] = {
    {"scale", LT_SETTING_TEXT, "phq9", "The questionnaire: phq9, phq8, bdi2, bdi1a, or a scale's file",
     .placeholder = "SCALE"},
    {"truth", LT_SETTING_SOURCES, NULL, "Files of people's answers or totals, if the data's rows lack them",
     .placeholder = "FILE,..."},
    LT_SHEET_SETTINGS,
    {"window", LT_SETTING_TEXT, NULL, "How many days up to each person's last writing count, or `all`",
     .placeholder = "DAYS"},
    {"speaker", LT_SETTING_TEXT, NULL, "Only this speaker's turns", .placeholder = "NAME"},
    {0},
};

const lt_setting lt_symptom_model_settings[] = {
    {"symptom-model", LT_SETTING_TEXT, NULL, "The symptom model that reads the writings, if not the default",
     .placeholder = "MODEL"},
    {0},
};

static bool load_people(lt_cohort *cohort, const lt_train_request *request, lt_people *people, GError **error)
{
    g_auto(GStrv) files = lt_input_files(request->data, request->observer, error);
    g_auto(GStrv) given = lt_setting_list(request->settings, "truth");
    if (!files)
        return false;
    lt_sheet_source truth = lt_sheet_source_from(*given ? given : files, request->settings, &request->read);
    cohort->sheets = lt_sheets_load(&truth, cohort->scale, error);
    if (!cohort->sheets && !*given && error) {
        g_autofree char *cause = (*error)->message;
        (*error)->message = g_strconcat(cause, "; without --truth, the data must hold the answers", NULL);
    }
    return cohort->sheets && lt_sheets_read_people(&cohort->sheets, people, files, error);
}

static const lt_sheet *find_truth(const lt_sheets *sheets, const char *person, const char *wave)
{
    const lt_sheet *sheet = lt_sheets_find(sheets, person, wave);
    return sheet && !isnan(sheet->total) ? sheet : NULL;
}

static bool gather_labelled(lt_cohort *cohort, const lt_people *people, const lt_period *period,
                            GError **error)
{
    cohort->timelines = g_ptr_array_new_with_free_func((GDestroyNotify)lt_timeline_free);
    for (size_t i = 0; i < lt_people_count(people); i++) {
        g_autoptr(lt_person) person = lt_people_get(people, i, error);
        if (!person)
            return false;
        if (lt_wave_days_of(cohort->sheets->wave_days, person->name) ||
            find_truth(cohort->sheets, person->name, person->wave))
            g_ptr_array_add(cohort->timelines, lt_timeline_new(g_steal_pointer(&person), period));
    }
    return true;
}

/* `wave` may be NULL. */
static void add_member(GArray *members, const lt_sheets *sheets, const lt_timeline *timeline,
                       const lt_period *period, const lt_dated_wave *wave)
{
    g_autofree char *name = wave ? lt_day_text(wave->day) : g_strdup(timeline->person->wave);
    g_autoptr(lt_window) window = lt_timeline_window(timeline, period, wave);
    if (window->n_words >= LT_LEAST_WORDS)
        g_array_append_vals(
            members, &(lt_member){find_truth(sheets, timeline->person->name, name), g_steal_pointer(&window)},
            1);
}

static void add_members(GArray *members, const lt_sheets *sheets, const lt_timeline *timeline,
                        const lt_period *period)
{
    const GArray *days = lt_wave_days_of(sheets->wave_days, timeline->person->name);
    if (!days)
        add_member(members, sheets, timeline, period, NULL);
    for (size_t i = 0; days && i < days->len; i++) {
        lt_dated_wave wave = lt_dated_wave_at(days, i);
        add_member(members, sheets, timeline, period, &wave);
    }
}

static void enrol(lt_cohort *cohort, const lt_period *period)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(lt_member));
    for (size_t i = 0; i < cohort->timelines->len; i++)
        add_members(members, cohort->sheets, cohort->timelines->pdata[i], period);
    cohort->members = g_array_steal(members, &cohort->count);
    cohort->totals = g_new(float, cohort->count);
    cohort->groups = g_new(size_t, cohort->count);
    cohort->has_items = true;
    for (size_t i = 0; i < cohort->count; i++) {
        const lt_sheet *truth = cohort->members[i].truth;
        cohort->has_items &= truth->has_items;
        cohort->totals[i] = (float)truth->total;
        cohort->groups[i] = truth->group;
    }
    cohort->n_people = lt_groups_count(cohort->groups, cohort->count);
}

static bool check_members(const lt_cohort *cohort, size_t n_writers, const lt_observer *observer,
                          GError **error)
{
    const lt_sheets *sheets = cohort->sheets;
    size_t n_labelled = sheets->list->len;
    const char *unit = sheets->has_wave_column ? "waves of people" : "people";
    if (sheets->wave_days)
        n_labelled = sheets->people.names->len;
    size_t n_both = sheets->wave_days ? cohort->n_people : cohort->count;
    if (cohort->n_people < LEAST_PEOPLE)
        return lt_fail(error, LT_ERROR_INPUT,
                       "%zu %s have writings and %zu have answers, but only %zu have enough of both; "
                       "training needs %d people, under the same names",
                       n_writers, unit, n_labelled, n_both, LEAST_PEOPLE);
    if (n_both < MAX(n_writers, n_labelled))
        lt_observer_warn(observer,
                         "%zu %s have writings and %zu have answers; training on the %zu with enough of both",
                         n_writers, unit, n_labelled, n_both);
    return true;
}

lt_cohort *lt_cohort_load(const lt_train_request *request, const lt_predictor *symptom_model, GError **error)
{
    g_autoptr(lt_cohort) cohort = g_new0(lt_cohort, 1);
    lt_period period;
    cohort->scale = lt_scale_load(lt_setting_text(request->settings, "scale"), error);
    if (!cohort->scale ||
        !lt_period_parse(&period, NULL, NULL, lt_setting_text(request->settings, "window"), NULL, error))
        return NULL;
    g_autoptr(lt_people) people =
        lt_people_new(&(lt_people_options){lt_setting_text(request->settings, "speaker")});
    if (!load_people(cohort, request, people, error))
        return NULL;
    g_autoptr(lt_item_detector) detector = lt_item_detector_new(
        symptom_model, cohort->scale, (lt_scoring_options){LT_EVIDENCE_VERSION, true}, request->pool, error);
    if (!detector || !gather_labelled(cohort, people, &period, error))
        return NULL;
    lt_timelines_score(cohort->timelines, detector, &(lt_scoring_progress){request->observer});
    enrol(cohort, &period);
    return check_members(cohort, lt_people_count(people), request->observer, error) ? g_steal_pointer(&cohort)
                                                                                    : NULL;
}

void lt_cohort_free(lt_cohort *cohort)
{
    for (size_t i = 0; i < cohort->count; i++)
        lt_window_free(cohort->members[i].window);
    g_clear_pointer(&cohort->timelines, g_ptr_array_unref);
    g_free(cohort->groups);
    g_free(cohort->members);
    g_free(cohort->totals);
    g_clear_pointer(&cohort->sheets, lt_sheets_free);
    g_clear_pointer(&cohort->scale, lt_scale_free);
    g_free(cohort);
}

lt_predictor *lt_cohort_open_symptom_model(const lt_train_request *request, lt_json *record, GError **error)
{
    const char *name = lt_setting_text(request->settings, "symptom-model");
    g_autofree char *whole = name && lt_folder_exists(name) ? g_canonicalize_filename(name, NULL) : NULL;
    lt_json_set_string(record, "symptom_model", whole);
    return lt_predictor_open(name, LT_INT8, request->observer, error);
}

typedef struct {
    lt_cohort_fold method;
    void *data;
    size_t n_items;
    lt_sheet *sheets; /* for each member */
} held_out;

static bool run_fold(void *data, const lt_fold *fold, float *totals, GError **error)
{
    const held_out *h = data;
    g_autofree lt_answer *answers = g_new0(lt_answer, fold->n_test * h->n_items);
    if (!h->method(h->data, fold, answers, error))
        return false;
    for (size_t i = 0; i < fold->n_test; i++) {
        lt_sheet *sheet = &h->sheets[fold->test[i]];
        *sheet = (lt_sheet){.low = NAN, .high = NAN, .has_items = true};
        for (size_t item = 0; item < h->n_items; item++)
            sheet->total += (sheet->answers[item] = answers[i * h->n_items + item]).value;
        totals[i] = (float)sheet->total;
    }
    return true;
}

bool lt_cohort_describe(const lt_cohort *cohort, lt_cohort_fold method, void *data, size_t n_folds,
                        const lt_train_request *request, lt_json *record, GError **error)
{
    g_autofree lt_sheet *sheets = g_new(lt_sheet, cohort->count);
    held_out h = {.method = method, .data = data, .n_items = cohort->scale->n_items, .sheets = sheets};
    lt_validation validation = {.plan = lt_cohort_plan(cohort, MIN(n_folds, cohort->n_people), request->seed),
                                .method = run_fold,
                                .data = &h,
                                .observer = request->observer};
    g_autofree float *totals = lt_cross_validate(&validation, error);
    if (!totals)
        return false;
    g_autofree lt_sheet_pair *pairs = g_new(lt_sheet_pair, cohort->count);
    for (size_t i = 0; i < cohort->count; i++)
        pairs[i] = (lt_sheet_pair){cohort->members[i].truth, &sheets[i]};
    lt_json_set(record, "scale", json_object_get(cohort->scale->json));
    lt_json_set_string(record, "window", lt_setting_text(request->settings, "window"));
    lt_json_set_number(record, "spread",
                       lt_spread_fit(totals, cohort->totals, cohort->count, cohort->scale->most), 5);
    lt_json *counts = lt_json_set_object(record, "data");
    lt_json_set_int(counts, "people", (int64_t)cohort->n_people);
    lt_json_set_int(counts, "questionnaires", (int64_t)cohort->count);
    lt_questionnaire_summarize(request->scores, LT_CROSS_VALIDATION, cohort->scale, pairs, cohort->count,
                               request->seed, request->pool);
    lt_scores_store(request->scores, record);
    /* A model that is shared should not tell of its maker's folders. */
    lt_json_set_bool(request->settings, "truth", lt_setting_text(request->settings, "truth") != NULL);
    lt_json_set_string(request->settings, "scale", cohort->scale->name);
    return true;
}

lt_fold_plan lt_cohort_plan(const lt_cohort *cohort, size_t n_folds, uint64_t seed)
{
    return (lt_fold_plan){.n_rows = cohort->count,
                          .targets = cohort->totals,
                          .groups = cohort->groups,
                          .n_folds = n_folds,
                          .seed = seed};
}

GPtrArray *lt_evidence_gather_all(const lt_cohort *cohort, const lt_evidence_constants *constants)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)lt_evidence_free);
    for (size_t i = 0; i < cohort->count; i++)
        g_ptr_array_add(all, lt_evidence_gather(cohort->members[i].window, cohort->scale, constants));
    return all;
}
