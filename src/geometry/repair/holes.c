// Traces the holes of open shells, and adds the triangles that close them.
#include "geometry/repair/close.h"

// Twins the added half-edges with each other and with the rim. Those that close a shell always pair up.
sunder_result su_twin_added_edges(hole_tracer *tracer, repair_mesh *mesh, uint32_t first_added)
{
    const index_array *rim = &tracer->rim;
    map *unpaired = &tracer->unpaired;
    uint32_t *twins = mesh->twins.items, total = rim->count + mesh->twins.count - 3 * first_added;
    TRY(map_reset(mesh->memory, unpaired, 2 * (size_t)total));
    for (uint32_t i = 0; i < total; i++) {
        uint32_t half_edge = i < rim->count ? rim->items[i] : 3 * first_added + i - rim->count;
        uint32_t from = start_vertex(mesh, half_edge), to = end_vertex(mesh, half_edge);
        // Half-edges that wait for a twin form a list through `twins`.
        uint32_t *opposite = map_at(unpaired, pair_key(to, from)), other = *opposite;
        if (other != NONE) {
            *opposite = twins[other];
            set_twins(mesh, half_edge, other);
        } else {
            uint32_t *alike = map_at(unpaired, pair_key(from, to));
            twins[half_edge] = *alike;
            *alike = half_edge;
        }
    }
    return SUNDER_OK;
}

// Returns the open half-edge that ends where this one starts.
static uint32_t open_edge_before(const repair_mesh *mesh, uint32_t half_edge)
{
    half_edge = previous_half_edge(half_edge);
    while (mesh->twins.items[half_edge] != NONE)
        half_edge = previous_half_edge(mesh->twins.items[half_edge]);
    return half_edge;
}

sunder_result su_list_open_edges(hole_tracer *tracer, const repair_mesh *mesh, uint32_t shell_index)
{
    const uint32_t *members = group_members(&mesh->shell_triangles, shell_index);
    for (uint32_t i = 0; i < group_size(&mesh->shell_triangles, shell_index); i++)
        for (uint32_t half_edge = 3 * members[i]; half_edge < 3 * members[i] + 3; half_edge++)
            if (mesh->twins.items[half_edge] == NONE)
                TRY(PUSH(mesh->memory, &tracer->rim, half_edge));
    return SUNDER_OK;
}

sunder_result su_trace_holes(hole_tracer *tracer, const repair_mesh *mesh)
{
    capper_reset(&tracer->holes);
    TRY(map_reset(mesh->memory, &tracer->traced, tracer->rim.count));
    for (const uint32_t *first = tracer->rim.items; first < END_OF(tracer->rim); first++) {
        for (uint32_t edge = *first; map_add(&tracer->traced, edge); edge = open_edge_before(mesh, edge)) {
            uint32_t vertex = start_vertex(mesh, edge);
            TRY(edge == *first ? capper_begin_loop(&tracer->holes) : SUNDER_OK);
            TRY(capper_add_point(&tracer->holes, mesh->positions.items[vertex], vertex));
        }
    }
    return SUNDER_OK;
}

sunder_result su_add_hole_caps(hole_tracer *tracer, repair_mesh *mesh, uint32_t shell_index)
{
    const loop_capper *holes = &tracer->holes;
    uint32_t first_added = mesh->triangles.count;
    for (uint32_t i = 0; i < holes->corners.count; i += 3)
        TRY(su_add_interior_triangle(mesh, capper_corner(holes, i)->id, capper_corner(holes, i + 1)->id,
                                     capper_corner(holes, i + 2)->id, shell_index));
    TRY(su_twin_added_edges(tracer, mesh, first_added));
    return su_give_cap_looks(mesh, first_added);
}
