// One level of the multigrid: rigid nodes joined by 6x6 springs. Node 0 is the ground, which never moves.
#pragma once

#include "base/simd.h"
#include "structure/graph/face.h"

// A symmetric 6x6 stiffness about some point. `coupling` gives the force that a rotation causes.
typedef struct spring {
    matrix linear, coupling, angular;
} spring;

// A 6x6 matrix as 3x3 quarters. Rows are force and moment; columns are translation and rotation.
typedef struct matrix6 {
    matrix quarters[2][2];
} matrix6;

// A 6x6 matrix as 2x2 tiles, which multiplies with and without transposing at the same cost.
typedef struct tiled_matrix6 {
    quad tiles[3][3];
} tiled_matrix6;

// A spatial vector in floats.
typedef struct float6 {
    float values[6];
} float6;

// A link is stored once, by the higher of its two nodes.
typedef struct level_link {
    uint32_t other;
    float weight; // The strength of the connection, for clustering.
} level_link;

typedef struct solver_level {
    uint32_t count, link_count;
    uint32_t *first; // The first link of each node, and one more.
    level_link *links;
    dvec3 *centres;
    float *sizes;    // The number of chunks in each node.
    spring *springs; // About the centre of each link's own node. The finest level has joints instead.

    uint32_t *clusters; // Each node's place in `coarser`.
    struct solver_level *coarser;
    level_link *strongest;
    float *weight_sums;         // The link weights at each node; for a pair, those of both members.
    struct listed_link *listed; // The finer level's links, in one list for each cluster.
    uint32_t *list_heads, *slots;

    spring *diagonals;
    tiled_matrix6 *couplings, *inverses;
    sunder_vec3 *arms; // From the centre of each node's cluster.

    float6 *rhs, *x, *product, *first_x, *first_product;
    quad (*upper_sums)[3]; // The force of higher nodes on each node, not yet summed across the tiles.
    double slope, curvature, overlap, first_step, first_curvature;
    bool uses_two_steps;
} solver_level;

#define FOR_LINKS(index, level, node) \
    for (uint32_t index = (level)->first[node], end_ = (level)->first[(node) + 1]; (index) < end_; (index)++)

static inline spatial_vector from_float6(const float6 *v)
{
    return (spatial_vector){load3(v->values), load3(v->values + 3)};
}

static inline float6 to_float6(spatial_vector v)
{
    return (float6){{(float)v.linear.x, (float)v.linear.y, (float)v.linear.z, (float)v.angular.x,
                     (float)v.angular.y, (float)v.angular.z}};
}

static inline void spring_add(spring *sum, const spring *more)
{
    sum->linear = matrix_add(sum->linear, more->linear);
    sum->coupling = matrix_add(sum->coupling, more->coupling);
    sum->angular = matrix_add(sum->angular, more->angular);
}

// `m` times the matrix that maps a rotation to the displacement of the point at `arm`.
static inline matrix times_cross_matrix(matrix m, dvec3 arm)
{
    return (matrix){sub(scale(m.z, arm.y), scale(m.y, arm.z)), sub(scale(m.x, arm.z), scale(m.z, arm.x)),
                    sub(scale(m.y, arm.x), scale(m.x, arm.y))};
}

// The same spring about another point. `arm` leads from that point to the spring's own.
static inline spring shift_spring(const spring *s, dvec3 arm)
{
    matrix coupling = matrix_add(s->coupling, times_cross_matrix(s->linear, arm));
    matrix moment_rows = {cross(arm, coupling.x), cross(arm, coupling.y), cross(arm, coupling.z)};
    matrix angular = matrix_add(s->angular, times_cross_matrix(matrix_transpose(s->coupling), arm));
    return (spring){s->linear, coupling, matrix_add(angular, moment_rows)};
}

// The force at a spring's own point for each displacement of another point. `arm` leads from that point.
static inline matrix6 spring_response(const spring *s, dvec3 arm)
{
    matrix transposed = matrix_transpose(s->coupling);
    return (matrix6){{{s->linear, matrix_add(s->coupling, times_cross_matrix(s->linear, arm))},
                      {transposed, matrix_add(s->angular, times_cross_matrix(transposed, arm))}}};
}

static inline matrix6 spring_matrix(const spring *s)
{
    return (matrix6){{{s->linear, s->coupling}, {matrix_transpose(s->coupling), s->angular}}};
}

static inline double matrix6_entry(const matrix6 *m, unsigned row, unsigned column)
{
    const matrix *quarter = &m->quarters[row / 3][column / 3];
    return component(column % 3 == 0 ? quarter->x : column % 3 == 1 ? quarter->y : quarter->z, row % 3);
}
