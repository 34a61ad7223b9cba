// A pool of limbs in one block of memory, with first-fit allocation, and copies of limbs outside it.
#include "character/runtime/limb.h"

sunder_result sunder_limb_pool_create(sunder_context *context, uint32_t limb_count, size_t bytes,
                                      sunder_limb_pool **pool)
{
    REQUIRE(context, context && pool && limb_count && bytes,
            "sunder_limb_pool_create: an argument is NULL or 0");
    sunder_limb_pool *created;
    limb_slot *slots;
    TRY(end_call(context, CREATE(context, created)));
    if (ALLOCATE_ZERO(&created->memory, slots, limb_count) != SUNDER_OK ||
        ALLOCATE(&created->memory, created->block, created->bytes = bytes) != SUNDER_OK)
        return end_call(context, release_after(&created->memory, SUNDER_OUT_OF_MEMORY));
    while (limb_count-- > 0) {
        slots[limb_count] = (limb_slot){.pool = created, .next = created->free};
        created->free = &slots[limb_count];
    }
    *pool = created;
    return SUNDER_OK;
}

void sunder_limb_pool_destroy(sunder_limb_pool *pool)
{
    if (pool)
        su_release(&pool->memory);
}

limb_slot *su_take_slot(sunder_limb_pool *pool, size_t bytes)
{
    limb_slot **link = &pool->used, *slot = pool->free;
    size_t offset = 0;
    for (; *link && (*link)->offset - offset < bytes; link = &(*link)->next)
        offset = (*link)->offset + (*link)->bytes;
    if (!slot || pool->bytes - offset < bytes)
        return NULL;
    pool->free = slot->next;
    *slot = (limb_slot){{.serial = ++pool->last_serial}, .pool = pool, *link, offset, .bytes = bytes};
    return *link = slot;
}

void sunder_limb_release(const sunder_limb *limb)
{
    if (!limb || !limb->serial)
        return;
    limb_slot *slot = (limb_slot *)limb, **link = &slot->pool->used;
    while (*link != slot)
        link = &(*link)->next;
    *link = slot->next;
    slot->limb.serial = 0;
    slot->next = slot->pool->free;
    slot->pool->free = slot;
}

// Redirects a pointer into one slot's memory to the same place in another's. `pointer` is its address.
static void rebase_pointer(const void *pointer, const limb_slot *from, const limb_slot *to)
{
    char *address;
    memcpy(&address, pointer, sizeof address);
    if (address)
        address = to->pool->block + to->offset + (address - (from->pool->block + from->offset));
    memcpy((void *)pointer, &address, sizeof address);
}

// A copy is the only limb of a pool of its own.
sunder_result sunder_limb_copy(sunder_context *context, const sunder_limb *limb, sunder_limb **copy)
{
    REQUIRE_ARGUMENTS(context, context && limb && copy);
    REQUIRE(context, limb->serial, "the limb has been released");
    const limb_slot *source = slot_of_limb(limb);
    sunder_limb_pool *pool;
    TRY(sunder_limb_pool_create(context, 1, source->bytes, &pool));
    limb_slot *slot = su_take_slot(pool, source->bytes);
    memcpy(pool->block, source->pool->block + source->offset, source->bytes);
    *slot = *source;
    slot->limb = *limb;
    slot->pool = pool;
    slot->next = NULL;
    slot->offset = 0;
    slot->limb.mesh = &slot->mesh;
    slot->limb.next = NULL;
    const void *pointers[] = {&slot->limb.sections, &slot->limb.shapes,         &slot->limb.wounds,
                              &slot->limb.bones,    &slot->rig.segments,        &slot->welds,
                              &slot->mesh.indices,  &slot->mesh.positions.data, &slot->coverings};
    for (size_t i = 0; i < COUNT_OF(pointers); i++)
        rebase_pointer(pointers[i], source, slot);
    su_lay_out_limb_rig(&slot->rig, (char *)slot->rig.segments);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        rebase_pointer(&attribute_view(&slot->mesh, which)->data, source, slot);
    for (uint32_t i = 0; i < limb->section_count; i++)
        rebase_pointer(&slot->limb.sections[i].render_material_name, source, slot);
    for (uint32_t i = 0; i < limb->shape_count; i++)
        rebase_pointer(&slot->limb.shapes[i].points, source, slot);
    *copy = &slot->limb;
    return SUNDER_OK;
}

void sunder_limb_copy_destroy(sunder_limb *copy)
{
    if (copy)
        sunder_limb_pool_destroy(((limb_slot *)copy)->pool);
}
