// Works out how a clip's keys must change on a skeleton of other proportions. Rotations carry over. A bone
// keeps the leader's length, and what the clip adds to that is scaled by the ratio of the legs' lengths.
#include "merge/retarget.h"

// A translation that varies by less than this fraction of its length is a bone's length, and not a motion.
#define STILL_FRACTION 0.02

// Lengths that differ by less than this fraction are equal.
#define LENGTH_TOLERANCE 1e-3

// A bone is part of a leg if it drops by more than this fraction of its length.
#define MIN_LEG_STEEPNESS 0.7

// A rest pose stands as the leader's does if the steepness of their legs differs by less than this.
#define STANCE_TOLERANCE 0.05

// A bone is at the origin if it is within this fraction of the skeleton's size.
#define ORIGIN_FRACTION 0.05

// Flags the merged bones that move freely, as hips, IK targets and feet on the root do: no bone above them is
// a part of the body. The translation of any other bone is the length of its parent.
static sunder_result find_free_bones(merge_state *merge, bool **result)
{
    const sunder_part *part = merge->merged;
    const sunder_skeleton_info *skeleton = &part->skeleton->info;
    bool *is_free, *has_skin;
    uint32_t *child_counts;
    TRY(ALLOCATE(&merge->scratch, is_free, skeleton->bone_count));
    TRY(ALLOCATE_ZERO(&merge->scratch, has_skin, skeleton->bone_count));
    TRY(ALLOCATE_ZERO(&merge->scratch, child_counts, skeleton->bone_count));
    for (uint32_t i = 0; i < part->vertex_count; i++)
        has_skin[main_bone(part, i)] = true;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        if (skeleton->bones[i].parent != NONE)
            child_counts[skeleton->bones[i].parent]++;
    double near = ORIGIN_FRACTION * box_max_extent(su_skeleton_bounds(part->skeleton));
    for (uint32_t i = 0; i < skeleton->bone_count; i++) {
        uint32_t parent = skeleton->bones[i].parent;
        is_free[i] =
            parent == NONE ||
            (is_free[parent] &&
             (skeleton->bones[parent].is_helper || (!has_skin[parent] && child_counts[parent] == 1) ||
              (!has_skin[parent] && length(rest_position(part->skeleton, parent)) <= near)));
    }
    *result = is_free;
    return SUNDER_OK;
}

// A file of clips has no skin to tie its rest pose to them, and its rest pose may be another skeleton's. So a
// translation that is the same in all its clips is taken as the bone's length.
static sunder_result read_lengths_from_clips(arena *memory, retargeter *retarget, const bool *is_free)
{
    const sunder_part *part = retarget->input->part;
    uint32_t bone_count = part->skeleton->info.bone_count, *clip_counts;
    box *ranges;
    TRY(ALLOCATE(memory, ranges, bone_count));
    TRY(ALLOCATE_ZERO(memory, clip_counts, bone_count));
    for (const sunder_clip *clip = part->clips.items; clip < END_OF(part->clips); clip++) {
        for (uint32_t i = 0; i < clip->channel_count; i++) {
            const sunder_clip_channel *channel = &clip->channels[i];
            if (channel->property != SUNDER_PROPERTY_TRANSLATION)
                continue;
            box *range = &ranges[channel->target];
            *range = clip_counts[channel->target]++ ? *range : empty_box();
            for (uint32_t key = 0; key < channel->track.key_count; key++)
                *range = box_including(*range, load3(key_value_at(&channel->track, key)));
        }
    }
    for (uint32_t i = 0; i < bone_count; i++) {
        uint32_t match = retarget->pair.matches[i];
        if (match != NONE && !is_free[match] && clip_counts[i] >= part->clips.count &&
            box_max_extent(ranges[i]) <= STILL_FRACTION * length(box_centre(ranges[i])))
            retarget->reference[i].translation = to_vec3(box_centre(ranges[i]));
    }
    return SUNDER_OK;
}

// A chain of bones that runs down the leader. Each array has the input's figure, and then the leader's.
typedef struct leg_measure {
    double lengths[2];
    double drops[2]; // In the rest poses.
} leg_measure;

// Measures the longest such chain that ends in the lowest third of the leader.
static sunder_result measure_leg(arena *memory, const retargeter *retarget, const bool *is_free,
                                 leg_measure *leg)
{
    const skeleton_pair *pair = &retarget->pair;
    box bounds = su_skeleton_bounds(pair->leader);
    leg_measure *chains;
    dvec3 offsets[2];
    TRY(ALLOCATE_ZERO(memory, chains, pair->follower->info.bone_count));
    *leg = (leg_measure){0};
    for (uint32_t i = 0; i < pair->follower->info.bone_count; i++) {
        if (!su_get_bone_offsets(pair, i, offsets) || is_free[pair->matches[i]] ||
            -offsets[1].y < MIN_LEG_STEEPNESS * length(offsets[1]))
            continue;
        const leg_measure *above = &chains[pair->ancestors[i]];
        dvec3 in_clips = sub(load3(retarget->matrices[i].columns[3]),
                             load3(retarget->matrices[pair->ancestors[i]].columns[3]));
        chains[i] =
            (leg_measure){{above->lengths[0] + length(in_clips), above->lengths[1] + length(offsets[1])},
                          {above->drops[0] - offsets[0].y, above->drops[1] - offsets[1].y}};
        bool is_low =
            3 * (rest_position(pair->leader, pair->matches[i]).y - bounds.min.y) <= box_extent(bounds).y;
        if (is_low && chains[i].lengths[1] > leg->lengths[1])
            *leg = chains[i];
    }
    return SUNDER_OK;
}

// For a figure without legs: compares the heights of the first bone that is off the ground, or else the
// lengths of all the bones.
static double compare_sizes(const skeleton_pair *pair)
{
    double lengths[2] = {0, 0}, lowest[2] = {box_max_extent(su_skeleton_bounds(pair->follower)),
                                             box_max_extent(su_skeleton_bounds(pair->leader))};
    dvec3 offsets[2];
    for (uint32_t i = 0; i < pair->follower->info.bone_count; i++) {
        if (pair->matches[i] == NONE)
            continue;
        double from = rest_position(pair->follower, i).y,
               to = rest_position(pair->leader, pair->matches[i]).y;
        if (from > ORIGIN_FRACTION * lowest[0] && to > ORIGIN_FRACTION * lowest[1])
            return to / from;
        for (int k = 0; k < 2 && su_get_bone_offsets(pair, i, offsets); k++)
            lengths[k] += length(offsets[k]);
    }
    return lengths[0] > 0 ? lengths[1] / lengths[0] : 1;
}

// Returns the map from the space of a shared bone's parent in the input to that of its merged parent.
static affine map_to_merged_parent(const retargeter *retarget, uint32_t bone, quat heading)
{
    const sunder_skeleton_info *merged = &retarget->pair.leader->info;
    uint32_t parent = retarget->pair.follower->info.bones[bone].parent,
             ancestor = retarget->pair.ancestors[bone],
             merged_parent = merged->bones[retarget->pair.matches[bone]].parent;
    affine mapping = parent == NONE ? AFFINE_IDENTITY : affine_from_matrix(&retarget->matrices[parent]);
    if (ancestor == NONE) {
        mapping = affine_mul((affine){rotation_matrix(heading), splat(0)}, mapping);
    } else {
        const sunder_bone_link *link = &retarget->input->bones[ancestor];
        mapping =
            ancestor == parent
                ? AFFINE_IDENTITY
                : affine_mul(affine_inverse(affine_from_matrix(&retarget->matrices[ancestor])), mapping);
        mapping = affine_mul(link_transform(link), mapping);
        if (link->bone == merged_parent)
            return mapping;
        mapping = affine_mul(affine_from_matrix(&merged->rest_matrices[link->bone]), mapping);
    }
    return merged_parent == NONE
               ? mapping
               : affine_mul(affine_inverse(affine_from_matrix(&merged->rest_matrices[merged_parent])),
                            mapping);
}

static double scale_factor(float from, float to)
{
    return from != 0 && to != 0 ? (double)to / from : 1;
}

// With `is_relative`, the reference pose maps to the leader's rest pose. Otherwise places are only scaled.
static bone_retarget fit_shared_bone(const retargeter *retarget, uint32_t bone, affine to_parent,
                                     double ratio, bool is_relative)
{
    const sunder_bone_link *link = &retarget->input->bones[bone];
    const sunder_bone_pose *from = &retarget->reference[bone],
                           *to = &retarget->pair.leader->info.rest_pose[link->bone];
    matrix linear = matrix_scale(to_parent.linear, ratio);
    return (bone_retarget){
        linear,
        is_relative ? sub(to_dvec3(to->translation), matrix_apply(&linear, to_dvec3(from->translation)))
                    : to_parent.offset,
        rigid_part(to_parent).rotation,
        quat_conjugate(link->rotation),
        {scale_factor(from->scale.x, to->scale.x), scale_factor(from->scale.y, to->scale.y),
         scale_factor(from->scale.z, to->scale.z)}};
}

static sunder_result fit_bones(arena *memory, retargeter *retarget, const bool *is_free)
{
    const skeleton_pair *pair = &retarget->pair;
    leg_measure leg;
    TRY(measure_leg(memory, retarget, is_free, &leg));
    TRY(ALLOCATE(memory, retarget->bones, pair->follower->info.bone_count));
    double ratio = leg.lengths[0] > 0 ? leg.lengths[1] / leg.lengths[0] : compare_sizes(pair);
    ratio = is_positive(ratio) && fabs(ratio - 1) > LENGTH_TOLERANCE ? ratio : 1;
    // The rest pose of a file of clips may be a frame of one, which does not tell how high the hips stand.
    bool is_standing =
        retarget->input->part->vertex_count ||
        (ratio != 1 && fabs(leg.drops[0] * ratio - leg.drops[1]) <= STANCE_TOLERANCE * leg.lengths[1]);
    quat heading = su_find_heading(pair);
    for (uint32_t i = 0; i < pair->follower->info.bone_count; i++) {
        uint32_t parent = pair->follower->info.bones[i].parent;
        if (pair->matches[i] != NONE) {
            retarget->bones[i] = fit_shared_bone(retarget, i, map_to_merged_parent(retarget, i, heading),
                                                 ratio, is_standing || !is_free[pair->matches[i]]);
            continue;
        }
        sunder_bone_link link =
            parent == NONE ? (sunder_bone_link){NONE, 1, QUAT_IDENTITY} : retarget->input->bones[parent];
        retarget->bones[i] =
            (bone_retarget){link_transform(&link).linear, splat(0), link.rotation, QUAT_IDENTITY, splat(1)};
    }
    return SUNDER_OK;
}

sunder_result su_create_retargeter(merge_state *merge, const merge_input *input, retargeter *retarget)
{
    const sunder_skeleton *skeleton = input->part->skeleton;
    uint32_t count = skeleton->info.bone_count, *matches;
    arena *memory = &merge->scratch;
    *retarget = (retargeter){input, .pair = {skeleton, .leader = merge->merged->skeleton}};
    if (input == merge->inputs ||
        (input->part->vertex_count && su_are_skeletons_equal(skeleton, merge->inputs->part->skeleton)))
        return SUNDER_OK;
    TRY(merge->free_bones ? SUNDER_OK : find_free_bones(merge, &merge->free_bones));
    TRY(ALLOCATE(memory, matches, count));
    for (uint32_t i = 0; i < count; i++)
        matches[i] = input->bones[i].bone < input[-1].bone_end ? input->bones[i].bone : NONE;
    retarget->pair.matches = matches;
    TRY(su_find_shared_ancestors(memory, &retarget->pair));
    TRY(ALLOCATED(retarget->reference =
                      su_copy(memory, skeleton->info.rest_pose, count, sizeof *retarget->reference)));
    TRY(input->part->vertex_count ? SUNDER_OK : read_lengths_from_clips(memory, retarget, merge->free_bones));
    TRY(ALLOCATE(memory, retarget->matrices, count));
    sunder_skeleton_pose(skeleton, retarget->reference, retarget->matrices);
    return fit_bones(memory, retarget, merge->free_bones);
}
