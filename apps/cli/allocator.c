// The tool's allocator: malloc, tuned for one burst of work, and counted for the report.
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise.
#include "cli.h"

#include <stdatomic.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

typedef union header {
    size_t bytes;
    max_align_t alignment;
} header;

static atomic_size_t live_bytes, peak_bytes;

// Page faults on 4 KB pages take a fifth of a small fracture's time, so this asks for huge pages whenever a
// thread's blocks reach new addresses.
static void prefer_huge_pages(char *block, size_t bytes)
{
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
    enum {
        HUGE_PAGE = 2 << 20,
        AHEAD = 4 * HUGE_PAGE
    };
    static _Thread_local uintptr_t low, high;
    uintptr_t start = (uintptr_t)block;
    if (start >= low && start + bytes <= high)
        return;
    size_t before = start % HUGE_PAGE, size = (before + bytes) / HUGE_PAGE * HUGE_PAGE + AHEAD;
    // Near the heap's end the advice covers only a part, and is given again once the heap has grown.
    bool covered = madvise(block - before, size, MADV_HUGEPAGE) == 0;
    low = start >= low && start <= high ? low : start - before;
    high = covered ? start - before + size : start + bytes;
#else
    (void)block;
    (void)bytes;
#endif
}

static void *allocate(void *user, size_t bytes)
{
    (void)user;
    header *block = bytes < SIZE_MAX - sizeof *block ? malloc(sizeof *block + bytes) : NULL;
    if (!block)
        return NULL;
    prefer_huge_pages((char *)block, sizeof *block + bytes);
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
    mallopt(M_TOP_PAD, 32 << 20);
#endif
    desc->allocate = allocate;
    desc->release = release;
}
