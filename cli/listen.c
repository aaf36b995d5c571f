#include "cli/listen.h"

#include <stdio.h>

void cli_listen(lt_http_server *server)
{
    if (!lt_http_is_loopback(server))
        fputs("lowtide: warning: HTTP is not encrypted; beyond a trusted network, put a TLS proxy in front\n",
              stderr);
    fprintf(stderr, "Listening on %s (Ctrl-C stops)\n", lt_http_url(server));
    lt_http_run(server);
}
