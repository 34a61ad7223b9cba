/// A breakable is the baked chunks and bonds of a model.
///
/// It is immutable and may be read by many threads at once. Pointers that it returns live as long as it
/// does. Its structs may grow at the end, so fetch each one by its index; an index out of range gives NULL.
#ifndef SUNDER_BREAKABLE_H
#define SUNDER_BREAKABLE_H

#include "bond_graph.h"
#include "mesh.h"

/// The render material of every face that Sunder adds. Its look is in the chunk's material.
#define SUNDER_INTERIOR UINT32_MAX

#define SUNDER_MAX_COLLIDER_VERTICES 32

/// The most levels of chunks, the top one included.
#define SUNDER_MAX_DEPTH 8

typedef struct sunder_breakable sunder_breakable;

/// A convex hull. Hulls of different chunks do not overlap.
typedef struct sunder_collider {
    const sunder_vec3 *vertices;
    const uint8_t *indices; ///< Three for each triangle.
    uint32_t vertex_count, index_count;
} sunder_collider;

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
    /// Its chunks, bonds and materials. Each chunk's sections and colliders follow the last one's, so only
    /// their counts are read. A chunk without colliders gets the hull of its sections.
    const sunder_bond_graph_desc *graph;
    /// Relative to their chunks' centres, and with normals. Their transforms and materials are not read.
    const sunder_mesh *sections;
    uint32_t section_count;
    const sunder_collider *colliders;
    uint32_t collider_count, collider_stride;
    /// NULL, or for each chunk NULL or what it breaks into. They need as many materials as the graph has.
    const sunder_breakable *const *children;
} sunder_breakable_desc;

SUNDER_API sunder_breakable_desc sunder_breakable_desc_default(void);

/// Copies its input.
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

SUNDER_API void sunder_breakable_destroy(sunder_breakable *breakable);

SUNDER_API const sunder_breakable_info *sunder_breakable_get_info(const sunder_breakable *breakable);
SUNDER_API const sunder_chunk *sunder_breakable_get_chunk(const sunder_breakable *breakable, uint32_t index);
SUNDER_API const sunder_bond *sunder_breakable_get_bond(const sunder_breakable *breakable, uint32_t index);
SUNDER_API const sunder_collider *sunder_breakable_get_collider(const sunder_breakable *breakable,
                                                                uint32_t index);
SUNDER_API const sunder_material *sunder_breakable_get_material(const sunder_breakable *breakable,
                                                                uint32_t index);

/// The smaller chunks that a chunk was baked to break into, or NULL. They are in the same model space, have
/// the same materials and no anchors, and may have children too. They belong to `breakable`.
SUNDER_API const sunder_breakable *sunder_breakable_get_children(const sunder_breakable *breakable,
                                                                 uint32_t chunk);

/// Points an initialised `mesh` at one draw call of a chunk. Its transform moves it to the chunk's centre.
/// It always has normals, and the other attributes that its source had; an interior has one set of UVs.
/// Returns false if `index` is out of range.
SUNDER_API bool sunder_breakable_get_section(const sunder_breakable *breakable, uint32_t index,
                                             sunder_mesh *mesh);

/// Points an initialised `desc` at the breakable's chunks, bonds and materials.
SUNDER_API void sunder_breakable_describe(const sunder_breakable *breakable, sunder_bond_graph_desc *desc);

/// The bytes that sunder_breakable_save() writes.
SUNDER_API size_t sunder_breakable_blob_size(const sunder_breakable *breakable);

/// Writes a versioned, checksummed blob, the same on every platform. Fails if `capacity` is too small.
SUNDER_API sunder_result sunder_breakable_save(sunder_context *context, const sunder_breakable *breakable,
                                               void *blob, size_t capacity);

/// Copies what it needs from `blob`. Fails with SUNDER_INVALID_DATA if it is cut off, damaged or from a
/// newer version.
SUNDER_API sunder_result sunder_breakable_load(sunder_context *context, const void *blob, size_t size,
                                               sunder_breakable **breakable);

#endif
