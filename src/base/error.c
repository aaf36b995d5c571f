#include "base/error.h"

#include <errno.h>

/* All NULL for an error that names no option. The two messages lack any prefix that was added later. */
typedef struct {
    char *option, *for_command, *for_request;
} lt_errorPrivate;

static void lt_error_private_init(G_GNUC_UNUSED lt_errorPrivate *data)
{
}

static void lt_error_private_copy(const lt_errorPrivate *from, lt_errorPrivate *to)
{
    *to = (lt_errorPrivate){.option = g_strdup(from->option),
                            .for_command = g_strdup(from->for_command),
                            .for_request = g_strdup(from->for_request)};
}

static void lt_error_private_clear(lt_errorPrivate *data)
{
    g_free(data->option);
    g_free(data->for_command);
    g_free(data->for_request);
}

G_DEFINE_EXTENDED_ERROR(lt_error, lt_error)

char *lt_request_name(const char *option)
{
    return g_strdelimit(g_strdup(option), "-", '_');
}

/* What stands between backticks is a command to type, and stays as it is. */
char *lt_request_wording(const char *wording, char **first_option)
{
    GString *text = g_string_new(NULL);
    bool in_command = false;
    for (const char *at = wording; *at;) {
        in_command ^= *at == '`';
        if (in_command || !g_str_has_prefix(at, "--") || !g_ascii_islower(at[2])) {
            g_string_append_c(text, *at++);
            continue;
        }
        g_autofree char *option = g_strndup(at + 2, strspn(at + 2, G_CSET_a_2_z G_CSET_DIGITS "-")),
                        *name = lt_request_name(option);
        g_string_append_printf(text, "`%s`", name);
        at += 2 + strlen(option);
        if (first_option && !*first_option)
            *first_option = g_steal_pointer(&name);
    }
    return g_string_free(text, FALSE);
}

bool lt_fail_valist(GError **error, lt_error_code code, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    GError *made = g_error_new_valist(LT_ERROR, code, format, arguments);
    lt_errorPrivate *data = lt_error_get_private(made);
    g_autofree char *request_format = lt_request_wording(format, &data->option);
    if (data->option) {
        data->for_command = g_strdup(made->message);
        data->for_request = g_strdup_vprintf(request_format, again);
    }
    va_end(again);
    g_propagate_error(error, made);
    return false;
}

bool lt_fail(GError **error, lt_error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lt_fail_valist(error, code, format, arguments);
    va_end(arguments);
    return false;
}

bool lt_fail_option(GError **error, const char *option, const char *format, ...)
{
    g_autofree char *whole = g_strconcat("--", option, " ", format, NULL);
    va_list arguments;
    va_start(arguments, format);
    lt_fail_valist(error, LT_ERROR_USAGE, whole, arguments);
    va_end(arguments);
    return false;
}

bool lt_pass_on(GError **error, const GError *fault)
{
    if (fault)
        g_propagate_error(error, g_error_copy(fault));
    return !fault;
}

bool lt_fail_errno(GError **error, const char *path)
{
    return lt_fail(error, LT_ERROR_IO, "%s: %s", path, g_strerror(errno));
}

const char *lt_error_option(const GError *error)
{
    return error->domain == LT_ERROR ? lt_error_get_private(error)->option : NULL;
}

char *lt_error_request_message(const GError *error)
{
    g_autoptr(GString) message = g_string_new(error->message);
    const lt_errorPrivate *data = lt_error_option(error) ? lt_error_get_private(error) : NULL;
    if (data)
        g_string_replace(message, data->for_command, data->for_request, 1);
    return g_utf8_make_valid(message->str, -1);
}
