// An engine's solver lets a heavy body press a much lighter one into the ground. So while a heavy body lies
// on a light piece, the piece's body gets a greater mass, its `engine_mass`.
#include "world/debris/debris.h"

// The fraction of the heavy body's mass that the piece is given, and for how many seconds after they part.
#define ENGINE_MASS_FRACTION 0.125
#define PRESSED_SECONDS 1

// A body presses on a piece if their normal is at least this near to the vertical.
#define MIN_PRESSING_COSINE 0.5

static void raise_mass_if_pressed(sunder_world *world, const sunder_contact *contact, int light)
{
    world_piece *piece = contact->users[light];
    double heavy = contact->masses[!light];
    if (!piece || !piece->type->set_engine_mass || !is_dynamic(piece) ||
        piece->body != contact->bodies[light] || !(heavy > SUNDER_MASS_RATIO * piece->mass) ||
        dot(normal_into(contact, light), normalize(world->gravity)) < MIN_PRESSING_COSINE ||
        length(to_dvec3(contact->velocities[light])) >= world->desc.impact_speed)
        return;
    // A car that drives into rubble must be able to kick it aside.
    dvec3 slide = project_on_plane(relative_velocity(contact), normalize(world->gravity));
    if (length(slide) >= world->desc.impact_speed)
        return;
    piece->pressed_at = world->time;
    if (heavy > SUNDER_MASS_RATIO * piece->engine_mass)
        piece->type->set_engine_mass(world, piece, ENGINE_MASS_FRACTION * heavy);
}

void su_limit_mass_ratios(sunder_world *world)
{
    for (uint32_t i = 0; i < 2 * world->contacts.count; i++)
        raise_mass_if_pressed(world, &world->contacts.all[i / 2], (int)(i % 2));
    FOR_PIECES (piece, world, PIECE_AWAKE)
        if (piece->engine_mass > 0 && piece->body &&
            world->time - maximum(piece->pressed_at, piece->state_changed_at) > PRESSED_SECONDS)
            piece->type->set_engine_mass(world, piece, 0);
}
