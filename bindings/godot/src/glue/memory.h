// Zeroed memory and growable lists. Like Godot itself, the addon aborts if it runs out of memory.
#pragma once

#include <stdint.h>
#include <stdlib.h>

static inline void *check_allocation(void *block)
{
    if (!block)
        abort();
    return block;
}

#define NEW(type, count) ((type *)check_allocation(calloc((size_t)(count) + 1, sizeof(type))))

#define LIST(type)                \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

static inline void *grow_list(void *items, uint32_t count, uint32_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = 2 * count + 1;
    return check_allocation(realloc(items, *capacity * size));
}

// NOLINTBEGIN(bugprone-sizeof-expression, bugprone-macro-parentheses): items may be pointers.
#define APPEND(list, ...)                                                                          \
    ((list).items = grow_list((list).items, (list).count, &(list).capacity, sizeof *(list).items), \
     (list).items[(list).count] = (__VA_ARGS__), (list).count++)

// Removes the items for whose index `i` the condition holds, and keeps the order of the others.
#define REMOVE_WHERE(list, i, condition)                \
    do {                                                \
        uint32_t kept = 0;                              \
        for (uint32_t i = 0; i < (list).count; i++)     \
            if (!(condition))                           \
                (list).items[kept++] = (list).items[i]; \
        (list).count = kept;                            \
    } while (0)
// NOLINTEND(bugprone-sizeof-expression, bugprone-macro-parentheses)

#define FREE_LIST(list) (free((list).items), (list).items = NULL, (list).count = (list).capacity = 0)
