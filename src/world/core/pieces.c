// The pool of pieces: their states, their poses, and what wakes when they move.
#include "world/core/core.h"

// A piece has left its resting place once a point has moved by this fraction of its size, or these metres.
#define LEAVING_FRACTION 0.05
#define LEAVING_DISTANCE 0.03

static void link_piece(sunder_world *world, world_piece *piece, piece_state state)
{
    piece->state = state;
    piece->state_changed_at = world->time;
    piece->previous = NULL;
    piece->next = world->pieces.heads[state];
    if (piece->next)
        piece->next->previous = piece;
    world->pieces.heads[state] = piece;
    world->pieces.counts[state]++;
    world->pieces.prop_counts[state] += !piece->structure && !piece->limb;
}

static void unlink_piece(sunder_world *world, world_piece *piece)
{
    *(piece->previous ? &piece->previous->next : &world->pieces.heads[piece->state]) = piece->next;
    if (piece->next)
        piece->next->previous = piece->previous;
    world->pieces.counts[piece->state]--;
    world->pieces.prop_counts[piece->state] -= !piece->structure && !piece->limb;
}

void su_set_piece_state(sunder_world *world, world_piece *piece, piece_state state)
{
    // An engine may wake a piece again at once, because one near it still moves. That keeps its sleep checks.
    if (piece->state != PIECE_AWAKE &&
        world->time - piece->state_changed_at > 2.5 * world->desc.step_seconds) {
        piece->sleep_check_pose.scale = 0;
        piece->slow_checks = 0;
    }
    unlink_piece(world, piece);
    link_piece(world, piece, state);
    if (state == PIECE_ASLEEP || state == PIECE_SCENERY) {
        piece->may_support_scenery = true;
        piece->rest_pose = piece->pose;
        piece->world_bounds = transform_box(&piece->pose, piece->bounds);
        piece->velocity = (spatial_vector){0};
    }
}

world_piece *su_new_piece(sunder_world *world, world_piece prototype)
{
    world_piece *piece = world->pieces.heads[PIECE_SPARE];
    if (piece)
        unlink_piece(world, piece);
    else if (!track_result(world, ALLOCATE(&world->memory, piece, 1)))
        return NULL;
    *piece = prototype;
    piece->serial = ++world->pieces.last_serial;
    piece->created_at = world->time;
    piece->pose = translation(splat(0));
    link_piece(world, piece, prototype.state);
    return piece;
}

void su_insert_piece(sunder_world *world, world_piece *piece)
{
    double state_changed_at = piece->state_changed_at;
    link_piece(world, piece, piece->state);
    piece->state_changed_at = state_changed_at;
    piece->serial = ++world->pieces.last_serial;
}

void su_free_spare_pieces(sunder_world *world)
{
    FOR_PIECES (piece, world, PIECE_SPARE) {
        unlink_piece(world, piece);
        su_free(&world->memory, piece);
    }
}

void su_wake_region(sunder_world *world, box bounds)
{
    bounds = box_expand(bounds, LEAVING_DISTANCE);
    PHYSICS(world, wake_in, &bounds);
    // The list always has room for one box, so without memory the last box grows instead.
    box_list *all = &world->pieces.wake_regions;
    if (world->pieces.counts[PIECE_SCENERY] && PUSH(&world->memory, all, bounds) != SUNDER_OK)
        all->items[all->count - 1] = box_union(all->items[all->count - 1], bounds);
}

void su_remove_deformer(sunder_world *world, world_piece *piece)
{
    if (piece->deformer)
        sunder_snow_lift(NULL, world->desc.snow, piece->deformer);
    sunder_deformer_destroy(piece->deformer);
    piece->deformer = NULL;
    piece->snow_contact = NULL;
}

void su_remove_piece(sunder_world *world, world_piece *piece)
{
    su_release_body(world, piece);
    su_remove_deformer(world, piece);
    if (piece->type->release)
        piece->type->release(world, piece);
    if (piece->state != PIECE_FLYING)
        su_wake_region(world, transform_box(&piece->pose, piece->bounds));
    piece->serial = 0;
    su_set_piece_state(world, piece, PIECE_SPARE);
}

void su_wake_if_moved(sunder_world *world, world_piece *piece)
{
    if (!piece->may_support_scenery ||
        distance_moved(piece, &piece->rest_pose) <
            minimum(LEAVING_DISTANCE, LEAVING_FRACTION * piece_diagonal(piece)))
        return;
    piece->may_support_scenery = false;
    su_wake_region(world, piece->world_bounds);
}

static void read_pose(sunder_world *world, world_piece *piece)
{
    sunder_body_state state;
    piece->previous_pose = piece->pose;
    if (!piece->body || !PHYSICS(world, get_state, piece->body, &state) ||
        (!state.awake && piece->state == PIECE_ASLEEP))
        return;
    spatial_vector velocity = state_velocity(&state);
    if (is_in_range(state.position) &&
        is_in_range(add(quat_xyz(state.rotation), add(velocity.linear, velocity.angular)))) {
        piece->pose = state_pose(&state);
        piece->velocity = velocity;
    }
    su_wake_if_moved(world, piece);
    if (state.awake != (piece->state == PIECE_AWAKE))
        su_set_piece_state(world, piece, state.awake ? PIECE_AWAKE : PIECE_ASLEEP);
}

void su_read_poses(sunder_world *world)
{
    // A piece that changes state goes to the front of the other list, so this reads each piece once.
    world_piece *asleep = world->pieces.heads[PIECE_ASLEEP];
    FOR_PIECES (piece, world, PIECE_AWAKE)
        read_pose(world, piece);
    for (world_piece *next; asleep; asleep = next) {
        next = asleep->next;
        read_pose(world, asleep);
    }
}

static transform interpolate_pose(const sunder_world *world, const world_piece *piece)
{
    bool still = same_pose(&piece->previous_pose, &piece->pose);
    if (piece->state == PIECE_SCENERY ||
        (piece->state != PIECE_FADING && (still || world->interpolation == 1)))
        return piece->pose;
    transform pose = piece->pose;
    dvec3 centre = centre_in_world(piece);
    if (piece->state == PIECE_FADING) {
        double age =
            world->time - (1 - world->interpolation) * world->desc.step_seconds - piece->state_changed_at;
        pose.scale = clamp(1 - age / world->desc.fade_seconds, 0, 1);
    } else {
        pose.rotation = quat_nlerp(piece->previous_pose.rotation, piece->pose.rotation, world->interpolation);
        centre = lerp(transform_point(&piece->previous_pose, piece->centre), centre, world->interpolation);
    }
    pose.position = add_scaled(centre, rotate(pose.rotation, piece->centre), -pose.scale);
    return pose;
}

double su_error_fraction(const world_piece *piece, double time)
{
    const shared_motion *shared = &piece->shared;
    double left = shared->smoothed_at - time;
    return left > 0 && shared->smoothed_at > shared->corrected_at
               ? square(minimum(left / (shared->smoothed_at - shared->corrected_at), 1))
               : 0;
}

transform su_interpolated_pose(const sunder_world *world, const world_piece *piece)
{
    transform pose = interpolate_pose(world, piece);
    double error =
        su_error_fraction(piece, world->time - (1 - world->interpolation) * world->desc.step_seconds);
    if (error == 0)
        return pose;
    dvec3 centre = add_scaled(transform_point(&pose, piece->centre), piece->shared.error_offset, error);
    pose.rotation = quat_mul(quat_nlerp(QUAT_IDENTITY, piece->shared.error_rotation, error), pose.rotation);
    pose.position = add_scaled(centre, rotate(pose.rotation, piece->centre), -pose.scale);
    return pose;
}

void su_revive_debris(sunder_world *world, world_piece *piece)
{
    su_set_piece_state(world, piece, PIECE_AWAKE);
    piece->previous_pose = piece->pose;
    piece->type->create_body(world, piece);
}

sunder_result su_reserve_log_and_pieces(sunder_world *world, size_t log_bytes, uint32_t limb_count)
{
    if (writes_log(world))
        TRY(RESERVE(&world->memory, &world->log.bytes, log_bytes + 4 * RECORD_HEAD_BYTES));
    // A jointed limb has a piece for each of its bones.
    while (world->pieces.counts[PIECE_SPARE] <
           min_u32(limb_count, world->desc.max_limbs) * (size_t)SUNDER_MAX_LIMB_BONES) {
        world_piece *spare;
        TRY(ALLOCATE_ZERO(&world->memory, spare, 1));
        link_piece(world, spare, PIECE_SPARE);
    }
    return SUNDER_OK;
}

sunder_result sunder_world_wake(sunder_context *context, sunder_world *world, const sunder_box *bounds)
{
    REQUIRE_ARGUMENTS(context, context && world && bounds);
    REQUIRE(context, is_in_range(bounds->min) && is_in_range(bounds->max), "the box is not finite");
    su_wake_region(world, *bounds);
    return SUNDER_OK;
}
