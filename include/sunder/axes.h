/// Converts values between Sunder's axes and units and an engine's.
///
/// Each mapping is the one that the engine's own glTF importer uses, so baked files line up with what is
/// converted here. An unknown sunder_axes counts as SUNDER_AXES_GLTF.
#ifndef SUNDER_AXES_H
#define SUNDER_AXES_H

#include "rig.h"

/// The axes and the unit of length of an engine. Each `from` and `to` below is one of these.
typedef enum sunder_axes {
    SUNDER_AXES_GLTF = 0,   ///< Sunder's own, Godot's and three.js's: metres, right-handed, Y up.
    SUNDER_AXES_UNITY = 1,  ///< Metres, left-handed, Y up: (-x, y, z).
    SUNDER_AXES_UNREAL = 2, ///< Centimetres, left-handed, Z up: 100 (x, z, y).
    SUNDER_AXES_BLENDER = 3 ///< Metres, right-handed, Z up: (x, -z, y).
} sunder_axes;

/// Converts a point, or an offset, velocity, force or impulse: any vector with a length in its unit.
SUNDER_API sunder_dvec3 sunder_convert_point(uint32_t from, uint32_t to, sunder_dvec3 point);

/// Converts a normal or another direction, and keeps its length.
SUNDER_API sunder_dvec3 sunder_convert_direction(uint32_t from, uint32_t to, sunder_dvec3 direction);

/// Converts an angular velocity, in radians a second. A change of handedness reverses it.
SUNDER_API sunder_dvec3 sunder_convert_spin(uint32_t from, uint32_t to, sunder_dvec3 spin);

/// Converts a rotation, so that it acts on converted directions as the original did on the originals.
SUNDER_API sunder_quat sunder_convert_rotation(uint32_t from, uint32_t to, sunder_quat rotation);

/// Converts a transform, so that it acts on converted points as the original did on the originals.
SUNDER_API sunder_transform sunder_convert_transform(uint32_t from, uint32_t to,
                                                     const sunder_transform *transform);

/// Converts an affine matrix, as sunder_convert_transform() does a transform.
SUNDER_API sunder_matrix sunder_convert_matrix(uint32_t from, uint32_t to, const sunder_matrix *matrix);

/// Whether a triangle with converted corners needs two of them swapped to keep facing outward. The
/// engines' importers then also negate the handedness of its tangents.
SUNDER_API bool sunder_convert_swaps_corners(uint32_t from, uint32_t to);

/// Whether the V of a UV becomes 1 - V. In glTF and Unreal it runs down a texture, and in the others up.
SUNDER_API bool sunder_convert_flips_v(uint32_t from, uint32_t to);

#endif
