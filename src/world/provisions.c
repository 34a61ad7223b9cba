// The memory that a call takes before it changes anything.
#include "world/world.h"

sunder_result su_provide(sunder_world *world, size_t log_bytes, uint32_t limb_count)
{
    if (world->desc.log == SUNDER_LOG_WRITE)
        TRY(RESERVE(&world->memory, &world->log.bytes, log_bytes + 2 * RECORD_HEAD_BYTES));
    while (world->counts[PIECE_SPARE] < limb_count) {
        piece *made;
        TRY(ALLOCATE(&world->memory, made, 1));
        su_add_spare_piece(world, made);
    }
    return SUNDER_OK;
}

sunder_result su_brace(sunder_world *world, assembly *own, size_t more_bonds, size_t more_chunks)
{
    world->ids.count = 0;
    TRY(RESERVE(&world->memory, &world->ids, own->structure->graph->info.chunk_count + more_chunks));
    TRY(RESERVE(&world->memory, &world->pushes, 1u));
    return su_reserve_damage(own->structure, more_bonds, true);
}
