// Creates the stress solver, and runs the stages of a solve within a budget.
#include "structure/solver/passes.h"

sunder_result su_create_solver(const arena *like, const sunder_bond_graph *graph, stress_solver **result)
{
    stress_solver *solver = su_create(like, sizeof *solver);
    TRY(ALLOCATED(solver));
    solver->graph = graph;
    if (su_resize_solver(solver) != SUNDER_OK)
        return release_after(&solver->memory, SUNDER_OUT_OF_MEMORY);
    *result = solver;
    return SUNDER_OK;
}

sunder_result su_resize_solver(stress_solver *solver)
{
    uint32_t count = solver->graph->info.chunk_count, *nodes;
    if (count <= solver->chunk_capacity)
        return SUNDER_OK;
    count += solver->chunk_capacity / 2;
    TRY(ALLOCATE_ZERO(&solver->memory, nodes, count));
    su_free(&solver->memory, solver->net.node_of_chunk);
    solver->net.node_of_chunk = nodes;
    solver->chunk_capacity = count;
    return SUNDER_OK;
}

void su_redirect_solver(stress_solver *solver, const sunder_bond_graph *graph, const uint32_t *health)
{
    if (!solver)
        return;
    solver->graph = graph;
    solver->problem.health = health;
}

void su_destroy_solver(stress_solver *solver)
{
    if (solver)
        su_release(&solver->memory);
}

static void push_stages(stress_solver *solver)
{
    solver_level *finest = solver->levels;
    solver->pass_count = solver->pool_used = 0;
    PUSH_PASSES(solver, single_pass(su_gather_network, finest), single_pass(su_build_levels, finest),
                single_pass(su_run_cg, finest), single_pass(su_store_forces, finest));
}

void su_begin_solve(stress_solver *solver, const stress_problem *problem)
{
    solver->problem = *problem;
    solver->solution = (stress_solution){.state = problem->seed_count ? SOLVE_RUNNING : SOLVE_CONVERGED};
    solver->stiffened = false;
    push_stages(solver);
}

// A heavy part that hangs by a sliver is too near a mechanism for floats. This starts the solve again with a
// little stiffness added to every bond: the sliver bears the same force, and other forces hardly change.
static void restart_stiffened(stress_solver *solver)
{
    solver->solution = (stress_solution){.state = SOLVE_RUNNING, .work = solver->solution.work};
    solver->stiffened = true;
    push_stages(solver);
}

void su_advance_solve(stress_solver *solver, uint64_t work)
{
    while (solver->solution.state == SOLVE_RUNNING && solver->solution.work < work) {
        if (solver->pass_count)
            su_run_slice(solver);
        else
            solver->solution.state = SOLVE_CONVERGED;
        if (solver->solution.state == SOLVE_STALLED)
            restart_stiffened(solver);
    }
}

const stress_solution *su_get_solution(const stress_solver *solver)
{
    return &solver->solution;
}
