// Merges skeletons by bone name, and joints by their inverse bind matrices.
#include "merge/merge.h"

// Two joints are the same if they move no vertex apart by more than this fraction of the mesh's size. Files
// store bind matrices to about this precision.
#define BIND_TOLERANCE 2e-5

typedef ARRAY(sunder_bone) bone_array;

// Two bones are different ones if their offsets from their parents differ by more than this fraction.
#define OFFSET_TOLERANCE 0.01

// Flags the bones that the merged skeleton lacks, except helpers with no joint and no flagged child. In a
// file of clips, the nodes above the shared bones count as helpers. `is_above` starts as all false.
static void find_missing_bones(const merge_input *input, bool *needed, bool *is_above)
{
    const sunder_skeleton_info *info = &input->part->skeleton->info;
    bool has_only_clips = !input->part->vertex_count && !input->part->physics;
    for (uint32_t i = 0; i < input->part->joints.count; i++)
        needed[input->part->joints.items[i].bone] = true;
    for (uint32_t i = info->bone_count; i-- > 0;) {
        bool is_shared = input->bones[i].bone != NONE;
        needed[i] =
            !is_shared && (needed[i] || !(info->bones[i].is_helper || (has_only_clips && is_above[i])));
        if (info->bones[i].parent != NONE) {
            needed[info->bones[i].parent] |= needed[i];
            is_above[info->bones[i].parent] |= is_shared || is_above[i];
        }
    }
}

static sunder_result add_extra_bones(merge_state *merge, merge_input *input, bone_array *bones)
{
    const sunder_skeleton_info *info = &input->part->skeleton->info;
    bool *needed;
    TRY(ALLOCATE_ZERO(&merge->scratch, needed, 2 * (size_t)info->bone_count));
    find_missing_bones(input, needed, needed + info->bone_count);
    for (uint32_t i = 0; i < info->bone_count; i++) {
        sunder_bone extra = info->bones[i];
        if (!needed[i])
            continue;
        sunder_bone_link parent =
            extra.parent == NONE ? (sunder_bone_link){NONE, 1, QUAT_IDENTITY} : input->bones[extra.parent];
        extra.parent = parent.bone;
        affine to_parent = link_transform(&parent);
        extra.rest.translation = to_vec3(affine_point(&to_parent, to_dvec3(extra.rest.translation)));
        if (is_link_rotated(&parent))
            extra.rest.rotation = quat_mul(parent.rotation, extra.rest.rotation);
        input->bones[i] = (sunder_bone_link){bones->count, parent.scale, QUAT_IDENTITY};
        TRY(PUSH(&merge->scratch, bones, extra));
    }
    return SUNDER_OK;
}

// Whether an earlier input has added a bone with the name of one of this input's, but at another place.
static bool has_misplaced_bone(const merge_state *merge, const merge_input *input)
{
    const sunder_skeleton_info *info = &input->part->skeleton->info, *merged = &merge->merged->skeleton->info;
    for (uint32_t i = 0; i < info->bone_count; i++) {
        uint32_t bone = input->bones[i].bone, parent = info->bones[i].parent;
        if (bone < merge->inputs->bone_end || bone >= input[-1].bone_end || parent == NONE ||
            input->bones[parent].bone != merged->bones[bone].parent)
            continue;
        affine to_parent = link_transform(&input->bones[parent]);
        dvec3 wanted = affine_point(&to_parent, to_dvec3(info->rest_pose[i].translation)),
              found = to_dvec3(merged->rest_pose[bone].translation);
        if (length(sub(wanted, found)) > OFFSET_TOLERANCE * length(wanted))
            return true;
    }
    return false;
}

// Binds an input to bones that the leader lacks so that it rests where it would on the leader alone. Two wigs
// may both have a bone "hair", which must not pull the second into the shape of the first.
static sunder_result keep_shape_on_extra_bones(merge_state *merge, merge_input *input)
{
    const sunder_skeleton *skeleton = input->part->skeleton;
    const sunder_matrix *merged_rest = merge->merged->skeleton->info.rest_matrices;
    uint32_t count = skeleton->info.bone_count;
    sunder_bone_link *links = su_copy(&merge->scratch, input->bones, count, sizeof *links);
    sunder_matrix *alone;
    TRY(ALLOCATED(links));
    TRY(ALLOCATE(&merge->scratch, alone, count));
    TRY(ALLOCATE(&merge->scratch, input->bone_maps, count));
    for (uint32_t i = 0; i < count; i++)
        links[i].bone = links[i].bone < merge->inputs->bone_end ? links[i].bone : NONE;
    sunder_skeleton_follow(skeleton, links, merged_rest, NULL, alone);
    for (uint32_t i = 0; i < count; i++)
        input->bone_maps[i] =
            links[i].bone == input->bones[i].bone
                ? link_transform(&links[i])
                : affine_mul(affine_inverse(affine_from_matrix(&merged_rest[input->bones[i].bone])),
                             affine_from_matrix(&alone[i]));
    return SUNDER_OK;
}

sunder_result su_merge_skeletons(merge_state *merge)
{
    const sunder_skeleton *leader = merge->inputs[0].part->skeleton, *current = leader;
    bone_array bones = {0};
    for (uint32_t i = 0; i < current->info.bone_count; i++)
        TRY(PUSH(&merge->scratch, &bones, current->info.bones[i]));
    for (uint32_t i = 0; i < merge->input_count; i++) {
        merge_input *input = &merge->inputs[i];
        const sunder_skeleton *follower = input->part->skeleton;
        TRY(ALLOCATE(&merge->scratch, input->bones, follower->info.bone_count));
        // A skeleton with the leader's names and parents is linked by index, which works with repeated names.
        const sunder_skeleton *target = follower->hash == leader->hash ? leader : current;
        // Namespaces keep the extra bones of two meshes apart, but clips may animate any bone.
        uint32_t namespace_end = input->part->vertex_count ? leader->info.bone_count : NONE;
        sunder_result result =
            su_link_skeletons(merge->context, follower, target, namespace_end, input->bones);
        if (result == SUNDER_INVALID_ARGUMENT)
            return FAIL(merge->context, result, "part %u does not fit: %s", i + 1,
                        sunder_error_message(merge->context));
        TRY(result);
        TRY(add_extra_bones(merge, input, &bones));
        input->bone_end = bones.count;
        if (i && bones.count == current->info.bone_count)
            continue;
        sunder_skeleton *grown;
        TRY(sunder_skeleton_create(merge->context, bones.items, bones.count, &grown));
        sunder_skeleton_destroy(merge->merged->skeleton);
        current = merge->merged->skeleton = grown;
    }
    for (merge_input *input = merge->inputs + 1; input < merge->inputs + merge->input_count; input++)
        TRY(has_misplaced_bone(merge, input) ? keep_shape_on_extra_bones(merge, input) : SUNDER_OK);
    return SUNDER_OK;
}

// Returns a joint's inverse bind matrix in the merged bone's space.
static affine scaled_inverse_bind(const merge_input *input, const sunder_joint *joint)
{
    return affine_mul(input->bone_maps ? input->bone_maps[joint->bone]
                                       : link_transform(&input->bones[joint->bone]),
                      affine_from_matrix(&joint->inverse_bind));
}

// Whether two inverse bind matrices are the same within BIND_TOLERANCE, for a mesh of this size.
static bool joints_agree(affine a, affine b, double max_coordinate)
{
    double size = max_component((dvec3){length(a.linear.x), length(a.linear.y), length(a.linear.z)});
    double difference = length(sub(a.linear.x, b.linear.x)) + length(sub(a.linear.y, b.linear.y)) +
                        length(sub(a.linear.z, b.linear.z));
    return difference * max_coordinate + length(sub(a.offset, b.offset)) <=
           BIND_TOLERANCE * size * max_coordinate;
}

// Chooses the map from an input's mesh space to the merged one. Any map keeps the posed vertices, if the
// joints take its inverse. The best one makes a joint equal to an existing joint, preferably a used one.
// Failing that, the map makes the two meshes agree in the rest pose.
static affine choose_rebinding(const merge_state *merge, const merge_input *input,
                               const uint32_t *first_joints)
{
    const sunder_part *merged = merge->merged;
    const sunder_matrix *rest = merged->skeleton->info.rest_matrices;
    const sunder_joint *joints = input->part->joints.items, *first = merged->joints.items;
    for (int min_used = 2; min_used >= 0; min_used--) {
        for (uint32_t i = 0; i < input->part->joints.count; i++) {
            uint32_t existing = first_joints[input->bones[joints[i].bone].bone];
            if (existing != NONE &&
                merged->joints_used.items[existing] + input->part->joints_used.items[i] >= min_used)
                return affine_mul(affine_inverse(affine_from_matrix(&first[existing].inverse_bind)),
                                  scaled_inverse_bind(input, &joints[i]));
        }
    }
    affine at_rest = affine_mul(affine_from_matrix(&rest[input->bones[joints->bone].bone]),
                                scaled_inverse_bind(input, joints));
    if (first)
        return affine_mul(affine_inverse(affine_mul(affine_from_matrix(&rest[first->bone]),
                                                    affine_from_matrix(&first->inverse_bind))),
                          at_rest);
    // The first skin keeps its own space, unless that is not in metres.
    bool is_in_metres = fabs(matrix_determinant(at_rest.linear) - 1) < 0.5;
    return input->part->joints.count > 1 && is_in_metres ? AFFINE_IDENTITY : at_rest;
}

// Maps each of an input's joints to an equal merged joint, or adds one. The merged joints of a bone form a
// linked list: `first_joints` has each bone's head, and `next_joints` each joint's successor.
static sunder_result add_joints(merge_state *merge, merge_input *input, uint32_t *first_joints,
                                index_array *next_joints)
{
    sunder_part *merged = merge->merged;
    if (!input->part->joints.count)
        return SUNDER_OK;
    affine rebinding = choose_rebinding(merge, input, first_joints);
    input->is_rebound = affine_is_finite(rebinding) && matrix_determinant(rebinding.linear) != 0 &&
                        !joints_agree(AFFINE_IDENTITY, rebinding, input->part->max_coordinate);
    input->rebinding = input->is_rebound ? rebinding : AFFINE_IDENTITY;
    affine inverse_rebinding = affine_inverse(input->rebinding);
    const matrix *linear = &input->rebinding.linear;
    dvec3 row_sums = add(add(absolute(linear->x), absolute(linear->y)), absolute(linear->z));
    double max_coordinate =
        max_component(add_scaled(absolute(input->rebinding.offset), row_sums, input->part->max_coordinate));
    merged->max_coordinate = maximum(merged->max_coordinate, max_coordinate);

    TRY(ALLOCATE(&merge->scratch, input->joints, input->part->joints.count));
    for (uint32_t i = 0; i < input->part->joints.count; i++) {
        const sunder_joint *joint = &input->part->joints.items[i];
        uint32_t bone = input->bones[joint->bone].bone, *link = &first_joints[bone];
        bool used = input->part->joints_used.items[i];
        if (!used && *link != NONE)
            continue;
        affine bind = affine_mul(scaled_inverse_bind(input, joint), inverse_rebinding);
        TRY(RESERVE(&merge->scratch, next_joints, 1u));
        while (*link != NONE && merged->joints_used.items[*link] &&
               !joints_agree(bind, affine_from_matrix(&merged->joints.items[*link].inverse_bind),
                             max_coordinate))
            link = &next_joints->items[*link];
        if (*link == NONE) {
            REQUIRE(merge->context, merged->joints.count < MAX_JOINTS, "the parts have more than %d joints",
                    MAX_JOINTS);
            TRY(EXTEND(&merged->memory, &merged->joints, 1u));
            TRY(PUSH(&merged->memory, &merged->joints_used, false));
            *link = next_joints->count;
            next_joints->items[next_joints->count++] = NONE;
        }
        if (!merged->joints_used.items[*link])
            merged->joints.items[*link] = (sunder_joint){bone, affine_to_matrix(bind)};
        merged->joints_used.items[*link] |= used;
        input->joints[i] = (uint16_t)*link;
    }
    return SUNDER_OK;
}

sunder_result su_merge_joints(merge_state *merge)
{
    uint32_t *first_joints;
    index_array next_joints = {0};
    TRY(ALLOCATE_NONE(&merge->scratch, first_joints, merge->merged->skeleton->info.bone_count));
    for (uint32_t i = 0; i < merge->input_count; i++)
        TRY(add_joints(merge, &merge->inputs[i], first_joints, &next_joints));
    return SUNDER_OK;
}
