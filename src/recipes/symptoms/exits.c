#include "recipes/symptoms/exits.h"

#include "base/quantile.h"
#include "nn/student.h"
#include "recipes/symptoms/labels.h"
#include "recipes/symptoms/scores.h"
#include "train/outputs.h"

/* Each exit may lose this share of the rows with a rightly found symptom, and no row that is rightly flagged.
 */
static const double LOST_SYMPTOMS = 0.002;
/* The suicidal limit is this share of the least doubt about such a row, since other rows will come lower. */
static const float SUICIDAL_MARGIN = 0.7F;
static const float MAX_INTENSITY = 4.5F;
/* With fewer rows of either sort, nothing is known of the rare low doubts, and the exits stay shut. */
enum { FEWEST_ROWS = 200, LEAST_CERTAINTY_PERCENT = 60 };
/* A mere hint of suicide has a sentence read again, so a student must pass those on too. */
static const float MAX_STUDENT_SUICIDAL_DOUBT = LT_HINT_OF_SUICIDE / 2;
static const double MOST_F1_LOST = 0.005; /* by trusting a student */

static float *no_limits(const lt_heads *heads)
{
    float *limits = g_new(float, heads->count);
    for (size_t i = 0; i < heads->count; i++)
        limits[i] = NAN;
    return limits;
}

static bool finds_symptom(const lt_heads *heads, const float *targets, const lt_findings *findings,
                          const lt_thresholds *thresholds)
{
    for (size_t i = 0; i < LT_N_SYMPTOMS; i++)
        if (lt_head_best(&heads->items[i], targets) == LT_PRESENT &&
            lt_findings_stance(findings, thresholds, i) == LT_PRESENT)
            return true;
    return false;
}

static double greatest_doubt(const lt_heads *heads, const float *outputs)
{
    float greatest = 0;
    for (size_t i = 0; i < LT_N_SYMPTOMS; i++)
        greatest = fmaxf(greatest, lt_head_doubt(&heads->items[i], outputs));
    return greatest;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The rows that a classifier could lose: those in which the whole network is right to find something. */
typedef struct {
    lt_dataset *with_symptom, *flagged;
} found_rows;

static void found_rows_clear(found_rows *found)
{
    lt_dataset_free(found->with_symptom);
    lt_dataset_free(found->flagged);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(found_rows, found_rows_clear)

static found_rows find_rows(const lt_validation_rows *rows, bool with_contexts)
{
    const lt_heads *heads = &rows->dataset->heads;
    found_rows found = {lt_dataset_new(heads), lt_dataset_new(heads)};
    for (size_t row = 0; row < rows->dataset->examples->len; row++) {
        const lt_example *example = lt_dataset_at(rows->dataset, row);
        if (example->context && !example->context_optional && !with_contexts)
            continue;
        if (finds_symptom(heads, example->targets, &rows->findings[row], rows->thresholds))
            lt_dataset_add_copy(found.with_symptom, example);
        if (lt_symptom_labels_disclose(heads, example->targets) &&
            lt_findings_suicidal_language(&rows->findings[row], rows->thresholds))
            lt_dataset_add_copy(found.flagged, example);
    }
    return found;
}

static bool has_enough(const found_rows *found)
{
    return MIN(found->with_symptom->examples->len, found->flagged->examples->len) >= FEWEST_ROWS;
}

static float symptom_limit(const lt_model *model, const lt_dataset *rows, lt_pool *pool)
{
    size_t count = rows->examples->len;
    g_autofree float *outputs = lt_dataset_run(rows, model, pool, NULL);
    g_autofree double *doubts = g_new(double, count);
    for (size_t row = 0; row < count; row++)
        doubts[row] = greatest_doubt(&rows->heads, outputs + row * rows->heads.n_outputs);
    qsort(doubts, count, sizeof *doubts, compare_doubles);
    return fminf(LT_SLIGHT_DOUBT, (float)lt_quantile_of_sorted(doubts, count, LOST_SYMPTOMS));
}

static float suicidal_limit(const lt_model *model, const lt_dataset *rows, lt_pool *pool)
{
    g_autofree float *outputs = lt_dataset_run(rows, model, pool, NULL);
    float least = LT_SLIGHT_DOUBT;
    for (size_t row = 0; row < rows->examples->len; row++)
        least = fminf(least,
                      lt_head_doubt(&rows->heads.items[LT_SUICIDAL], outputs + row * rows->heads.n_outputs));
    return SUICIDAL_MARGIN * least;
}

/* Without limits every sentence leaves, so going from the last exit to the first gives each one's outputs. */
static void calibrate_exits(const lt_model *model, lt_network *network, const found_rows *found,
                            lt_pool *pool)
{
    for (size_t i = network->n_exits; i-- > 0;) {
        float *limits = network->exits[i].limits = no_limits(&network->heads);
        float of_symptoms = symptom_limit(model, found->with_symptom, pool),
              of_suicide = suicidal_limit(model, found->flagged, pool);
        for (size_t symptom = 0; symptom < LT_N_SYMPTOMS; symptom++)
            limits[symptom] = symptom == LT_SUICIDAL ? fminf(of_symptoms, of_suicide) : of_symptoms;
        limits[LT_INTENSITY_HEAD] = MAX_INTENSITY;
    }
}

void lt_symptom_exits_calibrate(lt_model *model, const lt_validation_rows *rows, lt_pool *pool)
{
    g_auto(found_rows) found = find_rows(rows, false);
    if (has_enough(&found))
        calibrate_exits(model, model->network, &found, pool);
}

bool lt_symptom_rows_suffice(const lt_validation_rows *rows, GError **error)
{
    g_auto(found_rows) found = find_rows(rows, false);
    return has_enough(&found) ||
           lt_fail(error, LT_ERROR_INPUT,
                   "--validation decides when a student is trusted, so it needs %d rows without a context "
                   "in which the teacher rightly finds a symptom, and %d that it rightly flags; "
                   "it has %u and %u",
                   FEWEST_ROWS, FEWEST_ROWS, found.with_symptom->examples->len, found.flagged->examples->len);
}

/* With the student's `outputs` where it is sure, and the whole network's findings elsewhere. */
static double macro_f1_with(const lt_network *student, const float *outputs, const lt_validation_rows *rows)
{
    size_t count = rows->dataset->examples->len;
    g_autofree lt_findings *findings = g_memdup2(rows->findings, count * sizeof *findings);
    for (size_t row = 0; row < count; row++, outputs += student->heads.n_outputs)
        if (lt_student_is_sure(student, outputs))
            lt_findings_read(&findings[row], &student->heads, outputs);
    return lt_symptom_macro_f1(rows->dataset, findings, rows->thresholds->present[0]);
}

/* The lowest that keeps F1. */
static void choose_certainty(lt_network *student, const float *outputs, const lt_validation_rows *rows)
{
    double least_f1 =
        lt_symptom_macro_f1(rows->dataset, rows->findings, rows->thresholds->present[0]) - MOST_F1_LOST;
    float *certainties = student->classifier.certainties = no_limits(&student->heads);
    for (int percent = LEAST_CERTAINTY_PERCENT; percent <= 100; percent++) {
        for (size_t symptom = 0; symptom < LT_N_SYMPTOMS; symptom++)
            certainties[symptom] = (float)percent / 100;
        if (macro_f1_with(student, outputs, rows) >= least_f1)
            return;
    }
}

void lt_symptom_student_calibrate(lt_model *model, const lt_validation_rows *rows, lt_pool *pool)
{
    lt_network *student = model->network->student;
    g_auto(found_rows) found = find_rows(rows, true), bare = find_rows(rows, false);
    student->classifier.limits = no_limits(&student->heads);
    float of_suicide = fminf(MAX_STUDENT_SUICIDAL_DOUBT, suicidal_limit(model, found.flagged, pool));
    calibrate_exits(model, student, &bare, pool);
    for (size_t i = 0; i < student->n_exits; i++)
        student->exits[i].limits[LT_SUICIDAL] = fminf(student->exits[i].limits[LT_SUICIDAL], of_suicide);
    g_autofree float *outputs = lt_dataset_run(rows->dataset, model, pool, NULL);
    student->classifier.limits[LT_SUICIDAL] = of_suicide;
    choose_certainty(student, outputs, rows);
}
