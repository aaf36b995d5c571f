#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { AHEAD_BYTES = 4096 };

struct lt_source {
    lt_source_read_func read;
    void *data;
    GDestroyNotify free_data;
    lt_source *inner;
    int descriptor;
    GBytes *bytes;
    bool pipe, ended;
    size_t position, size;
    /* Read to see the magic bytes, and not yet handed on. */
    char ahead[AHEAD_BYTES];
    size_t n_ahead;
    GError *failure;
};

lt_source *lt_source_new(lt_source_read_func read, void *data, GDestroyNotify free_data, lt_source *inner)
{
    lt_source *source = g_new(lt_source, 1);
    *source = (lt_source){read, data, free_data, inner, .descriptor = -1};
    return source;
}

static bool poll_readable(int descriptor, int timeout_ms)
{
    return poll(&(struct pollfd){descriptor, POLLIN}, 1, timeout_ms) > 0;
}

static gssize read_descriptor(void *data, void *buffer, size_t size, GError **error)
{
    const lt_source *source = data;
    gssize count;
    /* A parent such as Node.js hands over pipes that do not block. */
    while ((count = read(source->descriptor, buffer, size)) < 0 && (errno == EINTR || errno == EAGAIN))
        poll_readable(source->descriptor, -1);
    if (count < 0)
        lt_fail(error, LT_ERROR_IO, "%s", g_strerror(errno));
    return count;
}

static gssize read_memory(void *data, void *buffer, size_t size, G_GNUC_UNUSED GError **error)
{
    const lt_source *source = data;
    size_t count = MIN(size, source->size - source->position);
    if (count > 0)
        memcpy(buffer, (const char *)g_bytes_get_data(source->bytes, NULL) + source->position, count);
    return count;
}

const char *lt_source_name(const char *path)
{
    return g_str_equal(path, "-") ? "standard input" : path;
}

lt_source *lt_source_open(const char *path, GError **error)
{
    g_autoptr(lt_source) source = lt_source_new(read_descriptor, NULL, NULL, NULL);
    source->data = source;
    source->descriptor =
        g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0) {
        lt_fail_errno(error, lt_source_name(path));
        return NULL;
    }
    if (S_ISDIR(status.st_mode)) {
        lt_fail(error, LT_ERROR_INPUT, "%s: is a folder; name the files in it", lt_source_name(path));
        return NULL;
    }
    source->pipe = !S_ISREG(status.st_mode);
    source->size = status.st_size;
    return g_steal_pointer(&source);
}

typedef struct {
    int descriptor;
    off_t place;
} rereading;

static gssize read_again(void *data, void *buffer, size_t size, G_GNUC_UNUSED GError **error)
{
    rereading *again = data;
    gssize count = pread(again->descriptor, buffer, size, again->place);
    again->place += MAX(count, 0);
    return MAX(count, 0);
}

lt_source *lt_source_again(const lt_source *source)
{
    if (source->descriptor < 0 || source->pipe)
        return NULL;
    return lt_source_new(read_again, g_memdup2(&(rereading){source->descriptor}, sizeof(rereading)), g_free,
                         NULL);
}

lt_source *lt_source_of_bytes(GBytes *bytes)
{
    lt_source *source = lt_source_new(read_memory, NULL, NULL, NULL);
    source->data = source;
    source->bytes = g_bytes_ref(bytes);
    source->size = g_bytes_get_size(bytes);
    return source;
}

void lt_source_free(lt_source *source)
{
    if (source->free_data)
        source->free_data(source->data);
    if (source->descriptor >= 0)
        close(source->descriptor);
    g_clear_pointer(&source->inner, lt_source_free);
    g_bytes_unref(source->bytes);
    g_clear_error(&source->failure);
    g_free(source);
}

/* The end and a failure both last: a terminal would give more after its end. */
static size_t pull(lt_source *source, void *buffer, size_t size)
{
    gssize count = source->ended ? 0 : source->read(source->data, buffer, size, &source->failure);
    source->ended = count <= 0;
    source->position += MAX(count, 0);
    return MAX(count, 0);
}

gssize lt_source_read(lt_source *source, void *buffer, size_t size, GError **error)
{
    size_t count = MIN(size, source->n_ahead);
    if (count > 0) {
        memcpy(buffer, source->ahead, count);
        source->n_ahead -= count;
        memmove(source->ahead, source->ahead + count, source->n_ahead);
        return count;
    }
    count = pull(source, buffer, size);
    return lt_pass_on(error, source->failure) ? (gssize)count : -1;
}

bool lt_source_starts_with(lt_source *source, const char *magic, size_t size)
{
    while (memcmp(source->ahead, magic, MIN(size, source->n_ahead)) == 0) {
        if (source->n_ahead >= size)
            return true;
        if (source->ended)
            break;
        source->n_ahead += pull(source, source->ahead + source->n_ahead, AHEAD_BYTES - source->n_ahead);
    }
    return false;
}

bool lt_source_ready(const lt_source *source)
{
    if (source->n_ahead > 0 || source->ended)
        return true;
    return source->inner ? lt_source_ready(source->inner)
                         : !source->pipe || poll_readable(source->descriptor, 0);
}

double lt_source_progress(const lt_source *source)
{
    if (source->inner)
        return lt_source_progress(source->inner);
    return source->pipe ? NAN : MIN(1, (double)source->position / (double)MAX(source->size, 1));
}
