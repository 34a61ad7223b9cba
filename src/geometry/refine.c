// Subdivides caps. An outline edge is halved by a rule that depends only on that edge, so all caps that share
// it agree. Inner edges are halved in passes, and Lawson's flips keep the triangles Delaunay.
#include "geometry/dissect.h"

#include "base/map.h"

// Each pass halves the edges that are longer than this fraction of the previous pass's limit.
#define PASS_FRACTION 0.7

enum {
    FINAL_PASSES = 2,
    // Only a safeguard: on a valid cap the flips end by themselves.
    FLIPS_PER_EDGE = 64
};

typedef struct cap_refiner {
    dissection *result;
    arena *scratch;
    map midpoints;       // From an outline edge to the point that halves it.
    index_array corners; // Three for each triangle of every cap; half-edge `i` starts at corner `i`.
    index_array twins;   // NONE on an outline.
    uint32_t *starts;    // Each cap's first corner, and then the number of corners.

    dvec3 normal; // Of the current cap.
    map edges;
    index_array edges_to_check;
} cap_refiner;

static uint64_t undirected_edge_key(uint32_t a, uint32_t b)
{
    return pair_key(min_u32(a, b), max_u32(a, b));
}

static dvec3 half_edge_position(const cap_refiner *refiner, uint32_t half_edge)
{
    return point_position(refiner->result, refiner->corners.items[half_edge]);
}

static double half_edge_length_squared(const cap_refiner *refiner, uint32_t half_edge)
{
    return distance_squared(half_edge_position(refiner, half_edge),
                            half_edge_position(refiner, next_half_edge(half_edge)));
}

static void pair_half_edges(cap_refiner *refiner, uint32_t half_edge, uint32_t twin)
{
    refiner->twins.items[half_edge] = twin;
    if (twin != NONE)
        refiner->twins.items[twin] = half_edge;
}

// Appends a cap's triangles to `corners`, and pairs their half-edges.
static sunder_result load_cap(cap_refiner *refiner, const cap *face)
{
    uint32_t first = refiner->corners.count;
    refiner->normal = face->normal;
    TRY(EXTEND(refiner->scratch, &refiner->corners, face->index_count));
    TRY(EXTEND(refiner->scratch, &refiner->twins, face->index_count));
    TRY(map_reset(refiner->scratch, &refiner->edges, 2 * (size_t)face->index_count));
    uint32_t *corners = refiner->corners.items;
    memcpy(corners + first, refiner->result->cap_indices.items + face->first_index,
           face->index_count * sizeof *corners);
    for (uint32_t i = first; i < refiner->corners.count; i++) {
        uint32_t *waiting = map_at(&refiner->edges, pair_key(corners[next_half_edge(i)], corners[i]));
        pair_half_edges(refiner, i, *waiting);
        if (*waiting == NONE)
            *map_at(&refiner->edges, pair_key(corners[i], corners[next_half_edge(i)])) = i;
        else
            *waiting = NONE;
    }
    return SUNDER_OK;
}

// Whether the angles that face an edge add up to more than half a turn, and the other diagonal lies inside.
static bool should_flip_edge(const cap_refiner *refiner, uint32_t half_edge, uint32_t twin)
{
    dvec3 a = half_edge_position(refiner, half_edge), b = half_edge_position(refiner, twin);
    dvec3 c = half_edge_position(refiner, previous_half_edge(half_edge)),
          d = half_edge_position(refiner, previous_half_edge(twin));
    double sine = dot(refiner->normal, area_normal(c, a, b)) * dot(sub(a, d), sub(b, d)) +
                  dot(refiner->normal, area_normal(d, b, a)) * dot(sub(a, c), sub(b, c));
    return sine < -1e-9 * square(distance_squared(a, b)) && dot(refiner->normal, area_normal(a, d, c)) > 0 &&
           dot(refiner->normal, area_normal(b, c, d)) > 0;
}

static sunder_result flip_to_delaunay(cap_refiner *refiner, uint32_t first)
{
    uint32_t *corners = refiner->corners.items, *twins = refiner->twins.items;
    index_array *stack = &refiner->edges_to_check;
    TRY(RESIZE(refiner->scratch, stack, refiner->corners.count - first));
    for (uint32_t i = 0; i < stack->count; i++)
        stack->items[i] = first + i;
    for (size_t budget = (size_t)FLIPS_PER_EDGE * stack->count; budget && stack->count;) {
        uint32_t edge = stack->items[--stack->count], twin = twins[edge];
        if (twin == NONE || !should_flip_edge(refiner, edge, twin))
            continue;
        budget--;
        uint32_t before = previous_half_edge(edge), beyond = previous_half_edge(twin);
        uint32_t outer_before = twins[before], outer_beyond = twins[beyond];
        corners[edge] = corners[beyond];
        corners[twin] = corners[before];
        pair_half_edges(refiner, edge, outer_beyond);
        pair_half_edges(refiner, twin, outer_before);
        pair_half_edges(refiner, before, beyond);
        const uint32_t around[4] = {edge, next_half_edge(edge), twin, next_half_edge(twin)};
        for (int i = 0; i < 4; i++)
            TRY(PUSH(refiner->scratch, stack, around[i]));
    }
    return SUNDER_OK;
}

// Ends a half-edge at `middle`, and adds a triangle whose first half-edge is the rest of it.
static sunder_result split_triangle(cap_refiner *refiner, uint32_t half_edge, uint32_t middle)
{
    uint32_t added = refiner->corners.count, next = next_half_edge(half_edge);
    TRY(EXTEND(refiner->scratch, &refiner->corners, 3u));
    TRY(EXTEND(refiner->scratch, &refiner->twins, 3u));
    uint32_t *corners = refiner->corners.items;
    corners[added] = middle;
    corners[added + 1] = corners[next];
    corners[added + 2] = corners[previous_half_edge(half_edge)];
    corners[next] = middle;
    pair_half_edges(refiner, added, NONE);
    pair_half_edges(refiner, added + 1, refiner->twins.items[next]);
    pair_half_edges(refiner, added + 2, next);
    return SUNDER_OK;
}

static sunder_result halve_edge(cap_refiner *refiner, uint32_t half_edge)
{
    dissection *result = refiner->result;
    uint32_t from = refiner->corners.items[half_edge], to = refiner->corners.items[next_half_edge(half_edge)];
    uint32_t twin = refiner->twins.items[half_edge], middle = next_point_id(result),
             added = refiner->corners.count;
    if (twin == NONE) {
        TRY(map_reserve(refiner->scratch, &refiner->midpoints, 1));
        middle = *map_at_or(&refiner->midpoints, undirected_edge_key(from, to), middle);
    }
    if (middle == next_point_id(result)) {
        dvec3 position = scale(add(point_position(result, from), point_position(result, to)), 0.5);
        TRY(PUSH(result->memory, &result->points,
                 (cut_point){position, .merged = middle, .half_edge = NONE}));
    }
    TRY(split_triangle(refiner, half_edge, middle));
    if (twin == NONE)
        return SUNDER_OK;
    TRY(split_triangle(refiner, twin, middle));
    pair_half_edges(refiner, half_edge, added + 3);
    pair_half_edges(refiner, twin, added);
    return SUNDER_OK;
}

static sunder_result refine_cap(cap_refiner *refiner, const cap *face, double longest)
{
    uint32_t first = refiner->corners.count;
    double limit = 0;
    TRY(load_cap(refiner, face));
    for (uint32_t i = first; i < refiner->corners.count; i++) {
        while (refiner->twins.items[i] == NONE && half_edge_length_squared(refiner, i) > square(longest))
            TRY(halve_edge(refiner, i));
        limit = maximum(limit, half_edge_length_squared(refiner, i));
    }
    limit = sqrt(limit);
    for (int passes = FINAL_PASSES; passes; passes -= limit == longest) {
        TRY(flip_to_delaunay(refiner, first));
        limit = maximum(PASS_FRACTION * limit, longest);
        for (uint32_t i = first, end = refiner->corners.count; i < end; i++)
            if (refiner->twins.items[i] < i && half_edge_length_squared(refiner, i) > square(limit))
                TRY(halve_edge(refiner, i));
    }
    return flip_to_delaunay(refiner, first);
}

// Adds a facet, and splits it wherever a neighbouring cap split their shared edge.
static sunder_result add_split_facet(cap_refiner *refiner, facet whole)
{
    for (int k = 0; k < 3; k++) {
        uint32_t middle =
            map_get(&refiner->midpoints, undirected_edge_key(whole.points[k], whole.points[(k + 1) % 3]));
        if (middle == NONE)
            continue;
        facet rest = whole;
        whole.points[k] = rest.points[(k + 1) % 3] = middle;
        TRY(add_split_facet(refiner, rest));
        return add_split_facet(refiner, whole);
    }
    return PUSH(refiner->result->memory, &refiner->result->facets, whole);
}

static sunder_result rebuild_piece(cap_refiner *refiner, uint32_t index, const facet *old,
                                   const double *longest)
{
    dissection *result = refiner->result;
    cell_piece *piece = &result->pieces.items[index];
    uint32_t first = result->facets.count;
    for (uint32_t i = piece->first_facet; i < piece->first_facet + piece->facet_count; i++) {
        const cap *face = facet_cap(result, &old[i]);
        if (!face || longest[face - result->caps.items] == 0) {
            TRY(add_split_facet(refiner, old[i]));
            continue;
        }
        const uint32_t *starts = &refiner->starts[face - result->caps.items];
        uint32_t side = face->pieces[1] == index, *corners = refiner->corners.items;
        for (const uint32_t *v = corners + starts[0]; v < corners + starts[1]; v += 3)
            TRY(PUSH(result->memory, &result->facets,
                     (facet){{v[0], v[1 + side], v[2 - side]}, old[i].source}));
        i += face->index_count / 3 - 1;
    }
    piece->first_facet = first;
    piece->facet_count = result->facets.count - first;
    return SUNDER_OK;
}

static sunder_result refine_all_caps(cap_refiner *refiner, const double *longest)
{
    dissection *result = refiner->result;
    TRY(ALLOCATE_ZERO(refiner->scratch, refiner->starts, (size_t)result->caps.count + 1));
    TRY(map_reset(refiner->scratch, &refiner->midpoints, 0));
    for (uint32_t i = 0; i < result->caps.count; i++) {
        if (longest[i] > 0 && result->caps.items[i].index_count)
            TRY(refine_cap(refiner, &result->caps.items[i], longest[i]));
        refiner->starts[i + 1] = refiner->corners.count;
        result->caps.items[i].fan = false;
    }
    const facet *old = result->facets.items;
    memset(&result->facets, 0, sizeof result->facets);
    for (uint32_t i = 0; i < result->pieces.count; i++)
        TRY(rebuild_piece(refiner, i, old, longest));
    return SUNDER_OK;
}

sunder_result su_refine_caps(dissection *result, const double *longest)
{
    arena scratch = arena_like(result->memory);
    cap_refiner refiner = {.result = result, .scratch = &scratch};
    return release_after(&scratch, refine_all_caps(&refiner, longest));
}
