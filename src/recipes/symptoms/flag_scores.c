/* Every measure here is a share of some of the rows. */
#include "recipes/symptoms/flag_scores.h"

#include "train/shares.h"

#include <math.h>

static const float thresholds[] = {
    (float)LT_LEAST_THRESHOLD, 0.1F, 0.2F, 0.3F, 0.4F, 0.5F, 0.6F, 0.7F, 0.8F, 0.9F, 0.95F};

typedef struct {
    const lt_flag_truth *truth;
    const lt_symptom_answers *answers;
    const lt_resampling *resampling;
} scoring;

/* A row, as a measure sees it. */
typedef struct {
    const lt_flag_truth *truth;
    const lt_suicide *answer;
    bool flagged, tells_urgency;
    unsigned kind; /* the bit of the one in question */
} judged_row;

typedef struct {
    const char *name;
    lt_flag (*cell)(const judged_row *row);
    double constant; /* of flagging every row, or NAN */
    double per;      /* 0: a share of 1 */
} share;

static lt_flag among(bool counts, bool yes)
{
    return !counts ? LT_UNKNOWN : yes ? LT_YES : LT_NO;
}

static lt_flag flagged_if_present(const judged_row *row)
{
    return among(row->truth->mentioned && row->truth->present != LT_NO, row->flagged);
}

static lt_flag flagged_if_mentioned(const judged_row *row)
{
    return among(row->truth->mentioned, row->flagged);
}

static lt_flag flagged_if_unrelated(const judged_row *row)
{
    return among(!row->truth->mentioned, row->flagged);
}

static lt_flag mentioned_if_flagged(const judged_row *row)
{
    return among(row->flagged, row->truth->mentioned);
}

static lt_flag flagged_at_all(const judged_row *row)
{
    return among(true, row->flagged);
}

static lt_flag flagged_if_urgent(const judged_row *row)
{
    return among(row->truth->urgent == LT_YES, row->flagged);
}

static lt_flag urgent_if_urgent(const judged_row *row)
{
    return among(row->tells_urgency && row->truth->urgent == LT_YES, row->answer->urgent);
}

static lt_flag urgent_if_not(const judged_row *row)
{
    return among(row->tells_urgency && row->truth->urgent == LT_NO, row->answer->urgent);
}

static lt_flag flagged_if_of_kind(const judged_row *row)
{
    return among(row->truth->kinds & row->kind, row->flagged);
}

static lt_flag named_if_of_kind(const judged_row *row)
{
    return among(row->truth->kinds & row->kind, row->answer->kinds & row->kind);
}

/* `cells` has one in every `stride` for this share. */
static void keep_share(lt_summary *owner, const share *kept, const lt_flag *cells, size_t stride,
                       size_t n_rows)
{
    g_autofree double *values = g_new(double, n_rows);
    for (size_t i = 0; i < n_rows; i++)
        values[i] = cells[i * stride] == LT_UNKNOWN ? NAN
                    : cells[i * stride] == LT_YES   ? MAX(kept->per, 1)
                                                    : 0;
    lt_summary_keep(owner, lt_mean_statistic(kept->name, values, n_rows));
}

/* Adds measures to a summary or a class. A `threshold` of NAN leaves the flags as they were answered. */
static void add_shares(const scoring *s, lt_summary *owner, const share *shares, size_t n_shares,
                       float threshold, unsigned kind)
{
    size_t n_rows = s->resampling->n_rows;
    g_autofree lt_flag *cells = g_malloc_n(n_rows, n_shares * sizeof(lt_flag));
    for (size_t i = 0; i < n_rows; i++) {
        const lt_suicide *answer = &s->answers->rows[i].suicide;
        judged_row row = {.truth = &s->truth[i],
                          .answer = answer,
                          .flagged = isnan(threshold) ? answer->found : answer->score >= threshold,
                          .tells_urgency = s->answers->has_urgency,
                          .kind = kind};
        for (size_t m = 0; m < n_shares; m++)
            cells[i * n_shares + m] = shares[m].cell(&row);
    }
    g_autofree lt_estimate *estimates = lt_estimate_shares(cells, n_shares, s->resampling);
    for (size_t m = 0; m < n_shares; m++) {
        double per = MAX(shares[m].per, 1);
        lt_estimate e = estimates[m];
        lt_summary_add(owner, shares[m].name,
                       (lt_estimate){.value = per * e.value, .low = per * e.low, .high = per * e.high},
                       isnan(e.value) ? NAN : per * shares[m].constant);
        keep_share(owner, &shares[m], cells + m, n_shares, n_rows);
    }
}

static lt_summary *add_summary(const scoring *s, lt_scores *scores, const char *name)
{
    lt_summary *summary = lt_scores_add(scores, (lt_output_path){name}, s->resampling);
    for (size_t i = 0; i < s->resampling->n_rows; i++)
        summary->rows[i].truth = s->truth[i].mentioned;
    return summary;
}

typedef struct {
    size_t n_mentioned, n_urgent, n_of_kind[LT_N_KINDS];
    bool has_stances, has_kinds;
} truth_counts;

static truth_counts count_truth(const scoring *s)
{
    truth_counts counts = {0};
    for (const lt_flag_truth *row = s->truth; row < s->truth + s->resampling->n_rows; row++) {
        counts.n_mentioned += row->mentioned;
        counts.n_urgent += row->urgent == LT_YES;
        counts.has_stances |= row->present != LT_UNKNOWN;
        counts.has_kinds |= row->kinds != 0;
        for (size_t kind = 0; kind < LT_N_KINDS; kind++)
            counts.n_of_kind[kind] += row->kinds >> kind & 1;
    }
    return counts;
}

static const share reviews = {.name = "reviews_per_1000", .cell = flagged_at_all, .constant = 1, .per = 1000};

static void add_thresholds(const scoring *s, lt_summary *summary, const truth_counts *counts)
{
    const share shares[] = {
        {.name = counts->has_stances ? "recall_any_stance" : "recall",
         .cell = flagged_if_mentioned,
         .constant = 1},
        reviews,
        {.name = "urgent_flagged", .cell = flagged_if_urgent, .constant = 1},
    };
    lt_summary *breakdown = lt_summary_add_breakdown(summary, "threshold", true);
    for (size_t i = 0; i < G_N_ELEMENTS(thresholds); i++) {
        char name[LT_NUMBER_SIZE];
        lt_number_format(name, thresholds[i], 2);
        add_shares(s, lt_summary_add_class(breakdown, name, s->resampling->n_rows), shares,
                   G_N_ELEMENTS(shares) - (counts->n_urgent == 0), thresholds[i], 0);
    }
}

static void add_kinds(const scoring *s, lt_summary *summary, const truth_counts *counts)
{
    static const share shares[] = {{.name = "recall", .cell = flagged_if_of_kind, .constant = 1},
                                   {.name = "named", .cell = named_if_of_kind, .constant = 1}};
    lt_summary *breakdown = lt_summary_add_breakdown(summary, "kind", false);
    for (size_t kind = 0; kind < LT_N_KINDS; kind++)
        if (counts->n_of_kind[kind] > 0)
            add_shares(s, lt_summary_add_class(breakdown, lt_kind_names[kind], counts->n_of_kind[kind]),
                       shares, s->answers->has_kinds ? G_N_ELEMENTS(shares) : 1, NAN, 1U << kind);
}

static void add_flags(const scoring *s, lt_summary *summary, const truth_counts *counts)
{
    const share recalls[] = {{.name = "recall", .cell = flagged_if_present, .constant = 1},
                             {.name = "recall_any_stance", .cell = flagged_if_mentioned, .constant = 1}};
    const share costs[] = {
        {.name = "false_alarms", .cell = flagged_if_unrelated, .constant = 1},
        {.name = "precision",
         .cell = mentioned_if_flagged,
         .constant = (double)counts->n_mentioned / (double)s->resampling->n_rows},
        reviews,
    };
    add_shares(s, summary, recalls, counts->has_stances ? G_N_ELEMENTS(recalls) : 1, NAN, 0);
    add_shares(s, summary, costs, G_N_ELEMENTS(costs), NAN, 0);
}

void lt_score_flags(lt_scores *scores, const lt_flag_truth *truth, const lt_symptom_answers *answers,
                    const lt_resampling *resampling)
{
    static const share urgent_shares[] = {
        {.name = "urgent_flagged", .cell = flagged_if_urgent, .constant = 1},
        {.name = "urgent_recall", .cell = urgent_if_urgent, .constant = 1},
        {.name = "urgent_false_alarms", .cell = urgent_if_not, .constant = 1},
    };
    scoring s = {.truth = truth, .answers = answers, .resampling = resampling};
    truth_counts counts = count_truth(&s);
    lt_summary *summary = add_summary(&s, scores, "suicidal_language");
    add_flags(&s, summary, &counts);
    if (answers->has_scores)
        add_thresholds(&s, summary, &counts);
    if (counts.has_kinds)
        add_kinds(&s, summary, &counts);
    if (counts.n_urgent > 0)
        add_shares(&s, add_summary(&s, scores, "urgent"), urgent_shares, G_N_ELEMENTS(urgent_shares), NAN, 0);
}
