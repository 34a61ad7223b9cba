// Welds the seams between meshes of different looks. A compressed file rounds each mesh to a grid of its own,
// which opens much wider cracks between them than within one.
#include "geometry/repair/repair_mesh.h"

// The widest seam: two steps of a grid of 11 bits, as a fraction of the model's size; and as one of its edge.
#define SEAM_WIDTH 1e-3
#define SEAM_WIDTH_OF_EDGE 0.125

// Triangles whose normals are closer than this to opposite are two layers, and do not meet at a seam.
#define LAYER_COSINE (-0.9)

// This many edges near one vertex are enough to search. The limit keeps the time linear.
#define MAX_NEAR_EDGES 32

typedef struct seam_welder {
    repair_mesh *mesh;
    index_array open; // Half-edges.
    box_tree ends;    // Over their end vertices.
} seam_welder;

static box open_edge_end_bounds(const void *data, uint32_t item)
{
    const seam_welder *seams = data;
    dvec3 end = seams->mesh->positions.items[end_vertex(seams->mesh, seams->open.items[item])];
    return (box){end, end};
}

// Finds the open half-edge of another look that runs back along this one, or NONE.
static uint32_t find_edge_across_seam(const seam_welder *seams, uint32_t half_edge)
{
    const repair_mesh *mesh = seams->mesh;
    const dvec3 *positions = mesh->positions.items;
    dvec3 from = positions[start_vertex(mesh, half_edge)], to = positions[end_vertex(mesh, half_edge)];
    dvec3 normal = normalize(repair_triangle_normal(mesh, half_edge / 3));
    double width =
        minimum(SEAM_WIDTH * box_max_extent(mesh->bounds), SEAM_WIDTH_OF_EDGE * length(sub(to, from)));
    box_search near = search_boxes(&seams->ends, box_expand((box){from, from}, width));
    for (int seen = 0; seen < MAX_NEAR_EDGES && next_box(&near); seen++) {
        uint32_t other = seams->open.items[near.item];
        if (mesh->triangles.items[other / 3].format != mesh->triangles.items[half_edge / 3].format &&
            max_component(absolute(sub(positions[start_vertex(mesh, other)], to))) <= width &&
            dot(normal, normalize(repair_triangle_normal(mesh, other / 3))) > LAYER_COSINE)
            return other;
    }
    return NONE;
}

sunder_result su_weld_seams(repair_mesh *mesh)
{
    if (!mesh->boundary_edges || mesh->solid->formats.count == 1)
        return SUNDER_OK;
    seam_welder seams = {.mesh = mesh};
    uint32_t *targets, welded = 0;
    for (uint32_t half_edge = 0; half_edge < mesh->edge_rings.count; half_edge++)
        if (mesh->edge_rings.items[half_edge] == half_edge)
            TRY(PUSH(mesh->memory, &seams.open, half_edge));
    TRY(su_box_tree(mesh->memory, seams.open.count, open_edge_end_bounds, &seams, &seams.ends));
    TRY(sets_create(mesh->memory, &targets, mesh->positions.count));
    for (const uint32_t *half_edge = seams.open.items; half_edge < END_OF(seams.open); half_edge++) {
        uint32_t other = find_edge_across_seam(&seams, *half_edge);
        if (other == NONE)
            continue;
        sets_join(targets, start_vertex(mesh, *half_edge), end_vertex(mesh, other));
        sets_join(targets, end_vertex(mesh, *half_edge), start_vertex(mesh, other));
    }
    for (uint32_t vertex = 0; vertex < mesh->positions.count; vertex++) {
        targets[vertex] = sets_find(targets, vertex);
        welded += targets[vertex] != vertex;
    }
    su_replace_vertices(mesh, targets);
    su_free(mesh->memory, targets);
    su_free(mesh->memory, seams.ends.nodes);
    mesh->solid->report.welded_vertices += welded;
    return welded ? su_link_edges(mesh) : SUNDER_OK;
}
