/// A breakable is the baked chunks and bonds of a model.
///
/// It is immutable and may be read by many threads at once. Pointers that it returns live as long as it does.
#ifndef SUNDER_BREAKABLE_H
#define SUNDER_BREAKABLE_H

#include "bond_graph.h"
#include "mesh.h"

/// The render material of cut faces. The chunk's material says how such a face looks.
#define SUNDER_INTERIOR UINT32_MAX

/// The most vertices of one collider.
#define SUNDER_MAX_COLLIDER_VERTICES 32

/// The most levels of chunks, the top one included.
#define SUNDER_MAX_DEPTH 8

/// The baked chunks of a model, with their meshes, colliders, bonds and materials.
typedef struct sunder_breakable sunder_breakable;

/// A convex hull, relative to its chunk's centre. A fracture's hulls do not overlap between chunks.
typedef struct sunder_collider {
    const sunder_vec3 *vertices;
    const uint8_t *indices; ///< Three for each triangle.
    uint32_t vertex_count, index_count;
} sunder_collider;

/// The counts and the mesh buffers of one level of a breakable, without its children.
typedef struct sunder_breakable_info {
    uint32_t chunk_count;
    uint32_t bond_count; ///< Anchors included.
    uint32_t section_count;
    uint32_t collider_count;
    uint32_t material_count;
    /// Every section is a range of these two buffers, ready for one upload. Vertices are interleaved, and
    /// a section's indices count from its own first vertex.
    uint32_t vertex_count, vertex_stride, index_count;
    const void *vertices;
    const uint32_t *indices;
} sunder_breakable_info;

/// Chunks that were cut elsewhere, or stored in your own format.
typedef struct sunder_breakable_desc {
    /// The chunks, bonds and materials. Each chunk's sections and colliders follow those of the chunk before,
    /// so only their counts are read. A chunk without colliders gets the hull of its sections.
    const sunder_bond_graph_desc *graph;
    /// Meshes with normals, relative to their chunks' centres. `transform` and `material` are not read.
    const sunder_mesh *sections;
    uint32_t section_count;
    const sunder_collider *colliders;
    uint32_t collider_count, collider_stride; ///< The stride is in bytes.
    /// NULL, or an entry for each chunk: NULL or the children that it breaks into. Children need as many
    /// materials as the graph has.
    const sunder_breakable *const *children;
} sunder_breakable_desc;

/// Returns an empty desc, whose `collider_stride` suits a plain array.
SUNDER_API sunder_breakable_desc sunder_breakable_desc_default(void);

/// Makes a breakable from your own chunks. It copies all its input; free it with sunder_breakable_destroy().
/// Fails with SUNDER_INVALID_ARGUMENT if a value is out of range or the counts do not add up.
SUNDER_API sunder_result sunder_breakable_create(sunder_context *context, const sunder_breakable_desc *desc,
                                                 sunder_breakable **breakable);

/// Makes an exact copy, children included, with the allocator of `context`. The copy shares no memory with
/// `breakable`, and the caller destroys it. Use this to keep a breakable that another object owns, such as a
/// chunk's children or a split's pieces.
SUNDER_API sunder_result sunder_breakable_copy(sunder_context *context, const sunder_breakable *breakable,
                                               sunder_breakable **copy);

/// Makes a copy in which every chunk that had no collider, children included, has the convex hull of its
/// vertices. Worlds and splits need colliders, and a bake with `max_colliders` 0 has none. Chunks that have
/// colliders keep them, and a chunk that is flat or has no sections gets none. The caller destroys the copy.
///
/// A concave chunk gets a single hull, which may overlap its neighbours. A bake with colliders fits closer.
SUNDER_API sunder_result sunder_breakable_add_colliders(sunder_context *context,
                                                        const sunder_breakable *breakable,
                                                        sunder_breakable **copy);

/// Frees a breakable and its children. Destroy the drawables that use it first. Accepts NULL.
SUNDER_API void sunder_breakable_destroy(sunder_breakable *breakable);

/// Returns the breakable's counts and buffers, which live as long as it does.
SUNDER_API const sunder_breakable_info *sunder_breakable_get_info(const sunder_breakable *breakable);

/// Returns one chunk, or NULL if `index` is not below the info's `chunk_count`.
SUNDER_API const sunder_chunk *sunder_breakable_get_chunk(const sunder_breakable *breakable, uint32_t index);

/// Returns one bond or anchor, or NULL if `index` is not below the info's `bond_count`.
SUNDER_API const sunder_bond *sunder_breakable_get_bond(const sunder_breakable *breakable, uint32_t index);

/// Returns one hull, or NULL if `index` is out of range. A chunk's hulls begin at its `first_collider`.
SUNDER_API const sunder_collider *sunder_breakable_get_collider(const sunder_breakable *breakable,
                                                                uint32_t index);

/// Returns the material that a chunk's `material` refers to, or NULL if `index` is out of range.
SUNDER_API const sunder_material *sunder_breakable_get_material(const sunder_breakable *breakable,
                                                                uint32_t index);

/// Returns the smaller chunks that a chunk was baked to break into, or NULL if it has none. They are in the
/// same model space, have the same materials and no anchors, and may have children too. They belong to
/// `breakable`; do not destroy them.
SUNDER_API const sunder_breakable *sunder_breakable_get_children(const sunder_breakable *breakable,
                                                                 uint32_t chunk);

/// Overwrites `mesh` with views of one section, which is one draw call of a chunk. The views point into the
/// breakable. The mesh's transform moves it to the chunk's centre. It always has normals, and the other
/// attributes that its source had; an interior has one set of UVs, and lightmap UVs as a second if any
/// source had a second. Returns false if `index` is out of range.
///
/// An interior's `opacity` says when to draw it: always if it is opaque, never if it is invisible, and if it
/// is see-through, once its chunk has broken off, since until then it would show through the surface.
SUNDER_API bool sunder_breakable_get_section(const sunder_breakable *breakable, uint32_t index,
                                             sunder_mesh *mesh);

/// Points the chunks, bonds and materials of `desc` into the breakable, for sunder_bond_graph_create(). The
/// other fields are left as they are, so start from sunder_bond_graph_desc_default().
SUNDER_API void sunder_breakable_describe(const sunder_breakable *breakable, sunder_bond_graph_desc *desc);

/// Returns the number of bytes that sunder_breakable_save() writes.
SUNDER_API size_t sunder_breakable_blob_size(const sunder_breakable *breakable);

/// Writes the breakable and its children as a versioned, checksummed blob, the same on every platform. Fails
/// if `capacity` is below sunder_breakable_blob_size().
SUNDER_API sunder_result sunder_breakable_save(sunder_context *context, const sunder_breakable *breakable,
                                               void *blob, size_t capacity);

/// Makes a breakable from a saved blob, and keeps no pointer into it. Free it with
/// sunder_breakable_destroy(). Fails with SUNDER_INVALID_DATA if the blob is cut off, damaged or too new.
SUNDER_API sunder_result sunder_breakable_load(sunder_context *context, const void *blob, size_t size,
                                               sunder_breakable **breakable);

#endif
