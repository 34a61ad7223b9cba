// On the server: which pieces move and which rest, and which of the former most need sending.
#include "world/replay/motion.h"

// A resting piece counts as moving once a point of it is this many metres off.
#define REST_TOLERANCE 0.005

// A player who stands on a pile keeps it awake. So a piece also rests if it stays within this many metres for
// this many seconds.
#define STILL_DISTANCE 0.002
#define STILL_SECONDS 1

// A mover matters less with its distance plus this many metres, and less if it is slower than this many m/s.
#define NEAR_DISTANCE 10
#define FULL_SPEED 1.0
#define MIN_SPEED_WEIGHT 0.2

// Followers may still hold a piece that has just begun to move, so for this many seconds it counts more.
#define STARTING_SECONDS 0.3
#define STARTING_WEIGHT 4

// No mover waits for more than 2 to this power rounds while others as important are sent twice.
#define MAX_PERIOD_BITS 10

static bool logs_motion(const sunder_world *world)
{
    return world->desc.log == SUNDER_LOG_WRITE && world->desc.motion_bytes_per_second;
}

// A follower retires a piece by the time since its rest. If that removes it, and the piece has been awake
// here since, the follower must hear of it again before then.
static bool needs_new_rest(const sunder_world *world, const world_piece *piece)
{
    double awake_at = piece->state == PIECE_ASLEEP ? piece->state_changed_at : world->time;
    return world->desc.afterlife != SUNDER_AFTERLIFE_SCENERY &&
           awake_at - piece->shared.rested_at > STILL_SECONDS &&
           world->time - piece->shared.rested_at > world->desc.retire_seconds / 2 && is_loose_debris(piece);
}

static void start_if_moved(sunder_world *world, world_piece *piece)
{
    shared_motion *shared = &piece->shared;
    if (shared->is_moving || !su_is_solid_piece(world, piece) ||
        (shared->is_resting && shared->chunk_count == su_piece_chunk_count(piece) &&
         distance_moved(piece, &shared->rest_pose) < REST_TOLERANCE && !needs_new_rest(world, piece)))
        return;
    const replica *subject = su_replica_of_piece(world, piece);
    if (subject && WORLD_PUSH(world, motion->movers,
                              (mover){piece, piece->serial, subject->kind, subject->key, world->time,
                                      piece->pose, world->time})) {
        shared->is_moving = true;
        shared->is_resting = false;
    }
}

// The replica of a mover whose piece is still there and shared, or NULL. A piece that has been shared stays
// so while it moves, even if it breaks down to a small one.
static replica *replica_of_mover(const sunder_world *world, const mover *moving)
{
    const world_piece *piece = moving->piece;
    bool is_there = piece->serial == moving->serial && piece->shared.is_moving && piece->mass > 0 &&
                    piece->state != PIECE_FADING && (piece->body || !piece->character);
    return is_there ? su_replica_of_piece(world, piece) : NULL;
}

// Returns whether the mover is done.
static bool rest_if_still(sunder_world *world, mover *moving, uint64_t last_earlier_serial)
{
    world_piece *piece = moving->piece;
    motion_source *source = world->motion;
    replica *subject = replica_of_mover(world, moving);
    if (!subject) {
        piece->shared.is_moving &= piece->serial != moving->serial;
        return true;
    }
    su_extend_replica_bounds(world, subject, piece);
    if (distance_moved(piece, &moving->still_pose) > STILL_DISTANCE) {
        moving->still_pose = piece->pose;
        moving->still_since = world->time;
    }
    if (piece->state == PIECE_FLYING ||
        (piece->state == PIECE_AWAKE && world->time - moving->still_since < STILL_SECONDS))
        return false;
    if (subject->rest_serial <= last_earlier_serial &&
        !WORLD_PUSH(world, motion->rested, (uint32_t)(subject - world->replicas.all.items)))
        return false;
    if (logs_motion(world) && !track_result(world, su_add_piece_to_send(world, subject, piece)))
        return false;
    subject->rest_serial = ++source->last_rest_serial;
    piece->shared = (shared_motion){true, su_piece_chunk_count(piece), piece->pose,
                                    .rest_serial = subject->rest_serial, .rested_at = world->time};
    return true;
}

// Each round doubles the priority of half of the movers, quadruples that of a quarter, and so on. So each is
// sent at a rate in proportion to its weight, and no sender has to remember what it sent. The bodies of one
// character take their turns together, or their joints would be pulled apart.
static double mover_priority(const sunder_world *world, const mover *moving, uint64_t round, double distance)
{
    const world_piece *piece = moving->piece;
    double weight = 1 / (distance + NEAR_DISTANCE);
    uint64_t turn = round + mix_bits(moving->kind == REPLICA_CHARACTER ? moving->key : moving->serial);
    if (moving->kind != REPLICA_CHARACTER) {
        double size = piece_diagonal(piece),
               speed = length(piece->velocity.linear) + length(piece->velocity.angular) * size / 2;
        weight *= size * clamp(speed / FULL_SPEED, MIN_SPEED_WEIGHT, 1);
    }
    for (unsigned i = 0; i < MAX_PERIOD_BITS && turn % 2 == 0; i++, turn /= 2)
        weight *= 2;
    return world->time - moving->started_at < STARTING_SECONDS ? STARTING_WEIGHT * weight : weight;
}

sunder_result su_choose_movers(sunder_world *world, uint64_t round, uint32_t count, mover_distance *distance,
                               void *user)
{
    motion_source *source = world->motion;
    source->ranked.count = source->pieces.count = source->order.count = 0;
    TRY(RESERVE(&world->memory, &source->ranked, source->movers.count));
    for (uint32_t i = 0; count && i < source->movers.count; i++) {
        const mover *moving = &source->movers.items[i];
        double metres = moving->piece->serial != moving->serial ? -1 : distance ? distance(user, moving) : 0;
        if (metres >= 0)
            source->ranked.items[source->ranked.count++] =
                (key_value){~double_sort_key(mover_priority(world, moving, round, metres)) >> 44, i};
    }
    TRY(source->ranked.count > count ? su_sort(&world->memory, source->ranked.items, source->ranked.count)
                                     : SUNDER_OK);
    for (uint32_t i = 0; i < min_u32(count, source->ranked.count); i++) {
        const mover *moving = &source->movers.items[source->ranked.items[i].value];
        const replica *subject = replica_of_mover(world, moving);
        TRY(subject ? su_add_piece_to_send(world, subject, moving->piece) : SUNDER_OK);
    }
    return su_sort(&world->memory, source->order.items, source->order.count);
}

static void log_motion_runs(sunder_world *world, bool is_rest)
{
    for (motion_run run = {world, is_rest, .most = UINT32_MAX}; su_next_motion_run(&run);)
        su_log_replica_record(world, run.subject->kind, run.subject->key,
                              is_rest ? RECORD_RESTS : RECORD_MOTION, su_write_motion_run, &run);
}

static void log_movers(sunder_world *world)
{
    motion_source *source = world->motion;
    if (!source->movers.count || world->time - source->logged_at < 1 / MOTION_RATE - 1e-9)
        return;
    source->logged_at = world->time;
    double count = world->desc.motion_bytes_per_second / (MOTION_RATE * MOTION_STATE_BYTES);
    if (track_result(world, su_choose_movers(world, ++source->log_round, (uint32_t)ceil(count), NULL, NULL)))
        log_motion_runs(world, false);
}

void su_track_motion(sunder_world *world)
{
    motion_source *source = world->motion;
    source->rested.count = source->pieces.count = source->order.count = 0;
    if (!logs_motion(world) && !world->streams.count && world->desc.log != SUNDER_LOG_SERVE)
        return;
    FOR_PIECES (piece, world, PIECE_AWAKE, PIECE_ASLEEP, PIECE_FLYING)
        start_if_moved(world, piece);
    uint64_t last_earlier_serial = source->last_rest_serial;
    DROP_WHERE(source->movers, i, rest_if_still(world, &source->movers.items[i], last_earlier_serial));
    if (!logs_motion(world))
        return;
    // Without memory to sort them, they take more bytes.
    track_result(world, su_sort(&world->memory, source->order.items, source->order.count));
    log_motion_runs(world, true);
    log_movers(world);
}
