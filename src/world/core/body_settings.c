// What a game has said of its own bodies.
#include "world/core/core.h"

#include "base/material.h"

sunder_body_settings sunder_body_settings_default(void)
{
    return (sunder_body_settings){.damage_scale = 1};
}

// The first place whose id is not below this one.
static uint32_t place_of_settings(const body_pool *pool, sunder_body_id id)
{
    uint32_t low = 0;
    for (uint32_t high = pool->settings.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        *(pool->settings.items[middle].body.id < id ? &low : &high) =
            middle + (pool->settings.items[middle].body.id < id);
    }
    return low;
}

sunder_body_settings su_settings_of(const sunder_world *world, sunder_body_id id)
{
    uint32_t found = place_of_settings(&world->bodies, id);
    if (found == world->bodies.settings.count ||
        body_of_handle(&world->bodies.settings.items[found].body) != id)
        return sunder_body_settings_default();
    const stored_settings *stored = &world->bodies.settings.items[found];
    sunder_body_settings settings = stored->settings;
    settings.material = settings.material ? &stored->material : NULL;
    return settings;
}

sunder_result su_read_body_settings(sunder_context *context, const sunder_body_settings *given,
                                    stored_settings *stored)
{
    sunder_body_settings *settings = &stored->settings;
    *settings = sunder_body_settings_default();
    stored->material = sunder_material_default();
    if (given)
        *settings = *given;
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
    if (settings->material)
        stored->material = *settings->material;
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
    uint32_t place_in_list = place_of_settings(pool, stored->body.id);
    stored_settings *slot = pool->settings.items + place_in_list;
    memmove(slot + 1, slot, (pool->settings.count++ - place_in_list) * sizeof *slot);
    *slot = *stored;
    return SUNDER_OK;
}

uint64_t su_contact_tag(const sunder_world *world, const sunder_contact *contact, int side)
{
    const world_piece *piece = contact->users[side], *other = contact->users[!side];
    uint64_t tag = other ? other->tag : su_settings_of(world, contact->bodies[!side]).tag;
    return tag ? tag : piece->tag;
}
