/* The HTTP layer under Lowtide's servers. A request reaches a handler only when its Host, Origin, token and
 * size have passed, and with its whole body. Each connection has a thread of its own, so handlers run at the
 * same time, and one may wait for its work without holding up any other. */
#pragma once

#include "base/json.h"
#include "base/pool.h"

#include <microhttpd.h>

typedef struct lt_http_request lt_http_request;

typedef struct {
    const char *method; /* a GET route answers HEAD too */
    const char *path;   /* exact, or a prefix that ends with `*` */
    /* Calls one of the lt_http_reply functions, once. NULL gives `asset`, or without one the file of web/
     * that the path ends with. Pages may load scripts and styles from their own server only. */
    void (*handle)(lt_http_request *request, void *data);
    const char *asset;
    int variant; /* for a handler that serves several routes */
    bool open;   /* needs no token: pages, their assets, a health check */
} lt_http_route;

struct lt_http_request {
    const lt_http_route *route;
    const char *method, *path;
    GString *body;
    /* The rest is the HTTP layer's own. */
    struct MHD_Connection *connection;
    gint64 started_us;
    size_t n_received, reply_size;
    bool no_room;       /* for its body, which is being dropped */
    bool refused_early; /* answered before its body was read */
    unsigned status;
    struct MHD_Response *response;
};

/* Everything here must outlive the server. */
typedef struct {
    const lt_http_route *routes; /* ends with a NULL method; the first match wins */
    void *data;
    char *host; /* an address or a name */
    int port;   /* 0: any free port */
    /* Names that clients may call the server by, besides addresses, localhost and `host`. Ends with NULL. */
    char **allowed_hosts;
    const char *token;    /* asked for as `Authorization: Bearer TOKEN` */
    bool own_credentials; /* the handlers check who calls, so an address beyond loopback needs no `token` */
    size_t max_body_size;
    double timeout_s; /* for a client to send its headers, its body, or to take the reply */
    /* Optional: told of every reply, on the connection's thread. `route` is NULL where none matched. */
    void (*replied)(void *data, const lt_http_route *route, unsigned status, double duration_s);
} lt_http_options;

typedef struct lt_http_server lt_http_server;

/* Listens and answers from now on, and takes over SIGINT, SIGTERM and SIGHUP. One server to a process. */
lt_http_server *lt_http_start(const lt_http_options *options, GError **error);
/* Such as "http://127.0.0.1:8080", with the port that was chosen. */
const char *lt_http_url(const lt_http_server *server);
bool lt_http_is_loopback(const lt_http_server *server);
/* Enforces the time-outs until a signal comes, then refuses new work and returns when all that was accepted
 * has been answered. A second signal ends the process at once. */
void lt_http_run(lt_http_server *server);
/* Free it before whatever its handlers use. */
void lt_http_free(lt_http_server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lt_http_server, lt_http_free)

/* Parts of a request, borrowed. Those that it lacks are NULL. */
const char *lt_http_header(const lt_http_request *request, const char *name);
const char *lt_http_query(const lt_http_request *request, const char *name);
/* Sets a string in `object` for each argument of the query, or a list for one that is repeated. */
void lt_http_add_query(const lt_http_request *request, lt_json *object);
const char *lt_http_bearer(const lt_http_request *request);
/* The body as an owned JSON object. */
lt_json *lt_http_body_json(const lt_http_request *request, GError **error);

/* It lets work go on until the client has closed its connection. */
lt_pause lt_http_client(lt_http_request *request);

/* Sets an error that is answered with this status, and returns false. */
bool lt_http_fail(GError **error, unsigned status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Takes `body`. */
void lt_http_reply(lt_http_request *request, unsigned status, const char *type, char *body);
void lt_http_reply_json(lt_http_request *request, unsigned status, lt_json *json);
/* {"error": {"message", "type", "status"}}, and as `param` the option that it names. Unless the error has a
 * status of its own, that is 400 for LT_ERROR_USAGE, 422 for LT_ERROR_INPUT, else 500. */
void lt_http_reply_failure(lt_http_request *request, const GError *error);
/* After a reply. */
void lt_http_add_header(lt_http_request *request, const char *name, const char *value);
/* After a reply: a percent-encoded Lowtide-Warning header for each string, as far as there is room. */
void lt_http_add_warnings(lt_http_request *request, const GPtrArray *warnings);
