// The stress solver's stack of passes, and the memory pool that it keeps from one solve to the next.
#include "structure/solver/passes.h"

// The work in one slice: enough to hide the cost of a call, and small beside any budget.
#define SLICE_WORK 4000

typedef struct pool_block {
    void *memory;
    size_t bytes;
} pool_block;

// Solves ask for their arrays in the same order, so each mostly finds the block that it had last time.
void *su_solver_allocate(stress_solver *solver, size_t count, size_t size)
{
    bool has_place = solver->pool_used < solver->pool.count ||
                     PUSH(&solver->memory, &solver->pool, (pool_block){0}) == SUNDER_OK;
    pool_block *block = has_place ? &solver->pool.items[solver->pool_used++] : NULL;
    if (block && (!block->memory || block->bytes / size < count)) {
        size_t padded = count + count / 8;
        su_free(&solver->memory, block->memory);
        *block = (pool_block){su_allocate(&solver->memory, padded, size), padded * size};
    }
    if (block && block->memory)
        return block->memory;
    solver->solution.state = SOLVE_OUT_OF_MEMORY;
    return NULL;
}

void su_push_passes(stress_solver *solver, const pass *passes, size_t count)
{
    while (count)
        solver->passes[solver->pass_count++] = passes[--count];
}

void su_run_slice(stress_solver *solver)
{
    pass *top = &solver->passes[solver->pass_count - 1], current = *top;
    uint32_t left = current.count ? *current.count - current.cursor : 1;
    uint32_t count = min_u32(left, SLICE_WORK / current.cost + 1);
    top->cursor += count;
    solver->pass_count -= !current.count || !left;
    solver->solution.work += (uint64_t)count * current.cost;
    if (!current.count)
        current.step(solver, current.level);
    else if (count)
        current.run(solver, current.level, (span){current.cursor, current.cursor + count});
}
