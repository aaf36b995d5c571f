#include "base/random.h"
#include "base/spool.h"
#include "tests/support.h"

#include <sys/stat.h>

enum { N_KEYS = 7, N_ENTRIES = 2000 };

/* How many of this process's open files were made by a spool. Each must be private, and have no name. */
static size_t count_spill_files(void)
{
    size_t count = 0;
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; (name = g_dir_read_name(descriptors));) {
        g_autofree char *path = g_build_filename("/proc/self/fd", name, NULL),
                        *target = g_file_read_link(path, NULL);
        struct stat status;
        if (!target || !g_regex_match_simple("/lowtide-\\w{6} \\(deleted\\)$", target, 0, 0))
            continue;
        g_assert_cmpint(stat(path, &status), ==, 0);
        g_assert_cmpint(status.st_mode & 0777, ==, 0600);
        g_assert_cmpint(status.st_nlink, ==, 0);
        count++;
    }
    return count;
}

TEST(spool, gives_each_group_back_in_order_through_a_private_file)
{
    lt_spool *spool = lt_spool_new(1000);
    g_autoptr(GHashTable) expected =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    lt_random random = lt_random_new(1, 0);
    for (size_t i = 0; i < N_ENTRIES; i++) {
        g_autofree char *key = g_strdup_printf("key %zu", lt_random_below(&random, N_KEYS));
        size_t size = i % 100 == 0 ? 3000 : lt_random_below(&random, 40);
        char *data = g_strnfill(size, (char)('a' + i % 26));
        g_assert_true(lt_spool_add(spool, lt_spool_group(spool, key), data, size, NULL));
        if (!g_hash_table_contains(expected, key))
            g_hash_table_insert(expected, g_strdup(key),
                                g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref));
        g_ptr_array_add(g_hash_table_lookup(expected, key), g_bytes_new_take(data, size));
    }
    g_assert_cmpuint(lt_spool_n_groups(spool), ==, N_KEYS);
    for (size_t group = 0; group < N_KEYS; group++) {
        g_autoptr(GPtrArray) entries = lt_spool_read(spool, group, NULL);
        const GPtrArray *wanted = g_hash_table_lookup(expected, lt_spool_key(spool, group));
        g_assert_cmpuint(entries->len, ==, wanted->len);
        for (size_t i = 0; i < entries->len; i++)
            g_assert_true(g_bytes_equal(entries->pdata[i], wanted->pdata[i]));
    }
    g_assert_cmpuint(count_spill_files(), ==, 1);
    lt_spool_free(spool);
    g_assert_cmpuint(count_spill_files(), ==, 0);
}
