// Handles bodies that collide with characters. An engine treats an animated hit box as immovable. Where that
// is far from true, the other body gets the impulse of the character's real mass, and then passes through.
#include "world/characters/characters.h"

// A character stands firm against a body of up to this many times its mass, unless that would knock it back
// at more than this many metres a second.
#define FIRM_MASS_RATIO 2
#define FIRM_SPEED 8

// A body that a character has yielded to passes through it for at least this many seconds.
#define YIELDING_SECONDS 1

// A capsule moves a character whose centre is within this fraction of the capsule's radius from its axis.
#define CAPSULE_MATCH_FRACTION 0.8

double su_character_mass(const world_character *character)
{
    double mass = 0, size = character->view.transform.scale;
    for (uint32_t i = 0; i < character->asset.body_count; i++)
        mass += character->boxes[i].gone ? 0 : character->asset.bodies[i].mass * square(size) * size;
    return mass;
}

dvec3 su_character_centre(const world_character *character)
{
    dvec3 centre = character->view.transform.position;
    double mass = 0;
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        const world_piece *piece = character->boxes[i].piece;
        if (character->boxes[i].gone)
            continue;
        mass += character->asset.bodies[i].mass;
        centre = lerp(centre, transform_point(&piece->previous_pose, box_centre(piece->bounds)),
                      character->asset.bodies[i].mass / mass);
    }
    return centre;
}

static bool is_known_capsule(const sunder_world *world, sunder_body_id body)
{
    for (uint32_t i = 0; body && i < world->characters->all.count; i++)
        if (body_of_handle(&world->characters->all.items[i]->capsule) == body)
            return true;
    return false;
}

void su_set_capsule(sunder_world *world, world_character *character, body_handle capsule)
{
    su_ignore_capsule(world, character, false);
    character->capsule = capsule;
    su_ignore_capsule(world, character, true);
}

// Whether an upright body that is no character's capsule yet encloses an animated character that has none.
static bool looks_like_capsule_of(const sunder_world *world, const world_character *character,
                                  const body_properties *body)
{
    sunder_body_id known = body_of_handle(&character->capsule);
    if (!body->is_person || character->view.is_ragdoll ||
        (known && PHYSICS(world, get_state, known, &(sunder_body_state){0})) ||
        is_known_capsule(world, body->id))
        return false;
    dvec3 middle =
        add(body->info.before.position, rotate(body->info.before.rotation, box_centre(body->info.bounds)));
    dvec3 offset = sub(su_character_centre(character), middle),
          half = scale(box_extent(body->info.bounds), 0.5);
    return length(project_on_plane(offset, normalize(world->gravity))) <
               CAPSULE_MATCH_FRACTION * -max_component(negate(half)) &&
           length(offset) < max_component(half);
}

bool su_is_capsule(const sunder_world *world, const sunder_ray_hit *hit)
{
    const world_piece *piece = hit->user;
    body_properties body;
    if (!world->characters->all.count || hit->motion == SUNDER_MOTION_STATIC || (piece && !piece->prop))
        return false;
    if (is_known_capsule(world, hit->body))
        return true;
    bool is_person =
        su_get_body_properties(world, hit->body, hit->user, 0, splat(0), &body) && body.is_person;
    for (uint32_t i = 0; is_person && i < world->characters->all.count; i++)
        if (world->characters->all.items[i]->asset.body_count &&
            looks_like_capsule_of(world, world->characters->all.items[i], &body))
            return true;
    return false;
}

static bool is_ignoring_body(const sunder_world *world, const world_piece *piece, sunder_body_id other)
{
    for (uint32_t i = 0; i < world->bodies.timed_ignores.count; i++)
        if (world->bodies.timed_ignores.items[i].piece == piece &&
            world->bodies.timed_ignores.items[i].other == other)
            return true;
    return false;
}

void su_record_knockback(const sunder_world *world, world_character *character, dvec3 velocity)
{
    if (world->time > character->knockback_time || length(velocity) > length(character->knockback))
        character->knockback = velocity;
    character->knockback_time = world->time;
}

// Records the knockback of a contact, and lets the other body through if the character cannot stand firm.
static void yield_to_body(sunder_world *world, world_character *character, const sunder_contact *contact,
                          int side, const body_properties *other)
{
    double mass = su_character_mass(character),
           speed = maximum(su_corrected_closing_speed(world, contact), 0);
    double mass_fraction = other->mass / (other->mass + mass);
    dvec3 normal = normal_into(contact, side);
    if (!(other->mass > 0) || is_ignoring_body(world, contact->users[side], other->id))
        return;
    su_record_knockback(world, character, scale(normal, mass_fraction * speed));
    if (other->info.motion != SUNDER_MOTION_DYNAMIC ||
        (other->mass <= FIRM_MASS_RATIO * mass && other->mass * speed <= FIRM_SPEED * mass))
        return;
    su_replace_impulse(world, other, scale(normal, -mass * mass_fraction * speed), other->centre);
    for (uint32_t i = 0; i < character->asset.body_count; i++)
        if (!is_ignoring_body(world, character->boxes[i].piece, other->id))
            su_ignore_pair_for(world, character->boxes[i].piece, other->id, YIELDING_SECONDS);
}

void su_handle_hit_box_contact(sunder_world *world, const sunder_contact *contact, int side)
{
    const world_piece *piece = contact->users[side], *other = contact->users[!side];
    world_character *character = piece ? su_look_up_id(world, ENTRY_CHARACTER, piece->character) : NULL;
    body_properties body;
    if (!character || (other && other->character == piece->character) ||
        body_of_handle(&character->capsule) == contact->bodies[!side])
        return;
    bool is_animated = is_animated_hit_box(piece);
    if (is_animated && !is_animated_hit_box(other)) {
        if (!su_get_contact_body_properties(world, contact, !side, &body) || !(body.mass > 0) ||
            (other && other->state == PIECE_FIXED))
            return;
        if (looks_like_capsule_of(world, character, &body)) {
            su_replace_impulse(world, &body, splat(0), body.centre);
            su_set_capsule(world, character, handle_of_body(body.id, other));
            return;
        }
        yield_to_body(world, character, contact, side, &body);
    } else if (is_animated) {
        return;
    }
    if (closing_speed(contact) >= world->desc.impact_speed)
        WORLD_PUSH(
            world, collisions,
            (sunder_collision){
                piece->character, piece->bone,
                other && contact->masses[!side] > 0 ? clamp_to_float(other->mass) : contact->masses[!side],
                other ? other->tag : su_get_body_settings(world, contact->bodies[!side]).tag,
                contact->bodies[!side], contact->point, to_vec3(normal_into(contact, side)),
                contact->velocities[!side], (float)closing_speed(contact),
                is_animated && character->knockback_time == world->time ? character->knockback : splat(0)});
}
