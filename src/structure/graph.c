// Creates a bond graph. With stress, that includes solving the intact model once, and strengthening the bonds
// that would fail: artists do not engineer models.
#include "structure/solver/solver.h"

// About the precision of the floats that store the forces.
#define FULL_ACCURACY 1e-8

static void strengthen_if_overloaded(sunder_bond_graph *graph, uint32_t bond, double safety_factor)
{
    sunder_bond_graph_info *info = &graph->info;
    bond_face *shape = &graph->faces[bond];
    double usage = face_usage(shape, su_face_stresses(shape, &graph->intact_forces[bond]));
    if (usage * safety_factor > 1) {
        strengthen_bond(graph, bond, clamp_to_float(usage * safety_factor));
        info->strengthened_count++;
    }
    info->highest_usage = maximum(info->highest_usage, usage);
    info->highest_strengthening = maximum(info->highest_strengthening, shape->strengthening);
    graph->intact_usage = maximum(graph->intact_usage, usage / shape->strengthening);
}

static sunder_result solve_intact(arena *scratch, sunder_bond_graph *graph, stress_solver **solver)
{
    index_array seeds = {0};
    for (uint32_t i = 0; i < graph->components.count; i++)
        if (graph->components.items[i].anchored)
            TRY(PUSH(scratch, &seeds, graph->components.items[i].chunk));
    TRY(su_create_solver(scratch, graph, solver));
    su_begin_solve(*solver, &(stress_problem){.seeds = seeds.items,
                                              .seed_count = seeds.count,
                                              .gravity = graph->gravity,
                                              .anchored = true,
                                              .tolerance = FULL_ACCURACY});
    su_advance_solve(*solver, UINT64_MAX);
    const stress_solution *solution = su_get_solution(*solver);
    if (solution->state == SOLVE_OUT_OF_MEMORY)
        return SUNDER_OUT_OF_MEMORY;
    graph->info.solved = solution->state == SOLVE_CONVERGED;
    for (uint32_t i = 0; graph->info.solved && i < solution->bond_count; i++)
        graph->intact_forces[solution->bonds[i]] = solution->forces[i];
    return SUNDER_OK;
}

static sunder_result build_and_solve_graph(sunder_context *context, arena *scratch,
                                           const sunder_bond_graph_desc *desc, sunder_bond_graph *graph)
{
    TRY(su_build_graph(context, scratch, desc, graph));
    if (!desc->stress)
        return SUNDER_OK;
    TRY(ALLOCATE_ZERO(&graph->memory, graph->intact_forces, graph->info.bond_count));
    stress_solver *solver = NULL;
    sunder_result result = solve_intact(scratch, graph, &solver);
    su_destroy_solver(solver);
    TRY(result);
    if (!graph->info.solved)
        WARN(context, "the intact model is not strengthened: " SOLVE_FAILURE);
    for (uint32_t i = 0; i < graph->info.bond_count; i++)
        strengthen_if_overloaded(graph, i, desc->safety_factor);
    return SUNDER_OK;
}

sunder_result sunder_bond_graph_create(sunder_context *context, const sunder_bond_graph_desc *desc,
                                       sunder_bond_graph **graph)
{
    REQUIRE_ARGUMENTS(context, context && desc && graph);
    TRY(su_check_graph_desc(context, desc));
    sunder_bond_graph *created;
    TRY(end_call(context, CREATE(context, created)));
    arena scratch = arena_like(&context->memory);
    sunder_result result = release_after(&scratch, build_and_solve_graph(context, &scratch, desc, created));
    if (result == SUNDER_OK)
        *graph = created;
    else
        sunder_bond_graph_destroy(created);
    return end_call(context, result);
}

void sunder_bond_graph_destroy(sunder_bond_graph *graph)
{
    if (graph)
        su_release(&graph->memory);
}

const sunder_bond_graph_info *sunder_bond_graph_get_info(const sunder_bond_graph *graph)
{
    return graph ? &graph->info : NULL;
}
