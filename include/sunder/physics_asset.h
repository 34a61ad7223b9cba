/// A physics asset gives a skeleton its bodies, which serve as hit boxes or as a ragdoll. It names its bones,
/// so it fits every skeleton that has them.
///
/// A body's frame is its bone's without the scale, so all sizes are in metres. An asset is immutable, and
/// lives until its maker and every part that has it let it go. Its plain structs are fixed for good.
#ifndef SUNDER_PHYSICS_ASSET_H
#define SUNDER_PHYSICS_ASSET_H

#include "physics.h"

typedef struct sunder_physics_asset sunder_physics_asset;

/// The first five are as in sunder_shape_desc.
typedef struct sunder_bone_shape {
    uint32_t kind;
    float radius;
    sunder_vec3 half_extents;
    const sunder_vec3 *points;
    uint32_t point_count;
    sunder_vec3 position;
    sunder_quat rotation;
} sunder_bone_shape;

typedef struct sunder_bone_body {
    const char *bone;
    const sunder_bone_shape *shapes;
    uint32_t shape_count; ///< At least 1.
    float mass, friction, restitution;
    const char *profile; ///< NULL stands for "character".
} sunder_bone_body;

/// As sunder_joint_desc, between two of the asset's bodies. The second hangs from the first, and they do not
/// collide.
typedef struct sunder_bone_constraint {
    uint32_t bodies[2];
    sunder_vec3 positions[2];
    sunder_quat rotations[2];
    sunder_vec3 lowest, highest;
} sunder_bone_constraint;

typedef struct sunder_body_pair {
    uint32_t bodies[2];
} sunder_body_pair;

typedef struct sunder_physics_asset_desc {
    const sunder_bone_body *bodies; ///< Each on a bone of its own.
    const sunder_bone_constraint *constraints;
    const sunder_body_pair *ignored_pairs; ///< These do not collide either.
    uint32_t body_count, constraint_count, ignored_pair_count;
    uint32_t iterations; ///< Of the solver, for its constraints; 30 by default.
    float spin_damping;  ///< As in sunder_body_desc; 3 by default.
} sunder_physics_asset_desc;

SUNDER_API sunder_physics_asset_desc sunder_physics_asset_desc_default(void);

/// Copies its input.
SUNDER_API sunder_result sunder_physics_asset_create(sunder_context *context,
                                                     const sunder_physics_asset_desc *desc,
                                                     sunder_physics_asset **asset);
SUNDER_API void sunder_physics_asset_destroy(sunder_physics_asset *asset);
SUNDER_API const sunder_physics_asset_desc *sunder_physics_asset_get_desc(const sunder_physics_asset *asset);

#define SUNDER_MAX_HULL_INDICES 180

/// Finds triangles for a hull, to draw or export it, among at most 32 of its points.
SUNDER_API sunder_result sunder_triangulate_hull(sunder_context *context, const sunder_vec3 *points,
                                                 uint32_t point_count,
                                                 uint32_t indices[SUNDER_MAX_HULL_INDICES],
                                                 uint32_t *index_count);

#endif
