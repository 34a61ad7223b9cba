// The inside of a drawable.
#ifndef SUNDER_FRACTURE_DRAWABLE_H
#define SUNDER_FRACTURE_DRAWABLE_H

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
    uint32_t cover; // The bond that hides it; or if it has none, the count of bonds plus its chunk.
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
    groups covered;
};

// Goes over from the original mesh to the chunks, unless it already has.
sunder_result su_draw_chunks(sunder_drawing *self);

#endif
