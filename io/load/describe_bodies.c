// Describes a physics asset as the `bodies` of a config.
#include "load/bodies.h"

static json_t *describe_vector(dvec3 vector)
{
    return json_pack("[fff]", vector.x, vector.y, vector.z);
}

// The inverse of quat_from_euler_degrees(), which holds at the poles too (Bernardes and Viollet, 2022).
static dvec3 euler_degrees_from_quat(sunder_quat q)
{
    double a = (double)q.w - q.y, b = (double)q.x + q.z, c = (double)q.w + q.y, d = (double)q.z - q.x,
           sum = atan2(b, a), difference = atan2(d, c);
    return scale((dvec3){remainder(sum - difference, 2 * PI), 2 * atan2(hypot(c, d), hypot(a, b)) - PI / 2,
                         remainder(sum + difference, 2 * PI)},
                 1 / DEGREE);
}

static json_t *describe_shape(const sunder_bone_shape *shape)
{
    uint32_t kind = shape->kind;
    json_t *json = json_pack("{sssoso}", "shape", SIO_SHAPE_KINDS[kind], "position",
                             describe_vector(to_dvec3(shape->position)), "degrees",
                             describe_vector(euler_degrees_from_quat(shape->rotation)));
    bool failed = !json;
    if (kind == SUNDER_SHAPE_SPHERE || kind == SUNDER_SHAPE_CAPSULE)
        failed |= json_object_set_new(json, "radius", json_real(shape->radius)) != 0;
    if (kind == SUNDER_SHAPE_CAPSULE)
        failed |= json_object_set_new(json, "length",
                                      json_real(2 * ((double)shape->half_extents.y + shape->radius))) != 0;
    if (kind == SUNDER_SHAPE_BOX)
        failed |=
            json_object_set_new(json, "size", describe_vector(scale(to_dvec3(shape->half_extents), 2))) != 0;
    if (kind == SUNDER_SHAPE_HULL)
        failed |= json_object_set_new(json, "points", json_array()) != 0;
    for (uint32_t i = 0; kind == SUNDER_SHAPE_HULL && i < shape->point_count; i++)
        failed |= json_array_append_new(json_object_get(json, "points"),
                                        describe_vector(to_dvec3(shape->points[i]))) != 0;
    if (failed)
        json_decref(json);
    return failed ? NULL : json;
}

json_t *sio_describe_body(const sunder_physics_asset_desc *physics, uint32_t index)
{
    const sunder_bone_body *body = &physics->bodies[index];
    json_t *json =
        json_pack("{sosfsfsfs[]}", "bone", sio_json_string(body->bone), "mass", (double)body->mass,
                  "friction", (double)body->friction, "restitution", (double)body->restitution, "shapes");
    bool failed = !json;
    for (uint32_t i = 0; i < body->shape_count; i++)
        failed |=
            json_array_append_new(json_object_get(json, "shapes"), describe_shape(&body->shapes[i])) != 0;
    uint32_t joint = sio_find_constraint_of_body(physics, index);
    for (uint32_t axis = 0; joint < physics->constraint_count && axis < 3; axis++) {
        const sunder_bone_constraint *limits = &physics->constraints[joint];
        double most = axis ? 90 : 180;
        failed |=
            json_object_set_new(
                json, SIO_JOINT_AXES[axis],
                json_pack("[ff]", clamp(component(to_dvec3(limits->lowest), axis) / DEGREE, -most, most),
                          clamp(component(to_dvec3(limits->highest), axis) / DEGREE, -most, most))) != 0;
    }
    if (failed)
        json_decref(json);
    return failed ? NULL : json;
}

static bool has_joint_on_bone(const sunder_part_info *part, uint32_t bone)
{
    bool has_joint = false;
    for (uint32_t i = 0; i < part->joint_count; i++)
        has_joint |= part->joints[i].bone == bone;
    return has_joint;
}

json_t *sio_describe_bodies(const sunder_part_info *part)
{
    const sunder_physics_asset_desc *physics = sunder_physics_asset_get_desc(part->physics);
    const sunder_skeleton_info *skeleton = sunder_skeleton_get_info(part->skeleton);
    json_t *list = json_array();
    bool failed = !list;
    for (uint32_t i = 0; physics && i < physics->body_count; i++)
        failed |= json_array_append_new(list, sio_describe_body(physics, i)) != 0;
    // The model may give a body to a bone that has had its own removed.
    for (uint32_t bone = 0; physics && bone < skeleton->bone_count; bone++) {
        const char *name = skeleton->bones[bone].name;
        if (*name && sunder_skeleton_find(part->skeleton, name) == bone && has_joint_on_bone(part, bone) &&
            sio_find_body_on_bone(physics, part->skeleton, bone) == physics->body_count)
            failed |= json_array_append_new(
                          list, json_pack("{sos[]}", "bone", sio_json_string(name), "shapes")) != 0;
    }
    if (failed)
        json_decref(list);
    return failed ? NULL : list;
}
