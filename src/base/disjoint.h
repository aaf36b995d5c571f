/* Disjoint sets of the numbers below a count (union-find), as an array of each number's parent. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Owned: each number in a set of its own. */
static inline uint32_t *lt_disjoint_new(size_t count)
{
    uint32_t *parents = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        parents[i] = (uint32_t)i;
    return parents;
}

/* The number that stands for the set of `member`. */
static inline uint32_t lt_disjoint_root(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member) {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    return member;
}

/* Puts the set of `other` into that of `member`. False if they were one already. */
static inline bool lt_disjoint_join(uint32_t *parents, uint32_t member, uint32_t other)
{
    uint32_t root = lt_disjoint_root(parents, member), joining = lt_disjoint_root(parents, other);
    parents[joining] = root;
    return joining != root;
}
