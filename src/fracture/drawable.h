// The internal layout of a drawable.
#pragma once

#include "base/sort.h"
#include "fracture/breakable.h"

#include <sunder/drawing.h>

// Index lists, one range for each draw.
typedef struct draw_list {
    index_array indices;
    ARRAY(sunder_draw) draws;
} draw_list;

typedef struct hidden_triangle {
    uint32_t vertices[3];
    uint32_t draw;
    uint32_t bond_or_chunk; // The bond that hides it. If none does, the bond count plus its chunk's index.
} hidden_triangle;

struct sunder_drawable {
    arena memory;
    sunder_drawable_info info;
    const sunder_breakable *breakable;
    sunder_mesh mesh;
    float_array vertices;
    draw_list intact;
    draw_list broken; // The chunks' outer faces, and then room for each interior.
    ARRAY(hidden_triangle) hidden;
    groups hidden_by; // The hidden triangles, grouped by `bond_or_chunk`.
};

// Switches a drawing from the original mesh to the chunks' meshes, unless it already shows them.
sunder_result su_draw_chunks(sunder_drawing *drawing);
