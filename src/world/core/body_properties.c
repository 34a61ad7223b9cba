// Derives a body's mass and stiffness in an impact from what an engine knows: its mass, bounds and volume.
#include "world/core/core.h"

// A person stops within this many seconds, which is a quarter of a period of oscillation.
#define PERSON_CONTACT_SECONDS 0.1

// For a kinematic body, which has no mass in an engine. In kg, and in kg/m^3.
#define PERSON_MASS 80
#define KINEMATIC_DENSITY 200

// A body is shaped like a person within these heights in metres, and up to this mass and density.
#define SHORTEST_PERSON 0.8
#define TALLEST_PERSON 2.7
#define HEAVIEST_PERSON 500
#define DENSEST_PERSON 1300

// In rad/s. A limb or a part of a ragdoll stops sooner than a whole person.
#define RAGDOLL_FREQUENCY 60

// A stress wave crosses a body at a speed that rises with its density. Hollow bodies have the slowest, which
// makes a car a spring of 1 MN/m. In m/s, kg/m^3 and m/s for each kg/m^3.
#define SLOWEST_WAVE 110
#define FASTEST_WAVE 2000
#define HOLLOW_DENSITY 400
#define WAVE_PER_DENSITY 0.55

// The fraction of its bounds that a body fills, and its density, where the engine does not know them.
#define USUAL_FILL 0.7
#define USUAL_DENSITY 2000

// The natural frequency of a body with this density and longest extent.
static double impact_frequency(double density, double size)
{
    return clamp(SLOWEST_WAVE + (density - HOLLOW_DENSITY) * WAVE_PER_DENSITY, SLOWEST_WAVE, FASTEST_WAVE) /
           size;
}

// For a backend that cannot describe its bodies.
static bool guess_body_info(const sunder_world *world, double mass, dvec3 velocity, body_properties *body)
{
    sunder_body_info *info = &body->info;
    const world_piece *piece = body->piece;
    if (!PHYSICS(world, get_state, body->id, &info->state))
        return false;
    info->motion = mass > 0               ? SUNDER_MOTION_DYNAMIC
                   : length(velocity) > 0 ? SUNDER_MOTION_KINEMATIC
                                          : SUNDER_MOTION_STATIC;
    info->mass = (float)mass;
    double guessed_size = su_cube_root(maximum(mass, 1) / (USUAL_FILL * USUAL_DENSITY));
    info->bounds = piece ? piece->bounds : box_expand((box){0}, guessed_size / 2);
    info->centre = to_vec3(piece ? piece->centre : splat(0));
    info->before = info->state;
    info->before.velocity = to_vec3(velocity);
    return true;
}

static bool is_shaped_like_person(const sunder_world *world, const sunder_body_info *info, double density)
{
    dvec3 extent = box_extent(info->bounds),
          up = absolute(inverse_rotate(info->before.rotation, normalize(world->gravity)));
    double height = component(extent, largest_axis(up)),
           width = max_component(mul(extent, sub(splat(1), unit_axis(largest_axis(up)))));
    double size = max_component(extent);
    if (info->mass > HEAVIEST_PERSON || density > DENSEST_PERSON || size > TALLEST_PERSON ||
        size < SHORTEST_PERSON / 2)
        return false;
    return info->upright || (height >= SHORTEST_PERSON && height >= 1.5 * width && max_component(up) > 0.9);
}

bool su_get_body_properties(const sunder_world *world, sunder_body_id id, world_piece *piece, double mass,
                            dvec3 velocity, body_properties *body)
{
    *body = (body_properties){id, piece, .settings = su_get_body_settings(world, id)};
    const sunder_body_info *info = &body->info;
    if (!(world->physics.describe_body ? PHYSICS(world, describe_body, id, &body->info)
                                       : guess_body_info(world, mass, velocity, body)))
        return false;
    body->centre = add(info->before.position, rotate(info->before.rotation, to_dvec3(info->centre)));
    dvec3 extent = box_extent(info->bounds);
    double volume = info->volume > 0 ? info->volume : USUAL_FILL * extent.x * extent.y * extent.z;
    if (info->motion == SUNDER_MOTION_STATIC || !is_in_range(body->centre) ||
        !is_positive(max_component(extent)))
        return is_in_range(body->centre);
    volume = maximum(volume, 1e-6 * square(max_component(extent)) * max_component(extent));
    body->is_person = (!piece || piece->prop) && is_shaped_like_person(world, info, info->mass / volume);
    if (info->motion == SUNDER_MOTION_DYNAMIC)
        body->mass = piece ? piece->mass : info->mass;
    else
        body->mass = body->settings.mass > 0 ? body->settings.mass
                     : info->mass > 0        ? info->mass
                     : body->is_person       ? PERSON_MASS
                                             : KINEMATIC_DENSITY * volume;
    body->frequency = body->settings.stiffness > 0 && body->mass > 0
                          ? sqrt(body->settings.stiffness / body->mass)
                      : body->is_person ? PI / 2 / PERSON_CONTACT_SECONDS
                      : piece && (piece->character || piece->limb)
                          ? RAGDOLL_FREQUENCY
                          : impact_frequency(body->mass / volume, max_component(extent));
    return true;
}

bool su_get_contact_body_properties(const sunder_world *world, const sunder_contact *contact, int side,
                                    body_properties *body)
{
    return su_get_body_properties(world, contact->bodies[side], contact->users[side], contact->masses[side],
                                  to_dvec3(contact->velocities[side]), body);
}
