// Subdivides caps. An outline edge is halved by a rule that depends only on that edge, so all caps that share
// it agree. Inner edges are halved in passes, and Lawson's flips keep the triangles Delaunay.
#include "geometry/cap_mesh.h"

// Each pass halves the edges that are longer than this fraction of the previous pass's limit.
#define PASS_FRACTION 0.7

#define FINAL_PASSES 2

typedef struct cap_refiner {
    dissection *result;
    arena *scratch;
    map midpoints;    // From an outline edge to the point that halves it.
    cap_mesh mesh;    // Of every cap.
    uint32_t *starts; // Each cap's first corner, and then the number of corners.
} cap_refiner;

static uint64_t undirected_edge_key(uint32_t a, uint32_t b)
{
    return pair_key(min_u32(a, b), max_u32(a, b));
}

static sunder_result halve_edge(cap_refiner *refiner, uint32_t half_edge)
{
    dissection *result = refiner->result;
    const uint32_t *corners = refiner->mesh.corners.items;
    uint32_t from = corners[half_edge], to = corners[next_half_edge(half_edge)],
             middle = next_point_id(result);
    if (refiner->mesh.twins.items[half_edge] == NONE) {
        TRY(map_reserve(refiner->scratch, &refiner->midpoints, 1));
        middle = *map_at_or(&refiner->midpoints, undirected_edge_key(from, to), middle);
    }
    if (middle == next_point_id(result))
        TRY(append_cut_point(result,
                             scale(add(point_position(result, from), point_position(result, to)), 0.5)));
    return su_split_cap_edge(&refiner->mesh, half_edge, middle);
}

static sunder_result refine_cap(cap_refiner *refiner, const cap *face, double longest)
{
    uint32_t first = refiner->mesh.corners.count;
    double limit = 0;
    TRY(su_load_cap(&refiner->mesh, refiner->result, face));
    for (uint32_t i = first; i < refiner->mesh.corners.count; i++) {
        while (refiner->mesh.twins.items[i] == NONE &&
               half_edge_length_squared(&refiner->mesh, i) > square(longest))
            TRY(halve_edge(refiner, i));
        limit = maximum(limit, half_edge_length_squared(&refiner->mesh, i));
    }
    limit = sqrt(limit);
    for (int passes = FINAL_PASSES; passes; passes -= limit == longest) {
        TRY(su_flip_to_delaunay(&refiner->mesh, first));
        limit = maximum(PASS_FRACTION * limit, longest);
        for (uint32_t i = first, end = refiner->mesh.corners.count; i < end; i++)
            if (refiner->mesh.twins.items[i] < i &&
                half_edge_length_squared(&refiner->mesh, i) > square(limit))
                TRY(halve_edge(refiner, i));
    }
    return su_flip_to_delaunay(&refiner->mesh, first);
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
        uint32_t side = face->pieces[1] == index, *corners = refiner->mesh.corners.items;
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
        refiner->starts[i + 1] = refiner->mesh.corners.count;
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
    cap_refiner refiner = {
        .result = result, .scratch = &scratch, .mesh = {.points = result, .scratch = &scratch}};
    return release_after(&scratch, refine_all_caps(&refiner, longest));
}
