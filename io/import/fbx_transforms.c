// Reduces FBX's pivots, offsets and extra rotations to one translation, rotation and scale.
#include "import/fbx_transforms.h"

// The axes of each RotationOrder, from the first turn to the last.
static const unsigned ROTATION_ORDERS[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                               {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};

// A scale below this has collapsed its node, and cannot be undone.
#define SMALLEST_SCALE 1e-12

quat sio_fbx_euler_to_quat(dvec3 degrees, uint32_t order)
{
    quat rotation = QUAT_IDENTITY;
    for (int i = 0; i < 3; i++) {
        unsigned axis = ROTATION_ORDERS[order][i];
        double half_angle = component(degrees, axis) * PI / 360;
        rotation = quat_mul(unit_quat(scale(unit_axis(axis), sin(half_angle)), cos(half_angle)), rotation);
    }
    return rotation;
}

static quat read_rotation(const fbx_object *model, const char *name)
{
    return sio_fbx_euler_to_quat(sio_fbx_vector_property(model, name, splat(0)), 0);
}

fbx_transform sio_read_fbx_transform(const fbx_object *model)
{
    double order = sio_fbx_number_property(model, "RotationOrder", 0),
           inheritance = sio_fbx_number_property(model, "InheritType", INHERIT_NORMALLY);
    // This switch covers the order of rotation, and the rotations before and after.
    bool is_active = sio_fbx_number_property(model, "RotationActive", 1) != 0 &&
                     sio_fbx_number_property(model, "RotationSpaceForLimitOnly", 0) == 0;
    return (fbx_transform){.translation = sio_fbx_vector_property(model, "Lcl Translation", splat(0)),
                           .angles = sio_fbx_vector_property(model, "Lcl Rotation", splat(0)),
                           .scale = sio_fbx_vector_property(model, "Lcl Scaling", splat(1)),
                           .rotation_order = is_active && order >= 0 && order <= 5 ? (uint32_t)order : 0,
                           .pre_rotation = is_active ? read_rotation(model, "PreRotation") : QUAT_IDENTITY,
                           .post_rotation = is_active ? read_rotation(model, "PostRotation") : QUAT_IDENTITY,
                           .rotation_offset = sio_fbx_vector_property(model, "RotationOffset", splat(0)),
                           .rotation_pivot = sio_fbx_vector_property(model, "RotationPivot", splat(0)),
                           .scaling_offset = sio_fbx_vector_property(model, "ScalingOffset", splat(0)),
                           .scaling_pivot = sio_fbx_vector_property(model, "ScalingPivot", splat(0)),
                           .inheritance = inheritance == INHERIT_PER_AXIS      ? INHERIT_PER_AXIS
                                          : inheritance == INHERIT_COMPENSATED ? INHERIT_COMPENSATED
                                                                               : INHERIT_NORMALLY};
}

affine sio_read_fbx_geometric_transform(const fbx_object *model)
{
    matrix axes = rotation_matrix(read_rotation(model, "GeometricRotation"));
    dvec3 size = sio_fbx_vector_property(model, "GeometricScaling", splat(1));
    return (affine){{scale(axes.x, size.x), scale(axes.y, size.y), scale(axes.z, size.z)},
                    sio_fbx_vector_property(model, "GeometricTranslation", splat(0))};
}

affine sio_read_fbx_axes(const fbx_document *document)
{
    static const char *const AXES[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    const fbx_object *settings = document->objects;
    double metres = sio_fbx_number_property(settings, "UnitScaleFactor", 1) / 100;
    dvec3 rows[3];
    for (unsigned row = 0; row < 3; row++) {
        double axis = sio_fbx_number_property(settings, AXES[row][0], row);
        rows[row] = scale(unit_axis(axis >= 0 && axis <= 2 ? (unsigned)axis : row),
                          sio_fbx_number_property(settings, AXES[row][1], 1) < 0 ? -metres : metres);
    }
    return (affine){matrix_transpose((matrix){rows[0], rows[1], rows[2]}), splat(0)};
}

fbx_scales sio_inherit_fbx_scales(fbx_inheritance inheritance, dvec3 scale, const fbx_scales *parent)
{
    dvec3 inherited = inheritance == INHERIT_PER_AXIS      ? parent->total
                      : inheritance == INHERIT_COMPENSATED ? parent->inherited
                                                           : splat(1);
    return (fbx_scales){inherited, mul(inherited, scale)};
}

static double invert_scale(double factor)
{
    return fabs(factor) > SMALLEST_SCALE ? 1 / factor : 1;
}

// FBX scales about one pivot and then rotates about another, with an offset after each:
//   T * Roff * Rp * Rpre * R * Rpost^-1 * Rp^-1 * Soff * Sp * S * Sp^-1
// That has one rotation after one scale, and the image of the origin is its translation.
sunder_bone_pose sio_fbx_local_pose(const fbx_transform *settings, const fbx_pose *pose,
                                    const fbx_scales *parent, sunder_bone_pose *compensation)
{
    quat rotation =
        quat_mul(settings->pre_rotation, quat_mul(pose->rotation, quat_conjugate(settings->post_rotation)));
    dvec3 origin = add(settings->scaling_offset, mul(settings->scaling_pivot, sub(splat(1), pose->scale)));
    origin = add(rotate(rotation, sub(origin, settings->rotation_pivot)), settings->rotation_pivot);
    origin = add(origin, add(settings->rotation_offset, pose->translation));

    dvec3 size = sio_inherit_fbx_scales(settings->inheritance, pose->scale, parent).total,
          undo = {invert_scale(parent->total.x), invert_scale(parent->total.y),
                  invert_scale(parent->total.z)};
    if (compensation) {
        *compensation = (sunder_bone_pose){.rotation = QUAT_IDENTITY, .scale = to_vec3(undo)};
        origin = mul(origin, parent->total);
    } else if (settings->inheritance != INHERIT_NORMALLY) {
        size = mul(size, undo);
    }
    return (sunder_bone_pose){to_vec3(origin), rotation, to_vec3(size)};
}
