#include "report/bws_page.h"

#include "bws/reliability.h"

#include <math.h>

enum { N_BINS = 17 }; /* one for each score that eight showings can give */

char *lt_bws_figure(const lt_json *row, const char *key)
{
    double value = lt_json_get_number(row, key, NAN);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(isnan(value) ? "" : g_ascii_formatd(text, sizeof text, "%.2f", value));
}

static char *show_agreement(const lt_json *row)
{
    return lt_bws_figure(row, "agreement");
}

static char *show_pair_agreement(const lt_json *row)
{
    return lt_bws_figure(row, "pair_agreement");
}

static void add_fact(lt_page *page, const char *name, char *figure)
{
    g_autofree char *owned = figure;
    lt_page_markup(page, "<div><dt>%s</dt><dd>%s</dd></div>", name, *owned ? owned : "–");
}

static void add_facts(lt_page *page, const lt_bws_study *study, const lt_json *summary)
{
    lt_page_markup(page, "<dl class=\"facts\">");
    g_autofree char *scored = g_strdup_printf("Scored, of %u", study->items->len);
    add_fact(page, scored, g_strdup_printf("%d", (int)lt_json_get_int(summary, "scored_items", 0)));
    if (!study->only_counts) {
        add_fact(page, "Judgements", g_strdup_printf("%u", study->judgements->len));
        add_fact(page, "Agreement", show_agreement(summary));
        add_fact(page, "Split-half r", lt_bws_figure(summary, "split_half_pearson"));
        add_fact(page, "Reliability", lt_bws_figure(summary, "reliability"));
    }
    lt_page_markup(page, "</dl>\n");
    if (!study->only_counts)
        lt_page_paragraph(
            page, "muted",
            "Agreement is how often two people chose the same item in the same question; chance "
            "gives 0.25. Split-half r correlates the scores from two random halves of the "
            "judgements, and reliability steps that up to all of them.");
    if (lt_json_get_int(summary, "groups", 0) > 1)
        lt_page_markup(page,
                       "<p class=\"notice\">The items fall into %d groups that no answered question ties "
                       "together. Scores compare only within a group.</p>\n",
                       (int)lt_json_get_int(summary, "groups", 0));
}

static void add_progress(lt_page *page, const lt_json *progress)
{
    static const lt_column by_annotator[] = {
        {"annotator", "Annotator"},
        {"judged", "Judged"},
        {"skipped", "Skipped"},
        {"median_s", "Median seconds"},
        {"last_answer", "Last answer (UTC)"},
        {NULL},
    };
    static const lt_column by_set[] = {
        {"set", "Set"},
        {"questions", "Questions"},
        {"judged_once", "Judged at least once"},
        {"judgements", "Judgements"},
        {"annotators", "Annotators"},
        {NULL},
    };
    lt_page_heading(page, "Progress");
    lt_page_table(page, by_annotator, lt_json_get(progress, "annotators", json_type_array));
    lt_page_table(page, by_set, lt_json_get(progress, "sets", json_type_array));
}

static void add_agreement(lt_page *page, const lt_bws_study *study)
{
    static const lt_column columns[] = {
        {"annotator", "Annotator"},
        {"judgements", "Judgements"},
        {"shared", "Shared with others"},
        {"agreement", "Same choice", .text = show_agreement},
        {"pair_agreement", "Same order", .text = show_pair_agreement},
        {NULL},
    };
    g_autoptr(lt_json) rows = lt_bws_annotators(study);
    lt_page_heading(page, "Each annotator against the others");
    lt_page_table(page, columns, rows);
    lt_page_paragraph(
        page, "muted",
        "Same choice needs shared questions; chance gives 0.25. Same order compares each judgement "
        "with the scores from everyone else; chance gives 0.50.");
}

static void add_histogram(lt_page *page, const lt_bws_study *study)
{
    double centres[N_BINS], counts[N_BINS] = {0}, width = 2.0 / (N_BINS - 1);
    for (size_t bin = 0; bin < N_BINS; bin++)
        centres[bin] = (double)bin * width - 1;
    for (size_t i = 0; i < study->items->len; i++) {
        double score = lt_bws_counting_score(lt_bws_item_at(study, i)->counts);
        if (!isnan(score))
            counts[lround((score + 1) / width)]++;
    }
    lt_series bars = {LT_SERIES_BARS, .count = N_BINS, .x = centres, .y = counts};
    lt_page_heading(page, "Scores");
    lt_page_chart(
        page, &(lt_chart){"Items by score", {"Score: (strongest − weakest) / shown"}, {"Items"}, &bars, 1});
}

lt_page *lt_bws_page(const lt_bws_study *study, const lt_json *summary, const lt_json *progress)
{
    lt_page *page = lt_page_new("Best-Worst Scaling study", NULL);
    add_facts(page, study, summary);
    if (progress)
        add_progress(page, progress);
    if (study->annotators.names->len > 1)
        add_agreement(page, study);
    if (lt_json_get_int(summary, "scored_items", 0) > 0)
        add_histogram(page, study);
    return page;
}
