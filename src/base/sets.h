// Disjoint sets over an array of parents. A set's root is its lowest member, so roots do not depend on
// the order of joining.
#pragma once

#include "base/memory.h"

static inline sunder_result sets_create(arena *memory, uint32_t **parents, size_t count)
{
    TRY(ALLOCATE(memory, *parents, count));
    for (size_t i = 0; i < count; i++)
        (*parents)[i] = (uint32_t)i;
    return SUNDER_OK;
}

static inline uint32_t sets_find(uint32_t *parents, uint32_t item)
{
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

// Returns the root of the joined set.
static inline uint32_t sets_join(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = sets_find(parents, a);
    b = sets_find(parents, b);
    uint32_t root = a < b ? a : b;
    parents[a] = parents[b] = root;
    return root;
}

// Replaces each parent by the number of its set, counting in order of roots. Returns how many there are.
static inline uint32_t sets_number(uint32_t *parents, uint32_t count)
{
    uint32_t sets = 0;
    for (uint32_t i = 0; i < count; i++)
        parents[i] = parents[i] == i ? sets++ : parents[parents[i]];
    return sets;
}
