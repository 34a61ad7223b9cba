// A sheet of one material may be set into a hole of another, as a window is. A plain lid on that hole would
// lie in the sheet's front and flicker through it, so the hole takes the sheet's back and rim as its lining.
#include "geometry/repair/draft.h"

#include "base/random.h"

static uint64_t edge_key(const draft *work, uint32_t from, uint32_t to)
{
    return hash_point(work->positions.items[from]) ^ mix_bits(hash_point(work->positions.items[to]));
}

sunder_result su_offer_inlay(inlays *known, const draft *work, const index_array *rim, uint32_t first_added)
{
    const solid_triangle *triangles = work->triangles.items;
    TRY(map_reserve(work->memory, &known->by_edge, rim->count));
    for (const uint32_t *edge = rim->items; edge < END_OF(*rim); edge++)
        *map_at(&known->by_edge, edge_key(work, start_of(triangles, *edge), end_of(triangles, *edge))) =
            known->sheets.count;
    return PUSH(work->memory, &known->sheets,
                (inlay){work, first_added, work->triangles.count, rim->count, NONE, 0});
}

static sunder_result add_lining(inlays *known, draft *work, const inlay *sheet, uint32_t shell_index)
{
    for (uint32_t t = sheet->first_added; t < sheet->end_added; t++) {
        uint32_t v[3];
        for (int k = 0; k < 3; k++) {
            dvec3 point = sheet->owner->positions.items[sheet->owner->triangles.items[t].vertices[k]];
            TRY(su_weld_point(&known->vertices, point, &v[k]));
        }
        if (v[0] != v[1] && v[1] != v[2] && v[2] != v[0])
            TRY(su_add_interior_triangle(work, v[0], v[2], v[1], shell_index));
    }
    return SUNDER_OK;
}

sunder_result su_line_holes(inlays *known, draft *work, uint32_t shell_index, const index_array *rim)
{
    if (!known->sheets.count)
        return SUNDER_OK;
    uint32_t visit = known->visits++;
    known->vertices = (welder){work->memory, &work->positions, .indices = known->vertices.indices};
    TRY(map_reset(work->memory, &known->vertices.indices, rim->count));
    for (uint32_t i = 0; i < rim->count; i++)
        TRY(su_add_weld_target(&known->vertices, start_of(work->triangles.items, rim->items[i])));
    for (uint32_t i = 0; i < rim->count; i++) {
        uint32_t from = start_of(work->triangles.items, rim->items[i]);
        uint32_t to = end_of(work->triangles.items, rim->items[i]);
        uint32_t found = map_get(&known->by_edge, edge_key(work, to, from));
        if (found == NONE || known->sheets.items[found].owner == work)
            continue;
        inlay *sheet = &known->sheets.items[found];
        sheet->shared_edges = sheet->visit == visit ? sheet->shared_edges + 1 : 1;
        sheet->visit = visit;
        // Most of its rim will do, since a door stands on the wall's open base.
        if (sheet->shared_edges == sheet->rim_edges / 2 + 1)
            TRY(add_lining(known, work, sheet, shell_index));
    }
    return SUNDER_OK;
}
