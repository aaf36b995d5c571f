/* Text models, or a run file, against a labelled table. */
#include "recipes/recipes.h"
#include "train/head_scores.h"
#include "train/targets.h"

typedef struct {
    const lt_evaluation_request *request;
    lt_paired_rows rows;
    const lt_targets *named; /* by the user */
    lt_scores *scores;
} job;

static const lt_target *find_named(const job *j, const lt_head *head, bool only_head)
{
    for (size_t i = 0; i < j->named->len; i++) {
        const lt_target *target = j->named->pdata[i];
        if (target->kind == head->kind &&
            (g_str_equal(target->name, head->name) || (only_head && j->named->len == 1)))
            return target;
    }
    return NULL;
}

static bool has_columns(const lt_target *target, const GPtrArray *records)
{
    g_autofree char *first = lt_target_column(target, 0);
    return lt_records_have_column(records, first);
}

/* Its truth is where the user says, where it was in training, under its own name, or in the one label column.
 */
static bool locate_truth(const job *j, lt_target *target, const lt_head *head, bool only_head)
{
    const lt_target *named = find_named(j, head, only_head);
    if (named) {
        lt_target_move(target, named->column);
        target->by_class = named->by_class;
    }
    if (j->named->len > 0 || has_columns(target, j->rows.truth))
        return named || j->named->len == 0;
    lt_target_move(target, head->name);
    if (has_columns(target, j->rows.truth))
        return true;
    const char *column =
        only_head ? lt_records_label_column(j->rows.truth, j->request->read.text_columns, NULL) : NULL;
    if (column) {
        lt_target_move(target, column);
        lt_observer_warn(j->request->observer, "scoring `%s` against column `%s`", head->name, column);
    }
    return column != NULL;
}

static bool check_classes(const job *j, const lt_predictor *model, const lt_dataset *truth, GError **error)
{
    for (const lt_head *head = truth->heads.items; head < truth->heads.items + truth->heads.count; head++) {
        const lt_head *own = lt_heads_find(model->heads, head->name);
        if (head->count == own->count)
            continue;
        bool shares_one = head->kind == LT_TOKEN_LABELS;
        for (size_t i = 0; i < truth->examples->len * own->count && !shares_one; i++)
            shares_one = lt_dataset_at(truth, i / own->count)->targets[head->offset + i % own->count] > 0;
        if (!shares_one)
            return lt_fail(error, LT_ERROR_INPUT,
                           "%s: none of its classes is one of %s, such as `%s`; rename them",
                           j->request->truth, model->name, own->labels[0]);
        lt_observer_warn(j->request->observer, "%s: classes that %s does not know count as its errors: %zu",
                         j->request->truth, model->name, head->count - own->count);
    }
    return true;
}

static bool is_scored(const lt_scores *scores, const lt_head *head)
{
    LT_FOR_EACH (const lt_summary, summary, scores->outputs)
        if (g_str_equal(summary->path.output, head->name))
            return true;
    return false;
}

static lt_dataset *read_truth_for(const job *j, const lt_predictor *model, bool alone, GError **error)
{
    g_autoptr(lt_targets) targets = lt_targets_new();
    const lt_heads *heads = model->heads;
    for (const lt_head *head = heads->items; head < heads->items + heads->count; head++) {
        if (is_scored(j->scores, head)) {
            lt_fail(error, LT_ERROR_USAGE,
                    "two models give `%s`; `lowtide evaluate compare` sets models side by side", head->name);
            return NULL;
        }
        if (!locate_truth(j, lt_targets_add_head(targets, head, model->config), head,
                          alone && heads->count == 1))
            g_ptr_array_remove_index(targets, targets->len - 1);
    }
    if (heads->count == 0) {
        lt_fail(error, LT_ERROR_MODEL, "%s has no head to score with", model->name);
        return NULL;
    }
    if (targets->len == 0) {
        const lt_head *last = &heads->items[heads->count - 1];
        lt_fail(error, LT_ERROR_USAGE, "%s: no column holds the truth for %s; name one, as in --%s %s=COLUMN",
                j->request->truth, model->name, lt_target_options[last->kind], last->name);
        return NULL;
    }
    if (!lt_targets_learn_classes(targets, j->rows.truth, error))
        return NULL;
    g_autoptr(lt_dataset) truth =
        lt_targets_read_all(targets, j->rows.truth, NULL, j->request->observer, error);
    return truth && check_classes(j, model, truth, error) ? g_steal_pointer(&truth) : NULL;
}

static bool score_models(const job *j, GError **error)
{
    const lt_evaluation_request *request = j->request;
    size_t n_rows = 0;
    gint64 spent_us = 0;
    for (char **name = request->models; *name; name++) {
        g_autoptr(lt_predictor) model =
            lt_predictor_open(*name, request->precision, request->observer, error);
        g_autoptr(lt_dataset) truth = model ? read_truth_for(j, model, !request->models[1], error) : NULL;
        if (!truth)
            return false;
        if (lt_json_get(model->config, "thresholds", json_type_object))
            lt_observer_warn(request->observer,
                             "this table has no `mentions`, so the symptom model reads each text whole; to "
                             "score it sentence by sentence, give the output of `analyze` to --run");
        gint64 started_us = g_get_monotonic_time();
        g_auto(lt_answers) answers = lt_dataset_answer(truth, model, request->pool, request->observer);
        spent_us += g_get_monotonic_time() - started_us;
        n_rows = MAX(n_rows, truth->examples->len);
        lt_dataset_score(truth, &answers, NULL, request->seed, request->pool, j->scores);
    }
    lt_evaluation_set_speed(j->scores, n_rows, g_get_monotonic_time() - spent_us);
    return true;
}

/* The same classes, shared, with their cells where the run file has them. */
static bool view_in_run(const job *j, const lt_target *target, bool alone, lt_target *view, GError **error)
{
    *view = *target;
    if (target->kind == LT_TOKEN_LABELS)
        return lt_fail(error, LT_ERROR_USAGE, "--tags scores a model, not a run file");
    char *columns[] = {target->name, target->by_class ? NULL : target->column, alone ? "prediction" : NULL,
                       alone && target->kind == LT_REGRESSION ? "intensity" : NULL,
                       alone && !target->by_class ? (char *)lt_records_label_column(j->rows.run, NULL, NULL)
                                                  : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if (columns[i] && lt_records_have_column(j->rows.run, columns[i])) {
            view->column = columns[i];
            view->by_class = false;
            return true;
        }
    return target->by_class ||
           lt_fail(error, LT_ERROR_INPUT,
                   "%s: there is no column `%s`; NAME=COLUMN pairs a column of answers with one of truth",
                   j->request->run, target->name);
}

/* NAME_scores, as `analyze` writes it: an object in JSON Lines, and a column for each class in CSV. */
static bool read_probabilities(const lt_target *target, const lt_record *record, float *values,
                               GError **error)
{
    g_autofree char *key = g_strconcat(target->column, "_scores", NULL);
    lt_json *object = lt_json_get(record->fields, key, json_type_object);
    if (object) {
        json_object_object_foreach (object, name, value)
            if (lt_target_find_class(target, name) >= 0)
                values[lt_target_find_class(target, name)] = (float)json_object_get_double(value);
        return true;
    }
    for (size_t i = 0; i < target->classes->len; i++) {
        g_autofree char *column = g_strconcat(key, ".", target->classes->pdata[i], NULL);
        double value;
        if (!lt_record_number(record, column, &value, error))
            return false;
        values[i] = isnan(value) ? values[i] : (float)value;
    }
    return true;
}

/* `kept` are those records of the truth that have labels. */
static bool read_answers(const job *j, const lt_targets *views, const GPtrArray *kept, lt_answers *answers,
                         GError **error)
{
    g_autoptr(lt_dataset) said = lt_targets_new_dataset(views);
    size_t width = said->heads.n_outputs, n_unanswered = 0;
    *answers = (lt_answers){g_new(float, kept->len *width), g_new(float, kept->len *width)};
    for (size_t i = 0, row = 0; row < kept->len; i++) {
        if (j->rows.truth->pdata[i] != kept->pdata[row])
            continue;
        bool answered;
        const lt_example *example = lt_targets_read(views, j->rows.run->pdata[i], said, &answered, error);
        if (!example)
            return false;
        float *values = memcpy(answers->values + row * width, example->targets, width * sizeof(float));
        memcpy(answers->choices + row++ * width, values, width * sizeof(float));
        n_unanswered += !answered;
        for (size_t h = 0; answered && h < views->len; h++)
            if (said->heads.items[h].kind != LT_REGRESSION &&
                !read_probabilities(views->pdata[h], j->rows.run->pdata[i],
                                    values + said->heads.items[h].offset, error))
                return false;
    }
    if (n_unanswered == kept->len)
        return lt_fail(error, LT_ERROR_INPUT, "%s: no row has an answer", j->request->run);
    if (n_unanswered > 0)
        lt_observer_warn(j->request->observer, "%s: rows without an answer are left out: %zu of %u",
                         j->request->run, n_unanswered, kept->len);
    return true;
}

static size_t count_classes(const lt_targets *targets)
{
    size_t count = 0;
    for (size_t i = 0; i < targets->len; i++)
        count += ((lt_target *)targets->pdata[i])->classes->len;
    return count;
}

static bool score_run(const job *j, lt_targets *targets, GError **error)
{
    const lt_evaluation_request *request = j->request;
    if ((targets->len == 0 && !lt_targets_guess(targets, j->rows.truth, request->read.text_columns, error)) ||
        !lt_targets_learn_classes(targets, j->rows.truth, error))
        return false;
    size_t n_true_classes = count_classes(targets);
    g_autoptr(lt_targets) views = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < targets->len; i++) {
        g_ptr_array_add(views, g_new(lt_target, 1));
        if (!view_in_run(j, targets->pdata[i], targets->len == 1, views->pdata[i], error))
            return false;
    }
    if (!lt_targets_learn_classes(views, j->rows.run, error))
        return false;
    if (count_classes(targets) > n_true_classes)
        lt_observer_warn(request->observer, "%s: classes that no row of the truth has count as errors: %zu",
                         request->run, count_classes(targets) - n_true_classes);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    g_autoptr(lt_dataset) truth = lt_targets_read_all(targets, j->rows.truth, kept, request->observer, error);
    g_auto(lt_answers) answers = {0};
    if (!truth || !read_answers(j, views, kept, &answers, error))
        return false;
    lt_dataset_score(truth, &answers, NULL, request->seed, request->pool, j->scores);
    return true;
}

static bool run(const lt_evaluation_request *request, lt_scores *scores, GError **error)
{
    g_autoptr(lt_targets) named = lt_targets_from_settings(request->settings, error);
    g_auto(lt_paired_rows) rows = {0};
    if (!named || !lt_paired_rows_load(&rows, request, error))
        return false;
    job j = {.request = request, .rows = rows, .named = named, .scores = scores};
    return request->run ? score_run(&j, named, error) : score_models(&j, error);
}

const lt_evaluation_kind lt_text_evaluation = {
    .name = "text",
    .summary = "a table of texts with classes, numbers or word tags",
    .settings = {lt_target_settings, lt_row_evaluation_settings},
    .run = run,
};
