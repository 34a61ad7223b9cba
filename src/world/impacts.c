// Turns fast contacts into damage. An engine has already solved them as if nothing could break, so where
// something did, the impulse that was never really there is given back.
#include "world/performer.h"

// An impact lasts until it has crushed this share of a chunk. Unless a projectile struck, a larger piece
// crumples by this share of its own size.
#define CRUSHED_SHARE 0.25
#define LONGEST_IMPACT 0.05

// Below this share of what holds a chunk, a contact leaves no mark.
#define FAINTEST_IMPACT 0.002

// An impact is solved for stress if it has this share of the moment that its chunk's bonds could bear, with
// the whole piece as the lever, or this share of the piece's weight.
#define BENDING_SHARE 0.5
#define WEIGHT_SHARE 0.1

// Of the momentum that a broken wall could not take, this much stays with what hit it. The rest scatters the
// pieces around the hole.
#define KEPT_SHARE 0.6
#define SCATTER_REACH 5

// In kg/m^3, for a body of the game's, whose size is not known.
#define PROJECTILE_DENSITY 2000

// However hard a projectile is, what lies around its hole feels only this many times what the rim could bear.
#define OVERLOAD 2

// Stress may need a few steps to find that a blow broke through.
#define STEPS_TO_GIVE_WAY 4
#define TRUCE_SECONDS 0.25

// A piece of this many times a character's mass is not stopped by its hit boxes.
#define CRUSHING_RATIO 20

static double lighter_mass(const sunder_contact *contact)
{
    const float *masses = contact->masses;
    return masses[0] > 0 && masses[1] > 0 ? lesser(masses[0], masses[1]) : greater(masses[0], masses[1]);
}

static void note_blow(sunder_world *world, blow fresh)
{
    for (uint32_t i = world->blows.count; i-- > 0 && i + 16 > world->blows.count;) {
        blow *known = &world->blows.items[i];
        if (known->target != fresh.target || known->striker != fresh.striker || known->step != fresh.step)
            continue;
        blow sum = fresh.hardest > known->hardest ? fresh : *known;
        sum.impulse = add(known->impulse, fresh.impulse);
        sum.resistance = known->resistance + fresh.resistance;
        *known = sum;
        return;
    }
    NOTE(world, blows, fresh);
}

static bool is_projectile(const sunder_contact *contact, int side)
{
    const piece *own = contact->users[side];
    return contact->masses[side] > 0 && (!own || !own->owner);
}

static knock knock_of(const sunder_contact *contact, int side, const piece *target, dvec3 impulse)
{
    const graph_chunk *struck = &target->owner->structure->graph->chunks[contact->children[side]];
    double pace = CRUSHED_SHARE / closing_speed(contact);
    double crumpling = is_projectile(contact, !side)
                           ? 0
                           : pace * struck->size * su_cube_root(lighter_mass(contact) / struck->mass);
    // The contact was found before the step moved the piece.
    return (knock){add(unplace(&target->before, contact->point), target->origin), length(impulse),
                   lesser(crumpling, LONGEST_IMPACT), pace, contact_tag(contact, side)};
}

// The chunk that is there once the hit has split what it can, or NONE if that can take no damage.
static uint32_t struck_chunk(sunder_world *world, const piece *target, uint32_t chunk, const knock *hit)
{
    assembly *own = target->owner;
    chunk = was_split(own, chunk) ? su_nearest_chunk(own, NULL, hit->point, false) : chunk;
    if (chunk == NONE || own->pieces[chunk] != target)
        return NONE;
    attempt(world, su_shatter(world, own, hit, &chunk));
    return is_breakable(target) ? chunk : NONE;
}

static double radius_of_projectile(const sunder_contact *contact, int side)
{
    const piece *own = contact->users[side];
    return own ? box_size(own->bounds) / 2
               : su_cube_root(contact->masses[side] / (4 * PI / 3 * PROJECTILE_DENSITY));
}

static breach shoot_through(sunder_world *world, const assembly *own, const sunder_damage *impact,
                            double radius)
{
    sunder_damage felt = *impact;
    double most = OVERLOAD * su_aim_punch(world, own, impact, radius) * impact->duration;
    felt.impulse = scale(felt.impulse, lesser(1, most / length(felt.impulse)));
    attempt(world, sunder_structure_damage(world->context, own->structure, &felt));
    return su_punch(world, own, *impact);
}

static void strike(sunder_world *world, const sunder_contact *contact, int side, piece *target, dvec3 impulse)
{
    assembly *own = target->owner;
    knock hit = knock_of(contact, side, target, impulse);
    uint32_t chunk = struck_chunk(world, target, contact->children[side], &hit);
    if (chunk == NONE)
        return;
    dvec2 hold = su_hold_on(own->structure, chunk);
    sunder_damage damage = sunder_damage_default();
    const piece *other = contact->users[!side];
    double size = hit.impulse,
           duration = lesser(duration_of(&hit, su_crushed_size(own, chunk)), LONGEST_IMPACT),
           slow_force = size / greater(duration, damage.duration);
    damage.duration = duration;
    damage.local = slow_force * size_of(target) / 2 < BENDING_SHARE * hold.y &&
                   slow_force < WEIGHT_SHARE * target->mass * length(world->gravity);
    if (damage.local && size < FAINTEST_IMPACT * hold.x * damage.duration)
        return;
    damage.kind = SUNDER_DAMAGE_IMPACT;
    damage.chunk = chunk;
    damage.point = hit.point;
    damage.impulse = rotate(reversed(target->before.rotation), impulse);
    damage.tag = hit.tag;
    breach hole = {0, 0};
    if (own->splits && is_projectile(contact, !side))
        hole = shoot_through(world, own, &damage, radius_of_projectile(contact, !side));
    else if (!attempt(world, sunder_structure_damage(world->context, own->structure, &damage)))
        return;
    su_mark_busy(world, own);
    note_blow(world, (blow){.target = target,
                            .serial = target->serial,
                            .owner = own,
                            .step = world->info.step_count,
                            .chunk = chunk,
                            .striker = contact->bodies[!side],
                            .striker_moves = contact->masses[!side] > 0,
                            .striking_piece = other && other->owner ? other : NULL,
                            .masses = {target->mass, contact->masses[!side]},
                            .point = contact->point,
                            .normal = scale(widen(contact->normal), side ? 1 : -1),
                            .impulse = impulse,
                            .speed = closing_speed(contact),
                            .radius = hole.radius,
                            .hardest = size,
                            .resistance = (hold.x + hole.force) * damage.duration});
}

static void note_collision(sunder_world *world, const sunder_contact *contact, int side)
{
    const piece *own = contact->users[side], *other = contact->users[!side];
    if (own && own->character && !(other && other->character == own->character))
        NOTE(world, collisions,
             (sunder_collision){own->character, own->bone, contact->masses[!side], other ? other->tag : 0,
                                contact->bodies[!side], contact->point,
                                narrow(scale(widen(contact->normal), side ? 1 : -1)),
                                contact->velocities[!side], (float)closing_speed(contact)});
}

static bool crushes(const sunder_world *world, const sunder_contact *contact, int side)
{
    const piece *other = contact->users[!side];
    if (!touched_piece(contact, side) || !other || !other->character || other->mass > 0 || other->limb)
        return false;
    const performer *victim = su_look_up(world, ENTRY_CHARACTER, other->character);
    double mass = 0;
    for (uint32_t i = 0; i < victim->asset.body_count; i++)
        mass += victim->asset.bodies[i].mass * square(other->scale) * other->scale;
    return contact->masses[side] > CRUSHING_RATIO * mass;
}

// To an engine a hit box is immovable, and one head would catch a falling tower. So the piece gets most of
// its speed back: it goes on if the character gives way, and otherwise comes to rest in a few steps.
static void press_on(sunder_world *world, const sunder_contact *contact, int side)
{
    piece *own = contact->users[side];
    dvec3 way = scale(widen(contact->normal), side ? -1 : 1);
    double wanted = dot(widen(contact->velocities[side]), way) - world->desc.impact_speed -
                    length(world->gravity) * world->desc.step_seconds;
    double now = dot(widen(PHYSICS(world, velocity_at, own->body, contact->point)), way);
    if (wanted <= now)
        return;
    // This is enough at its centre of mass, and elsewhere too much, which a second impulse takes back.
    dvec3 trial = scale(way, contact->masses[side] * (wanted - now));
    PHYSICS(world, apply_impulse, own->body, narrow(trial), contact->point);
    double gain = dot(widen(PHYSICS(world, velocity_at, own->body, contact->point)), way) - now;
    PHYSICS(world, apply_impulse, own->body,
            narrow(scale(trial, (wanted - now) / greater(gain, wanted - now) - 1)), contact->point);
    su_add_velocity(world, own, (six){0});
}

void su_take_impacts(sunder_world *world, const sunder_contact *contacts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const sunder_contact *contact = &contacts[i];
        double speed = closing_speed(contact), size = length(widen(contact->impulse));
        if (!(speed >= world->desc.impact_speed) || !is_positive(size))
            continue;
        // A piece that is wedged gets impulses far beyond its momentum, which cancel.
        dvec3 impulse = scale(widen(contact->impulse), lesser(1, 2 * lighter_mass(contact) * speed / size));
        for (int side = 0; side < 2; side++) {
            note_collision(world, contact, side);
            piece *target = touched_piece(contact, side);
            if (crushes(world, contact, side))
                press_on(world, contact, side);
            else if (!follows_log(world) && feels_contacts(target))
                strike(world, contact, side, target, scale(impulse, side ? 1 : -1));
        }
    }
}

void su_add_velocity(sunder_world *world, piece *own, six more)
{
    sunder_body_state state;
    if (!own->body || !is_dynamic(own) || !PHYSICS(world, get_state, own->body, &state))
        return;
    own->velocity = six_add_scaled((six){widen(state.velocity), widen(state.angular_velocity)}, more, 1);
    state.velocity = narrow(own->velocity.linear);
    state.angular_velocity = narrow(own->velocity.angular);
    state.awake = true;
    PHYSICS(world, set_state, own->body, &state);
}

void su_kick(sunder_world *world, piece *own, six more)
{
    su_log_kick(world, own, more);
    su_add_velocity(world, own, more);
}

// A new piece's share of the scatter falls with the fourth power of its distance.
static double scatter_weight(const blow *hit, const piece *own, double size)
{
    double distance = length(sub(centre_in_world(own), hit->point)) / size;
    return own->owner == hit->owner && own->body && size_of(own) < 2 * SCATTER_REACH * size
               ? 1 / square(1 + square(distance / 2))
               : 0;
}

static void scatter(sunder_world *world, const blow *hit, const piece *plug, double momentum,
                    double most_speed)
{
    double size = greater(hit->owner->structure->graph->chunks[hit->chunk].size, hit->radius),
           weighted_mass = 0;
    for (uint32_t i = 0; i < world->newborn.count; i++)
        weighted_mass += world->newborn.items[i]->mass * scatter_weight(hit, world->newborn.items[i], size);
    for (uint32_t i = 0; i < world->newborn.count; i++) {
        piece *own = world->newborn.items[i];
        double weight = scatter_weight(hit, own, size);
        if (weight == 0)
            continue;
        dvec3 aside = normalize(sub(centre_in_world(own), hit->point));
        double speed = lesser(momentum * weight / weighted_mass, most_speed);
        if (own != plug)
            su_kick(world, own,
                    (six){scale(hit->normal, speed),
                          scale(cross(hit->normal, aside), speed / (2 * size_of(own)))});
        if (hit->striker && !hit->striking_piece &&
            NOTE(world, truces,
                 (truce){own, own->serial, own->body, hit->striker, world->time + TRUCE_SECONDS}))
            PHYSICS(world, ignore_pair, own->body, hit->striker, true);
    }
}

double su_scatter_shards(sunder_world *world, const push *given, uint32_t chunk)
{
    const piece *plug = given->owner->pieces[chunk];
    if (!given->owner->splits || !plug->broke_off || plug->born != world->time)
        return 1;
    double momentum = length(given->impulse);
    blow hit = {.owner = given->owner,
                .chunk = chunk,
                .point = given->point,
                .radius = given->radius,
                .normal = normalize(given->impulse)};
    scatter(world, &hit, plug, (1 - KEPT_SHARE) * momentum,
            lesser(KEPT_SHARE * momentum / plug->mass, FASTEST));
    return KEPT_SHARE;
}

// An impulse that is owed to a whole body would fling a small part of it.
static bool is_nearly_whole(const piece *own, sunder_body_id body, double mass_before)
{
    return own->body == body && own->mass > 0.7 * mass_before && own->mass < 1.001 * mass_before;
}

// The striker and the piece that it knocked out go on together, as after a collision without bounce.
static void break_through(sunder_world *world, const blow *hit, piece *plug)
{
    bool target_moves = hit->target->serial == hit->serial && is_dynamic(hit->target) && hit->target->body;
    dvec3 held = widen(PHYSICS(world, velocity_at, plug->body, hit->point));
    dvec3 striking = widen(PHYSICS(world, velocity_at, hit->striker, hit->point));
    double bounce = clamp(dot(sub(held, striking), hit->normal), 0, hit->speed),
           pressing = dot(hit->impulse, hit->normal);
    double mass = pressing / (bounce + hit->speed),
           left = greater(1 - hit->resistance / pressing, 0.5) * hit->speed;
    double onward = KEPT_SHARE * left * (hit->striker_moves ? mass / (mass + plug->mass) : 1);
    dvec3 refund = scale(hit->impulse, (bounce + onward) / (bounce + hit->speed));
    if (hit->striker_moves) {
        if (!hit->striking_piece || is_nearly_whole(hit->striking_piece, hit->striker, hit->masses[1]))
            PHYSICS(world, apply_impulse, hit->striker, narrow(refund), hit->point);
        su_kick(world, plug, (six){scale(hit->normal, onward), {0, 0, 0}});
        refund = add_scaled(refund, hit->normal, onward * plug->mass);
        if (!target_moves)
            scatter(world, hit, plug, (1 - KEPT_SHARE) * left * mass, onward);
    }
    if (target_moves && is_nearly_whole(hit->target, hit->target->body, hit->masses[0]))
        PHYSICS(world, apply_impulse, hit->target->body, narrow(negate(refund)), hit->point);
}

void su_follow_through(sunder_world *world)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < world->blows.count; i++) {
        blow hit = world->blows.items[i];
        piece *plug = hit.owner->pieces[hit.chunk];
        if (plug && plug->body && plug->serial != hit.serial && dot(hit.impulse, hit.normal) > 0)
            break_through(world, &hit, plug);
        else if (hit.striker_moves && !hit.striking_piece &&
                 world->info.step_count < hit.step + STEPS_TO_GIVE_WAY)
            world->blows.items[kept++] = hit;
    }
    world->blows.count = kept;

    kept = 0;
    for (uint32_t i = 0; i < world->truces.count; i++) {
        truce pause = world->truces.items[i];
        if (world->time < pause.until)
            world->truces.items[kept++] = pause;
        else if (pause.own->serial == pause.serial && pause.own->body == pause.body)
            PHYSICS(world, ignore_pair, pause.body, pause.other, false);
    }
    world->truces.count = kept;
}
