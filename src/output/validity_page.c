/* The report of `evaluate` for a questionnaire: what a paper on the estimates' validity needs. */
#include "output/score_pages.h"

#include "output/validity_figures.h"

#include <math.h>

typedef struct {
    lt_page *page;
    const lt_scores *scores;
    const lt_validity *validity;
    const lt_summary *totals, *change; /* the second is NULL without waves */
    int n_figures;
} report;

static const char *const agreement[] = {
    "pearson",           "spearman",       "icc", "mae", "rmse", "bias", "lower_limit", "upper_limit",
    "interval_coverage", "interval_width", NULL};
static const char *const screening[] = {"roc_auc", "sensitivity", "specificity", "ppv", "npv", "kappa", NULL};

/* "0.71", the gap, and "(0.60 to 0.80)". */
static char *estimate_text(const lt_measure *measure, const char *gap)
{
    g_autofree char *value = lt_fixed_text(measure->value, 2),
                    *interval = lt_measure_interval_text(measure, 2);
    return g_strconcat(*value ? value : "undefined", interval ? gap : NULL, "(", interval, ")", NULL);
}

static void add_measure(const report *r, const lt_measure *measure)
{
    g_autofree char *name = lt_measure_full_title(measure->name), *value = lt_fixed_text(measure->value, 2),
                    *interval = lt_measure_interval_text(measure, 2),
                    *constant = lt_fixed_text(measure->constant, 2);
    lt_page_markup(r->page,
                   "<tr><td>%s<br><small class=\"muted\">%s</small></td><td class=\"number\">%s</td>"
                   "<td class=\"number\">%s</td><td class=\"number\">%s</td></tr>\n",
                   name, lt_measure_meaning(measure->name), *value ? value : "undefined",
                   interval ? interval : "", constant);
}

/* Without `names`, those that no other table has. */
static void add_measures(const report *r, const lt_summary *summary, const char *const *names)
{
    lt_page_markup(r->page,
                   "<div class=\"scroll\"><table class=\"measures\">\n<thead><tr><th>Measure</th>"
                   "<th class=\"number\">Estimate</th><th class=\"number\">%s</th>"
                   "<th class=\"number\">Constant</th></tr></thead>\n<tbody>\n",
                   "95% interval");
    for (size_t i = 0; names && names[i]; i++)
        if (lt_summary_defined_measure(summary, names[i]))
            add_measure(r, lt_summary_measure(summary, names[i]));
    LT_FOR_EACH (const lt_measure, measure, summary->measures)
        if (!names && !g_strv_contains(agreement, measure->name) &&
            !g_strv_contains(screening, measure->name))
            add_measure(r, measure);
    lt_page_markup(r->page, "</tbody></table></div>\n");
}

static void add_figure(report *r, lt_validity_figure figure, const char *caption)
{
    g_autofree char *svg = lt_validity_figure_svg(r->validity, figure);
    if (!svg)
        return;
    g_autofree char *encoded = g_base64_encode((const guchar *)svg, strlen(svg));
    lt_page_markup(r->page, "<figure class=\"print\">");
    lt_page_picture(r->page, svg);
    lt_page_markup(r->page,
                   "<figcaption><b>Figure %d.</b> %s <a download=\"%s\" "
                   "href=\"data:image/svg+xml;base64,%s\">Save as SVG</a></figcaption></figure>\n",
                   ++r->n_figures, caption, lt_validity_figure_names[figure], encoded);
}

static void add_breakdown(const report *r, const lt_summary *breakdown)
{
    g_autoptr(GPtrArray) rows = lt_cell_rows_new();
    LT_FOR_EACH (const lt_summary, class, breakdown->classes) {
        lt_cells *cells = lt_cell_rows_add(rows);
        lt_cells_add_text(cells, breakdown->is_curve ? "cut-off of the estimate" : breakdown->name,
                          class->name);
        if (!breakdown->is_curve)
            lt_cells_add_fixed(cells, "n", class->n_rows, 0);
        LT_FOR_EACH (const lt_measure, measure, class->measures) {
            g_autofree char *title = lt_measure_title(measure->name);
            lt_cells_take_text(cells, title, estimate_text(measure, breakdown->is_curve ? " " : "\n"));
        }
    }
    lt_page_markup(r->page, "<div class=\"estimates\">");
    lt_page_cells(r->page, rows);
    lt_page_markup(r->page, "</div>\n");
}

static void add_facts(const report *r)
{
    lt_page_markup(r->page, "<dl class=\"facts\">");
    lt_page_number_fact(r->page, "People", r->totals->n_groups, 0);
    lt_page_number_fact(r->page, "Questionnaires", r->totals->n_rows, 0);
    lt_page_number_fact(r->page, "Pearson r", r->validity->agreement[LT_AGREEMENT_PEARSON].value, 2);
    lt_page_number_fact(r->page, "Mean absolute error", r->validity->agreement[LT_AGREEMENT_MAE].value, 2);
    lt_page_number_fact(r->page, "ICC", r->validity->agreement[LT_ICC].value, 2);
    lt_page_markup(r->page, "</dl>\n");
    if (r->validity->n_unanswered > 0)
        lt_page_markup(
            r->page, "<p class=\"notice\">Questionnaires that have no estimate, and are left out: %zu.</p>\n",
            r->validity->n_unanswered);
}

static void add_agreement(report *r)
{
    lt_page_heading(r->page, "Agreement");
    lt_page_markup(r->page, "<div class=\"figures\">");
    add_figure(r, LT_SCATTER,
               isnan(r->validity->cutoff)
                   ? "Estimated against reported totals. The line is perfect agreement. A point's area is "
                     "its number of questionnaires."
                   : "Estimated against reported totals. The solid line is perfect agreement, and the dashed "
                     "lines are the cut-off. A point's area is its number of questionnaires.");
    add_figure(r, LT_BLAND_ALTMAN,
               "Bland-Altman plot. The solid line is the mean difference, and the dashed lines are the 95% "
               "limits of agreement.");
    lt_page_markup(r->page, "</div>\n");
    add_measures(r, r->totals, agreement);
    lt_page_paragraph(r->page, "muted",
                      "The constant is the best that the same answers for everyone could do.");
}

static size_t count_positive(const lt_validity *v)
{
    size_t count = 0;
    for (size_t i = 0; i < v->totals.count; i++)
        count += v->totals.truth[i] >= v->cutoff;
    return count;
}

static void add_screening(report *r)
{
    lt_figure cutoff = lt_cutoff_figure(r->validity);
    lt_page_markup(r->page,
                   "<h2>Screening at %s or more</h2>\n<p>%zu of the %zu reported totals are %s or more, "
                   "and count as positive. The table beside the curve moves the cut-off of the estimate "
                   "alone. One that you "
                   "choose from it needs checking on other people.</p>\n<div class=\"figures\">",
                   cutoff.text, count_positive(r->validity), r->validity->totals.count, cutoff.text);
    add_figure(
        r, LT_ROC,
        "Receiver operating characteristic (ROC) curve of the estimated total. The dashed line is chance.");
    LT_FOR_EACH (const lt_summary, breakdown, r->totals->breakdowns)
        if (breakdown->is_curve)
            add_breakdown(r, breakdown);
    lt_page_markup(r->page, "</div>\n");
    add_measures(r, r->totals, screening);
}

static void add_change(report *r)
{
    g_autofree char *order = g_strjoinv(", ", r->validity->waves);
    lt_page_markup(r->page,
                   "<h2>Change between waves</h2>\n<p>Each of %zu changes in %zu people runs from one of a "
                   "person's questionnaires to their next, in the order %s%s. The constant is that nobody "
                   "changes.</p>\n<div class=\"figures\">",
                   r->validity->changes.count, (size_t)r->change->n_groups, *order ? "" : "of their dates",
                   order);
    add_figure(r, LT_CHANGE,
               "Estimated against reported change. The solid line is perfect agreement. A point's area is "
               "its number of changes.");
    lt_page_markup(r->page, "</div>\n");
    add_measures(r, r->change, agreement);
}

static void add_subgroups(const report *r)
{
    LT_FOR_EACH (const lt_summary, breakdown, r->totals->breakdowns) {
        if (breakdown->is_curve)
            continue;
        lt_page_markup(r->page, "<h2>By <bdi>%s</bdi></h2>\n<p class=\"muted\">%s</p>\n", breakdown->name,
                       "n counts questionnaires. 95% intervals are in brackets.");
        add_breakdown(r, breakdown);
    }
}

static void describe_data(const report *r, const lt_provenance *provenance, GString *text)
{
    const lt_validity *v = r->validity;
    const lt_used_file *model = lt_provenance_file(provenance, LT_FILE_MODEL);
    if (model)
        g_string_append_printf(
            text,
            "%s totals were estimated from the participants' writing with Lowtide " LT_VERSION
            " (model: %s, SHA-256 %.12s).",
            v->title, r->scores->model, model->sha256 ? model->sha256 : "unknown");
    else
        g_string_append_printf(
            text, "Estimated %s totals were read from %s, and evaluated with Lowtide " LT_VERSION ".",
            v->title, r->scores->model);
    g_string_append_printf(text, " They were compared with %zu questionnaires from %.0f people.",
                           v->totals.count, r->totals->n_groups);
    if (v->n_unanswered > 0)
        g_string_append_printf(text, " A further %zu had no estimate and %s left out.", v->n_unanswered,
                               v->n_unanswered == 1 ? "was" : "were");
}

static void add_methods(const report *r, const lt_provenance *provenance)
{
    bool has_cutoff = !isnan(r->validity->cutoff);
    g_autoptr(GString) text = g_string_new(NULL);
    describe_data(r, provenance, text);
    g_string_append(
        text, " Agreement was measured by Pearson's and Spearman's correlations, the mean absolute error, "
              "the intraclass correlation (two-way, absolute agreement, single measure) and Bland and "
              "Altman's limits of agreement (the mean difference ± 1.96 standard deviations).");
    if (has_cutoff)
        g_string_append_printf(
            text, " For screening, a reported or estimated total of %s or more counted as positive.",
            lt_cutoff_figure(r->validity).text);
    if (r->change)
        g_string_append(text, " These measures pool all waves. Change was the difference between a person's "
                              "consecutive questionnaires.");
    g_string_append_printf(text,
                           " 95%% confidence intervals are percentiles of 1,000 bootstrap resamples of whole "
                           "people (seed %" G_GUINT64_FORMAT ").",
                           provenance->seed);
    if (has_cutoff)
        g_string_append(text, " Those of sensitivity, specificity and the predictive values were widened to "
                              "Wilson's interval wherever that was wider, as was that of the area under the "
                              "curve if either class had under 30 questionnaires.");
    lt_page_heading(r->page, "Methods");
    lt_page_paragraph(r->page, "card", text->str);
    lt_page_paragraph(r->page, "muted", "CITATION.cff, in Lowtide's source, says how to cite it.");
    lt_page_provenance(r->page, provenance);
}

lt_page *lt_validity_page(const lt_scores *scores, const lt_provenance *provenance)
{
    const lt_validity *v = &scores->validity;
    g_autofree char *title = g_strdup_printf("Validity of the estimated %s", v->title),
                    *truth = lt_provenance_truth_name(provenance),
                    *subtitle = g_strconcat(scores->model, " against ", truth, NULL);
    report r = {.page = lt_page_new(title, subtitle),
                .scores = scores,
                .validity = v,
                .totals = lt_output_at(scores, 0),
                .change = v->changes.count > 0 ? lt_output_at(scores, scores->outputs->len - 1) : NULL};
    add_facts(&r);
    add_agreement(&r);
    if (!isnan(v->cutoff))
        add_screening(&r);
    if (r.change)
        add_change(&r);
    add_subgroups(&r);
    lt_page_heading(r.page, "The measures of the eRisk shared task");
    add_measures(&r, r.totals, NULL);
    add_methods(&r, provenance);
    return r.page;
}
