// Removes triangles that repeat another's three vertices.
//
// A copy that faces the same way is always removed. Two triangles that stand back to back are either the two
// sides of a sheet, which loses one, or the wall between two solids that touch, which keeps both.
#include "geometry/repair/repair_mesh.h"

// This many triangles on one edge are enough to classify it. The limit keeps the time linear.
#define RING_LIMIT 32

typedef struct back_to_back {
    uint32_t front, back;
    int32_t inside_votes; // Above 0 if the pair lies inside solid.
    bool has_free_edge;   // No other triangle meets one of its edges.
} back_to_back;

typedef struct duplicate_finder {
    repair_mesh *mesh;
    ARRAY(back_to_back) pairs;
    uint32_t *pair_of; // For each triangle, or NONE.
    uint32_t *patches; // Sets of pairs that share edges.
} duplicate_finder;

static bool may_be_duplicate(const repair_mesh *mesh, uint32_t triangle)
{
    uint32_t half_edge = 3 * triangle, other = manifold_partner(mesh, half_edge);
    return other == NONE ? mesh->edge_rings.items[half_edge] != half_edge
                         : opposite_vertex(mesh, other) == opposite_vertex(mesh, half_edge);
}

// Sorts a triangle's vertices, and returns whether that reversed it.
static bool sort_triangle_vertices(const repair_mesh *mesh, uint32_t triangle, uint32_t v[3])
{
    bool reversed = false;
    memcpy(v, mesh->triangles.items[triangle].vertices, 3 * sizeof *v);
    for (int pass = 0; pass < 3; pass++) {
        if (v[pass % 2] > v[pass % 2 + 1]) {
            SWAP(uint32_t, v[pass % 2], v[pass % 2 + 1]);
            reversed = !reversed;
        }
    }
    return reversed;
}

static void remove_duplicate(repair_mesh *mesh, uint32_t triangle)
{
    mesh->flags.items[triangle] |= TRIANGLE_REMOVED;
    mesh->solid->report.doubled_triangles++;
}

// Of triangles with the same vertices, keeps the first that faces each way.
static sunder_result keep_one_per_facing(duplicate_finder *finder, const key_value *copies, uint32_t count)
{
    uint32_t v[3], front = copies[0].value, back = NONE;
    bool front_reversed = sort_triangle_vertices(finder->mesh, front, v);
    for (uint32_t i = 1; i < count; i++) {
        if (back == NONE && sort_triangle_vertices(finder->mesh, copies[i].value, v) != front_reversed)
            back = copies[i].value;
        else
            remove_duplicate(finder->mesh, copies[i].value);
    }
    if (back == NONE)
        return SUNDER_OK;
    finder->pair_of[front] = finder->pair_of[back] = finder->pairs.count;
    return PUSH(finder->mesh->memory, &finder->pairs, (back_to_back){front, back, 0, false});
}

static sunder_result remove_same_facing_copies(duplicate_finder *finder, key_value *candidates,
                                               uint32_t count)
{
    repair_mesh *mesh = finder->mesh;
    TRY(su_sort(mesh->memory, candidates, count));
    for (uint32_t first = 0, end; first < count; first = end) {
        end = run_end(candidates, count, first);
        for (uint32_t i = first, v[3]; i < end; i++) {
            sort_triangle_vertices(mesh, candidates[i].value, v);
            candidates[i].key = v[2];
        }
        TRY(su_sort(mesh->memory, candidates + first, end - first));
        for (uint32_t i = first, stop; i < end; i = stop) {
            stop = run_end(candidates, end, i);
            TRY(keep_one_per_facing(finder, candidates + i, stop - i));
        }
    }
    return SUNDER_OK;
}

// Joins a pair to the other pairs on one of its edges. The next unpaired triangle around that edge votes on
// whether the pair lies behind it.
static void vote_at_edge(duplicate_finder *finder, uint32_t pair, uint32_t half_edge)
{
    const repair_mesh *mesh = finder->mesh;
    double pair_angle = su_angle_around_edge(mesh, half_edge), nearest = DBL_MAX;
    int vote = 0;
    bool alone = true;
    uint32_t other = mesh->edge_rings.items[half_edge];
    for (int seen = 0; other != half_edge && seen < RING_LIMIT;
         other = mesh->edge_rings.items[other], seen++) {
        uint32_t other_pair = finder->pair_of[other / 3];
        if (other_pair == pair || mesh->flags.items[other / 3] & TRIANGLE_REMOVED)
            continue;
        alone = false;
        double angle = su_angle_around_edge(mesh, other) - pair_angle;
        angle += angle < 0 ? 4 : 0;
        if (other_pair != NONE) {
            sets_join(finder->patches, pair, other_pair);
        } else if (angle < nearest) {
            nearest = angle;
            vote = runs_to_higher_vertex(mesh, other) ? 1 : -1;
        }
    }
    finder->pairs.items[pair].inside_votes += vote;
    finder->pairs.items[pair].has_free_edge |= alone;
}

static sunder_result remove_backs_of_sheets(duplicate_finder *finder)
{
    back_to_back *pairs = finder->pairs.items;
    if (!pairs)
        return SUNDER_OK;
    TRY(sets_create(finder->mesh->memory, &finder->patches, finder->pairs.count));
    for (uint32_t i = 0; i < finder->pairs.count; i++)
        for (uint32_t k = 0; k < 3; k++)
            vote_at_edge(finder, i, 3 * pairs[i].front + k);

    for (uint32_t i = 0; i < finder->pairs.count; i++) {
        back_to_back *patch = &pairs[sets_find(finder->patches, i)];
        patch->inside_votes += patch != &pairs[i] ? pairs[i].inside_votes : 0;
        patch->has_free_edge |= pairs[i].has_free_edge;
    }
    for (uint32_t i = 0; i < finder->pairs.count; i++) {
        const back_to_back *patch = &pairs[sets_find(finder->patches, i)];
        if (patch->has_free_edge || patch->inside_votes <= 0) {
            TRY(su_remove_back(finder->mesh, pairs[i].back));
            finder->mesh->flags.items[pairs[i].front] |= TRIANGLE_TWO_SIDED;
        }
    }
    return SUNDER_OK;
}

static sunder_result list_possible_duplicates(void *data, batch *task)
{
    key_value_array candidates = {0};
    for (uint32_t i = task->begin, v[3]; i < task->end; i++) {
        if (may_be_duplicate(data, i)) {
            sort_triangle_vertices(data, i, v);
            TRY(PUSH(&task->kept, &candidates, (key_value){pair_key(v[0], v[1]), i}));
        }
    }
    KEEP(task, 0, candidates);
    return SUNDER_OK;
}

static sunder_result remove_listed_duplicates(void *data, parallel_loop *loop)
{
    duplicate_finder finder = {.mesh = data};
    key_value_array candidates = {0};
    TRY(GATHER(loop, 0, &loop->memory, &candidates));
    if (!candidates.count)
        return SUNDER_OK;
    TRY(ALLOCATE_NONE(&loop->memory, finder.pair_of, finder.mesh->triangles.count));
    TRY(remove_same_facing_copies(&finder, candidates.items, candidates.count));
    return remove_backs_of_sheets(&finder);
}

sunder_result su_remove_duplicate_triangles(repair_mesh *mesh)
{
    uint32_t removed_before = mesh->solid->report.doubled_triangles;
    TRY(su_parallel(mesh->context, mesh->triangles.count, 16384, mesh, list_possible_duplicates,
                    remove_listed_duplicates));
    return mesh->solid->report.doubled_triangles == removed_before ? SUNDER_OK : su_link_edges(mesh);
}
