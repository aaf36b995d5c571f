#include "output/measure_names.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *name, *title, *meaning;
} definition;

// clang-format off
static const definition definitions[] = {
    {"pearson", "Pearson's r", "How closely the points follow a straight line, from -1 to 1."},
    {"spearman", "Spearman's rank correlation", "How alike the two orders are, from -1 to 1."},
    {"icc", "Intraclass correlation (ICC)",
     "Like r, but a difference in level or spread lowers it. 1 is perfect."},
    {"mae", "Mean absolute error (MAE)", "How far an estimate is from the truth, on average."},
    {"rmse", "Root mean squared error (RMSE)", "Like the mean absolute error, but large errors weigh more."},
    {"r2", "R²", "The share of the truth's variance that the estimates explain."},
    {"bias", "Bias", "The mean of estimate minus truth. Above 0, the estimates are too high."},
    {"lower_limit", "Lower limit of agreement", "The bias minus 1.96 standard deviations of the differences."},
    {"upper_limit", "Upper limit of agreement",
     "The bias plus as much. About 95% of the differences lie between the limits."},
    {"interval_coverage", "Coverage", "The share of reported totals within the estimate's own 80% interval."},
    {"interval_width", "Width", "The mean width of that interval, in points."},
    {"roc_auc", "Area under the ROC curve (ROC AUC)",
     "The chance that a positive case is ranked above a negative one. 0.5 is guessing."},
    {"sensitivity", "Sensitivity", "The share of positive cases that are found."},
    {"specificity", "Specificity", "The share of negative cases that are called negative."},
    {"ppv", "Positive predictive value (PPV)", "The share of those called positive that are positive."},
    {"npv", "Negative predictive value (NPV)", "The share of those called negative that are negative."},
    {"kappa", "Cohen's kappa", "Agreement on who is positive, beyond chance. 0 is chance, and 1 is perfect."},
    {"ahr", "Average hit rate (AHR)", "The share of items with exactly the right answer."},
    {"ahr_any_letter", "Average hit rate, in any letter", "The same, where 2a counts as 2b."},
    {"acr", "Average closeness rate (ACR)", "1 minus an item's error as a share of its range, on average."},
    {"adodl", "Average difference between overall depression levels (ADODL)",
     "1 minus the total's error as a share of its range, on average."},
    {"dchr", "Depression category hit rate (DCHR)", "The share of totals that are in the right band."},
    {"answered", "Answered", "The share of the questionnaires that have an estimate."},
    {"accuracy", "Accuracy", "The share of rows that get the right class."},
    {"precision", "Precision", "The share of the rows that get a label for which it is right."},
    {"recall", "Recall", "The share of the rows that should get a label that do."},
    {"recall_any_stance", "Recall in any stance", "Recall with denied, past and other people's cases too."},
    {"f1", "F1", "The harmonic mean of precision and recall."},
    {"average_precision", "Average precision (AP)", "Precision, averaged over every level of recall."},
    {"log_loss", "Log loss", "The mean of minus the logarithm of the true class's probability. Lower is better."},
    {"false_alarms", "False alarms", "The share of the rows labelled no that are flagged."},
    {"reviews_per_1000", "Reviews per 1,000", "How many of 1,000 rows are flagged."},
    {"urgent_flagged", "Urgent flagged", "The share of the rows labelled urgent that are flagged."},
    {"urgent_recall", "Urgent recall", "The share of the rows labelled urgent that are marked urgent."},
    {"urgent_false_alarms", "Urgent false alarms", "The share of the other rows that are marked urgent."},
};
// clang-format on

/* A variant, such as f1_macro or dchr_erisk, has the definition of its stem. */
static const definition *find_definition(const char *name)
{
    const definition *longest = NULL;
    for (const definition *one = definitions; one < definitions + G_N_ELEMENTS(definitions); one++) {
        size_t length = strlen(one->name);
        bool is_stem = g_str_has_prefix(name, one->name) && (!name[length] || name[length] == '_');
        if (is_stem && (!longest || length > strlen(longest->name)))
            longest = one;
    }
    return longest;
}

char *lt_measure_title(const char *name)
{
    static const char *const spellings[][2] = {
        {"rmse", "RMSE"},         {"mae", "MAE"},   {"r2", "R²"},      {"f1", "F1"},
        {"roc", "ROC"},           {"auc", "AUC"},   {"ahr", "AHR"},    {"acr", "ACR"},
        {"adodl", "ADODL"},       {"dchr", "DCHR"}, {"1000", "1,000"}, {"pearson", "Pearson r"},
        {"spearman", "Spearman"}, {"icc", "ICC"},   {"ppv", "PPV"},    {"npv", "NPV"}};
    g_auto(GStrv) words = g_strsplit(name, "_", -1);
    GString *title = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        const char *shown = *word;
        for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
            shown = g_str_equal(*word, spellings[i][0]) ? spellings[i][1] : shown;
        g_string_append_printf(title, "%s%s", title->len ? " " : "", shown);
    }
    return g_string_free(title, FALSE);
}

char *lt_measure_full_title(const char *name)
{
    const definition *found = find_definition(name);
    if (!found)
        return lt_measure_title(name);
    const char *variant = name + strlen(found->name);
    return g_strconcat(found->title, *variant ? ", " : NULL, variant + 1, NULL);
}

const char *lt_measure_meaning(const char *name)
{
    const definition *found = find_definition(name);
    return found ? found->meaning : "";
}

const lt_measure *lt_summary_defined_measure(const lt_summary *summary, const char *name)
{
    g_assert(find_definition(name));
    const lt_measure *measure = lt_summary_measure(summary, name);
    return measure->name ? measure : NULL;
}
