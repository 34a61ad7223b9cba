// Creates a bond graph. With stress, that includes solving the intact model once, and strengthening the bonds
// that would fail: artists do not engineer models.
#include "structure/graph_builder.h"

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

static sunder_result begin_intact_solve(graph_builder *builder)
{
    sunder_bond_graph *graph = builder->graph;
    index_array seeds = {0};
    TRY(ALLOCATE_ZERO(&graph->memory, graph->intact_forces, graph->info.bond_count));
    for (uint32_t i = 0; i < graph->components.count; i++)
        if (graph->components.items[i].anchored)
            TRY(PUSH(&builder->scratch, &seeds, graph->components.items[i].chunk));
    TRY(su_create_solver(&builder->scratch, graph, &builder->solver));
    su_begin_solve(builder->solver, &(stress_problem){.seeds = seeds.items,
                                                      .seed_count = seeds.count,
                                                      .gravity = graph->gravity,
                                                      .anchored = true,
                                                      .tolerance = FULL_ACCURACY});
    return SUNDER_OK;
}

sunder_result su_begin_graph(sunder_context *context, const sunder_bond_graph_desc *desc,
                             graph_builder *builder)
{
    TRY(su_check_graph_desc(context, desc));
    builder->scratch = arena_like(&context->memory);
    builder->safety_factor = desc->safety_factor;
    TRY(CREATE(context, builder->graph));
    TRY(su_build_graph(context, &builder->scratch, desc, builder->graph));
    return desc->stress ? begin_intact_solve(builder) : SUNDER_OK;
}

sunder_result su_advance_graph(sunder_context *context, graph_builder *builder, uint64_t work, bool *done)
{
    sunder_bond_graph *graph = builder->graph;
    *done = !builder->solver;
    if (*done)
        return SUNDER_OK;
    const stress_solution *solution = su_get_solution(builder->solver);
    su_advance_solve(builder->solver,
                     work < UINT64_MAX - solution->work ? solution->work + work : UINT64_MAX);
    if (solution->state == SOLVE_OUT_OF_MEMORY)
        return SUNDER_OUT_OF_MEMORY;
    graph->info.solved = solution->state == SOLVE_CONVERGED;
    *done = graph->info.solved || solution->state == SOLVE_FAILED;
    if (solution->state == SOLVE_FAILED)
        WARN(context, "the intact model is not strengthened: " SOLVE_FAILURE);
    for (uint32_t i = 0; graph->info.solved && i < solution->bond_count; i++)
        graph->intact_forces[solution->bonds[i]] = solution->forces[i];
    for (uint32_t i = 0; *done && i < graph->info.bond_count; i++)
        strengthen_if_overloaded(graph, i, builder->safety_factor);
    return SUNDER_OK;
}

void su_end_graph(graph_builder *builder)
{
    su_destroy_solver(builder->solver);
    builder->solver = NULL;
    su_release(&builder->scratch);
}

sunder_result sunder_bond_graph_create(sunder_context *context, const sunder_bond_graph_desc *desc,
                                       sunder_bond_graph **graph)
{
    REQUIRE_ARGUMENTS(context, context && desc && graph);
    graph_builder builder = {0};
    sunder_result result = su_begin_graph(context, desc, &builder);
    if (result == SUNDER_OK)
        result = su_advance_graph(context, &builder, UINT64_MAX, &(bool){false});
    su_end_graph(&builder);
    if (result == SUNDER_OK)
        *graph = builder.graph;
    else
        sunder_bond_graph_destroy(builder.graph);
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
