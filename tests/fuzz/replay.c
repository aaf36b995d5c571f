/* Makes each target the test /fuzz/NAME, which gives it every seed and past finding, whole and cut short. */
#include "tests/fuzz/fuzz.h"
#include "tests/support.h"

static struct {
    const char *name;
    fuzz_target target;
} targets[64];
static size_t n_targets;

static void replay_file(fuzz_target target, const char *path)
{
    g_autofree char *contents = NULL;
    size_t size = 0;
    g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
    g_test_message("%s", path);
    const size_t sizes[] = {size, size / 2};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        /* Unterminated, as libFuzzer gives it, so that a read past the end shows. */
        g_autofree uint8_t *copy = g_memdup2(contents, MAX(sizes[i], 1));
        target(copy, sizes[i]);
    }
}

static void replay(void)
{
    const char *name = strrchr(g_test_get_path(), '/') + 1;
    g_setenv("HF_HUB_OFFLINE", "1", TRUE);
    size_t index = 0;
    while (!g_str_equal(targets[index].name, name))
        index++;
    g_autofree char *listing =
        test_output("\"$SOURCE\"/tests/fuzz/gather-seeds %s .seeds && ls -d .seeds/*", name);
    g_auto(GStrv) paths = g_strsplit(g_strchomp(listing), "\n", -1);
    for (char **path = paths; *path; path++)
        replay_file(targets[index].target, *path);
    targets[index].target((const uint8_t *)"", 0);
}

void fuzz_register(const char *name, fuzz_target target)
{
    g_assert_cmpuint(n_targets, <, G_N_ELEMENTS(targets));
    targets[n_targets].name = name;
    targets[n_targets++].target = target;
    g_autofree char *path = g_strconcat("/fuzz/", name, NULL);
    test_register(g_intern_string(path), replay);
}
