// Simulates a character's cloth in the engine, and follows it with the skinned targets.
#include "world/characters/characters.h"

static void skin_cloth_targets(world_character *character, const sunder_matrix *matrices)
{
    sunder_part_palette(character->part, matrices, character->palette);
    sunder_part_skin_cloth(character->part, character->palette, character->cloth_targets);
}

static void skin_cloth_world_targets(world_character *character, const sunder_matrix *matrices)
{
    skin_cloth_targets(character, matrices);
    for (uint32_t i = 0; i < character->part->info.cloth_vertex_count; i++)
        character->cloth_world_targets[i] =
            to_vec3(scale(rotate(character->view.transform.rotation, to_dvec3(character->cloth_targets[i])),
                          character->view.transform.scale));
}

sunder_body_id su_create_cloth_body(sunder_world *world, const sunder_cloth *cloth, const transform *frame,
                                    const sunder_vec3 *positions, float *scratch, uint32_t meets)
{
    sunder_profile profile = {0};
    float *masses = scratch, *limits = masses + cloth->vertex_count;
    su_find_profile(NULL, world, "cloth", &profile);
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        masses[i] = (float)(cloth->vertices[i].mass * square(frame->scale));
        limits[i] = (float)minimum(cloth->vertices[i].max_distance * frame->scale, 1e9);
    }
    return PHYSICS(world, create_cloth,
                   &(sunder_cloth_desc){frame->position, positions, masses, limits, cloth->indices,
                                        cloth->edges, cloth->vertex_count, cloth->index_count,
                                        cloth->edge_count, cloth->iterations, cloth->substeps, cloth->damping,
                                        (float)(cloth->thickness * frame->scale), profile.channel,
                                        profile.ignores & ~meets});
}

// Creates the body of cloth `index` at its world targets, which begin at `first`.
static sunder_result create_cloth_body(sunder_world *world, world_character *character,
                                       const sunder_cloth *cloth, uint32_t index, uint32_t first)
{
    character->cloths[index] =
        su_create_cloth_body(world, cloth, &character->view.transform, character->cloth_world_targets + first,
                             character->cloth_scratch, 0);
    character->cloth_edge_counts[index] = cloth->edge_count;
    REQUIRE(world->context, character->cloths[index], "the physics has no room for another cloth");
    return SUNDER_OK;
}

sunder_result su_create_cloths(sunder_world *world, world_character *character)
{
    const sunder_part_info *info = &character->part->info;
    if (!info->cloth_count)
        return SUNDER_OK;
    size_t count = info->cloth_vertex_count;
    TRY(ALLOCATE(&character->memory, character->palette, info->joint_count));
    TRY(ALLOCATE_ZERO(&character->memory, character->cloth_targets, 4 * count));
    character->view.cloth_targets = character->cloth_targets;
    character->view.cloth_positions = character->cloth_positions = character->cloth_targets + count;
    character->cloth_world_targets = character->cloth_targets + 2 * count;
    character->cloth_offsets = character->cloth_targets + 3 * count;
    if (!has_cloth_physics(world)) {
        if (!world->characters->warned_of_no_cloth)
            WARN(world->context, "%s has no cloth, so cloth follows the skin",
                 world->physics.name ? world->physics.name : "the physics");
        world->characters->warned_of_no_cloth = true;
        return SUNDER_OK;
    }
    // The cloth's edges take their lengths from the rest pose.
    skin_cloth_world_targets(character, character->part->skeleton->info.rest_matrices);
    TRY(ALLOCATE_ZERO(&character->memory, character->cloths, info->cloth_count));
    TRY(ALLOCATE(&character->memory, character->cloth_scratch, 2 * count));
    TRY(ALLOCATE(&character->memory, character->cloth_edge_counts, info->cloth_count));
    for (uint32_t i = 0, first = 0; i < info->cloth_count; first += info->cloths[i++].vertex_count)
        TRY(create_cloth_body(world, character, &info->cloths[i], i, first));
    su_steer_cloths(world, character, true);
    return SUNDER_OK;
}

void su_destroy_cloths(sunder_world *world, world_character *character)
{
    for (uint32_t i = 0; character->cloths && i < character->part->cloths.count; i++)
        if (character->cloths[i])
            PHYSICS(world, destroy_body, character->cloths[i]);
}

static bool has_lost_all_pins(const world_character *character, const sunder_cloth *cloth)
{
    bool has_pins = false;
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        bool is_pin = cloth->vertices[i].max_distance == 0;
        has_pins |= is_pin;
        if (is_pin && !sunder_character_is_gone(character->live,
                                                main_bone(character->part, cloth->vertices[i].skin_vertex)))
            return false;
    }
    return has_pins;
}

// Creates a cloth's body again, and puts it where the old one hung. `first` is the cloth's first vertex.
static void recreate_cloth_body(sunder_world *world, world_character *character, uint32_t index,
                                uint32_t first)
{
    const sunder_cloth *cloth = &character->live->info.part->cloths.items[index];
    skin_cloth_world_targets(character, character->part->skeleton->info.rest_matrices);
    bool created = track_result(world, create_cloth_body(world, character, cloth, index, first));
    skin_cloth_world_targets(character, character->matrices);
    for (uint32_t k = first; k < first + cloth->vertex_count; k++)
        character->cloth_world_targets[k] =
            to_vec3(add(to_dvec3(character->cloth_world_targets[k]), to_dvec3(character->cloth_offsets[k])));
    if (created)
        PHYSICS(world, steer_cloth, character->cloths[index], character->view.transform.position,
                character->cloth_world_targets + first, true);
    su_steer_cloths(world, character, false);
}

void su_refit_cloths(sunder_world *world, world_character *character)
{
    for (uint32_t i = 0, first = 0; character->cloths && i < character->part->cloths.count;
         first += character->part->cloths.items[i++].vertex_count) {
        const sunder_cloth *remaining = &character->live->info.part->cloths.items[i];
        bool wanted =
            remaining->binding_count && !has_lost_all_pins(character, &character->part->cloths.items[i]);
        if (character->cloths[i] && (!wanted || remaining->edge_count != character->cloth_edge_counts[i])) {
            PHYSICS(world, destroy_body, character->cloths[i]);
            character->cloths[i] = 0;
        }
        if (wanted && !character->cloths[i])
            recreate_cloth_body(world, character, i, first);
    }
}

void su_steer_cloths(sunder_world *world, world_character *character, bool jump)
{
    if (!character->cloths)
        return;
    skin_cloth_world_targets(character, character->matrices);
    for (uint32_t i = 0, first = 0; i < character->part->cloths.count;
         first += character->part->cloths.items[i++].vertex_count)
        if (character->cloths[i])
            PHYSICS(world, steer_cloth, character->cloths[i], character->view.transform.position,
                    character->cloth_world_targets + first, jump);
    if (jump)
        memset(character->cloth_offsets, 0,
               character->part->info.cloth_vertex_count * sizeof *character->cloth_offsets);
}

static void read_character_cloths(sunder_world *world, world_character *character)
{
    for (uint32_t i = 0, first = 0; character->cloths && i < character->part->cloths.count;
         first += character->part->cloths.items[i++].vertex_count) {
        if (character->cloths[i])
            PHYSICS(world, read_cloth, character->cloths[i], character->view.transform.position,
                    character->cloth_offsets + first);
        for (uint32_t k = first; k < first + character->part->cloths.items[i].vertex_count; k++) {
            dvec3 offset =
                sub(to_dvec3(character->cloth_offsets[k]), to_dvec3(character->cloth_world_targets[k]));
            character->cloth_offsets[k] =
                to_vec3(character->cloths[i] && is_in_range(offset) ? offset : splat(0));
        }
    }
}

void su_read_all_cloths(sunder_world *world)
{
    for (uint32_t i = 0; i < world->characters->all.count; i++)
        read_character_cloths(world, world->characters->all.items[i]);
}

void su_update_cloth_view(world_character *character)
{
    if (!character->part->cloths.count)
        return;
    skin_cloth_targets(character, character->matrices);
    for (uint32_t i = 0; i < character->part->info.cloth_vertex_count; i++)
        character->cloth_positions[i] = to_vec3(add_scaled(
            to_dvec3(character->cloth_targets[i]),
            inverse_rotate(character->view.transform.rotation, to_dvec3(character->cloth_offsets[i])),
            1 / character->view.transform.scale));
}
