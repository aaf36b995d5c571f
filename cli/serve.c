/* lowtide serve: starts the HTTP API and its page. */
#include "cli/commands.h"
#include "cli/listen.h"
#include "server/api_site.h"

#include <malloc.h>

enum { MAX_BODY_MIB = 1024, KEPT_FREE_BYTES = 1 << 20 };

typedef struct {
    const char *token_file, *history_model, *scale;
    int body_mib, max_rows, queue;
    double threshold;
    lt_speech_engine_setup speech;
    bool counts_findings;
} arguments;

static bool parse(cli_call *call, arguments *a, lt_http_options *http, GError **error)
{
    const lt_option options[] = {
        CLI_LISTEN_OPTIONS(*http, "8080"),
        {"token-file", LT_OPTION_SOURCE, &a->token_file, "FILE", "Holds the token that clients must send"},
        {"max-body", LT_OPTION_COUNT, &a->body_mib, "MIB", "The largest request", "8", 1, MAX_BODY_MIB},
        {"max-rows", LT_OPTION_COUNT, &a->max_rows, "N", "The most texts in a request", "20000", 1},
        {"max-minutes", LT_OPTION_COUNT, &a->speech.max_minutes, "N", "The longest recording", "60", 1,
         24 * 60},
        {"queue", LT_OPTION_COUNT, &a->queue, "N", "The most requests to hold at once", "256", 1},
        {"threshold", LT_OPTION_NUMBER, &a->threshold, "SCORE",
         "Flag suicidal language from this score up, unless a request names another (default: the model's)",
         .least = LT_LEAST_THRESHOLD, .most = 1},
        {"scale", LT_OPTION_SOURCE, &a->scale, "SCALE",
         "The questionnaire, for histories that name none (default: phq9)"},
        {"history-model", LT_OPTION_SOURCE, &a->history_model, "MODEL", "A trained model for histories"},
        {"speech-model", LT_OPTION_SOURCE, &a->speech.model, "MODEL",
         "The Whisper model for recordings, or `none` (default: " LT_WHISPER_DEFAULT ")"},
        {"count-findings", LT_OPTION_FLAG, &a->counts_findings, NULL,
         "Count flags, kinds and reasons for skipping in /metrics"},
        {0},
    };
    if (!cli_parse(call, CLI_MODELS | CLI_THREADS, options,
                   "Any address but loopback needs a token, from --token-file or LOWTIDE_TOKEN.", error) ||
        !cli_expect_arguments(call, 0, 0, error))
        return false;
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

bool cli_serve(cli_call *call, GError **error)
{
    arguments a = {0};
    lt_http_options http = {lt_api_routes, .replied = lt_api_note_reply};
    g_autofree char *token = NULL;
    if (!parse(call, &a, &http, error) || !read_token(a.token_file, &token, error))
        return false;
    restrain_malloc(lt_pool_size(call->pool));
    g_autoptr(lt_engine) engine = lt_engine_new(&(lt_engine_setup){.models = call->models,
                                                                   .history_model = a.history_model,
                                                                   .scale = a.scale,
                                                                   .precision = call->precision,
                                                                   .n_threads = lt_pool_size(call->pool),
                                                                   .max_wait_s = http.timeout_s,
                                                                   .observer = call->observer},
                                                error);
    if (!engine)
        return false;
    if (a.threshold > 0 && !lt_engine_symptom_model(engine))
        return lt_fail(error, LT_ERROR_USAGE, "--threshold needs a symptom model, such as the default");
    cli_progress_clear();
    g_autoptr(lt_metrics) metrics = lt_metrics_new();
    a.speech.n_threads = lt_pool_size(call->pool);
    a.speech.max_wait_s = http.timeout_s;
    g_autoptr(lt_speech_engine) speech = lt_speech_engine_new(&a.speech);
    lt_api api = {.engine = engine,
                  .speech = speech,
                  .limits = {(size_t)a.max_rows, http.max_body_size},
                  .max_in_flight = (size_t)a.queue,
                  .help = call->help,
                  .threshold = a.threshold,
                  .metrics = metrics};
    if (a.counts_findings)
        lt_api_count_findings(&api);
    http.data = &api;
    http.token = token;
    g_autoptr(lt_http_server) server = lt_http_start(&http, error);
    if (server)
        cli_listen(server);
    return server != NULL;
}
