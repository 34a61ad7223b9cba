/// Slices and wounds, anywhere on a posed character. Everything here is in the world's space.
///
/// The first cut gives a character a part of its own, which its info then points at, and its damage levels
/// stay as they are from then on. What comes off waits among its events, as a limb. These calls allocate.
#ifndef SUNDER_CARVING_H
#define SUNDER_CARVING_H

#include "blade.h"
#include "character.h"
#include "job.h"

#define SUNDER_MAX_WOUNDS 16

/// Cuts it in its last pose. What still hangs together with its root stays, and the rest comes off.
/// `changed`, which may be NULL, is false if the blade missed.
SUNDER_API sunder_result sunder_character_slice(sunder_context *context, sunder_character *character,
                                                const sunder_blade *blade, bool *changed);

/// The same as a job. What comes off follows its bone until the job is applied.
SUNDER_API sunder_result sunder_character_begin_slice(sunder_context *context, sunder_character *character,
                                                      const sunder_blade *blade, sunder_job **job);

/// Cuts a limb that is now at `transform`, and replaces it in its pool by its pieces: `pieces` gets the
/// first, whose `next` leads to the others. If the blade misses, that is NULL and the limb stays. Leave those
/// of a world to sunder_world_slice().
SUNDER_API sunder_result sunder_limb_slice(sunder_context *context, const sunder_limb *limb,
                                           const sunder_transform *transform, const sunder_blade *blade,
                                           const sunder_limb **pieces);

typedef enum sunder_wound_kind {
    SUNDER_WOUND_ELLIPSOID = 0,
    SUNDER_WOUND_SLASH = 1 ///< Pointed at its ends, and a V in section.
} sunder_wound_kind;

typedef struct sunder_wound {
    uint32_t kind; ///< A sunder_wound_kind.
    sunder_dvec3 point;
    /// Its centre is where a ray that goes this far from `point` meets the skin. With zero, it is `point`.
    sunder_dvec3 reach;
    sunder_dvec3 along; ///< The way that it runs over the skin; with zero, any.
    sunder_vec3 radii;  ///< Along it, across it and into the skin; 0.04 m each by default.
    bool carves;        ///< It is cut into the mesh, and not listed for a shader.
} sunder_wound;

SUNDER_API sunder_wound sunder_wound_default(void);

/// One that goes right through a limb, alone or with those that it meets, is carved in any case, and what is
/// beyond it comes off. `changed`, which may be NULL, is false if it meets no skin.
SUNDER_API sunder_result sunder_character_wound(sunder_context *context, sunder_character *character,
                                                const sunder_wound *wound, bool *changed);

SUNDER_API sunder_result sunder_character_begin_wound(sunder_context *context, sunder_character *character,
                                                      const sunder_wound *wound, sunder_job **job);

/// A wound for a shader: ten vec4s, and fixed for good. Each map is three rows. In the wound's own space a
/// point is inside if `mix(length(p), length(p.xz) + abs(p.y), sharpness)` is below 1.
typedef struct sunder_wound_shape {
    float from_rest[3][4]; ///< From the model's space at rest into the wound's.
    float from_pose[3][4]; ///< From the model's space in the pose.
    float to_core[3][4];   ///< From the wound's space to one in which the core is the unit ball.
    float sharpness, unused[3];
} sunder_wound_shape;

/// Writes its wounds for these bone matrices, or with NULL for its last pose, and returns how many. When
/// there would be too many, the two nearest become one. Does not allocate.
SUNDER_API uint32_t sunder_character_get_wounds(const sunder_character *character,
                                                const sunder_matrix *matrices,
                                                sunder_wound_shape wounds[SUNDER_MAX_WOUNDS]);

#endif
