// The damage level and health of each site, and the search for the site that a hit lands on.
#include "character/runtime/character.h"

void su_set_level(sunder_character *character, uint32_t site, uint32_t level)
{
    site_state *state = &character->sites[site];
    state->level = (uint8_t)level;
    state->pending_events |= LEVEL_EVENT;
    character->info.version++;
}

uint32_t su_choose_next_level(sunder_character *character, uint32_t site)
{
    const bone_site *baked = &character->asset->sites.items[site];
    uint32_t level = character->sites[site].level, choice_count = baked->level_count - 1 - (level > 0);
    if (character->sites[site].gone ||
        character->asset->settings.rules[baked->rule].mode == SUNDER_LEVELS_IN_SEQUENCE)
        return min_u32(level + 1, baked->level_count - 1);
    if (!choice_count)
        return level;
    uint32_t choice = 1 + (uint32_t)(random_bits(&character->rng) % choice_count);
    return choice + (level && choice >= level);
}

// The damage level that a site's health calls for. Levels change at equal intervals of health.
static uint32_t level_for_health(const sunder_character *character, uint32_t site)
{
    uint32_t level_count = character->asset->sites.items[site].level_count;
    double lost = 1 - (double)character->sites[site].health / full_health(character->asset, site);
    return min_u32((uint32_t)(lost * level_count + 1e-6), level_count - 1);
}

uint32_t su_reduce_health(sunder_character *character, uint32_t site, float amount)
{
    site_state *state = &character->sites[site];
    uint32_t before = level_for_health(character, site), rule = character->asset->sites.items[site].rule;
    state->health = (float)maximum(0, (double)state->health - amount);
    uint32_t after = level_for_health(character, site);
    if (after > before && character->asset->settings.rules[rule].mode == SUNDER_LEVELS_AT_RANDOM)
        return su_choose_next_level(character, site);
    return after > before ? max_u32(after, state->level) : state->level;
}

void su_mark_site_gone(sunder_character *character, uint32_t site)
{
    for (uint32_t i = site; i < character->asset->sites.items[site].end; i++) {
        character->sites[i].gone = true;
        character->sites[i].health = 0;
    }
    wound_list *wounds = character->cuts ? &character->cuts->wounds : NULL;
    for (uint32_t i = wounds ? wounds->count : 0; i-- > 0;)
        if (character->sites[wounds->items[i].site].gone)
            wounds->items[i] = wounds->items[--wounds->count];
}

// For a ray, the fraction of its reach at which it enters the hull. For a point, how far outside the hull's
// planes it is. DBL_MAX for a miss.
static double hit_distance_to_hull(const hull *convex, const affine *to_world, const sunder_hit *hit)
{
    double enter = 0, leave = 1, outside = -DBL_MAX, sign = matrix_determinant(to_world->linear) < 0 ? -1 : 1;
    for (uint32_t i = 0; i < convex->index_count; i += 3) {
        dvec3 corners[3];
        load_hull_triangle(convex, i, corners);
        for (int k = 0; k < 3; k++)
            corners[k] = affine_point(to_world, corners[k]);
        dvec3 normal = scale(normalize(area_normal(corners[0], corners[1], corners[2])), sign);
        double height = dot(sub(hit->point, corners[0]), normal), slope = dot(hit->reach, normal);
        outside = length_squared(normal) > 0 ? maximum(outside, height) : outside;
        enter = slope < 0 ? maximum(enter, -height / slope) : enter;
        leave = slope > 0 ? minimum(leave, -height / slope) : leave;
        leave = slope == 0 && height > 0 ? -1 : leave;
    }
    if (outside == -DBL_MAX)
        return DBL_MAX;
    if (length_squared(hit->reach) == 0)
        return outside <= hit->radius ? outside : DBL_MAX;
    return enter <= leave ? enter : DBL_MAX;
}

uint32_t su_find_hit_site(const sunder_character *character, const sunder_hit *hit)
{
    uint32_t site = NONE;
    double nearest = DBL_MAX;
    for (uint32_t i = 0; i < character->asset->sites.count; i++) {
        affine to_world =
            affine_mul(affine_from_transform(&character->info.transform), site_to_model(character, i));
        const hull *convex = &site_hull(character, i)->convex;
        double distance = character->sites[i].gone ? DBL_MAX : hit_distance_to_hull(convex, &to_world, hit);
        site = distance < nearest ? i : site;
        nearest = minimum(nearest, distance);
    }
    return site;
}

sunder_hit sunder_hit_default(void)
{
    return (sunder_hit){.radius = 0.1};
}

sunder_result sunder_character_get_level(sunder_context *context, const sunder_character *character,
                                         const char *bone, uint32_t *level)
{
    uint32_t site;
    TRY(su_check_character(context, character));
    REQUIRE(context, level, "sunder_character_get_level: level is NULL");
    TRY(su_find_damageable_site(context, character->asset, bone, 0, &site));
    *level = character->sites[site].level;
    return SUNDER_OK;
}

float sunder_character_get_health(const sunder_character *character, uint32_t bone)
{
    uint32_t site = su_find_site_on_bone(character, bone);
    return site == NONE ? 0 : character->sites[site].health;
}
