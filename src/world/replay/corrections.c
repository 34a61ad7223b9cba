// In a follower: puts pieces where the server has them, and keeps those that rest there.
//
// A resting piece keeps its dynamic body, so that a car of this world's can push it at once. Engines differ
// in how deep bodies lie in each other, so one that wakes a pile would shift it; each step undoes that.
#include "world/replay/motion.h"

// An error of d metres dies away in the first of these plus sqrt(d) times the second, in seconds.
#define MIN_SMOOTHING_SECONDS 0.2
#define SMOOTHING_SECONDS_PER_ROOT_METRE 0.5
#define MAX_SMOOTHING_SECONDS 1.5

// In metres. A smaller error is not smoothed, and a greater jump than the second leaves no track in snow.
#define MIN_SMOOTHED_ERROR 0.002
#define MAX_SWEPT_JUMP 0.25

// No engine is given a body further than this many metres from the origin.
#define MAX_PIECE_DISTANCE 1e7

// A body pushes a piece if it closes on it at this many m/s.
#define MIN_PUSHING_SPEED 0.1

static transform pose_with_centre(const world_piece *piece, dvec3 centre, quat rotation)
{
    return (transform){sub(centre, rotate(rotation, piece->centre)), rotation, 1};
}

// Moves a piece and its previous pose alike, and adds the jump to the error that is left, so that the picture
// does not change at the start of the step.
static void jump_smoothly(const sunder_world *world, world_piece *piece, const transform *pose)
{
    shared_motion *shared = &piece->shared;
    double step_start = world->time - world->desc.step_seconds, left = su_error_fraction(piece, step_start);
    dvec3 jump = sub(transform_point(pose, piece->centre), centre_in_world(piece));
    quat turn = quat_mul(pose->rotation, quat_conjugate(piece->pose.rotation));
    quat error = left > 0 ? quat_nlerp(QUAT_IDENTITY, shared->error_rotation, left) : QUAT_IDENTITY;
    shared->error_offset = sub(scale(shared->error_offset, left), jump);
    shared->error_rotation = quat_mul(error, quat_conjugate(turn));
    double distance =
        length(shared->error_offset) + length(quat_xyz(shared->error_rotation)) * piece_diagonal(piece);
    double seconds = minimum(MIN_SMOOTHING_SECONDS + SMOOTHING_SECONDS_PER_ROOT_METRE * sqrt(distance),
                             MAX_SMOOTHING_SECONDS);
    shared->corrected_at = step_start;
    shared->smoothed_at = step_start + (distance < MIN_SMOOTHED_ERROR ? 0 : seconds);
    piece->previous_pose =
        pose_with_centre(piece, add(transform_point(&piece->previous_pose, piece->centre), jump),
                         quat_mul(turn, piece->previous_pose.rotation));
}

// A piece stays awake until its error has died away, since a renderer need not look at one that sleeps.
static void place_piece(sunder_world *world, world_piece *piece, const transform *pose,
                        spatial_vector velocity, bool is_smooth)
{
    // The hit box of a lost bone must not become scenery, which is given a body when it is woken.
    if (!piece->body && !piece->type->create_body)
        return;
    bool jumps_far = distance_moved(piece, pose) > MAX_SWEPT_JUMP;
    if (jumps_far && piece->deformer)
        su_remove_deformer(world, piece);
    if (is_smooth)
        jump_smoothly(world, piece, pose);
    else
        piece->previous_pose = *pose;
    piece->pose = *pose;
    piece->velocity = velocity;
    su_wake_if_moved(world, piece);
    bool is_still = piece->shared.is_resting && (!piece->body || world->time >= piece->shared.smoothed_at);
    piece_state state =
        piece->body ? (is_still ? PIECE_ASLEEP : PIECE_AWAKE) : (is_still ? PIECE_SCENERY : PIECE_FLYING);
    if (state != piece->state || is_still)
        su_set_piece_state(world, piece, state);
    sunder_body_state body = piece_body_state(piece);
    if (piece->body)
        PHYSICS(world, set_state, piece->body, &body);
}

// A limb gets new bodies as it stops avoiding, which would lose their places.
static world_piece *find_piece_to_place(sunder_world *world, const replica *subject, uint32_t name,
                                        bool is_rest)
{
    world_piece *piece = su_find_named_piece(world, subject, name);
    if (piece && (piece->state == PIECE_FADING || (piece->state == PIECE_SCENERY && !is_rest)))
        su_revive_debris(world, piece);
    if (!piece || !is_rest || !piece->limb || !piece->limb->avoiding || !piece->body)
        return piece;
    su_end_limb_avoidance(world, piece->limb_root ? piece->limb_root : piece);
    return su_find_named_piece(world, subject, name);
}

void su_apply_motion_state(sunder_world *world, const replica *subject, const motion_state *state,
                           bool is_rest, bool is_smooth)
{
    const world_piece *named = su_find_named_piece(world, subject, state->name);
    dvec3 centre = sub(state->centre, world->origin);
    if (!named || su_piece_chunk_count(named) != state->chunk_count || state->stamp < named->shared.stamp ||
        length(centre) > MAX_PIECE_DISTANCE)
        return;
    world_piece *piece = find_piece_to_place(world, subject, state->name, is_rest);
    if (!piece)
        return;
    shared_motion *shared = &piece->shared;
    transform pose = pose_with_centre(piece, centre, state->rotation);
    shared->stamp = state->stamp;
    shared->is_resting = is_rest;
    shared->chunk_count = state->chunk_count;
    shared->rest_pose = pose;
    if (shared->is_predicted && world->time < shared->free_until)
        return;
    shared->free_until = 0;
    place_piece(world, piece, &pose, state->velocity, is_smooth);
}

// Whether the body on one side of a contact moves as this world alone decides.
static bool is_local_pusher(const sunder_world *world, const sunder_contact *contact, int side)
{
    const world_piece *piece = contact->users[side];
    if (dot(to_dvec3(contact->velocities[side]), normal_into(contact, !side)) < MIN_PUSHING_SPEED)
        return false;
    return !piece || (piece->prop && !piece->prop->key) || is_animated_hit_box(piece) ||
           (piece->shared.is_predicted && world->time < piece->shared.free_until &&
            closing_speed(contact) >= world->desc.impact_speed);
}

// What a pushed piece pushes in turn is free for no longer than it is.
void su_free_pushed_pieces(sunder_world *world)
{
    for (uint32_t i = 0; i < 2 * world->contacts.count; i++) {
        const sunder_contact *contact = &world->contacts.all[i / 2];
        int side = (int)(i % 2);
        world_piece *piece = contact->users[side];
        if (!piece || !is_dynamic(piece) || closing_speed(contact) < MIN_PUSHING_SPEED ||
            !is_local_pusher(world, contact, !side))
            continue;
        const world_piece *pusher = contact->users[!side];
        double until = pusher && pusher->shared.is_predicted ? pusher->shared.free_until
                                                             : world->time + PREDICTION_SECONDS;
        piece->shared.is_predicted = true;
        piece->shared.free_until = maximum(piece->shared.free_until, until);
    }
}

static void hold_resting_piece(sunder_world *world, world_piece *piece)
{
    shared_motion *shared = &piece->shared;
    shared->is_predicted &= world->time < shared->free_until;
    shared->is_resting = shared->is_resting && shared->chunk_count == su_piece_chunk_count(piece);
    if (!shared->is_resting || world->time < shared->free_until ||
        (piece->state == PIECE_ASLEEP && same_pose(&piece->pose, &shared->rest_pose)))
        return;
    bool was_in_place = same_pose(&piece->previous_pose, &shared->rest_pose);
    if (was_in_place)
        piece->pose = shared->rest_pose;
    place_piece(world, piece, &shared->rest_pose, (spatial_vector){0},
                !same_pose(&piece->pose, &shared->rest_pose));
}

void su_hold_resting_pieces(sunder_world *world)
{
    FOR_PIECES (piece, world, PIECE_AWAKE, PIECE_ASLEEP)
        if (piece->shared.is_resting || piece->shared.is_predicted)
            hold_resting_piece(world, piece);
}

void su_hold_restored_piece(const sunder_world *world, world_piece *piece)
{
    bool is_resting = piece->shared.is_resting && follows_log(world) && piece->state != PIECE_FIXED;
    piece->shared = (shared_motion){is_resting, su_piece_chunk_count(piece), .rest_pose = piece->pose};
}
