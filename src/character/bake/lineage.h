// Vertices that are made from those of a part, and what they inherit.
#ifndef SUNDER_CHARACTER_BAKE_LINEAGE_H
#define SUNDER_CHARACTER_BAKE_LINEAGE_H

#include "merge/part.h"

// Texture repeats of the interior over the figure's size.
#define INTERIOR_REPEATS 4

typedef struct draft_vertex {
    float position[3], attributes[MAX_ATTRIBUTE_FLOATS]; // In the part's mesh space, and the draft's layout.
    uint16_t joints[SUNDER_MAX_INFLUENCES];
    float weights[SUNDER_MAX_INFLUENCES];
    dvec3 rest;     // In the model's space.
    uint32_t point; // The same for all vertices at one place.
    // It lies `share` of the way between two earlier vertices, from which it takes morph offsets and cloth.
    uint32_t parents[2];
    float share;
} draft_vertex;

// A bit for each that it has.
uint32_t su_attributes_of_part(const sunder_part *part);
void su_load_vertex(const sunder_part *part, const vertex_layout *layout, size_t index, draft_vertex *vertex);
void su_store_vertex(sunder_part *part, const vertex_layout *layout, size_t index,
                     const draft_vertex *vertex);
// Keeps as many of the heaviest influences as `width`. Leaves `point` and `parents` alone.
void su_mix_vertices(const draft_vertex *ends[2], double share, const vertex_layout *layout, uint32_t width,
                     draft_vertex *made);
// Gives it what the interior has besides a normal, which comes in the mesh's space as `tangent` does.
void su_dress_as_interior(draft_vertex *vertex, const vertex_layout *layout, dvec2 uv, dvec3 tangent);

// Where each vertex of a new part comes from. An id past the source's vertices is one of the fresh ones.
typedef struct lineage {
    const sunder_part *source;
    const draft_vertex *fresh;
    uint32_t fresh_count;
    index_array *ids;
} lineage;

// Appends the vertices from which cloth takes its weights, which must come last.
sunder_result su_add_lenders(arena *memory, const lineage *family);
// Gives a part the source's morph targets and cloth.
sunder_result su_inherit(sunder_context *context, arena *scratch, const lineage *family, sunder_part *made);

#endif
