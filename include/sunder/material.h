/// What an object is made of. Its outer look is a render material, which Sunder only passes through.
#ifndef SUNDER_MATERIAL_H
#define SUNDER_MATERIAL_H

#include "context.h"

/// How a model is divided into chunks.
typedef enum sunder_pattern {
    SUNDER_PATTERN_UNIFORM = 0,   ///< Chunks of about equal size.
    SUNDER_PATTERN_CLUSTERED = 1, ///< Small chunks around a few points, large ones between.
    SUNDER_PATTERN_RADIAL = 2,    ///< Rings and spokes around `impact`, through the model's thinnest side.
    SUNDER_PATTERN_SPLINTER = 3,  ///< Long chunks along `grain`.
    SUNDER_PATTERN_BRICKS = 4,    ///< Level courses of bricks, each half a brick along from the last.
    SUNDER_PATTERN_IMPACT = 5,    ///< Fine at `impact` and coarse outside. A plate gets rings and spokes.
    /// As wood: it parts at its planks, whose joints are weak, and each splinters along its own grain.
    SUNDER_PATTERN_PLANKS = 6,
    SUNDER_PATTERN_RUBBLE = 7, ///< As stone: pieces of many sizes, with jagged cracks and chipped edges.
    SUNDER_PATTERN_COURSES =
        8, ///< As brickwork: bricks and lumps of them, with cracks that step along the joints.
    SUNDER_PATTERN_SHARDS = 9,   ///< As glass: each pane gets uneven spokes, broken rings and long daggers.
    SUNDER_PATTERN_MATERIAL = 10 ///< Only for a fracture's desc: each material breaks by its own `pattern`.
} sunder_pattern;

/// What an inside looks like. sunder/interior.h makes the textures of each.
typedef enum sunder_texture_kind {
    SUNDER_TEXTURE_PLAIN = 0, ///< One flat colour, which needs no textures.
    SUNDER_TEXTURE_CONCRETE = 1,
    SUNDER_TEXTURE_BRICK = 2,
    SUNDER_TEXTURE_STONE = 3,
    SUNDER_TEXTURE_WOOD = 4,
    SUNDER_TEXTURE_GLASS = 5,
    SUNDER_TEXTURE_ICE = 6,
    SUNDER_TEXTURE_PLASTER = 7,
    SUNDER_TEXTURE_MUSCLE =
        8, ///< This and the next three are for characters; see sunder_tissue_texture_kind().
    SUNDER_TEXTURE_BONE = 9,
    SUNDER_TEXTURE_MECHANISM = 10,
    SUNDER_TEXTURE_PLATING = 11
} sunder_texture_kind;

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

    /// A sunder_pattern. It says how the material breaks unless a fracture gives another pattern, or sites.
    uint32_t pattern;
    uint32_t interior_kind; ///< A sunder_texture_kind. Each preset has its own.
} sunder_material;

/// Returns the "concrete" preset, but with the uniform pattern: a call that names no material gets plain
/// cells.
SUNDER_API sunder_material sunder_material_default(void);

/// Overwrites `material` with the preset "concrete", "brick", "stone", "wood", "glass", "ice" or "plaster".
/// Fails with SUNDER_INVALID_ARGUMENT for any other name.
SUNDER_API sunder_result sunder_material_preset(sunder_context *context, const char *name,
                                                sunder_material *material);

/// Returns the name of one preset as a static string, or NULL past the last.
SUNDER_API const char *sunder_material_preset_name(uint32_t index);

#endif
