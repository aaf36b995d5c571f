/* mock-server [TOKEN]: the HTTP layer alone, with tight limits, for tests/server/test_http.py. */
#include "cli/listen.h"

enum { MAX_BODY_SIZE = 1000 };

static void echo(lt_http_request *request, G_GNUC_UNUSED void *data)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(lt_json) body = lt_http_body_json(request, &error);
    g_usleep(lt_json_get_int(body, "wait_ms", 0) * G_TIME_SPAN_MILLISECOND);
    if (body)
        lt_http_reply_json(request, MHD_HTTP_OK, body);
    else
        lt_http_reply_failure(request, error);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    static const lt_http_route routes[] = {
        {"POST", "/echo", echo},
        {"GET", "/assets/*", .open = true},
        {NULL},
    };
    lt_http_options options = {routes,
                               .host = "127.0.0.1",
                               .allowed_hosts = (char *[]){"lab.example", NULL},
                               .token = argv[1],
                               .max_body_size = MAX_BODY_SIZE,
                               .timeout_s = 1};
    g_autoptr(lt_http_server) server = lt_http_start(&options, NULL);
    cli_listen(server);
    return 0;
}
