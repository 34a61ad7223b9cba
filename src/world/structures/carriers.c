// Structures on moving bodies. The anchored piece is kinematic, and is put on its carrier before every step.
#include "world/structures/structures.h"

// The stress is solved again once gravity has turned by about this many radians.
#define TILT_STEP 0.03

// A game starts and stops a lift at once. So a change of speed of up to this many m/s in a single step is no
// load. The remaining acceleration is smoothed over this many seconds.
#define IGNORED_JOLT 3
#define SMOOTHING_SECONDS 0.1

// NULL if all has come loose.
static world_piece *anchored_piece(const world_structure *structure)
{
    for (const island *each = structure->live->islands.items; each < END_OF(structure->live->islands); each++)
        if (each->count && each->anchored)
            return structure->pieces[each->first];
    return NULL;
}

// If the carrier is gone, the piece stays where it is.
static void follow_carrier(const sunder_world *world, const world_structure *structure, world_piece *rider)
{
    sunder_body_state state;
    rider->velocity = (spatial_vector){0};
    if (!body_of_handle(&structure->carrier) || !PHYSICS(world, get_state, structure->carrier.id, &state))
        return;
    transform carrier_pose = state_pose(&state),
              space = transform_mul(&carrier_pose, &structure->carrier_offset);
    rider->pose = (transform){transform_point(&space, rider->origin), space.rotation, 1};
    rider->velocity.linear =
        to_dvec3(PHYSICS(world, velocity_at, structure->carrier.id, centre_in_world(rider)));
    rider->velocity.angular = to_dvec3(state.angular_velocity);
    rider->world_bounds = transform_box(&rider->pose, rider->bounds);
}

void su_move_carried_structures(sunder_world *world)
{
    for (uint32_t i = 0; i < world->structures->carried.count; i++) {
        world_piece *rider = anchored_piece(world->structures->carried.items[i]);
        if (!rider || !rider->body)
            continue;
        follow_carrier(world, world->structures->carried.items[i], rider);
        sunder_body_state state = piece_body_state(rider);
        state.velocity = to_vec3(piece_velocity_at(rider, rider->pose.position));
        state.awake = spatial_dot(rider->velocity, rider->velocity) > 0;
        PHYSICS(world, set_state, rider->body, &state);
    }
}

static void smooth_acceleration(const sunder_world *world, world_structure *structure, dvec3 change)
{
    double seconds = world->desc.step_seconds, size = length(change) / seconds;
    double sustained = minimum(size, minimum(structure->last_acceleration, size) +
                                         maximum(size - IGNORED_JOLT / seconds, 0));
    structure->last_acceleration = size;
    structure->acceleration = lerp(structure->acceleration, scale(normalize(change), sustained),
                                   seconds / (seconds + SMOOTHING_SECONDS));
}

void su_read_carriers(sunder_world *world)
{
    for (uint32_t i = 0; i < world->structures->carried.count; i++) {
        world_structure *structure = world->structures->carried.items[i];
        world_piece *rider = anchored_piece(structure);
        if (!rider)
            continue;
        rider->previous_pose = rider->pose;
        follow_carrier(world, structure, rider);
        dvec3 change = structure->has_velocity ? sub(rider->velocity.linear, structure->velocity) : splat(0);
        smooth_acceleration(world, structure, change);
        structure->velocity = rider->velocity.linear;
        structure->has_velocity = true;
        dvec3 gravity = inverse_rotate(rider->pose.rotation, sub(world->gravity, structure->acceleration));
        double tolerance = TILT_STEP * maximum(length(gravity), length(world->gravity));
        if (length(sub(gravity, structure->gravity)) > tolerance &&
            track_result(world, sunder_structure_set_gravity(world->context, structure->live, gravity))) {
            structure->gravity = gravity;
            su_mark_busy(world, structure);
        }
    }
}
