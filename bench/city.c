// A server with a city and its clients: what a step costs, what a building takes, and what a client is sent.
#include "measure.h"
#include "shared/backends.h"
#include "shared/common.h"
#include "shared/cover.h"
#include "shared/shapes.h"

#include <malloc.h>

// In metres: the grid on which buildings stand, and how far a client loads and hears.
#define BLOCK_SIZE 30.0
#define CLIENT_REACH 150.0

// In kilograms of TNT.
#define CHARGE 20

enum {
    CITY_BUILDINGS = 1000,
    TOWN_BUILDINGS = 10,
    CITY_COLUMNS = 32,
    BUILDING_CHUNKS = 1000,
    CLIENTS = 16,
    FIGHTS = 4,
    SETTLING_STEPS = 30,
    FIGHT_STEPS = 480,
    STEPS_BETWEEN_BLASTS = 60,
    WATCHED_CHUNKS = 2000,
    MAX_WATCHED_STEPS = 120 * 60,
    QUIET_STEPS = 300
};

typedef struct peer {
    sunder_context *context;
    sunder_physics *physics;
    sunder_world *world;
    sunder_asset_id asset;
} peer;

typedef struct city {
    peer server;
    sunder_stream *streams[CLIENTS];
    double milliseconds, stream_milliseconds, worst, awake;
} city;

static sunder_breakable *make_building(sunder_context *context, uint32_t storeys, uint32_t chunks)
{
    shape model = {0};
    shape_add_building(&model, storeys);
    return fracture_anchored(context, &model, chunks);
}

static peer open_peer(sunder_context *context, const char *backend, uint32_t log,
                      const sunder_breakable *building)
{
    peer opened = {.context = context};
    must(context, create_physics(context, backend, NULL, &opened.physics));
    sunder_world_desc desc = sunder_world_desc_default();
    desc.physics = opened.physics;
    desc.log = log;
    must(context, sunder_world_create(context, &desc, &opened.world));
    sunder_prop_desc ground = sunder_prop_desc_default();
    ground.shape = &(sunder_shape_desc){SUNDER_SHAPE_BOX, .half_extents = {600, 5, 600}};
    ground.motion = SUNDER_MOTION_STATIC;
    ground.transform.position.y = -5;
    must(context, sunder_world_add_prop(context, opened.world, &ground, NULL));
    sunder_asset_desc asset = sunder_asset_desc_default();
    asset.breakable = building;
    must(context, sunder_world_add_asset(context, opened.world, &asset, &opened.asset));
    return opened;
}

static void close_peer(const peer *closed)
{
    sunder_world_destroy(closed->world);
    closed->physics->destroy(closed->physics->self);
}

// The first buildings lie far apart, and have the fights. 1,024 is no multiple of the stride, so none
// repeats.
static dvec3 building_place(uint32_t index)
{
    uint32_t cell = (200 + 213 * index) % (CITY_COLUMNS * CITY_COLUMNS), row = cell / CITY_COLUMNS;
    return (dvec3){BLOCK_SIZE * (cell % CITY_COLUMNS - CITY_COLUMNS / 2.0), 0,
                   BLOCK_SIZE * (row - CITY_COLUMNS / 2.0)};
}

static sunder_instance_id add_building(const peer *owner, uint32_t index)
{
    sunder_instance_desc desc = sunder_instance_desc_default();
    sunder_instance_id id = 0;
    desc.asset = owner->asset;
    desc.transform.position = building_place(index);
    desc.key = index + 1;
    must(owner->context, sunder_world_add_instance(owner->context, owner->world, &desc, &id));
    return id;
}

// `to` may be NULL.
static void carry_packets(sunder_context *context, sunder_stream *from, sunder_stream *to)
{
    sunder_packet packet = sunder_packet_default();
    do {
        must(context, sunder_stream_take_packet(context, from, &packet));
        if (to && packet.byte_count)
            must(context, sunder_stream_receive(context, to, packet.bytes, packet.byte_count));
    } while (packet.byte_count);
}

// A client near a fight loads the buildings around it and tells the server. After that only the server runs.
static sunder_stream *join_city(const peer *server, const peer *client, uint32_t index, uint32_t buildings)
{
    sunder_context *context = client->context;
    sunder_stream *ends[2];
    sunder_instance_id loaded[CITY_BUILDINGS] = {0};
    dvec3 place = add(building_place(index % FIGHTS), (dvec3){3.0 * index, 2, -20});
    must(context, sunder_stream_create(server->context, server->world, NULL, &ends[0]));
    must(context, sunder_stream_create(context, client->world, NULL, &ends[1]));
    must(context, sunder_stream_set_interest(context, ends[1], place, CLIENT_REACH));
    for (uint32_t i = 0; i < buildings; i++)
        if (length(sub(building_place(i), place)) < CLIENT_REACH)
            loaded[i] = add_building(client, i);
    carry_packets(context, ends[1], ends[0]);
    sunder_stream_destroy(ends[1]);
    for (uint32_t i = 0; i < buildings; i++)
        must(context, loaded[i] ? sunder_world_remove(context, client->world, loaded[i]) : SUNDER_OK);
    return ends[0];
}

static void step_city(city *place, int step)
{
    const peer *server = &place->server;
    double start = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    for (uint32_t fight = 0; step >= 0 && fight < FIGHTS; fight++) {
        int blast = step / STEPS_BETWEEN_BLASTS;
        dvec3 offset = {blast % 2 ? 11.8 : 0.2, 1.3 + 3 * (blast / 4 % 2), blast / 2 % 2 ? 6.4 : 1.6};
        if (step % STEPS_BETWEEN_BLASTS == (int)fight * STEPS_BETWEEN_BLASTS / FIGHTS)
            must(server->context, sunder_world_explode(server->context, server->world,
                                                       add(building_place(fight), offset), CHARGE, 0));
    }
    must(server->context, sunder_world_step(server->context, server->world));
    double stepped = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    for (uint32_t i = 0; i < CLIENTS; i++)
        carry_packets(server->context, place->streams[i], NULL);
    double end = clock_ms(CLOCK_THREAD_CPUTIME_ID);
    if (step < 0)
        return;
    place->milliseconds += (end - start) / FIGHT_STEPS;
    place->stream_milliseconds += (end - stepped) / FIGHT_STEPS;
    place->worst = maximum(place->worst, end - start);
    place->awake += (double)sunder_world_get_info(server->world)->awake_count / FIGHT_STEPS;
}

static double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

// Adds the buildings, and gives what each after the town's takes, in Sunder and in all.
static void build_city(const peer *server, uint32_t buildings, const tally *memory, double bytes[2])
{
    for (uint32_t i = 0; i < buildings; i++) {
        if (i == TOWN_BUILDINGS) {
            bytes[0] = (double)memory->bytes;
            bytes[1] = heap_bytes();
        }
        add_building(server, i);
    }
    if (buildings > TOWN_BUILDINGS) {
        bytes[0] = ((double)memory->bytes - bytes[0]) / (buildings - TOWN_BUILDINGS);
        bytes[1] = (heap_bytes() - bytes[1]) / (buildings - TOWN_BUILDINGS);
    }
}

// The two servers take their steps in turn.
static void time_city(sunder_context *context, const char *backend, const sunder_breakable *building)
{
    static const uint32_t SIZES[2] = {TOWN_BUILDINGS, CITY_BUILDINGS};
    tally memory = {0};
    sunder_context *counted = tallied_context(&memory);
    city cities[2] = {0};
    double bytes[2] = {0};
    peer client = open_peer(context, backend, SUNDER_LOG_FOLLOW, building);
    for (int i = 0; i < 2; i++) {
        cities[i].server = open_peer(counted, backend, SUNDER_LOG_SERVE, building);
        build_city(&cities[i].server, SIZES[i], &memory, bytes);
        for (uint32_t k = 0; k < CLIENTS; k++)
            cities[i].streams[k] = join_city(&cities[i].server, &client, k, SIZES[i]);
    }
    for (int step = -SETTLING_STEPS; step < FIGHT_STEPS; step++)
        for (int i = 0; i < 2; i++)
            step_city(&cities[i ^ (step & 1)], step);
    for (int i = 0; i < 2; i++) {
        printf("| %s | %u | %u | %.0f | %.2f | %.2f | %.1f |", backend, SIZES[i],
               sunder_stream_get_info(cities[i].streams[0])->loaded_count, cities[i].awake,
               cities[i].milliseconds, cities[i].stream_milliseconds, cities[i].worst);
        print_ratio(cities[i].milliseconds / cities[0].milliseconds, 0, 1.5);
        printf(i ? " %.0f | %.0f |\n" : " | |\n", bytes[0] / 1000, (bytes[1] - bytes[0]) / 1000);
        for (uint32_t k = 0; k < CLIENTS; k++)
            sunder_stream_destroy(cities[i].streams[k]);
        close_peer(&cities[i].server);
    }
    close_peer(&client);
    sunder_context_destroy(counted);
}

// Breaks every bond, so that each chunk is a piece of its own.
static void shatter_building(const peer *server, sunder_instance_id building)
{
    sunder_damage damage = sunder_damage_default();
    damage.point = building_place(0);
    damage.radius = 100;
    damage.falloff = 0;
    must(server->context, sunder_world_damage(server->context, server->world, building, &damage));
}

static void watch_collapse(sunder_context *context, const sunder_breakable *building)
{
    static uint64_t sent[MAX_WATCHED_STEPS];
    const char *other_backend = get_backend_name(get_backend_name(1) != NULL);
    peer peers[2] = {open_peer(context, get_backend_name(0), SUNDER_LOG_SERVE, building),
                     open_peer(context, other_backend, SUNDER_LOG_FOLLOW, building)};
    sunder_stream *ends[2];
    sunder_instance_id ids[2];
    for (int i = 0; i < 2; i++) {
        ids[i] = add_building(&peers[i], 0);
        must(context, sunder_stream_create(context, peers[i].world, NULL, &ends[i]));
    }
    int step = 0, last_sent = 0;
    double peak = 0;
    for (; step < MAX_WATCHED_STEPS && step <= last_sent + QUIET_STEPS; step++) {
        if (step == SETTLING_STEPS)
            shatter_building(&peers[0], ids[0]);
        for (int i = 0; i < 2; i++) {
            must(context, sunder_world_step(context, peers[i].world));
            carry_packets(context, ends[i], ends[!i]);
        }
        sent[step] = sunder_stream_get_info(ends[0])->sent_bytes;
        last_sent = !step || sent[step] != sent[step - 1] ? step : last_sent;
        peak = maximum(peak, (double)(sent[step] - (step < 60 ? 0 : sent[step - 60])) * 8 / 1000);
    }
    printf("| %s | %s | %u | %.0f%s | %.0f | %.1f | %s | %s | %.1f |\n", get_backend_name(0), other_backend,
           sunder_world_get_info(peers[0].world)->asleep_count, peak, peak > 256 ? " (misses 256)" : "",
           (double)sent[step - 1] / 1000, (last_sent - SETTLING_STEPS) / 60.0,
           step > last_sent + QUIET_STEPS ? "0" : "never quiet",
           sunder_world_hash(peers[0].world) == sunder_world_hash(peers[1].world) ? "equal" : "differ",
           1000 *
               cover_difference(peers[0].world, peers[1].world, 1, sunder_world_desc_default().solid_mass));
    for (int i = 0; i < 2; i++) {
        sunder_stream_destroy(ends[i]);
        close_peer(&peers[i]);
    }
}

void bench_city(sunder_context *context)
{
    print_heading(
        "Four fights among buildings of 1,000 chunks, on a server with 16 clients",
        "Backend | Buildings | A client loads | Mean awake | Step, ms | Of it, streams | Worst | Beside 10 "
        "buildings | A building in Sunder, KB | In the engine");
    sunder_breakable *building = make_building(context, 2, BUILDING_CHUNKS);
    for (uint32_t i = 0; get_backend_name(i); i++)
        time_city(context, get_backend_name(i), building);
    sunder_breakable_destroy(building);
    print_heading(
        "A client watches a building of 2,000 chunks fall to pieces",
        "Server | Client | Pieces | Worst second, kbit/s | In all, KB | Seconds | Bytes in the next 5 s | "
        "Hashes | Furthest off, mm");
    building = make_building(context, 4, WATCHED_CHUNKS);
    watch_collapse(context, building);
    sunder_breakable_destroy(building);
}
