// Turns fast contacts into damage. An engine has already solved them as if nothing could break, so where
// something did, the impulse that was never really there is given back.
#include "world/world.h"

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

// Stress may need a few steps to find that a blow broke through.
#define STEPS_TO_GIVE_WAY 4
#define TRUCE_SECONDS 0.25

// The force (x) and the moment (y) that a chunk's bonds can still bear.
static dvec2 hold_on(const sunder_structure *structure, uint32_t chunk)
{
    dvec2 hold = {0, 0};
    FOR_NEIGHBOURS (next, structure->graph, chunk) {
        const graph_bond *bond = &structure->graph->bonds[next->bond];
        double force = bond->capacity * structure->strength * health_share(structure->health[next->bond]);
        hold = (dvec2){hold.x + force, hold.y + force * sqrt((double)bond->area) / 6};
    }
    return hold;
}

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

static void strike(sunder_world *world, const sunder_contact *contact, int side, piece *target, dvec3 impulse)
{
    assembly *own = target->owner;
    uint32_t chunk = contact->children[side];
    double speed = closing_speed(contact), size = length(impulse);
    dvec2 hold = hold_on(own->structure, chunk);
    sunder_damage damage = sunder_damage_default();
    const graph_chunk *struck = &own->plan.graph->chunks[chunk];
    const piece *other = contact->users[!side];
    bool projectile = contact->masses[!side] > 0 && (!other || !other->owner);
    double depth = CRUSHED_SHARE * struck->size *
                   (projectile ? 1 : su_cube_root(greater(lighter_mass(contact) / struck->mass, 1)));
    double duration = lesser(depth / speed, LONGEST_IMPACT),
           slow_force = size / greater(duration, damage.duration);
    damage.duration = duration;
    damage.local = slow_force * size_of(target) / 2 < BENDING_SHARE * hold.y &&
                   slow_force < WEIGHT_SHARE * target->mass * length(world->gravity);
    if (damage.local && size < FAINTEST_IMPACT * hold.x * damage.duration)
        return;
    // The contact was found before the step moved the piece.
    damage.kind = SUNDER_DAMAGE_IMPACT;
    damage.chunk = chunk;
    damage.point = add(unplace(&target->before, contact->point), target->origin);
    damage.impulse = rotate(reversed(target->before.rotation), impulse);
    damage.tag = contact_tag(contact, side);
    if (!attempt(world, sunder_structure_damage(world->context, own->structure, &damage)))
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
                            .speed = speed,
                            .hardest = size,
                            .resistance = hold.x * damage.duration});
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
            piece *target = breakable_side(contact, side);
            if (target)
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
    double size = hit->owner->plan.graph->chunks[hit->chunk].size, weighted_mass = 0;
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
            su_add_velocity(world, own,
                            (six){scale(hit->normal, speed),
                                  scale(cross(hit->normal, aside), speed / (2 * size_of(own)))});
        if (!hit->striking_piece &&
            NOTE(world, truces,
                 (truce){own, own->serial, own->body, hit->striker, world->time + TRUCE_SECONDS}))
            PHYSICS(world, ignore_pair, own->body, hit->striker, true);
    }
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
        su_add_velocity(world, plug, (six){scale(hit->normal, onward), {0, 0, 0}});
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
