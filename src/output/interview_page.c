#include "output/interview_page.h"

#include "base/array.h"
#include "output/analysis_turns.h"
#include "output/history_columns.h"
#include "output/interview_columns.h"
#include "output/interview_json.h"
#include "output/voice_figures.h"
#include "voice/excerpts.h"

#include <math.h>

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void write_facts(lt_page *page, const lt_interview_result *result, const lt_scale *scale)
{
    const lt_questionnaire *estimate = lt_interview_result_estimate(result);
    const char *speaker = or_empty(result->interview->speaker);
    g_autofree char *total = lt_interview_total_text(&estimate->total),
                    *prediction = lt_interview_prediction_text(result->prediction),
                    *length = lt_clock_text(lt_interview_result_duration_s(result)),
                    *title = g_strdup_printf("%s (80%% interval)", scale ? scale->title : "Estimate");
    lt_page_markup(page, "<p class=\"muted\">Responses%s%s: %u%s%s</p>", *speaker ? " by " : "", speaker,
                   result->interview->responses->len, *length ? ". Length: " : "", length);
    lt_page_markup(page, "<dl class=\"facts\">");
    lt_page_fact(page, title, total);
    if (estimate->total.known) {
        lt_page_fact(page, "Band", estimate->total.band);
        lt_page_number_fact(page, "Stated points", estimate->total.stated, 0);
        lt_page_number_fact(page, "Inferred points", estimate->total.inferred, 0);
    }
    if (result->prediction)
        lt_page_fact(page, "Trained model", prediction);
    lt_page_markup(page, "</dl>\n");
    if (estimate->reason)
        lt_page_markup(page, "<p class=\"notice\">There is no estimate: %s.</p>", estimate->reason);
    if (lt_interview_is_unstated(estimate))
        lt_page_paragraph(
            page, "notice",
            "The participant speaks of none of the items. No mention is not the same as no symptom.");
    for (size_t i = 0; i < result->interview->notes->len; i++)
        lt_page_markup(page, "<p class=\"notice\">Note: %s.</p>",
                       (const char *)result->interview->notes->pdata[i]);
}

static void write_suicidal_language(lt_page *page, const lt_interview_result *result, size_t number,
                                    const char *help)
{
    const lt_questionnaire *estimate = lt_interview_result_estimate(result);
    lt_page_suicide_doubt(page, &estimate->suicide);
    if (!estimate->suicide.found)
        return;
    lt_page_markup(page,
                   "<section class=\"alert\"><strong>%s</strong>, in any stance, and apart from the total:",
                   estimate->suicide.urgent ? "Urgent suicidal language" : "Suicidal language");
    LT_FOR_EACH (const lt_quote, quote, estimate->suicidal_sentences) {
        const char *question = or_empty(lt_interview_result_question(result, quote));
        g_autofree char *label = lt_suicidal_quote_label(quote);
        size_t response = quote->writing + 1;
        lt_page_markup(page,
                       "<blockquote><span class=\"muted\">%s</span>%s%s\n<small class=\"muted\">%s · "
                       "<a href=\"#r%zu-%zu\">response %zu</a></small></blockquote>",
                       question, *question ? "\n" : "", quote->text, label, number, response, response);
        const lt_clip *clip = lt_interview_result_clip(result, quote);
        if (clip)
            lt_page_sound(page, clip->sound, LT_EXCERPT_TYPE, quote->text);
    }
    if (help)
        lt_page_paragraph(page, NULL, help);
    lt_page_markup(page, "</section>\n");
}

/* Takes the table's rows. */
static void write_table(lt_page *page, const char *title, GPtrArray *rows)
{
    if (rows->len > 0) {
        lt_page_markup(page, "<h3>%s</h3>", title);
        lt_page_cells(page, rows);
    }
    g_ptr_array_unref(rows);
}

static void write_clips(lt_page *page, const lt_interview_result *result, size_t number)
{
    if (!result->clips || result->clips->len == 0)
        return;
    lt_page_markup(
        page, "<h3>Hear the evidence</h3><p class=\"muted\">A machine recognised these words. This page "
              "holds their sound.</p><div class=\"scroll\"><table><thead><tr><th class=\"number\">At</th>"
              "<th>Sentence</th><th>Sound</th></tr></thead><tbody>\n");
    LT_FOR_EACH (const lt_clip, clip, result->clips) {
        g_autofree char *time = lt_clock_text(MAX(clip->time.start_s, 0));
        lt_page_markup(
            page, "<tr><td class=\"number\"><a href=\"#r%zu-%zu\">%s</a></td><td class=\"prose\">%s</td><td>",
            number, clip->quote->writing + 1, time, clip->quote->text);
        lt_page_sound(page, clip->sound, LT_EXCERPT_TYPE, clip->quote->text);
        lt_page_markup(page, "</td></tr>\n");
    }
    lt_page_markup(page, "</tbody></table></div>\n");
}

static void write_voice(lt_page *page, const lt_voice_description *voice)
{
    if (!voice)
        return;
    lt_page_markup(page, "<h3>%s</h3><dl class=\"facts small\">", LT_VOICE_TITLE);
    for (const lt_voice_figure *figure = lt_voice_figures; figure->key; figure++) {
        g_autofree char *value = lt_voice_figure_text(figure, voice);
        if (value)
            lt_page_fact(page, figure->title, value);
    }
    lt_page_markup(page, "</dl>\n");
    g_autofree char *unmeasured = lt_voice_unmeasured_text(voice);
    if (*unmeasured)
        lt_page_markup(page, "<p class=\"muted\">Not measured: %s.</p>", unmeasured);
}

static void write_prediction(lt_page *page, const lt_interview_result *result)
{
    const lt_interview_prediction *prediction = result->prediction;
    if (!prediction)
        return;
    lt_page_markup(page, "<h3>What drove the trained model</h3>");
    if (prediction->skipped) {
        lt_page_markup(page, "<p class=\"notice\">It gave no result: %s.</p>", prediction->skipped);
        return;
    }
    lt_page_markup(page,
                   "<p>The recipe is %s, and the outcome “%s”. An effect is how much lower the result would "
                   "be if that part were unremarkable. "
                   "It tells of the model, not of a cause.</p>",
                   or_empty(prediction->recipe), or_empty(prediction->outcome));
    if (prediction->seen_in_training)
        lt_page_paragraph(page, "notice",
                          "The model was trained on this interview, so its result here proves nothing.");
    if (prediction->without)
        lt_page_markup(page, "<p class=\"notice\">The model had to do without the %s.</p>",
                       prediction->without);
    const GArray *families = prediction->attribution.families;
    size_t count = families->len;
    g_autofree double *effects = g_new(double, count);
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        names[i] = g_array_index(families, lt_family_effect, i).family;
        effects[i] = g_array_index(families, lt_family_effect, i).effect;
    }
    lt_page_chart(page,
                  &(lt_chart){.title = "Effect of each family of features",
                              .series = &(lt_series){.kind = LT_SERIES_BARS, .count = count, .y = effects},
                              .n_series = 1,
                              .categories = names});
    write_table(page, LT_DRIVERS_TITLE, lt_interview_driver_rows(result));
}

static void write_number_cell(lt_page *page, double value, int decimals)
{
    char text[LT_NUMBER_SIZE] = "";
    if (isfinite(value))
        lt_number_format(text, value, decimals);
    lt_page_markup(page, "<td class=\"number\">%s</td>", text);
}

/* The figures of each response's voice, under shorter titles. */
static const lt_voice_figure voice_columns[] = {
    {.title = "Wait, s", .decimals = 2, .feature = -1, .index = LT_VOICE_LATENCY_S},
    {.title = "Syllables/s", .decimals = 2, .feature = -1, .index = LT_VOICE_SPEAKING_RATE},
    {.title = "Pitch, Hz", .feature = LT_VOICE_F0, .index = LT_VOICE_MEDIAN},
    {0},
};

static bool has_column(const lt_interview_result *result, const lt_voice_figure *column)
{
    return isfinite(lt_voice_figure_value(column, lt_interview_result_voice(result)));
}

static bool has_effects(const lt_interview_result *result)
{
    return isfinite(lt_interview_result_effect(result, 0));
}

static void write_response(lt_page *page, const lt_interview_result *result, size_t number, size_t index)
{
    const lt_response *response = lt_response_at(result->interview, index);
    g_autofree char *time = lt_clock_text(response->time.start_s);
    lt_page_markup(page,
                   "<tr id=\"r%zu-%zu\"><td class=\"number\">%zu</td><td class=\"number\">%s</td><td "
                   "class=\"prose\"><div class=\"muted\">%s</div>",
                   number, index + 1, index + 1, time, or_empty(response->prompt));
    if (result->analyses)
        lt_page_row_text(page, result->analyses->pdata[index], false);
    lt_page_markup(page, "</td><td>");
    if (result->analyses)
        lt_page_row_findings(page, result->analyses->pdata[index]);
    lt_page_markup(page, "</td>");
    for (const lt_voice_figure *column = voice_columns; column->title; column++)
        if (has_column(result, column))
            write_number_cell(page,
                              lt_voice_figure_value(column, lt_response_voice(result->interview, index)),
                              column->decimals);
    if (has_effects(result))
        write_number_cell(page, lt_interview_result_effect(result, index), LT_EFFECT_DECIMALS);
    lt_page_markup(page, "</tr>\n");
}

static void write_responses(lt_page *page, const lt_interview_result *result, size_t number)
{
    lt_page_markup(
        page, "<h3>Responses</h3><div class=\"scroll\"><table><thead><tr><th class=\"number\">No.</th><th "
              "class=\"number\">At</th><th>Question and answer</th><th>Symptoms (severity 1-3)</th>");
    for (const lt_voice_figure *column = voice_columns; column->title; column++)
        if (has_column(result, column))
            lt_page_markup(page, "<th class=\"number\">%s</th>", column->title);
    if (has_effects(result))
        lt_page_markup(page, "<th class=\"number\">Effect</th>");
    lt_page_markup(page, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < result->interview->responses->len; i++)
        write_response(page, result, number, i);
    lt_page_markup(page, "</tbody></table></div>\n");
}

static void write_interview(lt_page *page, const lt_interview_result *result, size_t number,
                            const lt_scale *scale, const char *help)
{
    lt_page_markup(page, "<h2 id=\"i%zu\">Interview %s</h2>", number, result->id);
    if (result->skipped) {
        lt_page_markup(page, "<p class=\"notice\">Not read: %s.</p>", result->skipped);
        return;
    }
    write_facts(page, result, scale);
    write_suicidal_language(page, result, number, help);
    lt_interview_timeline(page, result, number);
    if (scale)
        write_table(page, scale->title, lt_interview_item_rows(result, true));
    write_clips(page, result, number);
    write_voice(page, lt_interview_result_voice(result));
    write_prediction(page, result);
    write_responses(page, result, number);
}

static void write_overview(lt_page *page, const lt_interview_result *const *results, size_t count)
{
    bool with_prediction = false;
    for (size_t i = 0; i < count; i++)
        with_prediction |= results[i]->prediction != NULL;
    g_autoptr(GPtrArray) rows = lt_cell_rows_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(rows, lt_interview_table_cells(results[i], with_prediction));
    lt_page_cells(page, rows);
    lt_page_markup(page, "<p>Go to");
    for (size_t i = 0; i < count; i++)
        lt_page_markup(page, " <a href=\"#i%zu\">%s</a>", i + 1, results[i]->id);
    lt_page_markup(page, "</p>\n");
}

lt_page *lt_interview_page(const GPtrArray *results, const char *help)
{
    lt_page *page = lt_page_new(
        results->len > 1 ? "Interviews" : "Interview",
        "An estimate from the participant's own words, with its evidence. It is not a diagnosis.");
    if (results->len > 1)
        write_overview(page, (const lt_interview_result *const *)results->pdata, results->len);
    const lt_scale *scale = NULL; /* stays so where no interview has words */
    for (size_t i = 0; !scale && i < results->len; i++)
        scale = lt_interview_result_estimate(results->pdata[i])->scale;
    for (size_t i = 0; i < results->len; i++)
        write_interview(page, results->pdata[i], i + 1, scale, help);
    return page;
}
