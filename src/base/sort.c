#include "base/sort.h"

// Below this, counting 256 digits costs more than moving items one by one.
#define MAX_INSERTION_SORT 48

static void insertion_sort(key_value *items, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        key_value item = items[i];
        uint32_t slot = i;
        for (; slot > 0 && items[slot - 1].key > item.key; slot--)
            items[slot] = items[slot - 1];
        items[slot] = item;
    }
}

// Splits by the highest eight bits in which any keys differ, then sorts each part.
static void radix_sort(key_value *items, key_value *spare, uint32_t count)
{
    uint64_t differing = 0;
    for (uint32_t i = 1; i < count; i++)
        differing |= items[i].key ^ items[0].key;
    if (!differing)
        return;
    unsigned shift = 0;
    while (differing >> shift > 255)
        shift++;

    uint32_t ends[257] = {0};
    for (uint32_t i = 0; i < count; i++)
        ends[(items[i].key >> shift & 255) + 1]++;
    for (uint32_t digit = 1; digit < 256; digit++)
        ends[digit] += ends[digit - 1];
    for (uint32_t i = 0; i < count; i++)
        spare[ends[items[i].key >> shift & 255]++] = items[i];
    memcpy(items, spare, count * sizeof *items);

    for (uint32_t digit = 0, first = 0; digit < 256; first = ends[digit++]) {
        if (ends[digit] - first > MAX_INSERTION_SORT)
            radix_sort(items + first, spare, ends[digit] - first);
        else
            insertion_sort(items + first, ends[digit] - first);
    }
}

sunder_result su_sort(arena *scratch, key_value *items, uint32_t count)
{
    if (count <= MAX_INSERTION_SORT) {
        insertion_sort(items, count);
        return SUNDER_OK;
    }
    key_value *spare;
    TRY(ALLOCATE(scratch, spare, count));
    radix_sort(items, spare, count);
    su_free(scratch, spare);
    return SUNDER_OK;
}

sunder_result su_group(arena *memory, const uint32_t *keys, size_t stride, uint32_t count,
                       uint32_t group_count, groups *result)
{
    size_t step = stride / sizeof *keys;
    uint32_t *starts, *members;
    // Counts sit two places up, so that placing the members leaves each start in its own place.
    TRY(ALLOCATE_ZERO(memory, starts, (size_t)group_count + 2));
    for (uint32_t i = 0; i < count; i++)
        if (keys[i * step] != NONE)
            starts[keys[i * step] + 2]++;
    for (uint32_t group = 0; group < group_count; group++)
        starts[group + 2] += starts[group + 1];

    TRY(ALLOCATE(memory, members, starts[group_count + 1]));
    for (uint32_t i = 0; i < count; i++)
        if (keys[i * step] != NONE)
            members[starts[keys[i * step] + 1]++] = i;
    *result = (groups){starts, members};
    return SUNDER_OK;
}

void su_free_groups(arena *memory, groups *grouped)
{
    su_free(memory, grouped->starts);
    su_free(memory, grouped->members);
    *grouped = (groups){0};
}

size_t su_counts_to_starts(uint32_t *counts, uint32_t length, uint32_t first)
{
    size_t total = 0;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t count = counts[i];
        counts[i] = first + (uint32_t)total;
        total += count;
    }
    return total;
}
