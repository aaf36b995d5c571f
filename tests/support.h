/* What tests share. tests/run gives each test a process of its own, in an empty scratch folder that is its
 * working directory. */
#pragma once

#include "base/json.h"

void test_register(const char *path, GTestFunc function);

#define TEST(area, behaviour)                                               \
    static void area##_##behaviour(void);                                   \
    __attribute__((constructor)) static void add_##area##_##behaviour(void) \
    {                                                                       \
        test_register("/" #area "/" #behaviour, area##_##behaviour);        \
    }                                                                       \
    static void area##_##behaviour(void)

#define assert_contains(text, part) test_assert_contains(text, part, G_STRLOC)
void test_assert_contains(const char *text, const char *part, const char *where);

/* Paths in the source tree and the build folder. The results live as long as the test. */
const char *test_source_path(const char *name);
const char *test_build_path(const char *name);

void test_write(const char *path, const char *text);
char *test_read(const char *path);

typedef struct {
    int status;
    char *out, *err;
} test_result;

/* Runs a shell command line, with the built `lowtide` on PATH and the source tree in $SOURCE. */
test_result *test_run(const char *format, ...) G_GNUC_PRINTF(1, 2);
void test_result_free(test_result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(test_result, test_result_free)

/* Runs a command line that must succeed, and gives its output. */
char *test_output(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Likewise, and gives its JSON Lines as an array. */
lt_json *test_rows(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Runs a command line that must end with `status` and one line on standard error that holds `cause`. */
void test_refused(int status, const char *cause, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The element at a path such as "0.symptoms.sleep", which must exist. */
lt_json *test_at(lt_json *json, const char *path);
double test_number(lt_json *json, const char *path);
const char *test_string(lt_json *json, const char *path);
