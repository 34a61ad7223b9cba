// The inside of the solver. All its work is passes over nodes, kept on a stack, so that it can stop after any
// slice of one.
#ifndef SUNDER_STRUCTURE_SOLVER_PASSES_H
#define SUNDER_STRUCTURE_SOLVER_PASSES_H

#include "structure/solver/level.h"
#include "structure/solver/solver.h"

// Each level has at most half the nodes of the one before, and adds a few passes to the stack.
enum {
    MAX_LEVELS = 32,
    MAX_PASSES = 16 * MAX_LEVELS,
    MAX_ITERATIONS = 1000
};

typedef struct span {
    uint32_t begin, end;
} span;

#define FOR_SPAN(i, items) for (uint32_t i = (items).begin; (i) < (items).end; (i)++)

typedef void pass_function(solver *self, level *at, span items);

// A single call, which usually plans further passes.
typedef void step_function(solver *self, level *at);

typedef struct pass {
    pass_function *run;
    step_function *step;
    level *at;
    const uint32_t *count; // It may grow while the pass runs. With NULL, the pass is a single call.
    uint32_t cost;         // The work for one item.
    uint32_t cursor;
} pass;

// The chunks that take part, in breadth-first order, and the bonds among them.
typedef struct network {
    dvec3 origin; // Loads, residuals and displacements are all about this one point.
    uint32_t *node_of_chunk;
    struct network_node *nodes;
    struct network_edge *edges;
    spatial_vector *loads;
    uint32_t seeds_used, firmest, highest_degree;
    moments mass;
    spatial_vector total_load, acceleration;
    uint32_t *leaves, leaf_count;
} network;

// A link of the finest level, as the true system has it.
typedef struct joint {
    dvec3 point;
    stiffness spring;
    uint32_t edge; // NONE for a pin.
    bool on_a;     // Whether the link's own node is the bond's chunk `a`.
} joint;

static inline spatial_vector joint_force(const joint *between, spatial_vector stretch)
{
    return (spatial_vector){tensor_apply(widen_tensor(between->spring.moving), stretch.linear),
                            tensor_apply(widen_tensor(between->spring.turning), stretch.angular)};
}

// Flexible conjugate gradients.
typedef struct descent {
    spatial_vector *displacement, *residual, *direction, *response;
    double slope, curvature, overlap, last_curvature;
    double gains[MAX_ITERATIONS]; // In energy, by each iteration.
} descent;

// The Cholesky factor of the coarsest level, by rows that begin at each node's lowest neighbour.
typedef struct skyline {
    uint32_t *lowest;
    size_t *starts;
    double *entries, *values;
    double blocks, products; // What it takes to store and to factor.
} skyline;

struct solver {
    arena memory;
    const sunder_bond_graph *graph;
    uint32_t chunk_room; // In `net.node_of_chunk`.
    problem given;
    solution found;
    bool stiffened; // See su_start_over().

    pass passes[MAX_PASSES];
    uint32_t pass_count;
    ARRAY(struct shelf_block) shelf;
    uint32_t shelf_used;

    network net;
    joint *joints;
    descent search;
    level levels[MAX_LEVELS], *coarsest;
    level pairs; // Between the two rounds of pairing.
    skyline factor;
};

// Puts passes on the stack, to run in the order given and before those already there.
void su_plan(solver *self, const pass *passes, size_t count);
#define PLAN(self, ...) su_plan(self, (pass[]){__VA_ARGS__}, COUNT_OF(((pass[]){__VA_ARGS__})))

// Runs the pass on top of the stack for a few microseconds, and pops it if it is done.
void su_run_slice(solver *self);

static inline pass once(step_function *step, level *at)
{
    return (pass){NULL, step, at, NULL, 50, 0};
}

static inline pass over(pass_function *run, level *at, const uint32_t *count, double cost)
{
    return (pass){run, NULL, at, count, (uint32_t)clamp(cost, 1, 1e9), 0};
}

// Costs are in nanoseconds, as measured on the machine in docs/performance.md. Those of the set-up include
// the first touch of fresh memory, so that no update overruns on its account.
static inline pass over_nodes(pass_function *run, level *at, double node_cost, double link_cost)
{
    return over(run, at, &at->count, node_cost + link_cost * at->link_count / max_u32(at->count, 1));
}

// Uninitialised memory for the rest of the solve. If there is none the solve ends, and passes that were
// planned do not run.
void *su_take(solver *self, size_t count, size_t size);
#define TAKE(self, pointer, count) ((pointer) = su_take(self, count, sizeof *(pointer)))

// The stages, each of which plans its own passes.
step_function su_gather_network, su_build_levels, su_find_clusters, su_descend, su_store_forces;

// From `at->rhs` to `at->x`, roughly.
step_function su_cycle;

// These work on the coarsest level. Substitution turns `factor.values` from loads into displacements.
step_function su_measure_skyline, su_factor, su_substitute;

// The spring of one of a level's links, about `point`.
spring su_link_spring(const solver *self, const level *at, uint32_t node, uint32_t index, dvec3 point);

#endif
