// A sheet of one material may be set into a hole of another, as a window is. A plain cap on that hole would
// z-fight with the sheet, so the hole is closed with a reversed copy of the sheet's back and rim.
#include "geometry/repair/close.h"

#include "base/random.h"

static uint64_t hash_edge_positions(const repair_mesh *mesh, uint32_t from, uint32_t to)
{
    return hash_point(mesh->positions.items[from]) ^ mix_bits(hash_point(mesh->positions.items[to]));
}

sunder_result su_register_inlay(inlay_set *inlays, const repair_mesh *mesh, const index_array *rim,
                                uint32_t first_added)
{
    TRY(map_reserve(mesh->memory, &inlays->by_edge, rim->count));
    for (const uint32_t *edge = rim->items; edge < END_OF(*rim); edge++) {
        uint64_t key = hash_edge_positions(mesh, start_vertex(mesh, *edge), end_vertex(mesh, *edge));
        *map_at(&inlays->by_edge, key) = inlays->sheets.count;
    }
    return PUSH(mesh->memory, &inlays->sheets,
                (inlay){mesh, first_added, mesh->triangles.count, rim->count, NONE, 0});
}

static sunder_result add_recess(inlay_set *inlays, repair_mesh *mesh, const inlay *sheet,
                                uint32_t shell_index)
{
    for (uint32_t t = sheet->first_added; t < sheet->end_added; t++) {
        uint32_t v[3];
        for (int k = 0; k < 3; k++) {
            dvec3 point = sheet->owner->positions.items[sheet->owner->triangles.items[t].vertices[k]];
            TRY(su_weld_point(&inlays->vertices, point, &v[k]));
        }
        if (v[0] == v[1] || v[1] == v[2] || v[2] == v[0])
            continue;
        TRY(su_add_interior_triangle(mesh, v[0], v[2], v[1], shell_index));
        if (triangle_opacity(sheet->owner, t) != SUNDER_OPACITY_OPAQUE)
            TRY(su_give_interior_look(mesh, mesh->triangles.count - 1, SUNDER_OPACITY_SEE_THROUGH));
    }
    return SUNDER_OK;
}

sunder_result su_add_inlay_recesses(inlay_set *inlays, repair_mesh *mesh, uint32_t shell_index,
                                    const index_array *rim)
{
    if (!inlays->sheets.count)
        return SUNDER_OK;
    uint32_t visit = inlays->visits++;
    inlays->vertices = (welder){mesh->memory, &mesh->positions, .indices = inlays->vertices.indices};
    TRY(map_reset(mesh->memory, &inlays->vertices.indices, rim->count));
    for (uint32_t i = 0; i < rim->count; i++)
        TRY(su_add_weld_target(&inlays->vertices, start_vertex(mesh, rim->items[i])));
    for (uint32_t i = 0; i < rim->count; i++) {
        uint32_t from = start_vertex(mesh, rim->items[i]), to = end_vertex(mesh, rim->items[i]);
        uint32_t found = map_get(&inlays->by_edge, hash_edge_positions(mesh, to, from));
        if (found == NONE || inlays->sheets.items[found].owner == mesh)
            continue;
        inlay *sheet = &inlays->sheets.items[found];
        sheet->shared_edges = sheet->visit == visit ? sheet->shared_edges + 1 : 1;
        sheet->visit = visit;
        // Sharing most of the rim is enough, since a door stands on the wall's open base.
        if (sheet->shared_edges == sheet->rim_edges / 2 + 1)
            TRY(add_recess(inlays, mesh, sheet, shell_index));
    }
    return SUNDER_OK;
}
