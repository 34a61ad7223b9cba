// Changes the key of a structure that is in a world.
#include "world/replay/motion.h"
#include "world/replay/restore.h"

sunder_result sunder_world_set_instance_key(sunder_context *context, sunder_world *world,
                                            sunder_instance_id id, uint64_t key)
{
    REQUIRE_ARGUMENTS(context, context && world && id && key);
    world_instance *instance;
    TRY(su_check_not_following(context, world));
    TRY(su_find_instance(context, world, id, &instance));
    world_structure *structure = instance->structure;
    if (structure->key == key)
        return SUNDER_OK;
    REQUIRE(context, !su_find_by_key(world, REPLICA_STRUCTURE, key),
            "the key %llu is taken; give the instance another", (unsigned long long)key);
    // Its state takes fewer bytes of the log than its snapshot has.
    size_t log_bytes = writes_log(world) ? sunder_world_instance_snapshot_size(world, id) : 0;
    TRY(end_call(context, su_reserve_log_and_pieces(world, log_bytes, 0)));
    TRY(end_call(context, su_reserve_replicas(world, 1)));
    begin_call(context, world);
    su_unload_replica(world, REPLICA_STRUCTURE, structure->key, structure);
    structure->key = key;
    su_load_structure_replica(world, structure);
    for (uint32_t i = 0; i < structure->child_instances.count; i++)
        if (structure->child_instances.items[i])
            structure->child_instances.items[i]->info.key = key;
    for (uint32_t i = 0; i < structure->live->graph->info.chunk_count; i++)
        if (structure->pieces[i])
            structure->pieces[i]->shared = (shared_motion){0};
    DROP_WHERE(world->motion->movers, i, world->motion->movers.items[i].piece->structure == structure);
    if (su_is_structure_changed(structure))
        su_log_structure_record(world, structure, RECORD_STATE, su_write_state_record,
                                &(structure_in_world){world, structure});
    return end_call(context, world->call_result);
}
