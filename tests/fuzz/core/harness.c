// The counting allocator and the scratch memory of the core's fuzz targets.
#include "harness.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_BYTES ((size_t)24 << 20)

sunder_context *fuzz_context;
static size_t held_bytes, idle_bytes;
static arena scratch_memory;

static void *allocate_counted(void *user, size_t bytes)
{
    (void)user;
    if (bytes > MOST_BYTES - held_bytes)
        return NULL;
    held_bytes += bytes;
    return malloc(bytes);
}

static void release_counted(void *user, void *block)
{
    (void)user;
    held_bytes -= __sanitizer_get_allocated_size(block);
    free(block);
}

void init_harness(void)
{
    sunder_context_desc desc = sunder_context_desc_default();
    sunder_context *plain = NULL;
    desc.allocate = allocate_counted;
    desc.release = release_counted;
    FUZZ_ASSERT(sunder_context_create(&desc, &fuzz_context) == SUNDER_OK &&
                sunder_context_create(NULL, &plain) == SUNDER_OK);
    scratch_memory = arena_like(&plain->memory);
    sunder_context_destroy(plain);
}

void begin_input(void)
{
    idle_bytes = held_bytes;
}

void end_input(void)
{
    su_release(&scratch_memory);
    FUZZ_ASSERT(held_bytes == idle_bytes);
}

void *scratch(size_t count, size_t size)
{
    void *block = su_allocate_filled(&scratch_memory, count, size, 0);
    FUZZ_ASSERT(block);
    return block;
}

bool succeeds(sunder_result result)
{
    static int prints_messages = -1;
    if (prints_messages < 0)
        prints_messages = getenv("SUNDER_FUZZ_MESSAGES") != NULL;
    if (result != SUNDER_OK && prints_messages)
        fprintf(stderr, "refused: %s\n", sunder_error_message(fuzz_context));
    FUZZ_ASSERT(result == SUNDER_OK || *sunder_error_message(fuzz_context));
    fuzz_context->message[0] = '\0';
    return result == SUNDER_OK;
}

void check_readable(const void *bytes, size_t size)
{
    const volatile char *bad = size ? __asan_region_is_poisoned((void *)bytes, size) : NULL;
    FUZZ_ASSERT(!size || bytes);
    if (bad)
        (void)*bad;
}
