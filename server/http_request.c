/* Reading a request, and building its reply. */
#include "server/http_request.h"

#include "output/assets.h"

#include <poll.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define WARNING_HEADER "Lowtide-Warning"
#define PLAIN_IN_HEADER " !\"#$&'()*+,/:;<=>?@[]`{|}"

/* By default, nginx refuses a reply with over 4 KiB of headers. */
enum { MAX_WARNING_BYTES = 2 << 10 };

static const struct {
    const char *name, *value;
} security_headers[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
     "media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

/* Its codes are statuses. */
#define HTTP_ERROR g_quark_from_static_string("lt-http-error")

const char *lt_http_header(const lt_http_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *lt_http_query(const lt_http_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static enum MHD_Result add_argument(void *object, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    if (*name && !json_object_object_get(object, name))
        lt_json_set(object, name, json_object_new_array());
    if (*name)
        lt_json_append_text(json_object_object_get(object, name), value ? value : "");
    return MHD_YES;
}

void lt_http_add_query(const lt_http_request *request, lt_json *object)
{
    g_autoptr(lt_json) lists = json_object_new_object();
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_argument, lists);
    json_object_object_foreach (lists, name, values) {
        bool is_repeated = lt_json_length(values) > 1;
        lt_json_set(object, name,
                    json_object_get(is_repeated ? values : json_object_array_get_idx(values, 0)));
    }
}

const char *lt_http_bearer(const lt_http_request *request)
{
    static const char scheme[] = "Bearer ";
    const char *value = lt_http_header(request, "Authorization");
    if (!value || g_ascii_strncasecmp(value, scheme, strlen(scheme)) != 0)
        return NULL;
    value += strlen(scheme);
    return value + strspn(value, " ");
}

lt_json *lt_http_body_json(const lt_http_request *request, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(lt_json) json = NULL;
    /* As .NET's writers and files saved on Windows begin. */
    size_t n_skipped = g_str_has_prefix(request->body->str, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    const char *body = request->body->str + n_skipped;
    size_t size = request->body->len - n_skipped;
    bool is_text = g_utf8_validate_len(body, size, NULL);
    if (!is_text && lt_http_header(request, "Content-Encoding"))
        lt_http_fail(error, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "send JSON without a Content-Encoding");
    else if (!is_text)
        lt_fail(error, LT_ERROR_USAGE, "the body is not UTF-8");
    else if (!(json = lt_json_parse(body, size, &cause)))
        lt_fail(error, LT_ERROR_USAGE, "the body: %s", cause->message);
    else if (!json_object_is_type(json, json_type_object))
        lt_fail(error, LT_ERROR_USAGE, "the body must be a JSON object");
    else
        return g_steal_pointer(&json);
    return NULL;
}

static bool client_waits(void *data)
{
    const lt_http_request *request = data;
    struct pollfd closed = {
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
        POLLRDHUP};
    return poll(&closed, 1, 0) <= 0;
}

lt_pause lt_http_client(lt_http_request *request)
{
    return (lt_pause){client_waits, request};
}

void lt_http_reply(lt_http_request *request, unsigned status, const char *type, char *body)
{
    g_assert(!request->response);
    request->status = status;
    request->reply_size = strlen(body);
    request->response = MHD_create_response_from_buffer_with_free_callback(request->reply_size, body, g_free);
    MHD_add_response_header(request->response, "Content-Type", type);
    for (size_t i = 0; i < G_N_ELEMENTS(security_headers); i++)
        MHD_add_response_header(request->response, security_headers[i].name, security_headers[i].value);
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(request->response, "WWW-Authenticate", "Bearer");
}

void lt_http_add_header(lt_http_request *request, const char *name, const char *value)
{
    MHD_add_response_header(request->response, name, value);
}

void lt_http_add_warnings(lt_http_request *request, const GPtrArray *warnings)
{
    for (size_t i = 0, n_bytes = 0, count = warnings->len; i < count; i++) {
        g_autofree char *value = g_uri_escape_string(warnings->pdata[i], PLAIN_IN_HEADER, FALSE),
                        *rest = g_strdup_printf("%zu more; format=json has them all", count - i);
        n_bytes += strlen(WARNING_HEADER) + strlen(value);
        MHD_add_response_header(request->response, WARNING_HEADER,
                                n_bytes <= MAX_WARNING_BYTES ? value : rest);
        if (n_bytes > MAX_WARNING_BYTES)
            return;
    }
}

void lt_http_reply_json(lt_http_request *request, unsigned status, lt_json *json)
{
    lt_http_reply(request, status, "application/json", g_strdup(lt_json_text(json)));
}

bool lt_http_fail(GError **error, unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(HTTP_ERROR, (int)status, format, arguments));
    va_end(arguments);
    return false;
}

void lt_http_reply_failure(lt_http_request *request, const GError *error)
{
    unsigned status = error->domain == HTTP_ERROR ? error->code : MHD_HTTP_INTERNAL_SERVER_ERROR;
    if (g_error_matches(error, LT_ERROR, LT_ERROR_USAGE))
        status = MHD_HTTP_BAD_REQUEST;
    else if (g_error_matches(error, LT_ERROR, LT_ERROR_INPUT))
        status = MHD_HTTP_UNPROCESSABLE_CONTENT;
    g_autofree char *message = lt_error_request_message(error);
    g_autoptr(lt_json) reply = json_object_new_object();
    lt_json *details = lt_json_set_object(reply, "error");
    lt_json_set_string(details, "message", message);
    lt_json_set_string(details, "type",
                       status < MHD_HTTP_INTERNAL_SERVER_ERROR ? "invalid_request_error" : "server_error");
    lt_json_set_int(details, "status", status);
    if (lt_error_option(error))
        lt_json_set_string(details, "param", lt_error_option(error));
    lt_http_reply_json(request, status, reply);
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        lt_http_add_header(request, "Retry-After", status == MHD_HTTP_TOO_MANY_REQUESTS ? "1" : "5");
}

bool lt_http_dispatch(lt_http_request *request, void *data, GError **error)
{
    const lt_http_route *route = request->route;
    const char *name = route->asset ? route->asset : strrchr(request->path, '/') + 1;
    if (route->handle)
        route->handle(request, data);
    else if (lt_asset(name))
        lt_http_reply(request, MHD_HTTP_OK, lt_asset_type(name), g_strdup(lt_asset(name)));
    else
        return lt_http_fail(error, MHD_HTTP_NOT_FOUND, "there is no such file");
    return true;
}
