/// Slices and wounds, anywhere on a posed character. Points and directions here are in world space.
///
/// The first cut gives a character a part of its own, which its info then points at, and its damage levels
/// stay as they are from then on. Each piece that comes off is a limb, and arrives with a
/// SUNDER_CHARACTER_CUT_OFF event. These calls allocate. They fail with SUNDER_INVALID_ARGUMENT if a value is
/// not finite or out of range, or if the character is not initialised or its world follows a log.
#ifndef SUNDER_CARVING_H
#define SUNDER_CARVING_H

#include "blade.h"
#include "character.h"
#include "job.h"

/// The most wounds that a character or a limb lists for a shader.
#define SUNDER_MAX_WOUNDS 16

/// Slices a character in its last pose, and caps the cut. What is still connected to its root stays, and the
/// rest comes off. `changed`, which may be NULL, is set to false if the blade missed.
SUNDER_API sunder_result sunder_character_slice(sunder_context *context, sunder_character *character,
                                                const sunder_blade *blade, bool *changed);

/// Begins sunder_character_slice() as a job, from a copy of the present pose. The character changes only when
/// the job is applied, and each piece then starts where its bone has moved to. Destroy the job with
/// sunder_job_destroy().
SUNDER_API sunder_result sunder_character_begin_slice(sunder_context *context, sunder_character *character,
                                                      const sunder_blade *blade, sunder_job **job);

/// Slices a limb that is now at `transform`, releases it, and puts its pieces in the same pool. `pieces` gets
/// the first, whose `next` leads to the others; release each of them. If the blade misses, `pieces` gets NULL
/// and the limb stays. Fails with SUNDER_INVALID_ARGUMENT if the pool has no room for the pieces beside the
/// limb. For the limbs of a world, use sunder_world_slice() instead.
SUNDER_API sunder_result sunder_limb_slice(sunder_context *context, const sunder_limb *limb,
                                           const sunder_transform *transform, const sunder_blade *blade,
                                           const sunder_limb **pieces);

/// Like sunder_limb_slice(), for a jointed limb that has moved. `matrices` has one for each of its bones, in
/// its own space. The pieces rest in that pose. Fails with SUNDER_INVALID_ARGUMENT if a matrix is not finite.
SUNDER_API sunder_result sunder_limb_slice_posed(sunder_context *context, const sunder_limb *limb,
                                                 const sunder_transform *transform,
                                                 const sunder_matrix *matrices, const sunder_blade *blade,
                                                 const sunder_limb **pieces);

/// The shape of a wound.
typedef enum sunder_wound_kind {
    SUNDER_WOUND_ELLIPSOID = 0,
    SUNDER_WOUND_SLASH = 1 ///< Pointed at its ends, with a V-shaped cross-section.
} sunder_wound_kind;

/// Where a wound goes, and its size. Start from sunder_wound_default().
typedef struct sunder_wound {
    uint32_t kind;      ///< A sunder_wound_kind.
    sunder_dvec3 point; ///< The start of a ray, or the wound's centre if `reach` is zero.
    /// The ray's direction and length. The wound's centre is where the ray first meets the skin.
    sunder_dvec3 reach;
    sunder_dvec3 along; ///< The direction in which the wound runs over the skin; zero for any.
    sunder_vec3 radii;  ///< In metres: along the wound, across it and into the skin.
    bool carves;        ///< Cuts the wound into the mesh, instead of listing it for a shader.
} sunder_wound;

/// Returns an ellipsoid with radii of 0.04 m, which is left to a shader.
SUNDER_API sunder_wound sunder_wound_default(void);

/// Wounds a character in its last pose. A wound that goes right through a limb, alone or with the listed
/// wounds that it meets, is carved even without `carves`, and what is beyond it comes off. `changed`, which
/// may be NULL, is set to false if the wound meets no skin. Fails with SUNDER_INVALID_ARGUMENT if a radius is
/// below 1/10,000 of the character's size.
SUNDER_API sunder_result sunder_character_wound(sunder_context *context, sunder_character *character,
                                                const sunder_wound *wound, bool *changed);

/// Begins sunder_character_wound() as a job, from a copy of the present pose. The character changes only when
/// the job is applied. Destroy the job with sunder_job_destroy().
SUNDER_API sunder_result sunder_character_begin_wound(sunder_context *context, sunder_character *character,
                                                      const sunder_wound *wound, sunder_job **job);

/// A wound as a shader takes it: ten vec4s, in a layout that will not change. Each map is the three rows of
/// an affine matrix. A point `p` in wound space is inside the wound if `mix(length(p), length(p.xz) +
/// abs(p.y), sharpness)` is below 1. Sunder's own shaders and cuts fray that outline by up to a quarter.
typedef struct sunder_wound_shape {
    float from_rest[3][4]; ///< From model space in the rest pose to wound space.
    float from_pose[3][4]; ///< From model space in the pose to wound space.
    float to_core[3][4];   ///< From wound space to one in which the limb's core, its bone, is the unit ball.
    float sharpness;       ///< 0 for an ellipsoid, and 1 for a slash.
    /// In spite of its name, it tells what lies over the wound. First, how far its coverings reach along -Z
    /// in wound space. Then the sunder_covering_kind at its centre. Last, 1 if no body lies there, and else
    /// 0.
    float unused[3];
} sunder_wound_shape;

/// Writes a character's listed wounds for these bone matrices, or with NULL for its last pose, and returns
/// their count. Past SUNDER_MAX_WOUNDS, a new wound merges the two nearest. Does not allocate.
SUNDER_API uint32_t sunder_character_get_wounds(const sunder_character *character,
                                                const sunder_matrix *matrices,
                                                sunder_wound_shape wounds[SUNDER_MAX_WOUNDS]);

/// Writes a limb's wounds for a pose of its bones, or with NULL for its rest pose, and returns their count.
/// Does not allocate.
SUNDER_API uint32_t sunder_limb_get_wounds(const sunder_limb *limb, const sunder_matrix *matrices,
                                           sunder_wound_shape wounds[SUNDER_MAX_WOUNDS]);

#endif
