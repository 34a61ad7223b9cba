// Art is not engineered, so an intact model is solved once and strengthened wherever it would not stand.
#include "structure/solver/solver.h"

// About what the floats that store the forces can hold.
#define FULL_ACCURACY 1e-8

static void strengthen(sunder_bond_graph *graph, uint32_t bond, double safety_factor)
{
    sunder_bond_graph_info *info = &graph->info;
    face *shape = &graph->faces[bond];
    double usage = face_usage(shape, su_face_stresses(shape, &graph->intact_forces[bond]));
    if (usage * safety_factor > 1) {
        strengthen_bond(graph, bond, clamp_to_float(usage * safety_factor));
        info->strengthened_count++;
    }
    info->highest_usage = maximum(info->highest_usage, usage);
    info->highest_strengthening = maximum(info->highest_strengthening, shape->strengthening);
    graph->intact_usage = maximum(graph->intact_usage, usage / shape->strengthening);
}

static sunder_result solve_intact(arena *scratch, sunder_bond_graph *graph, solver **made)
{
    index_array seeds = {0};
    for (uint32_t i = 0; i < graph->parts.count; i++)
        if (graph->parts.items[i].anchored)
            TRY(PUSH(scratch, &seeds, graph->parts.items[i].chunk));
    TRY(su_create_solver(scratch, graph, made));
    su_begin_solve(*made, &(problem){.seeds = seeds.items,
                                     .seed_count = seeds.count,
                                     .gravity = graph->gravity,
                                     .anchored = true,
                                     .tolerance = FULL_ACCURACY});
    su_advance_solve(*made, UINT64_MAX);
    const solution *found = su_solution(*made);
    if (found->state == SOLVE_OUT_OF_MEMORY)
        return SUNDER_OUT_OF_MEMORY;
    graph->info.solved = found->state == SOLVE_CONVERGED;
    for (uint32_t i = 0; graph->info.solved && i < found->bond_count; i++)
        graph->intact_forces[found->bonds[i]] = found->forces[i];
    return SUNDER_OK;
}

sunder_result su_solve_intact(sunder_context *context, sunder_bond_graph *graph, double safety_factor)
{
    TRY(ALLOCATE_ZERO(&graph->memory, graph->intact_forces, graph->info.bond_count));
    arena scratch = arena_like(&graph->memory);
    solver *made = NULL;
    sunder_result result = solve_intact(&scratch, graph, &made);
    su_destroy_solver(made);
    TRY(release_after(&scratch, result));
    if (!graph->info.solved)
        WARN(context, "the intact model is not strengthened: " SOLVE_FAILURE);
    for (uint32_t i = 0; i < graph->info.bond_count; i++)
        strengthen(graph, i, safety_factor);
    return SUNDER_OK;
}
