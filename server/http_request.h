/* What the files of the HTTP layer share. Handlers need only http.h. */
#pragma once

#include "server/http.h"

/* Judges a request by its headers, and finds its route. `allowed` gets the methods that its path takes
 * instead. */
bool lt_http_admit(lt_http_request *request, const lt_http_options *options, GString *allowed,
                   GError **error);
bool lt_http_check_size(size_t size, const lt_http_options *options, GError **error);
/* Has the route's handler reply, or gives its asset. */
bool lt_http_dispatch(lt_http_request *request, void *data, GError **error);

typedef struct {
    int descriptor;
    char *url;
    bool loopback;
} lt_http_listener;

bool lt_http_listen(lt_http_listener *listener, const lt_http_options *options, GError **error);
