/// A physics asset gives a skeleton rigid bodies, which serve as hit boxes or as a ragdoll. It refers to
/// bones by name, so it fits every skeleton that has those bones.
///
/// A body's frame is its bone's frame without the scale, so all sizes are in metres.
#ifndef SUNDER_PHYSICS_ASSET_H
#define SUNDER_PHYSICS_ASSET_H

#include "physics.h"

/// An immutable, reference-counted set of bodies and constraints for named bones.
typedef struct sunder_physics_asset sunder_physics_asset;

/// A collision shape, placed in its body's frame. The first five fields are as in sunder_shape_desc.
typedef struct sunder_bone_shape {
    uint32_t kind;
    float radius;
    sunder_vec3 half_extents;
    const sunder_vec3 *points;
    uint32_t point_count;
    sunder_vec3 position;
    sunder_quat rotation;
} sunder_bone_shape;

/// The rigid body of one bone.
typedef struct sunder_bone_body {
    const char *bone;
    const sunder_bone_shape *shapes;
    uint32_t shape_count;              ///< At least 1.
    float mass, friction, restitution; ///< The mass is in kilograms.
    const char *profile;               ///< The name of a collision profile. NULL stands for "character".
} sunder_bone_body;

/// A joint between two of the asset's bodies, with fields as in sunder_joint_desc. The first body is the
/// parent. The two do not collide with each other.
typedef struct sunder_bone_constraint {
    uint32_t bodies[2];
    sunder_vec3 positions[2];
    sunder_quat rotations[2];
    sunder_vec3 lowest, highest;
} sunder_bone_constraint;

/// Two of the asset's bodies, by index.
typedef struct sunder_body_pair {
    uint32_t bodies[2];
} sunder_body_pair;

/// The contents of a physics asset.
typedef struct sunder_physics_asset_desc {
    const sunder_bone_body *bodies; ///< Each on a different bone.
    const sunder_bone_constraint *constraints;
    const sunder_body_pair *ignored_pairs; ///< More pairs of bodies that do not collide.
    uint32_t body_count, constraint_count, ignored_pair_count;
    uint32_t iterations; ///< Solver iterations for the constraints; 30 by default.
    float spin_damping;  ///< As in sunder_body_desc; 3 by default.
} sunder_physics_asset_desc;

/// Returns a desc with no bodies and the default solver settings.
SUNDER_API sunder_physics_asset_desc sunder_physics_asset_desc_default(void);

/// Creates an asset from a copy of the desc and all that it points to. Release it with
/// sunder_physics_asset_destroy(). Fails with SUNDER_INVALID_ARGUMENT unless there are 1 to 1024 bodies, each
/// on a different bone, and every shape, index and limit is valid.
SUNDER_API sunder_result sunder_physics_asset_create(sunder_context *context,
                                                     const sunder_physics_asset_desc *desc,
                                                     sunder_physics_asset **asset);

/// Releases your reference. The asset is freed once no part or character uses it either. NULL is allowed.
SUNDER_API void sunder_physics_asset_destroy(sunder_physics_asset *asset);

/// Returns the asset's contents, which live as long as it does, or NULL if `asset` is NULL.
SUNDER_API const sunder_physics_asset_desc *sunder_physics_asset_get_desc(const sunder_physics_asset *asset);

/// The most indices that sunder_triangulate_hull() writes.
#define SUNDER_MAX_HULL_INDICES 180

/// Triangulates the convex hull of some points, for drawing or export. It uses at most 32 of them. `indices`
/// gets three indices into `points` for each triangle, and `index_count` their total number.
SUNDER_API sunder_result sunder_triangulate_hull(sunder_context *context, const sunder_vec3 *points,
                                                 uint32_t point_count,
                                                 uint32_t indices[SUNDER_MAX_HULL_INDICES],
                                                 uint32_t *index_count);

#endif
