#include "base/error.h"

#include <errno.h>

GQuark lt_error_quark(void)
{
    return g_quark_from_static_string("lowtide");
}

bool lt_fail(GError **error, lt_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(LT_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool lt_fail_errno(GError **error, const char *path)
{
    return lt_fail(error, LT_ERROR_IO, "%s: %s", path, g_strerror(errno));
}
