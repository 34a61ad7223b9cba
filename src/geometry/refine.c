// A cap's outline is halved by a rule that depends on each edge alone, so all that share the edge agree.
// Inside, long edges are halved in passes, and Lawson's flips keep the triangles Delaunay.
#include "geometry/refine.h"

#include "base/map.h"

// Each pass halves the edges above this share of the last one's limit.
#define PASS_SHARE 0.7

enum {
    FINAL_PASSES = 2,
    // Flips end by themselves on any sound cap.
    FLIPS_PER_EDGE = 64
};

typedef struct index_range {
    uint32_t first, end;
} index_range;

typedef struct refiner {
    dissection *parts;
    arena *scratch;
    map middles;         // Of the edges of outlines.
    index_array corners; // Three for each triangle of every cap; half-edge `i` starts at corner `i`.
    index_array twins;   // NONE on an outline.
    index_range *ranges; // Of corners, for each cap.

    dvec3 normal; // Of the cap in hand.
    map edges;
    index_array suspects;
} refiner;

static uint64_t either_way(uint32_t a, uint32_t b)
{
    return pair_key(min_u32(a, b), max_u32(a, b));
}

static dvec3 start_position(const refiner *fine, uint32_t half_edge)
{
    return point_position(fine->parts, fine->corners.items[half_edge]);
}

static double squared_length(const refiner *fine, uint32_t half_edge)
{
    return distance_squared(start_position(fine, half_edge), start_position(fine, next_half_edge(half_edge)));
}

static void pair_half_edges(refiner *fine, uint32_t half_edge, uint32_t twin)
{
    fine->twins.items[half_edge] = twin;
    if (twin != NONE)
        fine->twins.items[twin] = half_edge;
}

static sunder_result load_cap(refiner *fine, const cap *face)
{
    uint32_t first = fine->corners.count;
    fine->normal = face->normal;
    TRY(EXTEND(fine->scratch, &fine->corners, face->index_count));
    TRY(EXTEND(fine->scratch, &fine->twins, face->index_count));
    TRY(map_reset(fine->scratch, &fine->edges, 2 * (size_t)face->index_count));
    uint32_t *corners = fine->corners.items;
    memcpy(corners + first, fine->parts->cap_indices.items + face->first_index,
           face->index_count * sizeof *corners);
    for (uint32_t i = first; i < fine->corners.count; i++) {
        uint32_t *waiting = map_at(&fine->edges, pair_key(corners[next_half_edge(i)], corners[i]));
        pair_half_edges(fine, i, *waiting);
        if (*waiting == NONE)
            *map_at(&fine->edges, pair_key(corners[i], corners[next_half_edge(i)])) = i;
        else
            *waiting = NONE;
    }
    return SUNDER_OK;
}

// Whether the angles that face an edge add up to more than half a turn, and the other diagonal lies inside.
static bool wants_flip(const refiner *fine, uint32_t half_edge, uint32_t twin)
{
    dvec3 a = start_position(fine, half_edge), b = start_position(fine, twin);
    dvec3 c = start_position(fine, previous_half_edge(half_edge)),
          d = start_position(fine, previous_half_edge(twin));
    double sine = dot(fine->normal, area_normal(c, a, b)) * dot(sub(a, d), sub(b, d)) +
                  dot(fine->normal, area_normal(d, b, a)) * dot(sub(a, c), sub(b, c));
    return sine < -1e-9 * square(distance_squared(a, b)) && dot(fine->normal, area_normal(a, d, c)) > 0 &&
           dot(fine->normal, area_normal(b, c, d)) > 0;
}

static sunder_result flip_edges(refiner *fine, uint32_t first)
{
    uint32_t *corners = fine->corners.items, *twins = fine->twins.items;
    TRY(RESIZE(fine->scratch, &fine->suspects, fine->corners.count - first));
    for (uint32_t i = 0; i < fine->suspects.count; i++)
        fine->suspects.items[i] = first + i;
    for (size_t budget = (size_t)FLIPS_PER_EDGE * fine->suspects.count; budget && fine->suspects.count;) {
        uint32_t own = fine->suspects.items[--fine->suspects.count], twin = twins[own];
        if (twin == NONE || !wants_flip(fine, own, twin))
            continue;
        budget--;
        uint32_t before = previous_half_edge(own), beyond = previous_half_edge(twin);
        uint32_t outer_before = twins[before], outer_beyond = twins[beyond];
        corners[own] = corners[beyond];
        corners[twin] = corners[before];
        pair_half_edges(fine, own, outer_beyond);
        pair_half_edges(fine, twin, outer_before);
        pair_half_edges(fine, before, beyond);
        const uint32_t around[4] = {own, next_half_edge(own), twin, next_half_edge(twin)};
        for (int i = 0; i < 4; i++)
            TRY(PUSH(fine->scratch, &fine->suspects, around[i]));
    }
    return SUNDER_OK;
}

// Ends a half-edge at `middle`, and adds a triangle whose first half-edge is the rest of it.
static sunder_result split_triangle(refiner *fine, uint32_t half_edge, uint32_t middle)
{
    uint32_t added = fine->corners.count, next = next_half_edge(half_edge);
    TRY(EXTEND(fine->scratch, &fine->corners, 3u));
    TRY(EXTEND(fine->scratch, &fine->twins, 3u));
    uint32_t *corners = fine->corners.items;
    corners[added] = middle;
    corners[added + 1] = corners[next];
    corners[added + 2] = corners[previous_half_edge(half_edge)];
    corners[next] = middle;
    pair_half_edges(fine, added, NONE);
    pair_half_edges(fine, added + 1, fine->twins.items[next]);
    pair_half_edges(fine, added + 2, next);
    return SUNDER_OK;
}

static sunder_result halve_edge(refiner *fine, uint32_t half_edge)
{
    dissection *parts = fine->parts;
    uint32_t twin = fine->twins.items[half_edge], middle = next_point_id(parts), added = fine->corners.count;
    if (twin == NONE) {
        TRY(map_reserve(fine->scratch, &fine->middles, 1));
        middle = *map_at_or(
            &fine->middles,
            either_way(fine->corners.items[half_edge], fine->corners.items[next_half_edge(half_edge)]),
            middle);
    }
    if (middle == next_point_id(parts)) {
        dvec3 sum = add(start_position(fine, half_edge), start_position(fine, next_half_edge(half_edge)));
        TRY(PUSH(parts->memory, &parts->points,
                 (cut_point){scale(sum, 0.5), .merged = middle, .half_edge = NONE}));
    }
    TRY(split_triangle(fine, half_edge, middle));
    if (twin == NONE)
        return SUNDER_OK;
    TRY(split_triangle(fine, twin, middle));
    pair_half_edges(fine, half_edge, added + 3);
    pair_half_edges(fine, twin, added);
    return SUNDER_OK;
}

static sunder_result refine_cap(refiner *fine, const cap *face, double longest)
{
    uint32_t first = fine->corners.count;
    double limit = 0;
    TRY(load_cap(fine, face));
    for (uint32_t i = first; i < fine->corners.count; i++) {
        while (fine->twins.items[i] == NONE && squared_length(fine, i) > square(longest))
            TRY(halve_edge(fine, i));
        limit = maximum(limit, squared_length(fine, i));
    }
    limit = sqrt(limit);
    for (int passes = FINAL_PASSES; passes; passes -= limit == longest) {
        TRY(flip_edges(fine, first));
        limit = maximum(PASS_SHARE * limit, longest);
        for (uint32_t i = first, end = fine->corners.count; i < end; i++)
            if (fine->twins.items[i] < i && squared_length(fine, i) > square(limit))
                TRY(halve_edge(fine, i));
    }
    return flip_edges(fine, first);
}

// Adds a facet, split wherever a cap beside it is.
static sunder_result add_matching(refiner *fine, facet whole)
{
    for (int k = 0; k < 3; k++) {
        uint32_t middle = map_get(&fine->middles, either_way(whole.points[k], whole.points[(k + 1) % 3]));
        if (middle == NONE)
            continue;
        facet rest = whole;
        whole.points[k] = rest.points[(k + 1) % 3] = middle;
        TRY(add_matching(fine, rest));
        return add_matching(fine, whole);
    }
    return PUSH(fine->parts->memory, &fine->parts->facets, whole);
}

static sunder_result rebuild_piece(refiner *fine, uint32_t index, const facet *old, const double *longest)
{
    dissection *parts = fine->parts;
    cell_piece *part = &parts->pieces.items[index];
    uint32_t first = parts->facets.count;
    for (uint32_t i = part->first_facet; i < part->first_facet + part->facet_count; i++) {
        const cap *face = cap_of(parts, &old[i]);
        if (!face || longest[face - parts->caps.items] == 0) {
            TRY(add_matching(fine, old[i]));
            continue;
        }
        index_range range = fine->ranges[face - parts->caps.items];
        uint32_t side = face->pieces[1] == index;
        for (const uint32_t *v = fine->corners.items + range.first; v < fine->corners.items + range.end;
             v += 3)
            TRY(PUSH(parts->memory, &parts->facets,
                     (facet){{v[0], v[1 + side], v[2 - side]}, old[i].source}));
        i += face->index_count / 3 - 1;
    }
    part->first_facet = first;
    part->facet_count = parts->facets.count - first;
    return SUNDER_OK;
}

static sunder_result refine(refiner *fine, const double *longest)
{
    dissection *parts = fine->parts;
    TRY(ALLOCATE(fine->scratch, fine->ranges, parts->caps.count));
    TRY(map_reset(fine->scratch, &fine->middles, 0));
    for (uint32_t i = 0; i < parts->caps.count; i++) {
        fine->ranges[i].first = fine->corners.count;
        if (longest[i] > 0 && parts->caps.items[i].index_count)
            TRY(refine_cap(fine, &parts->caps.items[i], longest[i]));
        fine->ranges[i].end = fine->corners.count;
        parts->caps.items[i].fan = false;
    }
    const facet *old = parts->facets.items;
    memset(&parts->facets, 0, sizeof parts->facets);
    for (uint32_t i = 0; i < parts->pieces.count; i++)
        TRY(rebuild_piece(fine, i, old, longest));
    return SUNDER_OK;
}

sunder_result su_refine_caps(dissection *parts, const double *longest)
{
    arena scratch = arena_like(parts->memory);
    refiner fine = {.parts = parts, .scratch = &scratch};
    return release_after(&scratch, refine(&fine, longest));
}
