#include "model/checksum.h"

#include "base/file.h"
#include "base/paths.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { BLOCK_SIZE = 2 << 20, SHA256_DIGITS = 64, GIT_DIGITS = 40 };
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XXH3_state_t, XXH3_freeState)

static void feed_checksum(void *state, const void *block, size_t size)
{
    g_checksum_update(state, block, (gssize)size);
}

static void feed_xxh3(void *state, const void *block, size_t size)
{
    XXH3_64bits_update(state, block, size);
}

/* Mapped, since copying would take longer than a fast checksum. */
static bool feed_file(const char *path, void (*feed)(void *, const void *, size_t), void *state,
                      GError **error)
{
    g_autoptr(GBytes) bytes = lt_file_map(path, error);
    size_t size = 0;
    char *data = bytes ? (char *)g_bytes_get_data(bytes, &size) : NULL;
    for (size_t done = 0; done < size; done += BLOCK_SIZE) {
        feed(state, data + done, MIN(BLOCK_SIZE, size - done));
        madvise(data + done, MIN(BLOCK_SIZE, size - done), MADV_DONTNEED);
    }
    return bytes != NULL;
}

static char *hash_file(const char *path, GChecksumType type, const char *prefix, size_t prefix_size,
                       GError **error)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(type);
    feed_checksum(checksum, prefix, prefix_size);
    return feed_file(path, feed_checksum, checksum, error) ? g_strdup(g_checksum_get_string(checksum)) : NULL;
}

char *lt_file_sha256(const char *path, GError **error)
{
    return hash_file(path, G_CHECKSUM_SHA256, "", 0, error);
}

static char *git_hash(const char *path, GError **error)
{
    g_autofree char *header = g_strdup_printf("blob %zu", lt_file_size(path));
    return hash_file(path, G_CHECKSUM_SHA1, header, strlen(header) + 1, error);
}

/* A note holds the hash twice, so that damage to the note is not taken for damage to the file. */
static char *remember(const char *key, size_t digits, char *(*find)(const char *, GError **),
                      const char *path, GError **error)
{
    g_autofree char *folder = lt_cache_path(digits == SHA256_DIGITS ? "sha256" : "sha1"),
                    *note = g_build_filename(folder, key, NULL), *noted = lt_file_read_trimmed(note);
    if (lt_is_hex(noted, 2 * digits) && memcmp(noted, noted + digits, digits) == 0)
        return g_strdup(noted + digits);
    char *hash = find(path, error);
    g_autofree char *twice = g_strconcat(hash, hash, NULL);
    if (hash && g_mkdir_with_parents(folder, 0777) == 0)
        lt_file_save(note, twice, strlen(twice), NULL);
    return hash;
}

char *lt_file_sha256_cached(const char *path, GError **error)
{
    g_autofree char *key = lt_file_xxh3(path, error);
    return key ? remember(key, SHA256_DIGITS, lt_file_sha256, path, error) : NULL;
}

char *lt_file_sha256_if_touched(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return lt_file_sha256(path, error);
    g_autofree char *key =
        g_strdup_printf("%jx-%jx-%jx-%jx.%lx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino,
                        (uintmax_t)status.st_size, (uintmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    return remember(key, SHA256_DIGITS, lt_file_sha256_cached, path, error);
}

char *lt_file_hash_like(const char *path, const char *example, GError **error)
{
    return strlen(example) == SHA256_DIGITS ? lt_file_sha256(path, error) : git_hash(path, error);
}

bool lt_file_has_hash(const char *path, const char *hash)
{
    size_t digits = strlen(hash);
    g_autofree char *key = lt_file_xxh3(path, NULL);
    g_autofree char *found =
        key ? remember(key, digits, digits == GIT_DIGITS ? git_hash : lt_file_sha256, path, NULL) : NULL;
    return g_strcmp0(found, hash) == 0;
}

char *lt_file_xxh3(const char *path, GError **error)
{
    g_autoptr(XXH3_state_t) state = XXH3_createState();
    XXH3_64bits_reset(state);
    if (!feed_file(path, feed_xxh3, state, error))
        return NULL;
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", (guint64)XXH3_64bits_digest(state));
}

bool lt_is_hex(const char *text, size_t length)
{
    return text && strspn(text, "0123456789abcdef") == length && text[length] == '\0';
}
