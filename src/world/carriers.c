// An anchored piece that rides a carrier is a kinematic body, put in its place again for every step.
#include "world/world.h"

// The stress is solved again once gravity has turned by about this many radians.
#define TILT_STEP 0.03

// NULL if all has come loose.
static piece *anchored_piece(const assembly *own)
{
    const island *first = own->structure->islands.items;
    for (const island *body = first; body < first + own->structure->islands.count; body++)
        if (body->count && body->anchored)
            return own->pieces[body->first];
    return NULL;
}

// If the carrier is gone, the piece stays where it is.
static void follow_carrier(const sunder_world *world, const assembly *own, piece *rider)
{
    sunder_body_state state;
    rider->velocity = (six){0};
    if (!own->carrier || !PHYSICS(world, get_state, own->carrier, &state))
        return;
    transform space = compose(&(transform){state.position, state.rotation, 1}, &own->berth);
    rider->pose = (transform){place(&space, rider->origin), space.rotation, 1};
    rider->velocity = (six){widen(PHYSICS(world, velocity_at, own->carrier, centre_in_world(rider))),
                            widen(state.angular_velocity)};
    rider->place = place_box(&rider->pose, rider->bounds);
}

void su_steer_carried(sunder_world *world)
{
    for (uint32_t i = 0; i < world->carried.count; i++) {
        piece *rider = anchored_piece(world->carried.items[i]);
        if (!rider || !rider->body)
            continue;
        follow_carrier(world, world->carried.items[i], rider);
        sunder_body_state state = body_state_of(rider);
        state.velocity = narrow(velocity_of(rider, rider->pose.position));
        state.awake = six_dot(rider->velocity, rider->velocity) > 0;
        PHYSICS(world, set_state, rider->body, &state);
    }
}

void su_follow_carriers(sunder_world *world)
{
    for (uint32_t i = 0; i < world->carried.count; i++) {
        assembly *own = world->carried.items[i];
        piece *rider = anchored_piece(own);
        if (!rider)
            continue;
        rider->before = rider->pose;
        follow_carrier(world, own, rider);
        dvec3 gravity = rotate(reversed(rider->pose.rotation), world->gravity);
        if (length(sub(gravity, own->gravity)) > TILT_STEP * length(gravity) &&
            attempt(world, sunder_structure_set_gravity(world->context, own->structure, gravity))) {
            own->gravity = gravity;
            su_mark_busy(world, own);
        }
    }
}
