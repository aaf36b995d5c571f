/* Tells the kind of an input, and drives its format until a record is ready. */
#include "formats/reader.h"

#include "formats/bundles.h"
#include "formats/formats.h"

enum { MAX_WHOLE_BYTES = 64 << 20, MAX_WHOLE_LINES = 3000000 };

struct lt_reader {
    lt_collector collector;
    char *name;
    const lt_format *given;
    lt_archive *bundle; /* an archive of files, and those still to be read */
    GPtrArray *members;
    size_t n_opened;
    /* The file in hand. */
    const lt_format *format;
    void *state;
    lt_stream *stream;
    lt_archive *zip;
    bool ended;
    GError *failure; /* due after the records in hand */
};

static void close_file(lt_reader *reader)
{
    if (reader->state && reader->format->free)
        reader->format->free(reader->state);
    reader->state = NULL;
    g_clear_pointer(&reader->stream, lt_stream_free);
    g_clear_pointer(&reader->zip, lt_archive_free);
}

static bool read_whole(lt_reader *reader, GError **error)
{
    size_t most = reader->collector.options.max_unpacked_bytes, n_lines = 0;
    g_autofree char *text = lt_stream_rest(
        reader->stream, (MIN(most ? most : SIZE_MAX, MAX_WHOLE_BYTES) + (1 << 20) - 1) >> 20, error);
    for (const char *end = text; end && (end = strchr(end, '\n')); end++)
        if (++n_lines > MAX_WHOLE_LINES)
            return lt_fail_at(error, reader->collector.file, 0, "has over %d lines; split it",
                              MAX_WHOLE_LINES);
    return text && reader->format->read_text(&reader->collector, text, error);
}

/* Takes `source`. A NULL `format` is told from the text. */
static bool open_text(lt_reader *reader, lt_source *source, const lt_format *format, const char *encoding,
                      GError **error)
{
    lt_collector *collector = &reader->collector;
    reader->stream = lt_stream_new(source, collector->file, encoding, error);
    const char *head = reader->stream ? lt_stream_head(reader->stream, error) : NULL;
    if (!head)
        return false;
    reader->format = format = format ? format : lt_format_of_text(collector, head);
    if (format->read_text)
        return read_whole(reader, error);
    if (!format->feed)
        return lt_fail_at(
            error, collector->file, 0,
            "is not an XLSX workbook or a DOCX document; if it is text, give --input-format csv or text");
    reader->state = format->open ? format->open(collector, head) : collector;
    return true;
}

static bool open_file(lt_reader *reader, lt_source *source, const char *path, const char *name,
                      GError **error);

static bool open_next_member(lt_reader *reader, GError **error)
{
    close_file(reader);
    const char *member = reader->members->pdata[reader->n_opened++];
    g_autofree char *name = g_strconcat(reader->name, "/", member, NULL);
    lt_source *source = lt_archive_open_member(reader->bundle, member, error);
    return source && open_file(reader, source, NULL, name, error);
}

static bool open_zip(lt_reader *reader, GError **error)
{
    lt_collector *collector = &reader->collector;
    const lt_format *format = reader->format = lt_format_of_zip(reader->zip);
    if (format && format->open_zip)
        return (reader->state = format->open_zip(collector, reader->zip, error));
    if (format) {
        char *text = format->extract(collector, reader->zip, error);
        g_autoptr(GBytes) bytes = text ? g_bytes_new_take(text, strlen(text)) : NULL;
        return text && open_text(reader, lt_source_of_bytes(bytes),
                                 reader->given == format ? NULL : reader->given, NULL, error);
    }
    if (reader->bundle)
        return lt_fail_at(error, collector->file, 0, "is an archive within an archive; unpack it first");
    reader->bundle = g_steal_pointer(&reader->zip);
    collector->in_archive = true;
    reader->members =
        lt_bundle_choose(lt_archive_members(reader->bundle), reader->name, collector->options.observer);
    return reader->members->len > 0
               ? open_next_member(reader, error)
               : lt_fail_at(error, reader->name, 0,
                            "holds nothing that can be read; save it as text, CSV or XLSX");
}

/* Takes `source`. `path` is NULL for what is not on disk. */
static bool open_file(lt_reader *reader, lt_source *source, const char *path, const char *name,
                      GError **error)
{
    g_autoptr(lt_source) owned = source;
    g_autoptr(GError) refusal = NULL;
    lt_collector_start_file(&reader->collector, name);
    const lt_format *format = lt_format_of_bytes(source, name, &refusal);
    if (refusal)
        return lt_pass_on(error, refusal);
    if (lt_archive_recognise(source, name))
        return (reader->zip = lt_archive_open(source, path, name, error)) && open_zip(reader, error);
    format = format ? format : reader->given ? reader->given : lt_format_of_path(name);
    if (format && format->read_bytes)
        return format->read_bytes(&reader->collector, owned = lt_source_decompress(owned), error);
    return open_text(reader, g_steal_pointer(&owned), format, reader->collector.options.encoding, error);
}

lt_reader *lt_reader_open_file(const lt_file_ref *file, const lt_read_options *options, GError **error)
{
    g_autoptr(lt_reader) reader = g_new0(lt_reader, 1);
    reader->name = g_strdup(file->name);
    if (!lt_collector_init(&reader->collector, options, error) ||
        (options && options->format && !(reader->given = lt_format_named(options->format, error))))
        return NULL;
    lt_source *source = lt_file_ref_open(file, error);
    return source && open_file(reader, source, file->member ? NULL : file->path, file->name, error)
               ? g_steal_pointer(&reader)
               : NULL;
}

lt_reader *lt_reader_open(const char *path, const lt_read_options *options, GError **error)
{
    return lt_reader_open_file(LT_FILE_AT(path), options, error);
}

lt_reader *lt_reader_open_bytes(GBytes *bytes, const char *name, const lt_read_options *options,
                                GError **error)
{
    return lt_reader_open_file(&(lt_file_ref){.name = (char *)name, .bytes = bytes}, options, error);
}

void lt_reader_free(lt_reader *reader)
{
    close_file(reader);
    g_clear_pointer(&reader->members, g_ptr_array_unref);
    g_clear_pointer(&reader->bundle, lt_archive_free);
    lt_collector_clear(&reader->collector);
    g_clear_error(&reader->failure);
    g_free(reader->name);
    g_free(reader);
}

static bool pause_format(lt_reader *reader, GError **error)
{
    return !reader->format->pause || reader->format->pause(reader->state, error);
}

/* False at the end of the text, or on an error. */
static bool step_text(lt_reader *reader, GError **error)
{
    const lt_format *format = reader->format;
    g_autoptr(GError) fault = NULL;
    size_t size;
    const char *text =
        (format->takes_pieces ? lt_stream_piece : lt_stream_line)(reader->stream, &size, &fault);
    if (text)
        return format->feed(reader->state, text, size, lt_stream_line_number(reader->stream), error);
    if (!pause_format(reader, error))
        return false;
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    else if (format->finish)
        format->finish(reader->state, error);
    return false;
}

static void step(lt_reader *reader)
{
    GError **failure = &reader->failure;
    if (reader->state &&
        (reader->stream ? step_text(reader, failure) : reader->format->step(reader->state, failure)))
        return;
    if (*failure)
        lt_collector_flush(&reader->collector, NULL);
    else if (lt_collector_end_file(&reader->collector, failure) && reader->bundle &&
             reader->n_opened < reader->members->len && open_next_member(reader, failure))
        return;
    if (!*failure && reader->collector.n_records == 0)
        lt_fail_at(failure, reader->name, 0, "is empty: it has no rows");
    reader->ended = true;
}

/* Reads until there is a record or the end, and one ahead if that needs no waiting, since a footer goes with
 * the last; a data set has none. Unless it may `wait`, it stops short of waiting, and says false. */
static bool advance(lt_reader *reader, bool wait)
{
    size_t n_wanted = lt_reads_data_set(&reader->collector.options) ? 1 : 2;
    while (reader->collector.records.length < n_wanted && !reader->ended) {
        if (reader->stream && reader->state && !lt_stream_ready(reader->stream)) {
            if (!lt_stream_in_mid_line(reader->stream))
                reader->ended = !pause_format(reader, &reader->failure) ||
                                !lt_collector_flush(&reader->collector, &reader->failure);
            if (reader->collector.records.length > 0 || reader->ended)
                break;
            if (!wait)
                return false;
        }
        step(reader);
    }
    return true;
}

lt_record *lt_reader_next(lt_reader *reader, GError **error)
{
    advance(reader, true);
    lt_record *record = g_queue_pop_head(&reader->collector.records);
    if (!record && reader->failure)
        g_propagate_error(error, g_error_copy(reader->failure));
    return record;
}

bool lt_reader_offer_line(lt_reader *reader, bool (*take)(void *data, const char *line, size_t size),
                          void *data)
{
    bool has_records = reader->collector.records.length > 0 || reader->collector.held->len > 0;
    if (has_records || reader->ended || !reader->state || !reader->format->is_between_rows ||
        !reader->format->is_between_rows(reader->state))
        return false;
    size_t size;
    const char *line = lt_stream_peek_line(reader->stream, &size);
    return line && take(data, line, size) && lt_stream_piece(reader->stream, &size, NULL);
}

bool lt_reader_ready(lt_reader *reader)
{
    return advance(reader, false);
}

double lt_reader_progress(const lt_reader *reader)
{
    const lt_archive *archive = reader->bundle ? reader->bundle : reader->zip;
    if (!archive && reader->stream)
        return lt_stream_progress(reader->stream);
    return reader->ended || !archive ? 1 : lt_archive_progress(archive);
}

/* Adds to `records`, until there are more than `most`. */
static bool read_into(GPtrArray *records, lt_reader *reader, size_t most, GError **error)
{
    for (lt_record *record; records->len <= most && (record = lt_reader_next(reader, error));)
        g_ptr_array_add(records, record);
    return records->len <= most
               ? !reader->failure
               : lt_fail_at(error, reader->name, 0, "this job takes at most %zu rows; give a sample", most);
}

GPtrArray *lt_reader_rest(lt_reader *reader, GError **error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)lt_record_free);
    return reader && read_into(records, reader, G_MAXINT, error) ? g_steal_pointer(&records) : NULL;
}

GPtrArray *lt_records_load(const char *path, const lt_read_options *options, GError **error)
{
    g_autoptr(lt_reader) reader = lt_reader_open(path, options, error);
    return lt_reader_rest(reader, error);
}

GPtrArray *lt_tables_load_at_most(char *const *paths, const lt_read_options *options, size_t most,
                                  GError **error)
{
    lt_read_options with_fields = *options;
    with_fields.keep_fields = true;
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)lt_record_free);
    for (; *paths; paths++) {
        g_autoptr(lt_reader) reader = lt_reader_open(*paths, &with_fields, error);
        if (!reader || !read_into(records, reader, most, error))
            return NULL;
    }
    return g_steal_pointer(&records);
}
