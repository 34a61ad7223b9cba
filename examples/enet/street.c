#include "street.h"

#include <sunder/bullet.h>
#include <sunder/jolt.h>

#include <string.h>

street open_street(uint32_t log, bool wants_jolt)
{
    street level = {0};
    check(NULL, sunder_context_create(NULL, &level.context));
#ifdef HAS_JOLT
    if (wants_jolt)
        check(level.context, sunder_jolt_create(level.context, NULL, &level.physics));
#else
    (void)wants_jolt;
#endif
    if (!level.physics)
        check(level.context, sunder_bullet_create(level.context, NULL, &level.physics));
    sunder_world_desc desc = sunder_world_desc_default();
    desc.physics = level.physics;
    desc.log = log;
    check(level.context, sunder_world_create(level.context, &desc, &level.world));
    sunder_asset_desc asset = sunder_asset_desc_default();
    asset.breakable = level.breakable = fracture_wall(level.context, WALL_CHUNKS);
    check(level.context, sunder_world_add_asset(level.context, level.world, &asset, &level.asset));
    add_ground(level.context, level.world);
    level.started_at = enet_time_get();
    return level;
}

void close_street(street *level)
{
    sunder_world_destroy(level->world);
    level->physics->destroy(level->physics->self);
    sunder_breakable_destroy(level->breakable);
    sunder_context_destroy(level->context);
}

void load_wall(street *level, uint32_t index)
{
    sunder_instance_desc desc = sunder_instance_desc_default();
    desc.asset = level->asset;
    desc.transform = sunder_transform_at(12.0 * index - 32, 0, 0);
    desc.key = index + 1;
    check(level->context,
          sunder_world_add_instance(level->context, level->world, &desc, &level->walls[index]));
}

void unload_wall(street *level, uint32_t index)
{
    check(level->context, sunder_world_remove(level->context, level->world, level->walls[index]));
    level->walls[index] = 0;
}

enet_uint32 time_until_step(const street *level)
{
    enet_uint32 due = level->step_count * 1000 / 60, now = enet_time_get() - level->started_at;
    return due > now ? due - now : 0;
}

void step_street(street *level)
{
    check(level->context, sunder_world_step(level->context, level->world));
    level->step_count++;
}

void send_stream_packets(const street *level, sunder_stream *stream, ENetPeer *peer)
{
    for (;;) {
        sunder_packet packet = sunder_packet_default();
        check(level->context, sunder_stream_take_packet(level->context, stream, &packet));
        if (!packet.byte_count)
            return;
        ENetPacket *sent =
            enet_packet_create(packet.bytes, packet.byte_count,
                               packet.is_reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED);
        if (enet_peer_send(peer, packet.is_reliable ? RELIABLE_CHANNEL : UNRELIABLE_CHANNEL, sent) < 0)
            enet_packet_destroy(sent);
    }
}

static void report_chunk(const sunder_instance_info *wall, uint32_t index, sunder_dvec3 points[3])
{
    sunder_island body = sunder_island_default();
    if (!sunder_structure_get_island(wall->structure, sunder_structure_island_of(wall->structure, index),
                                     &body) ||
        body.mass < sunder_world_desc_default().solid_mass)
        return;
    sunder_dvec3 centre = sunder_breakable_get_chunk(wall->breakable, index)->centre;
    for (int i = 0; i < 3; i++) {
        sunder_dvec3 point = {centre.x + (i == 1 ? 0.3 : 0), centre.y + (i == 2 ? 0.3 : 0), centre.z};
        points[i] = sunder_transform_point(&wall->transforms[index], point);
    }
}

void report_street(const street *level, street_report *report)
{
    memset(report, 0, sizeof *report);
    report->hash = sunder_world_hash(level->world);
    for (uint32_t i = 0; i < WALL_COUNT; i++) {
        const sunder_instance_info *wall = sunder_world_get_instance(level->world, level->walls[i]);
        for (uint32_t chunk = 0; chunk < WALL_CHUNKS && chunk < wall->chunk_count; chunk++)
            report_chunk(wall, chunk, report->points[i][chunk]);
    }
}
