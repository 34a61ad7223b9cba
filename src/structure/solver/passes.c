// x
#include "structure/solver/passes.h"

// Long enough to hide the cost of a call, and short beside any budget.
#define SLICE_WORK 4000

typedef struct shelf_block {
    void *memory;
    size_t bytes;
} shelf_block;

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

void su_run_slice(solver *self)
{
    pass *top = &self->passes[self->pass_count - 1], now = *top;
    uint32_t left = now.count ? *now.count - now.cursor : 1;
    uint32_t count = min_u32(left, SLICE_WORK / now.cost + 1);
    top->cursor += count;
    self->pass_count -= !now.count || !left;
    self->found.work += (uint64_t)count * now.cost;
    if (!now.count)
        now.step(self, now.at);
    else if (count)
        now.run(self, now.at, (span){now.cursor, now.cursor + count});
}
