/* How many threads the process can keep busy. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The CPUs that it may run on, or fewer where its container has a quota. */
size_t lt_cpus_usable(void);

/* The tightest quota of the process's control groups, in CPUs and rounded up; SIZE_MAX without one. /proc and
 * /sys are looked for under `root`. */
size_t lt_cpus_quota(const char *root);
