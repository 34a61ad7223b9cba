// Runs passes in slices, and keeps their memory from one solve to the next.
#include "structure/solver/agenda.h"

// Long enough to hide the cost of a call, and short beside any budget.
#define SLICE_WORK 4000

typedef struct shelf_block {
    void *memory;
    size_t bytes;
} shelf_block;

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

// Solves ask for their arrays in the same order, so each mostly finds the block that it had last time.
void *su_take(solver *self, size_t count, size_t size)
{
    bool has_place = self->shelf_used < self->shelf.count ||
                     PUSH(&self->memory, &self->shelf, (shelf_block){0}) == SUNDER_OK;
    shelf_block *block = has_place ? &self->shelf.items[self->shelf_used++] : NULL;
    if (block && (!block->memory || block->bytes / size < count)) {
        size_t roomy = count + count / 8;
        su_free(&self->memory, block->memory);
        *block = (shelf_block){su_allocate(&self->memory, roomy, size), roomy * size};
    }
    if (block && block->memory)
        return block->memory;
    self->found.state = SOLVE_OUT_OF_MEMORY;
    return NULL;
}

void su_plan(solver *self, const pass *passes, size_t count)
{
    while (count)
        self->passes[self->pass_count++] = passes[--count];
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

void su_start_over(solver *self)
{
    self->found = (solution){.state = SOLVE_RUNNING, .work = self->found.work};
    self->stiffened = true;
    plan_stages(self);
}

static void run_slice(solver *self)
{
    pass *top = &self->passes[self->pass_count - 1], now = *top;
    uint32_t left = now.count ? *now.count - now.cursor : 1;
    uint32_t count = min_u32(left, SLICE_WORK / now.cost + 1);
    top->cursor += count;
    self->pass_count -= !now.count || !left;
    self->found.work += (uint64_t)count * now.cost;
    if (count)
        now.run(self, now.at, (span){now.cursor, now.cursor + count});
}

void su_advance_solve(solver *self, uint64_t work)
{
    while (self->found.state == SOLVE_RUNNING && self->found.work < work) {
        if (self->pass_count)
            run_slice(self);
        else
            self->found.state = SOLVE_CONVERGED;
    }
}

const solution *su_solution(const solver *self)
{
    return &self->found;
}
