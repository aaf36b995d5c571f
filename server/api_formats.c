#include "server/api_formats.h"

#include "output/analysis_columns.h"
#include "output/analysis_page.h"
#include "output/history_columns.h"
#include "output/history_page.h"
#include "output/queue.h"

static void put_history(lt_writer *writer, const lt_api_answer *answer)
{
    for (size_t i = 0; i < answer->rows->len; i++)
        lt_questionnaire_write(writer, answer->rows->pdata[i],
                               answer->request->options.history.course_days > 0, NULL);
}

static char *write_rows(const lt_api_answer *answer, const char *format)
{
    GString *text = g_string_new(NULL);
    lt_writer *writer = lt_writer_open(&(lt_write_options){.format = format, .memory = text}, NULL);
    g_autoptr(GPtrArray) entries = lt_results_queue(answer->request, answer->rows);
    if (entries)
        lt_queue_write(writer, entries, NULL);
    else if (answer->request->options.job == LT_JOB_HISTORY)
        put_history(writer, answer);
    else
        lt_analyses_write(writer, &(lt_analysis_layout){lt_engine_models(answer->engine)}, answer->rows,
                          NULL);
    lt_writer_free(writer);
    return g_string_free(text, FALSE);
}

static char *write_json_lines(const lt_api_answer *answer)
{
    return write_rows(answer, "jsonl");
}

static char *write_csv(const lt_api_answer *answer)
{
    return write_rows(answer, "csv");
}

static lt_page *draw_analysis(const lt_api_answer *answer)
{
    g_autoptr(lt_digest) digest = lt_digest_new(true);
    for (size_t i = 0; i < answer->rows->len; i++)
        lt_digest_add(digest, answer->request->records->pdata[i], answer->rows->pdata[i]);
    return lt_analysis_page(digest, answer->help, NULL);
}

static lt_page *draw_history(const lt_api_answer *answer)
{
    const lt_request *request = answer->request;
    g_autoptr(lt_history_report) report = lt_history_report_new(
        request->scale, lt_scale_bands(request->scale, request->options.history.bands, NULL));
    for (size_t i = 0; i < answer->rows->len; i++)
        lt_history_report_add(report, answer->rows->pdata[i]);
    return lt_history_page(report, answer->help);
}

static lt_page *draw(const lt_api_answer *answer)
{
    return answer->request->options.job == LT_JOB_HISTORY ? draw_history(answer) : draw_analysis(answer);
}

static char *write_html(const lt_api_answer *answer)
{
    g_autoptr(lt_page) page = draw(answer);
    return lt_page_html(page);
}

static void append_row(void *data, lt_json *row)
{
    GString *text = data;
    lt_json_append(g_string_append(text, text->str[text->len - 1] == '[' ? "" : ","), row);
    json_object_put(row);
}

static char *write_json(const lt_api_answer *answer)
{
    GString *text = g_string_new("{\"rows\":[");
    lt_results_to_json(answer->request, answer->rows, append_row, text);
    g_autoptr(lt_json) warnings = lt_json_new_texts(answer->request->warnings);
    lt_json_append(g_string_append(text, "],\"warnings\":"), warnings);
    const char *weights = lt_engine_weights(answer->engine);
    lt_json_append_string(g_string_append(text, ",\"weights\":"), weights, strlen(weights));
    return g_string_free(g_string_append_c(text, '}'), FALSE);
}

/* The web page gets its markup and its downloads at once, since the server keeps nothing to ask for later. */
static char *write_for_page(const lt_api_answer *answer)
{
    g_autoptr(lt_page) page = draw(answer);
    g_autofree char *html = lt_page_html(page), *csv = write_csv(answer), *lines = write_json_lines(answer);
    g_autoptr(lt_json) reply = json_object_new_object();
    lt_json_set_string(reply, "markup", lt_page_body(page));
    lt_json *files = lt_json_set_object(reply, "files");
    lt_json_set_string(files, "html", html);
    lt_json_set_string(files, "csv", csv);
    lt_json_set_string(files, "jsonl", lines);
    lt_json_set(reply, "warnings", lt_json_new_texts(answer->request->warnings));
    return g_strdup(lt_json_text(reply));
}

static const lt_api_format formats[] = {
    {"json", "application/json", write_json},
    {"jsonl", "application/x-ndjson", write_json_lines},
    {"csv", "text/csv; charset=utf-8", write_csv},
    {"html", "text/html; charset=utf-8", write_html, .draws = true},
    {"page", "application/json", write_for_page, .draws = true},
};

const lt_api_format *lt_api_format_take(lt_json *options, lt_job job, const lt_engine *engine, GError **error)
{
    const char *name = json_object_get_string(json_object_object_get(options, "format"));
    const lt_api_format *found = NULL;
    for (size_t i = 0; !found && i < G_N_ELEMENTS(formats); i++)
        found = !name || g_str_equal(name, formats[i].name) ? &formats[i] : NULL;
    json_object_object_del(options, "format");
    if (!found)
        lt_fail(error, LT_ERROR_USAGE, "`format` must be json, jsonl, csv or html");
    else if (found->draws && job == LT_JOB_ANALYZE && !lt_engine_symptom_model(engine))
        lt_fail(error, LT_ERROR_USAGE, "a report needs a symptom model, such as the default");
    else
        return found;
    return NULL;
}
