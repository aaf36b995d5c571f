/* The listening socket. It is opened here, as libmicrohttpd binds every interface and hides why it failed. */
#include "server/http_request.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

typedef struct addrinfo address_list;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(address_list, freeaddrinfo)

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
           IN_LOOPBACKNET;
}

/* Connections inherit TCP_NODELAY. */
static bool bind_and_listen(int descriptor, const address_list *address)
{
    int on = 1;
    return descriptor >= 0 && setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
           bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 && listen(descriptor, SOMAXCONN) == 0;
}

static char *url_of(int descriptor, const char *host)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char port[NI_MAXSERV] = "";
    getsockname(descriptor, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    /* No client can call the wildcard address. */
    if (g_str_equal(host, "0.0.0.0") || g_str_equal(host, "::"))
        host = g_get_host_name();
    return g_strdup_printf(strchr(host, ':') ? "http://[%s]:%s" : "http://%s:%s", host, port);
}

bool lt_http_listen(lt_http_listener *listener, const lt_http_options *options, GError **error)
{
    g_autofree char *port = g_strdup_printf("%d", options->port);
    g_autoptr(address_list) address = NULL;
    int status = getaddrinfo(options->host, port, &(address_list){.ai_socktype = SOCK_STREAM}, &address);
    if (status != 0)
        return lt_fail(error, LT_ERROR_USAGE, "--host %s: %s", options->host, gai_strerror(status));
    listener->loopback = is_loopback(address->ai_addr);
    if (!listener->loopback && !options->token && !options->own_credentials)
        return lt_fail(error, LT_ERROR_USAGE, "other machines can reach %s, so the server needs a token",
                       options->host);

    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (!bind_and_listen(descriptor, address)) {
        lt_fail(error, LT_ERROR_IO, "cannot listen on %s, port %s: %s; choose another %s", options->host,
                port, g_strerror(errno), errno == EADDRINUSE || errno == EACCES ? "--port" : "--host");
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    listener->descriptor = descriptor;
    listener->url = url_of(descriptor, options->host);
    return true;
}
