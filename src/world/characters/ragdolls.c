// Joins a character's bodies, and lets them carry its bones.
#include "world/characters/characters.h"

// A ragdoll starts with the velocity of a blow that came within this many seconds.
#define KNOCKBACK_SECONDS 0.1

static double half_sine(float angle)
{
    return su_unit_circle(angle / 2).y;
}

// The nearest turn within a constraint's limits, as a twist about X and then a swing.
static quat within_limits(quat turn, const sunder_bone_constraint *link)
{
    double sign = turn.w < 0 ? -1 : 1;
    quat twist = unit_quat((dvec3){sign * turn.x, 0, 0}, sign * turn.w),
         swing = quat_mul(turn, quat_conjugate(twist));
    sign = swing.w < 0 ? -1 : 1;
    double x = clamp(twist.x, half_sine(link->lowest.x), half_sine(link->highest.x));
    dvec3 axis = {0, clamp(sign * swing.y, half_sine(link->lowest.y), half_sine(link->highest.y)),
                  clamp(sign * swing.z, half_sine(link->lowest.z), half_sine(link->highest.z))};
    return quat_mul(unit_quat(axis, sqrt(maximum(0, 1 - length_squared(axis)))),
                    unit_quat((dvec3){x, 0, 0}, sqrt(maximum(0, 1 - x * x))));
}

// An animation may stretch a joint or bend it past its limits. The first frame moves to allow that, or the
// ragdoll would begin with a jerk.
static sunder_joint_id make_joint(sunder_world *world, const world_character *character,
                                  const sunder_bone_constraint *link)
{
    const world_piece *first = character->boxes[link->bodies[0]].piece,
                      *second = character->boxes[link->bodies[1]].piece;
    if (!first->body || !second->body)
        return 0;
    transform end = {scale(to_dvec3(link->positions[1]), second->scale), link->rotations[1], 1};
    transform in_world = transform_mul(&second->pose, &end),
              seen = relative_transform(&first->pose, &in_world);
    quat allowed = within_limits(quat_mul(quat_conjugate(link->rotations[0]), seen.rotation), link);
    sunder_joint_desc desc = {{first->body, second->body},
                              {to_vec3(seen.position), to_vec3(end.position)},
                              {quat_mul(seen.rotation, quat_conjugate(allowed)), end.rotation},
                              link->lowest,
                              link->highest,
                              character->asset.iterations};
    sunder_joint_id joint = PHYSICS(world, create_joint, &desc);
    attempt(world, ALLOCATED(joint));
    return joint;
}

// A bone without a body rides that of the bone above it; failing that, the first.
void su_attach_bones(world_character *character)
{
    const sunder_skeleton_info *skeleton = &character->part->skeleton->info;
    uint32_t first = NONE;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        character->attachments[i].box = NONE;
    for (uint32_t i = character->asset.body_count; i-- > 0;)
        if (!character->boxes[i].gone)
            first = character->attachments[character->boxes[i].bone].box = i;
    for (uint32_t i = 0; first != NONE && i < skeleton->bone_count; i++) {
        bone_attachment *ride = &character->attachments[i];
        uint32_t parent = skeleton->bones[i].parent;
        ride->box = ride->box != NONE ? ride->box
                    : parent == NONE  ? first
                                      : character->attachments[parent].box;
        transform frame = rigid_part_of_matrix(&character->matrices[character->boxes[ride->box].bone]);
        ride->within = affine_to_matrix(affine_mul(affine_inverse(affine_from_transform(&frame)),
                                                   affine_from_matrix(&character->matrices[i])));
    }
}

void su_start_ragdoll(sunder_world *world, world_character *character)
{
    su_attach_bones(character);
    for (uint32_t i = 0;
         world->time - character->knocked_at <= KNOCKBACK_SECONDS && i < character->asset.body_count; i++)
        character->boxes[i].piece->velocity.linear =
            add(character->boxes[i].piece->velocity.linear, character->knockback);
    character->knockback = splat(0);
    su_create_hit_box_bodies(world, character);
    for (uint32_t i = 0; i < character->asset.constraint_count; i++)
        character->joints[i] = make_joint(world, character, &character->asset.constraints[i]);
}

void su_destroy_joints(sunder_world *world, world_character *character)
{
    for (uint32_t i = 0; i < character->asset.constraint_count; i++) {
        if (character->joints[i])
            PHYSICS(world, destroy_joint, character->joints[i]);
        character->joints[i] = 0;
    }
}

void su_read_ragdoll(const sunder_world *world, world_character *character, bool shown)
{
    for (uint32_t i = 0; i < character->part->skeleton->info.bone_count; i++) {
        const world_piece *body = character->attachments[i].box == NONE
                                      ? NULL
                                      : character->boxes[character->attachments[i].box].piece;
        if (!body)
            continue;
        transform frame = shown ? su_shown_pose(world, body) : body->pose;
        frame = relative_transform(&character->view.transform, &frame);
        frame.scale = 1;
        character->matrices[i] = affine_to_matrix(
            affine_mul(affine_from_transform(&frame), affine_from_matrix(&character->attachments[i].within)));
    }
}
