// Changes whether a running world writes a log, follows one, or neither.
#include "world/replay/motion.h"

sunder_result sunder_world_set_log(sunder_context *context, sunder_world *world, uint32_t log)
{
    REQUIRE_ARGUMENTS(context, context && world);
    REQUIRE(context, log <= SUNDER_LOG_SERVE, "log is %u, which is not a sunder_log_mode", log);
    if (log == world->desc.log)
        return SUNDER_OK;
    REQUIRE(context, !world->streams.count, "the world has %u streams; destroy them first",
            world->streams.count);
    begin_call(context, world);
    // The histories are freed in the mode in which they were counted.
    su_forget_histories(world);
    world->desc.log = log;
    world->replicas.is_streamed = world->replicas.keys_by_number = false;
    for (replica *each = world->replicas.all.items; each < END_OF(world->replicas.all); each++)
        each->has_begun = false;
    world->log.bytes.count = 0;
    world->log = (world_log){.bytes = world->log.bytes};
    for (uint32_t i = 0; follows_log(world) && i < world->structures->all.count; i++)
        su_cancel_pending_breaks(world->structures->all.items[i]->live);
    su_begin_restored_histories(world);
    // A limb that comes off before the next step must be in a history, and not in the state that begins it.
    su_rewrite_histories(world);
    su_refresh_structure_info(world);
    return SUNDER_OK;
}
