#include "trial.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_BYTES ((size_t)24 << 20)

sunder_context *trial;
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

void open_trials(void)
{
    sunder_context_desc desc = sunder_context_desc_default();
    sunder_context *plain = NULL;
    desc.allocate = allocate_counted;
    desc.release = release_counted;
    INSIST(sunder_context_create(&desc, &trial) == SUNDER_OK &&
           sunder_context_create(NULL, &plain) == SUNDER_OK);
    scratch_memory = arena_like(&plain->memory);
    sunder_context_destroy(plain);
}

void begin_trial(void)
{
    idle_bytes = held_bytes;
}

void end_trial(void)
{
    su_release(&scratch_memory);
    INSIST(held_bytes == idle_bytes);
}

void *scratch(size_t count, size_t size)
{
    void *block = su_allocate_filled(&scratch_memory, count, size, 0);
    INSIST(block);
    return block;
}

bool succeeds(sunder_result result)
{
    static int tells = -1;
    if (tells < 0)
        tells = getenv("SUNDER_FUZZ_MESSAGES") != NULL;
    if (result != SUNDER_OK && tells)
        fprintf(stderr, "refused: %s\n", sunder_error_message(trial));
    INSIST(result == SUNDER_OK || *sunder_error_message(trial));
    trial->message[0] = '\0';
    return result == SUNDER_OK;
}

void touch(const void *bytes, size_t size)
{
    const volatile char *bad = size ? __asan_region_is_poisoned((void *)bytes, size) : NULL;
    INSIST(!size || bytes);
    if (bad)
        (void)*bad;
}
