// Keeps sunder_world_info up to date.
#include "world/core/core.h"

void su_refresh_world_info(sunder_world *world)
{
    sunder_world_info *info = &world->info;
    info->events = world->events.items;
    info->event_count = world->published_events;
    info->collisions = world->collisions.items;
    info->collision_count = world->published_collisions;
    info->awake_count = world->pieces.counts[PIECE_AWAKE] - world->pieces.prop_counts[PIECE_AWAKE];
    info->asleep_count = world->pieces.counts[PIECE_ASLEEP] - world->pieces.prop_counts[PIECE_ASLEEP];
    info->flying_count = world->pieces.counts[PIECE_FLYING];
    info->scenery_count = world->pieces.counts[PIECE_SCENERY] + world->pieces.counts[PIECE_FADING];
    info->waiting_bytes =
        follows_log(world) ? world->log.bytes.count - world->log.consumed + world->replicas.waiting_bytes : 0;
    info->backlog_bytes = follows_log(world) ? world->replicas.backlog_bytes : 0;
}

const sunder_world_info *sunder_world_get_info(const sunder_world *world)
{
    return world ? &world->info : NULL;
}
