// Decides which destructibles make one building, and adds that to the world.
//
// Those that join their neighbours are built together, as one building for each set that touches. A client
// groups and orders them as the server has, whenever they arrive.
#include "nodes/destructible.h"

typedef LIST(destructible *) part_list;

static destructible *as_destructible(const member *node)
{
    return gd_instance_of(node->base.object, &DESTRUCTIBLE_CLASS);
}

// Godot makes up other names on each peer. The world then derives a key from the model and its place.
static uint64_t choose_key(const destructible *self)
{
    const char *path = shared_path(self->base.base.object), *given = gd_to_text(&self->stream_key);
    return *given ? hash_text(2, given) | 1 : strchr(path, '@') ? 0 : hash_text(1, path) | 1;
}

// 0 if a module has none.
static uint64_t combine_keys(const uint64_t *keys, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!keys[i])
            return 0;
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

static void add_building(destructible *const *parts, uint32_t count)
{
    member *first = &parts[0]->base;
    simulation *sim = first->simulation;
    sunder_instance_desc *descs = SCRATCH(sunder_instance_desc, count);
    sunder_instance_id *ids = SCRATCH(sunder_instance_id, count);
    uint64_t *keys = SCRATCH(uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        descs[i] = (sunder_instance_desc){true,
                                          parts[i]->starts_asleep,
                                          parts[i]->asset->id,
                                          parts[i]->display.frame,
                                          parts[i]->strength,
                                          .carrier = parts[i]->carrier};
        keys[i] = parts[i]->own_key;
    }
    descs->key = combine_keys(keys, count);
    if (descs->key && is_key_taken(sim, descs->key)) {
        if (*gd_to_text(&parts[0]->stream_key))
            gd_error(first->base.object, "another node has the same stream_key; give each its own");
        descs->key = 0;
    }
    if (!succeeded(first->base.object, sunder_world_add_bonded(main_context(), sim->world, descs, count,
                                                               parts[0]->join_gap, ids)))
        return;
    if (descs->key && parts[0]->join_neighbors && !is_client(sim))
        record_building(&sim->sharing, keys, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i]->building_key = descs->key;
        take_instance(parts[i], ids[i], ids[0]);
    }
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
    return self->join_neighbors && is_client(sim) ? find_building(&sim->sharing, self->own_key, count) : NULL;
}

// These two move the parts that belong with the one at `first` up to it, and return where they end.
static uint32_t gather_listed(part_list *parts, uint32_t first, const uint64_t *keys, uint32_t count)
{
    uint32_t end = first;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = end; k < parts->count; k++)
            if (parts->items[k]->own_key == keys[i])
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
            if (part->own_key == keys[i])
                APPEND(present, part);
    }
    bool is_built = true;
    for (uint32_t i = 0; i < present.count; i++)
        is_built &= present.items[i]->base.id && present.items[i]->building_key == key;
    for (uint32_t i = 0; present.count == count && !is_built && i < count; i++)
        rebuild_building(present.items[i]);
    FREE_LIST(present);
}

static void regroup_modules(member *node)
{
    destructible *self = (destructible *)node;
    uint32_t count;
    const uint64_t *keys = required_building(self, &count);
    if (keys && keys[0] == self->own_key && (!node->id || self->building_key != combine_keys(keys, count)))
        regroup_building(node->simulation, keys, count);
}

static void name_destructible(member *node)
{
    ((destructible *)node)->own_key = choose_key((destructible *)node);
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
        add_building(parts.items + first, end - first);
    }
    FREE_LIST(parts);
}

const member_type DESTRUCTIBLE_MEMBER = {.name = name_destructible,
                                         .regroup = regroup_modules,
                                         .build = build_destructible,
                                         .remove = remove_instance,
                                         .after_change = follow_instance,
                                         .draw = draw_destructible,
                                         .adopt = adopt_instance,
                                         .restore = restore_instance};
