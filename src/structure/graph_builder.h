// Creates a bond graph in slices of work, which can be spread over frames.
#pragma once

#include "structure/solver/solver.h"

typedef struct graph_builder {
    arena scratch;
    sunder_bond_graph *graph; // The caller's to destroy, even after a failure.
    stress_solver *solver;    // NULL without stress.
    double safety_factor;
} graph_builder;

// Checks a desc and copies it into a new graph. The builder must be zeros.
sunder_result su_begin_graph(sunder_context *context, const sunder_bond_graph_desc *desc,
                             graph_builder *builder);

// Solves for about `work` more, in the solver's units. Sets `done` once the graph is complete.
sunder_result su_advance_graph(sunder_context *context, graph_builder *builder, uint64_t work, bool *done);

// Frees all but the graph.
void su_end_graph(graph_builder *builder);
