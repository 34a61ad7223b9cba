// Moves a repaired mesh into the solid in spatial order, which keeps the walks between cells short.
#include "geometry/repair/repair_mesh.h"

// A cut edge shorter than this fraction of its body's size is collapsed. It is a few steps of a float.
#define SHORT_EDGE_FRACTION 0x1p-20

typedef struct group_appender {
    repair_mesh *mesh;
    material_group group;
    key_value_array order;  // The mesh's triangles, in their new order.
    uint32_t *new_triangle; // For each triangle of the mesh.
    uint32_t *new_vertex;   // For each vertex of the mesh.
    uint32_t *new_body;     // For each shell.
    uint8_t *flags;         // In the new order.
} group_appender;

static sunder_result number_bodies(group_appender *append)
{
    repair_mesh *mesh = append->mesh;
    sunder_solid *solid = mesh->solid;
    TRY(ALLOCATE_NONE(mesh->memory, append->new_body, mesh->shells.count));
    for (uint32_t i = 0; i < mesh->shells.count; i++) {
        const shell *closed = &mesh->shells.items[i];
        if (closed->body == NONE)
            continue;
        if (append->new_body[closed->body] == NONE) {
            append->new_body[closed->body] = solid->tolerances.count;
            append->group.body_count++;
            TRY(PUSH(&solid->memory, &solid->tolerances,
                     SHORT_EDGE_FRACTION * box_max_extent(mesh->shells.items[closed->body].bounds)));
        }
        append->new_body[i] = append->new_body[closed->body];
        append->group.bounds = box_union(append->group.bounds, closed->bounds);
        append->group.volume += closed->volume;
        append->group.area += closed->area;
        solid->report.shells++;
    }
    return SUNDER_OK;
}

// Cut faces are invisible in a body that is only a card, and would show through any other that is not opaque.
static sunder_result choose_cut_formats(const group_appender *append)
{
    const repair_mesh *mesh = append->mesh;
    sunder_solid *solid = mesh->solid;
    uint32_t first = solid->cut_formats.count;
    TRY(EXTEND(&solid->memory, &solid->cut_formats, append->group.body_count));
    uint32_t *formats = solid->cut_formats.items;
    memset(formats + first, 0, append->group.body_count * sizeof *formats);
    for (uint32_t i = 0; i < mesh->shells.count; i++)
        if (mesh->shells.items[i].body != NONE)
            formats[append->new_body[i]] |= mesh->shells.items[i].opacities;
    for (uint32_t body = first; body < solid->cut_formats.count; body++) {
        uint32_t opacities = formats[body];
        bool is_card = opacities & OPACITY_BIT(INVISIBLE) && !(opacities & OPACITY_BIT(OPAQUE));
        uint32_t opacity = is_card                            ? SUNDER_OPACITY_INVISIBLE
                           : opacities & ~OPACITY_BIT(OPAQUE) ? SUNDER_OPACITY_SEE_THROUGH
                                                              : SUNDER_OPACITY_OPAQUE;
        TRY(su_intern_format(&solid->memory, &solid->formats, interior_format(opacity), &formats[body]));
    }
    return SUNDER_OK;
}

static sunder_result sort_triangles_spatially(group_appender *append)
{
    repair_mesh *mesh = append->mesh;
    sunder_solid *solid = mesh->solid;
    uint32_t *codes;
    TRY(ALLOCATE(mesh->memory, codes, mesh->positions.count));
    for (uint32_t i = 0; i < mesh->positions.count; i++)
        codes[i] = su_morton_code(mesh->positions.items[i], append->group.bounds) >> 14;
    TRY(RESERVE(mesh->memory, &append->order, mesh->triangles.count));
    for (uint32_t t = 0; t < mesh->triangles.count; t++) {
        const solid_triangle *triangle = &mesh->triangles.items[t];
        if (triangle->body != NONE && append->new_body[triangle->body] != NONE)
            append->order.items[append->order.count++] = (key_value){codes[triangle->vertices[0]], t};
    }
    TRY(su_sort(mesh->memory, append->order.items, append->order.count));

    append->new_vertex = memset(codes, 0xff, mesh->positions.count * sizeof *codes);
    TRY(ALLOCATE(mesh->memory, append->new_triangle, mesh->triangles.count));
    TRY(RESERVE(&solid->memory, &solid->positions, mesh->positions.count));
    for (uint32_t i = 0; i < append->order.count; i++) {
        uint32_t t = append->order.items[i].value;
        append->new_triangle[t] = append->group.first_triangle + i;
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = mesh->triangles.items[t].vertices[k];
            if (append->new_vertex[vertex] == NONE) {
                append->new_vertex[vertex] = solid->positions.count;
                solid->positions.items[solid->positions.count++] = mesh->positions.items[vertex];
            }
        }
    }
    append->group.triangle_count = append->order.count;
    append->group.vertex_count = solid->positions.count - append->group.first_vertex;
    return SUNDER_OK;
}

static sunder_result copy_triangles_to_solid(void *data, batch *task)
{
    const group_appender *append = data;
    const repair_mesh *mesh = append->mesh;
    for (uint32_t i = task->begin; i < task->end; i++) {
        uint32_t from = append->order.items[i].value, to = append->group.first_triangle + i;
        solid_triangle triangle = mesh->triangles.items[from];
        triangle.body = append->new_body[triangle.body];
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t twin = mesh->twins.items[3 * from + k];
            triangle.vertices[k] = append->new_vertex[triangle.vertices[k]];
            mesh->solid->twins.items[3 * to + k] = 3 * append->new_triangle[twin / 3] + twin % 3;
        }
        mesh->solid->triangles.items[to] = triangle;
        append->flags[i] = mesh->flags.items[from];
    }
    return SUNDER_OK;
}

sunder_result su_append_material_group(repair_mesh *mesh)
{
    sunder_solid *solid = mesh->solid;
    group_appender append = {.mesh = mesh,
                             .group = {.material = mesh->material,
                                       .first_triangle = solid->triangles.count,
                                       .first_vertex = solid->positions.count,
                                       .bounds = empty_box()}};
    TRY(number_bodies(&append));
    if (!append.group.body_count)
        return SUNDER_OK;
    TRY(choose_cut_formats(&append));
    TRY(sort_triangles_spatially(&append));

    uint32_t count = append.group.triangle_count;
    TRY(ALLOCATE(mesh->memory, append.flags, count));
    TRY(EXTEND(&solid->memory, &solid->triangles, count));
    TRY(EXTEND(&solid->memory, &solid->twins, 3 * count));
    TRY(su_parallel(mesh->context, count, 8192, &append, copy_triangles_to_solid, NULL));
    su_free(mesh->memory, append.order.items);
    su_free(mesh->memory, mesh->triangles.items);
    su_free(mesh->memory, mesh->twins.items);

    solid->report.volume += append.group.volume;
    TRY(PUSH(&solid->memory, &solid->material_groups, append.group));
    return su_finish_vertices(mesh, &append.group, append.flags);
}
