/// What an object is made of. Its outer look is a render material, which Sunder only passes through.
#ifndef SUNDER_MATERIAL_H
#define SUNDER_MATERIAL_H

#include "context.h"

/// The physical properties of a material, and how it fractures.
typedef struct sunder_material {
    const char *name;

    float density;              ///< kg/m^3.
    float youngs_modulus;       ///< Pa.
    float shear_modulus;        ///< Pa.
    float tensile_strength;     ///< Pa.
    float compressive_strength; ///< Pa.
    float shear_strength;       ///< Pa.
    float friction;             ///< The coefficient of friction.
    float restitution;          ///< From 0 to 1.

    /// The edge of a cube as large as a typical chunk; in a sheet thinner than that, of a square.
    /// With 0, the material takes a share of the fracture's `chunk_count`.
    float chunk_size;
    /// Each connected piece stays one chunk, whose bonds never break from its side.
    bool unbreakable;

    /// The look of cut faces.
    float interior_color[4]; ///< Linear RGBA.
    float interior_uv_scale; ///< Texture repeats per metre.
    /// U, V, width and height of a part of an atlas. With a width above 0, UVs stay inside it, at the
    /// highest even density up to `interior_uv_scale` at which the largest chunk fits.
    float interior_region[4];
} sunder_material;

/// Returns the "concrete" preset.
SUNDER_API sunder_material sunder_material_default(void);

/// Overwrites `material` with the preset "concrete", "brick", "stone", "wood", "glass" or "ice". Fails with
/// SUNDER_INVALID_ARGUMENT for any other name.
SUNDER_API sunder_result sunder_material_preset(sunder_context *context, const char *name,
                                                sunder_material *material);

/// Returns the name of one preset as a static string, or NULL past the last.
SUNDER_API const char *sunder_material_preset_name(uint32_t index);

#endif
