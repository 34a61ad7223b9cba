// The pool of the engine's bodies, and the pairs of them that pass through each other.
#include "world/core/core.h"

// A piece overlaps a body while its centre is within this fraction of its width of that body's bounds.
#define OVERLAP_FRACTION 0.3

bool su_acquire_body(sunder_world *world, world_piece *piece, const sunder_body_desc *desc)
{
    body_pool *pool = &world->bodies;
    bool reused =
        pool->parked.count && PHYSICS(world, reuse_body, pool->parked.items[pool->parked.count - 1], desc);
    piece->body = reused ? pool->parked.items[--pool->parked.count] : PHYSICS(world, create_body, desc);
    piece->body_serial = piece->body ? ++pool->last_serial : 0;
    piece->engine_mass = 0;
    pool->lacks_bodies |= !piece->body;
    return piece->body != 0;
}

// Whether an ignored pair ends because a body is released. Parking the pair's first body ends it by itself.
static bool end_pair_of_released(sunder_world *world, sunder_body_id released, sunder_body_id body,
                                 sunder_body_id other)
{
    if (other == released)
        PHYSICS(world, ignore_pair, body, other, false);
    return body == released || other == released;
}

void su_release_body(sunder_world *world, world_piece *piece)
{
    if (!piece->body)
        return;
    if (piece->type->release_dependents)
        piece->type->release_dependents(world, piece);
    const timed_ignore_pair *timed = world->bodies.timed_ignores.items;
    const overlap_ignore_pair *overlaps = world->bodies.overlap_ignores.items;
    DROP_WHERE(world->bodies.timed_ignores, i,
               end_pair_of_released(world, piece->body, timed[i].piece->body, timed[i].other));
    DROP_WHERE(world->bodies.overlap_ignores, i,
               end_pair_of_released(world, piece->body, overlaps[i].body, overlaps[i].other_body));
    PHYSICS(world, park_body, piece->body);
    if (PUSH(&world->memory, &world->bodies.parked, piece->body) != SUNDER_OK)
        PHYSICS(world, destroy_body, piece->body);
    piece->body = 0;
    piece->body_serial = 0;
}

world_piece *su_find_piece_by_body(const sunder_world *world, sunder_body_id body)
{
    if (!body)
        return NULL;
    FOR_PIECES (piece, world, PIECE_FIXED, PIECE_AWAKE, PIECE_ASLEEP)
        if (piece->body == body)
            return piece;
    return NULL;
}

void su_add_velocity(sunder_world *world, world_piece *piece, spatial_vector change)
{
    sunder_body_state state;
    piece->shared.free_until = world->time + PREDICTION_SECONDS;
    if (piece->state == PIECE_FLYING)
        piece->velocity = spatial_add_scaled(piece->velocity, change, 1);
    if (!piece->body || !is_dynamic(piece) || !PHYSICS(world, get_state, piece->body, &state))
        return;
    if (piece->engine_mass > 0 && length(change.linear) >= world->desc.impact_speed)
        piece->type->set_engine_mass(world, piece, 0);
    piece->velocity = spatial_add_scaled(state_velocity(&state), change, 1);
    state.velocity = to_vec3(piece->velocity.linear);
    state.angular_velocity = to_vec3(piece->velocity.angular);
    state.awake = true;
    PHYSICS(world, set_state, piece->body, &state);
}

bool su_bounds_overlap(const world_piece *a, const world_piece *b)
{
    return boxes_overlap(transform_box(&a->pose, a->bounds), transform_box(&b->pose, b->bounds));
}

// Lets a pair collide again if it no longer overlaps, and returns whether it did.
static bool end_overlap(sunder_world *world, const overlap_ignore_pair *pair)
{
    if ((pair->piece->state == PIECE_ASLEEP && pair->other->state == PIECE_ASLEEP) ||
        su_bounds_overlap(pair->piece, pair->other))
        return false;
    PHYSICS(world, ignore_pair, pair->body, pair->other_body, false);
    return true;
}

void su_end_overlap_ignores(sunder_world *world)
{
    DROP_WHERE(world->bodies.overlap_ignores, i, end_overlap(world, &world->bodies.overlap_ignores.items[i]));
}

void su_ignore_pair_for(sunder_world *world, world_piece *piece, sunder_body_id other, double seconds)
{
    if (piece->body && other &&
        WORLD_PUSH(world, bodies.timed_ignores, (timed_ignore_pair){piece, other, world->time + seconds}))
        PHYSICS(world, ignore_pair, piece->body, other, true);
}

// Lets a pair collide again if it is due, and returns whether it did. Between two islands only the time
// counts, since an island's bounds say little of where its chunks are.
static bool end_timed_ignore(sunder_world *world, const timed_ignore_pair *pair)
{
    sunder_body_info other;
    if (world->time < pair->until)
        return false;
    if (world->physics.describe_body && PHYSICS(world, describe_body, pair->other, &other) &&
        !(other.user && ((const world_piece *)other.user)->structure && pair->piece->structure)) {
        transform other_pose = state_pose(&other.state),
                  relative = relative_transform(&other_pose, &pair->piece->pose);
        dvec3 middle = transform_point(&relative, box_centre(pair->piece->bounds));
        if (box_distance_squared((box){middle, middle}, other.bounds) <
            square(OVERLAP_FRACTION * box_max_extent(pair->piece->bounds)))
            return false;
    }
    PHYSICS(world, ignore_pair, pair->piece->body, pair->other, false);
    return true;
}

void su_end_timed_ignores(sunder_world *world)
{
    timed_ignore_array *pairs = &world->bodies.timed_ignores;
    DROP_WHERE(*pairs, i, end_timed_ignore(world, &pairs->items[i]));
}

void su_apply_impulse(sunder_world *world, sunder_body_id body, world_piece *piece, dvec3 impulse,
                      dvec3 point)
{
    if (piece && !(is_dynamic(piece) && piece->mass > 0 && piece->body))
        return;
    double mass_ratio = piece && piece->engine_mass > 0 ? piece->engine_mass / piece->mass : 1;
    PHYSICS(world, apply_impulse, piece ? piece->body : body, to_vec3(scale(impulse, mass_ratio)), point);
    if (piece)
        su_add_velocity(world, piece, (spatial_vector){0});
}
