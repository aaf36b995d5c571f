/* A container with a quota sees all of its host's CPUs. With a thread on each, it would spend its quota in
 * the first moments of every period, and stand still for the rest. */
#include "base/cpus.h"

#include "base/file.h"
#include "base/memory.h"

#include <sched.h>
#include <unistd.h>

static char *read_setting(const char *group, const char *name)
{
    g_autofree char *path = g_build_filename(group, name, NULL);
    return lt_file_read_trimmed(path);
}

/* Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. No limit is "max", or -1. */
static size_t quota_of(const char *group)
{
    g_autofree char *both = read_setting(group, "cpu.max");
    g_autofree char *quota = both ? NULL : read_setting(group, "cpu.cfs_quota_us");
    g_autofree char *own_period = quota ? read_setting(group, "cpu.cfs_period_us") : NULL;
    const char *period = both ? strchr(both, ' ') : own_period;
    if (!period)
        return SIZE_MAX;
    gint64 quota_us = g_ascii_strtoll(both ? both : quota, NULL, 10),
           period_us = g_ascii_strtoll(period, NULL, 10);
    return quota_us > 0 && period_us > 0 ? lt_divide_up(quota_us, period_us) : SIZE_MAX;
}

/* The groups above bind it too. A container may have its own group mounted at the top, under no name. */
static size_t tightest_quota(const char *mount, char *name)
{
    size_t least = SIZE_MAX;
    for (char *end = strchr(name, '\0'); end; end = strrchr(name, '/')) {
        *end = '\0';
        g_autofree char *group = g_build_filename(mount, name, NULL);
        size_t own = quota_of(group);
        least = MIN(least, own);
    }
    return least;
}

size_t lt_cpus_quota(const char *root)
{
    g_autofree char *listing = read_setting(root, "proc/self/cgroup");
    g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", -1);
    size_t least = SIZE_MAX;
    for (char **line = lines; *line; line++) {
        /* "NUMBER:CONTROLLERS:GROUP", where version 2 names no controllers. */
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        if (g_strv_length(fields) < 3)
            continue;
        g_auto(GStrv) controllers = g_strsplit(fields[1], ",", -1);
        if (controllers[0] && !g_strv_contains((const char *const *)controllers, "cpu"))
            continue;
        g_autofree char *mount = g_build_filename(root, "sys/fs/cgroup", controllers[0] ? "cpu" : NULL, NULL);
        size_t own = tightest_quota(mount, fields[2]);
        least = MIN(least, own);
    }
    return least;
}

size_t lt_cpus_usable(void)
{
    cpu_set_t allowed;
    size_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? (size_t)CPU_COUNT(&allowed)
                       : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    size_t quota = lt_cpus_quota("/");
    return MIN(count, quota);
}
