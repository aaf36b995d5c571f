#include "recipes/symptoms/answers.h"

#include "base/array.h"
#include "jobs/utterance/analyzer.h"
#include "jobs/utterance/predictions.h"
#include "output/analysis_json.h"
#include "output/suicide.h"
#include "recipes/symptoms/labels.h"
#include "train/targets.h"

#include <math.h>

enum { CHUNK = 512 };

void lt_symptom_answers_clear(lt_symptom_answers *answers)
{
    g_clear_pointer(&answers->rows, g_free);
}

/* ---- From a run file ---- */

/* A bit for each of these names that the column lists. */
static unsigned read_names(const lt_record *row, const char *column, const char *const *names)
{
    const char *given = lt_record_field(row, column);
    g_autofree char *listed = given ? g_strdelimit(g_ascii_strdown(given, -1), " ", '_') : NULL;
    unsigned bits = 0;
    for (size_t i = 0; listed && names[i]; i++)
        bits |= (strstr(listed, names[i]) != NULL) << i;
    return bits;
}

/* A row of JSON Lines holds `symptoms` as an object; CSV has a column for each. */
static bool read_symptoms(lt_symptom_answer *answer, const lt_record *row, GError **error)
{
    answer->labels = read_names(row, "labels", lt_symptom_names);
    const lt_json *symptoms = lt_json_get(row->fields, "symptoms", json_type_object);
    for (size_t i = 0; i < LT_N_SYMPTOMS; i++) {
        double value;
        if (!lt_record_number(row, lt_symptom_names[i], &value, error))
            return false;
        value = lt_json_get_number(symptoms, lt_symptom_names[i], value);
        answer->probabilities[i] = isnan(value) ? (float)(answer->labels >> i & 1) : (float)value;
    }
    return true;
}

static bool read_answer(lt_symptom_answer *answer, const lt_record *row, GError **error)
{
    double flag, urgent, score, intensity;
    if (!read_symptoms(answer, row, error) ||
        !lt_label_read_yes_or_no(row, "suicidal_language", &flag, error) ||
        !lt_label_read_yes_or_no(row, "urgent", &urgent, error) ||
        !lt_record_number(row, "suicidal_score", &score, error) ||
        !lt_record_number(row, "intensity", &intensity, error))
        return false;
    answer->suicide = (lt_suicide){.found = flag >= 0.5,
                                   .score = isnan(score) ? 0 : (float)score,
                                   .tells_kinds = !isnan(urgent),
                                   .kinds = read_names(row, "suicidal_kinds", lt_kind_names),
                                   .urgent = urgent >= 0.5};
    answer->intensity = isnan(intensity) ? 0 : (float)intensity;
    answer->skipped = lt_record_field(row, "skipped") != NULL;
    return true;
}

bool lt_symptom_answers_read(lt_symptom_answers *answers, const GPtrArray *run, GError **error)
{
    *answers = (lt_symptom_answers){.rows = g_new0(lt_symptom_answer, run->len),
                                    .has_labels = lt_records_have_column(run, "labels"),
                                    .has_intensity = lt_records_have_column(run, "intensity"),
                                    .has_flags = lt_records_have_column(run, "suicidal_language"),
                                    .has_scores = lt_records_have_column(run, "suicidal_score")};
    for (size_t i = 0; i < run->len; i++) {
        if (!read_answer(&answers->rows[i], run->pdata[i], error))
            return false;
        answers->has_kinds |= answers->rows[i].suicide.kinds != 0;
        answers->has_urgency |= answers->rows[i].suicide.tells_kinds;
    }
    answers->has_kinds |= answers->has_urgency && lt_records_have_column(run, "suicidal_kinds");
    return true;
}

/* ---- From models ---- */

/* Rounded as `analyze` writes it, so that a model and its run file have the same ties. */
static float as_written(double value, int decimals)
{
    char text[LT_NUMBER_SIZE];
    lt_number_format(text, isnan(value) ? 0 : value, decimals);
    return (float)g_ascii_strtod(text, NULL);
}

/* Any text model may have an output called `intensity`, or `labels` that are named after symptoms. */
static void add_prediction(lt_symptom_answers *answers, lt_symptom_answer *answer,
                           const lt_text_prediction *prediction)
{
    const lt_heads *heads = prediction->model->heads;
    for (const lt_head *head = heads->items; head < heads->items + heads->count; head++) {
        const float *own = prediction->outputs ? prediction->outputs + head->offset : NULL;
        if (head->kind == LT_REGRESSION && g_str_equal(head->name, "intensity")) {
            answers->has_intensity = true;
            answer->intensity = own ? as_written(*own, LT_PREDICTION_DECIMALS) : 0;
        }
        if (head->kind != LT_MANY_LABELS || !g_str_equal(head->name, "labels"))
            continue;
        answers->has_labels = true;
        for (size_t i = 0; own && i < LT_N_SYMPTOMS; i++) {
            int label = lt_head_label(head, lt_symptom_names[i]);
            answer->probabilities[i] = label >= 0 && own[label] > 0;
            answer->labels |= (answer->probabilities[i] > 0) << i;
        }
    }
    if (lt_predictor_names_symptoms(prediction->model))
        answers->has_labels = answers->has_flags = answers->has_scores = true;
}

static void add_answer(lt_symptom_answers *answers, size_t index, const lt_analysis *analysis)
{
    lt_symptom_answer *answer = &answers->rows[index];
    *answer = (lt_symptom_answer){.intensity = as_written(analysis->intensity, LT_INTENSITY_DECIMALS),
                                  .labels = analysis->labels,
                                  .suicide = analysis->suicide,
                                  .skipped = analysis->skipped != NULL};
    answer->suicide.score = as_written(lt_suicide_score(&analysis->suicide), LT_SUICIDAL_SCORE_DECIMALS);
    int decimals = analysis->by_symptom_model ? LT_SYMPTOM_DECIMALS : LT_PREDICTION_DECIMALS;
    for (size_t i = 0; i < LT_N_SYMPTOMS; i++)
        answer->probabilities[i] = as_written(analysis->symptoms[i], decimals);
    if (analysis->by_symptom_model)
        answers->has_labels = answers->has_intensity = answers->has_flags = answers->has_scores = true;
    if (analysis->suicide.tells_kinds)
        answers->has_kinds = answers->has_urgency = true;
    LT_FOR_EACH (const lt_text_prediction, prediction, analysis->predictions)
        add_prediction(answers, answer, prediction);
}

/* A row with a `context` makes a conversation of its own, with that as the turn before it. */
static void ask_about_chunk(lt_symptom_answers *answers, lt_analyzer *analyzer,
                            const lt_analyze_options *options, const GPtrArray *records, size_t first,
                            size_t count)
{
    g_autofree lt_record *pairs = g_new(lt_record, 2 * count);
    g_autofree size_t *places = g_new(size_t, count);
    g_autoptr(GPtrArray) turns = g_ptr_array_new(), names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        lt_record *record = records->pdata[first + i], *question = &pairs[2 * i], *reply = question + 1;
        const char *context = lt_record_field(record, "context");
        if (context) {
            char *name = g_strdup_printf("\n%zu", first + i);
            g_ptr_array_add(names, name);
            *question = (lt_record){.text = (char *)context,
                                    .conversation = name,
                                    .file = record->file,
                                    .from_assistant = true,
                                    .conversation_is_whole = true};
            *reply = *record;
            reply->conversation = name;
            reply->speaker = NULL;
            g_ptr_array_add(turns, question);
        }
        places[i] = turns->len;
        g_ptr_array_add(turns, context ? reply : record);
    }
    g_autoptr(GPtrArray) analyses =
        lt_analyzer_run(analyzer, (lt_record **)turns->pdata, turns->len, options);
    for (size_t i = 0; i < count; i++)
        add_answer(answers, first + i, analyses->pdata[places[i]]);
}

bool lt_symptom_answers_ask(lt_symptom_answers *answers, const lt_evaluation_request *request,
                            const GPtrArray *records, lt_scores *scores, GError **error)
{
    g_autoptr(GPtrArray) models =
        lt_predictors_open(request->models, request->precision, request->observer, error);
    g_autoptr(lt_analyzer) analyzer =
        models ? lt_analyzer_new((const lt_predictor **)models->pdata, models->len, request->pool, error)
               : NULL;
    double threshold = lt_setting_number(request->settings, "threshold");
    lt_analyze_options options = {.detection.threshold = isnan(threshold) ? 0 : threshold};
    if (!analyzer || !lt_analyzer_check(analyzer, &options, error))
        return false;
    answers->rows = g_new0(lt_symptom_answer, records->len);
    gint64 started_us = g_get_monotonic_time();
    for (size_t first = 0; first < records->len; first += CHUNK) {
        size_t count = MIN(CHUNK, records->len - first);
        ask_about_chunk(answers, analyzer, &options, records, first, count);
        lt_observer_progress(request->observer, "scoring", first + count, records->len, NULL);
    }
    lt_evaluation_set_speed(scores, records->len, started_us);
    return true;
}
