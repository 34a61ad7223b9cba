// Bookkeeping that the steps of repair share.
#include "geometry/repair/repair_mesh.h"

sunder_result su_intern_format(arena *memory, section_format_array *formats, section_format format,
                               uint32_t *index)
{
    *index = NONE;
    if (format.render_material == SUNDER_INTERIOR && format.opacity == SUNDER_OPACITY_OPAQUE)
        return SUNDER_OK;
    for (*index = 0; *index < formats->count; ++*index) {
        const section_format *known = &formats->items[*index];
        if (known->render_material == format.render_material && known->attributes == format.attributes &&
            known->opacity == format.opacity)
            return SUNDER_OK;
    }
    return append_format(memory, formats, format);
}

sunder_result su_add_triangle(repair_mesh *mesh, solid_triangle triangle, uint8_t flags)
{
    for (int i = 0; i < 3 && mesh->twins.items; i++)
        TRY(PUSH(mesh->memory, &mesh->twins, NONE));
    TRY(PUSH(mesh->memory, &mesh->flags, flags));
    return PUSH(mesh->memory, &mesh->triangles, triangle);
}

sunder_result su_add_interior_triangle(repair_mesh *mesh, uint32_t a, uint32_t b, uint32_t c,
                                       uint32_t shell_index)
{
    return su_add_triangle(mesh, (solid_triangle){{a, b, c}, {NONE, NONE, NONE}, NONE, shell_index},
                           TRIANGLE_ADDED);
}

sunder_result su_remove_back(repair_mesh *mesh, uint32_t triangle)
{
    mesh->flags.items[triangle] |= TRIANGLE_REMOVED;
    mesh->solid->report.doubled_triangles++;
    return PUSH(mesh->memory, &mesh->removed_backs, mesh->triangles.items[triangle]);
}

void su_replace_vertices(repair_mesh *mesh, const uint32_t *targets)
{
    for (solid_triangle *t = mesh->triangles.items; t < END_OF(mesh->triangles); t++)
        for (int k = 0; k < 3; k++)
            t->vertices[k] = targets[t->vertices[k]];
}

void su_flip_triangle(repair_mesh *mesh, uint32_t triangle)
{
    solid_triangle *t = &mesh->triangles.items[triangle];
    SWAP(uint32_t, t->vertices[1], t->vertices[2]);
    SWAP(uint32_t, t->corners[1], t->corners[2]);
    mesh->flags.items[triangle] ^= TRIANGLE_FLIPPED;
}

static void drop_removed_triangles(repair_mesh *mesh)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < mesh->triangles.count; i++) {
        const uint32_t *v = mesh->triangles.items[i].vertices;
        if (mesh->flags.items[i] & TRIANGLE_REMOVED)
            continue;
        if (v[0] == v[1] || v[1] == v[2] || v[2] == v[0]) {
            mesh->solid->report.empty_triangles++;
            continue;
        }
        if (kept != i) {
            mesh->triangles.items[kept] = mesh->triangles.items[i];
            mesh->flags.items[kept] = mesh->flags.items[i];
        }
        kept++;
    }
    mesh->triangles.count = mesh->flags.count = kept;
}

typedef struct edge_linker {
    repair_mesh *mesh;
    uint32_t *higher_ends;
    groups by_lower_end;
} edge_linker;

// Links into rings the half-edges whose lower vertex is in the batch.
static sunder_result link_around_vertices(void *data, batch *task)
{
    const edge_linker *link = data;
    uint32_t *edge_rings = link->mesh->edge_rings.items;
    map latest = {0};
    for (uint32_t vertex = task->begin; vertex < task->end; vertex++) {
        const uint32_t *half_edges = group_members(&link->by_lower_end, vertex);
        uint32_t count = group_size(&link->by_lower_end, vertex);
        TRY(map_reset(&task->scratch, &latest, count));
        for (uint32_t i = 0; i < count; i++) {
            uint32_t half_edge = half_edges[i], *last = map_at(&latest, link->higher_ends[half_edge]);
            uint32_t before = *last == NONE ? half_edge : *last;
            edge_rings[half_edge] = half_edge;
            SWAP(uint32_t, edge_rings[half_edge], edge_rings[before]);
            *last = half_edge;
        }
    }
    return SUNDER_OK;
}

sunder_result su_link_edges(repair_mesh *mesh)
{
    drop_removed_triangles(mesh);
    uint32_t count = 3 * mesh->triangles.count;
    edge_linker link = {.mesh = mesh};
    TRY(RESIZE(mesh->memory, &mesh->edge_rings, count));
    TRY(ALLOCATE(mesh->memory, link.higher_ends, count));
    uint32_t *edge_rings = mesh->edge_rings.items;
    for (uint32_t t = 0; t < mesh->triangles.count; t++) {
        const uint32_t *v = mesh->triangles.items[t].vertices;
        for (uint32_t k = 0; k < 3; k++) {
            edge_rings[3 * t + k] = min_u32(v[k], v[(k + 1) % 3]);
            link.higher_ends[3 * t + k] = max_u32(v[k], v[(k + 1) % 3]);
        }
    }
    TRY(su_group(mesh->memory, edge_rings, sizeof *edge_rings, count, mesh->positions.count,
                 &link.by_lower_end));
    TRY(su_parallel(mesh->context, mesh->positions.count, 4096, &link, link_around_vertices, NULL));
    su_free(mesh->memory, link.higher_ends);
    su_free_groups(mesh->memory, &link.by_lower_end);

    // The indices in a ring rise at every step but one, so that step counts the edge once.
    mesh->boundary_edges = mesh->nonmanifold_edges = 0;
    for (uint32_t i = 0; i < count; i++) {
        mesh->boundary_edges += edge_rings[i] == i;
        mesh->nonmanifold_edges += (edge_rings[i] < i) & (edge_rings[edge_rings[i]] != i);
    }
    return SUNDER_OK;
}

double su_angle_around_edge(const repair_mesh *mesh, uint32_t half_edge)
{
    const dvec3 *positions = mesh->positions.items;
    uint32_t from = start_vertex(mesh, half_edge), to = end_vertex(mesh, half_edge);
    dvec3 low = positions[min_u32(from, to)], high = positions[max_u32(from, to)];
    plane_axes axes = axes_from_normal(normalize(sub(high, low)));
    dvec2 opposite = to_plane_coords(&axes, sub(positions[opposite_vertex(mesh, half_edge)], low));
    double sum = fabs(opposite.x) + fabs(opposite.y), along = sum > 0 ? opposite.x / sum : 1;
    return opposite.y >= 0 ? 1 - along : 3 + along;
}

sunder_result su_measure_shells(repair_mesh *mesh)
{
    su_free_groups(mesh->memory, &mesh->shell_triangles);
    TRY(GROUP_BY(mesh->memory, &mesh->triangles, body, mesh->shells.count, &mesh->shell_triangles));
    for (uint32_t index = 0; index < mesh->shells.count; index++) {
        const uint32_t *members = group_members(&mesh->shell_triangles, index);
        shell measured = {.bounds = empty_box(), .body = index};
        for (uint32_t i = 0; i < group_size(&mesh->shell_triangles, index); i++) {
            dvec3 corners[3];
            load_repair_triangle(mesh, members[i], corners);
            measured.opacities |= 1u << triangle_opacity(mesh, members[i]);
            measured.apex = i ? measured.apex : corners[0];
            measured.bounds = box_union(measured.bounds, box_of_points(corners, 3));
            double area = length(repair_triangle_normal(mesh, members[i])) / 2;
            measured.area += area;
            measured.two_sided_area += mesh->flags.items[members[i]] & TRIANGLE_TWO_SIDED ? area : 0;
            measured.volume += cone_volume(mesh, members[i], measured.apex);
            for (uint32_t k = 0; k < 3; k++)
                measured.open_edges += mesh->twins.items[3 * members[i] + k] == NONE;
        }
        mesh->shells.items[index] = measured;
    }
    return SUNDER_OK;
}
