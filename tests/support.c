#include "tests/support.h"

#include "base/file.h"

#include <sys/wait.h>
#include <unistd.h>

static struct {
    const char *path;
    GTestFunc function;
} tests[4096];
static size_t n_tests;

void test_register(const char *path, GTestFunc function)
{
    tests[n_tests].path = path;
    tests[n_tests++].function = function;
}

void test_assert_contains(const char *text, const char *part, const char *where)
{
    if (!text || !strstr(text, part))
        g_error("%s: expected \"%s\" in: %s", where, part, text);
}

static const char *lasting_path(const char *folder, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, folder);
    return g_intern_string(path);
}

const char *test_build_path(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    return lasting_path(lasting_path(program, "../.."), name);
}

const char *test_source_path(const char *name)
{
    return lasting_path(test_build_path(".."), name);
}

void test_write(const char *path, const char *text)
{
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL));
}

char *test_read(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

#define FORMAT_LINE(line)                                          \
    va_list arguments;                                             \
    va_start(arguments, format);                                   \
    g_autofree char *(line) = g_strdup_vprintf(format, arguments); \
    va_end(arguments)

test_result *test_run(const char *format, ...)
{
    FORMAT_LINE(line);
    test_result *result = g_new0(test_result, 1);
    char *argv[] = {"/bin/bash", "-o", "pipefail", "-c", line, NULL};
    int status = 0;
    g_assert_true(g_spawn_sync(NULL, argv, NULL, 0, NULL, NULL, &result->out, &result->err, &status, NULL));
    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return result;
}

void test_result_free(test_result *result)
{
    g_free(result->out);
    g_free(result->err);
    g_free(result);
}

char *test_output(const char *format, ...)
{
    FORMAT_LINE(line);
    g_autoptr(test_result) result = test_run("%s", line);
    if (result->status != 0)
        g_error("`%s` ended with status %d: %s", line, result->status, result->err);
    return g_steal_pointer(&result->out);
}

lt_json *test_rows(const char *format, ...)
{
    FORMAT_LINE(line);
    g_autofree char *output = test_output("%s", line);
    lt_json *rows = json_object_new_array();
    for (char *start = output, *end; (end = strchr(start, '\n')); start = end + 1) {
        g_autoptr(GError) error = NULL;
        json_object_array_add(rows, lt_json_parse(start, end - start, &error));
        g_assert_no_error(error);
    }
    return rows;
}

void test_refused(int status, const char *cause, const char *format, ...)
{
    FORMAT_LINE(line);
    g_autoptr(test_result) result = test_run("%s", line);
    const char *newline = strchr(result->err, '\n');
    if (result->status != status || !strstr(result->err, cause) || !newline || newline[1])
        g_error("`%s`: expected status %d and one line with \"%s\"; got %d: %s", line, status, cause,
                result->status, result->err);
}

lt_json *test_at(lt_json *json, const char *path)
{
    g_autofree char *pointer = g_strdelimit(g_strconcat("/", path, NULL), ".", '/');
    lt_json *found = NULL;
    if (json_pointer_get(json, pointer, &found) != 0)
        g_error("no %s in %s", path, lt_json_text(json));
    return found;
}

double test_number(lt_json *json, const char *path)
{
    lt_json *number = test_at(json, path);
    g_assert_nonnull(number);
    return json_object_get_double(number);
}

const char *test_string(lt_json *json, const char *path)
{
    return json_object_get_string(test_at(json, path));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < n_tests; i++)
        g_test_add_func(tests[i].path, tests[i].function);
    g_autofree char *path = g_strconcat(test_build_path("."), ":", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, TRUE);
    g_setenv("SOURCE", test_source_path("."), TRUE);
    g_autofree char *scratch = g_dir_make_tmp("lowtide-test-XXXXXX", NULL);
    g_assert_cmpint(chdir(scratch), ==, 0);
    int status = g_test_run();
    lt_file_remove_tree(scratch);
    return status;
}
