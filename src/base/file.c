#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/limits.h>
#include <stdint.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

struct lt_draft {
    char *path;           /* as it was given, for messages */
    char *target;         /* with links followed; NULL for a stream, which is written in place */
    char *temporary_path; /* NULL while the draft has no name */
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

/* The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, or -1. */
static int find_handed(const char *path, const struct stat *status)
{
    g_autofree char *name = g_path_get_basename(path);
    bool numbered = g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/self/fd/");
    int candidates[] = {numbered ? (int)g_ascii_strtoll(name, NULL, 10) : -1, STDOUT_FILENO, STDERR_FILENO};
    struct stat handed;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (candidates[i] >= 0 && fstat(candidates[i], &handed) == 0 && handed.st_dev == status->st_dev &&
            handed.st_ino == status->st_ino)
            return candidates[i];
    return -1;
}

bool lt_file_is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
           (!S_ISREG(status.st_mode) || find_handed(path, &status) >= 0);
}

/* Opened again, a file would lose the shell's position and `>>`, and a socket cannot be. */
int lt_file_open_stream(const char *path)
{
    struct stat status;
    bool shares = stat(path, &status) == 0 && (S_ISREG(status.st_mode) || S_ISSOCK(status.st_mode));
    int handed = shares ? find_handed(path, &status) : -1;
    return handed >= 0 ? fcntl(handed, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
}

/* With an access list, the mode's group bits are its mask: without the list they would open the file to the
 * whole group. */
static bool copy_access_list(const char *path, int descriptor)
{
    g_autofree char *list = g_malloc(XATTR_SIZE_MAX);
    ssize_t size = getxattr(path, ACCESS_LIST, list, XATTR_SIZE_MAX);
    if (size > 0)
        return fsetxattr(descriptor, ACCESS_LIST, list, size, 0) == 0;
    fremovexattr(descriptor, ACCESS_LIST); /* one that came from the folder */
    return true;
}

void lt_file_copy_access(const char *path, int descriptor)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return;
    bool same_group =
        fchown(descriptor, old.st_uid, old.st_gid) == 0 || fchown(descriptor, -1, old.st_gid) == 0;
    bool same_readers = same_group && copy_access_list(path, descriptor);
    fchmod(descriptor, old.st_mode & (same_readers ? ACCESSPERMS : S_IRWXU | S_IRWXO));
}

/* A file without a name leaves nothing behind when the program is killed. Not every file system has them. */
static int open_beside(lt_draft *draft)
{
    g_autofree char *folder = g_path_get_dirname(draft->target);
    int descriptor =
        access("/proc/self/fd", X_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    if (descriptor >= 0)
        return descriptor;
    g_autofree char *name = g_strconcat(draft->target, ".part-XXXXXX", NULL);
    descriptor = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        draft->temporary_path = g_steal_pointer(&name);
    return descriptor;
}

lt_draft *lt_draft_open(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        lt_fail(error, LT_ERROR_IO, "%s: is a folder; name a file to write", path);
        return NULL;
    }
    g_autoptr(lt_draft) draft = g_new0(lt_draft, 1);
    draft->path = g_strdup(path);
    if (!lt_file_is_stream(path)) {
        char *real = realpath(path, NULL);
        draft->target = real ? real : g_strdup(path);
    }
    int descriptor = draft->target ? open_beside(draft) : lt_file_open_stream(path);
    if (descriptor < 0) {
        lt_fail_errno(error, path);
        return NULL;
    }
    if (draft->target)
        lt_file_copy_access(draft->target, descriptor);
    draft->stream = fdopen(descriptor, "wb");
    return g_steal_pointer(&draft);
}

bool lt_draft_check(const char *path, GError **error)
{
    if (lt_file_is_stream(path))
        return true;
    if (access(path, W_OK) != 0 && errno == EACCES)
        return lt_fail_errno(error, path);
    g_autoptr(lt_draft) trial = lt_draft_open(path, error);
    return trial != NULL;
}

FILE *lt_draft_stream(lt_draft *draft)
{
    return draft->stream;
}

bool lt_draft_is_sound(const lt_draft *draft, GError **error)
{
    return !ferror(draft->stream) || lt_fail_errno(error, draft->path);
}

/* A link cannot replace a file, so a draft takes a name of its own first. */
static bool give_name(lt_draft *draft)
{
    struct stat status;
    if (draft->temporary_path)
        return true;
    if (fstat(fileno(draft->stream), &status) != 0)
        return false;
    g_autofree char *open_file = g_strdup_printf("/proc/self/fd/%d", fileno(draft->stream)),
                    *name = g_strdup_printf("%s.part-%ju", draft->target, (uintmax_t)status.st_ino);
    if (linkat(AT_FDCWD, open_file, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
        return false;
    draft->temporary_path = g_steal_pointer(&name);
    return true;
}

bool lt_draft_commit(lt_draft *draft, GError **error)
{
    fflush(draft->stream);
    if (!lt_draft_is_sound(draft, error))
        return false;
    if (draft->target && (fsync(fileno(draft->stream)) != 0 || !give_name(draft) ||
                          rename(draft->temporary_path, draft->target) != 0))
        return lt_fail_errno(error, draft->path);
    g_clear_pointer(&draft->temporary_path, g_free);
    return true;
}

void lt_draft_free(lt_draft *draft)
{
    g_clear_pointer(&draft->stream, fclose);
    if (draft->temporary_path)
        unlink(draft->temporary_path);
    g_free(draft->temporary_path);
    g_free(draft->target);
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

bool lt_fail_temporary(GError **error)
{
    return lt_fail(error, LT_ERROR_IO, "a temporary file in %s: %s; set TMPDIR to a folder with room",
                   g_get_tmp_dir(), g_strerror(errno));
}

int lt_temporary_open(GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "lowtide-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0)
        lt_fail_temporary(error);
    else
        unlink(path);
    return descriptor;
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
