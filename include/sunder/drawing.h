/// What a renderer needs to draw a breakable with one call for each material, however broken it is.
///
/// Each vertex names its chunk. The vertex shader looks that chunk's transform up, as it would a bone's.
#ifndef SUNDER_DRAWING_H
#define SUNDER_DRAWING_H

#include "breakable.h"

/// The vertex buffer that all instances share. Immutable.
typedef struct sunder_drawable sunder_drawable;

/// Which triangles one instance shows.
typedef struct sunder_drawing sunder_drawing;

/// Builds the vertex buffer of a breakable. `meshes` are the meshes that were fractured: they are copied, and
/// drawn until the first bond breaks. Without them, or if one has no normals, the chunks' outer faces are
/// drawn in their place. The breakable must outlive the drawable.
SUNDER_API sunder_result sunder_drawable_create(sunder_context *context, const sunder_breakable *breakable,
                                                const sunder_mesh *meshes, uint32_t mesh_count,
                                                sunder_drawable **drawable);

/// Frees a drawable. Destroy its drawings first. Accepts NULL.
SUNDER_API void sunder_drawable_destroy(sunder_drawable *drawable);

/// The vertex buffer of a drawable.
typedef struct sunder_drawable_info {
    const void *vertices; ///< Interleaved, ready for one upload. The views below point into it.
    uint32_t vertex_count, vertex_stride;
    /// The attributes. Its transform leads into the model's space; apply the chunk's transform after it.
    const sunder_mesh *mesh;
    sunder_view chunks; ///< The chunk of each vertex, as a uint32_t.
    sunder_box bounds;  ///< In the model's space.
} sunder_drawable_info;

/// Returns the vertex buffer, which never changes and lives as long as the drawable.
SUNDER_API const sunder_drawable_info *sunder_drawable_get_info(const sunder_drawable *drawable);

/// Makes the index list of one intact instance. The drawable must outlive the drawing.
SUNDER_API sunder_result sunder_drawing_create(sunder_context *context, const sunder_drawable *drawable,
                                               sunder_drawing **drawing);

/// Frees a drawing. Accepts NULL.
SUNDER_API void sunder_drawing_destroy(sunder_drawing *drawing);

/// Reveals the interior faces on both sides of a broken bond, and those of its two chunks that no bond
/// hides. Only the first call on a drawing allocates. Fails if `bond` is not one of the breakable's.
SUNDER_API sunder_result sunder_drawing_break(sunder_context *context, sunder_drawing *drawing,
                                              uint32_t bond);

/// One draw call: a range of a drawing's indices with one material.
typedef struct sunder_draw {
    uint32_t render_material; ///< As the meshes had it, or SUNDER_INTERIOR.
    uint32_t material;        ///< For an interior, the breakable's material that says how it looks.
    uint32_t first_index, index_count;
} sunder_draw;

/// The triangles that a drawing shows, as indices into its drawable's vertices.
typedef struct sunder_drawing_info {
    /// Intact drawings share their drawable's indices. After the first break, a draw only grows at its end.
    const uint32_t *indices;
    uint32_t index_count;
    const sunder_draw *draws;
    uint32_t draw_count;
    uint32_t version; ///< 0 while it is intact. Upload the indices again when this changes.
} sunder_drawing_info;

/// Returns the drawing's indices and draws. The struct lives as long as the drawing, and is kept up to date.
SUNDER_API const sunder_drawing_info *sunder_drawing_get_info(const sunder_drawing *drawing);

#endif
