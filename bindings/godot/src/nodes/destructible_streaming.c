// Keeps a building's damage and debris while its nodes are out of the tree.
#include "nodes/destructible.h"

#include "glue/context.h"

static bool has_changed(const destructible *part)
{
    const sunder_instance_info *info = sunder_world_get_instance(part->base.simulation->world, part->base.id);
    return info && (!is_intact(part) || !is_anchored(part) ||
                    sunder_structure_get_info(info->structure)->wear_version);
}

// The keys of its modules, which include those that have been freed. NULL if one of those is in use again.
static const uint64_t *list_modules(const destructible *self, uint32_t *count)
{
    const building_table *table = &self->base.simulation->sharing.buildings;
    const uint64_t *keys = self->join_neighbors ? find_building(table, self->base.key, count) : NULL;
    if (!keys) {
        *count = 1;
        return &self->base.key;
    }
    for (uint32_t i = 0, other_count; i < *count; i++)
        if (*find_building(table, keys[i], &other_count) != keys[0] || other_count != *count)
            return NULL;
    return keys;
}

static bool is_departing(const simulation *sim, uint64_t building)
{
    for (uint32_t i = 0; i < sim->departures.count; i++)
        if (sim->departures.items[i].building == building)
            return true;
    return false;
}

// The first of its nodes to leave in a frame saves all.
void stream_building_out(member *node)
{
    destructible *self = (destructible *)node;
    simulation *sim = node->simulation;
    streamed_state state = {.place = self->building_place};
    if (!node->id || is_client(sim) || is_departing(sim, node->building) ||
        !(state.keys = list_modules(self, &state.count)))
        return;
    double *masses = SCRATCH(double, state.count);
    bool is_changed = false, is_kept = true;
    FOR_MEMBERS(next, sim)
    if (next->building == node->building) {
        is_changed |= has_changed((destructible *)next);
        is_kept &= next->keeps_damage != KEEPS_NEVER;
        for (uint32_t i = 0; i < state.count; i++)
            masses[i] = state.keys[i] == next->key ? next->freed_mass : masses[i];
    }
    if (!is_changed || !is_kept)
        return;
    size_t size = sunder_world_instance_snapshot_size(sim->world, node->id);
    state.snapshot = gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), size, NULL);
    state.freed_masses = masses;
    if (succeeded(node->base.object, sunder_world_save_instance(main_context(), sim->world, node->id,
                                                                gd_data(state.snapshot), size)))
        store_streamed(node, &state);
}

// A loose object that comes by itself has been respawned, and one that comes with scenery is streamed in.
static bool wants_damage(const destructible *part)
{
    return !part->base.is_reset && part->base.keeps_damage != KEEPS_NEVER &&
           (part->base.keeps_damage == KEEPS_ALWAYS || is_anchored(part) || part->came_with_scenery);
}

void stream_building_in(destructible *const *parts, uint32_t count)
{
    member *first = &parts[0]->base;
    simulation *sim = first->simulation;
    streamed_state state;
    bool is_found = find_streamed(sim, first->key, &state), is_wanted = false, is_refused = false;
    for (uint32_t i = 0; i < count; i++) {
        is_wanted |= wants_damage(parts[i]);
        is_refused |= parts[i]->base.is_reset;
        parts[i]->base.is_reset = false;
    }
    // The rest of the building may yet come.
    if (!is_found || (state.count != count && !is_refused))
        return;
    // A snapshot of another model is refused, and the building stays whole.
    if (is_wanted && !is_refused && (parts[0]->carrier || is_same_place(&state, parts[0]->building_place)) &&
        sunder_world_restore_instance(main_context(), sim->world, first->id, gd_data(state.snapshot),
                                      gd_count(state.snapshot)) == SUNDER_OK) {
        for (uint32_t i = 0; i < count; i++) {
            parts[i]->base.freed_mass = state.freed_masses[i];
            parts[i]->revision = sunder_world_get_instance(sim->world, parts[i]->base.id)->revision;
        }
        sim->may_have_split = true;
    }
    forget_streamed(sim, first->key);
}
