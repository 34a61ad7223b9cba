// Stable sorting and grouping. The C library's qsort is not stable, so its order varies by platform.
#pragma once

#include "base/memory.h"

typedef struct key_value {
    uint64_t key;
    uint32_t value;
} key_value;

typedef ARRAY(key_value) key_value_array;

// Sorts by rising key.
sunder_result su_sort(arena *scratch, key_value *items, uint32_t count);

// A key that sorts as the number does.
static inline uint64_t double_sort_key(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

// The end of the run of equal keys that begins at `first`.
static inline uint32_t run_end(const key_value *items, uint32_t count, uint32_t first)
{
    uint32_t end = first + 1;
    while (end < count && items[end].key == items[first].key)
        end++;
    return end;
}

// Group `g` is `members[starts[g]]` up to `members[starts[g + 1]]`, in rising order.
typedef struct groups {
    uint32_t *starts, *members;
} groups;

// Groups `count` items by a key below `group_count`. Keys are `stride` bytes apart; NONE leaves an item out.
sunder_result su_group(arena *memory, const uint32_t *keys, size_t stride, uint32_t count,
                       uint32_t group_count, groups *result);

// Groups the items of a struct array by one field.
#define GROUP_BY(memory, array, field, group_count, result)                                                  \
    su_group(memory, (array)->count ? &(array)->items->field : NULL, sizeof *(array)->items, (array)->count, \
             group_count, result)

// Replaces counts by where each one's range begins, from `first` on. Returns their sum.
size_t su_counts_to_starts(uint32_t *counts, uint32_t length, uint32_t first);

void su_free_groups(arena *memory, groups *grouped);

static inline uint32_t group_size(const groups *grouped, uint32_t group)
{
    return grouped->starts[group + 1] - grouped->starts[group];
}

static inline const uint32_t *group_members(const groups *grouped, uint32_t group)
{
    return grouped->members + grouped->starts[group];
}
