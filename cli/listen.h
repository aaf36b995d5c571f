/* What the commands that run a server share. */
#pragma once

#include "server/http.h"

/* Rows for a command's GOptionEntry table, which fill an lt_http_options. Set its default port first. */
// clang-format off
#define CLI_LISTEN_ENTRIES(options) \
    {"host", 0, 0, G_OPTION_ARG_STRING, &(options).host, "The address to listen on (127.0.0.1)", "ADDRESS"}, \
    {"port", 'p', 0, G_OPTION_ARG_INT, &(options).port, "The port; 0 takes any free one", "N"}, \
    {"allow-host", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(options).allowed_hosts, \
     "Another name that clients call this server by", "NAME"}, \
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &(options).timeout_s, "Drop a client this slow (30)", "SECONDS"}
// clang-format on

/* Frees what those rows filled. */
void cli_listen_clear(lt_http_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lt_http_options, cli_listen_clear)

/* Says "Listening on URL" on standard error, and serves until SIGINT or SIGTERM. */
void cli_listen(lt_http_server *server);
