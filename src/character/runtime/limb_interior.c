// What a limb remembers of its character's inside, so that a slice of it shows the same layers and bones.
#include "character/runtime/limb.h"

static double bone_length_squared(const sunder_vec3 ends[2])
{
    return distance_squared(to_dvec3(ends[0]), to_dvec3(ends[1]));
}

void su_add_limb_bones(limb_builder *builder, const bone_segment *bones, uint32_t count, box bounds)
{
    limb_interior *interior = &builder->slot->interior;
    for (uint32_t bone = 0; bone < count; bone++) {
        const dvec3 ends[2] = {sub(bones[bone].from, builder->centre), sub(bones[bone].to, builder->centre)};
        if (!is_in_range(ends[0]) || !is_in_range(ends[1]) || !boxes_overlap(bounds, box_of_points(ends, 2)))
            continue;
        uint32_t at = interior->bone_count;
        if (at == MAX_INTERIOR_BONES) {
            for (uint32_t i = at = 0; i < MAX_INTERIOR_BONES; i++)
                at = bone_length_squared(interior->bones[i]) < bone_length_squared(interior->bones[at]) ? i
                                                                                                        : at;
            if (bone_length_squared(interior->bones[at]) >= distance_squared(ends[0], ends[1]))
                continue;
        }
        interior->bones[at][0] = to_vec3(ends[0]);
        interior->bones[at][1] = to_vec3(ends[1]);
        interior->bone_count = max_u32(interior->bone_count, at + 1);
    }
}

// A bone moves with the segment of a jointed limb whose pivot is nearest to its start.
bone_segment su_pose_limb_bone(const limb_slot *slot, const sunder_matrix *palette, uint32_t index)
{
    dvec3 from = to_dvec3(slot->interior.bones[index][0]), to = to_dvec3(slot->interior.bones[index][1]);
    const limb_segment *segments = slot->rig.segments;
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < slot->limb.bone_count; i++)
        if (distance_squared(to_dvec3(segments[i].pivot), from) <
            distance_squared(to_dvec3(segments[nearest].pivot), from))
            nearest = i;
    affine pose = affine_from_matrix(&palette[nearest]);
    return (bone_segment){affine_point(&pose, from), affine_point(&pose, to)};
}

void su_code_limb_interior(codec *stream, limb_interior *interior)
{
    su_code_bool(stream, &interior->tissues.is_machine);
    CODE_FLOATS(stream, interior->tissues.blood);
    su_expect(stream, box_contains((box){splat(0), splat(1)}, (box){to_dvec3(interior->tissues.blood),
                                                                    to_dvec3(interior->tissues.blood)}));
    su_code_small(stream, &interior->bone_count, MAX_INTERIOR_BONES + 1);
    for (uint32_t i = 0; i < interior->bone_count; i++) {
        su_code(stream, interior->bones[i], sizeof(float), 6);
        su_expect(stream, is_in_range(to_dvec3(interior->bones[i][0])) &&
                              is_in_range(to_dvec3(interior->bones[i][1])));
    }
}
