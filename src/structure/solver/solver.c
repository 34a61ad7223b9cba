// Runs passes in slices, and keeps their memory from one solve to the next.
#include "structure/solver/passes.h"

sunder_result su_create_solver(const arena *like, const sunder_bond_graph *graph, solver **made)
{
    solver *self = su_create(like, sizeof *self);
    TRY(ALLOCATED(self));
    self->graph = graph;
    if (su_fit_solver(self) != SUNDER_OK)
        return release_after(&self->memory, SUNDER_OUT_OF_MEMORY);
    *made = self;
    return SUNDER_OK;
}

sunder_result su_fit_solver(solver *self)
{
    uint32_t count = self->graph->info.chunk_count, *nodes;
    if (count <= self->chunk_room)
        return SUNDER_OK;
    count += self->chunk_room / 2;
    TRY(ALLOCATE_ZERO(&self->memory, nodes, count));
    su_free(&self->memory, self->net.node_of_chunk);
    self->net.node_of_chunk = nodes;
    self->chunk_room = count;
    return SUNDER_OK;
}

void su_redirect_solver(solver *self, const sunder_bond_graph *graph, const uint32_t *health)
{
    if (!self)
        return;
    self->graph = graph;
    self->given.health = health;
}

void su_destroy_solver(solver *self)
{
    if (self)
        su_release(&self->memory);
}

static void plan_stages(solver *self)
{
    level *finest = self->levels;
    self->pass_count = self->shelf_used = 0;
    PLAN(self, once(su_gather_network, finest), once(su_build_levels, finest), once(su_descend, finest),
         once(su_store_forces, finest));
}

void su_begin_solve(solver *self, const problem *given)
{
    self->given = *given;
    self->found = (solution){.state = given->seed_count ? SOLVE_RUNNING : SOLVE_CONVERGED};
    self->stiffened = false;
    plan_stages(self);
}

static void restart_stiffened(solver *self)
{
    self->found = (solution){.state = SOLVE_RUNNING, .work = self->found.work};
    self->stiffened = true;
    plan_stages(self);
}

void su_advance_solve(solver *self, uint64_t work)
{
    while (self->found.state == SOLVE_RUNNING && self->found.work < work) {
        if (self->pass_count)
            su_run_slice(self);
        else
            self->found.state = SOLVE_CONVERGED;
        if (self->found.state == SOLVE_STALLED)
            restart_stiffened(self);
    }
}

const solution *su_solution(const solver *self)
{
    return &self->found;
}
