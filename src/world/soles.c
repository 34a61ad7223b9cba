// The prints of an animated character: a hull on each bone that has skin near the ground when it is at rest.
#include "snow/deformer.h"
#include "world/performer.h"

// Of its height.
#define SOLE_SHARE 0.1

// In metres. A leg rocks in its hole, and widens the top.
#define SOLE_SOFTNESS 0.04

static sunder_result add_sole(sunder_world *world, performer *own, uint32_t bone, const vec3_array *points)
{
    sunder_shape_desc shape = {sizeof shape, SUNDER_SHAPE_HULL, .points = points->items,
                               .point_count = points->count};
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    desc.shape = &shape;
    desc.softness = SOLE_SOFTNESS;
    TRY(PUSH(&own->memory, &own->soles, (sole){bone, NULL}));
    sunder_result result =
        sunder_deformer_create(world->context, &desc, &own->soles.items[own->soles.count - 1].tool);
    // Flat points make no hull.
    own->soles.count -= result != SUNDER_OK;
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_OK : result;
}

static sunder_result find_soles(sunder_world *world, performer *own, arena *scratch)
{
    const sunder_part *part = own->part;
    sunder_vec3 *rest;
    uint32_t *bones;
    box bounds = empty_box();
    TRY(su_rest_positions(world->context, scratch, part, &rest, NULL));
    TRY(ALLOCATE_NONE(scratch, bones, part->vertex_count));
    for (uint32_t i = 0; i < part->indices.count; i++)
        bounds = box_including(bounds, widen(rest[part->indices.items[i]]));
    for (uint32_t i = 0; i < part->indices.count; i++)
        if (rest[part->indices.items[i]].y <= bounds.min.y + SOLE_SHARE * box_extent(bounds).y)
            bones[part->indices.items[i]] = main_bone(part, part->indices.items[i]);
    groups by_bone;
    vec3_array points = {0};
    TRY(su_group(scratch, bones, sizeof *bones, part->vertex_count, part->skeleton->info.bone_count,
                 &by_bone));
    for (uint32_t bone = 0; bone < part->skeleton->info.bone_count; bone++) {
        transform frame = frame_of_bone(&part->skeleton->info.rest_matrices[bone]);
        points.count = 0;
        for (uint32_t i = 0; i < group_size(&by_bone, bone); i++)
            TRY(PUSH(scratch, &points,
                     narrow(unplace(&frame, widen(rest[group_members(&by_bone, bone)[i]])))));
        TRY(points.count >= 4 ? add_sole(world, own, bone, &points) : SUNDER_OK);
    }
    return SUNDER_OK;
}

sunder_result su_make_soles(sunder_world *world, performer *own)
{
    arena scratch = arena_like(&world->memory);
    return release_after(&scratch, find_soles(world, own, &scratch));
}

void su_destroy_soles(sunder_world *world, performer *own)
{
    su_lift_soles(world, own);
    for (uint32_t i = 0; i < own->soles.count; i++)
        sunder_deformer_destroy(own->soles.items[i].tool);
}

void su_lift_soles(sunder_world *world, performer *own)
{
    for (uint32_t i = 0; i < own->soles.count; i++)
        sunder_snow_lift(NULL, world->desc.snow, own->soles.items[i].tool);
}

void su_press_soles(sunder_world *world, performer *own)
{
    for (const sole *foot = own->soles.items; foot < END_OF(own->soles); foot++) {
        if (own->view.is_ragdoll ||
            (own->character && sunder_character_is_gone(own->character, foot->bone))) {
            attempt(world, sunder_snow_lift(world->context, world->desc.snow, foot->tool));
            continue;
        }
        transform frame = frame_in_world(own, foot->bone);
        frame.scale = own->view.transform.scale;
        press_went_well(world,
                        sunder_snow_press(world->context, world->desc.snow, foot->tool, &frame, false, NULL));
    }
}
