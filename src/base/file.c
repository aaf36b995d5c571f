#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/file.h>
#include <unistd.h>

struct lt_draft {
    char *path, *temporary_path;
    FILE *stream;
};

GBytes *lt_file_map(const char *path, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        lt_fail_errno(error, path);
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, FALSE, NULL);
    close(descriptor);
    if (!file) {
        lt_fail(error, LT_ERROR_IO, "%s: cannot be read as an ordinary file", path);
        return NULL;
    }
    return g_mapped_file_get_bytes(file);
}

bool lt_file_exists(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

char *lt_file_read_trimmed(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

size_t lt_file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (size_t)status.st_size : 0;
}

lt_lock lt_lock_take(const char *path, bool create)
{
    int descriptor = open(path, O_CLOEXEC | (create ? O_RDWR | O_CREAT : O_RDONLY | O_NONBLOCK), 0666);
    while (descriptor >= 0 && flock(descriptor, LOCK_EX) != 0 && errno == EINTR)
        continue;
    return descriptor;
}

void lt_lock_release(lt_lock lock)
{
    close(lock);
}

lt_draft *lt_draft_open(const char *path, GError **error)
{
    g_autofree char *temporary_path = g_strconcat(path, ".part-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary_path, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        lt_fail_errno(error, path);
        return NULL;
    }
    lt_draft *draft = g_new(lt_draft, 1);
    *draft = (lt_draft){g_strdup(path), g_steal_pointer(&temporary_path), fdopen(descriptor, "wb")};
    return draft;
}

FILE *lt_draft_stream(lt_draft *draft)
{
    return draft->stream;
}

bool lt_draft_commit(lt_draft *draft, GError **error)
{
    if (fflush(draft->stream) != 0 || ferror(draft->stream) || fsync(fileno(draft->stream)) != 0 ||
        rename(draft->temporary_path, draft->path) != 0)
        return lt_fail_errno(error, draft->path);
    g_clear_pointer(&draft->temporary_path, g_free);
    return true;
}

void lt_draft_free(lt_draft *draft)
{
    fclose(draft->stream);
    if (draft->temporary_path)
        unlink(draft->temporary_path);
    g_free(draft->temporary_path);
    g_free(draft->path);
    g_free(draft);
}

bool lt_file_save(const char *path, const void *data, size_t size, GError **error)
{
    g_autoptr(lt_draft) draft = lt_draft_open(path, error);
    if (!draft)
        return false;
    if (size > 0)
        fwrite(data, 1, size, draft->stream);
    return lt_draft_commit(draft, error);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *position)
{
    remove(path);
    return 0;
}

void lt_file_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
