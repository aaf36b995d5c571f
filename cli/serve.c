#include "cli/commands.h"
#include "cli/listen.h"
#include "server/api_site.h"

#include <malloc.h>

enum { DEFAULT_PORT = 8080, DEFAULT_WAIT_S = 30, MAX_BODY_MIB = 1024, KEPT_FREE_BYTES = 1 << 20 };

typedef struct {
    char *token_file, *history_model, *scale;
    int body_mib, max_rows, queue;
} arguments;

static void clear_arguments(arguments *a)
{
    g_free(a->token_file);
    g_free(a->history_model);
    g_free(a->scale);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(arguments, clear_arguments)

static bool parse(cli_call *call, arguments *a, lt_http_options *http, GError **error)
{
    const GOptionEntry entries[] = {
        CLI_LISTEN_ENTRIES(*http),
        {"token-file", 0, 0, G_OPTION_ARG_FILENAME, &a->token_file, "Holds the token that clients must send",
         "FILE"},
        {"max-body", 0, 0, G_OPTION_ARG_INT, &a->body_mib, "The largest request (8)", "MIB"},
        {"max-rows", 0, 0, G_OPTION_ARG_INT, &a->max_rows, "The most texts in a request (20000)", "N"},
        {"queue", 0, 0, G_OPTION_ARG_INT, &a->queue, "The most requests to hold at once (256)", "N"},
        {"scale", 0, 0, G_OPTION_ARG_FILENAME, &a->scale, "For histories that name none (phq9)", "SCALE"},
        {"history-model", 0, 0, G_OPTION_ARG_FILENAME, &a->history_model, "A trained model for histories",
         "MODEL"},
        {0},
    };
    if (!cli_parse(call, CLI_MODEL | CLI_THREADS, entries,
                   "The default port is 8080. Any address but loopback needs a token, from --token-file or "
                   "LOWTIDE_TOKEN.",
                   error) ||
        !cli_expect_arguments(call, 0, 0, error))
        return false;
    if (a->body_mib < 1 || a->body_mib > MAX_BODY_MIB)
        return lt_fail(error, LT_ERROR_USAGE, "--max-body must be from 1 to %d", MAX_BODY_MIB);
    if (a->max_rows < 1 || a->queue < 1 || !(http->timeout_s > 0 && http->timeout_s < G_MAXINT))
        return lt_fail(error, LT_ERROR_USAGE, "--max-rows, --queue and --timeout must be above 0");
    http->max_body_size = (size_t)a->body_mib << 20;
    return true;
}

/* Never from an argument, which every user of the machine can read. A blank token is a secret that failed to
 * arrive, and must not leave the server open. */
static bool read_token(const char *path, char **token, GError **error)
{
    if (!path)
        *token = g_strdup(g_getenv("LOWTIDE_TOKEN"));
    else if (!g_file_get_contents(path, token, NULL, error))
        return false;
    if (!*token)
        return true;
    bool usable = *g_strstrip(*token) != '\0';
    for (const char *c = *token; *c; c++)
        usable &= g_ascii_isgraph(*c);
    return usable || lt_fail(error, LT_ERROR_USAGE, "%s must hold one word of printable ASCII",
                             path ? path : "LOWTIDE_TOKEN");
}

/* Left alone, glibc spreads the connections' threads over eight arenas a core, and each arena grows to keep
 * as much free memory as the largest request that ever fell to it. */
static void restrain_malloc(size_t n_threads)
{
    mallopt(M_ARENA_MAX, (int)n_threads);
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_FREE_BYTES);
}

static bool run(cli_call *call, GError **error)
{
    g_auto(arguments) a = {.body_mib = 8, .max_rows = 20000, .queue = 256};
    g_auto(lt_http_options) http = {lt_api_routes, .port = DEFAULT_PORT, .timeout_s = DEFAULT_WAIT_S,
                                    .replied = lt_api_note_reply};
    g_autofree char *token = NULL;
    lt_precision precision;
    if (!parse(call, &a, &http, error) || !read_token(a.token_file, &token, error) ||
        !lt_precision_parse(call->precision, &precision, error))
        return false;
    restrain_malloc(lt_pool_size(call->pool));
    g_autoptr(lt_engine) engine =
        lt_engine_new(&(lt_engine_setup){call->models, a.history_model, a.scale, precision,
                                         lt_pool_size(call->pool), http.timeout_s, call->observer},
                      error);
    if (!engine)
        return false;
    cli_progress_clear();
    g_autoptr(lt_metrics) metrics = lt_metrics_new();
    g_autofree char *help = g_getenv("LOWTIDE_HELP") ? g_utf8_make_valid(g_getenv("LOWTIDE_HELP"), -1) : NULL;
    lt_api api = {engine, {(size_t)a.max_rows, http.max_body_size}, (size_t)a.queue, help, metrics};
    http.data = &api;
    http.token = token;
    g_autoptr(lt_http_server) server = lt_http_start(&http, error);
    if (server)
        cli_listen(server);
    return server != NULL;
}

const cli_command cli_serve = {"serve", "", "Serve the HTTP API and its web page", run};
