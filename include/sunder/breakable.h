/// A breakable is the baked chunks and bonds of a model.
///
/// It is immutable and may be read by many threads at once. Pointers that it returns live as long as it
/// does. Its structs may grow at the end, so fetch each one by its index; an index out of range gives NULL.
#ifndef SUNDER_BREAKABLE_H
#define SUNDER_BREAKABLE_H

#include "context.h"
#include "material.h"
#include "mesh.h"

/// The far side of an anchor.
#define SUNDER_GROUND UINT32_MAX
/// The render material of every face that Sunder adds. Its look is in the chunk's material.
#define SUNDER_INTERIOR UINT32_MAX

#define SUNDER_MAX_OUTLINE_POINTS 8
#define SUNDER_MAX_COLLIDER_VERTICES 32

typedef struct sunder_breakable sunder_breakable;

/// One closed piece. Its vertices and colliders are relative to `centre`.
typedef struct sunder_chunk {
    sunder_dvec3 centre;   ///< Of mass, in the model's space.
    sunder_tensor inertia; ///< About the centre, in kg m^2.
    double mass;
    double volume; ///< Where shells overlap, counted once.
    uint32_t material;
    uint32_t site; ///< The site whose cell holds most of it.
    uint32_t first_section, section_count;
    uint32_t first_collider, collider_count;
} sunder_chunk;

typedef enum sunder_bond_kind {
    SUNDER_BOND_CUT = 0,     ///< A face that the fracture made.
    SUNDER_BOND_CONTACT = 1, ///< Where separate shells touch or overlap.
    SUNDER_BOND_TIE = 2,     ///< A nominal face that holds a floating shell to its nearest neighbour.
    SUNDER_BOND_ANCHOR = 3   ///< Outer surface held by the ground.
} sunder_bond_kind;

/// The face that two chunks share. Two chunks have at most one bond; a chunk has one anchor a side.
typedef struct sunder_bond {
    sunder_dvec3 centroid;
    sunder_tensor second_moments; ///< The integrals of xx, xy and so on over the face, about the centroid.
    double area;
    sunder_vec3 normal; ///< From `a` to `b`.
    /// The corners of the face's convex outline, in order and relative to the centroid. Of a longer
    /// outline, those that keep the most of its area.
    sunder_vec3 outline[SUNDER_MAX_OUTLINE_POINTS];
    uint32_t outline_count;
    uint32_t a, b; ///< Chunks, with `a` below `b`. For an anchor, `b` is SUNDER_GROUND.
    uint32_t kind; ///< A sunder_bond_kind.
} sunder_bond;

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

SUNDER_API void sunder_breakable_destroy(sunder_breakable *breakable);

SUNDER_API const sunder_breakable_info *sunder_breakable_get_info(const sunder_breakable *breakable);
SUNDER_API const sunder_chunk *sunder_breakable_chunk(const sunder_breakable *breakable, uint32_t index);
SUNDER_API const sunder_bond *sunder_breakable_bond(const sunder_breakable *breakable, uint32_t index);
SUNDER_API const sunder_collider *sunder_breakable_collider(const sunder_breakable *breakable,
                                                            uint32_t index);
SUNDER_API const sunder_material *sunder_breakable_material(const sunder_breakable *breakable,
                                                            uint32_t index);

/// Points an initialised `mesh` at one draw call of a chunk. Its transform moves it to the chunk's centre.
/// It always has normals, and the other attributes that its source had; an interior has one set of UVs.
/// Returns false if `index` is out of range.
SUNDER_API bool sunder_breakable_section(const sunder_breakable *breakable, uint32_t index,
                                         sunder_mesh *mesh);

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
