// Decides which destructibles make one building, and adds that to the world.
//
// Those that join their neighbours are built together, as one building for each set that touches. A client
// groups and orders them as the server has, whenever they arrive; and those that come back, as they were.
#include "nodes/destructible.h"

#include "world/bonding.h"

typedef LIST(destructible *) part_list;

// A building whose parts are prepared, and wait for their bonding.
typedef struct planned_building {
    part_list parts;
    bonding *job;
} planned_building;

static destructible *as_destructible(const member *node)
{
    return gd_instance_of(node->base.object, &DESTRUCTIBLE_CLASS);
}

static uint64_t combine_keys(const uint64_t *keys, uint32_t count)
{
    return count == 1 ? keys[0] : hash_bytes(1, keys, count * sizeof *keys) | 1;
}

// A node may have been renamed to make way for another.
static bool is_key_taken(const simulation *sim, uint64_t key)
{
    FOR_MEMBERS(next, sim)
    if (next->id && as_destructible(next) && as_destructible(next)->building_key == key)
        return true;
    return false;
}

static sunder_instance_desc *describe_parts(destructible *const *parts, uint32_t count)
{
    sunder_instance_desc *descs = SCRATCH(sunder_instance_desc, count);
    for (uint32_t i = 0; i < count; i++)
        descs[i] = (sunder_instance_desc){true,
                                          parts[i]->starts_asleep,
                                          parts[i]->asset->id,
                                          parts[i]->display.frame,
                                          parts[i]->strength,
                                          .carrier = parts[i]->carrier};
    return descs;
}

static uint64_t *list_keys(destructible *const *parts, uint32_t count)
{
    uint64_t *keys = SCRATCH(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = parts[i]->base.key;
    return keys;
}

static bool are_all_named(destructible *const *parts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (parts[i]->base.unnamed_node)
            return false;
    return true;
}

static void add_building(destructible *const *parts, uint32_t count)
{
    member *first = &parts[0]->base;
    simulation *sim = first->simulation;
    sunder_instance_desc *descs = describe_parts(parts, count);
    sunder_instance_id *ids = SCRATCH(sunder_instance_id, count);
    const uint64_t *keys = list_keys(parts, count);
    // Without a key, the world derives one from the model and its place.
    descs->key = are_all_named(parts, count) ? combine_keys(keys, count) : 0;
    if (descs->key && is_key_taken(sim, descs->key)) {
        if (*gd_to_text(&first->stream_key))
            gd_error(first->base.object, "another node has the same stream_key; give each its own");
        descs->key = 0;
    }
    if (!succeeded(first->base.object, sunder_world_add_bonded(main_context(), sim->world, descs, count,
                                                               parts[0]->join_gap, ids)))
        return;
    if (parts[0]->join_neighbors && !is_client(sim))
        record_building(&sim->sharing, keys, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i]->building_key = combine_keys(keys, count);
        parts[i]->building_place = descs->transform.position;
        take_instance(parts[i], ids[i], ids[0]);
    }
    stream_building_in(parts, count);
}

// Returns its parts.
static part_list end_plan(planned_building *plan)
{
    part_list parts = plan->parts;
    for (uint32_t i = 0; i < parts.count; i++)
        parts.items[i]->plan = NULL;
    free_bonding(plan->job);
    free(plan);
    return parts;
}

static void finish_building(member *node)
{
    planned_building *plan = ((destructible *)node)->plan;
    if (!plan)
        return;
    apply_bonding(plan->job);
    add_building(plan->parts.items, plan->parts.count);
    free(end_plan(plan).items);
    backend_flush(node->simulation->backend);
}

static void finish_if_bonded(member *node)
{
    if (((destructible *)node)->plan && is_bonding_done(((destructible *)node)->plan->job))
        finish_building(node);
}

// A level is whole before its first step. After that, no frame waits for a building of several modules.
static void start_building(destructible *const *parts, uint32_t count)
{
    sunder_world *world = parts[0]->base.simulation->world;
    if (count < 2 || !sunder_world_get_info(world)->step_count) {
        add_building(parts, count);
        return;
    }
    planned_building *plan = NEW(planned_building, 1);
    plan->job = begin_bonding(world, describe_parts(parts, count), count, parts[0]->join_gap);
    for (uint32_t i = 0; i < count; i++) {
        APPEND(plan->parts, parts[i]);
        parts[i]->plan = plan;
        parts[i]->building_key = combine_keys(list_keys(parts, count), count);
    }
    finish_if_bonded(&parts[0]->base);
}

// The other parts of a plan start again without it.
static void remove_part(member *node)
{
    destructible *self = (destructible *)node;
    part_list others = self->plan ? end_plan(self->plan) : (part_list){0};
    for (uint32_t i = 0; i < others.count; i++)
        if (others.items[i] != self)
            rebuild_member(&others.items[i]->base);
    FREE_LIST(others);
    remove_instance(node);
}

static void move_part(part_list *parts, uint32_t from, uint32_t to)
{
    destructible *moved = parts->items[from];
    memmove(parts->items + to + 1, parts->items + to, (from - to) * sizeof(destructible *));
    parts->items[to] = moved;
}

// The keys of the building that a module must be part of, or NULL if it is free to join any.
static const uint64_t *required_building(const destructible *self, uint32_t *count)
{
    const simulation *sim = self->base.simulation;
    streamed_state state;
    if (!self->join_neighbors)
        return NULL;
    if (is_client(sim))
        return self->base.unnamed_node ? NULL : find_building(&sim->sharing.buildings, self->base.key, count);
    if (!find_streamed(sim, self->base.key, &state))
        return NULL;
    *count = state.count;
    return state.keys;
}

// These two move the parts that belong with the one at `first` up to it, and return where they end.
static uint32_t gather_listed(part_list *parts, uint32_t first, const uint64_t *keys, uint32_t count)
{
    uint32_t end = first;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = end; k < parts->count; k++)
            if (parts->items[k]->base.key == keys[i])
                move_part(parts, k, end++);
    return end;
}

static uint32_t gather_touching(part_list *parts, uint32_t first)
{
    uint32_t end = first + 1, count;
    for (uint32_t i = first; i < end; i++) {
        box reach = box_expand(parts->items[i]->bounds, parts->items[i]->join_gap);
        for (uint32_t k = end; k < parts->count; k++)
            if (parts->items[k]->carrier == parts->items[i]->carrier &&
                boxes_overlap(reach, parts->items[k]->bounds) && !required_building(parts->items[k], &count))
                move_part(parts, k, end++);
    }
    return end;
}

// Has the modules built again that stand apart from a building of which all have arrived.
static void regroup_building(simulation *sim, const uint64_t *keys, uint32_t count)
{
    part_list present = {0};
    uint64_t key = combine_keys(keys, count);
    FOR_MEMBERS(next, sim)
    {
        destructible *part = as_destructible(next);
        for (uint32_t i = 0; part && part->join_neighbors && i < count; i++)
            if (part->base.key == keys[i])
                APPEND(present, part);
    }
    bool is_built = true;
    for (uint32_t i = 0; i < present.count; i++)
        is_built &= !present.items[i]->base.is_pending && present.items[i]->building_key == key;
    for (uint32_t i = 0; present.count == count && !is_built && i < count; i++)
        rebuild_building(present.items[i]);
    FREE_LIST(present);
}

static void regroup_modules(member *node)
{
    destructible *self = (destructible *)node;
    uint32_t count;
    const uint64_t *keys = required_building(self, &count);
    if (keys &&
        (node->is_pending || (keys[0] == node->key && self->building_key != combine_keys(keys, count))))
        regroup_building(node->simulation, keys, count);
}

static uint32_t first_chunk_of(const destructible *part)
{
    return sunder_world_get_instance(part->base.simulation->world, part->base.id)->first_chunk;
}

// Clients look for a building by the keys of its nodes, which a state that was loaded need not have.
static void name_restored_building(member *node, const gd_value *saved)
{
    (void)saved;
    simulation *sim = node->simulation;
    part_list parts = {0};
    if (!node->id || node->id != node->building)
        return;
    FOR_MEMBERS(next, sim)
    if (next->id && next->building == node->building && as_destructible(next)) {
        uint32_t place = 0;
        for (uint32_t i = 0; i < parts.count; i++)
            place += first_chunk_of(parts.items[i]) < first_chunk_of(as_destructible(next));
        APPEND(parts, as_destructible(next));
        move_part(&parts, parts.count - 1, place);
    }
    const uint64_t *keys = list_keys(parts.items, parts.count);
    uint64_t key = combine_keys(keys, parts.count);
    if (are_all_named(parts.items, parts.count) &&
        sunder_world_set_instance_key(main_context(), sim->world, node->id, key) == SUNDER_OK) {
        for (uint32_t i = 0; i < parts.count; i++)
            parts.items[i]->building_key = key;
        if (((destructible *)node)->join_neighbors)
            record_building(&sim->sharing, keys, parts.count);
    }
    FREE_LIST(parts);
}

static void name_destructible(member *node)
{
    choose_key(node);
    node->simulation->is_adding_scenery |= node->has_entered && is_anchored((destructible *)node);
}

static void build_destructible(member *node)
{
    part_list parts = {0};
    FOR_MEMBERS(next, node->simulation)
    {
        destructible *other =
            next == node || ((destructible *)node)->join_neighbors ? as_destructible(next) : NULL;
        if (!other || !next->is_pending || (next != node && !other->join_neighbors))
            continue;
        prepare_instance(other);
        if (other->asset)
            APPEND(parts, other);
    }
    for (uint32_t first = 0, end, count; first < parts.count; first = end) {
        const uint64_t *keys = required_building(parts.items[first], &count);
        end = keys ? gather_listed(&parts, first, keys, count) : gather_touching(&parts, first);
        start_building(parts.items + first, end - first);
    }
    FREE_LIST(parts);
}

const member_type DESTRUCTIBLE_MEMBER = {.name = name_destructible,
                                         .regroup = regroup_modules,
                                         .build = build_destructible,
                                         .remove = remove_part,
                                         .before_step = finish_if_bonded,
                                         .finish = finish_building,
                                         .stream_out = stream_building_out,
                                         .refresh = refresh_instance,
                                         .shift = shift_instance,
                                         .after_change = follow_instance,
                                         .draw = draw_destructible,
                                         .adopt = adopt_instance,
                                         .restore = restore_instance,
                                         .resume = name_restored_building};
