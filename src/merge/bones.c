// Unites skeletons by name, and bind poses by where they put the vertices.
#include "merge/merge.h"

// Two joints are one if they agree to this share of the mesh's size, which is what files store them to.
#define BIND_TOLERANCE 2e-5

typedef ARRAY(sunder_bone) bone_array;

// A bone that the leader lacks comes along unless it is a helper that carries nothing new.
static void find_needed(const merge_member *own, bool *needed)
{
    const sunder_skeleton_info *info = &own->part->skeleton->info;
    for (uint32_t i = 0; i < own->part->joints.count; i++)
        needed[own->part->joints.items[i].bone] = true;
    for (uint32_t i = info->bone_count; i-- > 0;) {
        needed[i] = own->bones[i].bone == NONE && (needed[i] || !info->bones[i].is_helper);
        if (needed[i] && info->bones[i].parent != NONE)
            needed[info->bones[i].parent] = true;
    }
}

static sunder_result add_extra_bones(merger *work, merge_member *own, bone_array *bones)
{
    const sunder_skeleton_info *info = &own->part->skeleton->info;
    bool *needed;
    TRY(ALLOCATE_ZERO(&work->scratch, needed, info->bone_count));
    find_needed(own, needed);
    for (uint32_t i = 0; i < info->bone_count; i++) {
        sunder_bone extra = info->bones[i];
        if (!needed[i])
            continue;
        sunder_bone_link above =
            extra.parent == NONE ? (sunder_bone_link){NONE, 1} : own->bones[extra.parent];
        extra.parent = above.bone;
        extra.rest.translation = to_vec3(scale(to_dvec3(extra.rest.translation), above.scale));
        own->bones[i] = (sunder_bone_link){bones->count, above.scale};
        TRY(PUSH(&work->scratch, bones, extra));
    }
    return SUNDER_OK;
}

sunder_result su_unite_skeletons(merger *work)
{
    const sunder_skeleton *united = work->members[0].part->skeleton;
    bone_array bones = {0};
    for (uint32_t i = 0; i < united->info.bone_count; i++)
        TRY(PUSH(&work->scratch, &bones, united->info.bones[i]));
    for (uint32_t i = 0; i < work->member_count; i++) {
        merge_member *own = &work->members[i];
        TRY(ALLOCATE(&work->scratch, own->bones, own->part->skeleton->info.bone_count));
        // A skeleton like the leader's is linked to that, bone for bone, which also serves where names
        // repeat.
        bool alike = own->part->skeleton->hash == work->members[0].part->skeleton->hash;
        if (sunder_skeleton_link(work->context, own->part->skeleton,
                                 alike ? work->members[0].part->skeleton : united, own->bones) != SUNDER_OK)
            return FAIL(work->context, SUNDER_INVALID_ARGUMENT, "part %u does not fit: %s", i + 1,
                        sunder_error_message(work->context));
        TRY(add_extra_bones(work, own, &bones));
        own->bone_end = bones.count;
        if (i && bones.count == united->info.bone_count)
            continue;
        sunder_skeleton *grown;
        TRY(sunder_skeleton_create(work->context, bones.items, bones.count, &grown));
        sunder_skeleton_destroy(work->made->skeleton);
        united = work->made->skeleton = grown;
    }
    return SUNDER_OK;
}

static affine inverse_bind_of(const merge_member *own, const sunder_joint *joint)
{
    return affine_mul(affine_scaling(own->bones[joint->bone].scale),
                      affine_from_matrix(&joint->inverse_bind));
}

static bool joints_agree(affine a, affine b, double reach)
{
    double size = max_component((dvec3){length(a.linear.x), length(a.linear.y), length(a.linear.z)});
    double apart = length(sub(a.linear.x, b.linear.x)) + length(sub(a.linear.y, b.linear.y)) +
                   length(sub(a.linear.z, b.linear.z));
    return apart * reach + length(sub(a.offset, b.offset)) <= BIND_TOLERANCE * size * reach;
}

// Any map from a member's mesh space to the merged one keeps its posed vertices, if its joints take the
// inverse. The best is that which makes a joint the same as one that is there; failing that, the one that
// agrees at rest.
static affine choose_rebinding(const merger *work, const merge_member *own, const uint32_t *first_joints)
{
    const sunder_part *made = work->made;
    const sunder_matrix *rest = made->skeleton->info.rest_matrices;
    const sunder_joint *joints = own->part->joints.items, *first = made->joints.items;
    for (int least_uses = 2; least_uses >= 0; least_uses--) {
        for (uint32_t i = 0; i < own->part->joints.count; i++) {
            uint32_t known = first_joints[own->bones[joints[i].bone].bone];
            if (known != NONE &&
                made->joints_used.items[known] + own->part->joints_used.items[i] >= least_uses)
                return affine_mul(affine_inverse(affine_from_matrix(&first[known].inverse_bind)),
                                  inverse_bind_of(own, &joints[i]));
        }
    }
    affine at_rest =
        affine_mul(affine_from_matrix(&rest[own->bones[joints->bone].bone]), inverse_bind_of(own, joints));
    if (first)
        return affine_mul(affine_inverse(affine_mul(affine_from_matrix(&rest[first->bone]),
                                                    affine_from_matrix(&first->inverse_bind))),
                          at_rest);
    // The first skin keeps its own space, unless that is not in metres.
    return own->part->joints.count > 1 && fabs(matrix_determinant(at_rest.linear) - 1) < 0.5 ? AFFINE_IDENTITY
                                                                                             : at_rest;
}

static sunder_result add_joints(merger *work, merge_member *own, uint32_t *first_joints,
                                index_array *next_joints)
{
    sunder_part *made = work->made;
    if (!own->part->joints.count)
        return SUNDER_OK;
    affine rebinding = choose_rebinding(work, own, first_joints);
    own->moves = affine_is_finite(rebinding) && matrix_determinant(rebinding.linear) != 0 &&
                 !joints_agree(AFFINE_IDENTITY, rebinding, own->part->reach);
    own->rebinding = own->moves ? rebinding : AFFINE_IDENTITY;
    affine back = affine_inverse(own->rebinding);
    const matrix *m = &own->rebinding.linear;
    double reach =
        max_component(add_scaled(absolute(own->rebinding.offset),
                                 add(add(absolute(m->x), absolute(m->y)), absolute(m->z)), own->part->reach));
    made->reach = maximum(made->reach, reach);

    TRY(ALLOCATE(&work->scratch, own->joints, own->part->joints.count));
    for (uint32_t i = 0; i < own->part->joints.count; i++) {
        const sunder_joint *joint = &own->part->joints.items[i];
        uint32_t bone = own->bones[joint->bone].bone, *place = &first_joints[bone];
        bool used = own->part->joints_used.items[i];
        if (!used && *place != NONE)
            continue;
        affine bind = affine_mul(inverse_bind_of(own, joint), back);
        TRY(RESERVE(&work->scratch, next_joints, 1u));
        while (*place != NONE && made->joints_used.items[*place] &&
               !joints_agree(bind, affine_from_matrix(&made->joints.items[*place].inverse_bind), reach))
            place = &next_joints->items[*place];
        if (*place == NONE) {
            REQUIRE(work->context, made->joints.count < MAX_JOINTS, "the parts have more than %d joints",
                    MAX_JOINTS);
            TRY(EXTEND(&made->memory, &made->joints, 1u));
            TRY(PUSH(&made->memory, &made->joints_used, false));
            *place = next_joints->count;
            next_joints->items[next_joints->count++] = NONE;
        }
        if (!made->joints_used.items[*place])
            made->joints.items[*place] = (sunder_joint){bone, affine_to_matrix(bind)};
        made->joints_used.items[*place] |= used;
        own->joints[i] = (uint16_t)*place;
    }
    return SUNDER_OK;
}

sunder_result su_unite_joints(merger *work)
{
    uint32_t *first_joints;
    index_array next_joints = {0};
    TRY(ALLOCATE_NONE(&work->scratch, first_joints, work->made->skeleton->info.bone_count));
    for (uint32_t i = 0; i < work->member_count; i++)
        TRY(add_joints(work, &work->members[i], first_joints, &next_joints));
    return SUNDER_OK;
}
