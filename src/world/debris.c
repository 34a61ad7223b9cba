// Debris simulates, sleeps, and then gives its body back. It is never left in the air: what must give up its
// body before it has landed flies on without one, and scenery that loses its support gets one again.
#include "world/world.h"

// A flying piece lands on what is at least this level, and slides down anything steeper.
#define LEAST_LEVELNESS 0.5

// An object that was free from the start is not debris until it has lost half of itself.
static bool is_debris(const piece *own)
{
    if (own->limb)
        return !own->limb->avoiding;
    return own->broke_off || own->mass < own->first_mass / 2;
}

static uint32_t unseen_channels(const piece *own)
{
    const sunder_profile *profile =
        own->limb ? &own->limb->profile : &own->owner->members->source->debris_profile;
    return LOOSE_CHANNELS | profile->ignores |
           (profile->channel > SUNDER_CHANNEL_STRUCTURE ? SUNDER_CHANNEL_BIT(profile->channel) : 0);
}

// How far a piece reaches from its centre in a direction.
static double reach_of(const piece *own, dvec3 direction)
{
    dvec3 way = rotate(reversed(own->pose.rotation), direction);
    if (own->limb)
        return su_limb_reach(own, way);
    double reach = 0;
    FOR_CHUNKS (chunk, own) {
        chunk_shape shape = shape_of(own->owner, chunk);
        dvec3 within = scale(rotate(reversed(shape.placement.rotation), way), shape.placement.scale);
        double base =
            dot(sub(own->owner->structure->graph->chunks[chunk].centre, add(own->origin, own->centre)), way);
        FOR_HULLS (collider, &shape)
            reach = greater(reach, base + hull_reach(collider, within));
    }
    return reach;
}

// A world that follows a log only hides an island, until the log says that it is gone.
static void discard(sunder_world *world, piece *own)
{
    if (!own->owner || !follows_log(world)) {
        su_remove_piece(world, own);
    } else if (own->state != PIECE_FADING) {
        su_release_body(world, own);
        su_forget_footing(world, own);
        su_disturb(world, place_box(&own->pose, own->bounds));
        su_set_state(world, own, PIECE_FADING);
        own->since -= world->desc.fade_seconds + world->desc.step_seconds;
    }
}

static void retire(sunder_world *world, piece *own)
{
    su_release_body(world, own);
    su_forget_footing(world, own);
    if (world->desc.afterlife == SUNDER_AFTERLIFE_REMOVE)
        discard(world, own);
    else
        su_set_state(world, own,
                     world->desc.afterlife == SUNDER_AFTERLIFE_FADE ? PIECE_FADING : PIECE_SCENERY);
}

// Scenery would be left behind by a lift or a lorry.
static bool lies_on_a_vehicle(const sunder_world *world, const piece *own)
{
    sunder_ray_hit below;
    dvec3 down = normalize(world->gravity);
    return world->desc.afterlife == SUNDER_AFTERLIFE_SCENERY && length(down) > 0 &&
           PHYSICS(world, cast_ray, centre_in_world(own), narrow(scale(down, 2 * size_of(own))),
                   unseen_channels(own), &below) &&
           below.motion != SUNDER_MOTION_STATIC;
}

void su_revive(sunder_world *world, piece *own)
{
    su_set_state(world, own, PIECE_AWAKE);
    own->before = own->pose;
    // It may lie in others that came to rest while it was away.
    if (own->limb)
        own->limb->avoiding = own->limb->avoidance.name != NULL;
    (own->limb ? su_embody_limb : su_embody)(world, own);
}

static void fly(sunder_world *world, piece *own)
{
    double seconds = world->desc.step_seconds;
    own->before = own->pose;
    own->velocity.linear = add_scaled(own->velocity.linear, world->gravity, seconds);
    dvec3 centre = centre_in_world(own), move = scale(own->velocity.linear, seconds), way = normalize(move);
    // From its back, in case it has already sunk in to its centre.
    dvec3 start = add_scaled(centre, way, -reach_of(own, negate(way)));
    dvec3 ray = sub(add_scaled(add(centre, move), way, reach_of(own, way)), start);
    sunder_ray_hit found = {0};
    bool meets = length(ray) > 0 &&
                 PHYSICS(world, cast_ray, start, narrow(ray), unseen_channels(own), &found) &&
                 dot(widen(found.normal), move) < 0;
    dvec3 normal = meets ? widen(found.normal) : splat(0);
    bool lands = -dot(normal, normalize(world->gravity)) >= LEAST_LEVELNESS;
    if (lands) {
        centre = add_scaled(add_scaled(start, ray, found.fraction), normal, reach_of(own, negate(normal)));
    } else {
        own->velocity.linear = along_plane(own->velocity.linear, normal);
        centre = add_scaled(centre, own->velocity.linear, seconds);
        own->pose.rotation =
            turned(unit_quat(scale(own->velocity.angular, seconds / 2), 1), own->pose.rotation);
    }
    own->pose.position = sub(centre, rotate(own->pose.rotation, own->centre));
    su_note_motion(world, own);
    if (lands && found.motion != SUNDER_MOTION_STATIC && world->desc.afterlife == SUNDER_AFTERLIFE_SCENERY) {
        own->velocity = (six){widen(PHYSICS(world, velocity_at, found.body, centre)), {0, 0, 0}};
        su_revive(world, own);
    } else if (lands) {
        retire(world, own);
    }
}

static void evict(sunder_world *world, piece *own)
{
    if (own->state == PIECE_ASLEEP || world->desc.afterlife == SUNDER_AFTERLIFE_REMOVE) {
        retire(world, own);
    } else {
        su_release_body(world, own);
        su_set_state(world, own, PIECE_FLYING);
    }
}

// Evicts up to `count` pieces of a state, by their size over their age. Only rubble can do without a body
// while it moves. Returns how many it could not.
static uint32_t evict_some(sunder_world *world, piece_state state, uint32_t count)
{
    world->chosen.count = world->order.count = 0;
    FOR_PIECES (own, world, state)
        if (is_debris(own) && (state == PIECE_ASLEEP || own->chunk_count <= MOST_RUBBLE_CHUNKS) &&
            NOTE(world, chosen, own))
            NOTE(world, order,
                 (keyed){real_key(su_cube_root(own->mass) / (1 + world->time - own->born)),
                         world->chosen.count - 1});
    attempt(world, su_sort(&world->memory, world->order.items, world->order.count));
    for (uint32_t i = 0; count && i < world->order.count; i++) {
        piece *own = world->chosen.items[world->order.items[i].value];
        if (!lies_on_a_vehicle(world, own)) {
            evict(world, own);
            count--;
        }
    }
    return count;
}

static uint32_t excess(uint32_t count, uint32_t limit)
{
    return count > limit ? count - limit : 0;
}

static void keep_budgets(sunder_world *world)
{
    uint32_t awake = world->counts[PIECE_AWAKE] - world->prop_counts[PIECE_AWAKE];
    uint32_t asleep = world->counts[PIECE_ASLEEP] - world->prop_counts[PIECE_ASLEEP];
    uint32_t too_awake = excess(awake, world->desc.max_awake),
             too_many = excess(awake - too_awake + asleep, world->desc.max_pieces);
    if (too_many)
        too_awake += evict_some(world, PIECE_ASLEEP, too_many);
    if (too_awake)
        evict_some(world, PIECE_AWAKE, too_awake);
}

static void revive_disturbed(sunder_world *world)
{
    box all = empty_box();
    for (uint32_t i = 0; i < world->disturbed.count; i++)
        all = box_union(all, world->disturbed.items[i]);
    FOR_PIECES (own, world, PIECE_SCENERY) {
        for (uint32_t i = 0;
             own->state == PIECE_SCENERY && i < world->disturbed.count && boxes_meet(own->place, all); i++)
            if (boxes_meet(own->place, world->disturbed.items[i]))
                su_revive(world, own);
    }
    world->disturbed.count = 0;
}

void su_manage_debris(sunder_world *world)
{
    const sunder_world_desc *desc = &world->desc;
    dvec3 down = normalize(world->gravity);
    FOR_PIECES (own, world, PIECE_FLYING)
        fly(world, own);
    for (piece_state state = PIECE_AWAKE; state <= PIECE_FLYING; state += PIECE_FLYING - PIECE_AWAKE)
        FOR_PIECES (own, world, state)
            if ((own->owner || own->limb) && dot(own->pose.position, down) > desc->max_fall)
                discard(world, own);
    FOR_PIECES (own, world, PIECE_ASLEEP) {
        if (!is_debris(own) || world->time - own->since < desc->retire_seconds)
            continue;
        if (lies_on_a_vehicle(world, own))
            own->since = world->time;
        else
            retire(world, own);
    }
    FOR_PIECES (own, world, PIECE_FADING)
        if (world->time - own->since >= desc->fade_seconds)
            discard(world, own);
    if (world->disturbed.count)
        revive_disturbed(world);
    keep_budgets(world);
}
