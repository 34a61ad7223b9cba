// Closes cracks between open edges. It welds vertices that nearly coincide, and splits an edge where a vertex
// lies on it (a T-junction). Closed surface is never touched.
#include "geometry/repair/repair_mesh.h"

// The widest crack, as a fraction of the model's size. Printing six digits loses about this much.
#define CRACK_WIDTH 1e-5

typedef struct crack_closer {
    repair_mesh *mesh;
    index_array vertices; // Those on open edges.
    // For each of them. Beside a short edge the tolerance is less than a crack's width, to keep fine detail.
    ARRAY(weld_candidate) candidates;
    box_tree tree;
} crack_closer;

static sunder_result list_open_vertices(crack_closer *cracks)
{
    repair_mesh *mesh = cracks->mesh;
    const dvec3 *positions = mesh->positions.items;
    double width = CRACK_WIDTH * box_max_extent(mesh->bounds);
    uint32_t *slots;
    TRY(ALLOCATE_NONE(mesh->memory, slots, mesh->positions.count));
    cracks->vertices.count = cracks->candidates.count = 0;
    for (uint32_t half_edge = 0; half_edge < mesh->edge_rings.count; half_edge++) {
        if (mesh->edge_rings.items[half_edge] != half_edge)
            continue;
        uint32_t ends[2] = {start_vertex(mesh, half_edge), end_vertex(mesh, half_edge)};
        double size = length(sub(positions[ends[0]], positions[ends[1]]));
        for (int i = 0; i < 2; i++) {
            if (slots[ends[i]] == NONE) {
                slots[ends[i]] = cracks->vertices.count;
                TRY(PUSH(mesh->memory, &cracks->vertices, ends[i]));
                TRY(PUSH(mesh->memory, &cracks->candidates, (weld_candidate){positions[ends[i]], width}));
            }
            weld_candidate *candidate = &cracks->candidates.items[slots[ends[i]]];
            candidate->tolerance = minimum(candidate->tolerance, size / 8);
        }
    }
    su_free(mesh->memory, slots);
    su_free(mesh->memory, cracks->tree.nodes);
    return su_build_weld_tree(mesh->memory, cracks->candidates.items, cracks->candidates.count,
                              &cracks->tree);
}

static sunder_result weld_open_vertices(crack_closer *cracks, uint32_t *welded)
{
    repair_mesh *mesh = cracks->mesh;
    uint32_t *targets, *chosen;
    TRY(sets_create(mesh->memory, &targets, mesh->positions.count));
    TRY(ALLOCATE(mesh->memory, chosen, cracks->vertices.count));
    *welded = su_weld_near_points(&cracks->tree, cracks->candidates.items, cracks->candidates.count, chosen);
    for (uint32_t i = 0; i < cracks->vertices.count; i++)
        targets[cracks->vertices.items[i]] = cracks->vertices.items[chosen[i]];
    su_free(mesh->memory, chosen);
    su_replace_vertices(mesh, targets);
    su_free(mesh->memory, targets);
    return SUNDER_OK;
}

static double fraction_along_half_edge(const repair_mesh *mesh, uint32_t half_edge, uint32_t vertex)
{
    const dvec3 *positions = mesh->positions.items;
    dvec3 from = positions[start_vertex(mesh, half_edge)];
    dvec3 step = sub(positions[end_vertex(mesh, half_edge)], from);
    return dot(sub(positions[vertex], from), step) / length_squared(step);
}

// Lists the open vertices that lie on a half-edge, from its end back to its start.
static sunder_result find_t_junctions(const crack_closer *cracks, uint32_t half_edge,
                                      key_value_array *junctions)
{
    const repair_mesh *mesh = cracks->mesh;
    const dvec3 *positions = mesh->positions.items;
    dvec3 ends[2] = {positions[start_vertex(mesh, half_edge)], positions[end_vertex(mesh, half_edge)]};
    junctions->count = 0;
    for (box_search near = search_boxes(&cracks->tree, box_of_points(ends, 2)); next_box(&near);) {
        uint32_t found = cracks->vertices.items[near.item];
        dvec3 position = positions[found];
        double t = fraction_along_half_edge(mesh, half_edge, found),
               tolerance_squared = square(cracks->candidates.items[near.item].tolerance);
        if (t > 0 && t < 1 && found != opposite_vertex(mesh, half_edge) &&
            distance_squared(position, lerp(ends[0], ends[1], t)) <= tolerance_squared &&
            distance_squared(position, ends[0]) > tolerance_squared &&
            distance_squared(position, ends[1]) > tolerance_squared)
            TRY(PUSH(mesh->memory, junctions, (key_value){double_sort_key(-t), found}));
    }
    return su_sort(mesh->memory, junctions->items, junctions->count);
}

// Splits a half-edge at a vertex. Its triangle keeps the start; a new one takes the end and the next edge.
static sunder_result split_open_edge(repair_mesh *mesh, uint32_t half_edge, uint32_t vertex)
{
    uint32_t floats = mesh->solid->layout.floats, k = half_edge % 3, next = (k + 1) % 3;
    solid_triangle *kept = &mesh->triangles.items[half_edge / 3], added = *kept;
    TRY(RESERVE(mesh->memory, &mesh->attributes, floats));
    const float *from = mesh->attributes.items + (size_t)kept->corners[k] * floats;
    const float *to = mesh->attributes.items + (size_t)kept->corners[next] * floats;
    float t = (float)fraction_along_half_edge(mesh, half_edge, vertex);
    float *record = mesh->attributes.items + mesh->attributes.count;
    for (uint32_t i = 0; i < floats; i++)
        record[i] = from[i] * (1 - t) + to[i] * t;
    store3(record, normalize(load3(record)));

    // NOLINTBEGIN(clang-analyzer-core.DivideZero): every layout has a normal.
    kept->vertices[next] = added.vertices[k] = vertex;
    kept->corners[next] = added.corners[k] = mesh->attributes.count / floats;
    // NOLINTEND(clang-analyzer-core.DivideZero)
    mesh->attributes.count += floats;
    return su_add_triangle(mesh, added, mesh->flags.items[half_edge / 3]);
}

static sunder_result stitch_t_junctions(const crack_closer *cracks, uint32_t *stitched)
{
    repair_mesh *mesh = cracks->mesh;
    key_value_array junctions = {0};
    for (uint32_t t = 0; 3 * t < mesh->edge_rings.count; t++) {
        uint32_t holders[3] = {t, t, t}; // The triangle that each of the original edges is now part of.
        for (uint32_t k = 0; k < 3; k++) {
            if (mesh->edge_rings.items[3 * t + k] != 3 * t + k)
                continue;
            uint32_t half_edge = 3 * holders[k] + k;
            TRY(find_t_junctions(cracks, half_edge, &junctions));
            if (junctions.count && k < 2 && holders[k + 1] == holders[k])
                holders[k + 1] = mesh->triangles.count;
            for (uint32_t i = 0; i < junctions.count; i++)
                TRY(split_open_edge(mesh, half_edge, junctions.items[i].value));
            *stitched += junctions.count;
        }
    }
    return SUNDER_OK;
}

sunder_result su_close_cracks(repair_mesh *mesh)
{
    if (!mesh->boundary_edges)
        return SUNDER_OK;
    crack_closer cracks = {.mesh = mesh};
    uint32_t welded = 0, stitched = 0;
    TRY(list_open_vertices(&cracks));
    TRY(weld_open_vertices(&cracks, &welded));
    if (welded) {
        TRY(su_link_edges(mesh));
        TRY(su_remove_duplicate_triangles(mesh));
        TRY(list_open_vertices(&cracks));
    }
    TRY(stitch_t_junctions(&cracks, &stitched));
    su_free(mesh->memory, cracks.tree.nodes);
    mesh->solid->report.welded_vertices += welded;
    mesh->solid->report.stitched_junctions += stitched;
    return stitched ? su_link_edges(mesh) : SUNDER_OK;
}
