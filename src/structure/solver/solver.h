// Finds the forces in the bonds, a slice at a time. The answer depends on the problem alone: not on the
// budget, nor on any solve before it.
#ifndef SUNDER_STRUCTURE_SOLVER_SOLVER_H
#define SUNDER_STRUCTURE_SOLVER_SOLVER_H

#include "structure/graph.h"

#define SOLVE_FAILURE \
    "the stress solver did not converge; the model is too slender, or its sizes or stiffnesses too unequal"

typedef struct solver solver;

// What acts on one chunk besides its bonds and its weight.
typedef struct chunk_load {
    dvec3 force, point;
    uint32_t chunk;
    bool pinned;
} chunk_load;

// The arrays must last until the solve ends.
typedef struct problem {
    const uint32_t *seeds; // All that is joined to these chunks is solved.
    uint32_t seed_count;
    const chunk_load *loads; // Those on other chunks are ignored.
    uint32_t load_count;
    const uint32_t *health; // Of each bond; NULL if all are whole.
    uint32_t number;        // See joined_at().
    bool anchored;          // If not, it is one free body, whose inertia balances the loads.
    dvec3 gravity;
    double tolerance;
} problem;

typedef enum solve_state {
    SOLVE_RUNNING,
    SOLVE_STALLED, // Only inside su_advance_solve(), which then starts the solve again.
    SOLVE_CONVERGED,
    SOLVE_FAILED,
    SOLVE_OUT_OF_MEMORY
} solve_state;

typedef struct solution {
    solve_state state;
    uint64_t work; // So far. A unit is about a nanosecond.
    uint32_t iterations;
    uint32_t *chunks, chunk_count;
    uint32_t *bonds, bond_count;
    bond_force *forces; // For each of those bonds.
} solution;

// It takes its memory from the same source as `like`, and keeps it from one solve to the next.
sunder_result su_create_solver(const arena *like, const sunder_bond_graph *graph, solver **made);
void su_destroy_solver(solver *self);

// Between solves: makes room for the chunks that its graph has gained.
sunder_result su_fit_solver(solver *self);

// At any time: tells it where its graph and its problem's health have been copied to. `self` may be NULL.
void su_redirect_solver(solver *self, const sunder_bond_graph *graph, const uint32_t *health);

void su_begin_solve(solver *self, const problem *given);

// Runs until the solve ends, or its work in all has reached `work`.
void su_advance_solve(solver *self, uint64_t work);

const solution *su_solution(const solver *self);

#endif
