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

/* Sets the error and returns false. The format names an option as the command does, --text-column, and the
 * error keeps that as data. So write an option in the format itself: the arguments are never searched. */
bool lt_fail(GError **error, lt_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool lt_fail_valist(GError **error, lt_error_code code, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);
/* A wrong use of an option: "--OPTION ...". */
bool lt_fail_option(GError **error, const char *option, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets the error to a copy of `fault`, if there is one. Returns whether there is none. */
bool lt_pass_on(GError **error, const GError *fault);

/* Sets "PATH: <what errno says>" and returns false. */
bool lt_fail_errno(GError **error, const char *path);

/* A JSON request spells --text-column as `text_column`. */

/* The first option that an error names, in that spelling; or NULL. */
const char *lt_error_option(const GError *error);
/* Its message in that spelling, as valid UTF-8. */
char *lt_error_request_message(const GError *error);
/* The same for an option's bare name, and for Lowtide's own wording. `first_option` may be NULL. */
char *lt_request_name(const char *option);
char *lt_request_wording(const char *wording, char **first_option);
