// The assets that members share, and the instances that they leave behind.
#include "world/streamed.h"

// So many assets without users are kept, for things that are spawned again and again.
#define MAX_UNUSED 16

shared_asset *find_asset(simulation *sim, uint64_t key)
{
    for (uint32_t i = 0; i < sim->assets.count; i++) {
        if (sim->assets.items[i]->key == key) {
            sim->assets.items[i]->user_count++;
            return sim->assets.items[i];
        }
    }
    return NULL;
}

shared_asset *add_asset(simulation *sim, shared_asset asset)
{
    shared_asset *added = NEW(shared_asset, 1);
    *added = asset;
    added->user_count = 1;
    APPEND(sim->assets, added);
    return added;
}

static void free_asset(shared_asset *asset)
{
    asset->destroy(asset->object);
    free(asset);
}

static bool has_member(const simulation *sim, uint64_t building)
{
    FOR_MEMBERS(next, sim)
    if (next->building == building || building == UNKNOWN_BUILDING)
        return true;
    return false;
}

void remove_departed(simulation *sim)
{
    for (uint32_t i = 0; i < sim->departures.count; i++) {
        struct departure next = sim->departures.items[i];
        if (!sunder_world_get_instance(sim->world, next.id))
            continue;
        // On a client, a module's chunks go when the server's do.
        if (!has_member(sim, next.building)) {
            succeeded(NULL, sunder_world_remove(main_context(), sim->world, next.id));
        } else if (!is_client(sim)) {
            forget_streamed(sim, next.key);
            succeeded(NULL, sunder_world_remove_chunks(main_context(), sim->world, next.id));
        }
    }
    sim->departures.count = 0;
    uint32_t unused = 0;
    for (uint32_t i = sim->assets.count; i-- > 0;) {
        shared_asset *asset = sim->assets.items[i];
        // The world refuses while a building still has the empty instance of a member that left it.
        if (!asset->user_count && ++unused > MAX_UNUSED &&
            (!asset->id || sunder_world_remove(main_context(), sim->world, asset->id) == SUNDER_OK)) {
            free_asset(asset);
            sim->assets.items[i] = NULL;
        }
    }
    REMOVE_WHERE(sim->assets, i, !sim->assets.items[i]);
}

void free_assets(simulation *sim)
{
    for (uint32_t i = 0; i < sim->assets.count; i++)
        free_asset(sim->assets.items[i]);
    FREE_LIST(sim->assets);
    FREE_LIST(sim->departures);
}
