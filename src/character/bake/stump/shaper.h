// The steps that shape a cap. They work in the cap's axes, whose Z is the cut's normal.
#pragma once

#include "character/bake/stump.h"

#define MAX_STUBS 32
#define MAX_STUMP_BONES 24
// The colours of insulation, and then that of bare copper.
#define WIRE_PAINTS 5
#define COPPER_PAINT (WIRE_PAINTS + 1)

typedef enum region_role {
    REGION_FLAT,   // A plain cap.
    REGION_LAYERS, // Flesh, or the inside of a machine.
    REGION_SUNKEN  // It overlaps such a region, as a sleeve does an arm, and sinks out of sight behind it.
} region_role;

// An outer loop of the rim, with its holes.
typedef struct stump_region {
    uint32_t loop;
    uint32_t role;  // A region_role.
    uint32_t owner; // For a sunken region, the one that it overlaps.
    uint32_t edge;  // Its longest edge with its main covering, or NONE if that is flesh.
    dvec3 centre;
    double area, perimeter;
    double radius; // Twice its area over its perimeter, which is a circle's radius.
    uint32_t first_face, end_face, first_point, end_point;
} stump_region;

// A point on the rim, from which the bands run inwards.
typedef struct rim_sample {
    dvec3 position, inward;
    uint32_t edge;
    double along;  // From 0 to 1 on that edge.
    double reach;  // How far inwards it can go without meeting the opposite side.
    double tooth;  // From 0 to 1: how far torn skin stands out here.
    uint32_t last; // Its point on the innermost ring so far.
} rim_sample;

// A bone, a strut or a wire that stands out of a region.
typedef struct stump_stub {
    dvec3 centre, direction;
    double radius, footprint; // The footprint is the longest radius of its ellipse in the cap.
    uint8_t paint;            // As in a face.
    dvec3 span;               // For a bone that lies along the cut, from its centre to one end.
} stump_stub;

typedef struct stump_shaper {
    stump_builder *builder;
    const stump_cut *cut;
    plane_axes axes;
    dvec3 origin;
    double outward; // 1 or -1: the direction along Z that leads out of the piece.
    ARRAY(stump_region) regions;

    // Of the region that is being shaped.
    const stump_region *region;
    bool needs_bone;
    double relief; // The length by which heights are scaled.
    uint64_t seed;
    ARRAY(rim_sample) samples;
    bool is_level;           // They all have one height.
    index_array sample_ends; // For each of its loops.
    triangulator floor;      // The innermost rings, and the stubs as holes.
} stump_shaper;

// regions.c

// Finds the regions of the rim, which has been triangulated, and gives each its role.
sunder_result su_find_stump_regions(stump_shaper *shaper);
// Finds where a bone meets the plane of a region, and sets a stub's centre, direction and span. Returns false
// if it does not.
bool su_meet_stump_plane(const stump_shaper *shaper, const stump_region *region, const bone_segment *bone,
                         stump_stub *stub);
// The distance from a point to the loops of a polygon, which is negative outside. `outer` picks a loop with
// its holes, or is NONE for all.
double su_depth_in_loops(const triangulator *polygon, uint32_t outer, dvec3 point);

// samples.c

// Fills `samples` and `sample_ends` for the current region.
sunder_result su_sample_stump_rim(stump_shaper *shaper, double spacing);
// A point of the smooth surface that spans the samples, over or under `at`, and skinned as they are there.
stump_point su_span_stump_rim(const stump_shaper *shaper, dvec3 at);
// A point of that surface a little inwards of a sample, and skinned as that is.
stump_point su_place_beside_sample(const stump_shaper *shaper, const rim_sample *sample, double inset);

// stubs.c

// Adds the bones, and a machine's wires, with a hole in the floor for each.
sunder_result su_add_stump_stubs(stump_shaper *shaper);

// layers.c

// Adds the points and faces of a region.
sunder_result su_shape_stump_region(stump_shaper *shaper, const stump_region *region);

// shading.c

// Makes the vertices of faces whose points are in model space.
sunder_result su_make_stump_vertices(stump_builder *builder, const stump_cut *cut);

static inline dvec2 drop_z(dvec3 point)
{
    return (dvec2){point.x, point.y};
}

static inline dvec3 flatten_z(dvec3 point)
{
    return (dvec3){point.x, point.y, 0};
}

static inline sunder_result add_stump_face(stump_builder *builder, stump_face like, uint32_t a, uint32_t b,
                                           uint32_t c)
{
    memcpy(like.corners, (uint32_t[]){a, b, c}, sizeof like.corners);
    return a != b && b != c && c != a ? PUSH(builder->memory, &builder->faces, like) : SUNDER_OK;
}

// Adds the quad between the edge from `a` to `b` and that from `inner_a` to `inner_b`, on its left.
static inline sunder_result add_stump_quad(stump_builder *builder, stump_face like, uint32_t a, uint32_t b,
                                           uint32_t inner_a, uint32_t inner_b)
{
    TRY(add_stump_face(builder, like, a, b, inner_b));
    return add_stump_face(builder, like, a, inner_b, inner_a);
}

static inline sunder_result begin_floor_loop(stump_shaper *shaper)
{
    return PUSH(shaper->floor.memory, &shaper->floor.loops,
                (polygon_loop){.first = shaper->floor.nodes.count});
}

static inline sunder_result add_floor_point(stump_shaper *shaper, uint32_t point)
{
    shaper->floor.loops.items[shaper->floor.loops.count - 1].count++;
    return PUSH(shaper->floor.memory, &shaper->floor.nodes,
                (polygon_node){drop_z(shaper->builder->points.items[point].position), .id = point});
}
