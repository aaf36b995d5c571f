#include "base/pool.h"
#include "tests/support.h"

#include <pthread.h>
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

static void meet(void *barrier, G_GNUC_UNUSED size_t index, G_GNUC_UNUSED size_t worker)
{
    pthread_barrier_wait(barrier);
}

/* A thread that is still starting holds locks of AddressSanitizer's, which a forked child could never take.
 */
static void wait_for_every_thread(lt_pool *pool)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, lt_pool_size(pool));
    lt_pool_for(pool, lt_pool_size(pool), meet, &barrier);
    pthread_barrier_destroy(&barrier);
}

TEST(pool, runs_each_task_once_before_and_after_a_fork)
{
    g_autoptr(lt_pool) pool = lt_pool_new(4);
    check_loops(pool);
    wait_for_every_thread(pool);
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
