/* The life of the server, its connections and their requests.
 *
 * libmicrohttpd's own time-out restarts with every byte, so a client that drips never meets it. Here each
 * connection has a deadline for its present step, and none while a handler works.
 *
 * Slow clients make the server hold their bodies and replies, so all large ones share two budgets. */
#include "server/http_request.h"

#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

enum {
    MAX_CONNECTIONS = 900, /* under the usual limit of 1,024 open files */
    PATROL_US = 250000,
    DRAIN_US = 5000,
    LINGER_MS = 1000,
    SMALL_BYTES = 16 << 10, /* a body or reply of up to this size is never refused for lack of room */
    /* The budgets, in bodies of the largest size. */
    BODIES_HELD = 8,
    REPLIES_HELD = 16,
};

typedef struct {
    int descriptor;
    _Atomic gint64 deadline_us;
} client;

struct lt_http_server {
    lt_http_options options;
    lt_http_listener listener;
    struct MHD_Daemon *daemon;
    GMutex lock; /* over `clients`, whose sockets stay open while they are in it */
    GHashTable *clients;
    _Atomic size_t n_requests, body_bytes, reply_bytes;
    _Atomic bool stopping;
};

static sem_t stop_signal;

static void on_signal(G_GNUC_UNUSED int number)
{
    sem_post(&stop_signal);
}

static client *client_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void start_clock(const lt_http_server *server, client *peer)
{
    peer->deadline_us = g_get_monotonic_time() + (gint64)(server->options.timeout_s * G_USEC_PER_SEC);
}

static void on_connection(void *data, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode event)
{
    lt_http_server *server = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        g_hash_table_remove(server->clients, *context);
        return;
    }
    client *peer = *context = g_new(client, 1);
    peer->descriptor = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    start_clock(server, peer);
    g_hash_table_add(server->clients, peer);
}

static void drop_late_clients(lt_http_server *server)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    gint64 now_us = g_get_monotonic_time();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, server->clients);
    for (client *peer; g_hash_table_iter_next(&iterator, (void **)&peer, NULL);)
        if (peer->deadline_us < now_us)
            shutdown(peer->descriptor, SHUT_RDWR);
}

static void drop_body(lt_http_server *server, lt_http_request *request)
{
    server->body_bytes -= request->body->len;
    g_string_free(request->body, TRUE);
    request->body = g_string_new(NULL);
}

static void take_piece(lt_http_server *server, lt_http_request *request, const char *piece, size_t size)
{
    size_t most = server->options.max_body_size;
    request->n_received += size;
    request->no_room |= request->n_received > SMALL_BYTES && server->body_bytes + size > BODIES_HELD * most;
    if (request->no_room || request->n_received > most) {
        drop_body(server, request);
        return;
    }
    server->body_bytes += size;
    g_string_append_len(request->body, piece, (gssize)size);
}

static bool fail_no_room(GError **error, const char *what)
{
    return lt_http_fail(error, MHD_HTTP_SERVICE_UNAVAILABLE, "the server holds too many large %s; try again",
                        what);
}

static void answer(lt_http_server *server, lt_http_request *request)
{
    g_autoptr(GError) error = NULL;
    bool is_answered = lt_http_check_size(request->n_received, &server->options, &error) &&
                       (!request->no_room || fail_no_room(&error, "uploads")) &&
                       lt_http_dispatch(request, server->options.data, &error);
    if (is_answered && request->reply_size > SMALL_BYTES &&
        server->reply_bytes > REPLIES_HELD * server->options.max_body_size) {
        g_clear_pointer(&request->response, MHD_destroy_response);
        fail_no_room(&error, "replies that their clients have not taken");
    }
    if (error)
        lt_http_reply_failure(request, error);
}

static enum MHD_Result send_reply(lt_http_server *server, lt_http_request *request)
{
    g_assert(request->response);
    drop_body(server, request);
    server->reply_bytes += request->reply_size;
    /* A client that knows when an idle connection is closed does not send into one at that moment. */
    g_autofree char *idle_limit = g_strdup_printf("timeout=%d", (int)server->options.timeout_s);
    if (server->stopping)
        MHD_add_response_header(request->response, "Connection", "close");
    else
        MHD_add_response_header(request->response, "Keep-Alive", idle_limit);
    if (server->options.replied)
        server->options.replied(server->options.data, request->route, request->status,
                                (double)(g_get_monotonic_time() - request->started_us) / G_USEC_PER_SEC);
    start_clock(server, client_of(request->connection));
    return MHD_queue_response(request->connection, request->status, request->response);
}

static enum MHD_Result begin_request(lt_http_server *server, lt_http_request *request)
{
    /* Counted before the flag is read, so a stop either waits for this request or refuses it. */
    server->n_requests++;
    start_clock(server, client_of(request->connection));
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) allowed = g_string_new(NULL);
    if (server->stopping)
        lt_http_fail(&error, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is stopping");
    else if (lt_http_admit(request, &server->options, allowed, &error))
        return MHD_YES;
    lt_http_reply_failure(request, error);
    if (request->status == MHD_HTTP_METHOD_NOT_ALLOWED)
        lt_http_add_header(request, "Allow", allowed->str);
    request->refused_early = true;
    return send_reply(server, request);
}

/* Called for the headers, for each piece of the body, and once more at its end. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, G_GNUC_UNUSED const char *version, const char *piece,
                                  size_t *piece_size, void **context)
{
    lt_http_server *server = data;
    lt_http_request *request = *context;
    if (!request) {
        request = *context = g_new(lt_http_request, 1);
        *request = (lt_http_request){.connection = connection,
                                     .method = method,
                                     .path = path,
                                     .body = g_string_new(NULL),
                                     .started_us = g_get_monotonic_time()};
        return begin_request(server, request);
    }
    if (*piece_size > 0) {
        take_piece(server, request, piece, *piece_size);
        *piece_size = 0;
        return MHD_YES;
    }
    if (request->response)
        return MHD_NO;
    client_of(connection)->deadline_us = G_MAXINT64;
    answer(server, request);
    return send_reply(server, request);
}

/* Closing on unread bytes resets the connection, and a client that is still sending would miss its refusal.
 */
static void linger(int descriptor)
{
    char dropped[1 << 16];
    struct pollfd readable = {descriptor, POLLIN};
    gint64 end_us = g_get_monotonic_time() + 2 * LINGER_MS * G_TIME_SPAN_MILLISECOND;
    shutdown(descriptor, SHUT_WR);
    while (g_get_monotonic_time() < end_us && poll(&readable, 1, LINGER_MS) > 0 &&
           read(descriptor, dropped, sizeof dropped) > 0)
        continue;
}

static void on_completed(void *data, struct MHD_Connection *connection, void **context,
                         enum MHD_RequestTerminationCode outcome)
{
    lt_http_server *server = data;
    g_autofree lt_http_request *request = g_steal_pointer(context);
    if (!request)
        return;
    start_clock(server, client_of(connection));
    if (request->refused_early && outcome == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        linger(client_of(connection)->descriptor);
    g_clear_pointer(&request->response, MHD_destroy_response);
    server->reply_bytes -= request->reply_size;
    server->body_bytes -= request->body->len;
    g_string_free(request->body, TRUE);
    server->n_requests--;
}

lt_http_server *lt_http_start(const lt_http_options *options, GError **error)
{
    g_autoptr(lt_http_server) server = g_new0(lt_http_server, 1);
    server->options = *options;
    server->clients = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    if (!lt_http_listen(&server->listener, &server->options, error))
        return NULL;

    sem_init(&stop_signal, 0, 0);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGHUP, SIG_IGN); /* log rotation and `systemctl reload` send it, and there is nothing to reload */
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL, on_request,
        server, MHD_OPTION_LISTEN_SOCKET, server->listener.descriptor, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MAX_CONNECTIONS, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, server, MHD_OPTION_END);
    if (!server->daemon) {
        lt_fail(error, LT_ERROR_IO, "the server could not start its threads");
        return NULL;
    }
    return g_steal_pointer(&server);
}

const char *lt_http_url(const lt_http_server *server)
{
    return server->listener.url;
}

bool lt_http_is_loopback(const lt_http_server *server)
{
    return server->listener.loopback;
}

static bool wait_for_signal(gint64 wait_us)
{
    gint64 until_us = g_get_monotonic_time() + wait_us;
    struct timespec until = {until_us / G_USEC_PER_SEC, until_us % G_USEC_PER_SEC * 1000};
    return sem_clockwait(&stop_signal, CLOCK_MONOTONIC, &until) == 0;
}

void lt_http_run(lt_http_server *server)
{
    while (!wait_for_signal(PATROL_US))
        drop_late_clients(server);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    server->stopping = true;
    MHD_quiesce_daemon(server->daemon);
    shutdown(server->listener.descriptor, SHUT_RDWR);
    for (; server->n_requests > 0; g_usleep(DRAIN_US))
        drop_late_clients(server);
}

void lt_http_free(lt_http_server *server)
{
    if (server->daemon) {
        /* A quiesced daemon leaves the socket to us. */
        MHD_quiesce_daemon(server->daemon);
        MHD_stop_daemon(server->daemon);
        close(server->listener.descriptor);
    }
    g_hash_table_unref(server->clients);
    g_mutex_clear(&server->lock);
    g_free(server->listener.url);
    g_free(server);
}
