// The public ray casts, which name the chunks and hit boxes that they hit.
#include "world/weapons/weapons.h"

sunder_world_hit sunder_world_hit_default(void)
{
    return (sunder_world_hit){0};
}

sunder_ray sunder_ray_default(void)
{
    return (sunder_ray){0};
}

const sunder_ray_hit *su_cast_ray_all(const sunder_world *world, dvec3 origin, dvec3 reach, uint32_t ignores,
                                      uint32_t *count)
{
    ignores |= SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CLOTH);
    *count = 0;
    if (!is_positive(length(to_dvec3(to_vec3(reach)))))
        return NULL;
    if (world->physics.list_ray_hits)
        return PHYSICS(world, list_ray_hits, origin, to_vec3(reach), ignores, count);
    *count = PHYSICS(world, cast_ray, origin, to_vec3(reach), ignores, &world->weapons->only_hit);
    return &world->weapons->only_hit;
}

bool su_is_hit_ignored(const sunder_world *world, const sunder_ray *ray, const sunder_ray_hit *hit)
{
    const world_piece *piece = hit->user;
    return hit->body == ray->ignored_body ||
           (piece && piece->character && piece->character == ray->ignored_character) ||
           su_is_capsule(world, hit);
}

static sunder_world_hit describe_hit(dvec3 origin, dvec3 reach, const sunder_ray_hit *found)
{
    sunder_world_hit hit = {add_scaled(origin, reach, found->fraction), found->normal, found->body,
                            .chunk = NONE, .bone = NONE};
    const world_piece *piece = found->user;
    if (piece && piece->character) {
        hit.character = piece->character;
        hit.bone = piece->bone;
    }
    if (is_island_piece(piece)) {
        const world_instance *instance = chunk_instance(piece->structure, found->child);
        hit.instance = instance->id;
        hit.chunk = found->child - instance->info.first_chunk;
        hit.material = chunk_material(piece->structure, found->child);
    }
    return hit;
}

uint64_t sunder_world_find_owner(const sunder_world *world, const void *user, uint32_t child)
{
    const world_piece *piece = user;
    if (!world || !piece)
        return 0;
    if (!is_island_piece(piece))
        return piece->limb ? piece->limb->character : piece->character;
    return child < piece->structure->live->graph->info.chunk_count
               ? su_origin_instance(piece->structure, child)->id
               : 0;
}

bool sunder_world_cast_ray(const sunder_world *world, sunder_dvec3 origin, sunder_dvec3 reach,
                           uint32_t ignores, sunder_world_hit *result)
{
    sunder_ray_hit found;
    if (!world || !result || !is_in_range(origin) || !is_positive(length(reach)) ||
        !PHYSICS(world, cast_ray, origin, to_vec3(reach), ignores | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CLOTH),
                 &found))
        return false;
    if (su_is_capsule(world, &found) && world->physics.list_ray_hits) {
        uint32_t count;
        const sunder_ray_hit *next = su_cast_ray_all(world, origin, reach, ignores, &count);
        for (; count && su_is_capsule(world, next); count--)
            next++;
        if (!count)
            return false;
        found = *next;
    }
    *result = describe_hit(origin, reach, &found);
    return true;
}

bool su_is_repeated_hit(const sunder_ray_hit *first, const sunder_ray_hit *hit)
{
    for (; hit->user && first < hit; first++)
        if (first->body == hit->body && first->child == hit->child)
            return true;
    return false;
}

static sunder_result list_ray_hits(sunder_context *context, sunder_world *world, const sunder_ray *ray)
{
    REQUIRE(context, world && ray, "sunder_world_list_hits: an argument is NULL");
    REQUIRE(context, is_in_range(ray->from) && is_in_range(ray->to), "the ray's from or to is not finite");
    weapon_state *state = world->weapons;
    uint32_t count;
    const sunder_ray_hit *found =
        su_cast_ray_all(world, ray->from, sub(ray->to, ray->from), ray->ignores, &count);
    state->hits.count = 0;
    TRY(RESERVE(&world->memory, &state->hits, count));
    for (uint32_t i = 0; i < count; i++)
        if (!su_is_hit_ignored(world, ray, &found[i]) && !su_is_repeated_hit(found, &found[i]))
            state->hits.items[state->hits.count++] =
                describe_hit(ray->from, sub(ray->to, ray->from), &found[i]);
    state->ray_info = (sunder_ray_info){state->hits.items, state->hits.count};
    return SUNDER_OK;
}

const sunder_ray_info *sunder_world_list_hits(sunder_context *context, sunder_world *world,
                                              const sunder_ray *ray)
{
    return end_call(context, list_ray_hits(context, world, ray)) == SUNDER_OK ? &world->weapons->ray_info
                                                                              : NULL;
}
