// Vertices that are derived from those of a part, and the morph targets and cloth that they inherit.
#ifndef SUNDER_CHARACTER_BAKE_LINEAGE_H
#define SUNDER_CHARACTER_BAKE_LINEAGE_H

#include "merge/part.h"

// How often the interior's texture repeats over the character's size.
#define INTERIOR_REPEATS 4

typedef struct draft_vertex {
    float position[3], attributes[MAX_ATTRIBUTE_FLOATS]; // In the part's mesh space.
    uint16_t joints[SUNDER_MAX_INFLUENCES];
    float weights[SUNDER_MAX_INFLUENCES];
    dvec3 rest;     // Its position at rest, in the model's space.
    uint32_t point; // The same for all vertices at one position.
    // It lies at `fraction` between two earlier vertices, from which it takes morph offsets and cloth.
    uint32_t parents[2];
    float share;
} draft_vertex;

// Returns an ATTRIBUTE_BIT for each attribute that the part has.
uint32_t su_attributes_of_part(const sunder_part *part);
void su_load_vertex(const sunder_part *part, const vertex_layout *layout, size_t index, draft_vertex *vertex);
void su_store_vertex(sunder_part *part, const vertex_layout *layout, size_t index,
                     const draft_vertex *vertex);
// Interpolates two vertices, and keeps the `width` heaviest influences. Leaves `point` and `parents` alone.
void su_mix_vertices(const draft_vertex *ends[2], double fraction, const vertex_layout *layout,
                     uint32_t width, draft_vertex *mixed);
// Sets the UVs, tangent and white colour of an interior vertex. `tangent` is in the mesh's space.
void su_dress_as_interior(draft_vertex *vertex, const vertex_layout *layout, dvec2 uv, dvec3 tangent);

// Where each vertex of a new part comes from. An id past the source's vertices is one of the added ones.
typedef struct lineage {
    const sunder_part *source;
    const draft_vertex *added;
    uint32_t added_count;
    index_array *ids; // For each vertex of the new part.
} lineage;

// Appends to `ids` the vertices from which cloth takes its skin weights. They must come last.
sunder_result su_add_lenders(arena *memory, const lineage *origins);
// Gives a part the source's morph targets and cloth, remapped to its vertices.
sunder_result su_inherit(sunder_context *context, arena *scratch, const lineage *origins, sunder_part *part);

#endif
