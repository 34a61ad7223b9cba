// Merges skeletons by bone name, and joints by their inverse bind matrices.
#include "merge/merge.h"

// Two joints are the same if they move no vertex apart by more than this fraction of the mesh's size. Files
// store bind matrices to about this precision.
#define BIND_TOLERANCE 2e-5

typedef ARRAY(sunder_bone) bone_array;

// Flags the bones that the merged skeleton lacks, except helpers with no joint and no flagged child.
static void find_missing_bones(const merge_input *input, bool *needed)
{
    const sunder_skeleton_info *info = &input->part->skeleton->info;
    for (uint32_t i = 0; i < input->part->joints.count; i++)
        needed[input->part->joints.items[i].bone] = true;
    for (uint32_t i = info->bone_count; i-- > 0;) {
        needed[i] = input->bones[i].bone == NONE && (needed[i] || !info->bones[i].is_helper);
        if (needed[i] && info->bones[i].parent != NONE)
            needed[info->bones[i].parent] = true;
    }
}

static sunder_result add_extra_bones(merge_state *merge, merge_input *input, bone_array *bones)
{
    const sunder_skeleton_info *info = &input->part->skeleton->info;
    bool *needed;
    TRY(ALLOCATE_ZERO(&merge->scratch, needed, info->bone_count));
    find_missing_bones(input, needed);
    for (uint32_t i = 0; i < info->bone_count; i++) {
        sunder_bone extra = info->bones[i];
        if (!needed[i])
            continue;
        sunder_bone_link parent =
            extra.parent == NONE ? (sunder_bone_link){NONE, 1} : input->bones[extra.parent];
        extra.parent = parent.bone;
        extra.rest.translation = to_vec3(scale(to_dvec3(extra.rest.translation), parent.scale));
        input->bones[i] = (sunder_bone_link){bones->count, parent.scale};
        TRY(PUSH(&merge->scratch, bones, extra));
    }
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
        if (sunder_skeleton_link(merge->context, follower, target, input->bones) != SUNDER_OK)
            return FAIL(merge->context, SUNDER_INVALID_ARGUMENT, "part %u does not fit: %s", i + 1,
                        sunder_error_message(merge->context));
        TRY(add_extra_bones(merge, input, &bones));
        input->bone_end = bones.count;
        if (i && bones.count == current->info.bone_count)
            continue;
        sunder_skeleton *grown;
        TRY(sunder_skeleton_create(merge->context, bones.items, bones.count, &grown));
        sunder_skeleton_destroy(merge->merged->skeleton);
        current = merge->merged->skeleton = grown;
    }
    return SUNDER_OK;
}

// Returns a joint's inverse bind matrix in the merged skeleton's units.
static affine scaled_inverse_bind(const merge_input *input, const sunder_joint *joint)
{
    return affine_mul(affine_scaling(input->bones[joint->bone].scale),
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
