// A character's cloth.
#include "world/performer.h"

static void skin_cloths(performer *own, const sunder_matrix *matrices)
{
    sunder_part_palette(own->part, matrices, own->palette);
    sunder_part_skin_cloth(own->part, own->palette, own->cloth_targets);
}

static void aim_cloths(performer *own, const sunder_matrix *matrices)
{
    skin_cloths(own, matrices);
    for (uint32_t i = 0; i < own->part->info.cloth_vertex_count; i++)
        own->cloth_aims[i] = narrow(scale(rotate(own->view.transform.rotation, widen(own->cloth_targets[i])),
                                          own->view.transform.scale));
}

static sunder_result make_cloth_body(sunder_world *world, performer *own, const sunder_cloth *cloth,
                                     const sunder_vec3 *positions, sunder_body_id *body)
{
    double size = own->view.transform.scale;
    sunder_profile profile;
    float *masses = own->cloth_scratch, *limits = masses + cloth->vertex_count;
    TRY(su_find_profile(world->context, world, "cloth", &profile));
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        masses[i] = (float)(cloth->vertices[i].mass * square(size));
        limits[i] = (float)lesser(cloth->vertices[i].max_distance * size, 1e9);
    }
    sunder_cloth_desc desc = {sizeof desc,
                              own->view.transform.position,
                              positions,
                              masses,
                              limits,
                              cloth->indices,
                              cloth->edges,
                              cloth->vertex_count,
                              cloth->index_count,
                              cloth->edge_count,
                              cloth->iterations,
                              cloth->substeps,
                              cloth->damping,
                              (float)(cloth->thickness * size),
                              profile.channel,
                              profile.ignores};
    *body = PHYSICS(world, create_cloth, &desc);
    REQUIRE(world->context, *body, "the physics has no room for another cloth");
    return SUNDER_OK;
}

sunder_result su_make_cloths(sunder_world *world, performer *own)
{
    const sunder_part_info *info = &own->part->info;
    if (!info->cloth_count)
        return SUNDER_OK;
    size_t count = info->cloth_vertex_count;
    TRY(ALLOCATE(&own->memory, own->palette, info->joint_count));
    TRY(ALLOCATE_ZERO(&own->memory, own->cloth_targets, 4 * count));
    own->view.cloth_targets = own->cloth_targets;
    own->view.cloth_positions = own->cloth_positions = own->cloth_targets + count;
    own->cloth_aims = own->cloth_targets + 2 * count;
    own->cloth_offsets = own->cloth_targets + 3 * count;
    if (!world->physics.create_cloth || !world->physics.steer_cloth || !world->physics.read_cloth) {
        if (!world->told_of_cloth)
            WARN(world->context, "%s has no cloth, so cloth follows the skin",
                 world->physics.name ? world->physics.name : "the physics");
        world->told_of_cloth = true;
        return SUNDER_OK;
    }
    // Its edges take their lengths from the rest pose.
    aim_cloths(own, own->part->skeleton->info.rest_matrices);
    TRY(ALLOCATE_ZERO(&own->memory, own->cloths, info->cloth_count));
    TRY(ALLOCATE(&own->memory, own->cloth_scratch, 2 * count));
    TRY(ALLOCATE(&own->memory, own->cloth_edge_counts, info->cloth_count));
    for (uint32_t i = 0, first = 0; i < info->cloth_count; first += info->cloths[i++].vertex_count) {
        TRY(make_cloth_body(world, own, &info->cloths[i], own->cloth_aims + first, &own->cloths[i]));
        own->cloth_edge_counts[i] = info->cloths[i].edge_count;
    }
    su_steer_cloths(world, own, true);
    return SUNDER_OK;
}

void su_destroy_cloths(sunder_world *world, performer *own)
{
    for (uint32_t i = 0; own->cloths && i < own->part->cloths.count; i++)
        if (own->cloths[i])
            PHYSICS(world, destroy_body, own->cloths[i]);
}

static bool has_lost_its_pins(const performer *own, const sunder_cloth *cloth)
{
    bool held = false, lost = false;
    for (uint32_t k = 0; k < cloth->vertex_count; k++)
        if (cloth->vertices[k].max_distance == 0)
            *(sunder_character_is_gone(own->character, main_bone(own->part, cloth->vertices[k].skin_vertex))
                  ? &lost
                  : &held) = true;
    return lost && !held;
}

// It goes on from where it hangs.
static void remake_cloth(sunder_world *world, performer *own, uint32_t index, uint32_t first)
{
    const sunder_cloth *cloth = &own->character->info.part->cloths.items[index];
    aim_cloths(own, own->part->skeleton->info.rest_matrices);
    bool made =
        attempt(world, make_cloth_body(world, own, cloth, own->cloth_aims + first, &own->cloths[index]));
    own->cloth_edge_counts[index] = cloth->edge_count;
    aim_cloths(own, own->matrices);
    for (uint32_t k = first; k < first + cloth->vertex_count; k++)
        own->cloth_aims[k] = narrow(add(widen(own->cloth_aims[k]), widen(own->cloth_offsets[k])));
    if (made)
        PHYSICS(world, steer_cloth, own->cloths[index], own->view.transform.position, own->cloth_aims + first,
                true);
    su_steer_cloths(world, own, false);
}

void su_match_cloths(sunder_world *world, performer *own)
{
    for (uint32_t i = 0, first = 0; own->cloths && i < own->part->cloths.count;
         first += own->part->cloths.items[i++].vertex_count) {
        const sunder_cloth *left = &own->character->info.part->cloths.items[i];
        bool wanted = left->binding_count && !has_lost_its_pins(own, &own->part->cloths.items[i]);
        if (own->cloths[i] && (!wanted || left->edge_count != own->cloth_edge_counts[i])) {
            PHYSICS(world, destroy_body, own->cloths[i]);
            own->cloths[i] = 0;
        }
        if (wanted && !own->cloths[i])
            remake_cloth(world, own, i, first);
    }
}

void su_steer_cloths(sunder_world *world, performer *own, bool jump)
{
    if (!own->cloths)
        return;
    aim_cloths(own, own->matrices);
    for (uint32_t i = 0, first = 0; i < own->part->cloths.count;
         first += own->part->cloths.items[i++].vertex_count)
        if (own->cloths[i])
            PHYSICS(world, steer_cloth, own->cloths[i], own->view.transform.position, own->cloth_aims + first,
                    jump);
    if (jump)
        memset(own->cloth_offsets, 0, own->part->info.cloth_vertex_count * sizeof *own->cloth_offsets);
}

void su_follow_cloths(sunder_world *world, performer *own)
{
    for (uint32_t i = 0, first = 0; own->cloths && i < own->part->cloths.count;
         first += own->part->cloths.items[i++].vertex_count) {
        if (own->cloths[i])
            PHYSICS(world, read_cloth, own->cloths[i], own->view.transform.position,
                    own->cloth_offsets + first);
        for (uint32_t k = first; k < first + own->part->cloths.items[i].vertex_count; k++) {
            dvec3 offset = sub(widen(own->cloth_offsets[k]), widen(own->cloth_aims[k]));
            own->cloth_offsets[k] = narrow(own->cloths[i] && is_in_range(offset) ? offset : splat(0));
        }
    }
}

void su_show_cloths(performer *own)
{
    if (!own->part->cloths.count)
        return;
    skin_cloths(own, own->matrices);
    for (uint32_t i = 0; i < own->part->info.cloth_vertex_count; i++)
        own->cloth_positions[i] =
            narrow(add_scaled(widen(own->cloth_targets[i]),
                              rotate(reversed(own->view.transform.rotation), widen(own->cloth_offsets[i])),
                              1 / own->view.transform.scale));
}
