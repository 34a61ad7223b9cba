// Counts what the core allocates, for the report.
#include "cli.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

typedef union header {
    size_t bytes;
    max_align_t alignment;
} header;

static atomic_size_t live_bytes, peak_bytes;

static void *allocate(void *user, size_t bytes)
{
    (void)user;
    header *block = bytes < SIZE_MAX - sizeof *block ? malloc(sizeof *block + bytes) : NULL;
    if (!block)
        return NULL;
    block->bytes = bytes;
    size_t live = atomic_fetch_add(&live_bytes, bytes) + bytes, peak = atomic_load(&peak_bytes);
    while (live > peak && !atomic_compare_exchange_weak(&peak_bytes, &peak, live))
        continue;
    return block + 1;
}

static void release(void *user, void *memory)
{
    (void)user;
    header *block = (header *)memory - 1;
    atomic_fetch_sub(&live_bytes, block->bytes);
    free(block);
}

size_t peak_core_bytes(void)
{
    return atomic_load(&peak_bytes);
}

void use_counting_allocator(sunder_context_desc *desc)
{
#ifdef __GLIBC__
    // By default glibc returns each large block to the system, and the next one faults its pages in anew.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_TOP_PAD, 16 << 20);
#endif
    desc->allocate = allocate;
    desc->release = release;
}
