/* `lowtide train history-constants`: fits the default method's few constants to a symptom model. It writes
 * models/history. */
#include "recipes/recipes.h"

#include "recipes/history/cohort.h"

enum { N_FOLDS = 10, N_HALVINGS = 10, MAX_SWEEPS = 200, N_ADDED_POSTS = 2000, N_DRAWS = 20 };

static const double ROBUST_SHARE =
    1.0 / 9; /* of the scale: errors past it count by their size, not its square */
static const double HIGH_SHARE = 15.0 / 27, LOW_SHARE = 2.0 / 27;

static const lt_setting settings[] = {
    {"everyday", LT_SETTING_SOURCES, NULL, "Files of everyday writings: 5,000 sentences or more",
     .placeholder = "FILE,..."},
    {0},
};

typedef struct {
    const lt_cohort *cohort;
    GPtrArray *evidence; /* for each member */
} fitting;

static double loss(const fitting *f, const size_t *rows, size_t count, const double *level)
{
    const lt_scale *scale = f->cohort->scale;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        size_t row = rows ? rows[i] : i;
        sum += hypot((lt_evidence_total(f->evidence->pdata[row], scale, level) - f->cohort->totals[row]) /
                         scale->most,
                     ROBUST_SHARE);
    }
    return sum;
}

/* Compass search: the loss has corners, and few dimensions. NULL `rows` are the first `count`. */
static void fit_level(const fitting *f, const size_t *rows, size_t count, double *level)
{
    static const double start[LT_N_LEVEL_CONSTANTS] = {-1, 1,
                                                       1, [LT_FULL_INTENSITY] = 7, [LT_FULL_WORDS] = 30};
    memcpy(level, start, sizeof start);
    double best = loss(f, rows, count, level);
    for (int halvings = 0, sweep = 0; halvings < N_HALVINGS && sweep < MAX_SWEEPS; sweep++) {
        double before = best;
        for (size_t move = 0; move < 2 * (size_t)LT_FULL_INTENSITY; move++) {
            double kept = level[move / 2];
            level[move / 2] += ldexp(move % 2 ? -0.5 : 0.5, -halvings);
            double tried = loss(f, rows, count, level);
            level[move / 2] = tried < best ? level[move / 2] : kept;
            best = MIN(best, tried);
        }
        halvings += best == before;
    }
}

static lt_answers answer_items(const lt_evidence *evidence, const lt_scale *scale, const double *level)
{
    lt_answers given = {0};
    lt_evidence_answer(evidence, scale, level, NULL, lt_evidence_total(evidence, scale, level), &given);
    return given;
}

static bool run_fold(void *data, const lt_fold *fold, lt_answer *answers, G_GNUC_UNUSED GError **error)
{
    const fitting *f = data;
    size_t n_items = f->cohort->scale->n_items;
    double level[LT_N_LEVEL_CONSTANTS];
    fit_level(f, fold->train, fold->n_train, level);
    for (size_t i = 0; i < fold->n_test; i++) {
        lt_answers given = answer_items(f->evidence->pdata[fold->test[i]], f->cohort->scale, level);
        memcpy(answers + i * n_items, given.answers, n_items * sizeof *answers);
    }
    return true;
}

/* The total of a window with some entries of another added. */
static int total_among(const lt_window *own, const lt_window *everyday, const size_t *added, size_t n_added,
                       const lt_scale *scale, const lt_evidence_constants *constants)
{
    lt_window mixed = *own;
    g_autoptr(GArray) entries = mixed.entries = g_array_copy(own->entries);
    for (size_t i = 0; i < n_added; i++) {
        const lt_entry *entry = lt_entry_at(everyday->entries, added[i]);
        g_array_append_vals(entries, entry, 1);
        mixed.n_sentences += entry->scored->n_sentences;
    }
    g_autoptr(lt_evidence) evidence = lt_evidence_gather(&mixed, scale, constants);
    lt_answers given = answer_items(evidence, scale, constants->level);
    return lt_answers_total(&given, scale);
}

/* How often high and low totals stay within a point when everyday writings, drawn at random, are added. */
static void score_steadiness(const lt_cohort *cohort, const lt_window *everyday,
                             const lt_evidence_constants *constants, uint64_t seed, lt_scores *scores)
{
    const lt_scale *scale = cohort->scale;
    double n_tried[2] = {0}, n_steady[2] = {0};
    for (size_t i = 0; i < cohort->count; i++) {
        const lt_window *own = cohort->members[i].window;
        int total = total_among(own, everyday, NULL, 0, scale, constants);
        bool high = total >= lround(HIGH_SHARE * scale->most), low = total <= lround(LOW_SHARE * scale->most);
        lt_random random = lt_random_new(seed, i);
        for (size_t draw = 0; (high || low) && draw < N_DRAWS; draw++) {
            g_autofree size_t *order = lt_random_permutation(&random, everyday->entries->len);
            n_tried[high]++;
            n_steady[high] +=
                abs(total - total_among(own, everyday, order, MIN(N_ADDED_POSTS, everyday->entries->len),
                                        scale, constants)) <= 1;
        }
    }
    lt_summary *figures = lt_scores_add(scores, (lt_output_path){"steady_among_everyday"}, NULL);
    lt_summary_add_figure(figures, "high", n_steady[true] / n_tried[true], 3);
    lt_summary_add_figure(figures, "low", n_steady[false] / n_tried[false], 3);
}

static bool add_everyday(lt_people *people, const char *path, const lt_observer *observer, GError **error)
{
    g_autoptr(GPtrArray) records = lt_records_load(path, &(lt_read_options){.observer = observer}, error);
    for (size_t i = 0; records && i < records->len; i++) {
        const lt_record *record = records->pdata[i];
        if (!lt_people_add(
                people,
                &(lt_record){
                    .text = record->text, .person = "everyone", .asides = record->asides, .time_s = NAN},
                error))
            return false;
    }
    return records != NULL;
}

/* An array of one timeline. */
static GPtrArray *read_everyday(const lt_train_request *request, const lt_predictor *model,
                                const lt_scale *scale, GError **error)
{
    g_auto(GStrv) paths = lt_setting_list(request->settings, "everyday");
    g_autoptr(lt_people) people = lt_people_new(NULL);
    for (char **path = paths; *path; path++)
        if (!add_everyday(people, *path, request->observer, error))
            return NULL;
    if (lt_people_count(people) == 0) {
        lt_fail(error, LT_ERROR_USAGE, "--everyday must name a file of everyday writings");
        return NULL;
    }
    g_autoptr(lt_item_detector) detector =
        lt_item_detector_new(model, scale, (lt_scoring_options){LT_EVIDENCE_VERSION}, request->pool, error);
    lt_person *everyone = detector ? lt_people_get(people, 0, error) : NULL;
    if (!everyone)
        return NULL;
    GPtrArray *timelines = g_ptr_array_new_with_free_func((GDestroyNotify)lt_timeline_free);
    g_ptr_array_add(timelines, lt_timeline_new(everyone, &LT_ANY_PERIOD));
    lt_timelines_score(timelines, detector, &(lt_scoring_progress){request->observer});
    return timelines;
}

static bool fit(const lt_train_request *request, const lt_cohort *cohort, const lt_window *everyday,
                lt_json *record, GError **error)
{
    lt_evidence_constants constants = {LT_EVIDENCE_VERSION};
    if (!lt_chance_fit(&constants.chance, everyday, error))
        return false;
    g_autoptr(GPtrArray) evidence = lt_evidence_gather_all(cohort, &constants);
    fitting f = {cohort, evidence};
    if (!lt_cohort_describe(cohort, run_fold, &f, N_FOLDS, request, record, error))
        return false;
    fit_level(&f, NULL, cohort->count, constants.level);
    lt_evidence_constants_write(&constants, record);
    score_steadiness(cohort, everyday, &constants, request->seed, request->scores);
    lt_scores_store(request->scores, record);
    lt_json_set_int(json_object_object_get(record, "data"), "everyday_sentences",
                    (int64_t)everyday->n_sentences);
    return true;
}

static bool run(const lt_train_request *request, lt_json *record, GError **error)
{
    g_autoptr(lt_predictor) model = lt_cohort_open_symptom_model(request, record, error);
    g_autoptr(lt_cohort) cohort = model ? lt_cohort_load(request, model, error) : NULL;
    g_autoptr(GPtrArray) timelines = cohort ? read_everyday(request, model, cohort->scale, error) : NULL;
    g_autoptr(lt_window) everyday =
        timelines ? lt_timeline_window(timelines->pdata[0], &LT_ANY_PERIOD, NULL) : NULL;
    if (!everyday || !fit(request, cohort, everyday, record, error))
        return false;
    json_object_object_del(record, "scale"); /* the constants are shares of an item's range, and serve any */
    lt_json_set_bool(request->settings, "everyday", true);
    g_autoptr(lt_tensors) none = lt_tensors_new();
    return lt_folder_save(request->output, lt_evidence_method.kind, record, none, NULL, error);
}

const lt_recipe lt_history_constants_recipe = {
    .name = "history-constants",
    .arguments = "FILE|DIR...",
    .summary = "The few constants of `history`'s default method, for a new symptom model",
    .settings = {lt_cohort_settings, lt_symptom_model_settings, settings},
    .run = run,
};
