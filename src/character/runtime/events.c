// Hands out a character's pending events, and the limbs that come with them.
#include "character/runtime/character.h"

// Clears the handle. Returns its limb, or NULL if that has been released in the meantime.
static const sunder_limb *take_event_limb(limb_handle *handle)
{
    const sunder_limb *limb = handle->limb && handle->limb->serial == handle->serial ? handle->limb : NULL;
    handle->limb = NULL;
    return limb;
}

void su_clear_event_limbs(sunder_character *character, const sunder_limb_pool *pool, bool release)
{
    uint32_t site_count = character->asset->sites.count;
    for (uint32_t i = 0; i < site_count + (character->cuts ? character->cuts->events.count : 0); i++) {
        limb_handle *handle =
            i < site_count ? &character->sites[i].limb : &character->cuts->events.items[i - site_count].limb;
        bool is_in_pool = handle->limb && ((const limb_slot *)handle->limb)->pool == pool;
        const sunder_limb *limb = is_in_pool ? take_event_limb(handle) : NULL;
        sunder_limb_release(release ? limb : NULL);
    }
}

void su_drop_character_events(sunder_character *character)
{
    su_clear_event_limbs(character, character->desc.pool, true);
    for (uint32_t i = 0; i < character->asset->sites.count; i++) {
        character->sites[i].limb.limb = NULL;
        character->sites[i].pending_events = 0;
    }
    if (character->cuts)
        character->cuts->events.count = 0;
    character->has_fall_event = false;
}

void su_locate_stump(const sunder_character *character, uint32_t site, dvec3 *position,
                     sunder_vec3 *direction)
{
    const bone_site *baked = &character->asset->sites.items[site];
    affine parent_to_world = affine_mul(affine_from_transform(&character->info.transform),
                                        site_to_model(character, baked->parent));
    *position = affine_point(&parent_to_world, baked->stump);
    *direction = to_vec3(normalize(matrix_apply(&parent_to_world.linear, baked->stump_direction)));
}

static dvec3 site_centre_in_world(const sunder_character *character, uint32_t site)
{
    affine to_model = site_to_model(character, site);
    return transform_point(&character->info.transform,
                           affine_point(&to_model, character->asset->sites.items[site].body.centre));
}

// Takes one of a site's pending events. A change of level comes before a sever.
static sunder_character_event take_site_event(sunder_character *character, uint32_t site)
{
    const bone_site *baked = &character->asset->sites.items[site];
    site_state *state = &character->sites[site];
    sunder_character_event event = {SUNDER_CHARACTER_LEVEL_CHANGED, baked->bone, .level = state->level};
    if (state->pending_events & LEVEL_EVENT) {
        event.position = site_centre_in_world(character, site);
        state->pending_events ^= LEVEL_EVENT;
        return event;
    }
    event.kind = SUNDER_CHARACTER_SEVERED;
    event.limb = take_event_limb(&state->limb);
    su_locate_stump(character, site, &event.position, &event.direction);
    state->pending_events = 0;
    return event;
}

uint32_t su_take_character_events(sunder_character *character, sunder_character_event *events,
                                  uint32_t capacity)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < character->asset->sites.count; i++)
        while (character->sites[i].pending_events && count < capacity)
            events[count++] = take_site_event(character, i);
    cut_state *cuts = character->cuts;
    uint32_t taken = cuts ? min_u32(cuts->events.count, capacity - count) : 0;
    for (uint32_t i = 0; i < taken; i++, count++) {
        events[count] = cuts->events.items[i].event;
        events[count].limb = take_event_limb(&cuts->events.items[i].limb);
    }
    if (taken)
        DROP_WHERE(cuts->events, i, i < taken);
    if (character->has_fall_event && count < capacity) {
        events[count++] =
            (sunder_character_event){SUNDER_CHARACTER_CANNOT_STAND, character->asset->sites.items->bone,
                                     character->sites->level, .position = site_centre_in_world(character, 0)};
        character->has_fall_event = false;
    }
    return count;
}

sunder_character_event sunder_character_event_default(void)
{
    return (sunder_character_event){0};
}
