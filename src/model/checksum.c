#include "model/checksum.h"

#include "base/file.h"
#include "base/paths.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { BLOCK_SIZE = 2 << 20 };
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XXH3_state_t, XXH3_freeState)

/* Into one of the two. The file is mapped, since copying would take longer than the fast checksum. */
static bool feed_file(const char *path, GChecksum *strong, XXH3_state_t *fast, GError **error)
{
    g_autoptr(GBytes) bytes = lt_file_map(path, error);
    size_t size = 0;
    guchar *block = bytes ? (guchar *)g_bytes_get_data(bytes, &size) : NULL;
    for (size_t count; (count = MIN(BLOCK_SIZE, size)) > 0; block += count, size -= count) {
        if (strong)
            g_checksum_update(strong, block, (gssize)count);
        else
            XXH3_64bits_update(fast, block, count);
        madvise(block, count, MADV_DONTNEED);
    }
    return bytes != NULL;
}

char *lt_file_hash(const char *path, size_t n_digits, GError **error)
{
    g_autoptr(GChecksum) checksum =
        g_checksum_new(n_digits == LT_GIT_DIGITS ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256);
    g_autofree char *git_header = g_strdup_printf("blob %zu", lt_file_size(path));
    if (n_digits == LT_GIT_DIGITS)
        g_checksum_update(checksum, (guchar *)git_header, (gssize)strlen(git_header) + 1);
    return feed_file(path, checksum, NULL, error) ? g_strdup(g_checksum_get_string(checksum)) : NULL;
}

/* A note holds the hash twice, so that damage to the note is not taken for damage to the file. */
static char *remember(const char *key, size_t digits, char *(*find)(const char *, size_t, GError **),
                      const char *path, GError **error)
{
    g_autofree char *folder = lt_cache_path(digits == LT_SHA256_DIGITS ? "sha256" : "sha1"),
                    *note = g_build_filename(folder, key, NULL), *noted = lt_file_read_trimmed(note);
    if (lt_is_hex(noted, 2 * digits) && memcmp(noted, noted + digits, digits) == 0)
        return g_strdup(noted + digits);
    char *hash = find(path, digits, error);
    g_autofree char *twice = g_strconcat(hash, hash, NULL);
    if (hash && g_mkdir_with_parents(folder, 0777) == 0)
        lt_file_save(note, twice, strlen(twice), NULL);
    return hash;
}

char *lt_file_hash_cached(const char *path, size_t n_digits, GError **error)
{
    g_autofree char *key = lt_file_xxh3(path, error);
    return key ? remember(key, n_digits, lt_file_hash, path, error) : NULL;
}

char *lt_file_sha256_if_touched(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return lt_file_hash(path, LT_SHA256_DIGITS, error);
    g_autofree char *key =
        g_strdup_printf("%jx-%jx-%jx-%jx.%lx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                        (uintmax_t)status.st_size, (uintmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    return remember(key, LT_SHA256_DIGITS, lt_file_hash_cached, path, error);
}

bool lt_file_has_hash(const char *path, const char *hash)
{
    g_autofree char *found = lt_file_hash_cached(path, strlen(hash), NULL);
    return g_strcmp0(found, hash) == 0;
}

char *lt_file_xxh3(const char *path, GError **error)
{
    g_autoptr(XXH3_state_t) state = XXH3_createState();
    XXH3_64bits_reset(state);
    if (!feed_file(path, NULL, state, error))
        return NULL;
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", (guint64)XXH3_64bits_digest(state));
}

bool lt_is_hex(const char *text, size_t length)
{
    return text && strspn(text, "0123456789abcdef") == length && text[length] == '\0';
}
