// Joins cells across random faces until their group has as many chunks as it wants. Large faces and the bed
// joints of brickwork go first. Each cell keeps a hull of its own, so the chunks may be concave at little
// cost.
#include "fracture/state.h"

#include "base/random.h"

#define MAX_CHUNK_CELLS 4

// Joins cells across random joints, the bed joints first, until their groups have as many chunks as they
// want.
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
    uint32_t *sizes, *counts;
    TRY(su_sort(state->memory, order.items, order.count));
    TRY(ALLOCATE_ZERO(state->memory, sizes, state->cut.pieces.count));
    TRY(ALLOCATE_ZERO(state->memory, counts, state->solid->material_groups.count));
    for (uint32_t i = 0; i < state->cut.pieces.count; i++) {
        counts[piece_at(state, i)->group] += state->chunk_of[i] == i;
        sizes[i] = 1;
    }
    for (uint32_t i = 0; i < order.count; i++) {
        const uint32_t *ends = state->links.items[order.items[i].value].pieces;
        uint32_t a = sets_find(state->chunk_of, ends[0]), b = sets_find(state->chunk_of, ends[1]),
                 group = piece_at(state, a)->group;
        if (a != b && sizes[a] + sizes[b] <= MAX_CHUNK_CELLS &&
            counts[group] > state->plans[group].target_count) {
            uint32_t size = sizes[a] + sizes[b];
            sizes[sets_join(state->chunk_of, a, b)] = size;
            counts[group]--;
        }
    }
    return SUNDER_OK;
}
