// A server on Jolt shoots a wall. A client on Bullet follows its log from the start, and another joins in the
// middle of the collapse. All agree on what is broken, and on where the heavy pieces lie.
#include <sunder/bullet.h>
#include <sunder/jolt.h>
#include <sunder/sunder.h>

#include "wall.h"

typedef sunder_result backend(sunder_context *, const sunder_physics_desc *, sunder_physics **);

typedef struct player {
    sunder_physics *physics;
    sunder_world *world;
    sunder_asset_id wall;
} player;

static player open_world(sunder_context *context, backend *create, uint32_t log, const sunder_breakable *wall)
{
    player made = {NULL, NULL, 0};
    check(context, create(context, NULL, &made.physics));
    sunder_world_desc desc = sunder_world_desc_default();
    desc.physics = made.physics;
    desc.log = log;
    check(context, sunder_world_create(context, &desc, &made.world));
    sunder_asset_desc asset = sunder_asset_desc_default();
    asset.breakable = wall;
    asset.impact_chunks = 6;
    check(context, sunder_world_add_asset(context, made.world, &asset, &made.wall));
    return made;
}

// Those who are there from the start add the same instances, in the same places.
static void load_level(sunder_context *context, const player *own)
{
    sunder_instance_desc placed = sunder_instance_desc_default();
    placed.asset = own->wall;
    check(context, sunder_world_add_instance(context, own->world, &placed, NULL));
    add_ground(context, own->world);
}

// One who comes later needs only the assets.
static size_t join(sunder_context *context, const player *server, const player *client)
{
    size_t size = sunder_world_snapshot_size(server->world);
    void *snapshot = malloc(size);
    check(context, sunder_world_save(context, server->world, snapshot, size));
    check(context, sunder_world_restore(context, client->world, snapshot, size));
    free(snapshot);
    return size;
}

// A game sends the packet over a reliable, ordered channel. A file of them, end to end, is a replay.
static size_t broadcast(sunder_context *context, const player *server, const player *clients, int count)
{
    size_t size = sunder_world_log_size(server->world);
    if (size == 0)
        return 0;
    void *packet = malloc(size);
    check(context, sunder_world_take_log(context, server->world, packet, size));
    for (int i = 0; i < count; i++)
        check(context, sunder_world_follow_log(context, clients[i].world, packet, size));
    free(packet);
    return size;
}

static void close_world(const player *own)
{
    sunder_world_destroy(own->world);
    own->physics->destroy(own->physics->self);
}

int main(void)
{
    sunder_context *context = NULL;
    check(NULL, sunder_context_create(NULL, &context));
    sunder_breakable *wall = fracture_wall(context, 100);
    player server = open_world(context, sunder_jolt_create, SUNDER_LOG_WRITE, wall);
    player clients[2] = {open_world(context, sunder_bullet_create, SUNDER_LOG_FOLLOW, wall),
                         open_world(context, sunder_bullet_create, SUNDER_LOG_FOLLOW, wall)};
    load_level(context, &server);
    load_level(context, &clients[0]);

    int joined = 1, disagreements = 0;
    size_t sent = 0;
    for (int step = 0; step < 180; step++) {
        if (step % 40 == 0 && step < 120)
            shoot(context, server.world, 1 + step / 40.0, 0.8);
        if (step == 60)
            printf("A client joins with a snapshot of %zu bytes\n",
                   join(context, &server, &clients[joined++]));
        check(context, sunder_world_step(context, server.world));
        sent += broadcast(context, &server, clients, joined);
        for (int i = 0; i < joined; i++) {
            check(context, sunder_world_step(context, clients[i].world));
            disagreements += sunder_world_hash(clients[i].world) != sunder_world_hash(server.world);
        }
    }
    const sunder_world_info *info = sunder_world_get_info(clients[1].world);
    printf("%u pieces came loose, in %zu bytes of log; the hashes differed after %d steps\n",
           info->awake_count + info->asleep_count, sent, disagreements);

    close_world(&server);
    close_world(&clients[0]);
    close_world(&clients[1]);
    sunder_breakable_destroy(wall);
    sunder_context_destroy(context);
    return disagreements > 0 || sent == 0;
}
