/* Seeded random numbers (SplitMix64). The state is one word, so a task can derive its own stream from the
 * seed and its index, and results do not depend on the thread count. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} lt_random;

static inline uint64_t lt_random_next(lt_random *random)
{
    uint64_t z = random->state += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

/* An independent stream for each pair. */
static inline lt_random lt_random_new(uint64_t seed, uint64_t stream)
{
    lt_random mixer = {seed};
    mixer.state = lt_random_next(&mixer) ^ stream;
    return (lt_random){lt_random_next(&mixer)};
}

/* In [0, 1). */
static inline double lt_random_uniform(lt_random *random)
{
    return (double)(lt_random_next(random) >> 11) * 0x1p-53;
}

/* In [0, count). */
static inline size_t lt_random_below(lt_random *random, size_t count)
{
    return (size_t)(lt_random_uniform(random) * (double)count);
}

static inline double lt_random_normal(lt_random *random)
{
    double radius = sqrt(-2 * log(1 - lt_random_uniform(random)));
    return radius * cos(2 * G_PI * lt_random_uniform(random));
}

static inline void lt_random_shuffle(lt_random *random, size_t *items, size_t count)
{
    for (; count > 1; count--) {
        size_t other = lt_random_below(random, count), last = items[count - 1];
        items[count - 1] = items[other];
        items[other] = last;
    }
}

/* 0 to count - 1 in random order. */
static inline size_t *lt_random_permutation(lt_random *random, size_t count)
{
    size_t *order = g_new(size_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    lt_random_shuffle(random, order, count);
    return order;
}
