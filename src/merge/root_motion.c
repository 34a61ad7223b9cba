// Finds how far a clip carries the whole figure.
#include "merge/part.h"

// These are fractions of the skeleton's size. A root bone is so near the ground, and must travel so far. Hips
// must travel further, since they also sway.
#define ROOT_FRACTION 0.03
#define SWAY_FRACTION 0.1

// Hips that sink by this fraction of the skeleton's size fall down, and hips that rise by the other climb.
#define FALL_FRACTION 0.25
#define CLIMB_FRACTION 0.6

static bool ends_elsewhere(const sunder_clip *clip, const sunder_clip_channel *channel)
{
    float first[4], last[4];
    if (channel->property != SUNDER_PROPERTY_TRANSLATION)
        return false;
    sunder_track_sample(&channel->track, 0, first);
    sunder_track_sample(&channel->track, clip->duration, last);
    return !same_point(load3(first), load3(last));
}

// Returns the part of a bone's displacement that moves the figure. A root bone on the ground counts in full,
// whereas the height of the hips is mostly a matter of the pose.
static dvec3 travel_of_bone(const sunder_skeleton *skeleton, box bounds, uint32_t bone, dvec3 displacement)
{
    double size = box_max_extent(bounds), height = skeleton->info.rest_matrices[bone].columns[3][1];
    dvec3 level = {displacement.x, 0, displacement.z};
    if (fabs(height) <= ROOT_FRACTION * size || displacement.y > CLIMB_FRACTION * size)
        return length(displacement) > ROOT_FRACTION * size ? displacement : splat(0);
    return displacement.y >= -FALL_FRACTION * size && length(level) > SWAY_FRACTION * size ? level : splat(0);
}

static sunder_result compare_clip_ends(arena *scratch, const sunder_skeleton *skeleton,
                                       const sunder_clip *clip, sunder_root_motion *motion)
{
    uint32_t count = skeleton->info.bone_count, *descendants;
    sunder_bone_pose *pose = su_copy(scratch, skeleton->info.rest_pose, count, sizeof *pose);
    sunder_matrix *ends[2];
    TRY(ALLOCATED(pose));
    TRY(ALLOCATE_ZERO(scratch, descendants, count));
    for (int k = 0; k < 2; k++) {
        TRY(ALLOCATE(scratch, ends[k], count));
        sunder_clip_sample(clip, k * clip->duration, pose, NULL);
        sunder_skeleton_pose(skeleton, pose, ends[k]);
    }
    for (uint32_t i = count; i-- > 0;)
        if (skeleton->info.bones[i].parent != NONE)
            descendants[skeleton->info.bones[i].parent] += descendants[i] + 1;
    box bounds = su_skeleton_bounds(skeleton);
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        uint32_t bone = clip->channels[i].target;
        if (!ends_elsewhere(clip, &clip->channels[i]) || bone > motion->bone ||
            2 * (descendants[bone] + 1) < count)
            continue;
        dvec3 travel = travel_of_bone(skeleton, bounds, bone,
                                      sub(load3(ends[1][bone].columns[3]), load3(ends[0][bone].columns[3])));
        if (is_in_range(travel) && !same_point(travel, splat(0)))
            *motion = (sunder_root_motion){bone, to_vec3(travel)};
    }
    return SUNDER_OK;
}

sunder_result su_find_root_motion(const sunder_part *part, const sunder_clip *clip,
                                  sunder_root_motion *motion)
{
    arena scratch = arena_like(&part->memory);
    *motion = (sunder_root_motion){.bone = NONE};
    for (uint32_t i = 0; i < clip->channel_count; i++)
        if (ends_elsewhere(clip, &clip->channels[i]))
            return release_after(&scratch, compare_clip_ends(&scratch, part->skeleton, clip, motion));
    return SUNDER_OK;
}
