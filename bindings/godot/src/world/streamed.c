// What nodes had when they left the tree, by their keys. It is kept on the World3D, since the simulation may
// end meanwhile, and is dropped when another level begins.
#include "world/streamed.h"

#define STORE_META "_sunder_streamed"

void choose_key(member *self)
{
    const char *given = gd_to_text(&self->stream_key);
    self->key = (*given ? hash_text(2, given) : hash_text(1, shared_path(self->base.object))) | 1;
    self->unnamed_node = 0;
    if (*given || !strchr(shared_path(self->base.object), '@'))
        return;
    gd_object *node = self->base.object;
    while (!strchr(Node_get_name(node), '@'))
        node = Node_get_parent(node);
    self->unnamed_node = gd_id(node);
}

// A level is the current scene and the SunderWorld3D that gives the settings.
static gd_value *open_store(const simulation *sim)
{
    gd_object *holder = gd_find(sim->world_3d), *tree = Engine_get_main_loop();
    gd_object *scene = gd_is(tree, "SceneTree") ? SceneTree_get_current_scene(tree) : NULL;
    int64_t level = (int64_t)hash_bytes(1, (uint64_t[]){gd_id(scene), sim->settings_node}, 2 * sizeof level);
    gd_value *store =
        holder && Object_has_meta(holder, STORE_META) ? Object_get_meta(holder, STORE_META, gd_nil()) : NULL;
    if (store && gd_to_int(GD_AT(store, "level")) == level)
        return store;
    store = gd_empty(GD_TYPE(DICTIONARY));
    gd_keep(GD_AT(store, "level"), gd_int(level));
    gd_keep(GD_AT(store, "entries"), gd_empty(GD_TYPE(DICTIONARY)));
    gd_keep(GD_AT(store, "unnamed"), gd_empty(GD_TYPE(DICTIONARY)));
    if (holder)
        Object_set_meta(holder, STORE_META, store);
    return store;
}

gd_value *streamed_entries(const simulation *sim)
{
    return GD_AT(open_store(sim), "entries");
}

void forget_streamed(const simulation *sim, uint64_t key)
{
    streamed_state state = {0};
    for (uint32_t i = find_streamed(sim, key, &state) ? state.count : 0; i-- > 0;)
        Dictionary_erase(streamed_entries(sim), gd_int((int64_t)state.keys[i]));
}

// No other node will have a name that Godot has made up for one that is freed.
static void drop_unreachable_entries(const simulation *sim)
{
    const gd_value *nodes = GD_AT(open_store(sim), "unnamed"), *keys = Dictionary_keys(nodes);
    for (uint32_t i = 0; i < gd_count(keys); i++) {
        if (!gd_find((uint64_t)gd_to_int(gd_entry(nodes, gd_item(keys, i))))) {
            forget_streamed(sim, (uint64_t)gd_to_int(gd_item(keys, i)));
            Dictionary_erase(nodes, gd_item(keys, i));
        }
    }
}

// An entry is an array of its snapshot, its absolute place, its keys and their freed masses. The numbers are
// stored as bytes, since a Vector3 has only floats.
void store_streamed(const member *self, const streamed_state *state)
{
    const simulation *sim = self->simulation;
    if (self->unnamed_node) {
        drop_unreachable_entries(sim);
        gd_keep(gd_entry(GD_AT(open_store(sim), "unnamed"), gd_int((int64_t)self->key)),
                gd_int((int64_t)self->unnamed_node));
    }
    const gd_type bytes = GD_TYPE(PACKED_BYTE_ARRAY);
    dvec3 place = add(state->place, sunder_world_get_info(sim->world)->origin);
    const gd_value *entry =
        gd_array(GD_LIST(state->snapshot, gd_packed(bytes, sizeof place, &place),
                         gd_packed(bytes, state->count * sizeof(uint64_t), state->keys),
                         gd_packed(bytes, state->count * sizeof(double), state->freed_masses)));
    const gd_value *entries = streamed_entries(sim);
    for (uint32_t i = 0; i < state->count; i++)
        gd_keep(gd_entry(entries, gd_int((int64_t)state->keys[i])), entry);
}

// An entry may come from a damaged file.
bool find_streamed(const simulation *sim, uint64_t key, streamed_state *state)
{
    const gd_value *entry = Dictionary_get(streamed_entries(sim), gd_int((int64_t)key), gd_nil());
    if (is_client(sim) || gd_type_of(entry) != GD_TYPE(ARRAY) || gd_count(entry) != 4)
        return false;
    for (int i = 0; i < 4; i++)
        if (gd_type_of(gd_item(entry, i)) != GD_TYPE(PACKED_BYTE_ARRAY) || !gd_count(gd_item(entry, i)))
            return false;
    uint32_t size = gd_count(gd_item(entry, 2));
    if (gd_count(gd_item(entry, 1)) != sizeof(dvec3) || gd_count(gd_item(entry, 3)) != size)
        return false;
    *state = (streamed_state){
        gd_item(entry, 0),
        sub(*(const dvec3 *)gd_data(gd_item(entry, 1)), sunder_world_get_info(sim->world)->origin),
        gd_data(gd_item(entry, 2)), gd_data(gd_item(entry, 3)), size / (uint32_t)sizeof key};
    for (uint32_t i = 0; i < state->count; i++)
        if (state->keys[i] == key)
            return true;
    return false;
}

void store_origin(const simulation *sim)
{
    gd_keep(GD_AT(open_store(sim), "origin"),
            gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), sizeof(dvec3), &sunder_world_get_info(sim->world)->origin));
}

dvec3 stored_origin(const simulation *sim)
{
    const gd_value *origin = GD_AT(open_store(sim), "origin");
    return gd_count(origin) ? *(const dvec3 *)gd_data(origin) : splat(0);
}
