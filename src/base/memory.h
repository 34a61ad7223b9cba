// The one arena, growable array and error path of the core.
//
// Names with external linkage begin with `su_`, so that a static build cannot collide with a game's own.
#pragma once

#include "math/macros.h"

#include <sunder/types.h>

#include <string.h>

#define NONE SUNDER_NONE

typedef struct allocator {
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *block);
    void *user;
} allocator;

// Owns blocks until they are freed one by one or released together. One thread uses it at a time.
typedef struct arena {
    allocator source;
    struct block *blocks;
} arena;

// An empty arena with the same allocator as another.
static inline arena arena_like(const arena *other)
{
    return (arena){other->source, NULL};
}

// These return NULL only when memory runs out, even for a count of zero.
void *su_allocate(arena *memory, size_t count, size_t size);
void *su_allocate_filled(arena *memory, size_t count, size_t size, int byte);
char *su_copy_string(arena *memory, const char *text);
void *su_copy(arena *memory, const void *items, size_t count, size_t size);

// A zeroed object whose first member is the arena that owns it, or NULL.
void *su_create(const arena *like, size_t size);

void su_free(arena *memory, void *items); // Frees one block. Accepts NULL.
void su_release(arena *memory);           // Frees all blocks.

// Releases a scratch arena and passes on the result of the work that used it.
static inline sunder_result release_after(arena *scratch, sunder_result result)
{
    su_release(scratch);
    return result;
}

#define ALLOCATED(pointer) ((pointer) ? SUNDER_OK : SUNDER_OUT_OF_MEMORY)
#define ALLOCATE(memory, pointer, count) ALLOCATED((pointer) = su_allocate(memory, count, sizeof *(pointer)))
// Points `pointer` at a copy of what it pointed at.
#define DUPLICATE(memory, pointer, count) \
    ALLOCATED((pointer) = su_copy(memory, pointer, count, sizeof *(pointer)))
#define ALLOCATE_ZERO(memory, pointer, count) \
    ALLOCATED((pointer) = su_allocate_filled(memory, count, sizeof *(pointer), 0))
// Sets every byte to 0xff, so that each index is NONE.
#define ALLOCATE_NONE(memory, pointer, count) \
    ALLOCATED((pointer) = su_allocate_filled(memory, count, sizeof *(pointer), 0xff))

// A zeroed array is empty. It must always grow from the same arena.
#define ARRAY(type)               \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

typedef ARRAY(uint32_t) index_array;
typedef ARRAY(float) float_array;

// Moves `count` items to a new block with room for `capacity`, and frees the old one unless it is `borrowed`.
// Here and below, `items` is the address of an array's pointer.
sunder_result su_reallocate(arena *memory, void *items, const void *borrowed, size_t count, size_t capacity,
                            size_t size);
// Grows an array by at least half, to hold `needed` items.
sunder_result su_grow(arena *memory, void *items, uint32_t *capacity, size_t needed, size_t size);

// NOLINTBEGIN(bugprone-sizeof-expression): items may be pointers.
// Makes room for `extra` more items.
#define RESERVE(memory, array, extra)                                                             \
    ((array)->items && (array)->capacity - (array)->count >= (extra)                              \
         ? SUNDER_OK                                                                              \
         : su_grow(memory, &(array)->items, &(array)->capacity, (size_t)(array)->count + (extra), \
                   sizeof *(array)->items))

// NOLINTEND(bugprone-sizeof-expression)

// These two leave the new items undefined.
#define EXTEND(memory, array, extra)                                                               \
    (RESERVE(memory, array, extra) == SUNDER_OK ? ((array)->count += (uint32_t)(extra), SUNDER_OK) \
                                                : SUNDER_OUT_OF_MEMORY)
#define RESIZE(memory, array, size) ((array)->count = 0, EXTEND(memory, array, size))

#define PUSH(memory, array, ...)                                                         \
    (RESERVE(memory, array, 1u) == SUNDER_OK                                             \
         ? ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, SUNDER_OK) \
         : SUNDER_OUT_OF_MEMORY)

// Gives back an array's spare room, if there is memory to move it to.
void su_shrink(arena *memory, void *items, uint32_t *capacity, uint32_t count, size_t size);
#define SHRINK(memory, array) \
    su_shrink(memory, &(array)->items, &(array)->capacity, (array)->count, sizeof *(array)->items)

// Just past the last item. C allows no sum with the NULL of an empty array, not even of 0.
#define END_OF(array) ((array).count ? (array).items + (array).count : (array).items)

#define FREE_ARRAY(memory, array) (su_free(memory, (array)->items), (void)memset(array, 0, sizeof *(array)))

// Removes the items for which `condition` holds, and keeps the order. `item` names the index in `condition`.
#define DROP_WHERE(array, item, condition)                        \
    do {                                                          \
        uint32_t kept_ = 0;                                       \
        for (uint32_t item = 0; (item) < (array).count; (item)++) \
            if (!(condition))                                     \
                (array).items[kept_++] = (array).items[item];     \
        (array).count = kept_;                                    \
    } while (0)

#define SWAP(type, a, b)     \
    do {                     \
        type swapped_ = (a); \
        (a) = (b);           \
        (b) = swapped_;      \
    } while (0)
