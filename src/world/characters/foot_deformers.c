// An animated character's footprints: a hull deformer on each bone that has skin near the ground at rest.
#include "snow/gait.h"
#include "world/characters/characters.h"

// Skin within this fraction of a character's height from its lowest point belongs to a foot.
#define FOOT_HEIGHT_FRACTION 0.1

// In metres. A leg rocks in its footprint, which widens the top.
#define FOOT_SOFTNESS 0.04

static sunder_result add_foot_deformer(sunder_world *world, world_character *character, uint32_t bone,
                                       const vec3_array *points, double height)
{
    sunder_shape_desc shape = {SUNDER_SHAPE_HULL, .points = points->items, .point_count = points->count};
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    desc.shape = &shape;
    desc.softness = FOOT_SOFTNESS;
    desc.figure_height = height;
    TRY(PUSH(&character->memory, &character->foot_deformers, (foot_deformer){.bone = bone}));
    foot_deformer *added = END_OF(character->foot_deformers) - 1;
    sunder_result result = sunder_deformer_create(world->context, &desc, &added->deformer);
    // Flat points make no hull.
    character->foot_deformers.count -= result != SUNDER_OK;
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_OK : result;
}

static sunder_result fit_foot_deformers(sunder_world *world, world_character *character, arena *scratch)
{
    const sunder_part *part = character->part;
    sunder_vec3 *rest;
    uint32_t *bones;
    box bounds = empty_box();
    TRY(su_skin_rest_pose(world->context, scratch, part, &rest, NULL));
    TRY(ALLOCATE_NONE(scratch, bones, part->vertex_count));
    for (uint32_t i = 0; i < part->indices.count; i++)
        bounds = box_including(bounds, to_dvec3(rest[part->indices.items[i]]));
    for (uint32_t i = 0; i < part->indices.count; i++)
        if (rest[part->indices.items[i]].y <= bounds.min.y + FOOT_HEIGHT_FRACTION * box_extent(bounds).y)
            bones[part->indices.items[i]] = main_bone(part, part->indices.items[i]);
    groups by_bone;
    vec3_array points = {0};
    TRY(su_group(scratch, bones, sizeof *bones, part->vertex_count, part->skeleton->info.bone_count,
                 &by_bone));
    for (uint32_t bone = 0; bone < part->skeleton->info.bone_count; bone++) {
        transform frame = rigid_part_of_matrix(&part->skeleton->info.rest_matrices[bone]);
        points.count = 0;
        const uint32_t *vertices = group_members(&by_bone, bone);
        for (uint32_t i = 0; i < group_size(&by_bone, bone); i++)
            TRY(PUSH(scratch, &points,
                     to_vec3(inverse_transform_point(&frame, to_dvec3(rest[vertices[i]])))));
        TRY(points.count >= 4 ? add_foot_deformer(world, character, bone, &points, box_extent(bounds).y)
                              : SUNDER_OK);
    }
    return SUNDER_OK;
}

sunder_result su_create_foot_deformers(sunder_world *world, world_character *character)
{
    arena scratch = arena_like(&world->memory);
    return release_after(&scratch, fit_foot_deformers(world, character, &scratch));
}

void su_destroy_foot_deformers(sunder_world *world, world_character *character)
{
    su_lift_foot_deformers(world, character);
    for (uint32_t i = 0; i < character->foot_deformers.count; i++)
        sunder_deformer_destroy(character->foot_deformers.items[i].deformer);
}

void su_lift_foot_deformers(sunder_world *world, world_character *character)
{
    for (uint32_t i = 0; i < character->foot_deformers.count; i++)
        sunder_snow_lift(NULL, world->desc.snow, character->foot_deformers.items[i].deformer);
}

// How far a foot has moved since its last press.
static dvec3 foot_motion(const world_character *character, const foot_deformer *foot)
{
    return foot->deformer->is_placed
               ? sub(bone_body_pose(character, foot->bone).position, foot->deformer->pose.position)
               : splat(0);
}

// `travel` is the mean motion of the character's feet.
static void press_foot_deformer(sunder_world *world, const world_character *character, foot_deformer *foot,
                                dvec3 travel)
{
    if (character->view.is_ragdoll ||
        (character->live && sunder_character_is_gone(character->live, foot->bone))) {
        track_result(world, sunder_snow_lift(world->context, world->desc.snow, foot->deformer));
        return;
    }
    transform frame = bone_body_pose(character, foot->bone);
    frame.scale = character->view.transform.scale;
    dvec3 position = affine_from_matrix(&character->matrices[foot->bone]).offset;
    // Where a game moves the figure on as a clip with root motion loops, the foot stays in its place in the
    // world.
    bool jumps = su_is_pose_jump(foot->deformer, frame.scale,
                                 minimum(length(sub(position, foot->model_position)),
                                         length(foot_motion(character, foot)) / frame.scale));
    if (!jumps && !same_point(position, foot->model_position))
        su_swing_foot(foot->deformer, foot_motion(character, foot), travel);
    foot->model_position = position;
    track_press_result(
        world, sunder_snow_press(world->context, world->desc.snow, foot->deformer, &frame, jumps, NULL));
}

void su_press_all_feet(sunder_world *world)
{
    for (uint32_t i = 0; i < world->characters->all.count; i++) {
        const world_character *character = world->characters->all.items[i];
        foot_deformer *feet = character->foot_deformers.items;
        dvec3 travel = splat(0);
        for (uint32_t k = 0; k < character->foot_deformers.count; k++)
            travel =
                add_scaled(travel, foot_motion(character, &feet[k]), 1.0 / character->foot_deformers.count);
        for (uint32_t k = 0; k < character->foot_deformers.count; k++)
            press_foot_deformer(world, character, &feet[k], travel);
    }
}
