// Joins a character's bodies, and lets them carry its bones.
#include "world/performer.h"

static double half_sine(float angle)
{
    return su_unit_circle(angle / 2).y;
}

// The nearest turn within a constraint's limits, as a twist about X and then a swing.
static quat within_limits(quat turn, const sunder_bone_constraint *link)
{
    double sign = turn.w < 0 ? -1 : 1;
    quat twist = unit_quat((dvec3){sign * turn.x, 0, 0}, sign * turn.w),
         swing = turned(turn, reversed(twist));
    sign = swing.w < 0 ? -1 : 1;
    double x = clamp(twist.x, half_sine(link->lowest.x), half_sine(link->highest.x));
    dvec3 axis = {0, clamp(sign * swing.y, half_sine(link->lowest.y), half_sine(link->highest.y)),
                  clamp(sign * swing.z, half_sine(link->lowest.z), half_sine(link->highest.z))};
    return turned(unit_quat(axis, sqrt(greater(0, 1 - length_squared(axis)))),
                  unit_quat((dvec3){x, 0, 0}, sqrt(greater(0, 1 - x * x))));
}

// An animation may stretch a joint or bend it past its limits. The first frame moves to allow that, or the
// ragdoll would begin with a jerk.
static sunder_joint_id make_joint(sunder_world *world, const performer *own,
                                  const sunder_bone_constraint *link)
{
    const piece *first = own->boxes[link->bodies[0]].own, *second = own->boxes[link->bodies[1]].own;
    if (!first->body || !second->body)
        return 0;
    transform end = {scale(widen(link->positions[1]), second->scale), link->rotations[1], 1};
    transform in_world = compose(&second->pose, &end), seen = relative_to(&first->pose, &in_world);
    quat allowed = within_limits(turned(reversed(link->rotations[0]), seen.rotation), link);
    sunder_joint_desc desc = {sizeof desc,
                              {first->body, second->body},
                              {narrow(seen.position), narrow(end.position)},
                              {turned(seen.rotation, reversed(allowed)), end.rotation},
                              link->lowest,
                              link->highest,
                              own->asset.iterations};
    sunder_joint_id joint = PHYSICS(world, create_joint, &desc);
    attempt(world, ALLOCATED(joint));
    return joint;
}

// A bone without a body rides that of the bone above it; failing that, the first.
void su_seat_bones(performer *own)
{
    const sunder_skeleton_info *skeleton = &own->part->skeleton->info;
    uint32_t first = NONE;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        own->rides[i].box = NONE;
    for (uint32_t i = own->asset.body_count; i-- > 0;)
        if (!own->boxes[i].gone)
            first = own->rides[own->boxes[i].bone].box = i;
    for (uint32_t i = 0; first != NONE && i < skeleton->bone_count; i++) {
        bone_ride *ride = &own->rides[i];
        uint32_t parent = skeleton->bones[i].parent;
        ride->box = ride->box != NONE ? ride->box : parent == NONE ? first : own->rides[parent].box;
        transform frame = frame_of_bone(&own->matrices[own->boxes[ride->box].bone]);
        ride->within =
            narrow_affine(chain(undone(affine_of_transform(&frame)), widen_affine(&own->matrices[i])));
    }
}

void su_go_limp(sunder_world *world, performer *own)
{
    su_seat_bones(own);
    su_embody_hit_boxes(world, own);
    for (uint32_t i = 0; i < own->asset.constraint_count; i++)
        own->joints[i] = make_joint(world, own, &own->asset.constraints[i]);
}

void su_destroy_joints(sunder_world *world, performer *own)
{
    for (uint32_t i = 0; i < own->asset.constraint_count; i++) {
        if (own->joints[i])
            PHYSICS(world, destroy_joint, own->joints[i]);
        own->joints[i] = 0;
    }
}

void su_read_ragdoll(const sunder_world *world, performer *own, bool shown)
{
    for (uint32_t i = 0; i < own->part->skeleton->info.bone_count; i++) {
        const piece *body = own->rides[i].box == NONE ? NULL : own->boxes[own->rides[i].box].own;
        if (!body)
            continue;
        transform frame = shown ? su_shown_pose(world, body) : body->pose;
        frame = relative_to(&own->view.transform, &frame);
        frame.scale = 1;
        own->matrices[i] =
            narrow_affine(chain(affine_of_transform(&frame), widen_affine(&own->rides[i].within)));
    }
}
