#include "io/stream.h"

#include <errno.h>
#include <stdint.h>

enum { CHUNK_BYTES = 64 << 10, BINARY_SAMPLE_BYTES = 4096, MAX_UTF8_GROWTH = 4 };
enum { MAX_BLANK_MIB = 2 }; /* above a line break for each row of a spreadsheet */

struct lt_stream {
    lt_source *source;
    char *name, *encoding;
    GIConv converter;   /* NULL for UTF-8 */
    GString *raw;       /* read and not yet decoded: half a character between reads */
    GString *converted; /* scratch */
    GString *text;
    size_t start;   /* of what is unread in `text` */
    size_t scanned; /* no line ends between `start` and here */
    size_t line, next_line;
    size_t n_blank; /* bytes of white space with which the text so far ends */
    bool sampled, after_return, ended;
    GError *failure; /* due once `text` has run out */
};

void lt_error_add_place(GError **error, const char *file, size_t line)
{
    if (line > 0)
        g_prefix_error(error, "%s, line %zu: ", file, line);
    else
        g_prefix_error(error, "%s: ", file);
}

bool lt_fail_at(GError **error, const char *file, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lt_fail_valist(error, LT_ERROR_INPUT, format, arguments);
    va_end(arguments);
    lt_error_add_place(error, file, line);
    return false;
}

bool lt_fail_too_long(GError **error, const char *file, size_t line)
{
    return lt_fail_at(error, file, line, "a record is over the limit of %d MiB; split it", LT_RECORD_MAX_MIB);
}

static const char *read_byte_order_mark(lt_source *source)
{
    static const struct {
        const char *encoding, *mark;
        size_t size;
    } marks[] = {
        {"UTF-8", "\xEF\xBB\xBF", 3}, {"UTF-32LE", "\xFF\xFE\0\0", 4}, {"UTF-32BE", "\0\0\xFE\xFF", 4},
        {"UTF-16LE", "\xFF\xFE", 2},  {"UTF-16BE", "\xFE\xFF", 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (lt_source_starts_with(source, marks[i].mark, marks[i].size)) {
            char mark[4];
            lt_source_read(source, mark, marks[i].size, NULL);
            return marks[i].encoding;
        }
    }
    return NULL;
}

lt_stream *lt_stream_new(lt_source *source, const char *name, const char *encoding, GError **error)
{
    g_autoptr(lt_stream) stream = g_new(lt_stream, 1);
    *stream = (lt_stream){lt_source_decompress(source), g_strdup(name),
                          .raw = g_string_new(NULL),    .converted = g_string_new(NULL),
                          .text = g_string_new(NULL),   .next_line = 1};
    const char *marked = read_byte_order_mark(stream->source);
    stream->encoding = g_strdup(marked ? marked : encoding ? encoding : "UTF-8");
    if (g_ascii_strcasecmp(stream->encoding, "UTF-8") == 0)
        return g_steal_pointer(&stream);
    GIConv converter = g_iconv_open("UTF-8", stream->encoding);
    if (converter == (GIConv)-1) {
        lt_fail(error, LT_ERROR_USAGE, "--encoding %s is not a known charset; `iconv -l` lists them",
                encoding);
        return NULL;
    }
    stream->converter = converter;
    return g_steal_pointer(&stream);
}

lt_stream *lt_stream_open(const char *path, const char *encoding, GError **error)
{
    lt_source *source = lt_source_open(path, error);
    return source ? lt_stream_new(source, lt_source_name(path), encoding, error) : NULL;
}

void lt_stream_free(lt_stream *stream)
{
    lt_source_free(stream->source);
    g_clear_pointer(&stream->converter, g_iconv_close);
    g_string_free(stream->raw, TRUE);
    g_string_free(stream->converted, TRUE);
    g_string_free(stream->text, TRUE);
    g_clear_error(&stream->failure);
    g_free(stream->encoding);
    g_free(stream->name);
    g_free(stream);
}

/* Text may hold a stray control byte, but not many, and not along with bytes that are no characters. */
static bool looks_binary(const GString *bytes)
{
    size_t size = MIN(bytes->len, BINARY_SAMPLE_BYTES), n_controls = 0, n_invalid = 0;
    for (const char *p = bytes->str; p < bytes->str + size;) {
        gunichar c = *p ? g_utf8_get_char_validated(p, -1) : 0;
        n_controls += c < ' ' && !g_ascii_isspace(c) && c != '\033';
        n_invalid += !g_unichar_validate(c);
        p = g_unichar_validate(c) ? g_utf8_next_char(p) : p + 1;
    }
    return n_controls * 4 > size || (n_invalid > 0 && n_controls * 50 > size);
}

static void append_lines(lt_stream *stream, const char *text, const char *end)
{
    while (text < end) {
        text += stream->after_return && *text == '\n';
        const char *found = memchr(text, '\r', end - text);
        g_string_append_len(stream->text, text, (found ? found : end) - text);
        stream->after_return = found;
        if (found)
            g_string_append_c(stream->text, '\n');
        text = found ? found + 1 : end;
    }
}

/* Moves the whole characters of `raw` to `converted`. False when it stops at something that is not one. */
static bool convert(lt_stream *stream)
{
    g_string_set_size(stream->converted, stream->raw->len * MAX_UTF8_GROWTH);
    char *in = stream->raw->str, *out = stream->converted->str;
    size_t in_left = stream->raw->len, out_left = stream->converted->len;
    bool valid = g_iconv(stream->converter, &in, &in_left, &out, &out_left) != (size_t)-1 || errno == EINVAL;
    g_string_truncate(stream->converted, out - stream->converted->str);
    g_string_erase(stream->raw, 0, in - stream->raw->str);
    return valid;
}

/* Readers pass over white space, or give it a row a line, without ever reaching another limit. */
static void count_blank(lt_stream *stream, size_t old_size)
{
    size_t start = stream->text->len;
    while (start > old_size && g_ascii_isspace(stream->text->str[start - 1]))
        start--;
    stream->n_blank = (start > old_size ? 0 : stream->n_blank) + stream->text->len - start;
    if (stream->n_blank > MAX_BLANK_MIB << 20)
        lt_fail(&stream->failure, LT_ERROR_INPUT,
                "over %d MiB of blank lines or spaces in a row; remove them", MAX_BLANK_MIB);
}

/* GLib goes byte by byte, and most text is ASCII. */
static const char *skip_valid(const char *text, const char *end)
{
    uint64_t word;
    for (const char *next;; text = next) {
        while (end - text >= 8 && memcpy(&word, text, 8) && !(word & 0x8080808080808080))
            text += 8;
        g_utf8_validate_len(text, MIN(end - text, 32), &next);
        if (next == text)
            return text;
    }
}

static void decode(lt_stream *stream)
{
    bool valid = !stream->converter || convert(stream);
    GString *bytes = stream->converter ? stream->converted : stream->raw;
    if (!stream->sampled && looks_binary(bytes)) {
        lt_fail(&stream->failure, LT_ERROR_INPUT,
                "this is a binary file, not text (for a recording, see `lowtide transcribe`; for UTF-16 "
                "without a byte-order mark, give --encoding UTF-16LE)");
        return;
    }
    stream->sampled = true;
    const char *end = bytes->str + bytes->len;
    for (char *nul = bytes->str; (nul = memchr(nul, '\0', end - nul));)
        *nul = ' ';
    const char *valid_end = skip_valid(bytes->str, end);
    if (valid_end < end)
        valid = valid && g_utf8_get_char_validated(valid_end, end - valid_end) == (gunichar)-2;
    size_t old_size = stream->text->len;
    append_lines(stream, bytes->str, valid_end);
    g_string_erase(bytes, 0, valid_end - bytes->str);
    if (!valid)
        lt_fail(&stream->failure, LT_ERROR_INPUT,
                "this is not valid %s; name the file's charset with --encoding, such as windows-1252",
                stream->encoding);
    else
        count_blank(stream, old_size);
}

static void fill(lt_stream *stream)
{
    g_string_erase(stream->text, 0, stream->start);
    stream->scanned -= stream->start;
    stream->start = 0;
    size_t held = stream->raw->len;
    g_string_set_size(stream->raw, held + CHUNK_BYTES);
    gssize count = lt_source_read(stream->source, stream->raw->str + held, CHUNK_BYTES, &stream->failure);
    g_string_truncate(stream->raw, held + MAX(count, 0));
    if (count > 0)
        decode(stream);
    else if (count == 0 && held > 0)
        lt_fail(&stream->failure, LT_ERROR_INPUT,
                "the file ends inside a character: it is cut off, or is not %s (see --encoding)",
                stream->encoding);
    stream->ended = count <= 0 || stream->failure;
}

static size_t unread(const lt_stream *stream)
{
    return stream->text->len - stream->start;
}

static char *find_line_end(lt_stream *stream)
{
    char *found = memchr(stream->text->str + stream->scanned, '\n', stream->text->len - stream->scanned);
    stream->scanned = found ? (size_t)(found - stream->text->str) : stream->text->len;
    return found;
}

static bool lacks_line(lt_stream *stream, size_t max_bytes)
{
    return !find_line_end(stream) && !stream->ended && unread(stream) <= max_bytes;
}

static char *take(lt_stream *stream, size_t size)
{
    char *text = stream->text->str + stream->start;
    stream->scanned = stream->start += size;
    stream->line = stream->next_line;
    stream->next_line += text[size - 1] == '\n';
    return text;
}

static char *report_failure(const lt_stream *stream, GError **error)
{
    if (!stream->failure)
        return NULL;
    GError *copy = g_error_copy(stream->failure);
    copy->code = LT_ERROR_INPUT;
    lt_error_add_place(&copy, stream->name, stream->sampled ? stream->next_line : 0);
    g_propagate_error(error, copy);
    return NULL;
}

const char *lt_stream_head(lt_stream *stream, GError **error)
{
    while (lacks_line(stream, CHUNK_BYTES) ||
           (!stream->ended && unread(stream) < CHUNK_BYTES && lt_source_ready(stream->source)))
        fill(stream);
    const char *head = stream->text->str;
    if (stream->failure)
        return find_line_end(stream) ? head : report_failure(stream, error);
    if (!stream->ended || strspn(head, " \t\n") < unread(stream))
        return head;
    lt_fail_at(error, stream->name, 0, "is empty");
    return NULL;
}

const char *lt_stream_line(lt_stream *stream, size_t *size, GError **error)
{
    while (lacks_line(stream, LT_RECORD_MAX_BYTES))
        fill(stream);
    bool whole = find_line_end(stream);
    size_t length = stream->scanned - stream->start;
    if (length > LT_RECORD_MAX_BYTES) {
        lt_fail_too_long(error, stream->name, stream->next_line);
        return NULL;
    }
    if (!whole && (length == 0 || stream->failure))
        return report_failure(stream, error);
    char *line = take(stream, length + whole);
    line[length] = '\0';
    if (size)
        *size = length;
    return line;
}

const char *lt_stream_piece(lt_stream *stream, size_t *size, GError **error)
{
    while (lacks_line(stream, 0))
        fill(stream);
    bool whole = find_line_end(stream);
    *size = stream->scanned - stream->start + whole;
    return *size > 0 ? take(stream, *size) : report_failure(stream, error);
}

const char *lt_stream_peek_line(lt_stream *stream, size_t *size)
{
    if (!lt_stream_ready(stream) || !find_line_end(stream))
        return NULL;
    *size = stream->scanned + 1 - stream->start;
    return stream->text->str + stream->start;
}

char *lt_stream_rest(lt_stream *stream, size_t max_mib, GError **error)
{
    g_autoptr(GString) rest = g_string_new(NULL);
    size_t size;
    for (const char *piece; (piece = lt_stream_piece(stream, &size, error));) {
        if (rest->len + size > max_mib << 20) {
            lt_fail_at(error, stream->name, 0, "is over the limit of %zu MiB", max_mib);
            return NULL;
        }
        g_string_append_len(rest, piece, size);
    }
    return stream->failure ? NULL : g_string_free(g_steal_pointer(&rest), FALSE);
}

size_t lt_stream_line_number(const lt_stream *stream)
{
    return stream->line;
}

bool lt_stream_ready(lt_stream *stream)
{
    while (lacks_line(stream, CHUNK_BYTES)) {
        if (!lt_source_ready(stream->source))
            return false;
        fill(stream);
    }
    return true;
}

bool lt_stream_in_mid_line(const lt_stream *stream)
{
    return unread(stream) > 0;
}

double lt_stream_progress(const lt_stream *stream)
{
    return lt_source_progress(stream->source);
}
