// Joins cells across random faces until their group has as many chunks as it wants. Large faces and the bed
// joints of brickwork go first. Each cell keeps a hull of its own, so the chunks may be concave at little
// cost.
#include "fracture/state.h"

#include "base/random.h"

#define MAX_CHUNK_CELLS 4

// Joins cells across random joints, the bed joints first, until their groups have as many chunks as they
// want.
// While there is a choice, a chunk is at most this many times as wide in plan as its widest cell.
#define MAX_CLUSTER_WIDTH 1.55

// It is stored at its union-find root.
typedef struct cell_cluster {
    box bounds;
    double widest_cell;
    uint32_t cell_count;
} cell_cluster;

static double width_in_plan(box bounds)
{
    return length(project_on_plane(box_extent(bounds), unit_axis(1)));
}

// Joins the clusters on both sides of each link in turn. `counts` has the number of clusters in each group.
static void join_across_links(fracture_state *state, const key_value_array *order, cell_cluster *clusters,
                              uint32_t *counts, double max_width)
{
    for (uint32_t i = 0; i < order->count; i++) {
        const uint32_t *ends = state->links.items[order->items[i].value].pieces;
        uint32_t a = sets_find(state->chunk_of, ends[0]), b = sets_find(state->chunk_of, ends[1]),
                 group = piece_at(state, a)->group;
        cell_cluster both = {box_union(clusters[a].bounds, clusters[b].bounds),
                             maximum(clusters[a].widest_cell, clusters[b].widest_cell),
                             clusters[a].cell_count + clusters[b].cell_count};
        if (a != b && counts[group] > state->plans[group].target_count &&
            both.cell_count <= MAX_CHUNK_CELLS &&
            width_in_plan(both.bounds) <= max_width * both.widest_cell) {
            clusters[sets_join(state->chunk_of, a, b)] = both;
            counts[group]--;
        }
    }
}

sunder_result su_join_cells(fracture_state *state)
{
    key_value_array order = {0};
    random_stream random = {mix_bits(state->desc.seed)};
    for (uint32_t i = 0; i < state->cut.caps.count; i++) {
        const piece_link *link = &state->links.items[i];
        const group_plan *plan = &state->plans[piece_at(state, link->pieces[0])->group];
        if (plan->joins_cells && link->has_area)
            TRY(PUSH(state->memory, &order,
                     (key_value){double_sort_key(random_unit(&random) /
                                                 (link->area * (plan->pattern == SUNDER_PATTERN_COURSES
                                                                    ? 0.2 + fabs(link->normal.y)
                                                                    : 1))),
                                 i}));
    }
    if (!order.count)
        return SUNDER_OK;
    uint32_t *counts;
    cell_cluster *clusters;
    TRY(su_sort(state->memory, order.items, order.count));
    TRY(ALLOCATE(state->memory, clusters, state->cut.pieces.count));
    TRY(ALLOCATE_ZERO(state->memory, counts, state->solid->material_groups.count));
    for (uint32_t i = 0; i < state->cut.pieces.count; i++) {
        const cell_piece *piece = piece_at(state, i);
        counts[piece->group] += state->chunk_of[i] == i;
        clusters[i] = (cell_cluster){piece->bounds, width_in_plan(piece->bounds), 1};
    }
    join_across_links(state, &order, clusters, counts, MAX_CLUSTER_WIDTH);
    join_across_links(state, &order, clusters, counts, MAX_CHUNK_CELLS);
    su_free(state->memory, clusters);
    return SUNDER_OK;
}
