#include "train/validity.h"

#include "train/shares.h"

#include <math.h>

/* Cut-offs are tried this many steps to either side. A step is 1 on a scale as long as the PHQ-9. */
enum { CUTOFF_STEPS = 5, STEPS_IN_SCALE = 27, MOST_WAVES = 12 };

const lt_setting lt_validity_settings[] = {
    {"by", LT_SETTING_LIST, NULL, "Also give results for each value of this column of the truth",
     .placeholder = "COLUMN"},
    {.name = "cutoff",
     .kind = LT_SETTING_NUMBER,
     .help = "The least total that counts as positive (default: where the scale's middle band starts)",
     .most = 1e6,
     .placeholder = "TOTAL"},
    {0},
};

typedef struct {
    const lt_totals *totals;
    double cutoff;
    uint64_t seed;
    lt_pool *pool;
} study;

/* Of some of the totals. The caller frees its groups. */
static lt_resampling resample(const study *st, const lt_total_pair *rows, size_t count)
{
    size_t *people = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        people[i] = rows[i].person;
    return (lt_resampling){.n_rows = count, .groups = people, .seed = st->seed, .pool = st->pool};
}

static bool applies(const study *st, lt_agreement_measure m)
{
    return m < LT_CUTOFF_AUC || !isnan(st->cutoff);
}

static void add_agreement(const study *st, lt_summary *summary, lt_validity *validity)
{
    g_autofree lt_estimate *estimates =
        lt_agreement_estimate(st->totals->rows, st->cutoff, &summary->resampling, summary);
    memcpy(validity->agreement, estimates, sizeof validity->agreement);
    for (lt_agreement_measure m = 0; m < LT_N_AGREEMENT_MEASURES; m++)
        if (applies(st, m) && !lt_summary_measure(summary, lt_agreement_names[m])->name)
            lt_summary_add(summary, lt_agreement_names[m], estimates[m], m == LT_CUTOFF_AUC ? 0.5 : NAN);
}

/* The truth keeps its cut-off; that of the estimate moves. */
static void add_cutoff(const study *st, const lt_resampling *resampling, double cutoff, lt_summary *breakdown)
{
    const lt_totals *all = st->totals;
    g_autofree lt_flag *cells = g_new(lt_flag, 2 * all->count);
    for (size_t i = 0; i < all->count; i++) {
        bool positive = all->rows[i].truth >= st->cutoff, chosen = all->rows[i].estimate >= cutoff;
        cells[2 * i] = !positive ? LT_UNKNOWN : chosen ? LT_YES : LT_NO;
        cells[2 * i + 1] = positive ? LT_UNKNOWN : chosen ? LT_NO : LT_YES;
    }
    g_autofree lt_estimate *shares = lt_estimate_shares(cells, 2, resampling);
    char name[LT_NUMBER_SIZE];
    g_ascii_formatd(name, sizeof name, "%g", cutoff);
    lt_summary *entry = lt_summary_add_class(breakdown, name, all->count);
    lt_summary_add(entry, lt_agreement_names[LT_SENSITIVITY], shares[0], NAN);
    lt_summary_add(entry, lt_agreement_names[LT_CUTOFF_SPECIFICITY], shares[1], NAN);
}

static void add_cutoffs(const study *st, lt_summary *summary)
{
    lt_summary *breakdown = lt_summary_add_breakdown(summary, "cutoff", true);
    double step = MAX(round(st->totals->most / STEPS_IN_SCALE), 1);
    for (int i = -CUTOFF_STEPS; i <= CUTOFF_STEPS; i++)
        if (st->cutoff + i * step > 0 && st->cutoff + i * step <= st->totals->most)
            add_cutoff(st, &summary->resampling, st->cutoff + i * step, breakdown);
}

static void add_subgroups(const study *st, const char *by, const lt_subgroups *subgroups, lt_summary *summary)
{
    static const lt_agreement_measure shown[] = {LT_AGREEMENT_PEARSON, LT_AGREEMENT_MAE,     LT_BIAS, LT_ICC,
                                                 LT_SENSITIVITY,       LT_CUTOFF_SPECIFICITY};
    lt_summary *breakdown = lt_summary_add_breakdown(summary, by, false);
    for (size_t part = 0; part < subgroups->names->len; part++) {
        g_autofree lt_total_pair *rows = g_new(lt_total_pair, st->totals->count);
        size_t count = 0;
        for (size_t i = 0; i < st->totals->count; i++)
            if (subgroups->parts[i] == part)
                rows[count++] = st->totals->rows[i];
        lt_resampling some = resample(st, rows, count);
        lt_summary *entry = lt_summary_add_class(breakdown, subgroups->names->pdata[part], count);
        g_autofree lt_estimate *estimates = lt_agreement_estimate(rows, st->cutoff, &some, entry);
        g_free((size_t *)some.groups);
        for (size_t m = 0; m < G_N_ELEMENTS(shown); m++)
            if (applies(st, shown[m]))
                lt_summary_add(entry, lt_agreement_names[shown[m]], estimates[shown[m]], NAN);
    }
}

static lt_score_pairs pairs_of(const lt_total_pair *rows, size_t count)
{
    lt_score_pairs pairs = {.count = count, .truth = g_new(double, count), .estimates = g_new(double, count)};
    for (size_t i = 0; i < count; i++) {
        pairs.truth[i] = rows[i].truth;
        pairs.estimates[i] = rows[i].estimate;
    }
    return pairs;
}

typedef struct {
    const lt_total_pair *total;
    size_t wave;
} occasion;

static int compare_occasions(const void *a, const void *b)
{
    const occasion *first = a, *second = b;
    if (first->total->person != second->total->person)
        return first->total->person < second->total->person ? -1 : 1;
    return (first->wave > second->wave) - (first->wave < second->wave);
}

/* An lt_total_pair for each step from one of a person's waves to their next. */
static GArray *find_changes(const lt_totals *totals, const lt_subgroups *waves)
{
    g_autofree occasion *order = g_new(occasion, totals->count);
    for (size_t i = 0; i < totals->count; i++)
        order[i] = (occasion){&totals->rows[i], waves->parts[i]};
    qsort(order, totals->count, sizeof(occasion), compare_occasions);
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(lt_total_pair));
    for (size_t i = 1; i < totals->count; i++) {
        const lt_total_pair *before = order[i - 1].total, *after = order[i].total;
        lt_total_pair change = {.key = (after->key + 1) << 32U | before->key,
                                .person = after->person,
                                .truth = after->truth - before->truth,
                                .estimate = after->estimate - before->estimate};
        if (before->person == after->person)
            g_array_append_val(changes, change);
    }
    return changes;
}

/* The constant is that nobody changes. */
static void add_changes(const study *st, const GArray *changes, lt_scores *scores)
{
    const lt_total_pair *steps = (const lt_total_pair *)changes->data;
    lt_resampling resampling = resample(st, steps, changes->len);
    lt_summary *summary = lt_scores_add(scores, (lt_output_path){"change"}, &resampling);
    g_free((size_t *)resampling.groups);
    lt_kept_row *row = summary->rows;
    double distance = 0, square = 0;
    LT_FOR_EACH (const lt_total_pair, change, changes) {
        *row++ = (lt_kept_row){change->key, change->truth};
        distance += fabsf(change->truth) / (double)changes->len;
        square += change->truth * change->truth / (double)changes->len;
    }
    g_autofree lt_estimate *estimates = lt_agreement_estimate(steps, NAN, &summary->resampling, summary);
    for (lt_agreement_measure m = 0; m <= LT_BIAS; m++)
        lt_summary_add(summary, lt_agreement_names[m], estimates[m],
                       m == LT_AGREEMENT_MAE    ? distance
                       : m == LT_AGREEMENT_RMSE ? sqrt(square)
                                                : NAN);
    scores->validity.changes = pairs_of(steps, changes->len);
}

static void add_waves(const study *st, lt_scores *scores)
{
    g_auto(lt_subgroups) waves = lt_subgroups_by_wave(st->totals);
    if (waves.names->len > 1 && waves.names->len <= MOST_WAVES)
        add_subgroups(st, "wave", &waves, lt_output_at(scores, 0));
    g_autoptr(GArray) changes = find_changes(st->totals, &waves);
    if (changes->len > 0)
        add_changes(st, changes, scores);
    scores->validity.waves = g_new0(char *, waves.names->len + 1);
    for (size_t i = 0; st->totals->rows[0].wave && i < waves.names->len; i++)
        scores->validity.waves[i] = g_strdup(waves.names->pdata[i]);
}

static bool has_breakdown(const lt_summary *summary, const char *by)
{
    LT_FOR_EACH (const lt_summary, breakdown, summary->breakdowns)
        if (g_str_equal(breakdown->name, by))
            return true;
    return false;
}

bool lt_validity_add(lt_scores *scores, const lt_totals *totals, const lt_evaluation_request *request,
                     GError **error)
{
    double cutoff = lt_setting_number(request->settings, "cutoff");
    study st = {.totals = totals,
                .cutoff = isnan(cutoff) ? totals->cutoff : cutoff,
                .seed = request->seed,
                .pool = request->pool};
    if (st.cutoff > totals->most)
        return lt_fail(error, LT_ERROR_USAGE, "--cutoff is above the highest total of the %s", totals->title);
    scores->validity = (lt_validity){.title = g_strdup(totals->title),
                                     .most = totals->most,
                                     .cutoff = st.cutoff,
                                     .n_unanswered = totals->n_unanswered,
                                     .totals = pairs_of(totals->rows, totals->count)};
    add_agreement(&st, lt_output_at(scores, 0), &scores->validity);
    if (!isnan(st.cutoff))
        add_cutoffs(&st, lt_output_at(scores, 0));
    if (totals->rows[0].wave || !isnan(totals->rows[0].day))
        add_waves(&st, scores);
    g_auto(GStrv) columns = lt_setting_list(request->settings, "by");
    for (char **column = columns; *column; column++) {
        g_auto(lt_subgroups) subgroups = {0};
        if (!lt_subgroups_by_column(&subgroups, totals, *column, error))
            return false;
        if (!has_breakdown(lt_output_at(scores, 0), *column))
            add_subgroups(&st, *column, &subgroups, lt_output_at(scores, 0));
    }
    return true;
}
