// Shuts cracks between open edges: welds vertices that miss each other by a hair, and splits an edge
// where a vertex lies on it. Closed surface is never touched.
#include "geometry/repair/draft.h"

// The widest crack, as a share of the model's size: about what six printed digits lose.
#define CRACK_WIDTH 1e-5

typedef struct seams {
    draft *work;
    index_array vertices; // Those on open edges.
    // For each of them. Beside a short edge the tolerance is less than a crack's width, to keep fine detail.
    ARRAY(weld_candidate) candidates;
    box_tree tree;
} seams;

static sunder_result list_open_vertices(seams *open)
{
    draft *work = open->work;
    uint32_t *places;
    TRY(ALLOCATE_NONE(work->memory, places, work->positions.count));
    open->vertices.count = open->candidates.count = 0;
    for (uint32_t half_edge = 0; half_edge < work->rings.count; half_edge++) {
        if (work->rings.items[half_edge] != half_edge)
            continue;
        uint32_t ends[2] = {start_of(work->triangles.items, half_edge),
                            end_of(work->triangles.items, half_edge)};
        double size = length(sub(work->positions.items[ends[0]], work->positions.items[ends[1]]));
        for (int i = 0; i < 2; i++) {
            if (places[ends[i]] == NONE) {
                places[ends[i]] = open->vertices.count;
                TRY(PUSH(work->memory, &open->vertices, ends[i]));
                TRY(PUSH(work->memory, &open->candidates,
                         (weld_candidate){work->positions.items[ends[i]],
                                          CRACK_WIDTH * box_max_extent(work->bounds)}));
            }
            weld_candidate *candidate = &open->candidates.items[places[ends[i]]];
            candidate->tolerance = minimum(candidate->tolerance, size / 8);
        }
    }
    su_free(work->memory, places);
    su_free(work->memory, open->tree.nodes);
    return su_build_weld_tree(work->memory, open->candidates.items, open->candidates.count, &open->tree);
}

static sunder_result weld_near_vertices(seams *open, uint32_t *welded)
{
    draft *work = open->work;
    uint32_t *targets, *chosen;
    TRY(ALLOCATE_NONE(work->memory, targets, work->positions.count));
    TRY(ALLOCATE(work->memory, chosen, open->vertices.count));
    *welded = su_weld_near_points(&open->tree, open->candidates.items, open->candidates.count, chosen);
    for (uint32_t i = 0; i < open->vertices.count; i++)
        targets[open->vertices.items[i]] = open->vertices.items[chosen[i]];
    su_free(work->memory, chosen);
    for (uint32_t t = 0; *welded && t < work->triangles.count; t++) {
        uint32_t *v = work->triangles.items[t].vertices;
        for (int k = 0; k < 3; k++)
            v[k] = targets[v[k]] == NONE ? v[k] : targets[v[k]];
    }
    su_free(work->memory, targets);
    return SUNDER_OK;
}

static double share_along(const draft *work, uint32_t half_edge, uint32_t vertex)
{
    const dvec3 *positions = work->positions.items;
    dvec3 from = positions[start_of(work->triangles.items, half_edge)];
    dvec3 step = sub(positions[end_of(work->triangles.items, half_edge)], from);
    return dot(sub(positions[vertex], from), step) / length_squared(step);
}

// Lists the open vertices that lie on a half-edge, from its end back to its start.
static sunder_result find_junctions(const seams *open, uint32_t half_edge, key_value_array *junctions)
{
    const draft *work = open->work;
    const solid_triangle *triangles = work->triangles.items;
    dvec3 ends[2] = {work->positions.items[start_of(triangles, half_edge)],
                     work->positions.items[end_of(triangles, half_edge)]};
    uint32_t far_vertex = start_of(triangles, previous_half_edge(half_edge));
    junctions->count = 0;
    for (box_search near = search_boxes(&open->tree, box_of_points(ends, 2)); next_box(&near);) {
        uint32_t found = open->vertices.items[near.item];
        dvec3 position = work->positions.items[found];
        double t = share_along(work, half_edge, found),
               reach = square(open->candidates.items[near.item].tolerance);
        if (t > 0 && t < 1 && found != far_vertex &&
            distance_squared(position, lerp(ends[0], ends[1], t)) <= reach &&
            distance_squared(position, ends[0]) > reach && distance_squared(position, ends[1]) > reach)
            TRY(PUSH(work->memory, junctions, (key_value){double_sort_key(-t), found}));
    }
    return su_sort(work->memory, junctions->items, junctions->count);
}

// The triangle keeps the start of the half-edge; a new one takes its end, and the half-edge after it.
static sunder_result split_edge(draft *work, uint32_t half_edge, uint32_t vertex)
{
    uint32_t floats = work->solid->layout.floats, k = half_edge % 3, next = (k + 1) % 3;
    solid_triangle *kept = &work->triangles.items[half_edge / 3], added = *kept;
    TRY(RESERVE(work->memory, &work->attributes, floats));
    const float *from = work->attributes.items + (size_t)kept->corners[k] * floats;
    const float *to = work->attributes.items + (size_t)kept->corners[next] * floats;
    float t = (float)share_along(work, half_edge, vertex);
    float *record = work->attributes.items + work->attributes.count;
    for (uint32_t i = 0; i < floats; i++)
        record[i] = from[i] * (1 - t) + to[i] * t;
    store3(record, normalize(load3(record)));

    // NOLINTBEGIN(clang-analyzer-core.DivideZero): every layout has a normal.
    kept->vertices[next] = added.vertices[k] = vertex;
    kept->corners[next] = added.corners[k] = work->attributes.count / floats;
    // NOLINTEND(clang-analyzer-core.DivideZero)
    work->attributes.count += floats;
    return su_add_triangle(work, added, work->flags.items[half_edge / 3]);
}

static sunder_result stitch_junctions(const seams *open, uint32_t *stitched)
{
    draft *work = open->work;
    key_value_array junctions = {0};
    for (uint32_t t = 0; 3 * t < work->rings.count; t++) {
        uint32_t holders[3] = {t, t, t}; // The triangle that each of the original edges is now part of.
        for (uint32_t k = 0; k < 3; k++) {
            if (work->rings.items[3 * t + k] != 3 * t + k)
                continue;
            uint32_t half_edge = 3 * holders[k] + k;
            TRY(find_junctions(open, half_edge, &junctions));
            if (junctions.count && k < 2 && holders[k + 1] == holders[k])
                holders[k + 1] = work->triangles.count;
            for (uint32_t i = 0; i < junctions.count; i++)
                TRY(split_edge(work, half_edge, junctions.items[i].value));
            *stitched += junctions.count;
        }
    }
    return SUNDER_OK;
}

sunder_result su_mend_seams(draft *work)
{
    if (!work->boundary_edges)
        return SUNDER_OK;
    seams open = {.work = work};
    uint32_t welded = 0, stitched = 0;
    TRY(list_open_vertices(&open));
    TRY(weld_near_vertices(&open, &welded));
    if (welded) {
        TRY(su_link_edges(work));
        TRY(su_remove_doubles(work));
        TRY(list_open_vertices(&open));
    }
    TRY(stitch_junctions(&open, &stitched));
    su_free(work->memory, open.tree.nodes);
    work->solid->report.welded_vertices += welded;
    work->solid->report.stitched_junctions += stitched;
    return stitched ? su_link_edges(work) : SUNDER_OK;
}
