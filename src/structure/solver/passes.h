// The internal state of the stress solver. All its work is passes over ranges of nodes. The passes wait on a
// stack, so that a solve can pause after any slice of one.
#pragma once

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

// Processes one slice of a pass's items.
typedef void pass_function(stress_solver *solver, solver_level *level, span items);

// A single call, which usually plans further passes.
typedef void step_function(stress_solver *solver, solver_level *level);

typedef struct pass {
    pass_function *run;
    step_function *step;
    solver_level *level;
    const uint32_t *count; // Of items; it may grow during the pass. With NULL, `step` is called once.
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
    uint32_t seeds_used, best_connected, highest_degree;
    moments mass;
    spatial_vector total_load, acceleration;
    uint32_t *leaves, leaf_count;
} network;

// A link of the finest level, in full precision: a bond's spring, or a pin to the ground.
typedef struct joint {
    dvec3 point;
    stiffness spring;
    uint32_t edge; // NONE for a pin.
    bool on_a;     // Whether the link's own node is the bond's chunk `a`.
} joint;

static inline spatial_vector joint_force(const joint *bond, spatial_vector stretch)
{
    return (spatial_vector){tensor_apply(from_float_tensor(bond->spring.linear), stretch.linear),
                            tensor_apply(from_float_tensor(bond->spring.angular), stretch.angular)};
}

// The vectors and scalars of flexible conjugate gradients. `response` is the matrix times `direction`.
typedef struct cg_state {
    spatial_vector *displacement, *residual, *direction, *response;
    double slope, curvature, overlap, last_curvature;
    double gains[MAX_ITERATIONS]; // The energy that each iteration gained.
} cg_state;

// The Cholesky factor of the coarsest level in skyline form: each row begins at its node's lowest neighbour.
typedef struct skyline {
    uint32_t *lowest;
    size_t *starts;
    double *entries, *values;
    double blocks, products; // The 6x6 blocks to store, and the block products to factor it.
} skyline;

struct stress_solver {
    arena memory;
    const sunder_bond_graph *graph;
    uint32_t chunk_capacity; // In `net.node_of_chunk`.
    stress_problem problem;
    stress_solution solution;
    bool stiffened; // See restart_stiffened() in solver.c.

    pass passes[MAX_PASSES];
    uint32_t pass_count;
    ARRAY(struct pool_block) pool;
    uint32_t pool_used;

    network net;
    joint *joints;
    cg_state cg;
    solver_level levels[MAX_LEVELS], *coarsest;
    solver_level pairs; // The temporary level between the two rounds of pairing.
    skyline factor;
};

// Pushes passes on the stack. They run in the order given, before those already there.
void su_push_passes(stress_solver *solver, const pass *passes, size_t count);
#define PUSH_PASSES(solver, ...) \
    su_push_passes(solver, (pass[]){__VA_ARGS__}, COUNT_OF(((pass[]){__VA_ARGS__})))

// Runs the pass on top of the stack for a few microseconds, and pops it if it is done.
void su_run_slice(stress_solver *solver);

static inline pass single_pass(step_function *step, solver_level *level)
{
    return (pass){NULL, step, level, NULL, 50, 0};
}

// A pass over `*count` items, each of which costs `cost`.
static inline pass range_pass(pass_function *run, solver_level *level, const uint32_t *count, double cost)
{
    return (pass){run, NULL, level, count, (uint32_t)clamp(cost, 1, 1e9), 0};
}

// A pass over a level's nodes. Costs are in nanoseconds, as measured on the machine in docs/performance.md.
// Set-up costs include the first touch of fresh memory, so that no update overruns because of it.
static inline pass node_pass(pass_function *run, solver_level *level, double node_cost, double link_cost)
{
    return range_pass(run, level, &level->count,
                      node_cost + link_cost * level->link_count / max_u32(level->count, 1));
}

// Returns uninitialised memory that lasts for the rest of the solve. On failure it returns NULL and ends the
// solve, so the passes on the stack do not run.
void *su_solver_allocate(stress_solver *solver, size_t count, size_t size);
#define SOLVER_ALLOCATE(solver, pointer, count) \
    ((pointer) = su_solver_allocate(solver, count, sizeof *(pointer)))

// The stages of a solve; su_run_cg() is conjugate gradients. Each pushes its own passes.
step_function su_gather_network, su_build_levels, su_find_clusters, su_run_cg, su_store_forces;

// The preconditioner: approximately solves for `level->x` from `level->rhs`.
step_function su_multigrid_cycle;

// These work on the coarsest level. su_cholesky_solve() turns `factor.values` from loads into displacements.
step_function su_measure_skyline, su_cholesky_factor, su_cholesky_solve;

// The stiffness of link `index` of `node`, about `point`.
spring su_spring_of_link(const stress_solver *solver, const solver_level *level, uint32_t node,
                         uint32_t index, dvec3 point);
