/* The annotation site. Its pages hold no data: they read a token from their link's fragment, which reaches no
 * log, and show it to the routes under /api. */
#pragma once

#include "server/http.h"

/* Their data is an lt_bws_database. */
extern const lt_http_route lt_bws_routes[];
