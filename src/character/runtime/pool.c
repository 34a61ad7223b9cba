// Limbs share one block of memory, in which each takes the first gap that holds it.
#include "character/runtime/limb.h"

sunder_result sunder_limb_pool_create(sunder_context *context, uint32_t limb_count, size_t bytes,
                                      sunder_limb_pool **pool)
{
    REQUIRE(context, context && pool && limb_count && bytes,
            "sunder_limb_pool_create: an argument is NULL or 0");
    sunder_limb_pool *made;
    limb_slot *slots;
    TRY(end_call(context, CREATE(context, made)));
    if (ALLOCATE_ZERO(&made->memory, slots, limb_count) != SUNDER_OK ||
        ALLOCATE(&made->memory, made->block, made->bytes = bytes) != SUNDER_OK)
        return end_call(context, release_after(&made->memory, SUNDER_OUT_OF_MEMORY));
    while (limb_count-- > 0) {
        slots[limb_count] = (limb_slot){.pool = made, .next = made->free};
        made->free = &slots[limb_count];
    }
    *pool = made;
    return SUNDER_OK;
}

void sunder_limb_pool_destroy(sunder_limb_pool *pool)
{
    if (pool)
        su_release(&pool->memory);
}

limb_slot *su_take_slot(sunder_limb_pool *pool, size_t bytes)
{
    limb_slot **link = &pool->used, *taken = pool->free;
    size_t place = 0;
    for (; *link && (*link)->place - place < bytes; link = &(*link)->next)
        place = (*link)->place + (*link)->bytes;
    if (!taken || pool->bytes - place < bytes)
        return NULL;
    pool->free = taken->next;
    *taken = (limb_slot){{.serial = ++pool->last_serial}, .pool = pool, *link, place, bytes, NULL, 0};
    return *link = taken;
}

void sunder_limb_release(const sunder_limb *limb)
{
    if (!limb || !limb->serial)
        return;
    limb_slot *own = (limb_slot *)limb, **link = &own->pool->used;
    while (*link != own)
        link = &(*link)->next;
    *link = own->next;
    own->limb.serial = 0;
    own->next = own->pool->free;
    own->pool->free = own;
}
