/* Who may call, and what: the checks made on a request's headers, before its body is read. */
#include "server/http_request.h"

/* The host of "name", "name:port" or "[address]:port"; NULL when it is none of these. */
static char *host_of(const char *authority)
{
    g_autofree char *uri = g_strconcat("http://", authority, NULL);
    char *host = NULL;
    if (!strpbrk(authority, "@/?#%"))
        g_uri_split_network(uri, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL);
    return host;
}

static bool is_listed(const char *host, const lt_http_options *options)
{
    for (char **name = options->allowed_hosts; host && name && *name; name++)
        if (g_ascii_strcasecmp(host, *name) == 0)
            return true;
    return false;
}

/* A foreign page can point its own name at this machine (DNS rebinding), but it cannot own an address. The
 * port is free, as tunnels and containers change it. */
static bool is_own_host(const char *authority, const lt_http_options *options)
{
    g_autofree char *host = authority ? host_of(authority) : NULL;
    return host && (g_hostname_is_ip_address(host) || g_ascii_strcasecmp(host, "localhost") == 0 ||
                    g_ascii_strcasecmp(host, options->host) == 0 ||
                    g_ascii_strcasecmp(host, g_get_host_name()) == 0 || is_listed(host, options));
}

/* A proxy may rewrite Host, so a listed name is an origin of ours too. */
static bool is_own_origin(const char *origin, const char *authority, const lt_http_options *options)
{
    if (!g_str_has_prefix(origin, "http://") && !g_str_has_prefix(origin, "https://"))
        return false;
    const char *theirs = strstr(origin, "//") + strlen("//");
    g_autofree char *host = host_of(theirs);
    return g_ascii_strcasecmp(theirs, authority) == 0 || is_listed(host, options);
}

/* Comparing digests takes a time that says nothing about the secret. */
static bool is_same_secret(const char *given, const char *secret)
{
    g_autofree char *first = g_compute_checksum_for_string(G_CHECKSUM_SHA256, given, -1);
    g_autofree char *second = g_compute_checksum_for_string(G_CHECKSUM_SHA256, secret, -1);
    return g_str_equal(first, second);
}

static bool has_token(const lt_http_request *request, const lt_http_options *options)
{
    const char *given = lt_http_bearer(request);
    return !options->token || request->route->open || (given && is_same_secret(given, options->token));
}

static bool matches_path(const char *pattern, const char *path)
{
    size_t fixed = strcspn(pattern, "*");
    return strncmp(pattern, path, fixed) == 0 && (pattern[fixed] || !path[fixed]);
}

static bool find_route(lt_http_request *request, const lt_http_route *routes, GString *allowed,
                       GError **error)
{
    const char *method = g_str_equal(request->method, "HEAD") ? "GET" : request->method;
    for (const lt_http_route *route = routes; route->method; route++) {
        if (!matches_path(route->path, request->path))
            continue;
        if (g_str_equal(route->method, method)) {
            request->route = route;
            return true;
        }
        g_string_append_printf(allowed, allowed->len ? ", %s" : "%s", route->method);
    }
    return allowed->len ? lt_http_fail(error, MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes %s", allowed->str)
                        : lt_http_fail(error, MHD_HTTP_NOT_FOUND, "there is no such path");
}

bool lt_http_check_size(size_t size, const lt_http_options *options, GError **error)
{
    return size <= options->max_body_size ||
           lt_http_fail(error, MHD_HTTP_CONTENT_TOO_LARGE,
                        "the body is over the limit of %zu bytes; send it in parts", options->max_body_size);
}

bool lt_http_admit(lt_http_request *request, const lt_http_options *options, GString *allowed, GError **error)
{
    const char *host = lt_http_header(request, "Host"), *origin = lt_http_header(request, "Origin");
    const char *length = lt_http_header(request, "Content-Length");
    /* A browser always names the host. A load balancer's health check often does not. */
    if ((host || origin) && !is_own_host(host, options))
        return lt_http_fail(error, MHD_HTTP_FORBIDDEN,
                            "the server does not answer to this Host; start it with --allow-host NAME");
    if (origin && !is_own_origin(origin, host, options))
        return lt_http_fail(error, MHD_HTTP_FORBIDDEN, "a page of another Origin may not call this server");
    if (!find_route(request, options->routes, allowed, error))
        return false;
    if (!has_token(request, options))
        return lt_http_fail(error, MHD_HTTP_UNAUTHORIZED,
                            "the token is missing or wrong; send `Authorization: Bearer TOKEN`");
    return !length || lt_http_check_size(g_ascii_strtoull(length, NULL, 10), options, error);
}
