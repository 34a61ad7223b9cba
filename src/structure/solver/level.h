// One level of the multigrid: rigid nodes joined by six-way springs. Node 0 is the ground, which never moves.
#ifndef SUNDER_STRUCTURE_SOLVER_LEVEL_H
#define SUNDER_STRUCTURE_SOLVER_LEVEL_H

#include "base/simd.h"
#include "structure/face.h"

// A symmetric 6x6 stiffness about some point. `coupling` gives the force that a rotation causes.
typedef struct spring {
    matrix moving, coupling, turning;
} spring;

// A 6x6 matrix by its quarters: what a motion and a rotation give in force, and then in moment.
typedef struct square6 {
    matrix quarters[2][2];
} square6;

// A 6x6 matrix as 2x2 tiles, which multiplies with and without transposing at the same cost.
typedef struct tiled {
    quad tiles[3][3];
} tiled;

typedef struct small_six {
    float at[6];
} small_six;

// A link is stored once, by the higher of its two nodes.
typedef struct level_link {
    uint32_t other;
    float weight; // How much the two gain by becoming one cluster.
} level_link;

typedef struct level {
    uint32_t count, link_count;
    uint32_t *first; // The first link of each node, and one more.
    level_link *links;
    dvec3 *centres;
    float *sizes;    // How many chunks each stands for.
    spring *springs; // About the centre of each link's own node. The finest level has joints instead.

    uint32_t *clusters; // Each node's place in `coarser`.
    struct level *coarser;
    level_link *strongest;
    float *holds;               // The sum of the weights on each node; of a pair, that of both its members.
    struct listed_link *listed; // The finer level's links, by the cluster that will hold them.
    uint32_t *list_heads, *slots;

    spring *diagonals;
    tiled *couplings, *inverses;
    sunder_vec3 *arms; // From the centre of each node's cluster.

    small_six *rhs, *x, *product, *first_x, *first_product;
    quad (*spills)[3]; // What higher nodes exert on each, not yet summed across the tiles.
    double slope, curvature, overlap, first_step, first_curvature;
    bool tries_twice;
} level;

#define FOR_LINKS(index, at, node) \
    for (uint32_t index = (at)->first[node], end_ = (at)->first[(node) + 1]; (index) < end_; (index)++)

static inline spatial_vector widen_six(const small_six *v)
{
    return (spatial_vector){load3(v->at), load3(v->at + 3)};
}

static inline small_six narrow_six(spatial_vector v)
{
    return (small_six){{(float)v.linear.x, (float)v.linear.y, (float)v.linear.z, (float)v.angular.x,
                        (float)v.angular.y, (float)v.angular.z}};
}

static inline void spring_add(spring *sum, const spring *more)
{
    sum->moving = matrix_add(sum->moving, more->moving);
    sum->coupling = matrix_add(sum->coupling, more->coupling);
    sum->turning = matrix_add(sum->turning, more->turning);
}

// What `m` makes of the motion that a rotation gives the point at `arm`.
static inline matrix after_swing(matrix m, dvec3 arm)
{
    return (matrix){sub(scale(m.z, arm.y), scale(m.y, arm.z)), sub(scale(m.x, arm.z), scale(m.z, arm.x)),
                    sub(scale(m.y, arm.x), scale(m.x, arm.y))};
}

// The same spring, about the point that lies `arm` before its own.
static inline spring spring_from(const spring *s, dvec3 arm)
{
    matrix coupling = matrix_add(s->coupling, after_swing(s->moving, arm));
    matrix levered = {cross(arm, coupling.x), cross(arm, coupling.y), cross(arm, coupling.z)};
    matrix turning = matrix_add(s->turning, after_swing(matrix_transpose(s->coupling), arm));
    return (spring){s->moving, coupling, matrix_add(turning, levered)};
}

// The force at a spring's own point, for each motion of the point that lies `arm` before it.
static inline square6 spring_response(const spring *s, dvec3 arm)
{
    matrix across = matrix_transpose(s->coupling);
    return (square6){{{s->moving, matrix_add(s->coupling, after_swing(s->moving, arm))},
                      {across, matrix_add(s->turning, after_swing(across, arm))}}};
}

static inline square6 spring_matrix(const spring *s)
{
    return (square6){{{s->moving, s->coupling}, {matrix_transpose(s->coupling), s->turning}}};
}

static inline double entry_of(const square6 *m, unsigned row, unsigned column)
{
    const matrix *quarter = &m->quarters[row / 3][column / 3];
    return component(column % 3 == 0 ? quarter->x : column % 3 == 1 ? quarter->y : quarter->z, row % 3);
}

#endif
