// Takes one instance's chunks out of a structure, and leaves the others standing.
#include "world/structures/structures.h"

static bool is_removed(const world_structure *structure, const world_instance *instance, uint32_t chunk)
{
    return chunk != SUNDER_GROUND && structure->pieces[chunk] &&
           su_origin_instance(structure, chunk) == instance;
}

static bool is_about(const sunder_world *world, const sunder_world_event *event,
                     const world_instance *instance)
{
    const world_instance *named = su_look_up_id(world, ENTRY_INSTANCE, event->instance);
    return named == instance || (named && named->info.origin == instance->id);
}

static sunder_result break_outer_bonds(sunder_world *world, const world_instance *instance)
{
    world_structure *structure = instance->structure;
    sunder_structure *live = structure->live;
    live->hits.count = 0;
    for (uint32_t chunk = 0; chunk < live->graph->info.chunk_count; chunk++) {
        if (!is_removed(structure, instance, chunk))
            continue;
        FOR_NEIGHBOURS (next, live->graph, chunk)
            if (!is_removed(structure, instance, next->chunk) && has_health(live->health[next->bond]))
                TRY(PUSH(&live->memory, &live->hits, (bond_hit){next->bond, 1}));
    }
    TRY(su_reserve_breaks(live, live->hits.count));
    for (uint32_t chunk = 0; chunk < live->graph->info.chunk_count; chunk++)
        if (is_removed(structure, instance, chunk))
            live->flags[chunk] &= (uint8_t)~CHUNK_UNBREAKABLE;
    return su_commit_hits(world, structure, 0);
}

sunder_result sunder_world_remove_chunks(sunder_context *context, sunder_world *world, sunder_instance_id id)
{
    REQUIRE_ARGUMENTS(context, context && world && id);
    world_instance *instance;
    TRY(su_check_not_following(context, world));
    TRY(su_find_instance(context, world, id, &instance));
    REQUIRE(context, !instance->info.origin, "the instance holds a split chunk's children; give its origin");
    world_structure *structure = instance->structure;
    begin_call(context, world);
    TRY(end_call(context, break_outer_bonds(world, instance)));
    uint32_t first_event = world->events.count;
    TRY(end_call(context, su_update_world_structure(world, structure, 0)));
    // Its chunks vanish, and do not break.
    DROP_WHERE(world->events, i, i >= first_event && is_about(world, &world->events.items[i], instance));
    for (uint32_t chunk = 0; chunk < structure->live->graph->info.chunk_count; chunk++)
        if (is_removed(structure, instance, chunk))
            su_remove_piece(world, structure->pieces[chunk]);
    su_refresh_structure_info(world);
    return end_call(context, world->call_result);
}
