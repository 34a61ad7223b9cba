// Turns slow contacts into resting loads. An engine reports none between sleeping bodies, so what those last
// weighed is remembered until one of them wakes or goes.
#include "world/world.h"

#include "structure/stress.h"

// A chunk's load is changed, at the cost of a solve, only by more than this share of itself plus its weight.
#define NOTICEABLE_SHARE 0.25

// Both sides must be slower than this share of the speed of an impact.
#define RESTING_SHARE 0.5

static bool still_rests(const sunder_world *world, const burden *old)
{
    const piece *bearer = old->owner->pieces[old->chunk];
    sunder_body_state state;
    return is_breakable(bearer) && bearer->body && bearer->state != PIECE_AWAKE &&
           (!old->source_piece ||
            (old->source_piece->serial == old->source_serial && old->source_piece->body == old->source)) &&
           PHYSICS(world, get_state, old->source, &state) && !state.awake;
}

static void add_burdens(sunder_world *world, const sunder_contact *contact)
{
    dvec3 sliding = sub(widen(contact->velocities[0]), widen(contact->velocities[1]));
    if (!(length(sliding) < RESTING_SHARE * world->desc.impact_speed) ||
        !is_in_range(widen(contact->impulse)))
        return;
    for (int side = 0; side < 2; side++) {
        const piece *bearer = touched_piece(contact, side), *source = contact->users[!side];
        if (!is_breakable(bearer) || !bearer->owner->structure->stress ||
            was_split(bearer->owner, contact->children[side]))
            continue;
        dvec3 force = scale(widen(contact->impulse), (side ? 1 : -1) / world->desc.step_seconds);
        burden fresh = {bearer->owner,
                        contact->children[side],
                        contact->bodies[!side],
                        source,
                        source ? source->serial : 0,
                        rotate(reversed(bearer->before.rotation), force),
                        add(unplace(&bearer->before, contact->point), bearer->origin),
                        {0, 0, 0},
                        contact_tag(contact, side)};
        // Bodies that have just fallen asleep report one last contact, which is already remembered.
        if (!still_rests(world, &fresh))
            NOTE(world, burdens, fresh);
    }
}

static void set_load(sunder_world *world, assembly *own, chunk_load load, uint64_t tag)
{
    const stress *state = own->structure->stress;
    uint32_t place_in_list = state->chunks[load.chunk].load;
    dvec3 before = place_in_list == NONE ? splat(0) : state->loads.items[place_in_list].force;
    double weight = own->structure->graph->chunks[load.chunk].mass * length(world->gravity);
    bool cleared = same_point(load.force, splat(0)) && place_in_list != NONE;
    if ((cleared || length(sub(load.force, before)) > NOTICEABLE_SHARE * (length(before) + weight)) &&
        attempt(world, sunder_structure_set_load(world->context, own->structure, load.chunk, load.force,
                                                 load.point, tag)))
        su_mark_busy(world, own);
}

// Old burdens that are gone take part with no force, so that their chunks are cleared. A load counts only as
// far as it was there in two weighings running, since the step in which a body lands is no measure of it.
static void sum_by_chunk(sunder_world *world)
{
    burden *all = world->burdens.items;
    uint32_t count = world->burdens.count;
    if (!attempt(world, RESIZE(&world->memory, &world->order, count)))
        return;
    for (uint32_t i = 0; i < count; i++)
        world->order.items[i] = (keyed){(uint64_t)all[i].owner->key << 32 | all[i].chunk, i};
    if (!attempt(world, su_sort(&world->memory, world->order.items, count)))
        return;
    for (uint32_t first = 0, end; first < count; first = end) {
        const burden *heaviest = &all[world->order.items[first].value];
        chunk_load sum = {.chunk = heaviest->chunk};
        dvec3 earlier = splat(0);
        double total = 0;
        end = run_end(world->order.items, count, first);
        for (uint32_t i = first; i < end; i++) {
            const burden *next = &all[world->order.items[i].value];
            total += length(next->force);
            sum.force = add(sum.force, next->force);
            earlier = add(earlier, next->earlier);
            sum.point = total > 0 ? lerp(sum.point, next->point, length(next->force) / total) : sum.point;
            heaviest = length(next->force) > length(heaviest->force) ? next : heaviest;
        }
        if (length(earlier) < length(sum.force))
            sum.force = scale(sum.force, length(earlier) / length(sum.force));
        set_load(world, heaviest->owner, sum, heaviest->tag);
    }
}

void su_weigh_burdens(sunder_world *world, const sunder_contact *contacts, uint32_t count)
{
    for (uint32_t i = 0; i < world->burdens.count; i++) {
        burden *old = &world->burdens.items[i];
        old->earlier = old->force;
        if (!still_rests(world, old))
            old->force = splat(0);
    }
    for (uint32_t i = 0; i < count; i++)
        add_burdens(world, &contacts[i]);
    sum_by_chunk(world);
    DROP_WHERE(world->burdens, i, same_point(world->burdens.items[i].force, splat(0)));
}
