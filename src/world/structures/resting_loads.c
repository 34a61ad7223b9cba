// Puts the weights of bodies, and the loads that the game gives, on chunks. An engine reports no contacts
// between sleeping bodies, so what those last weighed is remembered until one of them wakes or goes.
#include "world/structures/structures.h"

#include "structure/stress.h"

// Each change of load costs a solve, so one below this fraction of the load plus the chunk's weight waits.
#define NOTICEABLE_FRACTION 0.04

// Debris is a load only while it slides slower than this fraction of `impact_speed`.
#define RESTING_FRACTION 0.5

// A settled piece takes loads again under a prop or a game's body of this fraction of its weight.
#define UNSETTLING_FRACTION 0.2

static bool accepts_resting_loads(const sunder_world *world, const world_piece *piece)
{
    return is_breakable(piece) && piece->structure->live->stress &&
           (!piece->broke_off || world->time < piece->settles_at);
}

// Whether a remembered load is kept: the game set it, or both bodies are still asleep.
static bool still_rests(const sunder_world *world, const resting_load *old)
{
    const world_piece *support = old->structure->pieces[old->chunk];
    sunder_body_state state;
    return accepts_resting_loads(world, support) &&
           (old->is_from_game ||
            (support->body && support->state != PIECE_AWAKE && body_of_handle(&old->source) &&
             PHYSICS(world, get_state, old->source.id, &state) && !state.awake));
}

// A storey that rolls over has yet to settle, and would otherwise go on rolling as a rigid box.
static bool is_toppling(const sunder_world *world, const world_piece *piece)
{
    return piece->chunk_count > MAX_SWEPT_CHUNKS &&
           length(piece->velocity.linear) >= RESTING_FRACTION * world->desc.impact_speed;
}

static void add_resting_loads(sunder_world *world, const sunder_contact *contact, dvec3 force)
{
    for (int side = 0; side < 2 && length(force) > 0; side++) {
        world_piece *support = touched_piece(contact, side);
        const world_piece *source = contact->users[!side];
        double weight = dot(force, world->gravity) * (side ? 1 : -1);
        if (support && (is_toppling(world, support) ||
                        ((!source || source->prop) &&
                         weight > UNSETTLING_FRACTION * support->mass * length_squared(world->gravity))))
            support->settles_at = world->time + SETTLING_SECONDS;
        if (!accepts_resting_loads(world, support) || was_split(support->structure, contact->children[side]))
            continue;
        bool has_debris = support->state != PIECE_FIXED || (source && !source->prop);
        if (has_debris && length(relative_velocity(contact)) >= RESTING_FRACTION * world->desc.impact_speed)
            continue;
        resting_load fresh = {support->structure, contact->children[side],
                              .tag = su_contact_tag(world, contact, side)};
        fresh.source = handle_of_body(contact->bodies[!side], source);
        fresh.force = inverse_rotate(support->previous_pose.rotation, scale(force, side ? 1 : -1));
        fresh.point = to_structure_space(support, &support->previous_pose, contact->point);
        // Bodies that have just fallen asleep report one last contact, which is already remembered.
        if (!still_rests(world, &fresh))
            WORLD_PUSH(world, structures->resting_loads, fresh);
    }
}

// Sets a chunk's load, unless it changes by less than `tolerance` times the old load plus the chunk's weight.
static sunder_result set_chunk_load(sunder_world *world, world_structure *structure, chunk_load load,
                                    double tolerance, uint64_t tag)
{
    const stress_state *state = structure->live->stress;
    uint32_t position = state->chunks[load.chunk].load;
    dvec3 before = position == NONE ? splat(0) : state->loads.items[position].force;
    double weight = structure_chunk(structure, load.chunk)->mass * length(world->gravity);
    bool cleared = same_point(load.force, splat(0)) && position != NONE;
    if (!cleared && length(sub(load.force, before)) <= tolerance * (length(before) + weight))
        return SUNDER_OK;
    su_mark_busy(world, structure);
    return sunder_structure_set_load(world->context, structure->live, load.chunk, load.force, load.point,
                                     tag);
}

// Sums the loads on each chunk, and sets them. An ended load has no force, clears its chunk, and is dropped.
static sunder_result apply_loads_by_chunk(sunder_world *world)
{
    resting_load_array *loads = &world->structures->resting_loads;
    TRY(RESIZE(&world->memory, &world->order, loads->count));
    for (uint32_t i = 0; i < loads->count; i++)
        world->order.items[i] =
            (key_value){pair_key(loads->items[i].structure->number, loads->items[i].chunk), i};
    TRY(su_sort(&world->memory, world->order.items, loads->count));
    for (uint32_t first = 0, end; first < loads->count; first = end) {
        const resting_load *heaviest = &loads->items[world->order.items[first].value];
        chunk_load sum = {.chunk = heaviest->chunk};
        double total = 0;
        end = run_end(world->order.items, loads->count, first);
        for (uint32_t i = first; i < end; i++) {
            const resting_load *next = &loads->items[world->order.items[i].value];
            total += length(next->force);
            sum.force = add(sum.force, next->force);
            sum.point = total > 0 ? lerp(sum.point, next->point, length(next->force) / total) : sum.point;
            heaviest = length(next->force) > length(heaviest->force) ? next : heaviest;
        }
        TRY(set_chunk_load(world, heaviest->structure, sum, heaviest->is_from_game ? 0 : NOTICEABLE_FRACTION,
                           heaviest->tag));
    }
    DROP_WHERE(*loads, i, same_point(loads->items[i].force, splat(0)));
    return SUNDER_OK;
}

sunder_result su_update_resting_loads(sunder_world *world)
{
    TRY(su_compute_contact_forces(world));
    for (uint32_t i = 0; i < world->structures->resting_loads.count; i++) {
        resting_load *old = &world->structures->resting_loads.items[i];
        old->force = still_rests(world, old) ? old->force : splat(0);
    }
    for (uint32_t i = 0; i < world->contacts.count; i++)
        add_resting_loads(world, &world->contacts.all[i], world->contacts.forces.items[i]);
    return apply_loads_by_chunk(world);
}

sunder_result sunder_world_set_load(sunder_context *context, sunder_world *world, sunder_instance_id id,
                                    uint64_t key, sunder_dvec3 force, sunder_dvec3 point)
{
    REQUIRE(context, context && world && id && key,
            "sunder_world_set_load: an argument is NULL, or the instance or the key is 0");
    REQUIRE(context, is_in_range(force) && is_in_range(point), "the load's force or point is not finite");
    world_instance *instance;
    TRY(su_check_not_following(context, world));
    TRY(su_find_instance(context, world, id, &instance));
    world_structure *structure = instance->structure;
    REQUIRE(context, structure->live->stress, "the instance's asset has no stress, so it cannot bear a load");
    resting_load_array *loads = &world->structures->resting_loads;
    TRY(end_call(context, RESERVE(&world->memory, loads, 1u)));
    for (uint32_t i = 0; i < loads->count; i++)
        if (loads->items[i].is_from_game && loads->items[i].structure == structure &&
            loads->items[i].tag == key)
            loads->items[i].force = splat(0);
    uint32_t chunk = su_nearest_chunk(structure, instance, point, true);
    if (chunk == NONE)
        return SUNDER_OK;
    transform space = structure_transform(structure->pieces[chunk]);
    resting_load load = {structure, chunk, .is_from_game = true, .tag = key};
    load.force = inverse_rotate(space.rotation, force);
    load.point = inverse_transform_point(&space, point);
    loads->items[loads->count++] = load;
    return SUNDER_OK;
}
