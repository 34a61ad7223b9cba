// Ball joints with limits, as Godot's joints of six degrees of freedom.
#include "physics/backend.h"

static gd_transform joint_frame(const body *item, sunder_vec3 position, quat rotation)
{
    transform axes = {{0, 0, 0}, item->mass.axes, 1};
    return pose_to_godot(relative_transform(&axes, &(transform){to_dvec3(position), rotation, 1}));
}

sunder_joint_id create_joint(void *data, const sunder_joint_desc *desc)
{
    backend *self = data;
    backend_flush(self);
    const body *first = find_body(self, desc->bodies[0]), *second = find_body(self, desc->bodies[1]);
    gd_rid joint = PhysicsServer3D_joint_create();
    PhysicsServer3D_joint_make_generic_6dof(
        joint, first->groups.items[0]->rid, joint_frame(first, desc->positions[0], desc->rotations[0]),
        second->groups.items[0]->rid, joint_frame(second, desc->positions[1], desc->rotations[1]));
    for (unsigned axis = 0; axis < 3; axis++) {
        PhysicsServer3D_generic_6dof_joint_set_flag(
            joint, axis, PhysicsServer3D_G6DOF_JOINT_FLAG_ENABLE_LINEAR_LIMIT, true);
        PhysicsServer3D_generic_6dof_joint_set_flag(
            joint, axis, PhysicsServer3D_G6DOF_JOINT_FLAG_ENABLE_ANGULAR_LIMIT, true);
        // Godot measures these angles clockwise.
        PhysicsServer3D_generic_6dof_joint_set_param(joint, axis,
                                                     PhysicsServer3D_G6DOF_JOINT_ANGULAR_LOWER_LIMIT,
                                                     -component(to_dvec3(desc->highest), axis));
        PhysicsServer3D_generic_6dof_joint_set_param(joint, axis,
                                                     PhysicsServer3D_G6DOF_JOINT_ANGULAR_UPPER_LIMIT,
                                                     -component(to_dvec3(desc->lowest), axis));
    }
    APPEND(self->joints, (joint_record){joint, {first->id, second->id}});
    return joint;
}

void destroy_joint(void *data, sunder_joint_id id)
{
    backend *self = data;
    for (uint32_t i = 0; i < 2 * self->joints.count; i++) {
        const joint_record *joint = &self->joints.items[i / 2];
        body *item = joint->rid == id ? find_body(self, joint->bodies[i % 2]) : NULL;
        if (item && item->kind == BODY_TABLE && item->motion == SUNDER_MOTION_DYNAMIC) {
            item->state.awake = true;
            mark_changed(self, item, CHANGED_VELOCITY);
        }
    }
    REMOVE_WHERE(self->joints, i, self->joints.items[i].rid == id);
    PhysicsServer3D_free_rid(id);
}
