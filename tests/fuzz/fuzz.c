#include "tests/fuzz/fuzz.h"

#include "base/file.h"

#include <sys/stat.h>
#include <unistd.h>

#define NAME_OPENS "==> "
#define NAME_CLOSES " <==\n"
enum { MAX_NAME_SIZE = 40 };

const char *fuzz_file(const char *name, const void *data, size_t size)
{
    /* A new file leaves alone any mapping of the one before. */
    unlink(name);
    g_assert_true(
        g_file_set_contents_full(name, size ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return name;
}

static void unpack_file(const char *folder, const char *part, size_t size)
{
    const char *name_end = memmem(part, MIN(size, MAX_NAME_SIZE), NAME_CLOSES, strlen(NAME_CLOSES));
    if (!name_end)
        return;
    g_autofree char *name = g_strndup(part, name_end - part);
    if (!g_ascii_isalnum(name[0]))
        return;
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-", '_');
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const char *contents = name_end + strlen(NAME_CLOSES);
    fuzz_file(path, contents, part + size - contents);
}

const char *fuzz_folder(const char *name, const void *data, size_t size)
{
    lt_file_remove_tree(name);
    g_assert_cmpint(mkdir(name, 0700), ==, 0);
    const size_t opening_size = strlen(NAME_OPENS);
    for (size_t start = opening_size; start < size;) {
        const char *part = (const char *)data + start;
        const char *next = memmem(part, size - start, "\n" NAME_OPENS, opening_size + 1);
        size_t part_size = next ? (size_t)(next - part) : size - start;
        unpack_file(name, part, part_size);
        start += part_size + 1 + opening_size;
    }
    return name;
}

const char *fuzz_source_path(const char *name)
{
    /* The program is BUILD/tests/NAME. */
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *relative = g_build_filename("../../..", name, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, program);
    return g_intern_string(path);
}

void fuzz_check_outcome(gboolean succeeded, const GError *error)
{
    if (succeeded) {
        g_assert_no_error(error);
        return;
    }
    g_assert_nonnull(error);
    g_assert_cmpstr(error->message, !=, "");
}
