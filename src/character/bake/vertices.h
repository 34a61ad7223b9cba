// Vertices that are derived from those of a part, and the morph targets and cloth that they inherit.
#pragma once

#include "merge/part.h"

typedef struct unpacked_vertex {
    float position[3], attributes[MAX_ATTRIBUTE_FLOATS]; // In the part's mesh space.
    uint16_t joints[SUNDER_MAX_INFLUENCES];
    float weights[SUNDER_MAX_INFLUENCES];
    dvec3 rest;     // Its position at rest, in the model's space.
    uint32_t point; // The same for all vertices at one position.
    // It lies at `fraction` between two earlier vertices, from which it takes morph offsets and cloth.
    uint32_t parents[2];
    float fraction;
} unpacked_vertex;

// Returns a vertex's blended matrix, from the mesh's space to the model's.
static inline affine vertex_skinning_map(const sunder_matrix *palette, const unpacked_vertex *vertex)
{
    return su_blend_joints(palette, vertex->joints, vertex->weights, SUNDER_MAX_INFLUENCES);
}

// Returns an ATTRIBUTE_BIT for each attribute that the part has.
uint32_t su_part_attribute_mask(const sunder_part *part);
void su_load_vertex(const sunder_part *part, const vertex_layout *layout, size_t index,
                    unpacked_vertex *vertex);
void su_store_vertex(sunder_part *part, const vertex_layout *layout, size_t index,
                     const unpacked_vertex *vertex);
// Interpolates two vertices, and keeps the `width` heaviest influences. Leaves `point` and `parents` alone.
void su_lerp_vertices(const unpacked_vertex *ends[2], double fraction, const vertex_layout *layout,
                      uint32_t width, unpacked_vertex *mixed);

// Writes the parts of a triangle whose edges have vertices in their middles, or NONE, and returns their
// count.
uint32_t su_split_triangle(const uint32_t corners[3], const uint32_t middles[3], uint32_t parts[4][3]);

// Where each vertex of a new part comes from. An id past the source's vertices is one of the added ones.
typedef struct vertex_origins {
    const sunder_part *source;
    const unpacked_vertex *added;
    uint32_t added_count;
    index_array *ids; // For each vertex of the new part.
} vertex_origins;

// The source's vertex that one is, or else the nearest of those that it was made from.
static inline uint32_t nearest_source_vertex(const vertex_origins *origins, uint32_t id)
{
    for (uint32_t first_added = origins->source->vertex_count; id >= first_added;)
        id = origins->added[id - first_added].parents[origins->added[id - first_added].fraction > 0.5f];
    return id;
}

// Whether simulated cloth moves a vertex.
bool su_is_cloth_vertex(const vertex_origins *origins, uint32_t id);

// Appends to `ids` the vertices from which cloth takes its skin weights, which must come last. Then allocates
// a vertex in the part for each id, all in one range. `memory` is the arena of `ids`.
sunder_result su_allocate_derived_vertices(arena *memory, const vertex_origins *origins, uint32_t attributes,
                                           sunder_part *part);
// Appends a section to a part, with a copy of its name.
sunder_result su_append_part_section(sunder_part *part, sunder_section section);
// Gives a part the source's morph targets and cloth, remapped to its vertices.
sunder_result su_copy_morphs_and_cloth(sunder_context *context, arena *scratch, const vertex_origins *origins,
                                       sunder_part *part);
