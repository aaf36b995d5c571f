#include "train/metrics.h"

#include "learn/order.h"

#include <math.h>

const char *const lt_metric_names[LT_N_METRICS] = {
    "rmse",
    "mae",
    "r2",
    "pearson",
    "spearman",
    "accuracy",
    "precision_macro",
    "recall_macro",
    "specificity_macro",
    "f1_macro",
    "average_precision_macro",
    "roc_auc_macro",
    "precision_weighted",
    "recall_weighted",
    "specificity_weighted",
    "f1_weighted",
    "average_precision_weighted",
    "roc_auc_weighted",
    "log_loss",
};
const char *const lt_class_metric_names[LT_N_CLASS_METRICS] = {
    "precision", "recall", "specificity", "f1", "average_precision", "roc_auc",
};

/* A place in the ascending order of some values. */
typedef struct {
    uint32_t row;
    bool ends_tie; /* the next value is larger */
    bool positive; /* the row belongs to the class being ranked */
} place;

struct lt_scorer {
    size_t n_rows, n_classes;
    float *truth, *outputs; /* the latter for regression alone */
    size_t *chosen;
    float *losses;
    place *rankings; /* by each class's probability, or by the truth and then by the outputs */
};

bool lt_metric_is_loss(lt_metric metric)
{
    return metric == LT_RMSE || metric == LT_MAE || metric == LT_LOG_LOSS;
}

static size_t chosen_class(const lt_predictions *p, size_t row)
{
    size_t chosen = p->decisions ? (size_t)p->decisions[row]
                                 : lt_likeliest(p->outputs + row * p->n_classes, p->n_classes);
    g_assert(chosen < p->n_classes && p->truth[row] >= 0 && p->truth[row] < p->n_classes);
    return chosen;
}

static void rank_column(const float *values, size_t stride, size_t n_rows, place *ranking)
{
    g_autofree float *keys = g_new(float, n_rows);
    for (size_t i = 0; i < n_rows; i++)
        keys[i] = values[i * stride];
    g_autofree uint32_t *order = lt_order(keys, n_rows);
    for (size_t i = 0; i < n_rows; i++)
        ranking[i] = (place){order[i], i + 1 == n_rows || keys[order[i]] != keys[order[i + 1]]};
}

lt_scorer *lt_scorer_new(const lt_predictions *predictions)
{
    size_t n_rows = predictions->n_rows, n_classes = predictions->n_classes;
    lt_scorer *scorer = g_new(lt_scorer, 1);
    *scorer = (lt_scorer){.n_rows = n_rows,
                          .n_classes = n_classes,
                          .truth = g_memdup2(predictions->truth, n_rows * sizeof(float)),
                          .chosen = g_new(size_t, n_rows),
                          .losses = g_new(float, n_rows),
                          .rankings = g_malloc_n(MAX(n_classes, 2), (n_rows + 1) * sizeof(place))};
    if (n_classes == 0) {
        scorer->outputs = g_memdup2(predictions->outputs, n_rows * sizeof(float));
        rank_column(predictions->truth, 1, n_rows, scorer->rankings);
        rank_column(predictions->outputs, 1, n_rows, scorer->rankings + n_rows);
        return scorer;
    }
    for (size_t i = 0; i < n_rows; i++) {
        scorer->chosen[i] = chosen_class(predictions, i);
        scorer->losses[i] =
            -log(MAX(predictions->outputs[i * n_classes + (size_t)predictions->truth[i]], 1e-7));
    }
    for (size_t c = 0; c < n_classes && n_rows > 0; c++) {
        place *ranking = scorer->rankings + c * n_rows;
        rank_column(predictions->outputs + c, n_classes, n_rows, ranking);
        for (size_t i = 0; i < n_rows; i++)
            ranking[i].positive = predictions->truth[ranking[i].row] == c;
    }
    return scorer;
}

void lt_scorer_free(lt_scorer *scorer)
{
    g_free(scorer->truth);
    g_free(scorer->outputs);
    g_free(scorer->chosen);
    g_free(scorer->losses);
    g_free(scorer->rankings);
    g_free(scorer);
}

static inline double weight_of(const float *weights, size_t row)
{
    return weights ? weights[row] : 1;
}

static double ratio(double part, double whole, double otherwise)
{
    return whole > 0 ? part / whole : otherwise;
}

typedef struct {
    double total, spread_x, correlation;
} moments;

/* Values are taken from those of the first row that counts, so that a constant has exactly no spread. */
static moments correlate(const float *x, const float *y, const float *weights, size_t n_rows)
{
    size_t first = 0;
    while (first < n_rows && weight_of(weights, first) == 0)
        first++;
    double total = 0, sum_x = 0, sum_y = 0, xx = 0, yy = 0, xy = 0;
    for (size_t i = first; i < n_rows; i++) {
        double weight = weight_of(weights, i), dx = (double)x[i] - x[first], dy = (double)y[i] - y[first];
        total += weight;
        sum_x += weight * dx;
        sum_y += weight * dy;
        xx += weight * dx * dx;
        yy += weight * dy * dy;
        xy += weight * dx * dy;
    }
    xx -= sum_x * sum_x / total;
    yy -= sum_y * sum_y / total;
    return (moments){total, xx, ratio(xy - sum_x * sum_y / total, sqrt(xx * yy), NAN)};
}

double lt_correlation(const float *x, const float *y, const float *weights, size_t count)
{
    double correlation = correlate(x, y, weights, count).correlation;
    return isnan(correlation) ? 0 : correlation;
}

/* Tied rows share their middle rank. */
static float *weighted_ranks(const place *ranking, const float *weights, size_t n_rows)
{
    float *ranks = g_new(float, n_rows);
    double below = 0, tied = 0;
    for (size_t i = 0, start = 0; i < n_rows; i++) {
        tied += weight_of(weights, ranking[i].row);
        if (!ranking[i].ends_tie)
            continue;
        for (; start <= i; start++)
            ranks[ranking[start].row] = below + tied / 2;
        below += tied;
        tied = 0;
    }
    return ranks;
}

static void measure_values(const lt_scorer *scorer, const float *weights, double *values)
{
    double squares = 0, distances = 0;
    for (size_t i = 0; i < scorer->n_rows; i++) {
        double miss = (double)scorer->outputs[i] - scorer->truth[i];
        squares += weight_of(weights, i) * miss * miss;
        distances += weight_of(weights, i) * fabs(miss);
    }
    moments plain = correlate(scorer->truth, scorer->outputs, weights, scorer->n_rows);
    values[LT_RMSE] = sqrt(ratio(squares, plain.total, NAN));
    values[LT_MAE] = ratio(distances, plain.total, NAN);
    values[LT_R2] = 1 - ratio(squares, plain.spread_x, NAN);
    values[LT_PEARSON] = plain.correlation;
    g_autofree float *true_ranks = weighted_ranks(scorer->rankings, weights, scorer->n_rows);
    g_autofree float *ranks = weighted_ranks(scorer->rankings + scorer->n_rows, weights, scorer->n_rows);
    values[LT_SPEARMAN] = correlate(true_ranks, ranks, weights, scorer->n_rows).correlation;
}

/* Climbs the ranking a tie at a time; what is not yet passed is what that threshold would choose. */
static void measure_ranking(const place *ranking, const float *weights, size_t n_rows, double n_positive,
                            double n_negative, double *values)
{
    double positives_below = 0, negatives_below = 0, positives = 0, negatives = 0, precisions = 0, wins = 0;
    for (size_t i = 0; i < n_rows; i++) {
        double weight = weight_of(weights, ranking[i].row);
        positives += weight * ranking[i].positive;
        negatives += weight * !ranking[i].positive;
        if (!ranking[i].ends_tie)
            continue;
        if (positives > 0) {
            double found = n_positive - positives_below;
            precisions += positives * found / (found + n_negative - negatives_below);
            wins += positives * (negatives_below + negatives / 2);
        }
        positives_below += positives;
        negatives_below += negatives;
        positives = negatives = 0;
    }
    values[LT_AVERAGE_PRECISION] = ratio(precisions, n_positive, NAN);
    values[LT_ROC_AUC] = ratio(wins, n_positive * n_negative, NAN);
}

typedef struct {
    double truly, chosen, hits;
} class_counts;

static void average_classes(const class_counts *counts, size_t n_classes, double *values)
{
    for (size_t metric = 0; metric < LT_N_CLASS_METRICS; metric++) {
        double sum = 0, n_defined = 0, weighted_sum = 0, weight = 0;
        for (size_t c = 0; c < n_classes; c++) {
            double value = values[LT_N_METRICS + c * LT_N_CLASS_METRICS + metric];
            if (isnan(value))
                continue;
            sum += value;
            n_defined++;
            weighted_sum += counts[c].truly * value;
            weight += counts[c].truly;
        }
        values[LT_PRECISION_MACRO + metric] = ratio(sum, n_defined, NAN);
        values[LT_PRECISION_WEIGHTED + metric] = ratio(weighted_sum, weight, NAN);
    }
}

static void measure_classes(const lt_scorer *scorer, const float *weights, double *values)
{
    g_autofree class_counts *counts = g_new0(class_counts, scorer->n_classes);
    double total = 0, hits = 0, loss = 0;
    for (size_t i = 0; i < scorer->n_rows; i++) {
        double weight = weight_of(weights, i);
        size_t truth = (size_t)scorer->truth[i];
        counts[truth].truly += weight;
        counts[truth].hits += weight * (truth == scorer->chosen[i]);
        counts[scorer->chosen[i]].chosen += weight;
        total += weight;
        loss += weight * scorer->losses[i];
    }
    for (size_t c = 0; c < scorer->n_classes; c++) {
        class_counts n = counts[c];
        if (n.truly + n.chosen == 0)
            continue;
        double *own = values + LT_N_METRICS + c * LT_N_CLASS_METRICS;
        own[LT_PRECISION] = ratio(n.hits, n.chosen, 0);
        own[LT_RECALL] = ratio(n.hits, n.truly, 0);
        own[LT_SPECIFICITY] = 1 - ratio(n.chosen - n.hits, total - n.truly, NAN);
        own[LT_F1] = 2 * n.hits / (n.truly + n.chosen);
        measure_ranking(scorer->rankings + c * scorer->n_rows, weights, scorer->n_rows, n.truly,
                        total - n.truly, own);
        hits += n.hits;
    }
    values[LT_ACCURACY] = ratio(hits, total, NAN);
    values[LT_LOG_LOSS] = ratio(loss, total, NAN);
    average_classes(counts, scorer->n_classes, values);
}

void lt_scorer_measure(const void *scorer, const float *weights, double *values)
{
    size_t n_classes = ((const lt_scorer *)scorer)->n_classes;
    for (size_t i = 0; i < lt_scorer_n_values(scorer); i++)
        values[i] = NAN;
    (n_classes ? measure_classes : measure_values)(scorer, weights, values);
}

size_t lt_scorer_chosen(const lt_scorer *scorer, size_t row)
{
    return scorer->chosen[row];
}

size_t lt_scorer_n_values(const lt_scorer *scorer)
{
    return LT_N_METRICS + scorer->n_classes * LT_N_CLASS_METRICS;
}

double *lt_metric_values(const lt_predictions *predictions)
{
    g_autoptr(lt_scorer) scorer = lt_scorer_new(predictions);
    double *values = g_new(double, lt_scorer_n_values(scorer));
    lt_scorer_measure(scorer, NULL, values);
    return values;
}

double lt_metric_value(const lt_predictions *predictions, lt_metric metric)
{
    g_autofree double *values = lt_metric_values(predictions);
    return values[metric];
}
