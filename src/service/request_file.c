/* A request that is a file, which is read as the commands read it. */
#include "service/request.h"

#include "formats/reader.h"

bool lt_request_read_file(lt_request *request, GBytes *bytes, const char *name, GError **error)
{
    /* A transcript is parsed whole, so a small compressed file must not unpack without end. */
    request->read.max_unpacked_bytes = request->limits ? request->limits->max_text_bytes : 0;
    g_autofree char *valid_name = g_utf8_make_valid(name, -1);
    g_autoptr(lt_reader) reader = lt_reader_open_bytes(bytes, valid_name, &request->read, error);
    if (!reader)
        return false;
    g_autoptr(GError) fault = NULL;
    for (lt_record *record; (record = lt_reader_next(reader, &fault));)
        if (!lt_request_add(request, record, error))
            return false;
    return lt_pass_on(error, fault);
}

lt_request *lt_request_from_file(GBytes *bytes, const char *name, lt_json *options, lt_job job,
                                 lt_request_limits *limits, GError **error)
{
    g_autoptr(lt_request) request = lt_request_new(options, NULL, job, limits, error);
    return request && lt_request_read_file(request, bytes, name, error) ? g_steal_pointer(&request) : NULL;
}
