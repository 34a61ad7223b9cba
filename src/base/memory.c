#include "base/memory.h"

// Precedes each allocation. Four words keep the payload aligned as the allocator's block is.
typedef struct block {
    struct block *previous, *next;
    size_t bytes, padding;
} block;

// Ids keep their top bit for a flag.
#define MAX_ITEMS 0x7fffffffu

void *su_allocate(arena *memory, size_t count, size_t size)
{
    if (size && count > (SIZE_MAX - sizeof(block)) / size)
        return NULL;
    block *head = memory->source.allocate(memory->source.user, sizeof(block) + count * size);
    if (!head)
        return NULL;
    *head = (block){.next = memory->blocks, .bytes = count * size};
    if (head->next)
        head->next->previous = head;
    memory->blocks = head;
    return head + 1;
}

void *su_allocate_filled(arena *memory, size_t count, size_t size, int byte)
{
    void *items = su_allocate(memory, count, size);
    return items ? memset(items, byte, count * size) : NULL;
}

void *su_create(const arena *like, size_t size)
{
    arena memory = arena_like(like);
    void *object = su_allocate_filled(&memory, 1, size, 0);
    return object ? memcpy(object, &memory, sizeof memory) : NULL;
}

void *su_copy(arena *memory, const void *items, size_t count, size_t size)
{
    void *copy = su_allocate(memory, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *su_copy_string(arena *memory, const char *text)
{
    return su_copy(memory, text, strlen(text) + 1, 1);
}

void su_free(arena *memory, void *items)
{
    if (!items)
        return;
    block *head = (block *)items - 1;
    if (head->previous)
        head->previous->next = head->next;
    else
        memory->blocks = head->next;
    if (head->next)
        head->next->previous = head->previous;
    memory->source.release(memory->source.user, head);
}

void su_release(arena *memory)
{
    // The arena may itself live in one of its blocks.
    arena copy = *memory;
    memory->blocks = NULL;
    while (copy.blocks)
        su_free(&copy, copy.blocks + 1);
}

sunder_result su_reallocate(arena *memory, void *items, const void *borrowed, size_t count, size_t capacity,
                            size_t size)
{
    void *before, *after;
    memcpy(&before, items, sizeof before);
    TRY(ALLOCATED(after = su_allocate(memory, capacity, size)));
    if (count)
        memcpy(after, before, count * size);
    if (before != borrowed)
        su_free(memory, before);
    memcpy(items, &after, sizeof after);
    return SUNDER_OK;
}

sunder_result su_grow(arena *memory, void *items, uint32_t *capacity, size_t needed, size_t size)
{
    if (needed > MAX_ITEMS)
        return SUNDER_OUT_OF_MEMORY;
    size_t grown = (size_t)*capacity + *capacity / 2 + 32;
    if (grown < needed || grown > MAX_ITEMS)
        grown = needed;

    const block *before;
    memcpy(&before, items, sizeof(void *));
    TRY(su_reallocate(memory, items, NULL, before ? before[-1].bytes / size : 0, grown, size));
    *capacity = (uint32_t)grown;
    return SUNDER_OK;
}

void su_shrink(arena *memory, void *items, uint32_t *capacity, uint32_t count, size_t size)
{
    if (count < *capacity && su_reallocate(memory, items, NULL, count, count, size) == SUNDER_OK)
        *capacity = count;
}
