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

/// `meshes` are what was fractured, to be drawn until the first bond breaks. Without them, or if one has no
/// normals, the chunks' outer faces stand in. The breakable must outlive the drawable.
SUNDER_API sunder_result sunder_drawable_create(sunder_context *context, const sunder_breakable *breakable,
                                                const sunder_mesh *meshes, uint32_t mesh_count,
                                                sunder_drawable **drawable);

/// Destroy its drawings first.
SUNDER_API void sunder_drawable_destroy(sunder_drawable *drawable);

typedef struct sunder_drawable_info {
    const void *vertices; ///< Interleaved, ready for one upload. The views below point into it.
    uint32_t vertex_count, vertex_stride;
    /// Its attributes. Its transform leads into the model's space, from where a chunk's own leads on.
    const sunder_mesh *mesh;
    sunder_view chunks; ///< A uint32_t.
    sunder_box bounds;  ///< In the model's space.
} sunder_drawable_info;

SUNDER_API const sunder_drawable_info *sunder_drawable_get_info(const sunder_drawable *drawable);

SUNDER_API sunder_result sunder_drawing_create(sunder_context *context, const sunder_drawable *drawable,
                                               sunder_drawing **drawing);
SUNDER_API void sunder_drawing_destroy(sunder_drawing *drawing);

/// Shows the faces on both sides of a bond, and the faces that repair gave its two chunks. Only the first
/// call allocates.
SUNDER_API sunder_result sunder_drawing_break(sunder_context *context, sunder_drawing *drawing,
                                              uint32_t bond);

/// One draw call.
typedef struct sunder_draw {
    uint32_t render_material; ///< As the meshes had it, or SUNDER_INTERIOR.
    uint32_t material;        ///< Of an interior: whose look it has.
    uint32_t first_index, index_count;
} sunder_draw;

typedef struct sunder_drawing_info {
    /// Intact drawings share their drawable's. After that, each draw only grows at its end.
    const uint32_t *indices;
    uint32_t index_count;
    const sunder_draw *draws;
    uint32_t draw_count;
    uint32_t version; ///< 0 while it is intact. Upload the indices again when this changes.
} sunder_drawing_info;

/// It lives as long as the drawing, and is kept up to date.
SUNDER_API const sunder_drawing_info *sunder_drawing_get_info(const sunder_drawing *drawing);

#endif
