// Finds the bone that a ray or a point meets, by the hulls of the sites' skins, and wears it down.
#include "character/runtime/deeds.h"

// How far along the ray it enters, as a share; for a point, how far outside it is. DBL_MAX for a miss.
static double meet_hull(const hull *shell, const affine *placed, const sunder_hit *hit)
{
    double enter = 0, leave = 1, outside = -DBL_MAX, handed = matrix_determinant(placed->linear) < 0 ? -1 : 1;
    for (uint32_t i = 0; i < shell->index_count; i += 3) {
        dvec3 corners[3];
        hull_triangle(shell, i, corners);
        for (int k = 0; k < 3; k++)
            corners[k] = affine_point(placed, corners[k]);
        dvec3 normal = scale(normalize(area_normal(corners[0], corners[1], corners[2])), handed);
        double height = dot(sub(hit->point, corners[0]), normal), climb = dot(hit->reach, normal);
        outside = length_squared(normal) > 0 ? maximum(outside, height) : outside;
        enter = climb < 0 ? maximum(enter, -height / climb) : enter;
        leave = climb > 0 ? minimum(leave, -height / climb) : climb == 0 && height > 0 ? -1 : leave;
    }
    if (outside == -DBL_MAX)
        return DBL_MAX;
    if (length_squared(hit->reach) == 0)
        return outside <= hit->radius ? outside : DBL_MAX;
    return enter <= leave ? enter : DBL_MAX;
}

static uint32_t find_hit_site(const sunder_character *self, const sunder_hit *hit)
{
    uint32_t found = NONE;
    double nearest = DBL_MAX;
    for (uint32_t i = 0; i < self->asset->sites.count; i++) {
        affine placed = affine_mul(affine_from_transform(&self->info.transform), bone_of_site(self, i));
        double distance =
            self->sites[i].gone ? DBL_MAX : meet_hull(&bulk_of_site(self, i)->shell, &placed, hit);
        found = distance < nearest ? i : found;
        nearest = minimum(nearest, distance);
    }
    while (found != NONE && self->asset->sites.items[found].rule == NONE)
        found = self->asset->sites.items[found].parent;
    return found;
}

static void wear_down(sunder_context *context, sunder_character *self, uint32_t index, const sunder_hit *hit)
{
    const bone_site *source = &self->asset->sites.items[index];
    const sunder_bone_rule *rule = &self->asset->settings.rules[source->rule];
    site_state *own = &self->sites[index];
    uint32_t steps[2];
    for (int i = 0; i < 2; i++) {
        own->health = i ? (float)maximum(0, (double)own->health - hit->amount) : own->health;
        steps[i] = min_u32((uint32_t)((1 - (double)own->health / rule->health) * source->level_count + 1e-6),
                           source->level_count - 1);
    }
    su_record_deed(self, (deed){DEED_SITE, .site = index});
    if (steps[1] > steps[0] && rule->mode == SUNDER_LEVELS_AT_RANDOM)
        su_degrade(self, index);
    else if (steps[1] > steps[0] && steps[1] > own->level)
        su_set_level(self, index, steps[1]);
    if (own->health == 0 && severs(self->asset, index))
        su_sever(context, self, index, &hit->kick);
}

sunder_hit sunder_hit_default(void)
{
    return (sunder_hit){.radius = 0.1};
}

sunder_result sunder_character_hit(sunder_context *context, sunder_character *character,
                                   const sunder_hit *given, uint32_t *bone)
{
    TRY(su_check_changeable(context, character));
    REQUIRE(context, given, "the hit is NULL");
    sunder_hit hit = *given;
    REQUIRE(context, is_in_range(hit.point) && is_in_range(hit.reach) && hit.radius >= 0 && hit.amount >= 0,
            "the hit's point and reach must be finite, and its radius and amount not negative");
    TRY(su_check_kick(context, &hit.kick));
    size_t bytes = 2 * SMALL_DEED_BYTES + su_deed_bytes(character, (deed){DEED_SEVER, .kick = hit.kick});
    TRY(su_expect_deeds(context, character, bytes, 1));
    if (character->world)
        character->world->pose(character->performer);
    uint32_t index = find_hit_site(character, &hit);
    if (bone)
        *bone = index == NONE ? NONE : character->asset->sites.items[index].bone;
    if (index != NONE)
        wear_down(context, character, index, &hit);
    return SUNDER_OK;
}
