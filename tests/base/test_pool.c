#include "base/cpus.h"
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

TEST(pool, runs_each_task_once)
{
    for (int round = 0; round < 3; round++) {
        g_autoptr(lt_pool) pool = lt_pool_new(4);
        check_loops(pool);
    }
}

typedef struct {
    pthread_barrier_t barrier;
    size_t workers[4];
} meeting;

/* No task ends before all have begun, and the caller's tends to end first. */
static void meet(void *data, size_t index, size_t worker)
{
    meeting *m = data;
    pthread_barrier_wait(&m->barrier);
    g_usleep(200 * worker);
    m->workers[index] = worker;
}

TEST(pool, runs_on_every_worker_and_hands_back_their_writes)
{
    g_autoptr(lt_pool) pool = lt_pool_new(4);
    for (int round = 0; round < 20; round++) {
        meeting m = {0};
        pthread_barrier_init(&m.barrier, NULL, 4);
        lt_pool_for(pool, 4, meet, &m);
        g_assert_cmpuint(1U << m.workers[0] | 1U << m.workers[1] | 1U << m.workers[2] | 1U << m.workers[3],
                         ==, 0xF);
        pthread_barrier_destroy(&m.barrier);
    }
}

TEST(pool, survives_a_fork_straight_after_its_first_loop)
{
    g_autoptr(lt_pool) pool = lt_pool_new(4);
    lt_pool_for(pool, 2, count_visit, (int[2]){0});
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

TEST(pool, keeps_to_a_containers_quota)
{
    static const struct {
        const char *groups, *files;
        size_t n_cpus;
    } cases[] = {
        {"0::/", "echo max 100000 > cpu.max", SIZE_MAX},
        {"0::/", "echo 200000 100000 > cpu.max", 2},
        {"0::/", "echo 10000 100000 > cpu.max", 1},
        {"0::/pod/own", "echo 250000 100000 > pod/cpu.max; echo 800000 100000 > pod/own/cpu.max", 3},
        {"0::/other", "echo 100000 100000 > pod/cpu.max", SIZE_MAX},
        {"3:cpuset:/\n2:cpu,cpuacct:/host/name\n0::/",
         "echo 200000 > cpu/cpu.cfs_quota_us; echo 50000 > cpu/cpu.cfs_period_us", 4},
        {"2:cpu:/", "echo -1 > cpu/cpu.cfs_quota_us; echo 100000 > cpu/cpu.cfs_period_us", SIZE_MAX},
        {"", "true", SIZE_MAX},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_free(test_output("rm -rf sys; mkdir -p proc/self sys/fs/cgroup/{cpu,pod/own}; "
                           "echo '%s' > proc/self/cgroup; cd sys/fs/cgroup; %s",
                           cases[i].groups, cases[i].files));
        g_assert_cmpuint(lt_cpus_quota("."), ==, cases[i].n_cpus);
    }
}
