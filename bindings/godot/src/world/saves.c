// A saved state is a dictionary in Godot's binary form. It has its `version`, the world's `snapshot`, and
// under `instances` and `characters` what each node needs besides, by the node's path. Under `streamed` it
// may have the entries of streamed.c.
#include "world/streamed.h"

#define SAVE_VERSION 1

const gd_value *save_simulation(member *caller)
{
    const simulation *sim = caller->simulation;
    size_t size = sunder_world_snapshot_size(sim->world);
    gd_value *saved = gd_empty(GD_TYPE(DICTIONARY)), *ids = gd_empty(GD_TYPE(DICTIONARY)),
             *snapshot = gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), size, NULL);
    if (!succeeded(caller->base.object,
                   sunder_world_save(main_context(), sim->world, gd_data(snapshot), size)))
        return gd_empty(GD_TYPE(PACKED_BYTE_ARRAY));
    FOR_MEMBERS(next, sim)
    if (next->type->restore && next->id)
        gd_keep(GD_AT(ids, Node_get_path(next->base.object)),
                gd_array(GD_LIST(gd_int((int64_t)next->id), gd_int((int64_t)next->building),
                                 gd_float(next->freed_mass))));
    gd_keep(GD_AT(saved, "characters"), gd_empty(GD_TYPE(DICTIONARY)));
    FOR_MEMBERS(next, sim)
    if (next->type->save && next->id)
        gd_keep(GD_AT(GD_AT(saved, "characters"), Node_get_path(next->base.object)), next->type->save(next));
    gd_keep(GD_AT(saved, "version"), gd_int(SAVE_VERSION));
    gd_keep(GD_AT(saved, "instances"), ids);
    gd_keep(GD_AT(saved, "streamed"), streamed_entries(sim));
    gd_keep(GD_AT(saved, "snapshot"), snapshot);
    return Godot_var_to_bytes(saved);
}

// An id is given to a node only if it is of an instance that no other has.
static void restore_member(member *self, const gd_value *entry)
{
    simulation *sim = self->simulation;
    bool is_saved = gd_type_of(entry) == GD_TYPE(ARRAY) && gd_count(entry) == 3;
    uint64_t id = is_saved ? (uint64_t)gd_to_int(gd_item(entry, 0)) : 0;
    const sunder_instance_info *info = sunder_world_get_instance(sim->world, id);
    self->type->restore(self, info && !owner_of_id(sim, id) ? id : 0);
    self->building = self->id ? (uint64_t)gd_to_int(gd_item(entry, 1)) : 0;
    self->freed_mass = self->id ? gd_to_float(gd_item(entry, 2)) : 0;
    if (!self->id)
        rebuild_member(self);
}

static sunder_result check_characters(const member *caller, const gd_value *characters)
{
    const gd_value *paths = Dictionary_keys(characters);
    for (uint32_t i = 0; i < gd_count(paths); i++) {
        const char *path = gd_to_text(gd_item(paths, i));
        if (!gd_any_instance(Node_get_node_or_null(caller->base.object, path)))
            return sunder_context_fail(
                main_context(), SUNDER_INVALID_DATA,
                gd_format("the state has the character %s; add it, or reload the scene, before you load",
                          path));
    }
    return SUNDER_OK;
}

sunder_result restore_simulation(member *caller, const gd_value *bytes)
{
    simulation *sim = caller->simulation;
    const gd_value *saved = gd_count(bytes) >= 8 && *(const uint8_t *)gd_data(bytes) == GD_TYPE(DICTIONARY)
                                ? Godot_bytes_to_var(bytes)
                                : gd_nil();
    if (gd_type_of(saved) != GD_TYPE(DICTIONARY) ||
        gd_type_of(GD_AT(saved, "instances")) != GD_TYPE(DICTIONARY) ||
        gd_type_of(GD_AT(saved, "snapshot")) != GD_TYPE(PACKED_BYTE_ARRAY) ||
        !gd_count(GD_AT(saved, "snapshot")))
        return sunder_context_fail(main_context(), SUNDER_INVALID_DATA,
                                   "the bytes are not from save_state(), or are cut off");
    if (gd_to_int(GD_AT(saved, "version")) != SAVE_VERSION)
        return sunder_context_fail(main_context(), SUNDER_INVALID_DATA,
                                   "the state was saved by a newer version of Sunder");
    const gd_value *snapshot = GD_AT(saved, "snapshot"),
                   *characters = gd_convert(GD_TYPE(DICTIONARY), GD_AT(saved, "characters"));
    TRY(check_characters(caller, characters));
    sunder_result result =
        sunder_world_restore(main_context(), sim->world, gd_data(snapshot), gd_count(snapshot));
    if (result == SUNDER_INVALID_DATA)
        return result;
    free_limbs(sim);
    gd_keep(streamed_entries(sim), gd_convert(GD_TYPE(DICTIONARY), GD_AT(saved, "streamed")));
    FOR_MEMBERS(next, sim)
    if (next->type->restore)
        next->type->restore(next, 0);
    FOR_MEMBERS(next, sim)
    if (next->type->restore)
        restore_member(next, GD_AT(GD_AT(saved, "instances"), Node_get_path(next->base.object)));
    FOR_MEMBERS(next, sim)
    if (next->type->resume)
        next->type->resume(next, GD_AT(characters, Node_get_path(next->base.object)));
    // Bodies that were made during the restore have the owners of the old ids.
    backend_refresh_owners(sim->backend);
    // What has no node any more cannot be drawn.
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(sim->world, id));)
        if (!owner_of_id(sim, id) && !sunder_world_get_instance(sim->world, id)->origin)
            APPEND(sim->departures, (struct departure){.id = id, .building = UNKNOWN_BUILDING});
    // What was streamed out when the state was saved is built again, with the damage that it had then.
    sim->has_pending = sim->is_adding_scenery = true;
    return result;
}
