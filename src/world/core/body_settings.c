// Stores the settings that a game gives its own bodies and its props.
#include "world/core/core.h"

#include "base/material.h"

sunder_body_settings sunder_body_settings_default(void)
{
    return (sunder_body_settings){.damage_scale = 1};
}

// The index of the first settings whose id is not below `id`.
static uint32_t settings_lower_bound(const body_pool *pool, sunder_body_id id)
{
    uint32_t low = 0;
    for (uint32_t high = pool->settings.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (pool->settings.items[middle].body.id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

sunder_body_settings su_get_body_settings(const sunder_world *world, sunder_body_id id)
{
    uint32_t found = settings_lower_bound(&world->bodies, id);
    if (found == world->bodies.settings.count ||
        body_of_handle(&world->bodies.settings.items[found].body) != id)
        return sunder_body_settings_default();
    const stored_settings *stored = &world->bodies.settings.items[found];
    sunder_body_settings settings = stored->settings;
    settings.material = settings.material ? &stored->material : NULL;
    return settings;
}

sunder_result su_read_body_settings(sunder_context *context, const sunder_body_settings *user_settings,
                                    stored_settings *stored)
{
    sunder_body_settings *settings = &stored->settings;
    *settings = user_settings ? *user_settings : sunder_body_settings_default();
    REQUIRE(context, settings->channel < SUNDER_CHANNEL_COUNT,
            "the body's channel is %u; it must be below %d", settings->channel, SUNDER_CHANNEL_COUNT);
    const struct {
        const char *name;
        double value;
    } numbers[] = {{"mass", settings->mass},
                   {"stiffness", settings->stiffness},
                   {"damage_scale", settings->damage_scale},
                   {"threshold", settings->threshold}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        REQUIRE(context, numbers[i].value >= 0 && numbers[i].value <= 1e15,
                "the body's %s is %g; it must be from 0 to 1e15", numbers[i].name, numbers[i].value);
    stored->material = settings->material ? *settings->material : sunder_material_default();
    stored->material.name = "";
    return su_check_material(context, &stored->material);
}

sunder_result su_store_body_settings(sunder_world *world, const stored_settings *stored, bool forget)
{
    body_pool *pool = &world->bodies;
    TRY(forget ? SUNDER_OK : RESERVE(&world->memory, &pool->settings, 1u));
    DROP_WHERE(pool->settings, i,
               pool->settings.items[i].body.id == stored->body.id ||
                   !body_of_handle(&pool->settings.items[i].body));
    if (forget)
        return SUNDER_OK;
    uint32_t position = settings_lower_bound(pool, stored->body.id);
    stored_settings *slot = pool->settings.items + position;
    memmove(slot + 1, slot, (pool->settings.count++ - position) * sizeof *slot);
    *slot = *stored;
    return SUNDER_OK;
}

uint64_t su_contact_tag(const sunder_world *world, const sunder_contact *contact, int side)
{
    const world_piece *piece = contact->users[side], *other = contact->users[!side];
    uint64_t tag = other ? other->tag : su_get_body_settings(world, contact->bodies[!side]).tag;
    return tag ? tag : piece->tag;
}
