#include "base/pool.h"
#include "tests/support.h"

#include <sys/wait.h>
#include <unistd.h>

static void count_visit(void *data, size_t index, size_t worker)
{
    g_assert_cmpuint(worker, <, 4);
    ((int *)data)[index]++;
}

static void check_loops(lt_pool *pool)
{
    for (size_t count = 0; count < 300; count++) {
        int visits[301] = {0};
        lt_pool_for(pool, count, count_visit, visits);
        for (size_t i = 0; i <= count; i++)
            g_assert_cmpint(visits[i], ==, i < count);
    }
}

TEST(pool, runs_each_task_once_before_and_after_a_fork)
{
    g_autoptr(lt_pool) pool = lt_pool_new(4);
    check_loops(pool);
    pid_t child = fork();
    check_loops(pool);
    if (child == 0) {
        lt_pool_free(g_steal_pointer(&pool));
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    g_assert_cmpint(status, ==, 0);
}
