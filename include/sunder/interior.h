/// The look of insides: tileable textures that are made by code, and colours that suit a model's surface.
#ifndef SUNDER_INTERIOR_H
#define SUNDER_INTERIOR_H

#include "breakable.h"

/// The side of the textures that Sunder's exports and bindings make, in pixels.
#define SUNDER_INTERIOR_TEXTURE_SIZE 256

/// The longest side of a texture, in pixels.
#define SUNDER_MAX_INTERIOR_TEXTURE_SIZE 4096

/// How to shade one kind of inside.
typedef struct sunder_interior_info {
    const char *name;          ///< As in a config: "concrete".
    float roughness, metallic; ///< As in glTF.
    /// Multiply a face's UVs by this to sample the textures. At one UV unit a metre, they are then life-size.
    float repeats;
} sunder_interior_info;

/// Returns the static info of a sunder_texture_kind, or NULL past the last.
SUNDER_API const sunder_interior_info *sunder_interior_get_info(uint32_t kind);

/// Makes the two textures of a sunder_texture_kind. Each is `size` rows, from the top, of `size` pixels of
/// red, green, blue and an opaque alpha. They tile, and are the same on every platform. Fibres run along U.
///
/// `colors` is sRGB, and multiplies the interior's colour. `normals` is a tangent-space normal map whose
/// green points up the image, as in glTF. Fails unless `size` is from 1 to SUNDER_MAX_INTERIOR_TEXTURE_SIZE.
SUNDER_API sunder_result sunder_interior_make_textures(sunder_context *context, uint32_t kind, uint32_t size,
                                                       uint8_t *colors, uint8_t *normals);

/// The base colour of one render material.
typedef struct sunder_albedo {
    float color[3]; ///< Linear. It multiplies the texture and a mesh's first vertex colours.
    /// NULL, or `height` rows, from the top, of `width` pixels of sRGB red, green, blue and alpha. The
    /// texture repeats. A small copy serves.
    const uint8_t *pixels;
    uint32_t width, height;
    uint32_t uv_set;
    float uv_transform[6]; ///< From the mesh's UVs to the texture's, as three columns of two.
    bool is_unknown;       ///< Its colour cannot be told, as with a custom shader, and tints nothing.
} sunder_albedo;

/// Returns white without a texture, and with the identity as its transform.
SUNDER_API sunder_albedo sunder_albedo_default(void);

/// Writes a linear colour for the inside of each chunk. Where a chunk's surface has a colour that its bare
/// material could have, as dark oak or sandstone do, the inside takes after it. Under paint it keeps its
/// material's `interior_color`. A chunk without a surface takes after a neighbour. A material whose
/// `interior_color` is not its preset's is never tinted.
///
/// `albedos` is indexed by render material. One that is past its end has only its meshes' vertex colours.
SUNDER_API sunder_result sunder_breakable_tint_interiors(sunder_context *context,
                                                         const sunder_breakable *breakable,
                                                         const sunder_albedo *albedos, uint32_t albedo_count,
                                                         sunder_vec3 *colors);

/// Returns the chunk of this material whose centre is nearest to `point`, or SUNDER_NONE if it has none. Use
/// it to give the pieces of a split the interior colour of the chunk that they came from.
SUNDER_API uint32_t sunder_breakable_find_chunk(const sunder_breakable *breakable, sunder_dvec3 point,
                                                uint32_t material);

#endif
