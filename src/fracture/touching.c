// Joins the pieces of different bodies that touch or overlap within one region, so that they become one
// chunk.
//
// Any number of pieces may overlap. So each subtree of their boxes is marked once all its pieces are joined,
// and a piece that has joined them skips it.
#include "fracture/state.h"

#include "geometry/polygon.h"

typedef struct touch_pass {
    fracture_state *state;
    key_value *by_region; // All pieces.
    index_array starts;   // Where each region that has several pieces begins in `by_region`.
} touch_pass;

// The pieces of one region are its members, and are numbered from 0.
typedef struct region_joiner {
    const fracture_state *state;
    arena *memory;
    const key_value *members;
    box_tree tree;
    box_tree *facets; // For each member, once it is needed.
    uint32_t *sets;
    uint32_t *joined; // For each node of `tree`: a member whose set holds all below the node, or NONE.
} region_joiner;

static const cell_piece *member_piece(const region_joiner *region, uint32_t member)
{
    return piece_at(region->state, region->members[member].value);
}

static box member_bounds(const void *data, uint32_t member)
{
    return member_piece(data, member)->bounds;
}

// Whether the origin of `inner` is inside `outer`, by its winding number.
static bool is_piece_inside(const fracture_state *state, const cell_piece *inner, const cell_piece *outer)
{
    if (!box_contains(outer->bounds, inner->bounds))
        return false;
    int winding = 0;
    for (uint32_t i = 0; i < outer->facet_count; i++) {
        dvec3 corners[3];
        load_facet(state, outer, i, corners);
        winding += triangle_winding_above(corners, inner->origin);
    }
    return winding > 0;
}

// Joins two members if they touch. `first` is the lower.
static sunder_result join_if_touching(region_joiner *region, uint32_t first, uint32_t second)
{
    const fracture_state *state = region->state;
    // The facets of the one that has fewer are looked up among the other's.
    if (member_piece(region, first)->facet_count > member_piece(region, second)->facet_count)
        SWAP(uint32_t, first, second);
    const cell_piece *probe = member_piece(region, first), *target = member_piece(region, second);
    if (probe->body == target->body)
        return SUNDER_OK;
    if (!region->facets[second].nodes)
        TRY(su_build_facet_tree(state, region->memory, region->members[second].value, false,
                                &region->facets[second]));
    facet_contact_search search = search_facet_contacts(state, probe, target, &region->facets[second]);
    if (su_next_facet_contact(&search) || is_piece_inside(state, probe, target) ||
        is_piece_inside(state, target, probe))
        sets_join(region->sets, first, second);
    return SUNDER_OK;
}

static bool has_joined_subtree(region_joiner *region, uint32_t member, uint32_t node)
{
    return region->joined[node] != NONE &&
           sets_find(region->sets, region->joined[node]) == sets_find(region->sets, member);
}

// Joins a member to the later ones below a node that it touches.
static sunder_result join_below_node(region_joiner *region, uint32_t member, box bounds, uint32_t index)
{
    const box_node *node = &region->tree.nodes[index];
    if (!boxes_overlap(node->bounds, bounds) || has_joined_subtree(region, member, index))
        return SUNDER_OK;
    if (node->item != NONE)
        return node->item > member ? join_if_touching(region, member, node->item) : SUNDER_OK;
    uint32_t left = index + 1, right = region->tree.nodes[left].after;
    TRY(join_below_node(region, member, bounds, left));
    TRY(join_below_node(region, member, bounds, right));
    if (region->joined[left] != NONE && has_joined_subtree(region, region->joined[left], right))
        region->joined[index] = region->joined[left];
    return SUNDER_OK;
}

// Appends each piece of a region to `joins` as a value, with the lowest piece that it joins as its key.
static sunder_result join_region(region_joiner region, uint32_t count, arena *kept, key_value_array *joins)
{
    TRY(su_box_tree(region.memory, count, member_bounds, &region, &region.tree));
    TRY(sets_create(region.memory, &region.sets, count));
    TRY(ALLOCATE_ZERO(region.memory, region.facets, count));
    TRY(ALLOCATE(region.memory, region.joined, region.tree.count));
    for (uint32_t i = 0; i < region.tree.count; i++)
        region.joined[i] = region.tree.nodes[i].item;
    for (uint32_t i = 0; i < count; i++)
        TRY(join_below_node(&region, i, box_expand(member_bounds(&region, i), contact_gap(region.state)), 0));
    for (uint32_t i = 0; i < count; i++)
        TRY(PUSH(kept, joins,
                 (key_value){region.members[sets_find(region.sets, i)].value, region.members[i].value}));
    return SUNDER_OK;
}

static sunder_result join_region_batch(void *data, batch *task)
{
    const touch_pass *pass = data;
    key_value_array joins = {0};
    for (uint32_t i = task->begin; i < task->end; i++) {
        uint32_t first = pass->starts.items[i];
        uint32_t count = run_end(pass->by_region, pass->state->cut.pieces.count, first) - first;
        arena scratch = arena_like(&task->scratch);
        region_joiner region = {pass->state, &scratch, .members = pass->by_region + first};
        TRY(release_after(&scratch, join_region(region, count, &task->kept, &joins)));
    }
    KEEP(task, 0, joins);
    return SUNDER_OK;
}

static sunder_result apply_region_joins(void *data, parallel_loop *loop)
{
    for (const batch *task = loop->batches; task < loop->batches + loop->batch_count; task++) {
        const key_value *joins = task->outputs[0].items;
        for (uint32_t i = 0; i < task->outputs[0].count; i++)
            sets_join(((touch_pass *)data)->state->chunk_of, (uint32_t)joins[i].key, joins[i].value);
    }
    return SUNDER_OK;
}

sunder_result su_join_touching_pieces(fracture_state *state)
{
    if (state->solid->tolerances.count == 1)
        return SUNDER_OK;
    uint32_t count = state->cut.pieces.count;
    touch_pass pass = {.state = state};
    TRY(ALLOCATE(state->memory, pass.by_region, count));
    // A piece without facets touches nothing, and gets a key of its own.
    for (uint32_t i = 0; i < count; i++) {
        const cell_piece *piece = piece_at(state, i);
        pass.by_region[i] = (key_value){
            piece->facet_count ? pair_key(piece->group, region_of_piece(state, piece)) : pair_key(NONE, i),
            i};
    }
    TRY(su_sort(state->memory, pass.by_region, count));
    for (uint32_t first = 0, end; first < count; first = end) {
        end = run_end(pass.by_region, count, first);
        TRY(end - first > 1 ? PUSH(state->memory, &pass.starts, first) : SUNDER_OK);
    }
    TRY(su_parallel(state->context, pass.starts.count, fine_grain(pass.starts.count), &pass,
                    join_region_batch, apply_region_joins));
    su_free(state->memory, pass.by_region);
    return SUNDER_OK;
}
