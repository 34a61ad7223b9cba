// An engine's solver cannot keep a heavy body from pressing a much lighter one into the ground. So for as
// long as one lies on a light piece, the engine is told that the piece is heavier.
#include "world/debris/debris.h"

// The share of the heavy body's mass that the piece is given, and for how many seconds after they part.
#define ENGINE_MASS_SHARE 0.125
#define PRESSED_SECONDS 1

// A body presses on a piece if their normal is at least this near to the vertical.
#define LEAST_PRESSING_COSINE 0.5

static void note_pressing(sunder_world *world, const sunder_contact *contact, int light)
{
    world_piece *piece = contact->users[light];
    double heavy = contact->masses[!light];
    if (!piece || !piece->type->set_engine_mass || !is_dynamic(piece) ||
        piece->body != contact->bodies[light] || !(heavy > SUNDER_MASS_RATIO * piece->mass) ||
        dot(normal_into(contact, light), normalize(world->gravity)) < LEAST_PRESSING_COSINE ||
        length(to_dvec3(contact->velocities[light])) >= world->desc.impact_speed)
        return;
    // A car that drives into rubble must be able to kick it aside.
    if (length(project_on_plane(relative_velocity(contact), normalize(world->gravity))) >=
        world->desc.impact_speed)
        return;
    piece->pressed_at = world->time;
    if (heavy > SUNDER_MASS_RATIO * piece->engine_mass)
        piece->type->set_engine_mass(world, piece, ENGINE_MASS_SHARE * heavy);
}

void su_bear_heavy_bodies(sunder_world *world)
{
    for (uint32_t i = 0; i < 2 * world->contacts.count; i++)
        note_pressing(world, &world->contacts.all[i / 2], (int)(i % 2));
    FOR_PIECES (piece, world, PIECE_AWAKE)
        if (piece->engine_mass > 0 && piece->body &&
            world->time - maximum(piece->pressed_at, piece->since) > PRESSED_SECONDS)
            piece->type->set_engine_mass(world, piece, 0);
}
