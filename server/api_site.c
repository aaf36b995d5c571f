#include "server/api_site.h"

#include "output/assets.h"
#include "server/api_formats.h"
#include "server/api_recordings.h"
#include "server/moderation.h"
#include "service/json_options.h"

#include <malloc.h>

enum {
    MAX_SHORT_BODY_BYTES = 16 << 10,
    SHORT_PER_LONG = 16,
    BRACKETS_PER_RECORD = 8,
    COMMAS_PER_RECORD = 48
};
enum { CLIENT_CLOSED_REQUEST = 499 }; /* for the metrics alone, as in nginx */
enum { ANALYSIS, HISTORY, TRANSCRIPTION, MODERATION };

/* One request's way through the server. */
typedef struct {
    lt_http_request *http;
    lt_api *api;
    const char *file; /* the name of the body, if that is a file */
    bool is_long;
} call;

/* Reading a request and writing its reply take far more memory than its records and results do. So long
 * requests take those steps one at a time. */
static GMutexLocker *take_workspace(const call *c)
{
    return c->is_long ? g_mutex_locker_new(&c->api->workspace) : NULL;
}

static void reply_failure(lt_http_request *http, const GError *error)
{
    g_autoptr(GError) own = NULL;
    if (g_error_matches(error, LT_SERVICE_ERROR, LT_SERVICE_TOO_LARGE))
        lt_http_fail(&own, MHD_HTTP_CONTENT_TOO_LARGE, "%s", error->message);
    else if (g_error_matches(error, LT_SERVICE_ERROR, LT_SERVICE_BUSY))
        lt_http_fail(&own, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", error->message);
    else if (g_error_matches(error, LT_SERVICE_ERROR, LT_SERVICE_ABANDONED))
        lt_http_fail(&own, CLIENT_CLOSED_REQUEST, "the client closed its connection");
    lt_http_reply_failure(http, own ? own : error);
}

/* json-c takes nearly a kilobyte for an object, however empty, and a tenth of that for any value. So they are
 * counted before they are parsed. */
static lt_json *read_body(const call *c, GError **error)
{
    size_t n_brackets = 0, n_commas = 0, max_records = c->api->limits.max_records;
    size_t most_brackets = MAX(BRACKETS_PER_RECORD * max_records, MAX_SHORT_BODY_BYTES),
           most_commas = MAX(COMMAS_PER_RECORD * max_records, MAX_SHORT_BODY_BYTES);
    const GString *body = c->http->body;
    for (size_t i = 0; body->len > MAX_SHORT_BODY_BYTES && i < body->len; i++) {
        n_brackets += body->str[i] == '{' || body->str[i] == '[';
        n_commas += body->str[i] == ',';
    }
    if (n_brackets <= most_brackets && n_commas <= most_commas)
        return lt_http_body_json(c->http, error);
    lt_http_fail(error, MHD_HTTP_CONTENT_TOO_LARGE,
                 "the body may have %zu objects and lists, and %zu commas; send it in parts", most_brackets,
                 most_commas);
    return NULL;
}

/* The query's options, over those of the body unless that is a file. */
static lt_json *read_options(const call *c, GError **error)
{
    /* Taken for a file, a form's boundaries and headers would be scored as somebody's words. */
    const char *type = lt_http_header(c->http, "Content-Type");
    if (type && g_ascii_strncasecmp(type, "multipart/", strlen("multipart/")) == 0) {
        lt_http_fail(error, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                     "forms are not read; add ?file=NAME and send the file itself as the body, "
                     "as `curl --data-binary @FILE` does");
        return NULL;
    }
    lt_json *options = c->file ? json_object_new_object() : read_body(c, error);
    if (options) {
        lt_http_add_query(c->http, options);
        json_object_object_del(options, "file");
    }
    return options;
}

static lt_request *read_job(const call *c, lt_job job, const lt_api_format **format, GError **error)
{
    lt_api *api = c->api;
    /* Recordings are slow, and have a queue of their own. */
    bool is_recording = c->file && lt_names_recording(c->file);
    g_autoptr(GMutexLocker) workspace = is_recording ? NULL : take_workspace(c);
    g_autoptr(lt_json) options = read_options(c, error);
    if (!options || !(*format = lt_api_format_take(options, job, api->engine, error)))
        return NULL;
    if (!c->file)
        return lt_request_from_json(options, job, &api->limits, error);
    if (is_recording) {
        g_autoptr(lt_request) request = lt_request_new(options, NULL, job, &api->limits, error);
        return request && lt_api_read_recording(c->http, api->speech, request, error)
                   ? g_steal_pointer(&request)
                   : NULL;
    }
    g_autoptr(GBytes) bytes = g_bytes_new_static(c->http->body->str, c->http->body->len);
    return lt_request_from_file(bytes, *c->file ? c->file : "the file", options, job, &api->limits, error);
}

/* A count of 0 makes a series start, so that a finding that never comes shows too. */
static void count_findings(lt_metrics *metrics, const lt_analysis *row)
{
    lt_metrics_add(metrics, LT_COUNT_FLAGS, row->suicide.found, "{flag=\"suicidal_language\"}");
    lt_metrics_add(metrics, LT_COUNT_FLAGS, row->suicide.urgent, "{flag=\"urgent\"}");
    for (size_t kind = 0; kind < LT_N_KINDS; kind++)
        lt_metrics_add(metrics, LT_COUNT_KINDS, row->suicide.kinds >> kind & 1, "{kind=\"%s\"}",
                       lt_kind_names[kind]);
    if (row->skipped)
        lt_metrics_add(metrics, LT_COUNT_SKIPS, 1, "{reason=\"%s\"}", row->skipped);
}

void lt_api_count_findings(lt_api *api)
{
    api->counts_findings = true;
    count_findings(api->metrics, &(lt_analysis){0});
}

static GPtrArray *run(const call *c, lt_request *request, GError **error)
{
    lt_api *api = c->api;
    request->caller = lt_http_client(c->http);
    lt_detector_choices *detection = lt_job_detection(&request->options);
    if (detection->threshold == 0)
        detection->threshold = api->threshold;
    GPtrArray *rows = lt_engine_run(api->engine, request, error);
    for (size_t i = 0; rows && request->options.job == LT_JOB_ANALYZE && i < rows->len; i++) {
        const lt_analysis *row = rows->pdata[i];
        ++*(row->skipped ? &api->n_skipped : &api->n_scored);
        if (api->counts_findings &&
            (row->skipped || row->suicide.found || row->suicide.urgent || row->suicide.kinds))
            count_findings(api->metrics, row);
    }
    return rows;
}

static bool answer_job(const call *c, lt_job job, GError **error)
{
    const lt_api_format *format = NULL;
    g_autoptr(lt_request) request = read_job(c, job, &format, error);
    if (request && format->draws && request->options.history.course_days == 0)
        request->options.history.course_days = LT_COURSE_FITTED;
    g_autoptr(GPtrArray) rows = request ? run(c, request, error) : NULL;
    if (!rows)
        return false;
    g_autoptr(GMutexLocker) workspace = take_workspace(c);
    lt_api_answer answer = {.request = request, .rows = rows, .engine = c->api->engine, .help = c->api->help};
    lt_http_reply(c->http, MHD_HTTP_OK, format->type, format->write(&answer));
    lt_http_add_warnings(c->http, request->warnings);
    return true;
}

static bool answer_transcription(const call *c, GError **error)
{
    if (!c->file)
        return lt_fail(error, LT_ERROR_USAGE, "add ?file=NAME, and send the recording itself as the body");
    g_autoptr(lt_json) options = read_options(c, error);
    return options && lt_api_transcribe(c->http, c->api->speech, options, error);
}

static lt_request *read_moderation(const call *c, GError **error)
{
    g_autoptr(GMutexLocker) workspace = take_workspace(c);
    g_autoptr(lt_json) body = read_body(c, error);
    return body ? lt_moderation_read(body, &c->api->limits, error) : NULL;
}

static bool answer_moderation(const call *c, GError **error)
{
    if (!lt_engine_symptom_model(c->api->engine))
        return lt_fail(error, LT_ERROR_INPUT, "moderation needs a symptom model, such as the default");
    g_autoptr(lt_request) request = read_moderation(c, error);
    g_autoptr(GPtrArray) rows = request ? run(c, request, error) : NULL;
    g_autoptr(GMutexLocker) workspace = rows ? take_workspace(c) : NULL;
    g_autoptr(lt_json) reply =
        rows ? lt_moderation_reply(rows, lt_engine_weights(c->api->engine), error) : NULL;
    if (reply)
        lt_http_reply_json(c->http, MHD_HTTP_OK, reply);
    return reply != NULL;
}

static bool answer(const call *c, GError **error)
{
    int variant = c->http->route->variant;
    if (variant == ANALYSIS || variant == HISTORY)
        return answer_job(c, variant == HISTORY ? LT_JOB_HISTORY : LT_JOB_ANALYZE, error);
    return variant == TRANSCRIPTION ? answer_transcription(c, error) : answer_moderation(c, error);
}

/* A request takes its place before it is parsed, which is where its memory grows. Long ones have places of
 * their own, and cannot shut out short ones. */
static void serve_job(lt_http_request *http, void *data)
{
    lt_api *api = data;
    call c = {.http = http, .api = api, .file = lt_http_query(http, "file")};
    c.is_long = http->body->len > MAX_SHORT_BODY_BYTES || c.file || http->route->variant == HISTORY;
    _Atomic size_t *n_taken = c.is_long ? &api->n_long : &api->n_short;
    bool has_place =
        ++*n_taken <= (c.is_long ? MAX(api->max_in_flight / SHORT_PER_LONG, 1) : api->max_in_flight);
    g_autoptr(GError) error = NULL;
    if (!has_place)
        lt_http_fail(&error, MHD_HTTP_TOO_MANY_REQUESTS, "the server's queue is full; try again");
    if (!has_place || !answer(&c, &error))
        reply_failure(http, error);
    if (has_place)
        lt_http_add_header(http, "Lowtide-Weights", lt_engine_weights(api->engine));
    /* Freed memory in the middle of the heap goes back to the system only on request. */
    if (has_place && c.is_long)
        malloc_trim(0);
    --*n_taken;
}

static void serve_health(lt_http_request *http, void *api)
{
    g_autoptr(lt_json) reply = json_object_new_object();
    lt_json_set_string(reply, "status", "ok");
    lt_json_set_string(reply, "version", LT_VERSION);
    lt_json_set_string(reply, "weights", lt_engine_weights(((const lt_api *)api)->engine));
    lt_http_reply_json(http, MHD_HTTP_OK, reply);
}

static void serve_metrics(lt_http_request *http, void *data)
{
    lt_api *api = data;
    const lt_metrics_figure figures[] = {
        {"lowtide_requests_in_flight", "gauge", "Requests that are waiting or being scored.",
         api->n_short + api->n_long},
        {"lowtide_batches_total", "counter", "Runs of the models, for one request or several.",
         lt_engine_count_batches(api->engine)},
        {"lowtide_texts_scored_total", "counter", "Texts that were analyzed.", api->n_scored},
        {"lowtide_texts_skipped_total", "counter", "Texts that got a reason in place of scores.",
         api->n_skipped},
    };
    lt_http_reply(http, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8",
                  lt_metrics_text(api->metrics, figures, G_N_ELEMENTS(figures)));
}

static lt_json *find_pointer(lt_json *document, const char *pointer)
{
    lt_json *found = NULL;
    json_pointer_get(document, pointer, &found);
    g_assert(found);
    return found;
}

static void describe_query(lt_json *parameters, lt_json *properties)
{
    json_object_object_foreach (properties, name, schema) {
        lt_json *parameter = lt_json_append_object(parameters);
        lt_json_set_string(parameter, "name", name);
        lt_json_set_string(parameter, "in", "query");
        lt_json_set(parameter, "schema", json_object_get(schema));
    }
}

/* Each of a job's options is a member of its request, and an argument of its query. */
static void describe_options(lt_json *document, lt_job job, const char *request, const char *parameters)
{
    g_autoptr(GArray) table = lt_option_table_new();
    lt_options_add_job(table, &(lt_job_options){job}, &(lt_read_options){0});
    lt_json *properties = lt_options_schema(table);
    lt_json_set(find_pointer(document, request), "properties", properties);
    describe_query(find_pointer(document, parameters), properties);
}

static void describe_transcription(lt_json *document)
{
    g_autoptr(GArray) table = lt_option_table_new();
    lt_options_add_transcribe(table, &(lt_transcribe_choices){0});
    g_autoptr(lt_json) properties = lt_options_schema(table);
    describe_query(find_pointer(document, "/paths/~1v1~1transcribe/post/parameters"), properties);
}

static void serve_description(lt_http_request *http, G_GNUC_UNUSED void *api)
{
    const char *text = lt_asset("openapi.json");
    g_autoptr(lt_json) document = lt_json_parse(text, strlen(text), NULL);
    lt_json_set_string(find_pointer(document, "/info"), "version", LT_VERSION);
    describe_options(document, LT_JOB_ANALYZE, "/components/schemas/AnalyzeRequest",
                     "/paths/~1v1~1analyze/post/parameters");
    describe_options(document, LT_JOB_HISTORY, "/components/schemas/HistoryRequest",
                     "/paths/~1v1~1history/post/parameters");
    describe_transcription(document);
    lt_http_reply_json(http, MHD_HTTP_OK, document);
}

const lt_http_route lt_api_routes[] = {
    {"POST", "/v1/analyze", serve_job, .variant = ANALYSIS},
    {"POST", "/v1/history", serve_job, .variant = HISTORY},
    {"POST", "/v1/transcribe", serve_job, .variant = TRANSCRIPTION},
    {"POST", "/v1/moderations", serve_job, .variant = MODERATION},
    {"GET", "/metrics", serve_metrics},
    {"GET", "/health", serve_health, .open = true},
    {"GET", "/openapi.json", serve_description, .open = true},
    {"GET", "/", .asset = "serve.html", .open = true},
    {"GET", "/assets/*", .open = true},
    {NULL},
};

void lt_api_note_reply(void *api, const lt_http_route *route, unsigned status, double duration_s)
{
    lt_metrics_add_reply(((lt_api *)api)->metrics, route ? route->path : "other", status, duration_s);
}
