// Sorts a soup of triangles into shells: oriented surfaces on which an edge has at most two sides.
#include "geometry/repair/draft.h"

#include "base/sets.h"

// Coincident triangles around an edge are ordered as if the gap between them were air.
#define COINCIDENT_ANGLE 1e-5

// Two triangles whose normals are this close to opposite fold back on each other.
#define FOLD_COSINE (-0.99)

static bool agree(const draft *work, uint32_t half_edge, uint32_t other)
{
    return start_of(work->triangles.items, half_edge) != start_of(work->triangles.items, other);
}

static double facing(const draft *work, uint32_t half_edge, uint32_t other)
{
    return dot(normalize(draft_normal(work, half_edge / 3)), normalize(draft_normal(work, other / 3)));
}

static sunder_result twin_some_edges(void *data, batch *share)
{
    const draft *work = data;
    uint32_t disagreeing = 0;
    for (uint32_t half_edge = share->begin; half_edge < share->end; half_edge++) {
        uint32_t other = only_partner(work, half_edge);
        bool plain = other != NONE && agree(work, half_edge, other);
        work->twins.items[half_edge] = plain ? other : NONE;
        disagreeing += other != NONE && !plain;
    }
    share->partial_sum = disagreeing;
    return SUNDER_OK;
}

static sunder_result count_disagreeing(void *data, parallel_loop *loop)
{
    draft *work = data;
    work->disagreeing_edges = (uint32_t)batch_sum(loop);
    return SUNDER_OK;
}

// Twins the half-edges of each edge that has exactly two, running opposite ways.
static sunder_result twin_plain_edges(draft *work)
{
    TRY(RESIZE(work->memory, &work->twins, work->rings.count));
    return su_parallel(work->context, work->rings.count, 32768, work, twin_some_edges, count_disagreeing);
}

// Numbers the sets of triangles that twins connect, in each triangle's `body`.
static sunder_result number_patches(draft *work, uint32_t *count)
{
    uint32_t *sets;
    TRY(sets_create(work->memory, &sets, work->triangles.count));
    for (uint32_t half_edge = 0; half_edge < work->twins.count; half_edge++)
        if (work->twins.items[half_edge] < half_edge)
            sets_join(sets, half_edge / 3, work->twins.items[half_edge] / 3);
    *count = sets_number(sets, work->triangles.count);
    for (uint32_t t = 0; t < work->triangles.count; t++)
        work->triangles.items[t].body = sets[t];
    su_free(work->memory, sets);
    return SUNDER_OK;
}

typedef enum crossing {
    BLOCKED,
    SAME_SIDE,
    OTHER_SIDE
} crossing;

typedef struct two_sides {
    draft *work;
    crossing (*cross_edge)(const struct two_sides *sides, uint32_t half_edge, uint32_t *other);
    const int32_t *disagreement; // For each patch, its edges that disagree less those that are open.
    uint8_t *side;               // For each triangle: 0 until it is reached, then 1 or 2.
    index_array reached;
} two_sides;

// Floods from one triangle, sorting those that it reaches into two sides. Returns the side of less area.
static sunder_result flood_sides(two_sides *sides, uint32_t start, uint8_t *lesser_side)
{
    draft *work = sides->work;
    double areas[3] = {0};
    sides->reached.count = 0;
    sides->side[start] = 1;
    TRY(PUSH(work->memory, &sides->reached, start));
    for (uint32_t next = 0; next < sides->reached.count; next++) {
        uint32_t t = sides->reached.items[next];
        areas[sides->side[t]] += length(draft_normal(work, t));
        for (uint32_t half_edge = 3 * t, other; half_edge < 3 * t + 3; half_edge++) {
            crossing way = sides->cross_edge(sides, half_edge, &other);
            if (way == BLOCKED || sides->side[other / 3])
                continue;
            sides->side[other / 3] = way == SAME_SIDE ? sides->side[t] : sides->side[t] ^ 3;
            TRY(PUSH(work->memory, &sides->reached, other / 3));
        }
    }
    // Equal areas differ by rounding, which must not decide.
    *lesser_side = areas[1] < 0.999 * areas[2] ? 1 : 2;
    return SUNDER_OK;
}

// Two open shells may meet at an edge by chance, and flipping one would hide it. So a patch follows its
// neighbour only if most of its border disagrees, or it carries on in the same plane, or has no front.
static crossing cross_to_orient(const two_sides *sides, uint32_t half_edge, uint32_t *other)
{
    const draft *work = sides->work;
    *other = only_partner(work, half_edge);
    if (*other == NONE || agree(work, half_edge, *other))
        return *other == NONE ? BLOCKED : SAME_SIDE;
    for (int end = 0; end < 2; end++) {
        uint32_t t = (end ? *other : half_edge) / 3;
        if (sides->disagreement[work->triangles.items[t].body] >= 0 ||
            work->flags.items[t] & TRIANGLE_TWO_SIDED)
            return OTHER_SIDE;
    }
    return facing(work, half_edge, *other) < FOLD_COSINE ? OTHER_SIDE : BLOCKED;
}

static sunder_result orient_patches(draft *work)
{
    uint32_t patch_count;
    int32_t *disagreement;
    TRY(number_patches(work, &patch_count));
    TRY(ALLOCATE_ZERO(work->memory, disagreement, patch_count));
    for (uint32_t i = 0; i < work->twins.count; i++)
        if (work->twins.items[i] == NONE)
            disagreement[work->triangles.items[i / 3].body] += only_partner(work, i) != NONE ? 1 : -1;

    two_sides sides = {.work = work, .cross_edge = cross_to_orient, .disagreement = disagreement};
    index_array wrong = {0};
    TRY(ALLOCATE_ZERO(work->memory, sides.side, work->triangles.count));
    for (uint32_t start = 0; start < work->triangles.count; start++) {
        if (sides.side[start])
            continue;
        uint8_t minority;
        TRY(flood_sides(&sides, start, &minority));
        for (uint32_t i = 0; i < sides.reached.count; i++)
            if (sides.side[sides.reached.items[i]] == minority)
                TRY(PUSH(work->memory, &wrong, sides.reached.items[i]));
    }
    for (uint32_t i = 0; i < wrong.count; i++) {
        su_flip_triangle(work, wrong.items[i]);
        work->solid->report.flipped_triangles += !(work->flags.items[wrong.items[i]] & TRIANGLE_TWO_SIDED);
    }
    return su_link_edges(work);
}

// A patch that comes to an edge exactly twice, once each way, simply passes through it.
static sunder_result twin_within_patches(draft *work, key_value *ring, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        ring[i].key = work->triangles.items[ring[i].value / 3].body;
    TRY(su_sort(work->memory, ring, count));
    for (uint32_t first = 0, end; first < count; first = end) {
        end = run_end(ring, count, first);
        if (end - first == 2 && agree(work, ring[first].value, ring[first + 1].value))
            set_twins(work, ring[first].value, ring[first + 1].value);
    }
    return SUNDER_OK;
}

// Going round an edge, a half-edge that runs down opens a wedge of solid, and one that runs up closes it.
// They pair as brackets do.
static sunder_result twin_across_wedges(draft *work, key_value *ring, uint32_t count, index_array *open)
{
    for (uint32_t i = 0; i < count; i++) {
        double angle = su_angle_around_edge(work, ring[i].value);
        angle += runs_up(work, ring[i].value) ? -COINCIDENT_ANGLE : COINCIDENT_ANGLE;
        ring[i].key = double_sort_key(angle < 0 ? angle + 4 : angle >= 4 ? angle - 4 : angle);
    }
    TRY(su_sort(work->memory, ring, count));
    open->count = 0;
    for (uint32_t step = 0; step < 2 * count; step++) {
        uint32_t half_edge = ring[step % count].value;
        if (work->twins.items[half_edge] != NONE)
            continue;
        if (runs_up(work, half_edge) && open->count)
            set_twins(work, half_edge, open->items[--open->count]);
        else if (!runs_up(work, half_edge) && step < count)
            TRY(PUSH(work->memory, open, half_edge));
    }
    return SUNDER_OK;
}

static sunder_result twin_crowded_edges(draft *work)
{
    const uint32_t *rings = work->rings.items;
    key_value_array ring = {0};
    index_array open = {0};
    uint32_t patch_count;
    TRY(number_patches(work, &patch_count));
    for (uint32_t last = 0; last < work->rings.count; last++) {
        if (rings[last] >= last || only_partner(work, last) != NONE)
            continue;
        ring.count = 0;
        uint32_t half_edge = last;
        do {
            half_edge = rings[half_edge];
            TRY(PUSH(work->memory, &ring, (key_value){0, half_edge}));
        } while (half_edge != last);
        TRY(twin_within_patches(work, ring.items, ring.count));
        TRY(twin_across_wedges(work, ring.items, ring.count, &open));
    }
    return SUNDER_OK;
}

static sunder_result build_shells(draft *work)
{
    uint32_t count;
    TRY(twin_plain_edges(work));
    if (work->disagreeing_edges) {
        TRY(orient_patches(work));
        TRY(twin_plain_edges(work));
    }
    if (work->nonmanifold_edges)
        TRY(twin_crowded_edges(work));
    TRY(number_patches(work, &count));
    TRY(RESIZE(work->memory, &work->shells, count));
    return su_measure_shells(work);
}

static crossing cross_folds(const two_sides *sides, uint32_t half_edge, uint32_t *other)
{
    *other = sides->work->twins.items[half_edge];
    return facing(sides->work, half_edge, *other) < FOLD_COSINE ? OTHER_SIDE : SAME_SIDE;
}

// A sheet whose two sides are triangulated differently is a closed shell of no volume.
static sunder_result remove_backs_of_flat_shells(draft *work, uint32_t *removed)
{
    two_sides sides = {.work = work, .cross_edge = cross_folds};
    for (uint32_t index = 0; index < work->shells.count; index++) {
        const shell *flat = &work->shells.items[index];
        if (flat->open_edges || !encloses_nothing(flat, flat->volume))
            continue;
        if (!sides.side)
            TRY(ALLOCATE_ZERO(work->memory, sides.side, work->triangles.count));
        uint8_t back;
        TRY(flood_sides(&sides, *group_members(&work->shell_triangles, index), &back));
        for (uint32_t i = 0; i < sides.reached.count; i++) {
            uint32_t t = sides.reached.items[i];
            work->flags.items[t] |= sides.side[t] == back ? TRIANGLE_REMOVED : TRIANGLE_TWO_SIDED;
            *removed += sides.side[t] == back;
        }
    }
    return SUNDER_OK;
}

// Gives each shell its own copy of any vertex that an earlier one uses.
static sunder_result separate_shells(draft *work)
{
    struct {
        uint32_t shell, copy;
    } * latest;
    TRY(ALLOCATE_NONE(work->memory, latest, work->positions.count));
    for (uint32_t i = 0; i < work->triangles.count; i++) {
        solid_triangle *t = &work->triangles.items[work->shell_triangles.members[i]];
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = t->vertices[k];
            if (latest[vertex].shell == NONE) {
                latest[vertex].copy = vertex;
            } else if (latest[vertex].shell != t->body) {
                dvec3 position = work->positions.items[vertex];
                latest[vertex].copy = work->positions.count;
                TRY(PUSH(work->memory, &work->positions, position));
            }
            latest[vertex].shell = t->body;
            t->vertices[k] = latest[vertex].copy;
        }
    }
    su_free(work->memory, latest);
    return SUNDER_OK;
}

sunder_result su_find_shells(draft *work)
{
    uint32_t removed = 0;
    TRY(build_shells(work));
    if (!work->sound)
        TRY(remove_backs_of_flat_shells(work, &removed));
    if (removed) {
        work->solid->report.doubled_triangles += removed;
        TRY(su_link_edges(work));
        TRY(build_shells(work));
    }
    su_free(work->memory, work->rings.items);
    work->rings = (index_array){0};
    return work->shells.count > 1 ? separate_shells(work) : SUNDER_OK;
}
