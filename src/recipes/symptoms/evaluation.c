/* Symptom models, or a run file, against labelled rows. */
#include "recipes/symptoms/evaluation.h"

#include "io/stream.h"
#include "jobs/utterance/queue.h"
#include "recipes/symptoms/flag_scores.h"
#include "recipes/symptoms/labels.h"
#include "train/targets.h"

static const lt_setting settings[] = {
    {"least-positives", LT_SETTING_COUNT, "1",
     "A symptom present in fewer rows stays out of the macro averages", 1, 1e9},
    {.name = "threshold",
     .kind = LT_SETTING_NUMBER,
     .help = "Flag suicidal language from this score up (default: the model's)",
     .least = LT_LEAST_THRESHOLD,
     .most = 1,
     .placeholder = "SCORE"},
    {0},
};

/* Each array has an entry for each labelled row. */
typedef struct {
    size_t count;
    size_t *places; /* among all the rows */
    size_t *groups;
    float *present; /* [count, LT_N_SYMPTOMS]; NAN where the labels do not say */
    float *intensities;
    lt_flag_truth *flags;
    bool has_symptoms;
} labelled_rows;

static void clear_labelled_rows(labelled_rows *truth)
{
    g_free(truth->places);
    g_free(truth->groups);
    g_free(truth->present);
    g_free(truth->intensities);
    g_free(truth->flags);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(labelled_rows, clear_labelled_rows)

static lt_flag flag_of(float target)
{
    return isnan(target) ? LT_UNKNOWN : target >= 0.5F ? LT_YES : LT_NO;
}

static lt_flag_truth read_flag_truth(const lt_heads *heads, const float *targets, bool has_stances)
{
    const float *stances = targets + heads->items[LT_SUICIDAL].offset;
    lt_flag_truth truth = {.mentioned = stances[LT_NO_MENTION] < 0.5F,
                           .present = has_stances ? flag_of(stances[LT_PRESENT]) : LT_UNKNOWN,
                           .urgent = lt_symptom_labels_disclose(heads, targets)
                                         ? flag_of(targets[heads->items[LT_URGENCY_HEAD].offset])
                                         : LT_NO};
    for (size_t kind = 0; kind < LT_N_KINDS; kind++)
        truth.kinds |= (targets[heads->items[LT_KINDS_HEAD].offset + kind] >= 0.5F) << kind;
    return truth;
}

static void add_row(labelled_rows *truth, size_t place, const lt_heads *heads, const float *targets)
{
    size_t row = truth->count++;
    bool has_stances = !isnan(targets[heads->items[0].offset]);
    truth->places[row] = place;
    truth->has_symptoms |= has_stances;
    for (size_t i = 0; i < LT_N_SYMPTOMS; i++)
        truth->present[row * LT_N_SYMPTOMS + i] =
            has_stances ? targets[heads->items[i].offset + LT_PRESENT] : NAN;
    truth->intensities[row] = targets[heads->items[LT_INTENSITY_HEAD].offset];
    truth->flags[row] = read_flag_truth(heads, targets, has_stances);
}

/* By person, or else by conversation. */
static size_t *find_groups(const labelled_rows *truth, const GPtrArray *records)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = 0; row < truth->count; row++)
        g_ptr_array_add(keys, lt_queue_key(LT_QUEUE_BY_PERSON, records->pdata[truth->places[row]]));
    return lt_groups_from_names((const char **)keys->pdata, truth->count);
}

/* An assistant's turns, and rows without a label, are only read as the context of others. */
static bool read_truth(labelled_rows *truth, const lt_evaluation_request *request, const GPtrArray *records,
                       GError **error)
{
    *truth = (labelled_rows){.places = g_new(size_t, records->len),
                             .present = g_new(float, (size_t)records->len *LT_N_SYMPTOMS),
                             .intensities = g_new(float, records->len),
                             .flags = g_new(lt_flag_truth, records->len)};
    g_auto(lt_heads) heads = {0};
    lt_symptom_heads_add(&heads);
    g_autoptr(lt_dataset) dataset = lt_dataset_new(&heads);
    bool has_mentions = lt_records_have_column(records, "mentions");
    size_t n_blank = 0;
    for (size_t place = 0; place < records->len; place++) {
        const lt_record *record = records->pdata[place];
        bool is_blank = !has_mentions && !lt_symptom_labels_flag(record);
        n_blank += is_blank && !record->from_assistant;
        if (is_blank || record->from_assistant)
            continue;
        lt_example *example = lt_dataset_add(dataset, "");
        if (!lt_symptom_labels_read(record, &heads, example, error))
            return false;
        if (request->models && !*record->text)
            return lt_fail_at(error, record->file, record->line, "the row has labels but no text");
        add_row(truth, place, &heads, example->targets);
    }
    if (truth->count == 0)
        return lt_fail(error, LT_ERROR_INPUT,
                       "%s: no row has `mentions`, or a yes or no under `suicidal_language`", request->truth);
    if (n_blank > 0)
        lt_observer_warn(request->observer, "rows without a label are left out: %zu of %u", n_blank,
                         records->len);
    truth->groups = find_groups(truth, records);
    return true;
}

static void keep_labelled_answers(lt_symptom_answers *answers, const labelled_rows *truth,
                                  const lt_observer *observer)
{
    size_t n_skipped = 0;
    for (size_t row = 0; row < truth->count; row++) {
        answers->rows[row] = answers->rows[truth->places[row]];
        n_skipped += answers->rows[row].skipped;
    }
    if (n_skipped > 0)
        lt_observer_warn(observer, "rows that were not scored count as nothing found: %zu of %zu", n_skipped,
                         truth->count);
}

static void score_symptoms(const lt_evaluation_request *request, const labelled_rows *truth,
                           const lt_symptom_answer *answers, lt_summary *summary)
{
    size_t size = truth->count * LT_N_SYMPTOMS;
    g_autofree float *scores = g_new(float, size), *choices = g_new(float, size);
    for (size_t i = 0; i < size; i++) {
        scores[i] = answers[i / LT_N_SYMPTOMS].probabilities[i % LT_N_SYMPTOMS];
        choices[i] = (float)(answers[i / LT_N_SYMPTOMS].labels >> i % LT_N_SYMPTOMS & 1);
    }
    lt_label_predictions predictions = {.n_rows = truth->count,
                                        .n_labels = LT_N_SYMPTOMS,
                                        .truth = truth->present,
                                        .scores = scores,
                                        .choices = choices,
                                        .least_positives =
                                            lt_setting_count(request->settings, "least-positives")};
    lt_summarize_labels(summary, &predictions, lt_symptom_names);
}

/* Of the rows that have one. */
static void score_intensity(const lt_evaluation_request *request, const labelled_rows *truth,
                            const lt_symptom_answer *answers, lt_scores *scores)
{
    g_autofree float *known = g_new(float, truth->count), *said = g_new(float, truth->count);
    g_autofree size_t *groups = g_new(size_t, truth->count);
    size_t count = 0;
    for (size_t row = 0; row < truth->count; row++) {
        known[count] = truth->intensities[row];
        said[count] = answers[row].intensity;
        groups[count] = truth->groups[row];
        count += !isnan(known[count]);
    }
    lt_resampling rows = {.n_rows = count, .groups = groups, .seed = request->seed, .pool = request->pool};
    if (count > 0)
        lt_summarize(lt_scores_add(scores, (lt_output_path){"intensity"}, &rows),
                     &(lt_predictions){.n_rows = count, .truth = known, .outputs = said}, NULL);
}

static bool add_scores(const lt_evaluation_request *request, const labelled_rows *truth,
                       const lt_symptom_answers *answers, lt_scores *scores, GError **error)
{
    lt_resampling rows = {
        .n_rows = truth->count, .groups = truth->groups, .seed = request->seed, .pool = request->pool};
    if (answers->has_labels && truth->has_symptoms)
        score_symptoms(request, truth, answers->rows,
                       lt_scores_add(scores, (lt_output_path){"symptoms"}, &rows));
    if (answers->has_flags)
        lt_score_flags(scores, truth->flags, answers, &rows);
    if (answers->has_intensity)
        score_intensity(request, truth, answers->rows, scores);
    return scores->outputs->len > 0 ||
           lt_fail(
               error, LT_ERROR_USAGE,
               "%s gives none of `labels`, `suicidal_language` and `intensity` that the truth has; for other "
               "outputs give --kind text",
               request->run ? request->run : request->models[0]);
}

static bool run(const lt_evaluation_request *request, lt_scores *scores, GError **error)
{
    g_auto(lt_paired_rows) rows = {0};
    g_auto(labelled_rows) truth = {0};
    g_auto(lt_symptom_answers) answers = {0};
    if (request->run && lt_setting_number(request->settings, "threshold") > 0)
        return lt_fail(error, LT_ERROR_USAGE, "--threshold is for a model; a run file has its flags already");
    if (!lt_paired_rows_load(&rows, request, error) || !read_truth(&truth, request, rows.truth, error))
        return false;
    if (rows.run ? !lt_symptom_answers_read(&answers, rows.run, error)
                 : !lt_symptom_answers_ask(&answers, request, rows.truth, scores, error))
        return false;
    keep_labelled_answers(&answers, &truth, request->observer);
    return add_scores(request, &truth, &answers, scores, error);
}

static bool is_answered_by_a_symptom_model(const lt_evaluation_request *request)
{
    if (request->run) {
        g_autoptr(lt_record) first = lt_evaluation_first_row(request->run, (lt_read_options){0});
        return !first || json_object_object_get_ex(first->fields, "suicidal_score", NULL);
    }
    g_autoptr(lt_predictor) model =
        lt_predictor_open(request->models[0], request->precision, request->observer, NULL);
    return model && lt_symptom_heads_match(model->heads);
}

/* A yes or no for each row could as well be the truth for a classifier of the user's own. */
static bool fits(const lt_evaluation_request *request)
{
    g_autoptr(lt_record) first = lt_evaluation_first_row(request->truth, request->read);
    return first && lt_symptom_labels_given(first) &&
           (json_object_object_get_ex(first->fields, "mentions", NULL) ||
            is_answered_by_a_symptom_model(request));
}

const lt_evaluation_kind lt_symptom_evaluation = {
    .name = "symptoms",
    .summary = "a table of texts with `suicidal_language` or `mentions`",
    .settings = {settings, lt_row_evaluation_settings},
    .fits = fits,
    .run = run,
};
