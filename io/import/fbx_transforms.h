// The transform of an FBX model, as glTF's translation, rotation and scale.
#pragma once

#include "import/fbx_objects.h"
#include "math/affine.h"

// How a model takes on its parent's scale. The values are those of the property InheritType.
typedef enum fbx_inheritance {
    INHERIT_PER_AXIS,   // It multiplies its own scale by its parent's, along its own axes.
    INHERIT_NORMALLY,   // As in glTF.
    INHERIT_COMPENSATED // Its parent's own scale moves it, but does not resize it, as with Maya's joints.
} fbx_inheritance;

// The properties that a clip may animate. Angles are in degrees.
typedef struct fbx_pose {
    dvec3 translation, scale;
    quat rotation;
} fbx_pose;

typedef struct fbx_transform {
    dvec3 translation, angles, scale; // At rest. Angles are in degrees.
    uint32_t rotation_order;
    quat pre_rotation, post_rotation;
    dvec3 rotation_offset, rotation_pivot, scaling_offset, scaling_pivot;
    fbx_inheritance inheritance;
} fbx_transform;

// The scales that a model's children need to know.
typedef struct fbx_scales {
    dvec3 inherited; // What its own scale is multiplied by.
    dvec3 total;     // That product.
} fbx_scales;

fbx_transform sio_read_fbx_transform(const fbx_object *model);

// The transform that places a model's own mesh, and not its children.
affine sio_read_fbx_geometric_transform(const fbx_object *model);

// The transform that converts the file's unit and axes to metres with Y up.
affine sio_read_fbx_axes(const fbx_document *document);

// `order` is a value of the property RotationOrder, where 0 turns about X, then Y, then Z.
quat sio_fbx_euler_to_quat(dvec3 degrees, uint32_t order);

fbx_scales sio_inherit_fbx_scales(fbx_inheritance inheritance, dvec3 scale, const fbx_scales *parent);

// A model's transform relative to its parent node. To undo a parent's scale that differs between its axes
// takes a shear, which a glTF node cannot have. So if `compensation` is not NULL, it gets the scale for a
// node between the two, and the result is relative to that node.
sunder_bone_pose sio_fbx_local_pose(const fbx_transform *settings, const fbx_pose *pose,
                                    const fbx_scales *parent, sunder_bone_pose *compensation);
