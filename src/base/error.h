/* The library's one error domain. A message is one line that says where, what and how to mend it, and never
 * quotes a person's text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LT_ERROR (lt_error_quark())
GQuark lt_error_quark(void);

typedef enum {
    LT_ERROR_USAGE,   /* the request itself is wrong */
    LT_ERROR_INPUT,   /* the user's data cannot be used */
    LT_ERROR_MODEL,   /* a model is missing, damaged or of the wrong kind */
    LT_ERROR_IO,      /* the system refused a read or a write */
    LT_ERROR_NETWORK, /* a download failed */
} lt_error_code;

/* Sets the error and returns false. */
bool lt_fail(GError **error, lt_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets "PATH: <what errno says>" and returns false. */
bool lt_fail_errno(GError **error, const char *path);
