// Solves for the static forces in the bonds, in slices that can be spread over frames. The answer depends
// only on the problem: not on the budget, nor on earlier solves.
#pragma once

#include "structure/graph/graph.h"

#define SOLVE_FAILURE \
    "the stress solver did not converge; the model is too slender, or its sizes or stiffnesses too unequal"

typedef struct stress_solver stress_solver;

// What acts on one chunk besides its bonds and its weight.
typedef struct chunk_load {
    dvec3 force, point;
    uint32_t chunk;
    bool pinned;
} chunk_load;

// The input of one solve. Its arrays must last until the solve ends.
typedef struct stress_problem {
    const uint32_t *seeds; // Everything connected to these chunks is solved.
    uint32_t seed_count;
    const chunk_load *loads; // Those on other chunks are ignored.
    uint32_t load_count;
    const uint32_t *health; // Of each bond; NULL if all are whole.
    uint32_t number;        // See connects_in_solve().
    bool anchored;          // If not, it is one free body, whose inertia balances the loads.
    dvec3 gravity;
    double tolerance;
} stress_problem;

typedef enum solve_state {
    SOLVE_RUNNING,
    SOLVE_STALLED, // Only inside su_advance_solve(), which then starts the solve again.
    SOLVE_CONVERGED,
    SOLVE_FAILED,
    SOLVE_OUT_OF_MEMORY
} solve_state;

typedef struct stress_solution {
    solve_state state;
    uint64_t work; // So far. A unit is about a nanosecond.
    uint32_t iterations;
    uint32_t *chunks, chunk_count;
    uint32_t *bonds, bond_count;
    bond_force *forces; // For each of those bonds.
} stress_solution;

// The solver uses the allocator of `like`, and keeps its memory from one solve to the next.
sunder_result su_create_solver(const arena *like, const sunder_bond_graph *graph, stress_solver **result);
void su_destroy_solver(stress_solver *solver);

// Makes room for the chunks that the graph has gained. Call it between solves.
sunder_result su_resize_solver(stress_solver *solver);

// Tells the solver where its graph and the bonds' health have moved to, even during a solve. It may be NULL.
void su_redirect_solver(stress_solver *solver, const sunder_bond_graph *graph, const uint32_t *health);

// Discards any solve under way, and sets up a new one. Does not allocate.
void su_begin_solve(stress_solver *solver, const stress_problem *problem);

// Runs until the solve ends, or until the solution's total work reaches `work`.
void su_advance_solve(stress_solver *solver, uint64_t work);

// The state of the current solve, and its forces once it has converged.
const stress_solution *su_get_solution(const stress_solver *solver);
