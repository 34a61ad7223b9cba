/// Triangles as strided views, so that any engine's buffers go in and come out without a copy.
#ifndef SUNDER_MESH_H
#define SUNDER_MESH_H

#include "types.h"

/// The most UV sets in a mesh.
#define SUNDER_MAX_UV_SETS 8
/// The most sets of vertex colours in a mesh.
#define SUNDER_MAX_COLOR_SETS 2

/// One attribute of every vertex, as floats. `data` is NULL where a mesh lacks the attribute.
typedef struct sunder_view {
    const void *data;
    size_t stride; ///< Bytes from one vertex to the next; 0 if they are packed.
} sunder_view;

/// What can be seen through a mesh's render material.
typedef enum sunder_opacity {
    SUNDER_OPACITY_OPAQUE = 0,
    SUNDER_OPACITY_CUT_OUT = 1,     ///< Its alpha cuts shapes out of it, as of leaves or a wire fence.
    SUNDER_OPACITY_SEE_THROUGH = 2, ///< It is blended, or transmits light, as glass does.
    SUNDER_OPACITY_INVISIBLE = 3    ///< It only closes a chunk, and is never to be drawn.
} sunder_opacity;

/// Triangles of one render material, counter-clockwise from outside. It owns nothing.
typedef struct sunder_mesh {
    uint32_t vertex_count;
    sunder_view positions;                     ///< 3 floats. Required.
    sunder_view normals;                       ///< 3 floats.
    sunder_view tangents;                      ///< 4 floats; the last is the handedness.
    sunder_view uvs[SUNDER_MAX_UV_SETS];       ///< 2 floats.
    sunder_view colors[SUNDER_MAX_COLOR_SETS]; ///< 4 floats.

    const void *indices; ///< With NULL, each three vertices are a triangle.
    uint32_t index_count;
    uint32_t index_size; ///< 2 or 4 bytes; 4 by default.

    /// Places the mesh in the model's space. Column-major and affine; it may scale and mirror.
    double transform[16];

    /// The caller's own id and name (or NULL) for the mesh's look. They come back on the chunks.
    uint32_t render_material;
    const char *render_material_name;

    /// What the mesh is made of: an index into the materials given with it.
    uint32_t material;

    /// A sunder_opacity. A sheet that is not opaque stays thin and light, and nothing that a fracture adds
    /// shows through it. It comes back on the chunks.
    uint32_t opacity;
    /// Its render material is drawn from behind too. If that is not opaque, a sheet's back is then invisible.
    bool double_sided;
} sunder_mesh;

/// Returns an empty mesh with 4-byte indices and the identity transform.
SUNDER_API sunder_mesh sunder_mesh_default(void);

#endif
