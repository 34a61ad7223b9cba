// Decides what a fast contact does. A blow has a mass, a speed and a stiffness. The heavier side may be
// pushed through, or else is cratered, and the lighter may burst.
#include "world/structures/structures.h"

// Below this many times s t^3, for a chunk of strength s and thickness t, a blow's energy can do nothing.
#define LEAST_ENERGY 0.01

// Both sides may burst if neither has more than this many times the other's mass.
#define LIKE_MASS_RATIO 4

// A body that comes again within this many seconds, and at most this much faster, is pushing.
#define PUSHING_SECONDS 0.25
#define PUSHING_SPEED_RATIO 1.2

// A piece tells of landing at most once in this many seconds.
#define SECONDS_BETWEEN_LANDINGS 0.2

// The chunk that a contact names, or the child that has taken its place. NONE if the piece has neither.
static uint32_t touched_chunk(const sunder_contact *contact, int side)
{
    const world_piece *piece = touched_piece(contact, side);
    uint32_t chunk = contact->children[side];
    if (piece && was_split(piece->structure, chunk))
        chunk = su_nearest_chunk(piece->structure, NULL,
                                 add(inverse_transform_point(&piece->before, contact->point), piece->origin),
                                 false);
    return piece && chunk != NONE && piece->structure->pieces[chunk] == piece ? chunk : NONE;
}

// Spares most contacts of a pile all further work.
static bool may_harm(const sunder_world *world, const sunder_contact *contact, int side, double speed)
{
    const world_piece *piece = touched_piece(contact, side);
    if (!su_feels_contacts(piece))
        return false;
    const sunder_structure *live = piece->structure->live;
    double inverse_mass = 0, thickness = su_least_bond_width(live, contact->children[side]);
    for (int i = 0; i < 2; i++)
        inverse_mass += contact->masses[i] > 0 ? 1 / contact->masses[i] : 0;

    double needed = LEAST_ENERGY * su_chunk_strength(piece->structure, contact->children[side]) *
                    square(thickness) * thickness;
    return piece->structure->splits ||
           square(speed) / 2 * su_settings_of(world, contact->bodies[!side]).damage_scale >
               needed * inverse_mass;
}

// A structure's anchors make it immovable, on a carrier too.
static double whole_mass(const body_properties *body)
{
    return body->mass > 0 && !(body->piece && body->piece->state == PIECE_FIXED) ? body->mass : LARGEST_INPUT;
}

// An island that is struck off its centre turns, and so yields sooner. Other bodies strike with their whole
// outline.
static double mass_at_contact(const body_properties *body, const sunder_contact *contact)
{
    const world_piece *piece = body->piece;
    if (!piece || !piece->structure || !is_dynamic(piece))
        return whole_mass(body);
    const island *whole = find_island(piece->structure->live, piece->island);
    matrix inverse = matrix_inverse(tensor_to_matrix(inertia_of(central_moments(whole->mass))));
    dvec3 lever = rotate(quat_conjugate(piece->before.rotation),
                         cross(sub(contact->point, body->centre), to_dvec3(contact->normal)));
    return 1 / (1 / piece->mass + maximum(dot(lever, matrix_apply(&inverse, lever)), 0));
}

// A blow crosses an island at its material's speed of sound, slowed by the share of its box that is empty.
static double frequency_of(const body_properties *body)
{
    const world_piece *piece = body->piece;
    if (!piece || !piece->structure)
        return body->frequency;
    const island *whole = find_island(piece->structure->live, piece->island);
    const sunder_material *material = chunk_material(piece->structure, whole->first);
    dvec3 edges = su_box_edges(whole->mass, (dvec3[3]){0});
    double fill = minimum(piece->mass / material->density / (edges.x * edges.y * edges.z), 1);
    return fill * sqrt((double)material->youngs_modulus / material->density) / edges.x;
}

static double compliance_of(const body_properties *body)
{
    return whole_mass(body) < LARGEST_INPUT ? 1 / (body->mass * square(frequency_of(body))) : 0;
}

// Returns whether the body on that side can be harmed by the other.
static bool describe_impact(const sunder_world *world, const contact_pair *pair,
                            const body_properties bodies[2], int side, double speed, contact_impact *hit)
{
    const sunder_contact *contact = &pair->merged;
    const world_piece *piece = bodies[side].piece;
    uint32_t chunk = touched_chunk(contact, side);
    if (chunk == NONE || !su_feels_contacts(piece) || !(bodies[!side].settings.damage_scale > 0) ||
        speed < bodies[!side].settings.threshold)
        return false;
    transform back = translation(negate(piece->origin));
    double striker_mass = mass_at_contact(&bodies[!side], contact);
    *hit = (contact_impact){pair,
                            bodies[!side],
                            bodies[side],
                            piece->structure,
                            chunk,
                            transform_mul(&piece->before, &back),
                            normal_into(contact, side),
                            scale(relative_velocity(contact), side ? -1 : 1),
                            speed,
                            striker_mass,
                            1 / (1 / striker_mass + 1 / mass_at_contact(&bodies[side], contact)),
                            1 / (compliance_of(&bodies[0]) + compliance_of(&bodies[1]) + 1 / LARGEST_INPUT),
                            su_contact_tag(world, contact, side)};
    return hit->reduced_mass < LARGEST_INPUT / 4;
}

// Only the game can keep a body going against what stops it.
static bool is_pushing(sunder_world *world, const contact_impact *hit)
{
    structure_state *state = world->structures;
    if (hit->striker.piece && !hit->striker.piece->prop)
        return false;
    DROP_WHERE(state->stopped_bodies, i, world->time - state->stopped_bodies.items[i].time > PUSHING_SECONDS);
    for (stopped_body *known = state->stopped_bodies.items; known < END_OF(state->stopped_bodies); known++) {
        if (known->id == hit->striker.id && known->structure_key == hit->structure->key) {
            bool pushes = hit->speed <= PUSHING_SPEED_RATIO * known->speed;
            *known = (stopped_body){known->id, known->structure_key, pushes ? known->speed : hit->speed,
                                    world->time};
            return pushes;
        }
    }
    NOTE(world, structures->stopped_bodies,
         (stopped_body){hit->striker.id, hit->structure->key, hit->speed, world->time});
    return false;
}

static sunder_result harm_heavier(sunder_world *world, contact_impact *hit, double *exit_speed)
{
    bool pushes = is_pushing(world, hit);
    if (is_breakable(hit->target.piece))
        TRY(su_perforate(world, hit, !pushes, exit_speed));
    if (*exit_speed > 0 || pushes)
        return SUNDER_OK;
    bool bursts = whole_mass(&hit->target) < LIKE_MASS_RATIO * whole_mass(&hit->striker) ||
                  !is_breakable(hit->target.piece);
    return bursts ? su_fragment(world, hit) : su_crush(world, hit);
}

void su_take_impact(sunder_world *world, const contact_pair *pair)
{
    const sunder_contact *contact = &pair->merged;
    double speed = su_closing_speed_now(world, contact), exit_speed = 0;
    body_properties bodies[2];
    contact_impact hit;
    if (speed < world->desc.impact_speed ||
        !(may_harm(world, contact, 0, speed) || may_harm(world, contact, 1, speed)) ||
        !su_get_side_properties(world, contact, 0, &bodies[0]) ||
        !su_get_side_properties(world, contact, 1, &bodies[1]))
        return;
    int heavier = whole_mass(&bodies[1]) > whole_mass(&bodies[0]);
    if (describe_impact(world, pair, bodies, heavier, speed, &hit))
        attempt(world, harm_heavier(world, &hit, &exit_speed));
    if (describe_impact(world, pair, bodies, !heavier, speed - exit_speed, &hit) && !is_pushing(world, &hit))
        attempt(world, su_fragment(world, &hit));
}

void su_announce_landings(sunder_world *world, const sunder_contact *contact)
{
    for (int side = 0; side < 2 && closing_speed(contact) >= world->desc.impact_speed; side++) {
        world_piece *piece = contact->users[side];
        if (!piece || piece->prop || !is_dynamic(piece) || !(piece->mass > 0) ||
            world->time < piece->quiet_until ||
            length(to_dvec3(contact->velocities[side])) < length(to_dvec3(contact->velocities[!side])))
            continue;
        uint32_t chunk = touched_chunk(contact, side);
        sunder_world_event event = {SUNDER_EVENT_DEBRIS_LANDED,
                                    SUNDER_CAUSE_DAMAGE,
                                    piece->tag,
                                    contact->point,
                                    .chunk = NONE,
                                    .mass = clamp_to_float(piece->mass),
                                    NULL,
                                    to_vec3(normal_into(contact, side)),
                                    contact->velocities[side],
                                    piece->character,
                                    piece->structure ? NONE : piece->bone};
        if (chunk != NONE)
            su_name_chunk(piece->structure, chunk, &event);
        piece->quiet_until = world->time + SECONDS_BETWEEN_LANDINGS;
        NOTE(world, events, event);
    }
}
