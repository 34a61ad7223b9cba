// Removes triangles that repeat another's three vertices.
//
// A copy that faces the same way always goes. Two that stand back to back are either the two sides of a
// sheet, of which one goes, or the wall between two solids that touch, which both need.
#include "geometry/repair/draft.h"

#include "base/sets.h"

// So many triangles on one edge are enough to judge it by, and keep the work linear.
enum {
    RING_LIMIT = 32
};

typedef struct back_to_back {
    uint32_t front, back;
    int32_t inside_votes;
    bool has_free_edge;
} back_to_back;

typedef struct doubles {
    draft *work;
    ARRAY(back_to_back) pairs;
    uint32_t *pair_of; // For each triangle, or NONE.
    uint32_t *patches; // Sets of pairs that share edges.
} doubles;

static uint32_t far_vertex(const draft *work, uint32_t half_edge)
{
    return start_of(work->triangles.items, previous_half_edge(half_edge));
}

static bool may_be_doubled(const draft *work, uint32_t triangle)
{
    uint32_t half_edge = 3 * triangle, other = only_partner(work, half_edge);
    return other == NONE ? work->rings.items[half_edge] != half_edge
                         : far_vertex(work, other) == far_vertex(work, half_edge);
}

// Sorts a triangle's vertices, and returns whether that reversed it.
static bool sorted_vertices(const draft *work, uint32_t triangle, uint32_t v[3])
{
    bool reversed = false;
    memcpy(v, work->triangles.items[triangle].vertices, 3 * sizeof *v);
    for (int pass = 0; pass < 3; pass++) {
        if (v[pass % 2] > v[pass % 2 + 1]) {
            SWAP(uint32_t, v[pass % 2], v[pass % 2 + 1]);
            reversed = !reversed;
        }
    }
    return reversed;
}

static void remove_triangle(draft *work, uint32_t triangle)
{
    work->flags.items[triangle] |= TRIANGLE_REMOVED;
    work->solid->report.doubled_triangles++;
}

// Of triangles with the same vertices, keeps the first that faces each way.
static sunder_result thin_out_doubles(doubles *found, const key_value *copies, uint32_t count)
{
    uint32_t v[3], front = copies[0].value, back = NONE;
    bool front_reversed = sorted_vertices(found->work, front, v);
    for (uint32_t i = 1; i < count; i++) {
        if (back == NONE && sorted_vertices(found->work, copies[i].value, v) != front_reversed)
            back = copies[i].value;
        else
            remove_triangle(found->work, copies[i].value);
    }
    if (back == NONE)
        return SUNDER_OK;
    found->pair_of[front] = found->pair_of[back] = found->pairs.count;
    return PUSH(found->work->memory, &found->pairs, (back_to_back){front, back, 0, false});
}

static sunder_result find_copies(doubles *found, key_value *suspects, uint32_t count)
{
    draft *work = found->work;
    TRY(su_sort(work->memory, suspects, count));
    for (uint32_t first = 0, end; first < count; first = end) {
        end = run_end(suspects, count, first);
        for (uint32_t i = first, v[3]; i < end; i++) {
            sorted_vertices(work, suspects[i].value, v);
            suspects[i].key = v[2];
        }
        TRY(su_sort(work->memory, suspects + first, end - first));
        for (uint32_t i = first, stop; i < end; i = stop) {
            stop = run_end(suspects, end, i);
            TRY(thin_out_doubles(found, suspects + i, stop - i));
        }
    }
    return SUNDER_OK;
}

// Joins a pair to the others on one of its edges, and asks the next single triangle around that edge
// whether the pair is behind it.
static void survey_edge(doubles *found, uint32_t pair, uint32_t half_edge)
{
    const draft *work = found->work;
    double own_angle = su_angle_around_edge(work, half_edge), nearest = DBL_MAX;
    int vote = 0;
    bool alone = true;
    uint32_t other = work->rings.items[half_edge];
    for (int seen = 0; other != half_edge && seen < RING_LIMIT; other = work->rings.items[other], seen++) {
        uint32_t other_pair = found->pair_of[other / 3];
        if (other_pair == pair || work->flags.items[other / 3] & TRIANGLE_REMOVED)
            continue;
        alone = false;
        double angle = su_angle_around_edge(work, other) - own_angle;
        angle += angle < 0 ? 4 : 0;
        if (other_pair != NONE) {
            sets_join(found->patches, pair, other_pair);
        } else if (angle < nearest) {
            nearest = angle;
            vote = runs_up(work, other) ? 1 : -1;
        }
    }
    found->pairs.items[pair].inside_votes += vote;
    found->pairs.items[pair].has_free_edge |= alone;
}

static sunder_result remove_backs_of_sheets(doubles *found)
{
    back_to_back *pairs = found->pairs.items;
    if (!pairs)
        return SUNDER_OK;
    TRY(sets_create(found->work->memory, &found->patches, found->pairs.count));
    for (uint32_t i = 0; i < found->pairs.count; i++)
        for (uint32_t k = 0; k < 3; k++)
            survey_edge(found, i, 3 * pairs[i].front + k);

    for (uint32_t i = 0; i < found->pairs.count; i++) {
        back_to_back *patch = &pairs[sets_find(found->patches, i)];
        patch->inside_votes += patch != &pairs[i] ? pairs[i].inside_votes : 0;
        patch->has_free_edge |= pairs[i].has_free_edge;
    }
    for (uint32_t i = 0; i < found->pairs.count; i++) {
        const back_to_back *patch = &pairs[sets_find(found->patches, i)];
        if (patch->has_free_edge || patch->inside_votes <= 0) {
            remove_triangle(found->work, pairs[i].back);
            found->work->flags.items[pairs[i].front] |= TRIANGLE_TWO_SIDED;
        }
    }
    return SUNDER_OK;
}

static sunder_result list_suspects(void *data, batch *share)
{
    key_value_array suspects = {0};
    for (uint32_t i = share->begin, v[3]; i < share->end; i++) {
        if (may_be_doubled(data, i)) {
            sorted_vertices(data, i, v);
            TRY(PUSH(&share->kept, &suspects, (key_value){(uint64_t)v[0] << 32 | v[1], i}));
        }
    }
    KEEP(share, 0, suspects);
    return SUNDER_OK;
}

static sunder_result judge_suspects(void *data, parallel_loop *loop)
{
    doubles found = {.work = data};
    key_value_array suspects = {0};
    TRY(GATHER(loop, 0, &loop->memory, &suspects));
    if (!suspects.count)
        return SUNDER_OK;
    TRY(ALLOCATE_NONE(&loop->memory, found.pair_of, found.work->triangles.count));
    TRY(find_copies(&found, suspects.items, suspects.count));
    return remove_backs_of_sheets(&found);
}

sunder_result su_remove_doubles(draft *work)
{
    uint32_t removed_before = work->solid->report.doubled_triangles;
    TRY(su_parallel(work->context, work->triangles.count, 16384, work, list_suspects, judge_suspects));
    return work->solid->report.doubled_triangles == removed_before ? SUNDER_OK : su_link_edges(work);
}
