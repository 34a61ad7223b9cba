// Builds the caps of one side of a cut through a character, for the bake and for cuts at run time alike.
//
// A cap of flesh has a band of skin, a band of fat, and muscle from which the bones stand out. The muscle
// retracts by as much as all else adds, so the piece has the volume that a flat cap would give it. Hair,
// cloth and armour are closed with their own material.
#pragma once

#include "base/map.h"
#include "character/bake/covering.h"
#include "character/bake/tissue.h"
#include "geometry/capper.h"

// The `depth` of a sever, as a fraction of the character's size, which keeps a torn trunk's rags short.
#define MAX_STUMP_RELIEF 0.045

typedef struct bone_segment {
    dvec3 from, to;
} bone_segment;

// An edge of the rim, and what the caller knows of the face beside it.
typedef struct stump_edge {
    uint32_t from, to; // The caller's vertices.
    uint32_t section;
    uint8_t covering; // As in covering.h.
    bool is_bare;     // That face is tissue, or there is none, so no skin lies here.
    bool is_sheet;    // That face is of a sheet, which needs no cap unless it holds the body.
} stump_edge;

// The first points are the starts of the rim's edges.
typedef struct stump_point {
    dvec3 position; // In the cap's axes until the cap is finished, and then in model space.
    // It is skinned as the point at `fraction` between these vertices of the caller's.
    uint32_t parents[2];
    double fraction;
    double stain;      // As for su_tissue_color().
    double retraction; // Its share of the move that makes up for the cap's volume.
} stump_point;

// Stands for the material of the face beside the rim.
#define TISSUE_NONE TISSUE_COUNT

typedef struct stump_face {
    uint32_t corners[3]; // Points until the cap is finished, and then vertices.
    uint32_t edge;       // For TISSUE_NONE, the edge whose material, covering and UVs it has.
    uint8_t layer;       // A tissue.
    uint8_t group;       // Faces of one layer and group are shaded smoothly across their points.
    uint8_t paint;       // For a wire, its colour; otherwise 0.
    bool extends_skin;   // It has the normals of its edge too.
} stump_face;

typedef struct stump_vertex {
    uint32_t point;
    uint32_t source; // The caller's vertex whose attributes it has, or NONE if it shows tissue.
    bool keeps_normal;
    tissue_shading shading; // With a source, the colour multiplies that of the source.
} stump_vertex;

// The cut that a cap closes. Lengths are in model space.
typedef struct stump_cut {
    dvec3 normal;      // The outer loops of the rim run counter-clockwise about it.
    bool is_reversed;  // The cap's faces run against the rim.
    bool is_backwards; // The piece lies in front of the rim, and not behind it.
    bool is_torn;
    bool has_flesh; // Another cap has shown the flesh and the bone of this cut. Building sets it.
    tissue_palette tissues;
    const bone_segment *bones;
    uint32_t bone_count;
    double size;      // Of the whole mesh. Details much smaller than that are left out.
    double depth;     // Of the piece, which the cap must not sink through.
    bool is_at_joint; // The one bone shows in the largest flesh, wherever it crosses the cap.
} stump_cut;

// Keeps its buffers from one cap to the next.
typedef struct stump_builder {
    arena *memory;
    loop_capper rim; // A point's id is the index of the edge that starts there.
    ARRAY(stump_edge) edges;
    ARRAY(stump_point) points;
    ARRAY(stump_face) faces;
    ARRAY(stump_vertex) vertices;
} stump_builder;

static inline stump_builder make_stump_builder(arena *memory)
{
    return (stump_builder){memory, .rim.polygon.memory = memory};
}

// Forgets the rim. Then begin each loop with capper_begin_loop(&builder->rim).
static inline void reset_stump_rim(stump_builder *builder)
{
    capper_reset(&builder->rim);
    builder->edges.count = 0;
}

static inline sunder_result add_stump_edge(stump_builder *builder, dvec3 start, stump_edge edge)
{
    TRY(capper_add_point(&builder->rim, start, builder->edges.count));
    return PUSH(builder->memory, &builder->edges, edge);
}

// Fills the points, faces and vertices. Whatever the loops look like, the faces have exactly those loops as
// their boundary, less those of sheets.
sunder_result su_build_stump(stump_builder *builder, stump_cut *cut);

// Gives a vertex, which is at its stump point, its attributes. `source` is NULL if it shows tissue.
void su_shade_stump_vertex(const stump_builder *builder, const stump_vertex *wanted,
                           const unpacked_vertex *source, const vertex_layout *layout,
                           const sunder_matrix *palette, unpacked_vertex *vertex);
