// The internal layout of a breakable, and the functions that build one.
#pragma once

#include "base/codec.h"
#include "geometry/solid.h"

#include <sunder/breakable.h>

// A range of one chunk's vertices and indices with one render material.
typedef struct section {
    uint32_t chunk;
    uint32_t format; // NONE for the opaque interior.
    uint32_t first_vertex, vertex_count, first_index, index_count;
} section;

struct sunder_breakable {
    arena memory;
    sunder_breakable_info info;
    sunder_material *materials;
    uint32_t material_count;
    section_format_array formats;
    ARRAY(sunder_chunk) chunks;
    ARRAY(sunder_bond) bonds;

    ARRAY(section) sections;
    vertex_layout layout;
    float_array vertices; // A position and then the layout's floats, for each vertex.
    index_array indices;

    ARRAY(sunder_collider) colliders; // They point into the next two arrays, in order.
    ARRAY(sunder_vec3) collider_vertices;
    ARRAY(uint8_t) collider_indices;

    sunder_breakable **children; // NULL, or an entry for each chunk.
};

static inline uint32_t vertex_floats(const sunder_breakable *breakable)
{
    return 3 + breakable->layout.floats;
}

static inline bool is_interior_section(const sunder_breakable *breakable, const section *range)
{
    return format_at(&breakable->formats, range->format).render_material == SUNDER_INTERIOR;
}

// Gives a chunk of `parent` an empty breakable as its children, with the parent's materials.
sunder_result su_new_children(sunder_breakable *parent, uint32_t chunk, sunder_breakable **children);

// Gives the chunks of `parent` deep copies of `children`, which has an entry for each chunk or is NULL.
// `level` is the children's depth; the top level is 1.
sunder_result su_copy_children(sunder_context *context, const sunder_breakable *const *children,
                               uint32_t level, sunder_breakable *parent);

// Appends a copy of a collider. Its pointers are valid only after su_finish_breakable().
sunder_result su_append_collider(sunder_breakable *breakable, sunder_collider collider);

// Gives each chunk that has no collider the convex hull of its sections. Children are not changed.
sunder_result su_add_missing_colliders(arena *scratch, sunder_breakable *breakable);

typedef sunder_result triangle_visitor(void *user, const dvec3 corners[3]);

// Calls `visit` for each triangle of a chunk, relative to the chunk's centre. A chunk without sections gives
// the triangles of its colliders. With `only_outer`, interior faces are left out.
sunder_result su_visit_chunk_triangles(const sunder_breakable *breakable, uint32_t chunk, bool only_outer,
                                       triangle_visitor *visit, void *user);

// Fills in the info and the colliders' pointers, once the arrays are complete.
void su_finish_breakable(sunder_breakable *breakable);

// Computes each record's first index from the counts, and checks all values. Returns the name of the array
// that is invalid, or NULL.
const char *su_validate_breakable(sunder_breakable *breakable);

// Writes a breakable within another blob, with its meshes packed; or reads that into an empty one.
void su_code_packed_breakable(codec *stream, sunder_breakable *breakable);

// Ends a public call: on success finishes `created` and stores it in `*breakable`; otherwise destroys it.
sunder_result su_return_breakable(sunder_context *context, sunder_result result, sunder_breakable *created,
                                  sunder_breakable **breakable);
