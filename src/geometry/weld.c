// Welds equal positions with a hash map, and near ones with a box tree.
#include "geometry/weld.h"

#include "base/random.h"

static dvec3 snap_to_weld_grid(const welder *weld, dvec3 position)
{
    return weld->grid_scale != 0 ? round_vector(scale(position, weld->grid_scale)) : position;
}

// Returns the map's entry for a position, which is NONE if the position is new. The map must have room.
static uint32_t *find_weld_entry(welder *weld, dvec3 position)
{
    dvec3 snapped = snap_to_weld_grid(weld, position);
    // Positions whose hashes collide take the following keys.
    for (uint64_t key = hash_point(snapped);; key++) {
        uint32_t *entry = map_at(&weld->indices, key);
        if (*entry == NONE || same_point(snap_to_weld_grid(weld, weld->points->items[*entry]), snapped))
            return entry;
    }
}

sunder_result su_weld_point(welder *weld, dvec3 position, uint32_t *index)
{
    TRY(map_reserve(weld->memory, &weld->indices, 1));
    uint32_t *entry = find_weld_entry(weld, position);
    *index = *entry = min_u32(*entry, weld->points->count);
    return *index == weld->points->count ? PUSH(weld->memory, weld->points, position) : SUNDER_OK;
}

sunder_result su_add_weld_target(welder *weld, uint32_t index)
{
    TRY(map_reserve(weld->memory, &weld->indices, 1));
    *find_weld_entry(weld, weld->points->items[index]) = index;
    return SUNDER_OK;
}

static box weld_candidate_bounds(const void *data, uint32_t index)
{
    const weld_candidate *candidate = (const weld_candidate *)data + index;
    return box_expand((box){candidate->position, candidate->position}, candidate->tolerance);
}

sunder_result su_build_weld_tree(arena *memory, const weld_candidate *candidates, uint32_t count,
                                 box_tree *tree)
{
    return su_box_tree(memory, count, weld_candidate_bounds, candidates, tree);
}

uint32_t su_weld_near_points(const box_tree *tree, const weld_candidate *candidates, uint32_t count,
                             uint32_t *targets)
{
    uint32_t moved = 0;
    memset(targets, 0xff, count * sizeof *targets);
    for (uint32_t i = 0; i < count; i++) {
        if (targets[i] != NONE)
            continue;
        targets[i] = i;
        box point = {candidates[i].position, candidates[i].position};
        for (box_search near = search_boxes(tree, point); next_box(&near);) {
            moved += targets[near.item] == NONE;
            targets[near.item] = min_u32(targets[near.item], i);
        }
    }
    return moved;
}
