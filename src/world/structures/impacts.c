// Decides what a fast contact does, from its reduced mass, speed and stiffness. The heavier body may be
// perforated (perforation.c) or cratered, and the lighter one may fragment (fragmentation.c).
#include "world/structures/prediction.h"

// Below this many times s t^3, for a chunk of strength s and thickness t, an impact's energy does nothing.
#define MIN_ENERGY 0.01

// Both bodies may fragment if neither has more than this many times the other's mass.
#define SIMILAR_MASS_RATIO 4

// A body that comes again within this many seconds, and at most this much faster, is pushing.
#define PUSHING_SECONDS 0.25
#define PUSHING_SPEED_RATIO 1.2

// A striker is in its own hole while it touches within this many metres of the entry face, for at most this
// many seconds. There, a contact scrapes if its normal is further than this from the hole's axis.
#define HOLE_DEPTH 0.5
#define MAX_PASSING_SECONDS 2
#define SCRAPING_COSINE 0.5

// A piece has at most one landing event in this many seconds.
#define SECONDS_BETWEEN_LANDINGS 0.2

// The chunk that a contact names, or the child that has taken its place. NONE if the piece has neither.
static uint32_t touched_chunk(const sunder_contact *contact, int side)
{
    const world_piece *piece = touched_piece(contact, side);
    uint32_t chunk = contact->children[side];
    if (piece && was_split(piece->structure, chunk))
        chunk = su_nearest_chunk(piece->structure, NULL,
                                 to_structure_space(piece, &piece->previous_pose, contact->point), false);
    return piece && chunk != NONE && piece->structure->pieces[chunk] == piece ? chunk : NONE;
}

// A quick test of energy, which rules out most contacts in a pile.
static bool may_damage(const sunder_world *world, const sunder_contact *contact, int side, double speed)
{
    const world_piece *piece = touched_piece(contact, side);
    if (!su_can_be_damaged(piece))
        return false;
    const sunder_structure *live = piece->structure->live;
    double inverse_mass = 0, thickness = su_min_bond_width(live, contact->children[side]);
    for (int i = 0; i < 2; i++)
        inverse_mass += contact->masses[i] > 0 ? 1 / contact->masses[i] : 0;
    double needed = MIN_ENERGY * su_chunk_strength(piece->structure, contact->children[side]) *
                    square(thickness) * thickness;
    double damage_scale = su_get_body_settings(world, contact->bodies[!side]).damage_scale;
    return piece->structure->can_split || square(speed) / 2 * damage_scale > needed * inverse_mass;
}

// A body's mass, or LARGEST_INPUT if it is immovable. An anchored piece is so on a carrier too.
static double effective_mass(const body_properties *body)
{
    return body->mass > 0 && !(body->piece && body->piece->state == PIECE_FIXED) ? body->mass : LARGEST_INPUT;
}

// The effective mass along the normal. An island that is struck off centre rotates, and so yields sooner.
// Other bodies strike with their whole outline.
static double mass_at_contact(const body_properties *body, const sunder_contact *contact)
{
    const world_piece *piece = body->piece;
    if (!is_island_piece(piece) || !is_dynamic(piece))
        return effective_mass(body);
    const island *mass_island = piece_island(piece);
    matrix inverse = matrix_inverse(tensor_to_matrix(inertia_of(central_moments(mass_island->mass))));
    dvec3 lever = inverse_rotate(piece->previous_pose.rotation,
                                 cross(sub(contact->point, body->centre), to_dvec3(contact->normal)));
    return 1 / (1 / piece->mass + maximum(dot(lever, matrix_apply(&inverse, lever)), 0));
}

// A stress wave crosses an island at its material's speed of sound, times the fraction of its box it fills.
static double natural_frequency(const body_properties *body)
{
    const world_piece *piece = body->piece;
    if (!is_island_piece(piece))
        return body->frequency;
    const island *mass_island = piece_island(piece);
    const sunder_material *material = chunk_material(piece->structure, mass_island->first);
    dvec3 edges = su_equivalent_box(mass_island->mass, (dvec3[3]){0});
    double fill = minimum(piece->mass / material->density / (edges.x * edges.y * edges.z), 1);
    return fill * sqrt((double)material->youngs_modulus / material->density) / edges.x;
}

static double impact_compliance(const body_properties *body)
{
    return effective_mass(body) < LARGEST_INPUT ? 1 / (body->mass * square(natural_frequency(body))) : 0;
}

// Fills in `impact` with the body on `side` as the target. Returns whether the other body can damage it.
static bool describe_impact(const sunder_world *world, const contact_pair *pair,
                            const body_properties bodies[2], int side, double speed, contact_impact *impact)
{
    const sunder_contact *contact = &pair->merged;
    const world_piece *piece = bodies[side].piece;
    uint32_t chunk = touched_chunk(contact, side);
    if (chunk == NONE || !su_can_be_damaged(piece) || !(bodies[!side].settings.damage_scale > 0) ||
        speed < bodies[!side].settings.threshold)
        return false;
    transform back = translation(negate(piece->origin));
    *impact = (contact_impact){pair, bodies[!side], bodies[side], piece->structure, chunk, .speed = speed};
    impact->space = transform_mul(&piece->previous_pose, &back);
    impact->normal = normal_into(contact, side);
    impact->local_point = inverse_transform_point(&impact->space, contact->point);
    impact->local_normal = inverse_rotate(impact->space.rotation, impact->normal);
    impact->velocity = scale(relative_velocity(contact), side ? -1 : 1);
    impact->striker_mass = mass_at_contact(&bodies[!side], contact);
    impact->reduced_mass = 1 / (1 / impact->striker_mass + 1 / mass_at_contact(&bodies[side], contact));
    impact->stiffness =
        1 / (impact_compliance(&bodies[0]) + impact_compliance(&bodies[1]) + 1 / LARGEST_INPUT);
    impact->tag = su_contact_tag(world, contact, side);
    return impact->reduced_mass < LARGEST_INPUT / 4;
}

// The record of the striker's last impact on this structure, or NULL.
static recent_striker *find_recent_striker(const sunder_world *world, sunder_body_id id,
                                           const world_structure *structure)
{
    structure_state *state = world->structures;
    DROP_WHERE(state->recent_strikers, i, world->time > state->recent_strikers.items[i].expires_at);
    for (recent_striker *next = state->recent_strikers.items; next < END_OF(state->recent_strikers); next++)
        if (next->id == id && next->structure_number == structure->number)
            return next;
    return NULL;
}

// Whether the striker is being driven against a structure that has stopped it, and remembers it for the next
// time. Only the game's bodies and props can be.
static bool is_pushing(sunder_world *world, const contact_impact *impact)
{
    if (impact->striker.piece && !impact->striker.piece->prop)
        return false;
    recent_striker *last = find_recent_striker(world, impact->striker.id, impact->structure);
    double expires_at = world->time + PUSHING_SECONDS;
    if (!last) {
        WORLD_PUSH(world, structures->recent_strikers,
                   (recent_striker){impact->striker.id, impact->structure->number, impact->speed,
                                    .expires_at = expires_at});
        return false;
    }
    bool pushes = impact->speed <= PUSHING_SPEED_RATIO * last->speed;
    last->speed = pushes ? last->speed : impact->speed;
    last->expires_at = maximum(last->expires_at, expires_at);
    return pushes;
}

static bool is_in_own_hole(const recent_striker *last, dvec3 point)
{
    return last && length(last->hole_axis) > 0 &&
           fabs(dot(sub(point, last->hole_point), last->hole_axis)) < HOLE_DEPTH;
}

// A striker on its way through a hole scrapes along the rim. That is no new impact on the whole structure.
static sunder_result perforate_unless_scraping(sunder_world *world, contact_impact *impact, bool pushes,
                                               double *exit_speed)
{
    recent_striker *last = find_recent_striker(world, impact->striker.id, impact->structure);
    impact->is_in_hole = is_in_own_hole(last, impact->pair->merged.point);
    if (impact->is_in_hole && fabs(dot(impact->normal, last->hole_axis)) < SCRAPING_COSINE)
        return SUNDER_OK;
    TRY(follows_log(world) ? su_predict_perforation(world, impact, exit_speed)
                           : su_perforate_target(world, impact, !pushes, exit_speed));
    if (last && *exit_speed > 0 && !impact->is_in_hole) {
        double seconds = box_max_extent(impact->striker.info.bounds) / *exit_speed;
        last->hole_point = impact->pair->merged.point;
        last->hole_axis = impact->normal;
        last->holed = handle_of_body(impact->target.id, impact->target.piece);
        last->expires_at = maximum(last->expires_at, world->time + minimum(seconds, MAX_PASSING_SECONDS));
    }
    return SUNDER_OK;
}

static sunder_result damage_heavier_body(sunder_world *world, contact_impact *impact, double *exit_speed)
{
    bool pushes = is_pushing(world, impact);
    if (is_breakable(impact->target.piece))
        TRY(perforate_unless_scraping(world, impact, pushes, exit_speed));
    if (*exit_speed > 0 || pushes || follows_log(world))
        return SUNDER_OK;
    bool bursts = effective_mass(&impact->target) < SIMILAR_MASS_RATIO * effective_mass(&impact->striker) ||
                  !is_breakable(impact->target.piece);
    return bursts ? su_fragment_target(world, impact) : su_crush_target(world, impact);
}

// Loose pieces wedge in the jagged rim, where an engine holds them fast and real ones would crumble. So a
// striker that meets one head on in its own hole shares its momentum with it, and both go on. Returns whether
// the body on `side` was such a piece.
static bool push_wedged_piece(sunder_world *world, const sunder_contact *contact, int side, double speed)
{
    world_piece *piece = touched_piece(contact, side);
    const recent_striker *last = piece && piece->broke_off && is_dynamic(piece)
                                     ? find_recent_striker(world, contact->bodies[!side], piece->structure)
                                     : NULL;
    body_properties striker, wedged;
    if (!is_in_own_hole(last, contact->point) ||
        dot(normal_into(contact, side), last->hole_axis) < SCRAPING_COSINE ||
        !su_get_contact_body_properties(world, contact, side, &wedged) ||
        !su_get_contact_body_properties(world, contact, !side, &striker))
        return false;
    dvec3 impulse = scale(last->hole_axis, speed / (1 / wedged.mass + 1 / effective_mass(&striker)));
    su_replace_impulse(world, &striker, negate(impulse), striker.centre);
    su_replace_impulse(world, &wedged, impulse, wedged.centre);
    su_ignore_pair_for(world, piece, body_of_handle(&last->holed), MAX_ESCAPE_SECONDS);
    su_ignore_pair_for(world, piece, striker.id, PASSING_SECONDS);
    return true;
}

// A follower predicts only what its props and the game's bodies do. The server tells it of all the rest.
static bool may_resolve(const sunder_world *world, const sunder_contact *contact)
{
    int side = is_island_piece(contact->users[0]);
    const world_piece *striker = contact->users[side];
    return !follows_log(world) || (!world->desc.no_prediction && (!striker || striker->prop) &&
                                   !su_get_body_settings(world, contact->bodies[side]).no_prediction);
}

void su_resolve_impact(sunder_world *world, const contact_pair *pair)
{
    const sunder_contact *contact = &pair->merged;
    double speed = su_corrected_closing_speed(world, contact), exit_speed = 0;
    body_properties bodies[2];
    contact_impact impact;
    if (speed < world->desc.impact_speed || !may_resolve(world, contact) ||
        push_wedged_piece(world, contact, 0, speed) || push_wedged_piece(world, contact, 1, speed) ||
        !(may_damage(world, contact, 0, speed) || may_damage(world, contact, 1, speed)) ||
        !su_get_contact_body_properties(world, contact, 0, &bodies[0]) ||
        !su_get_contact_body_properties(world, contact, 1, &bodies[1]))
        return;
    int heavier = effective_mass(&bodies[1]) > effective_mass(&bodies[0]);
    if (describe_impact(world, pair, bodies, heavier, speed, &impact))
        track_result(world, damage_heavier_body(world, &impact, &exit_speed));
    if (!follows_log(world) && describe_impact(world, pair, bodies, !heavier, speed - exit_speed, &impact) &&
        !is_pushing(world, &impact))
        track_result(world, su_fragment_target(world, &impact));
}

void su_add_landing_events(sunder_world *world, const sunder_contact *contact)
{
    for (int side = 0; side < 2 && closing_speed(contact) >= world->desc.impact_speed; side++) {
        world_piece *piece = contact->users[side];
        if (!piece || piece->prop || !is_dynamic(piece) || !(piece->mass > 0) ||
            world->time < piece->next_landing_at ||
            length(to_dvec3(contact->velocities[side])) < length(to_dvec3(contact->velocities[!side])))
            continue;
        uint32_t chunk = touched_chunk(contact, side);
        sunder_world_event event =
            damage_event(SUNDER_EVENT_DEBRIS_LANDED, piece->tag, contact->point, piece->mass);
        event.normal = to_vec3(normal_into(contact, side));
        event.velocity = contact->velocities[side];
        event.character = piece->character;
        event.bone = piece->structure ? NONE : piece->bone;
        if (chunk != NONE)
            su_set_event_chunk(piece->structure, chunk, &event);
        piece->next_landing_at = world->time + SECONDS_BETWEEN_LANDINGS;
        WORLD_PUSH(world, events, event);
    }
}
